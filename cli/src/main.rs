//! The `nrbm` command: flags in, one library call, results out.

mod commands;

mod flags;
mod output;
mod watch;

use std::process::ExitCode;

use clap::Parser;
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

Exit status: 0 on success, 1 for a bad file or a failed job, 2 for bad usage, 130 if interrupted."
)]
struct Cli {
    #[command(subcommand)]
    command: commands::Command,
}

fn main() -> ExitCode {
    let Err(error) = Cli::parse().command.run() else { return ExitCode::SUCCESS };
    let status = match error.kind() {
        ErrorKind::ClosedPipe => return ExitCode::SUCCESS,
        ErrorKind::Usage => 2,
        ErrorKind::Cancelled => 130,
        _ => 1,
    };
    output::tell(format_args!("error: {}", error.message().spell(&output::AsFlags)));
    ExitCode::from(status)
}
