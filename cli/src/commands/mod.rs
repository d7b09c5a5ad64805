//! One module for each subcommand.

mod answering;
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
mod reconstruct;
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
use nrbm::write::Content;

use crate::invocation::Invocation;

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
    Reconstruct(reconstruct::Reconstruct),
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
    pub fn run(self, job: &mut Invocation) -> Result<()> {
        match self {
            Self::Demo(command) => command.run(job),
            Self::Bench(command) => command.run(),
            Self::Train(command) => command.run(job),
            Self::Evaluate(command) => command.run(job),
            Self::Validate(command) => command.run(job),
            Self::Update(command) => command.run(job),
            Self::Stability(command) => command.run(job),
            Self::Features(command) => command.run(job),
            Self::Predict(command) => command.run(job),
            Self::Explain(command) => command.run(job),
            Self::Transform(command) => command.run(job),
            Self::Reconstruct(command) => command.run(job),
            Self::Parts(command) => command.run(job),
            Self::Dimension(command) => command.run(job),
            Self::Prune(command) => command.run(job),
            Self::Map(command) => command.run(job),
            Self::Sample(command) => command.run(job),
            Self::Score(command) => command.run(job),
            Self::Inspect(command) => command.run(job),
            Self::Export(command) => command.run(job),
            Self::Completions { shell } => {
                let mut script = Vec::new();
                clap_complete::generate(shell, &mut crate::Cli::command(), "nrbm", &mut script);
                job.guard.output(None, Content::Text)?.save(script)
            }
        }
    }
}

#[test]
fn the_flags_are_consistent() {
    crate::Cli::command().debug_assert();
}
