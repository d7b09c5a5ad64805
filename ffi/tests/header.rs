//! `include/nrbm.h` is what cbindgen makes of this crate.

use std::path::Path;
use std::{env, fs};

fn generate() -> String {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    let mut config = cbindgen::Config::from_file(root.join("cbindgen.toml")).unwrap();
    config.header = Some(fs::read_to_string(root.join("header/rules.h")).unwrap());
    config.trailer = Some(fs::read_to_string(root.join("header/inline.h")).unwrap());
    let builder = cbindgen::Builder::new().with_config(config).with_src(root.join("src/lib.rs"));
    let mut header = Vec::new();
    builder.generate().unwrap().write(&mut header);
    String::from_utf8(header).unwrap()
}

#[test]
fn the_committed_header_has_not_drifted() {
    let path = concat!(env!("CARGO_MANIFEST_DIR"), "/../include/nrbm.h");
    if env::var_os("NRBM_UPDATE_HEADER").is_some() {
        fs::write(path, generate()).unwrap();
    }
    assert!(
        fs::read_to_string(path).unwrap().lines().eq(generate().lines()),
        "regenerate it: NRBM_UPDATE_HEADER=1 cargo test -p nrbm-ffi --test header"
    );
}

#[test]
fn every_function_states_its_ownership_threads_and_statuses() {
    let header = generate();
    let functions: Vec<_> =
        header.split("/**").filter(|item| item.contains("*/\nnrbm_status nrbm_")).collect();
    assert!(functions.len() > 20);
    for function in functions {
        let stated = ["Ownership:", "Threads:", "Statuses:"].map(|part| function.contains(part));
        assert_eq!(stated, [true; 3], "{function}");
    }
}
