//! `nrbm prune`.

use std::path::PathBuf;

use nrbm::model::Description;
use nrbm::{Model, Result};

use crate::flags::{DataFlags, MachineFlags};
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
    output: PathBuf,
    /// Print JSON, which also lists the units kept
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    flags: DataFlags,
    #[command(flatten)]
    machine: MachineFlags,
}

impl Prune {
    pub fn run(self) -> Result<()> {
        output::check_each(
            &[&Some(self.output.clone())],
            &self.flags.inputs(&[&self.model, &self.data]),
        )?;
        let (runtime, model) = (self.machine.runtime()?, Model::load(&self.model)?);
        let feed = self.flags.feed(Some(&model), &self.data, None, &runtime)?;
        let data = feed.sample();
        let pruned = nrbm::dimension::prune(&model, data, &data.all_rows(), &runtime)?;
        crate::watch::save(&pruned.model, &self.output)?;

        let mut summary = Description::default();
        for (name, count) in [
            ("hidden_before", model.pipeline().features()),
            ("hidden_after", pruned.kept.len()),
            ("bytes_before", model.bytes().len()),
            ("bytes_after", pruned.model.bytes().len()),
        ] {
            summary.add(name, count, count);
        }
        for (name, change) in
            [("mean_change", pruned.mean_change), ("largest_change", pruned.largest_change)]
        {
            summary.add(name, change, format!("{change:.6} of a reconstructed input"));
        }
        summary.add("saved", self.output.display().to_string(), self.output.display());
        if self.json {
            let names: Vec<String> =
                pruned.kept.iter().map(|unit| format!("h{}", unit + 1)).collect();
            summary.add("kept", names, "");
        }
        output::result(&summary, self.json)
    }
}
