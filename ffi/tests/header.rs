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
    // The other roles are declared in the hosted library, where cbindgen does not look.
    let roles = nrbm::dataset::Role::all().iter().filter_map(|role| Some((role.in_c?, role.help)));
    let mut roles = Vec::from_iter(roles.map(|((name, value), help)| (value, name, help)));
    roles.sort_unstable();
    let define =
        |(value, name, help)| format!("\n/**\n * {help}\n */\n#define NRBM_ROLE_{name} {value}\n");
    let (first, others) =
        ("#define NRBM_ROLE_AUTO 0\n", String::from_iter(roles.into_iter().map(define)));
    String::from_utf8(header).unwrap().replace(first, &format!("{first}{others}"))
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
fn the_cpp_header_wraps_every_function() {
    let (header, wrapper) = (generate(), include_str!("../../include/nrbm.hpp"));
    let names = header.split("\nnrbm_status ").skip(1).filter_map(|rest| rest.split_once('('));
    let is_used =
        |name: &str| ["(", ")", ","].iter().any(|end| wrapper.contains(&format!("{name}{end}")));
    let unwrapped = Vec::from_iter(names.map(|own| own.0).filter(|name| !is_used(name)));
    assert!(unwrapped.is_empty(), "{unwrapped:?}");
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
