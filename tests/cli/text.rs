//! Models of a column of text.

use serde_json::{Value, json};

use crate::sandbox::Sandbox;

fn levels(sandbox: &Sandbox) -> Value {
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
        let risks = sandbox.risks("model.nrbm new.csv");
        assert!(risks[0] > 0.8 && risks[1] < 0.2, "{risks:?}");
        assert_eq!(
            levels(&sandbox),
            json!([":cleaned", ":negation", "fever", "no:fever", "no:rash", "rash"])
        );
    }
    // To a topic model those rows are all the same, which it would refuse.
    sandbox.write("notes.csv", format!("note,y\n{}no rash,1\n", rows.repeat(20)));
    sandbox.model("notes.csv --text note --label y --model nrbm --hidden 2");
    assert_eq!(levels(&sandbox), json!([":cleaned", "fever", "rash"]));
}

#[test]
fn words_that_share_their_characters_stay_apart() {
    let sandbox =
        Sandbox::with("notes.csv", format!("note,y\n{}", "患者 牙刷,1\n患者 刷牙,0\n".repeat(20)));
    sandbox.model("notes.csv --text note --label y --model lasso");
    assert_eq!(
        levels(&sandbox),
        json!([":cleaned", ":negation", ":spaced", "刷牙", "患者", "牙刷"])
    );
    let risks = sandbox.write("new.csv", "note\n牙刷\n刷牙\n").risks("model.nrbm new.csv");
    assert!(risks[0] > 0.8 && risks[1] < 0.2, "{risks:?}");
}

#[test]
fn markup_is_no_word_and_a_text_of_unknown_words_is_flagged() {
    let note = |row: usize| {
        format!(
            "<p>{}&nbsp;today</p> see www.ward.org/{row},{}\n",
            ["cough", "rash"][row % 2],
            row % 2
        )
    };
    let sandbox =
        Sandbox::with("n.csv", "note,y\n".to_owned() + &String::from_iter((0..40).map(note)));
    sandbox.model("n.csv --text note --label y --model lasso --beta 0.01");
    assert_eq!(sandbox.json("inspect model.nrbm")["inputs"], 4);
    let rows = sandbox
        .write("new.csv", "note\nHusten heute\nrash und Husten\n")
        .rows("predict model.nrbm new.csv");
    assert_eq!([&rows[0][3], &rows[1][3]], ["unseen:note", ""]);
    let foreign = String::from_iter((0..9).map(|row| format!("Husten seit {row} Tagen,0\n")));
    sandbox.write("new.csv", "note,y\n".to_owned() + &foreign).refuses(
        "predict model.nrbm new.csv",
        1,
        &["no document has a word"],
    );
}
