//! No output costs a file.

use crate::cohort::{Cohort, LASSO};
use crate::sandbox::{Sandbox, bars, idx};

fn trained() -> Sandbox {
    let sandbox = Cohort::new(120, 1).saved();
    sandbox.lasso("--label ill");
    sandbox
        .write("x.idx", idx(&bars(60, 4), 4))
        .ok("train x.idx --hidden 4 --epochs 2 -o parts.nrbm");
    sandbox
}

#[test]
fn a_result_replaces_its_own_kind_and_no_other() {
    let (sandbox, folds) = (trained(), format!("evaluate p.csv --label ill {LASSO} --repeats 1"));
    // Each job, and flags that change its result.
    let jobs = [
        ("train x.idx --hidden 4 --epochs 1 -o", "--seed 2"),
        ("predict model.nrbm p.csv -o", "--id age --range"),
        ("explain model.nrbm p.csv -o", "--overall"),
        ("transform parts.nrbm x.idx -o", ""),
        ("transform parts.nrbm x.idx --to npy -o", ""),
        ("score parts.nrbm x.idx -o", "--no-likelihood"),
        ("map parts.nrbm x.idx --perplexity 5 --steps 20 -o", "--seed 2"),
        ("parts parts.nrbm -o", "--units 2"),
        ("parts parts.nrbm --histogram", ""),
        ("export parts.nrbm --format npz -o", ""),
        ("export parts.nrbm --format c -o", ""),
        ("sample parts.nrbm --count 3 --steps 2 -o", ""),
        ("inspect p.csv --dictionary", ""),
        (&format!("{folds} --report"), "--seed 2"),
        (&format!("{folds} --predictions"), "--seed 2"),
    ];
    let mut earlier = Cohort::new(30, 2).csv().into_bytes();
    for (job, change) in jobs {
        assert!(
            sandbox.write("out", &earlier).fails(&format!("{job} out")).contains("--force"),
            "{job}"
        );
        assert!(sandbox.read("out") == earlier, "{job}");
        sandbox.ok(&format!("{job} out --force"));
        sandbox.ok(format!("{job} out {change}").trim());
        earlier = sandbox.read("out");
        sandbox.write("out", "").ok(&format!("{job} out"));
    }
}

#[test]
fn edits_and_files_that_were_not_named_are_kept() {
    let sandbox = trained();
    sandbox.write("app.c", "int main(void) {}\n").refuses(
        "export model.nrbm --format c99 -o app.h",
        2,
        &["app.c", "--force"],
    );
    assert!(!sandbox.path("app.h").exists() && sandbox.read("app.c").starts_with(b"int"));
    sandbox.ok("export model.nrbm --format c99 -o risk.c");
    sandbox.ok("export model.nrbm --format c99 -o risk.h");
    sandbox.refuses("export model.nrbm --format c -o risk.h", 2, &["--force"]);

    for (line, old, new) in [
        ("inspect p.csv --dictionary", "age,number,", "age,number,years"),
        ("predict model.nrbm p.csv -o", "\n", ",seen\n"),
    ] {
        sandbox.ok(&format!("{line} t.csv --force"));
        let edited = String::from_utf8(sandbox.read("t.csv")).unwrap().replace(old, new);
        sandbox.write("t.csv", &edited).refuses(&format!("{line} t.csv"), 2, &["--force"]);
        assert!(sandbox.read("t.csv") == edited.as_bytes());
    }
}

#[cfg(unix)]
#[test]
fn not_even_force_replaces_an_input() {
    let sandbox = trained();
    std::fs::hard_link(sandbox.path("p.csv"), sandbox.path("hard.csv")).unwrap();
    std::os::unix::fs::symlink("p.csv", sandbox.path("soft.csv")).unwrap();
    std::fs::create_dir(sandbox.path("notes")).unwrap();
    sandbox
        .write("notes/a.txt", "fever")
        .write("c.csv", "name,unit\nage,years\n")
        .write("stop.txt", "the\n");
    for line in [
        "predict model.nrbm p.csv -o hard.csv",
        "predict model.nrbm p.csv -o ./soft.csv",
        "predict model.nrbm - -o p.csv < p.csv",
        "train p.csv --label ill --columns c.csv -o c.csv",
        "train notes -o notes/a.txt",
        "train notes --stop-words stop.txt -o stop.txt",
    ] {
        let output = sandbox.after(":", &format!("{line} --force")).output().unwrap();
        assert!(String::from_utf8(output.stderr).unwrap().contains("also an input"), "{line}");
    }
    sandbox.refuses("evaluate p.csv --label ill -o r.html", 2, &["writes a model, not .html"]);
}
