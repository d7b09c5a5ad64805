//! The frozen samples of each later section of the model file keep their answers.

use crate::sandbox::{Sandbox, frozen};

#[test]
fn frozen_samples_keep_their_answers() {
    let sandbox = Sandbox::with("rows.csv", frozen("sections/rows.csv"));
    let folder = concat!(env!("CARGO_MANIFEST_DIR"), "/../tests/compat/sections");
    let mut models = 0;
    for entry in std::fs::read_dir(folder).unwrap().map(Result::unwrap) {
        let name = entry.file_name().into_string().unwrap();
        let Some(stem) = name.strip_suffix(".nrbm") else { continue };
        sandbox.write("model.nrbm", frozen(&format!("sections/{name}")));
        let expected = frozen(&format!("sections/{stem}.expected.csv"));
        assert_eq!(sandbox.ok("predict model.nrbm rows.csv").into_bytes(), expected, "{stem}");
        models += 1;
    }
    assert!(models > 0);
}

#[test]
fn the_frozen_annexes_keep_their_meaning() {
    let sandbox = Sandbox::with("model.nrbm", frozen("sections/annexes.nrbm"));
    sandbox.write("rows.csv", "age,sex,tsh,ward,diagnoses,outcome\n60,F,1,1,I10,sick\n");
    let result = sandbox.json("validate model.nrbm rows.csv");
    let model = &result["model"];
    assert!(model["card"]["name"] == "Synthetic risk" && model["updates"][0]["threshold"] == 0.25);
    assert_eq!(model["training_classes"][0]["rows"], 143);
    assert_eq!(result["shift"][0]["training_sd"], 20.855257);
}

#[test]
fn the_frozen_marks_keep_their_meaning() {
    let sandbox = Sandbox::with("model.nrbm", frozen("sections/marks.nrbm"));
    let risks = |tsh: &str| {
        let rows = format!("age\tsex\ttsh\tward\tdiagnoses\n60\tF\t{tsh}\t1\tI10\n");
        sandbox.write("rows.tsv", rows).risks("model.nrbm rows.tsv")
    };
    assert_eq!(risks("1,234"), risks("1.2340"));
}
