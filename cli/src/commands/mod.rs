//! One module for each subcommand.

mod bench;
mod demo;
mod dimension;
mod evaluate;
mod explain;
mod export;
mod features;
mod inspect;
mod map;
mod parts;
mod predict;
mod prune;
mod rows;
mod sample;
mod score;
mod stability;
mod train;
mod transform;
mod update;
mod validate;

use clap::CommandFactory;
use nrbm::Result;

#[derive(clap::Subcommand)]
#[allow(clippy::large_enum_variant)] // There is only ever one.
pub enum Command {
    Demo(demo::Demo),
    Train(train::Train),
    Evaluate(evaluate::Evaluate),
    Validate(validate::Validate),
    Update(update::Update),
    Stability(stability::Stability),
    Features(features::Features),
    Predict(predict::Predict),
    Explain(explain::Explain),
    Transform(transform::Transform),
    Parts(parts::Parts),
    Dimension(dimension::Dimension),
    Prune(prune::Prune),
    Map(map::Map),
    Sample(sample::Sample),
    Score(score::Score),
    Inspect(inspect::Inspect),
    Export(export::Export),
    Bench(bench::Bench),
    /// Print a completion script for a shell
    #[command(
        after_help = "Example:\n  nrbm completions bash > ~/.local/share/bash-completion/completions/nrbm"
    )]
    Completions {
        shell: clap_complete::Shell,
    },
}

impl Command {
    pub fn run(self) -> Result<()> {
        match self {
            Self::Demo(command) => command.run(),
            Self::Bench(command) => command.run(),
            Self::Train(command) => command.run(),
            Self::Evaluate(command) => command.run(),
            Self::Validate(command) => command.run(),
            Self::Update(command) => command.run(),
            Self::Stability(command) => command.run(),
            Self::Features(command) => command.run(),
            Self::Predict(command) => command.run(),
            Self::Explain(command) => command.run(),
            Self::Transform(command) => command.run(),
            Self::Parts(command) => command.run(),
            Self::Dimension(command) => command.run(),
            Self::Prune(command) => command.run(),
            Self::Map(command) => command.run(),
            Self::Sample(command) => command.run(),
            Self::Score(command) => command.run(),
            Self::Inspect(command) => command.run(),
            Self::Export(command) => command.run(),
            Self::Completions { shell } => {
                let mut script = Vec::new();
                clap_complete::generate(shell, &mut crate::Cli::command(), "nrbm", &mut script);
                crate::output::write(None, |out| Ok(out.write_all(&script)?))
            }
        }
    }
}

#[test]
fn the_flags_are_consistent() {
    crate::Cli::command().debug_assert();
}
