//! One value has one answer, whatever file it comes in and whatever rows come with it.

use crate::sandbox::Sandbox;
use crate::spellings::{clean, cohort, with_column};

const LASSO: &str = "--label y --model lasso --beta 0.005";

#[test]
fn invisible_characters_change_nothing() {
    let sandbox = clean();
    let hidden = cohort(|row, _, cell| match row % 4 {
        0 => format!("{}\u{200b}{}", &cell[..1], &cell[1..]),
        1 => format!("\u{202a}{cell}\u{202c}"),
        _ => cell.to_owned(),
    });
    sandbox.write("hidden.csv", hidden.replacen("smoker", "smo\u{ad}ker", 1));
    let expected = sandbox.ok("predict clean.nrbm clean.csv");
    assert_eq!(sandbox.ok("predict clean.nrbm hidden.csv"), expected);
    sandbox.ok("train hidden.csv --label y --hidden 10 --epochs 10 -o hidden.nrbm");
    assert_eq!(sandbox.ok("predict hidden.nrbm clean.csv"), expected);
}

#[test]
fn a_prediction_reads_back_as_its_label() {
    let sandbox = Sandbox::new();
    for (classes, written) in [(["-ve", "+ve"], "+ve"), (["=low", "=high"], "'=high")] {
        let rows = with_column(5, |_, cell| classes[usize::from(cell == "yes")].to_owned());
        let positive = classes[1];
        sandbox
            .write("p.csv", &rows)
            .ok(&format!("train p.csv {LASSO} --positive={positive} -o m.nrbm"));
        let predicted = sandbox.rows("predict m.nrbm p.csv");
        assert!(predicted.iter().any(|row| row[0] == written));
        sandbox.write("back.csv", with_column(5, |row, _| predicted[row][0].clone()));
        assert_eq!(sandbox.json("validate m.nrbm back.csv")["models"][0]["auc"], 1.0);
    }
}

#[test]
fn what_single_precision_holds_as_zero_is_zero() {
    let sandbox = Sandbox::new();
    let rows = |zero: &'static str| {
        cohort(move |row, column, cell| match (column, cell) {
            (2 | 5, "no") => zero.to_owned(),
            (2 | 5, _) => "1".to_owned(),
            (1, _) if row % 9 == 0 => zero.to_owned(),
            _ => cell.to_owned(),
        })
    };
    sandbox.write("zero.csv", rows("0")).write("sas.csv", rows("5.397605346934028e-79"));
    let model = |file: &str| sandbox.model(&format!("{file} {LASSO}"));
    assert!(model("zero.csv") == model("sas.csv"));
}

#[test]
fn a_row_of_blanks_gets_its_answer() {
    let sandbox = clean();
    let rows = "age,weight (kg),smoker,main drug,dx\n50,70,no,aspirin,I50.9\n,,,,\n\n80,90,yes,warfarin,E11.9\n";
    sandbox.write("new.csv", rows).write("said.csv", rows.replace(",,,,", "?,?,?,?,?"));
    let expected = sandbox.rows("predict clean.nrbm said.csv");
    assert_eq!(expected.len(), 3);
    for flags in ["", " --memory 64M"] {
        assert_eq!(sandbox.rows(&format!("predict clean.nrbm new.csv{flags}")), expected);
    }
}

#[test]
fn a_table_in_parts_gives_the_model_of_the_whole() {
    let sandbox = clean();
    let whole = cohort(|_, _, cell| cell.to_owned());
    let lines = Vec::from_iter(whole.lines());
    std::fs::create_dir(sandbox.path("parts")).unwrap();
    for (at, rows) in lines[1..].chunks(17).enumerate() {
        sandbox
            .write(&format!("parts/part-{at}.csv"), format!("{}\n{}", lines[0], rows.join("\n")));
    }
    assert!(
        sandbox.model(&format!("parts {LASSO}")) == sandbox.model(&format!("clean.csv {LASSO}"))
    );
    assert_eq!(
        sandbox.ok("predict clean.nrbm parts --memory 64M"),
        sandbox.ok("predict clean.nrbm clean.csv")
    );
}
