//! The sampling error of a mean over folds.

use super::fold::ScoredFold;
use crate::metrics::influence::{Link, Variance};
use crate::metrics::{Units, Weights};

/// Picks one measure of a fold, and each row's influence on it.
pub(super) type WithInfluence = fn(&ScoredFold) -> (Option<f64>, Option<&[f64]>);

/// Each tested row's influence on a mean over folds, fold after fold.
#[derive(Clone, Debug)]
pub(super) struct Uncertainty(Vec<f64>);

impl Uncertainty {
    /// `None` if no fold is large enough to show its variance.
    pub(super) fn new(folds: &[ScoredFold], measure: WithInfluence) -> Option<Self> {
        folds.iter().find_map(|fold| measure(fold).1)?;
        let values = Vec::from_iter(folds.iter().filter_map(|fold| measure(fold).0));
        let (mean, count) = (crate::metrics::mean(values.iter().copied())?, values.len() as f64);
        let mut all = Vec::new();
        for fold in folds {
            let ((value, within), rows) = (measure(fold), fold.labels.len());
            // Influences within a fold add up to zero. A fold of one hospital would seem to have no
            // error at all, so its rows also share the fold's distance from the mean.
            let weights = Weights(fold.weights.as_deref());
            let between = value.map_or(0.0, |value| value - mean) / weights.total(rows);
            let influence =
                |row: usize| within.map_or(0.0, |own| own[row]) + between * weights.at(row);
            all.extend((0..rows).map(|row| influence(row) / count));
        }
        Some(Self(all))
    }

    /// The uncertainty of this estimate less another made on the same folds.
    pub(super) fn minus(&self, other: &Self) -> Self {
        Self(self.0.iter().zip(&other.0).map(|(own, other)| own - other).collect())
    }

    pub(super) fn variance(&self, units: &Units) -> Variance {
        units.variance(self.0.iter().copied())
    }

    /// The interval of an estimate that cannot pass `limit` either way.
    pub(super) fn interval(&self, estimate: f64, units: &Units, limit: f64) -> Option<[f64; 2]> {
        let ends = self.variance(units).interval(estimate, Link::Identity)?;
        Some(ends.map(|end| end.clamp(-limit, limit)))
    }
}
