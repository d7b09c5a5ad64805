//! Choosing a decision threshold from out-of-fold predictions of training rows.

use super::Scores;
use crate::base::{Error, Result, input, usage};

/// The threshold with the best Kappa, midway between neighbouring probabilities; the highest, if
/// several are as good. Fails unless both classes occur.
///
/// Each row counts as `trust` times its probability plus `1 - trust` times its label. With 0 this
/// is the observed Kappa, whose peak is mostly noise in a small cohort. Calibrated probabilities
/// expect the same Kappa and vary less, so trusting them in part finds a better threshold.
pub fn threshold_for_kappa(scores: &Scores, trust: f64) -> Result<f32> {
    check_classes(scores)?;
    let blend = |observed: f64, expected: f64| (1.0 - trust) * observed + trust * expected;
    let rows = scores.positives + scores.negatives;
    let positives = blend(scores.positives, rows * scores.mean_probability().unwrap_or(0.0));
    let (mut best, mut expected, mut counted) = ((0, f64::NEG_INFINITY), 0.0, 0.0);
    // The lowest cut calls every row positive, which is no decision at all.
    for (index, tie) in scores.ties[..scores.ties.len() - 1].iter().enumerate() {
        let called = tie.true_positives + tie.false_positives;
        expected += f64::from(tie.probability) * (called - std::mem::replace(&mut counted, called));
        let found = blend(tie.true_positives, expected);
        let kappa = 2.0 * (found * rows - called * positives)
            / (called * (rows - positives) + (rows - called) * positives);
        if kappa > best.1 {
            best = (index, kappa);
        }
    }
    Ok(if scores.ties.len() == 1 { 0.5 } else { cut_below(scores, best.0) })
}

/// The threshold that calls the fewest rows positive while finding at least `target` of the positive
/// ones, midway between neighbouring probabilities. Fails unless both classes occur.
pub fn threshold_for_sensitivity(scores: &Scores, target: f64) -> Result<f32> {
    if !(target > 0.0 && target <= 1.0) {
        return Err(usage!(
            "cannot aim at a sensitivity of {}; give a number above 0 and at most 1, such as 0.9",
            target
        ));
    }
    check_classes(scores)?;
    // The target may have passed through an `f32`, which makes 0.8 a little more than 8 in 10.
    let needed = target * scores.positives * (1.0 - f64::from(f32::EPSILON));
    Ok(cut_below(scores, scores.ties.partition_point(|tie| tie.true_positives < needed)))
}

fn check_classes(scores: &Scores) -> Result<()> {
    scores
        .has_both_classes()
        .then_some(())
        .ok_or_else(|| Error::input("cannot choose a threshold without rows of both classes"))
}

/// A threshold that the tie at `index` reaches and the next does not.
fn cut_below(scores: &Scores, index: usize) -> f32 {
    let reached = scores.ties[index].probability;
    let missed = scores.ties.get(index + 1).map_or(0.0, |tie| tie.probability);
    let midway = reached.midpoint(missed);
    if midway > missed { midway } else { reached }
}

/// The probability from which the positive class of two is predicted.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Threshold {
    /// Where Kappa is highest, on training rows held out from fitting.
    BestKappa,
    /// The highest that finds this share of the positives among such rows.
    Sensitivity(f64),
    /// This one.
    Fixed(f32),
}

impl Threshold {
    /// The threshold for rows that have these scores. `trust` is as for [`threshold_for_kappa`].
    pub(crate) fn choose(self, scores: &Scores, trust: f64) -> Result<f32> {
        let outcomes = scores.labels;
        match self {
            Self::Fixed(threshold) => Ok(threshold),
            Self::BestKappa if outcomes.is_empty() => Ok(0.5),
            Self::BestKappa => threshold_for_kappa(scores, trust),
            Self::Sensitivity(_) if outcomes.is_empty() => Err(input!(
                "there are too few rows of each class to find a threshold for a sensitivity"
            )),
            Self::Sensitivity(share) => threshold_for_sensitivity(scores, share),
        }
    }
}
