//! Blanks, ranges and unfamiliar rows, on synthetic patients.

use std::fmt::Write;

use crate::sandbox::{Sandbox, edited, number, uniform};

/// `a`, `b` and `c` all measure one hidden severity, `noise` does not, and `test` is often left
/// unordered in the well.
fn cohort(rows: usize, seed: u64) -> String {
    let (mut random, mut table) = (uniform(seed), "a,b,c,noise,test,outcome\n".to_owned());
    for _ in 0..rows {
        let severity = 10.0 * random();
        let [a, b, c] = [(); 3].map(|()| severity + 1.5 * random());
        let (noise, is_ill) = (random(), a + 4.0 * random() > 8.0);
        let test =
            if !is_ill && random() < 0.3 { String::new() } else { format!("{:.2}", random()) };
        let (grade, outcome) =
            (["low", "mid", "high"][c as usize / 4], ["no", "yes"][usize::from(is_ill)]);
        writeln!(table, "{a:.2},{b:.2},{grade},{noise:.2},{test},{outcome}").unwrap();
    }
    table
}

const ROWS: &str = "a,b,c,noise,test
9,9,high,0.5,0.5
,9,high,0.5,0.5
,1,low,0.5,0.5
,5.5,mid,,0.5
NA,,,,
0.5,11,low,0.5,0.5
";

fn trained(options: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("train.csv", cohort(600, 1)).write("rows.csv", ROWS);
    sandbox.model(&format!("train.csv --label outcome --threads 1 {options}"));
    sandbox
}

#[test]
fn every_classifier_infers_a_blank_from_the_other_columns() {
    let base_rate = cohort(600, 1).matches("yes").count() as f64 / 600.0;
    for kind in ["classrbm", "lasso", "nrbm+lasso --epochs 20", "nmf+lasso --hidden 8"] {
        let sandbox = trained(&format!("--model {kind}"));
        let (_, warnings) = sandbox.both("predict model.nrbm rows.csv");
        let rows = sandbox.rows("predict model.nrbm rows.csv");
        let risk = |row: usize| rows[row][2].parse::<f64>().unwrap();
        assert!(risk(1) > 0.9 && risk(2) < 0.1, "{kind} {rows:?}");
        assert!((risk(4) - base_rate).abs() < 0.05, "{kind} {rows:?}");
        let flags = [0, 1, 5].map(|row| rows[row][3].as_str());
        assert!(flags == ["", "missing:a", "unfamiliar"] && warnings.is_empty(), "{kind} {rows:?}");
    }
}

#[test]
fn a_range_has_width_only_with_blanks_and_names_the_column_that_matters() {
    let sandbox = trained("--model classrbm");
    let line = "predict model.nrbm rows.csv --range";
    assert!(sandbox.ok(line).starts_with("prediction,p_no,p_yes,p_low,p_high,next_test,flags\n"));
    let (rows, json) = (sandbox.rows(line), sandbox.json(line));
    assert!(rows[0][2] == rows[0][3] && rows[0][2] == rows[0][4] && rows[0][5].is_empty());
    let [risk, low, high] = [2, 3, 4].map(|at| rows[3][at].parse::<f64>().unwrap());
    assert!(low + 0.05 < risk && risk + 0.05 < high && rows[3][5] == "a", "{rows:?}");
    let answer = &json["rows"][3];
    assert!(number(&answer["p_low"]) == low && number(&answer["p_high"]) == high);
    assert!(answer["next_test"] == "a" && json["rows"][0]["next_test"].is_null());
}

#[test]
fn a_model_with_no_mixture_warns_of_blanks_that_it_never_learned() {
    let sandbox = trained("--model lasso --components 0");
    let (_, warning) = sandbox.both("predict model.nrbm rows.csv");
    assert!(warning.contains("`a`, `b`, `c`, `noise` as"), "{warning}");
    assert!(warning.contains("retraining"), "{warning}");
    assert_eq!(sandbox.both("predict model.nrbm train.csv").1, "");
    sandbox.refuses("predict model.nrbm rows.csv --range", 1, &["--range", "train it again"]);
}

#[test]
fn few_new_rows_are_unfamiliar_and_a_file_with_swapped_columns_is_warned_of() {
    let sandbox = trained("--model lasso");
    let fresh = cohort(3000, 2);
    sandbox.write("new.csv", &fresh);
    let share = sandbox.ok("predict model.nrbm new.csv").matches("unfamiliar").count();
    assert!((8..=75).contains(&share), "{share}");
    sandbox.write("new.csv", fresh.replace("low", "x").replace("high", "low").replace('x', "high"));
    assert!(sandbox.both("predict model.nrbm new.csv").1.contains("of 3000 rows are unfamiliar"));
}

#[test]
fn no_component_rests_on_fewer_than_five_patients() {
    let sandbox = Sandbox::new();
    let components = |patients: usize| {
        let id = |row| if row == 0 { "patient".into() } else { format!("p{}", row % patients) };
        sandbox.write("visits.csv", edited(&cohort(400, 3), |row, cells| cells.insert(0, id(row))));
        let bytes =
            sandbox.model("visits.csv --label outcome --group patient --model lasso --beta 0.01");
        let model = nrbm::Model::from_bytes(&bytes).unwrap();
        let mixture = model.pipeline().mixture();
        mixture.map(|mixture| (mixture.components(), mixture.threshold().is_finite()))
    };
    assert_eq!([4, 10, 40].map(components), [None, Some((1, false)), Some((3, true))]);
}
