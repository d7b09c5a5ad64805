//! `--integer`, on synthetic patients. `plain_c.rs` compares its exports.

use crate::sandbox::{Sandbox, edited, number, patients};

const TRAIN: &str = "train.csv --label outcome --threads 1";

/// Its other rows have blanks of every kind, and the last has nothing.
fn with_rows() -> Sandbox {
    let blank = |row: usize, cells: &mut Vec<String>| {
        (1..4).filter(|at| row > 0 && (row >> at) % 2 == 1).for_each(|at| cells[at].clear())
    };
    let sandbox = Sandbox::with("train.csv", patients(500, 1));
    sandbox.write("rows.csv", edited(&patients(318, 2), blank));
    sandbox
}

#[test]
fn risks_and_flags_are_those_of_floats() {
    let sandbox = with_rows();
    for kind in [
        "classrbm",
        "classrbm --numbers bins",
        "lasso",
        "net",
        "nrbm+net",
        "nrbm+lasso --beta 0.01",
    ] {
        let [floats, whole] = ["", " --integer"].map(|flag| {
            sandbox.model(&format!("{TRAIN} --model {kind}{flag}"));
            sandbox.rows("predict model.nrbm rows.csv")
        });
        assert_ne!(floats, whole);
        for (float, whole) in floats.iter().zip(&whole) {
            let change = float[2].parse::<f64>().unwrap() - whole[2].parse::<f64>().unwrap();
            let limit = if float[3].contains("missing") && !float[3].contains("empty") {
                0.02
            } else {
                0.002
            };
            assert!(change.abs() < limit && float[3] == whole[3], "{kind}: {float:?} {whole:?}");
        }
    }
}

#[test]
fn the_model_records_its_largest_change() {
    let sandbox = with_rows();
    let [floats, whole] = ["", " --integer"].map(|flag| {
        sandbox.model(&format!("{TRAIN}{flag}"));
        sandbox.risks("model.nrbm train.csv")
    });
    let largest = floats.iter().zip(whole).fold(0.0, |most, (a, b)| (a - b).abs().max(most));
    let recorded = &sandbox.json("inspect model.nrbm")["integer"];
    assert!(
        (number(&recorded["largest_change"]) - largest).abs() < 1e-6 && recorded["rows"] == 500
    );
}

#[test]
fn an_update_rounds_a_model_and_keeps_it_rounded() {
    let sandbox = with_rows();
    sandbox.write("site.csv", patients(400, 3)).model(&format!("{TRAIN} --integer"));
    let trained = sandbox.risks("model.nrbm rows.csv");
    sandbox.refuses("update model.nrbm --integer -o new.nrbm", 2, &["already"]);
    for change in ["--threshold 0.2", "--prevalence 0.05", "site.csv --recalibrate"] {
        sandbox.ok(&format!("update model.nrbm {change} -o new.nrbm"));
        assert!(sandbox.json("inspect new.nrbm")["integer"].is_object(), "{change}");
        assert_eq!(sandbox.risks("new.nrbm rows.csv") == trained, change.contains("threshold"));
    }
    sandbox.model(TRAIN);
    sandbox.ok("update model.nrbm --integer -o new.nrbm");
    assert_eq!(sandbox.risks("new.nrbm rows.csv"), trained);
    assert!(sandbox.json("inspect new.nrbm")["integer"]["rows"].is_null());
}

#[test]
fn explanations_add_up_to_what_is_predicted() {
    let sandbox = with_rows();
    sandbox.model(&format!("{TRAIN} --integer"));
    for line in sandbox.ok("explain model.nrbm rows.csv --jsonl").lines() {
        let why: serde_json::Value = serde_json::from_str(line).unwrap();
        let parts = why["contributions"].as_object().unwrap().values();
        let (sum, risk): (f64, _) =
            (parts.chain([&why["baseline"]]).map(number).sum(), number(&why["risk"]));
        assert!(
            (sum - (risk / (1.0 - risk)).ln()).abs() < 1e-4 || !(1e-4..0.9999).contains(&risk),
            "{line}"
        );
    }
}

#[test]
fn an_evaluation_measures_the_rounded_model() {
    let sandbox = with_rows();
    let [floats, whole] = ["", " --integer"].map(|flag| {
        let result = sandbox.json(&format!("evaluate {TRAIN} --repeats 1 -o model.nrbm{flag}"));
        number(&result["models"][0]["brier"])
    });
    assert!(floats != whole && (floats - whole).abs() < 1e-3);
    assert!(sandbox.json("inspect model.nrbm")["integer"].is_object());
}

#[test]
fn every_limit_on_bytes_is_kept() {
    let sandbox = with_rows();
    let train = format!("train {TRAIN} --integer --epochs 5 -o model.nrbm --max-bytes");
    let refusal = sandbox.fails(&format!("{train} 10"));
    let least: f64 =
        refusal.split(" takes ").nth(1).unwrap().split(' ').next().unwrap().parse().unwrap();
    for limit in [least, least + 100.0, 2000.0] {
        let bytes = number(&sandbox.json(&format!("{train} {limit}"))["table_bytes"]);
        assert!(bytes <= limit && bytes > 0.8 * limit, "{bytes} of {limit}");
    }
}

#[test]
fn a_model_that_would_move_too_far_is_refused() {
    // The classes part so sharply that one step of an input is a large step in risk.
    let rows = (0..6000).map(|row| format!("{row},{}\n", u8::from(row + row * 7 % 11 > 3000)));
    let sandbox = Sandbox::with("train.csv", format!("dose,outcome\n{}", String::from_iter(rows)));
    let train = format!(
        "train {TRAIN} --numeric dose --model net --numbers ranks --ridge 0 --beta 0.000001 -o model.nrbm"
    );
    sandbox.refuses(&format!("{train} --integer"), 1, &["would move", "--integer"]);
    assert_eq!(sandbox.names(), ["train.csv"]);
}

#[test]
fn what_has_no_integer_form_is_named() {
    let sandbox = with_rows();
    sandbox.refuses(&format!("train {TRAIN} --model nmf+lasso --integer -o m.nrbm"), 2, &["NMF"]);
    sandbox.refuses("train train.csv --model nrbm --integer -o m.nrbm", 2, &["--integer"]);
}
