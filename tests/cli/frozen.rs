//! The frozen samples of each later section of the model file keep their answers.

use std::path::Path;

use crate::sandbox::Sandbox;

#[test]
fn frozen_samples_keep_their_answers() {
    let (sandbox, folder) =
        (Sandbox::new(), Path::new(env!("CARGO_MANIFEST_DIR")).join("../tests/compat/sections"));
    let mut models = 0;
    for entry in folder.read_dir().unwrap().map(Result::unwrap) {
        let name = entry.file_name().into_string().unwrap();
        let Some(stem) = name.strip_suffix(".nrbm") else { continue };
        let read = |name: &str| std::fs::read(folder.join(name)).unwrap();
        sandbox.write("model.nrbm", read(&name)).write("rows.csv", read("rows.csv"));
        assert_eq!(
            sandbox.ok("predict model.nrbm rows.csv").into_bytes(),
            read(&format!("{stem}.expected.csv")),
            "{stem}"
        );
        models += 1;
    }
    assert!(models > 0);
}

#[test]
fn the_frozen_annexes_keep_their_meaning() {
    let (sandbox, folder) =
        (Sandbox::new(), concat!(env!("CARGO_MANIFEST_DIR"), "/../tests/compat/sections"));
    sandbox.write("model.nrbm", std::fs::read(format!("{folder}/annexes.nrbm")).unwrap());
    sandbox.write("rows.csv", "age,sex,tsh,ward,diagnoses,outcome\n60,F,1,1,I10,sick\n");
    let result = sandbox.json("validate model.nrbm rows.csv");
    let model = &result["model"];
    assert!(model["card"]["name"] == "Synthetic risk" && model["updates"][0]["threshold"] == 0.25);
    assert!(
        model["training_classes"][0]["rows"] == 143
            && result["shift"][0]["training_sd"] == 20.855257
    );
}
