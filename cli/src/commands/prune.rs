//! `nrbm prune`.

use std::path::PathBuf;

use nrbm::report::Report;
use nrbm::write::Content;
use nrbm::{Model, Result};

use crate::flags::{DataFlags, MachineFlags};
use crate::invocation::{Invocation, OutputPath};
use crate::output;

/// Remove an RBM's or NRBM's dead units, and report the change in its reconstructions
#[derive(clap::Args)]
#[command(after_help = "\
Example:
  nrbm prune digits.nrbm train-images-idx3-ubyte.gz -o small.nrbm

The remaining features keep their values and their order, but are numbered afresh.")]
pub struct Prune {
    /// The model file
    model: PathBuf,
    /// Typical rows, such as those that it was trained on
    data: PathBuf,
    /// The model file to write
    #[arg(short, long, value_name = "MODEL")]
    output: OutputPath,
    /// Print JSON, which also lists the units kept
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    flags: DataFlags,
    #[command(flatten)]
    machine: MachineFlags,
}

impl Prune {
    pub fn run(self, job: &mut Invocation) -> Result<()> {
        let file = job.guard.file(&self.output, Content::Model)?;
        let (runtime, model) = (self.machine.runtime()?, Model::load(&self.model)?);
        let feed = self.flags.feed(Some(&model), &self.data, None, &runtime)?;
        let pruned =
            nrbm::dimension::prune(&model, feed.sample(), &feed.sample().all_rows(), &runtime)?;
        crate::watch::save(&pruned.model, &file)?;
        let mut report = Report::of_pruning(&model, &pruned);
        report.state("saved", self.output.display().to_string());
        output::result(&report, self.json)
    }
}
