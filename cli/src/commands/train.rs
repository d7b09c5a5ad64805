//! `nrbm train`.

use std::path::PathBuf;
use std::time::Instant;

use nrbm::report::Report;
use nrbm::write::Content;
use nrbm::{Error, Model, ModelKind, Result};

use crate::flags::{self, DataFlags, LearningFlags, MachineFlags, MemoryFlag};
use crate::invocation::{Invocation, OutputPath};
use crate::output;
use crate::watch::Saver;

/// Train a model and save it
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  nrbm train train-images-idx3-ubyte.gz -o digits.nrbm --hidden 500
  nrbm train patients.csv --label outcome -o risk.nrbm
  nrbm train cohort.csv --label status --time days --horizon 365,1825 -o risk.nrbm
  nrbm train patients.csv --label outcome --max-bytes 12K -o small.nrbm
  nrbm train images.npy --resume parts.nrbm --epochs 200 -o parts.nrbm
  nrbm train huge.csv.gz --memory 64M -o parts.nrbm

Ctrl-C saves the model as it stands, and an RBM or NRBM resumes from it exactly. If another model is
at -o already, that one stays, and this one is saved beside it.")]
pub struct Train {
    /// A table, matrix, or folder or archive of images or text; - is standard input
    data: PathBuf,
    /// The model file to write
    #[arg(short, long, value_name = "MODEL")]
    output: OutputPath,
    /// The kind of model [default: classrbm with a label flag, else nrbm]
    #[arg(long, value_name = "KIND", value_parser = flags::model_kind(ModelKind::can_be_saved))]
    model: Option<ModelKind>,
    /// Carry on from an RBM or NRBM, with its settings; --epochs is then the total
    #[arg(long, value_name = "MODEL")]
    resume: Option<OutputPath>,
    /// Also save an RBM or NRBM after every N epochs
    #[arg(long, value_name = "N", value_parser = flags::count)]
    checkpoint_every: Option<usize>,
    /// Print the summary as JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    flags: DataFlags,
    #[command(flatten)]
    learning: LearningFlags,
    #[command(flatten)]
    machine: MachineFlags,
    #[command(flatten)]
    budget: MemoryFlag,
}

impl Train {
    pub fn run(self, job: &mut Invocation) -> Result<()> {
        let earlier = self.resume.as_deref().map(Model::load).transpose()?;
        let kind = self
            .model
            .or(earlier.as_ref().map(Model::kind))
            .unwrap_or(ModelKind::usual(self.flags.has_labels()));
        let (recipe, runtime) =
            (self.learning.settings()?.for_kind(kind)?, self.machine.runtime()?);
        if !kind.can_be_resumed() && (earlier.is_some() || self.checkpoint_every.is_some()) {
            return Err(Error::usage(format!("checkpoints are for rbm and nrbm, not {kind}")));
        }
        job.guard.file(&self.output, Content::Model)?;
        let data =
            self.flags.training_feed(earlier.as_ref(), &self.data, self.budget.memory, &runtime)?;
        let saver = match kind.can_be_resumed() {
            true => Saver::resumable(&self.output, earlier.as_ref(), self.checkpoint_every),
            false => Saver::new(&self.output),
        };
        let start = Instant::now();
        let fit = data.fit(earlier.as_ref(), &recipe, &runtime, &saver)?;
        let (seconds, saved) = (start.elapsed().as_secs_f64(), saver.save(&fit));
        let mut report = Report::of_fit(&fit);
        output::messages(&report);
        saved?;
        report.state("kernel", runtime.kernel().name());
        report.state("threads", runtime.threads());
        report.add("seconds", seconds, format!("{seconds:.2}"));
        report.state("saved", self.output.display().to_string());
        output::summary(&report, self.json)
    }
}
