//! The `nrbm` command: flags in, one library call, results out.
//!
//! This library exists for the binary and for the Python package, and is no interface for others.

mod commands;

mod flags;
mod invocation;
mod output;
mod shortage;
mod signals;
mod watch;

use std::ffi::OsString;

use clap::{CommandFactory, FromArgMatches, Parser};
use nrbm::ErrorKind;

use crate::invocation::Invocation;

pub use shortage::ExitingAllocator;

/// Nonnegative and classification restricted Boltzmann machines.
#[derive(Parser)]
#[command(
    name = "nrbm",
    version = nrbm_commit::RELEASE,
    max_term_width = 100,
    after_help = "\
Examples:
  nrbm demo
  nrbm evaluate patients.csv --label outcome --report report.html
  nrbm train images.npy -o parts.nrbm

Exit status: 0 on success, 1 for a bad file or a failed job, 2 for bad usage. A shell reports 130
after Ctrl-C, 143 after SIGTERM and 129 after a hang-up."
)]
struct Cli {
    #[command(subcommand)]
    command: commands::Command,
    /// Let an output replace a file that is not an earlier result of the same kind. An input is never replaced
    #[arg(long, global = true, display_order = 900)]
    force: bool,
}

/// Runs the command with the words after its name, and returns the exit status. It takes over the
/// process's signals, and may end it.
pub fn run(words: &[OsString]) -> u8 {
    let (command, mut invocation, memory) = parse(words).unwrap_or_else(|error| error.exit());
    shortage::prepare(memory);
    signals::listen();
    let status = command.run(&mut invocation).map_or_else(report, |()| 0);
    signals::obey();
    status
}

/// The command that these words ask for, its invocation, and what it knows of `--memory`.
fn parse(
    words: &[OsString],
) -> Result<(commands::Command, Invocation, shortage::Flag), clap::Error> {
    let line = ["nrbm".into()].into_iter().chain(words.iter().cloned());
    let mut definition = Cli::command();
    let matches = definition.try_get_matches_from_mut(line)?;
    let (name, flags) = matches.subcommand().expect("a subcommand is required");
    let mut offered =
        definition.find_subcommand(name).into_iter().flat_map(|own| own.get_arguments());
    let memory = match offered.any(|flag| flag.get_id() == "memory") {
        true => {
            flags.get_one("memory").copied().map_or(shortage::Flag::Unset, shortage::Flag::Given)
        }
        false => shortage::Flag::Lacking,
    };
    Ok((Cli::from_arg_matches(&matches)?.command, Invocation::new(words, flags), memory))
}

fn report(error: nrbm::Error) -> u8 {
    let status = match error.kind() {
        ErrorKind::ClosedPipe => return 0,
        ErrorKind::Usage => 2,
        _ => 1,
    };
    if signals::is_first_to_speak() {
        output::tell(format_args!("error: {}", error.message().spell(&output::AsFlags)));
    }
    status
}
