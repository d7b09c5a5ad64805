//! `nrbm train`.

use std::path::PathBuf;
use std::time::Instant;

use nrbm::model::Description;
use nrbm::{Error, Model, ModelKind, Result};

use crate::flags::{self, DataFlags, LearningFlags, MachineFlags, MemoryFlag};
use crate::output;
use crate::watch::Keeper;

/// Train a model and save it
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  nrbm train train-images-idx3-ubyte.gz -o digits.nrbm --hidden 500
  nrbm train patients.csv --label outcome -o risk.nrbm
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
    output: PathBuf,
    /// The kind of model [default: classrbm with a label flag, else nrbm]
    #[arg(long, value_name = "KIND", value_parser = flags::model_kind())]
    model: Option<ModelKind>,
    /// Carry on from an RBM or NRBM, with its settings; --epochs is then the total
    #[arg(long, value_name = "MODEL")]
    resume: Option<PathBuf>,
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
    pub fn run(self) -> Result<()> {
        let earlier = self.resume.as_deref().map(Model::load).transpose()?;
        let usual = if self.flags.has_labels() { ModelKind::ClassRbm } else { ModelKind::Nrbm };
        let recipe = self
            .learning
            .recipe(self.model.or(earlier.as_ref().map(Model::kind)).unwrap_or(usual))?;
        let resumable = matches!(recipe.kind, ModelKind::Nrbm | ModelKind::Rbm);
        if !resumable && (earlier.is_some() || self.checkpoint_every.is_some()) {
            return Err(Error::usage(format!(
                "checkpoints are for rbm and nrbm, not {}",
                recipe.kind
            )));
        }
        if output::file(Some(&self.output)).is_none() {
            return Err(Error::usage("a model is saved to a file, not to standard output"));
        }
        let runtime = self.machine.runtime()?;
        output::check(Some(&self.output), &self.flags.inputs(&[&self.data]))?;
        let data = self.flags.feed(earlier.as_ref(), &self.data, self.budget.memory, &runtime)?;
        let keeper = match resumable {
            true => Keeper::resumable(&self.output, earlier.as_ref(), self.checkpoint_every),
            false => Keeper::new(&self.output),
        };
        let start = Instant::now();
        let fit = data.fit(earlier.as_ref(), &recipe, &runtime, &keeper)?;
        let seconds = start.elapsed().as_secs_f64();
        let saved = keeper.save(&fit);
        output::warn(&fit.messages);
        saved?;

        let mut description = Description::of(&fit.model);
        if let Some((name, value)) = fit.measure {
            description.add(name, value, format!("{value:.5}"));
        }
        if let Some(shrinking) = fit.shrinking {
            let (bytes, unlimited) = (shrinking.table_bytes, shrinking.unlimited_table_bytes);
            description.add("table_bytes", bytes, bytes);
            description.add("unlimited_table_bytes", unlimited, unlimited);
            if let Some([auc, unlimited]) = shrinking.held_out_aucs {
                description.add("held_out_auc", auc, format!("{auc:.4}"));
                description.add("unlimited_held_out_auc", unlimited, format!("{unlimited:.4}"));
            }
        }
        description.add("kernel", runtime.kernel().name(), runtime.kernel().name());
        description.add("threads", runtime.threads(), runtime.threads());
        description.add("seconds", seconds, format!("{seconds:.2}"));
        description.add("saved", self.output.display().to_string(), self.output.display());
        output::result(&description, self.json)
    }
}
