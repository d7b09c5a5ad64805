//! Models of a column of text.

use crate::sandbox::Sandbox;

fn levels(sandbox: &Sandbox) -> serde_json::Value {
    sandbox.json("inspect model.nrbm")["columns"][0]["levels"].clone()
}

#[test]
fn a_classifier_tells_a_denial_from_a_finding_and_a_topic_model_does_not() {
    let sandbox = Sandbox::new();
    // Both classes have the same words.
    let rows = "fever; no rash,1\nno fever; rash,0\nno rash but fever,1\nrash without fever,0\n";
    sandbox.write("notes.csv", format!("note,y\n{}", rows.repeat(20)));
    sandbox.write("new.csv", "note,n\nFever. Denies rash,1\nRash. Fever: no,2\n");
    for kind in ["lasso", "classrbm"] {
        sandbox.model(&format!("notes.csv --text note --label y --model {kind}"));
        let answers = sandbox.rows("predict model.nrbm new.csv");
        let risks: Vec<f64> = answers.iter().map(|row| row[2].parse().unwrap()).collect();
        assert!(risks[0] > 0.8 && risks[1] < 0.2, "{answers:?}");
        assert_eq!(
            levels(&sandbox),
            serde_json::json!([":negation", "fever", "no:fever", "no:rash", "rash"])
        );
    }
    sandbox.model("notes.csv --text note --label y --model nrbm --hidden 2");
    assert_eq!(levels(&sandbox), serde_json::json!(["fever", "rash"]));
}

#[test]
fn words_that_share_their_characters_stay_apart() {
    let sandbox = Sandbox::new();
    sandbox.write("notes.csv", format!("note,y\n{}", "患者 牙刷,1\n患者 刷牙,0\n".repeat(20)));
    sandbox.model("notes.csv --text note --label y --model lasso");
    assert_eq!(
        levels(&sandbox),
        serde_json::json!([":negation", ":spaced", "刷牙", "患者", "牙刷"])
    );
    let answers = sandbox.write("new.csv", "note\n牙刷\n刷牙\n").rows("predict model.nrbm new.csv");
    let risks: Vec<f64> = answers.iter().map(|row| row[2].parse().unwrap()).collect();
    assert!(risks[0] > 0.8 && risks[1] < 0.2, "{answers:?}");
}
