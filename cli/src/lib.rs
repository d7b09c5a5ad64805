//! The `nrbm` command: flags in, one library call, results out.
//!
//! This library exists for the binary and for the Python package, and is no interface for others.

mod commands;

mod flags;
mod output;
mod shortage;
mod signals;
mod watch;

use std::ffi::OsString;

use clap::{ArgMatches, CommandFactory, FromArgMatches, Parser};
use nrbm::ErrorKind;
pub use shortage::Explaining;

/// Nonnegative and classification restricted Boltzmann machines.
#[derive(Parser)]
#[command(
    name = "nrbm",
    version,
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
}

/// Runs the command with the words after its name, and returns the exit status. It takes over the
/// process's signals, and may end it.
pub fn run(words: &[OsString]) -> u8 {
    let mut definition = Cli::command();
    let line = ["nrbm".into()].into_iter().chain(words.iter().cloned());
    let matches = definition.try_get_matches_from_mut(line).unwrap_or_else(|error| error.exit());
    output::set_command(output::command_line(words.iter().map(|word| word.to_string_lossy())));
    let command = Cli::from_arg_matches(&matches).unwrap_or_else(|error| error.exit()).command;
    shortage::prepare(memory_flag(&definition, &matches).unwrap_or(shortage::Flag::Lacking));
    drop((definition, matches));
    signals::listen();
    let status = command.run().map_or_else(report, |()| 0);
    signals::obey();
    status
}

fn memory_flag(definition: &clap::Command, matches: &ArgMatches) -> Option<shortage::Flag> {
    let (name, given) = matches.subcommand()?;
    definition.find_subcommand(name)?.get_arguments().find(|flag| flag.get_id() == "memory")?;
    Some(given.get_one("memory").copied().map_or(shortage::Flag::Unset, shortage::Flag::Given))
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
