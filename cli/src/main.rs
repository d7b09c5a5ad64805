//! The `nrbm` program.

use std::process::ExitCode;

#[global_allocator]
static ALLOCATOR: nrbm_cli::ExitingAllocator = nrbm_cli::ExitingAllocator::Always;

fn main() -> ExitCode {
    nrbm_cli::run(&Vec::from_iter(std::env::args_os().skip(1))).into()
}
