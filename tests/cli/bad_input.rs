//! Bad input gets a clear error, and overwrites nothing.

use std::process::Stdio;

use crate::sandbox::{Sandbox, bars, idx, patients};

#[test]
fn a_failed_job_leaves_the_earlier_file() {
    let (sandbox, images) = (Sandbox::new(), idx(&bars(40, 4), 4));
    sandbox
        .write("bars.idx", &images)
        .write("short.idx", &images[..images.len() - 1])
        .write("empty.csv", "");
    sandbox
        .write("page.gz", "<!DOCTYPE html>\n<html><body>Not found</body></html>\n")
        .write("inf.csv", "0.1,0.2\ninf,0.4\n");
    let earlier = sandbox.model("bars.idx --epochs 1");
    for (arguments, status, phrases) in [
        ("bars.idx --rate 1e38", 1, &["diverged in epoch 1", "--rate"][..]),
        ("bars.idx --rate NaN", 2, &["rate is NaN"]),
        ("bars.idx --alpha inf", 2, &["alpha is inf"]),
        ("bars.idx --alpha -1", 2, &["alpha is -1"]),
        ("bars.idx --hidden 0", 2, &["hidden"]),
        ("bars.idx --epochs 0", 2, &["epochs"]),
        ("bars.idx --threads 0", 2, &["threads"]),
        ("bars.idx --beta 0.1", 2, &["--beta does not apply to nrbm"]),
        ("bars.idx --model classrbm", 2, &["--label"]),
        ("absent.idx", 1, &["absent.idx"]),
        ("short.idx", 1, &["short.idx"]),
        ("empty.csv", 1, &["empty.csv"]),
        ("page.gz", 1, &["page.gz", "HTML"]),
        ("inf.csv", 1, &["inf.csv", "line 2", "inf"]),
    ] {
        sandbox.refuses(&format!("train {arguments} -o model.nrbm"), status, phrases);
        assert!(sandbox.read("model.nrbm") == earlier, "{arguments}");
    }
    sandbox.fails("train bars.idx -o bars.idx");
    assert!(sandbox.read("bars.idx") == images);
}

#[test]
fn short_svmlight_rows_are_padded_and_long_ones_refused() {
    let sandbox = Sandbox::new();
    sandbox
        .write("bars.idx", idx(&bars(20, 28), 28))
        .write("short.svm", "0 5:1\n")
        .write("long.svm", "0 5:1\n0 900:1\n");
    sandbox.write("dense.csv", format!("0,0,0,0,255{}\n", ",0".repeat(779)));
    sandbox.model("bars.idx --hidden 3 --epochs 1");
    assert_eq!(
        sandbox.ok("transform model.nrbm short.svm"),
        sandbox.ok("transform model.nrbm dense.csv")
    );
    sandbox.refuses("transform model.nrbm long.svm", 1, &["long.svm", "line 2", "900"]);
}

#[test]
fn each_kind_of_damaged_model_is_named() {
    let sandbox = Sandbox::with("bars.idx", idx(&bars(20, 4), 4));
    let model = sandbox.model("bars.idx --epochs 1");
    let changed =
        |at: usize, bits: u8| [&model[..at], &[model[at] ^ bits], &model[at + 1..]].concat();
    for (bytes, phrase) in [
        (model[..500].to_vec(), "truncated"),
        (changed(700, 1), "checksum"),
        (changed(8, 2), "later version"),
        (b"a,b\n".to_vec(), "not an nrbm model"),
    ] {
        sandbox.write("bad.nrbm", bytes);
        sandbox.refuses("transform bad.nrbm bars.idx", 1, &["bad.nrbm", phrase]);
        sandbox.refuses("inspect bad.nrbm", 1, &[phrase]);
    }
    sandbox.refuses("predict model.nrbm bars.idx", 1, &["no classifier"]);
}

#[test]
fn unusable_labels_are_explained() {
    let sandbox = Sandbox::new();
    sandbox.write("p.csv", patients(60, 1)).write("same.csv", "x,y\n1,a\n2,a\n3,a\n");
    for (line, status, phrases) in [
        ("evaluate p.csv --label outcom", 1, &["did you mean `outcome`"][..]),
        ("evaluate p.csv", 2, &["--label"]),
        ("evaluate p.csv --label id", 1, &["60 different labels"]),
        ("evaluate p.csv --label outcome --positive maybe", 1, &["`maybe`", "`no`, `yes`"]),
        ("evaluate p.csv --label outcome --sensitivity 90", 2, &["sensitivity"]),
        ("train same.csv --label y -o m.nrbm", 1, &["every label is `a`"]),
        (
            "train p.csv --label outcome --ignore age,ward,chol -o m.nrbm",
            1,
            &["no column can be used"],
        ),
    ] {
        sandbox.refuses(line, status, phrases);
    }
}

#[test]
fn a_closed_pipe_is_quiet() {
    let sandbox = Sandbox::new();
    sandbox.write("bars.idx", idx(&bars(3000, 4), 4)).model("bars.idx --epochs 1");
    let mut command = sandbox.command("transform model.nrbm bars.idx");
    let mut child = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    drop(child.stdout.take());
    let output = child.wait_with_output().unwrap();
    assert!(output.status.success() && output.stderr.is_empty(), "{output:?}");
}

/// A limit on the size of files makes a write fail as on a full disk.
#[test]
#[cfg(unix)]
fn a_full_disk_leaves_the_earlier_file() {
    let sandbox = Sandbox::new();
    let earlier = sandbox.write("bars.idx", idx(&bars(100, 8), 8)).model("bars.idx --epochs 1");
    let names = sandbox.write("rows.csv", &earlier).names();
    for (job, file) in [
        ("train bars.idx --epochs 2", "model.nrbm"),
        ("transform model.nrbm bars.idx --force", "rows.csv"),
    ] {
        let output = sandbox.after("ulimit -f 4", &format!("{job} -o {file}")).output().unwrap();
        assert!(
            output.status.code() == Some(1)
                && String::from_utf8_lossy(&output.stderr).contains(file),
            "{output:?}"
        );
        assert!(sandbox.read(file) == earlier && sandbox.names() == names);
    }
}
