//! The `nrbm` command: flags in, one library call, results out.

mod commands;

mod flags;
mod output;
mod shortage;
mod signals;
mod watch;

use std::process::ExitCode;

use clap::{ArgMatches, CommandFactory, FromArgMatches, Parser};
use nrbm::ErrorKind;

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

fn main() -> ExitCode {
    let mut definition = Cli::command();
    let matches = definition.get_matches_mut();
    let command = Cli::from_arg_matches(&matches).unwrap_or_else(|error| error.exit()).command;
    shortage::prepare(memory_flag(&definition, &matches).unwrap_or(shortage::Flag::Lacking));
    drop((definition, matches));
    signals::listen();
    let status = command.run().map_or_else(report, |()| ExitCode::SUCCESS);
    signals::obey();
    status
}

fn memory_flag(definition: &clap::Command, matches: &ArgMatches) -> Option<shortage::Flag> {
    let (name, given) = matches.subcommand()?;
    definition.find_subcommand(name)?.get_arguments().find(|flag| flag.get_id() == "memory")?;
    Some(given.get_one("memory").copied().map_or(shortage::Flag::Unset, shortage::Flag::Given))
}

fn report(error: nrbm::Error) -> ExitCode {
    let status = match error.kind() {
        ErrorKind::ClosedPipe => return ExitCode::SUCCESS,
        ErrorKind::Usage => 2,
        _ => 1,
    };
    if signals::is_first_to_speak() {
        output::tell(format_args!("error: {}", error.message().spell(&output::AsFlags)));
    }
    ExitCode::from(status)
}
