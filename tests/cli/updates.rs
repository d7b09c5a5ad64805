//! `nrbm update`, the model card, and what `explain` says of a whole model.

use serde_json::{Value, json};

use crate::sandbox::{changed, edited, number, patients, uniform};
use crate::validation::trained;

/// Patients among whom two in five of the events did not happen.
fn healthier(rows: usize) -> String {
    let mut random = uniform(9);
    changed(&patients(rows, 2), 4, |_, cell| if random() < 0.4 { "no" } else { cell }.into())
}

fn log_odds(risk: f64) -> f64 {
    (risk / (1.0 - risk)).ln()
}

#[test]
fn recalibration_leaves_a_slope_of_one_even_with_blanks() {
    let sandbox = trained();
    let gaps = edited(&healthier(400), |row, cells| cells[1].retain(|_| row % 3 != 1));
    sandbox.write("site.csv", gaps);
    for kind in ["lasso", "classrbm --hidden 8 --members 1", "lasso --positive no"] {
        sandbox.model(&format!("old.csv --label outcome --threads 1 --model {kind}"));
        let done = sandbox.json("update model.nrbm site.csv --recalibrate -o site.nrbm");
        let [old, new] =
            ["model", "site"].map(|name| sandbox.json(&format!("validate {name}.nrbm site.csv")));
        let calibration = |own: &Value, key: &str| number(&own["models"][0]["calibration"][key]);
        assert!(calibration(&old, "intercept").abs() > 0.5);
        assert!(calibration(&new, "intercept").abs() < 1e-3);
        assert!((calibration(&new, "slope") - 1.0).abs() < 1e-3, "{kind}");
        assert!(new["warnings"].to_string().contains("was updated on"));
        assert_eq!(done["after"]["brier"], new["models"][0]["brier"]);

        let sign = if kind.ends_with("no") { -1.0 } else { 1.0 };
        let (slope, intercept) = (number(&done["slope"]), sign * number(&done["intercept"]));
        let [old, new] =
            ["model.nrbm new.csv", "site.nrbm new.csv"].map(|files| sandbox.risks(files));
        for (old, new) in old.into_iter().zip(new) {
            assert!((log_odds(new) - slope * log_odds(old) - intercept).abs() < 1e-3, "{kind}");
        }
    }
}

#[test]
fn few_events_move_the_intercept_alone() {
    let sandbox = trained();
    sandbox.write("site.csv", healthier(70));
    let done = sandbox.json("update model.nrbm site.csv --recalibrate -o site.nrbm");
    assert!(done["slope"].is_null() && done["warnings"].to_string().contains("intercept alone"));
    assert!((70.0 * number(&done["after"]["mean_risk"]) - number(&done["events"])).abs() < 0.01);
}

#[test]
fn each_update_records_what_was_done_and_to_which_model() {
    let sandbox = trained();
    sandbox
        .write("card.json", r#"{"name": "<b>Ward risk", "version": 2, "Intended use": "Triage"}"#);
    let first = sandbox.json("update model.nrbm --threshold 0.2 --card card.json -o a.nrbm");
    sandbox.ok("update a.nrbm new.csv --sensitivity 0.9 -o b.nrbm");
    let [old, new] = ["model", "b"].map(|name| sandbox.json(&format!("inspect {name}.nrbm")));
    assert_eq!(new["updates"][0]["parent"], old["sha256"]);
    assert_eq!(new["updates"][1]["parent"], first["sha256"]);
    assert!(new["updates"][0]["threshold"] == 0.2);
    assert!(new["card"]["version"].as_str().unwrap().starts_with("2+updated."));
    assert!(sandbox.ok("inspect b.nrbm").contains("Triage") && old["card"].is_null());
    assert_eq!(sandbox.risks("model.nrbm new.csv"), sandbox.risks("b.nrbm new.csv"));

    let result = sandbox.json("validate b.nrbm new.csv --report report.html");
    assert!((0.9..0.92).contains(&number(&result["models"][0]["sensitivity"])));
    assert_eq!(result["shift"], sandbox.json("validate model.nrbm new.csv")["shift"]);
    let page = sandbox.text("report.html");
    assert!(page.contains("&lt;b&gt;Ward risk") && !page.contains("<b>Ward"));
    assert!(page.contains("Update 2"));
}

#[test]
fn a_card_is_read_in_each_usual_form() {
    let sandbox = trained();
    for (name, text) in [
        ("card.yaml", "# Ours\nName: Ward risk\nintended use: Triage: adults,\n  at night\n"),
        ("card.toml", "name = \"Ward risk\"\nintended_use = \"Triage: adults, at night\"\n"),
        ("rows.csv", "field,text\nname,Ward risk\nintended_use,\"Triage: adults, at night\"\n"),
        ("wide.csv", "name,intended_use\nWard risk,\"Triage: adults, at night\"\n"),
    ] {
        sandbox.write(name, text).ok(&format!("update model.nrbm --card {name} -o new.nrbm"));
        let card = &sandbox.json("inspect new.nrbm")["card"];
        assert_eq!(card["name"], "Ward risk", "{name}");
        assert_eq!(card["intended_use"], "Triage: adults, at night", "{name}");
    }
}

#[test]
fn an_update_that_cannot_be_made_writes_nothing() {
    let sandbox = trained();
    let swapped = patients(400, 2).replace("yes", "x").replace("no", "yes").replace(",x", ",no");
    sandbox.write("swapped.csv", swapped).write("well.csv", patients(40, 2).replace("yes", "no"));
    sandbox
        .write("slip.txt", "title: Ward risk")
        .write("twice.txt", "name: a\nname: b")
        .write("cut.json", "{\"name\":");
    for (flags, status, words) in [
        ("model.nrbm", 2, "nothing to update"),
        ("model.nrbm --threshold 1.5", 2, "from 0 to 1"),
        ("model.nrbm --threshold kappa", 2, "known outcomes"),
        ("model.nrbm new.csv --sensitivity 90", 2, "at most 1"),
        ("model.nrbm well.csv --recalibrate", 1, "both classes"),
        ("model.nrbm swapped.csv --recalibrate", 1, "no better than chance"),
        ("model.nrbm --card slip.txt", 1, "no field `title`"),
        ("model.nrbm --card twice.txt", 1, "occurs twice"),
        ("model.nrbm --card cut.json", 1, "not valid JSON"),
        ("new.csv model.nrbm --recalibrate", 2, "the model comes first"),
    ] {
        sandbox.refuses(&format!("update {flags} -o new.nrbm"), status, &[words]);
    }
    assert!(!sandbox.path("new.nrbm").exists());
    sandbox.fails("update model.nrbm --threshold 0.2 -o model.nrbm");
}

#[test]
fn the_overall_explanation_is_the_mean_of_the_rows() {
    let sandbox = trained();
    let table = edited(&patients(300, 2), |row, cells| cells[2].retain(|_| row % 7 != 1));
    sandbox.write("new.csv", &table);
    let overall = sandbox.json("explain model.nrbm new.csv --overall");
    let rows = sandbox.json("explain model.nrbm new.csv");
    let (columns, rows) =
        (overall["columns"].as_array().unwrap(), rows["rows"].as_array().unwrap());
    assert_eq!(Vec::from_iter(columns.iter().map(|own| &own["column"])), ["age", "ward", "chol"]);
    for (own, at) in columns.iter().zip(1..) {
        let sizes = rows
            .iter()
            .map(|row| number(&row["contributions"][own["column"].as_str().unwrap()]).abs());
        assert!((sizes.sum::<f64>() / 300.0 - number(&own["importance"])).abs() < 1e-6);
        let point = &own["curve"][1];
        let value = point["value"].to_string().replace('"', "");
        sandbox.write("set.csv", changed(&table, at, |_, _| value.clone()));
        let mean = sandbox.risks("model.nrbm set.csv").iter().sum::<f64>() / 300.0;
        assert!((mean - number(&point["risk"])).abs() < 1e-6);
    }
    sandbox.ok("explain model.nrbm new.csv --overall -o curves.csv");
    let start = "rank,column,importance,share,unit,value,p_no,p_yes\n1,age,";
    assert!(sandbox.text("curves.csv").starts_with(start));

    let risk = sandbox.risks("model.nrbm new.csv")[0];
    assert_eq!(number(&rows[0]["risk"]), risk);
    assert_eq!(
        [&rows[0]["values"]["age"], &rows[0]["values"]["ward"]],
        [&json!(20.0), &Value::Null]
    );
    let text = sandbox.ok("explain model.nrbm new.csv --rows 1 --top 3");
    assert!(text.contains(&format!("risk {risk:.3}")));
    assert!(text.contains("age = 20\n") && text.contains("ward = (missing)"));
    let values = sandbox.rows("explain model.nrbm new.csv --values");
    assert_eq!(values[0][7..9], [&risk.to_string(), "20"]);
}
