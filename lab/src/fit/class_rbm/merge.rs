//! Calibrating the members, and joining them into one machine.

use nrbm_core::class_rbm::ClassRbm;
use nrbm_core::rbm::Rbm;

use super::Task;
use super::member::Member;
use super::search::Outcome;
use crate::base::Result;
use crate::fit::Preset;
use crate::metrics;

/// The slope stays within these, so that noise in a few held-out rows can neither reverse the
/// ranking, or a column's direction, nor make the model much surer than it was.
const SLOPES: [f32; 2] = [0.1, 2.0];

const SLOPE_TOLERANCE: f32 = 0.005;

/// Logits become `slope * logit + offsets[class]`.
pub(super) struct Calibration {
    slope: f32,
    offsets: Vec<f32>,
}

impl Calibration {
    /// Platt scaling for two classes, and a temperature for more.
    pub(super) fn fit(task: Task<'_>, outcome: &Outcome) -> Result<Self> {
        let mut calibration = Self { slope: 1.0, offsets: vec![0.0; task.class_weights.len()] };
        if outcome.held_out.is_empty() || task.job.recipe.preset == Preset::Paper {
            return Ok(calibration);
        }
        let (Some(positive), Some(truths)) =
            (task.labelled.labels.positive(), task.labelled.truths(&outcome.held_out))
        else {
            calibration.slope = best_temperature(task, &outcome.held_out, &outcome.logits).0;
            return Ok(calibration);
        };
        let log_odds = calibration.log_odds(positive as usize, outcome);
        let (slope, intercept) = metrics::platt(&log_odds, &truths, None)?;
        calibration.slope = slope.clamp(SLOPES[0], SLOPES[1]);
        // If the slope was clamped, the line still passes through the same point at the mean.
        let mean =
            log_odds.iter().map(|&value| f64::from(value)).sum::<f64>() / log_odds.len() as f64;
        calibration.offsets[positive as usize] =
            intercept + (slope - calibration.slope) * mean as f32;
        Ok(calibration)
    }

    fn log_odds(&self, positive: usize, outcome: &Outcome) -> Vec<f32> {
        outcome
            .logits
            .chunks_exact(2)
            .map(|logits| {
                self.slope * (logits[positive] - logits[1 - positive]) + self.offsets[positive]
            })
            .collect()
    }

    /// The calibrated probability of the positive class for each held-out row, if there are two classes.
    pub(super) fn positive_probabilities(&self, task: Task<'_>, outcome: &Outcome) -> Vec<f32> {
        let mut values = task
            .labelled
            .labels
            .positive()
            .map(|positive| self.log_odds(positive as usize, outcome))
            .unwrap_or_default();
        task.job.runtime.kernel().sigmoid(&mut values);
        values
    }
}

/// The mean `-ln p(y | x)` of the rows at `positions`, with their logits times `slope`, and its
/// first two derivatives by the slope.
fn log_loss(task: Task<'_>, positions: &[u32], logits: &[f32], slope: f32) -> [f64; 3] {
    let mut sums = [0.0; 3];
    for (&position, logits) in positions.iter().zip(logits.chunks_exact(task.class_weights.len())) {
        let largest = logits.iter().copied().fold(f32::MIN, f32::max);
        let (mut total, mut mean, mut square) = (0.0, 0.0, 0.0);
        for logit in logits.iter().map(|logit| logit - largest) {
            let weight = if logit == 0.0 { 1.0 } else { libm::expf(slope * logit) };
            (total, mean, square) =
                (total + weight, mean + weight * logit, square + weight * logit * logit);
        }
        let (truth, mean) =
            (logits[task.labelled.classes[position as usize] as usize] - largest, mean / total);
        let terms = [libm::logf(total) - slope * truth, mean - truth, square / total - mean * mean];
        sums.iter_mut().zip(terms).for_each(|(sum, term)| *sum += f64::from(term));
    }
    sums.map(|sum| sum / positions.len() as f64)
}

/// The slope with the least loss, and that loss. The loss is convex, so Newton's steps find it,
/// and the interval that holds it is halved when one would leave that.
pub(super) fn best_temperature(task: Task<'_>, positions: &[u32], logits: &[f32]) -> (f32, f64) {
    let ([mut low, mut high], mut slope) = (SLOPES, 1.0);
    loop {
        let [loss, rise, bend] = log_loss(task, positions, logits, slope);
        if rise > 0.0 {
            high = slope
        } else {
            low = slope
        }
        let newton = slope - (rise / bend) as f32;
        let next = if low < newton && newton < high { newton } else { (low + high) / 2.0 };
        if (next - slope).abs() < SLOPE_TOLERANCE {
            return (slope, loss);
        }
        slope = next;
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
        (0..rows)
            .flat_map(|row| {
                members.iter().flat_map(move |member| {
                    &matrix(member)[row * member.hidden_bias.len()..][..member.hidden_bias.len()]
                })
            })
            .copied()
            .collect()
    };
    let mean = |vector: fn(&Member) -> &[f32], index: usize| {
        members.iter().map(|member| vector(member)[index]).sum::<f32>() / count
    };
    let hidden_bias = side_by_side(1, |member| &member.hidden_bias);
    let visible_bias: Vec<f32> =
        (0..inputs).map(|input| mean(|member| &member.visible_bias, input)).collect();
    let class_bias: Vec<f32> = (0..classes)
        .map(|class| {
            calibration.slope * mean(|member| &member.class_bias, class)
                + calibration.offsets[class]
        })
        .collect();

    let mut shared = vec![0.0; Rbm::packed_len(inputs, hidden_bias.len())?];
    let rbm = Rbm::pack(
        &side_by_side(inputs, |member| &member.weights),
        &visible_bias,
        &hidden_bias,
        &mut shared,
    )?;
    storage.resize(ClassRbm::packed_len(inputs, hidden_bias.len(), classes)?, 0.0);
    Ok(ClassRbm::pack(
        &rbm,
        &side_by_side(classes, |member| &member.class_weights),
        &class_bias,
        calibration.slope / count,
        storage,
    )?)
}
