//! Joining the bootstraps' models into one whose log-odds are the mean of theirs.

use nrbm_core::lasso::Linear;
use nrbm_core::rbm::Rbm;
use nrbm_core::{Classifier, Representation, Rows};
use serde::{Deserialize, Serialize};

use super::member::Pipeline;
use crate::base::Result;
use crate::fit::decision::Stages;
use crate::model::{Model, Notes};

/// A linear score for the log-odds of the positive class.
#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Score {
    pub(super) weights: Vec<f32>,
    pub(super) intercept: f32,
}

/// Turns a weight in the log-odds of class 1 into one for the `positive` class, and back.
fn facing(positive: u32, weight: f32) -> f32 {
    if positive == 0 { 0.0 - weight } else { weight }
}

impl Score {
    pub(super) fn of(model: &Linear<'_>, positive: u32) -> Self {
        let (weights, intercept) = model.score(1).unwrap_or_default();
        let weights = weights.iter().map(|&weight| facing(positive, weight)).collect();
        Self { weights, intercept: facing(positive, intercept) }
    }

    /// What a [`Linear`] holds.
    pub(super) fn parameters(&self, positive: u32) -> Vec<f32> {
        self.weights
            .iter()
            .chain([&self.intercept])
            .map(|&weight| facing(positive, weight))
            .collect()
    }

    pub(super) fn log_odds(&self, features: &Rows<'_>, row: usize) -> f64 {
        let mut sum = f64::from(self.intercept);
        features.for_each_nonzero(row, |at, value| sum += f64::from(self.weights[at] * value));
        sum
    }
}

/// For each training row, the sum and number of its log-odds under bootstraps that left it out.
#[derive(Serialize, Deserialize)]
pub(super) struct LeftOut(Vec<(f64, u32)>);

impl LeftOut {
    pub(super) fn new(rows: usize) -> Self {
        Self(vec![(0.0, 0); rows])
    }

    pub(super) fn rows(&self) -> usize {
        self.0.len()
    }

    pub(super) fn add(&mut self, score: &Score, features: &Rows<'_>, rows: &[u32]) {
        for &row in rows {
            let (sum, count) = &mut self.0[row as usize];
            (*sum, *count) = (*sum + score.log_odds(features, row as usize), *count + 1);
        }
    }

    /// The rows that some bootstrap left out, and the probability of their mean log-odds in those.
    pub(super) fn probabilities(all: &[&Self]) -> (Vec<u32>, Vec<f32>) {
        let of_row = |row: usize| {
            let (sum, count) = all
                .iter()
                .fold((0.0, 0), |(sum, count), each| (sum + each.0[row].0, count + each.0[row].1));
            (count > 0)
                .then(|| (row as u32, (1.0 / (1.0 + libm::exp(-sum / f64::from(count)))) as f32))
        };
        (0..all[0].rows()).filter_map(of_row).unzip()
    }
}

/// The mean of some rows of equal length.
pub(super) fn mean_row<'a>(rows: impl Iterator<Item = &'a Vec<f32>>) -> Vec<f32> {
    let (mut count, mut sums) = (0.0, Vec::new());
    for row in rows {
        count += 1.0;
        sums.resize(row.len(), 0.0);
        sums.iter_mut().zip(row).for_each(|(sum, &value)| *sum += f64::from(value));
    }
    sums.iter().map(|sum| (sum / count) as f32).collect()
}

/// Each part is a representation, if any, and a lasso on it. RBMs may differ, and the hidden units
/// that are used go side by side. Anything else must be the same in every part.
pub(super) fn join(
    pipeline: &Pipeline<'_>,
    parts: &[(Option<Representation<'_>>, &Score)],
    threshold: f32,
    notes: &mut Notes,
) -> Result<Model> {
    let (count, mut storage, mut units) = (parts.len() as f32, Vec::new(), Vec::new());
    for (representation, score) in parts {
        if let Some(Representation::Rbm(rbm)) = representation {
            let all =
                score.weights.iter().enumerate().map(|(unit, weight)| (rbm, unit, weight / count));
            // A machine needs one unit, even if no lasso uses any.
            let needed = usize::from(units.is_empty());
            units.extend(all.filter(|&(_, unit, weight)| weight != 0.0 || unit < needed));
        }
    }
    let (representation, weights) = match units.first() {
        None => (parts[0].0, mean_row(parts.iter().map(|part| &part.1.weights))),
        Some((first, ..)) => {
            let row = |input| units.iter().map(move |&(rbm, unit, _)| rbm.weight(input, unit));
            let weights: Vec<f32> = (0..first.visible()).flat_map(row).collect();
            let biases: Vec<f32> =
                units.iter().map(|&(rbm, unit, _)| rbm.hidden_bias()[unit]).collect();
            storage.resize(Rbm::packed_len(first.visible(), units.len())?, 0.0);
            let rbm = Rbm::pack(&weights, first.visible_bias(), &biases, &mut storage)?;
            (Some(Representation::Rbm(rbm)), units.iter().map(|unit| unit.2).collect())
        }
    };
    let intercept = parts.iter().map(|part| part.1.intercept).sum::<f32>() / count;
    let (features, study) = (weights.len(), pipeline.study);
    let parameters = Score { weights, intercept }.parameters(study.positive);
    let stages = Stages {
        encoder: *pipeline.encoded.fitted.encoder(),
        representation,
        classifier: Classifier::Linear(Linear::new(features, 2, &parameters)?),
        input_means: &crate::model::inputs::means(&pipeline.inputs),
    };
    study.labellings[0].assemble(
        &pipeline.job,
        stages,
        threshold,
        notes.set("bootstraps", parts.len()),
    )
}
