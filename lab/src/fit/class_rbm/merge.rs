//! Calibrating the members, and joining them into one machine.

use nrbm_core::class_rbm::ClassRbm;
use nrbm_core::rbm::Rbm;

use super::member::Member;
use super::search::Ensemble;
use super::task::Task;
use super::temperature::{SLOPES, best_temperature};
use crate::base::Result;
use crate::fit::Preset;
use crate::metrics;

/// Logits become `slope * logit + offsets[class]`.
pub(super) struct Calibration {
    slope: f32,
    offsets: Vec<f32>,
}

impl Calibration {
    /// Leaves the logits of so many classes as they are.
    pub(super) fn none(classes: usize) -> Self {
        Self { slope: 1.0, offsets: vec![0.0; classes] }
    }

    /// Platt scaling for two classes, and a temperature for more.
    pub(super) fn fit(task: Task<'_>, ensemble: &Ensemble) -> Result<Self> {
        let mut calibration = Self::none(task.class_weights.len());
        if ensemble.held_out.is_empty() || task.job.recipe.preset == Preset::Paper {
            return Ok(calibration);
        }
        let (Some(positive), Some(truths)) =
            (task.labelled.labels.positive(), task.labelled.truths(&ensemble.held_out))
        else {
            calibration.slope = best_temperature(task, &ensemble.held_out, &ensemble.logits).0;
            return Ok(calibration);
        };
        let log_odds = calibration.log_odds(positive as usize, ensemble);
        let weights = task.labelled.weights().of(&ensemble.held_out);
        let weights = metrics::Weights(weights.as_deref());
        let (slope, intercept) = metrics::platt(&log_odds, &truths, weights)?;
        calibration.slope = slope.clamp(SLOPES[0], SLOPES[1]);
        // If the slope was clamped, the line still passes through the same point at the mean.
        let mean = metrics::mean(log_odds.into_iter().map(f64::from)).unwrap_or(0.0);
        calibration.offsets[positive as usize] =
            intercept + (slope - calibration.slope) * mean as f32;
        Ok(calibration)
    }

    fn log_odds(&self, positive: usize, ensemble: &Ensemble) -> Vec<f32> {
        let line = |logits: &[f32]| {
            self.slope * (logits[positive] - logits[1 - positive]) + self.offsets[positive]
        };
        ensemble.logits.chunks_exact(2).map(line).collect()
    }

    /// The calibrated probability of the positive class for each held-out row, if there are two classes.
    pub(super) fn positive_probabilities(&self, task: Task<'_>, ensemble: &Ensemble) -> Vec<f32> {
        let Some(positive) = task.labelled.labels.positive() else { return Vec::new() };
        let mut values = self.log_odds(positive as usize, ensemble);
        task.job.runtime.kernel().sigmoid(&mut values);
        values
    }
}

/// One machine with every member's hidden units. Evidence is a sum over units, so scaling it by
/// the number of members gives exactly the mean of their logits.
pub(super) fn join<'a>(
    members: &[Member],
    calibration: &Calibration,
    storage: &'a mut Vec<f32>,
) -> Result<ClassRbm<'a>> {
    let (inputs, classes, count) =
        (members[0].visible_bias.len(), calibration.offsets.len(), members.len() as f32);
    let side_by_side = |rows: usize, matrix: fn(&Member) -> &[f32]| -> Vec<f32> {
        let mut all = Vec::new();
        for row in 0..rows {
            for member in members {
                let units = member.hidden_bias.len();
                all.extend(&matrix(member)[row * units..][..units]);
            }
        }
        all
    };
    let mean = |vector: fn(&Member) -> &[f32], index: usize| {
        members.iter().map(|member| vector(member)[index]).sum::<f32>() / count
    };
    let hidden_bias = side_by_side(1, |member| &member.hidden_bias);
    let visible_bias: Vec<f32> =
        (0..inputs).map(|input| mean(|member| &member.visible_bias, input)).collect();
    let Calibration { slope, offsets } = calibration;
    let bias = |class| slope * mean(|member| &member.class_bias, class) + offsets[class];
    let class_bias: Vec<f32> = (0..classes).map(bias).collect();

    let mut shared = vec![0.0; Rbm::packed_len(inputs, hidden_bias.len())?];
    let weights = side_by_side(inputs, |member| &member.weights);
    let rbm = Rbm::pack(&weights, &visible_bias, &hidden_bias, &mut shared)?;
    storage.resize(ClassRbm::packed_len(inputs, hidden_bias.len(), classes)?, 0.0);
    let class_weights = side_by_side(classes, |member| &member.class_weights);
    Ok(ClassRbm::pack(&rbm, &class_weights, &class_bias, slope / count, storage)?)
}
