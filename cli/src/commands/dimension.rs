//! `nrbm dimension`.

use std::path::PathBuf;

use nrbm::dimension;
use nrbm::report::Report;
use nrbm::write::Content;
use nrbm::{ModelKind, Result};

use crate::flags::{self, DataFlags, LearningFlags, MachineFlags};
use crate::invocation::{Invocation, OutputPath};
use crate::output;
use crate::watch::Watch;

/// Estimate how many hidden units the data needs, or see what alpha trades
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  nrbm dimension images.npy --sizes 100,200,500,1000 -o units.svg
  nrbm dimension faces/ --alphas 0.01,0.1,1,3 -o alpha.svg

`used` counts units with weights of some size, `paper` does so by the rule of Nguyen et al., and
`distinct` leaves out those that repeat stronger units. The estimate counts the causes
that stand out from a control with each column shuffled, so noise gives 0.")]
pub struct Dimension {
    /// A table, matrix, or folder or archive of images or text; - is standard input
    data: PathBuf,
    /// The numbers of hidden units to offer [default: 25,50,100,200]
    #[arg(long, value_name = "A,B", value_delimiter = ',', value_parser = flags::count, conflicts_with = "hidden")]
    sizes: Vec<usize>,
    /// Train an NRBM of one size with each of these alphas instead
    #[arg(long, value_name = "A,B", value_delimiter = ',', allow_negative_numbers = true, conflicts_with_all = ["sizes", "alpha", "model"])]
    alphas: Vec<f32>,
    /// The models to train at each size [default: nrbm,rbm]
    #[arg(long, value_name = "A,B", value_delimiter = ',', value_parser = flags::model_kind(|kind| !kind.is_classifier()))]
    model: Vec<ModelKind>,
    /// Write a chart, as SVG
    #[arg(short, long, value_name = "FILE")]
    output: Option<OutputPath>,
    /// Print JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    flags: DataFlags,
    #[command(flatten)]
    learning: LearningFlags,
    #[command(flatten)]
    machine: MachineFlags,
}

impl Dimension {
    pub fn run(self, job: &mut Invocation) -> Result<()> {
        let (settings, by_size) = (self.learning.settings()?, self.alphas.is_empty());
        let recipes = match by_size {
            true => dimension::by_size(&settings, &self.model, &self.sizes)?,
            false => dimension::by_alpha(&settings, &self.alphas)?,
        };
        let (runtime, chart) =
            (self.machine.runtime()?, job.guard.optional(self.output.as_deref(), Content::Svg)?);
        let data = self.flags.open(&self.data)?;
        output::warn(&data.messages()?);
        let trials = dimension::trials(&data, &recipes, &runtime, &Watch::new())?;
        if let Some(chart) = chart {
            let draw = if by_size { dimension::usage_chart } else { dimension::alpha_chart };
            output::save(&chart, draw(&trials)?)?;
        }
        let estimate = dimension::estimate(&data, if by_size { &recipes } else { &[] }, &runtime)?;
        output::result(&Report::of_trials(&trials, estimate), self.json)
    }
}
