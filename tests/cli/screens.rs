//! What a model tells a screen: labels, bands, odds ratios and where it came from.

use serde_json::json;

use crate::sandbox::{Sandbox, frozen, number, patients};

#[test]
fn the_frozen_labels_keep_their_meaning() {
    let sandbox = Sandbox::with("m.nrbm", frozen("screen/labels.nrbm"));
    sandbox.write("rows.csv", frozen("screen/rows.csv"));
    assert_eq!(
        sandbox.ok("predict m.nrbm rows.csv --range").into_bytes(),
        frozen("screen/labels.expected.csv")
    );
    let answers = sandbox.rows("predict m.nrbm rows.csv");
    assert_eq!(answers[0], answers[1], "74 is in [70-80)");
    assert!(answers[2][0] == "well" && answers[2][3].ends_with(";empty"));
    let about = sandbox.json("inspect m.nrbm");
    assert_eq!(
        (&about["made_by"], &about["unused_columns"]),
        (&json!("0.2.0"), &json!(["grade", "outcome"]))
    );
    assert_eq!(
        about["columns"][3]["level_labels"],
        json!(["Medical", "Surgical", "Intensive care"])
    );
    sandbox.ok("inspect m.nrbm --dictionary columns.csv");
    assert!(sandbox.text("columns.csv").contains("tsh,number,,,,,,,Thyrotropin,,yes"));
}

#[test]
fn a_dictionary_says_what_can_be_measured() {
    let sandbox = Sandbox::with("t.csv", patients(400, 1));
    sandbox
        .write("new.csv", "age,ward,chol\n,A,5\n")
        .write("columns.csv", "name,measurable\nage,yes\n");
    for (flags, expected) in [("", ""), (" --columns columns.csv", "age")] {
        sandbox.ok(&format!("train t.csv --label outcome -o m.nrbm{flags}"));
        assert_eq!(sandbox.rows("predict m.nrbm new.csv --range")[0][5], expected);
    }
}

#[test]
fn an_odds_ratio_is_that_of_two_predictions() {
    let sandbox = Sandbox::with("t.csv", patients(600, 1));
    sandbox.ok("train t.csv --label outcome --positive no --model net -o m.nrbm");
    let ratios = sandbox.json("inspect m.nrbm")["odds_ratios"].take();
    let (high, low) = ratios[0]["contrast"].as_str().unwrap().split_once(" vs ").unwrap();
    sandbox.write("new.csv", format!("age,ward,chol\n{low},A,5\n{high},A,5\n{low},B,5\n"));
    let odds = Vec::from_iter(sandbox.risks("m.nrbm new.csv").iter().map(|yes| (1.0 - yes) / yes));
    assert_eq!(ratios[1]["contrast"], "B vs A");
    for at in 0..2 {
        let ratio = number(&ratios[at]["odds_ratio"]);
        assert!(ratio < 0.5 && (odds[at + 1] / odds[0] / ratio - 1.0).abs() < 1e-4);
    }
}

#[test]
fn an_updated_model_never_passes_for_its_parent() {
    let sandbox = Sandbox::with("t.csv", patients(300, 1));
    sandbox
        .write("card.txt", "name: Risk\nversion: 1.2\n")
        .write("next.txt", "name: Risk\nversion: 1.3\n");
    sandbox.ok("train t.csv --label outcome -o bare.nrbm");
    sandbox.ok("update bare.nrbm --card card.txt -o m.nrbm");
    let parent = sandbox.json("inspect m.nrbm");
    let version = |flags: &str| {
        sandbox.ok(&format!("update m.nrbm {flags} -o child.nrbm"));
        let child = sandbox.json("inspect child.nrbm");
        assert_eq!(child["parent"], parent["sha256"]);
        child["card"]["version"].as_str().unwrap().to_owned()
    };
    let versions =
        ["--prevalence 0.1", "--prevalence 0.2 --card card.txt", "--threshold 0.3"].map(version);
    assert!(
        versions.iter().all(|own| own.starts_with("1.2+updated.")) && versions[0] != versions[1]
    );
    assert_eq!(
        (version("--prevalence 0.1 --card next.txt"), &parent["card"]["version"]),
        ("1.3".into(), &json!("1.2"))
    );
}
