//! A bootstrap's linear score, and the means of scores over bootstraps.

use nrbm_core::Rows;
use nrbm_core::lasso::Linear;
use serde::{Deserialize, Serialize};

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
        let all = self.weights.iter().chain([&self.intercept]);
        all.map(|&weight| facing(positive, weight)).collect()
    }

    pub(super) fn log_odds(&self, features: &Rows<'_>, row: usize) -> f64 {
        let mut sum = f64::from(self.intercept);
        features.for_each_nonzero(row, |at, value| sum += f64::from(self.weights[at] * value));
        sum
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
