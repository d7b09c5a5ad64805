//! How far a patient's risk depends on the luck of the training sample.

use serde::{Deserialize, Serialize};

use crate::base::{Result, Runtime, spread};
use crate::dataset::Dataset;
use crate::fit::decision::Labelled;
use crate::fit::{Observer, Quiet, Recipe, fit};
use crate::metrics::{mean, quantile};
use crate::model::Model;

/// The rows that every refit is asked about.
const MOST_ROWS: usize = 400;
/// The folds that are fitted for this purpose alone.
const FOLDS: usize = 3;

/// What one refit says of the same rows as the others.
#[derive(Serialize, Deserialize)]
pub(super) struct Probe {
    /// The pass over the cohort that it belongs to.
    repeat: usize,
    risks: Vec<f32>,
    calls: Vec<bool>,
    /// See [`SampleSize::parameters`](super::SampleSize::parameters).
    pub(super) parameters: usize,
}

impl Probe {
    /// `None` unless there are two classes.
    pub(super) fn new(
        model: &Model,
        data: &Dataset,
        repeat: usize,
        runtime: &Runtime,
    ) -> Result<Option<Self>> {
        let labels = data.classes()?;
        let Some(positive) = labels.positive() else { return Ok(None) };
        let all = data.representative(&labels.labelled(&data.all_rows()).0);
        let rows = Vec::from_iter(spread(all.len(), MOST_ROWS).iter().map(|&at| all[at as usize]));
        let answers = model.predict(data, &rows, runtime)?;
        Ok(Some(Self {
            repeat,
            risks: answers.probabilities.chunks(2).map(|row| row[positive as usize]).collect(),
            calls: answers.classes.iter().map(|&class| class == positive).collect(),
            parameters: super::sample_size::parameters(model.pipeline().encoder()),
        }))
    }
}

/// How far a patient's risk lies from its mean over models that were trained on overlapping parts of the data.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Refits {
    /// The number of models.
    pub count: usize,
    /// The mean distance, as a probability.
    pub mean_change: f64,
    /// The distance that one risk in twenty exceeds.
    pub large_change: f64,
    /// The share of calls that differ from the commonest call for their patient.
    pub changed_calls: f64,
    /// The mean distance to expect between wholly separate samples, by the jackknife.
    pub mean_change_in_new_sample: f64,
}

impl Refits {
    /// From the folds of each pass, in order. There is none without two folds.
    pub(super) fn new(probes: &[Probe]) -> Option<Self> {
        let (mut changes, mut changed_calls, mut folds) = (Vec::new(), Vec::new(), 0);
        for pass in probes.chunk_by(|a, b| a.repeat == b.repeat).filter(|pass| pass.len() > 1) {
            folds = pass.len();
            for row in 0..pass[0].risks.len() {
                let risks = || pass.iter().map(|probe| f64::from(probe.risks[row]));
                let centre = mean(risks())?;
                changes.extend(risks().map(|risk| (risk - centre).abs()));
                let called = mean(pass.iter().map(|probe| f64::from(probe.calls[row])))?;
                changed_calls.push(called.min(1.0 - called));
            }
        }
        changes.sort_unstable_by(f64::total_cmp);
        let mean_change = mean(changes.iter().copied())?;
        Some(Self {
            count: probes.len(),
            mean_change,
            large_change: quantile(&changes, 0.95),
            changed_calls: mean(changed_calls)?,
            mean_change_in_new_sample: mean_change * (folds as f64 - 1.0).sqrt(),
        })
    }
}

/// Refits a recipe on folds of its training `rows`, for a design that has none.
pub(super) fn of_folds(
    data: &Dataset,
    rows: &[u32],
    recipe: &Recipe,
    runtime: &Runtime,
    observer: &dyn Observer,
) -> Result<Vec<Probe>> {
    let labelled = Labelled::of(data, rows, recipe)?;
    let probes =
        runtime.map(labelled.folds(FOLDS, recipe.seed.unwrap_or(0)), |fold, runtime| {
            let rows = Vec::from_iter(fold.train.iter().map(|&at| labelled.rows[at as usize]));
            // A part of the rows may be too few to fit, which is no fault in the evaluation.
            match fit(data, &rows, recipe, runtime, &Quiet(observer)) {
                Ok(fitted) => Probe::new(&fitted.finished()?, data, 0, runtime),
                Err(_) => Ok(None),
            }
        })?;
    Ok(probes.into_iter().flatten().collect())
}
