//! The demo needs nothing but the binary.

use crate::sandbox::{Sandbox, number};

#[test]
fn the_demo_runs_and_its_commands_can_be_repeated() {
    let sandbox = Sandbox::new();
    let transcript = sandbox.ok("demo");
    assert!(sandbox.read("nrbm-demo/parts.png").starts_with(b"\x89PNG"));
    assert!(sandbox.text("nrbm-demo/report.html").contains("<svg"));
    assert!(transcript.contains("CC BY 4.0"));

    let model = sandbox.read("nrbm-demo/digits.nrbm");
    std::fs::remove_file(sandbox.path("nrbm-demo/digits.nrbm")).unwrap();
    sandbox.ok(transcript.lines().find_map(|line| line.strip_prefix("$ nrbm ")).unwrap());
    assert!(sandbox.read("nrbm-demo/digits.nrbm") == model);
    let parts = sandbox.json("parts nrbm-demo/digits.nrbm --data nrbm-demo/digits-idx3-ubyte.gz");
    assert!(number(&parts["variance_unexplained"]) < 0.5);
}
