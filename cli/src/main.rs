//! The `nrbm` command.

fn main() {}
