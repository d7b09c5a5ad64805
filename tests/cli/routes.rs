//! One value has one answer, whatever file it comes in and whatever rows come with it.

use crate::sandbox::{Sandbox, changed};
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
        let others = changed(&rows, 0, |_, age| format!("{age}.5"));
        let predicted = sandbox.write("new.csv", &others).rows("predict m.nrbm new.csv");
        assert!(predicted.iter().any(|row| row[0] == written));
        sandbox.write("back.csv", changed(&others, 5, |row, _| predicted[row - 1][0].clone()));
        assert_eq!(sandbox.measures("validate m.nrbm back.csv")["auc"], 1.0);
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

/// A model of one measurement, `x`, whose values in training are these, with `;` between the columns.
fn model_of(values: impl Fn(usize) -> String) -> Sandbox {
    let sandbox = Sandbox::new();
    let rows = (0..200).map(|at| {
        format!("{};{}\n", values(at * 37 % 100), u8::from(at * 37 % 100 + at % 41 > 70))
    });
    sandbox.write("p.csv", format!("x;y\n{}", String::from_iter(rows)));
    sandbox.ok(&format!("train p.csv {LASSO} -o m.nrbm"));
    sandbox
}

/// The answer to the first row of a file.
fn first(sandbox: &Sandbox, file: &str) -> Vec<String> {
    sandbox.write("new.csv", file).rows("predict m.nrbm new.csv").remove(0)
}

#[test]
fn a_doubtful_number_has_one_answer_alone_and_among_others() {
    for mark in [",", "."] {
        let sandbox = model_of(|at| format!("{:.3}", 0.5 + at as f64 / 50.0).replace('.', mark));
        let expected = first(&sandbox, "x,z\n1.2340,5\n");
        for file in
            ["x;z\n1,234;5\n0,5;6\n", "x;z\n1,234;5\n", "x;z\n1,234;0,5\n", "x,z\n1.234,5\n"]
        {
            assert_eq!(first(&sandbox, file), expected, "{mark} and {file:?}");
        }
        assert_eq!(first(&sandbox, &format!("x\tz\n1{mark}234\t5\n")), expected);
        let other = if mark == "," { "x;z\n1.234;5\n" } else { "x\tz\n1,234\t5\n" };
        sandbox.write("new.csv", other).refuses(
            "predict m.nrbm new.csv",
            1,
            &["line 2", "--decimal"],
        );
    }
    // Here either reading could be true, and the two files disagree.
    let sandbox = model_of(|at| format!("{},5", at * 40));
    assert_eq!(first(&sandbox, "x;z\n1.234;5\n"), first(&sandbox, "x;z\n1234;5\n"));
    sandbox.write("new.csv", "x,z\n1.234,5\n").refuses("predict m.nrbm new.csv", 1, &["--decimal"]);
}

#[test]
fn a_doubtful_mark_stops_training_only_if_the_column_is_used() {
    let sandbox = Sandbox::new();
    let rows = with_column(1, |row, cell| format!("\"{cell},{}\"", 100 + row * 7 % 90));
    sandbox.write("p.csv", rows).refuses(
        &format!("train p.csv {LASSO} -o m.nrbm"),
        1,
        &["`weight (kg)`", "--decimal"],
    );
    for flag in ["--decimal comma", "--ignore 2"] {
        sandbox.ok(&format!("train p.csv {LASSO} {flag} -o m.nrbm"));
    }
}

#[test]
fn a_percentage_reaches_a_model_on_the_models_scale() {
    let fractions = model_of(|at| (at as f64 / 100.0).to_string());
    assert_eq!(first(&fractions, "x,z\n55%,1\n"), first(&fractions, "x,z\n0.55,1\n"));
    fractions.write("new.csv", "x,z\n0.5%,1\n").refuses("predict m.nrbm new.csv", 1, &["0.005"]);
    for sign in ["", "%"] {
        let whole = model_of(|at| format!("{}{sign}", 20 + at));
        assert_eq!(first(&whole, "x,z\n55%,1\n"), first(&whole, "x,z\n55,1\n"));
    }
    let signed = model_of(|at| format!("{}%", 20 + at));
    signed.write("new.csv", "x,z\n0.55,1\n").refuses("predict m.nrbm new.csv", 1, &["percentages"]);
}
