//! The sampling error of a mean over folds.

use std::collections::BTreeMap;

use crate::metrics::influence::{interval, variance};
use crate::metrics::mean;

/// For each pass over the cohort, each patient's influence on that pass's mean over folds.
#[derive(Clone, Debug)]
pub(super) struct Uncertainty(Vec<Vec<f64>>);

/// A fold in which a measure is defined.
pub(super) struct FoldInfluence<'a> {
    pub(super) repeat: usize,
    pub(super) rows: &'a [u32],
    pub(super) influence: Option<&'a [f64]>,
}

impl Uncertainty {
    /// `None` if a fold is too small to show its variance.
    pub(super) fn new(mut folds: Vec<FoldInfluence>, groups: Option<&[u32]>) -> Option<Self> {
        folds.sort_by_key(|fold| fold.repeat);
        let pass = |folds: &[FoldInfluence]| {
            let mut by_patient = BTreeMap::new();
            for fold in folds {
                for (&row, influence) in fold.rows.iter().zip(fold.influence?) {
                    let patient = groups.map_or(row, |groups| groups[row as usize]);
                    *by_patient.entry(patient).or_insert(0.0) += influence / folds.len() as f64;
                }
            }
            Some(by_patient.into_values().collect())
        };
        folds.chunk_by(|a, b| a.repeat == b.repeat).map(pass).collect::<Option<_>>().map(Self)
    }

    /// The uncertainty of this estimate less another made on the same patients.
    pub(super) fn minus(&self, other: &Self) -> Option<Self> {
        let pass = |(own, other): (&Vec<f64>, &Vec<f64>)| {
            (own.len() == other.len()).then(|| own.iter().zip(other).map(|(a, b)| a - b).collect())
        };
        let passes = self.0.iter().zip(&other.0).map(pass).collect::<Option<_>>()?;
        (self.0.len() == other.0.len()).then_some(Self(passes))
    }

    /// Passes test the same patients again, so their variances are averaged and never divided by
    /// their number.
    pub(super) fn interval(&self, estimate: f64, limits: [f64; 2]) -> Option<[f64; 2]> {
        interval(estimate, mean(self.0.iter().map(|pass| variance(pass.iter().copied())))?, limits)
    }
}
