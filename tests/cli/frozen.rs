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
