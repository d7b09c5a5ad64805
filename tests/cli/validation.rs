//! Taking a saved model to other patients: shifted columns, `validate`, `--by` and `--compare`.

use serde_json::Value;

use crate::sandbox::{Sandbox, changed, edited, frozen, number, patients, uniform};

/// A lasso of 400 synthetic patients in `model.nrbm`, and 400 others in `new.csv`.
pub fn trained() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("old.csv", patients(400, 1)).write("new.csv", patients(400, 2));
    sandbox.model("old.csv --label outcome --model lasso --threads 1");
    sandbox
}

fn shifted(result: &Value) -> Vec<&str> {
    let columns = result["shift"].as_array().unwrap().iter().filter(|own| own["shifted"] == true);
    columns.map(|own| own["column"].as_str().unwrap()).collect()
}

fn width(interval: &Value) -> f64 {
    number(&interval[1]) - number(&interval[0])
}

#[test]
fn a_saved_model_gets_the_figures_of_the_evaluation_that_made_it() {
    let sandbox = trained();
    let saved = sandbox.json("validate model.nrbm new.csv");
    let tested =
        sandbox.json("evaluate old.csv --label outcome --model lasso --test new.csv --threads 1");
    assert_eq!((&saved["models"][0], &saved["shift"]), (&tested["models"][0], &tested["shift"]));
    assert_eq!(saved["warnings"], serde_json::json!([]));
    assert!(
        saved["shift"].as_array().unwrap().len() == 3 && number(&saved["models"][0]["auc"]) > 0.8
    );

    let no_header = patients(400, 2).split_once('\n').unwrap().1.to_owned();
    sandbox.write("bare.csv", no_header);
    let bare = sandbox.json("validate model.nrbm bare.csv --label outcome");
    assert_eq!(bare["models"], saved["models"]);
    sandbox.refuses("validate model.nrbm old.csv", 1, &["all 400 of its rows", "was trained on"]);
}

#[test]
fn a_column_that_has_shifted_is_named_and_no_other() {
    let (sandbox, new) = (trained(), patients(400, 2));
    let scaled = |_, cell: &str| {
        cell.parse().map(|mmol: f64| (38.67 * mmol).to_string()).unwrap_or_default()
    };
    for (table, column, words) in [
        (changed(&new, 3, scaled), "chol", "has shifted as a whole"),
        (changed(&new, 1, |row, _| (60 + row % 20).to_string()), "age", "has shifted as a whole"),
        (changed(&new, 2, |_, _| "B".into()), "ward", "has shifted as a whole"),
        (
            changed(&new, 2, |_, ward| format!("{ward}2")),
            "ward",
            "has shifted as a whole: 100% of its values did not",
        ),
        (changed(&new, 3, |_, _| String::new()), "chol", "is mostly missing"),
    ] {
        sandbox.write("moved.csv", table);
        assert_eq!(shifted(&sandbox.json("validate model.nrbm moved.csv")), [column]);
        for command in [
            "validate model.nrbm moved.csv",
            "predict model.nrbm moved.csv",
            "predict model.nrbm moved.csv --memory 32M",
            "evaluate old.csv --label outcome --model lasso --threads 1 --test moved.csv",
        ] {
            let said = sandbox.both(command).1;
            assert!(said.contains(&format!("column `{column}` {words}")), "{command}: {said}");
        }
    }
    // A few unusual patients are no evidence about the file.
    sandbox.write("few.csv", "age,ward,chol\n79,B,\n80,B,\n78,B,\n");
    assert!(!sandbox.both("predict model.nrbm few.csv").1.contains("column `"));
}

#[test]
fn a_model_of_the_first_release_is_validated_with_what_it_holds() {
    let sandbox = Sandbox::with("old.nrbm", frozen("v1/classrbm.nrbm"));
    let names = sandbox.json("inspect old.nrbm")["columns"].as_array().unwrap().clone();
    let names = Vec::from_iter(names.iter().map(|column| column["name"].as_str().unwrap()));
    let row = |row: usize| {
        let (sex, outcome) = (["F", "M"][row % 2], ["sick", "well", "well"][row % 3]);
        format!("{},{sex},,{},I10,{outcome}\n", 12 * (20 + row % 60), [1, 2, 7][row % 3])
    };
    let rows = String::from_iter((0..90).map(row));
    sandbox.write("months.csv", format!("{},outcome\n{rows}", names.join(",")));
    let result = sandbox.json("validate old.nrbm months.csv --report report.html");
    assert!(shifted(&result).starts_with(&[names[0], names[2]]), "{:?}", shifted(&result));
    assert!(result["shift"][0]["training_sd"].is_null() && result["shift"][0]["outside"] == 1.0);
    assert!(result["warnings"].to_string().contains("too few events"));
    sandbox.ok("update old.nrbm months.csv --sensitivity 0.8 -o new.nrbm");
}

#[test]
fn labels_are_read_by_the_rule_that_the_model_was_trained_with() {
    let sandbox = trained();
    let auc = |line: &str| sandbox.json(&format!("validate {line}"))["models"][0]["auc"].clone();
    let graded = |seed, worst: &str| {
        let grade =
            |row: usize, cell: &str| if cell == "yes" { ["1", worst][row % 2] } else { "0" }.into();
        changed(&patients(400, seed), 4, grade)
    };
    let expected = auc("model.nrbm new.csv");
    sandbox.write("grades.csv", graded(1, "2")).write("others.csv", graded(2, "4"));
    assert_eq!(auc("model.nrbm others.csv --positive >0"), expected);
    let phrases = ["`4` is none of the model's classes", "--positive"];
    sandbox.refuses("validate model.nrbm others.csv", 1, &phrases);
    sandbox.model("grades.csv --label outcome --positive >0 --model lasso --threads 1");
    assert_eq!(auc("model.nrbm others.csv"), expected);
}

#[test]
fn intervals_count_patients_and_not_their_rows() {
    let (sandbox, new) = (trained(), patients(400, 2));
    sandbox.write("thrice.csv", new.clone() + &new.split_once('\n').unwrap().1.repeat(2));
    let [once, grouped] = ["new.csv", "thrice.csv --group id"]
        .map(|data| sandbox.json(&format!("validate model.nrbm {data}")));
    for place in [
        "auc",
        "sensitivity",
        "brier",
        "calibration/slope",
        "calibration/intercept",
        "thresholds/3/net_benefit",
    ] {
        let [once, grouped] = [&once, &grouped]
            .map(|own| width(own.pointer(&format!("/models/0/{place}_interval")).unwrap()));
        assert!((grouped / once - 1.0).abs() < 0.01, "{place}: {grouped} against {once}");
    }
}

#[test]
fn subgroups_and_scores_stand_beside_the_model() {
    let sandbox = trained();
    let mut random = uniform(5);
    let table = edited(&patients(400, 2), |row, cells| {
        let risk = |age: f64| (0.8 * age / 80.0 + 0.2 * random()).to_string();
        cells.push(if row == 0 { "risk".into() } else { cells[1].parse().map(risk).unwrap() });
    });
    let ward_b =
        String::from_iter(table.split_inclusive('\n').filter(|line| !line.contains(",A,")));
    sandbox.write("scored.csv", table).write("b.csv", ward_b);
    let result = sandbox.json(
        "validate model.nrbm scored.csv --by ward,chol --compare risk,age --report report.html",
    );
    let (groups, alone) =
        (result["subgroups"].as_array().unwrap(), sandbox.json("validate model.nrbm b.csv"));
    assert_eq!(
        [&groups[1]["column"], &groups[1]["value"], &groups[6]["value"]],
        ["ward", "B", "(missing)"]
    );
    assert_eq!(groups[1]["calibration"], alone["models"][0]["calibration"]);
    assert_eq!(groups.iter().map(|own| number(&own["rows"])).sum::<f64>(), 800.0);
    let [risk, age] = [1, 2].map(|at| &result["models"][at]);
    assert!(number(&risk["difference"]["auc_interval"][1]) < 0.0 && risk["brier"].is_number());
    assert!(age["name"] == "age" && age["auc"].is_number() && age["brier"].is_null());
    let page = sandbox.text("report.html");
    let headings = [
        "In plain words",
        "ROC curve",
        "Measures",
        "Thresholds",
        "Subgroups",
        "Patient characteristics",
        "Differences from training",
        "Risk curves",
        "TRIPOD+AI checklist",
    ];
    let places = headings.map(|heading| page.find(&format!(">{heading}</h")).expect(heading));
    assert!(places.is_sorted() && !page.contains("NaN") && !page.contains("P2x0"));

    let folds =
        "evaluate scored.csv --label outcome --model lasso --no-lasso --repeats 2 --threads 1";
    let asked =
        sandbox.json(&format!("{folds} --by ward --compare risk --report folds.html -o all.nrbm"));
    assert_eq!(asked["models"][0], sandbox.json(&format!("{folds} --ignore risk"))["models"][0]);
    assert_eq!(asked["subgroups"][1]["rows"], groups[1]["rows"]);
    let score = &asked["models"][1];
    assert!(width(&score["difference"]["auc_interval"]) < width(&score["auc_interval"]));
    let plain = sandbox.model("scored.csv --label outcome --model lasso --ignore risk --threads 1");
    assert!(sandbox.read("all.nrbm") == plain);

    let later = "evaluate old.csv --label outcome --model lasso --no-lasso --threads 1 --test scored.csv --compare risk";
    assert_eq!(&sandbox.json(later)["models"][1], risk);

    for (flags, status, words) in [
        ("--by id", 1, "too many to measure"),
        ("--by wart", 1, "did you mean `ward`"),
        ("--by outcome", 2, "is the outcome"),
        ("--compare ward", 1, "takes a score of numbers"),
    ] {
        sandbox.refuses(&format!("validate all.nrbm old.csv {flags}"), status, &[words]);
    }
}

#[test]
fn a_test_file_is_checked_for_gaps_copies_and_few_events() {
    let sandbox = trained();
    let copies: String =
        patients(400, 1).lines().skip(1).take(120).map(|line| format!("{line}\n")).collect();
    let unlabelled = edited(&patients(40, 3), |row, cells| cells[4].retain(|_| row % 10 != 1));
    sandbox.write("mixed.csv", unlabelled + &copies);
    let evaluate = "evaluate old.csv --label outcome --model lasso --threads 1";
    let run = |test| sandbox.json(&format!("{evaluate} --test {test}"));
    let (mixed, clean) = (run("mixed.csv"), run("new.csv"));
    for words in ["missing in 4 of 160 rows", "of the 156 test rows were dropped", "too few events"]
    {
        assert!(mixed["warnings"].to_string().contains(words), "{words}: {}", mixed["warnings"]);
    }
    assert_eq!(clean["warnings"], Value::Array(vec![clean["warnings"][0].clone()]));
    assert!(clean["warnings"][0].to_string().contains("left out as an id"));
    assert_eq!(mixed["unlabelled_test_rows"], 4);
}
