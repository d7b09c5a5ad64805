//! Finds the commit: in `NRBM_COMMIT`, in a published package, or in the checkout.

use std::path::Path;
use std::process::Command;

const DIGITS: usize = 12;

fn git(arguments: &[&str]) -> Option<String> {
    let output = Command::new("git").args(arguments).output().ok()?;
    output.status.success().then(|| String::from_utf8_lossy(&output.stdout).trim().to_owned())
}

fn of_package() -> Option<String> {
    let about = std::fs::read_to_string(".cargo_vcs_info.json").ok()?;
    Some(about.split_once("\"sha1\": \"")?.1.get(..DIGITS)?.to_owned())
}

fn of_checkout() -> Option<String> {
    // A copy inside another project's repository would otherwise give that project's commit.
    (git(&["rev-parse", "--show-prefix"])? == "commit/").then_some(())?;
    let branch = git(&["symbolic-ref", "HEAD"]);
    for name in ["HEAD", "logs/HEAD"].into_iter().chain(branch.as_deref()) {
        let file = git(&["rev-parse", "--git-path", name]).filter(|file| Path::new(file).exists());
        file.inspect(|file| println!("cargo::rerun-if-changed={file}"));
    }
    Some(git(&["rev-parse", "HEAD"])?.get(..DIGITS)?.to_owned())
}

fn main() {
    println!("cargo::rerun-if-env-changed=NRBM_COMMIT");
    let commit = std::env::var("NRBM_COMMIT").ok().or_else(of_package).or_else(of_checkout);
    println!("cargo::rustc-env=NRBM_COMMIT={}", commit.as_deref().unwrap_or("unknown"));
}
