//! `nrbm update`.

use std::path::PathBuf;

use nrbm::report::Report;
use nrbm::write::Content;
use nrbm::{Card, Recipe, Result};

use super::rows::load_model;
use crate::flags::{DataFlags, MachineFlags};
use crate::invocation::{Invocation, OutputPath};
use crate::{output, watch};

/// Recalibrate a saved model, set its threshold, round it to whole numbers, or attach a model card
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  nrbm update risk.nrbm other-hospital.csv --label outcome --recalibrate -o local.nrbm
  nrbm update risk.nrbm other-hospital.csv --recalibrate --sensitivity 0.9 -o local.nrbm
  nrbm update case-control.nrbm --prevalence 0.02 -o population.nrbm
  nrbm update risk.nrbm patients.csv --integer -o device.nrbm
  nrbm update risk.nrbm --threshold 0.2 --card card.json -o released.nrbm

The new file records what was done, and the SHA-256 of the model that it was done to. A threshold
that was chosen from data follows the new risks. One that was given as a number stays.")]
pub struct Update {
    /// The model file, which is left as it is
    model: PathBuf,
    /// Rows from the new setting, with their labels; not needed for a card or a fixed threshold
    data: Option<PathBuf>,
    /// The new model file
    #[arg(short, long, value_name = "MODEL")]
    output: OutputPath,
    /// Fit the log-odds' intercept and slope to DATA, or the intercept alone if events are few; for times, a new baseline hazard
    #[arg(long, requires = "data")]
    recalibrate: bool,
    /// Move the risks to a population with this share of positives, such as 0.02; takes no DATA
    #[arg(long, value_name = "P", allow_negative_numbers = true)]
    prevalence: Option<f64>,
    /// The probability from which a row is called positive, or `kappa` for the best on DATA
    #[arg(long, value_name = "P", allow_negative_numbers = true)]
    threshold: Option<String>,
    /// Choose the threshold that finds this share of DATA's positives, such as 0.9
    #[arg(
        long,
        value_name = "S",
        requires = "data",
        conflicts_with = "threshold",
        allow_negative_numbers = true
    )]
    sensitivity: Option<String>,
    /// Predict in whole numbers, for a processor with no floating-point unit. The change is measured on DATA, or else on synthetic rows
    #[arg(long)]
    integer: bool,
    /// A model card: JSON, or lines of `field: text`, with any of name, version, intended_use, population, outcome and contact
    #[arg(long, value_name = "FILE")]
    card: Option<PathBuf>,
    /// Print JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    flags: DataFlags,
    #[command(flatten)]
    machine: MachineFlags,
}

impl Update {
    pub fn run(self, job: &mut Invocation) -> Result<()> {
        let (runtime, file) =
            (self.machine.runtime()?, job.guard.file(&self.output, Content::Model)?);
        // These are the settings that training takes, and are read as those are.
        let given = [("threshold", &self.threshold), ("sensitivity", &self.sensitivity)];
        let settings = Recipe::of_settings(
            given.into_iter().filter_map(|(name, value)| Some((name, value.as_ref()?.into()))),
        )?;
        let mut update = nrbm::fit::Update::default();
        (update.recalibrate, update.threshold) = (self.recalibrate, settings.threshold);
        (update.prevalence, update.integer) = (self.prevalence, self.integer);
        update.card = self.card.as_deref().map(Card::read).transpose()?;
        let model = load_model(&self.model, self.data.as_deref().unwrap_or(&self.model))?;
        let data =
            self.data.as_deref().map(|path| self.flags.open_for(&model, path)).transpose()?;
        let updated = nrbm::update(&model, data.as_ref(), &update, &runtime)?;
        watch::save(&updated.model, &file)?;
        output::result(&Report::from(&updated), self.json)
    }
}
