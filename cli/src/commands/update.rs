//! `nrbm update`.

use std::path::PathBuf;

use nrbm::fit::Setting;
use nrbm::{Card, Error, ModelKind, Recipe, Result};

use super::rows::load_model;
use crate::flags::{DataFlags, MachineFlags};
use crate::{output, watch};

/// Recalibrate a saved model, set its threshold, or attach a model card
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  nrbm update risk.nrbm other-hospital.csv --label outcome --recalibrate -o local.nrbm
  nrbm update risk.nrbm other-hospital.csv --recalibrate --sensitivity 0.9 -o local.nrbm
  nrbm update risk.nrbm --threshold 0.2 --card card.json -o released.nrbm

The new file records what was done, and the SHA-256 of the model that it was done to. The threshold
stays as it was unless you set another.")]
pub struct Update {
    /// The model file, which is left as it is
    model: PathBuf,
    /// Rows from the new setting, with their labels; not needed for a card or a fixed threshold
    data: Option<PathBuf>,
    /// The new model file
    #[arg(short, long, value_name = "MODEL")]
    output: PathBuf,
    /// Fit the log-odds' intercept and slope to DATA, or the intercept alone if events are few
    #[arg(long, requires = "data")]
    recalibrate: bool,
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
    pub fn run(self) -> Result<()> {
        let runtime = self.machine.runtime()?;
        if output::file(Some(&self.output)).is_none() {
            return Err(Error::usage("a model is saved to a file, not to standard output"));
        }
        let inputs = [Some(&*self.model), self.data.as_deref(), self.card.as_deref()];
        output::check(
            Some(&self.output),
            &self.flags.inputs(&Vec::from_iter(inputs.into_iter().flatten())),
        )?;
        let mut update = nrbm::fit::Update::default();
        update.recalibrate = self.recalibrate;
        // These are the settings that training takes, and are read and checked as those are.
        let mut recipe = Recipe::new(ModelKind::ClassRbm);
        for (name, value) in [("threshold", &self.threshold), ("sensitivity", &self.sensitivity)] {
            if let Some((setting, value)) = Setting::find(name).zip(value.as_ref()) {
                setting.set(&mut recipe, value.into())?;
            }
        }
        update.threshold = recipe.threshold;
        update.card = self.card.as_deref().map(Card::read).transpose()?;
        let model = load_model(&self.model, self.data.as_deref().unwrap_or(&self.model))?;
        let data =
            self.data.as_deref().map(|path| self.flags.open_for(&model, path)).transpose()?;
        let mut updated = nrbm::update(&model, data.as_ref(), &update, &runtime)?;
        watch::save(&updated.model, &self.output)?;
        updated.warnings = output::spelt(&updated.messages);
        output::warn(&updated.messages);
        output::result(&updated, self.json)
    }
}
