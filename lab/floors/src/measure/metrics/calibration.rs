//! Whether stated probabilities come true as often as they say.

use super::logistic::{Example, fit_intercept, fit_line};
use super::{Scores, clipped, quantile, ratio};
use serde::Serialize;

/// Rows with similar probabilities.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct CalibrationBin {
    /// Their mean probability.
    pub predicted: f64,
    /// The share of them that were positive.
    pub observed: f64,
    /// How many there are; a mean over the passes when folds are repeated.
    pub rows: f64,
}

/// How well probabilities match outcomes.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Calibration {
    /// The slope of a logistic regression of the outcome on the log-odds: ideally 1, and below 1 if
    /// the probabilities are too extreme. Undefined unless the classes overlap.
    pub slope: Option<f64>,
    /// The intercept of that regression with the slope held at 1: ideally 0, and below 0 if the
    /// probabilities are too high overall.
    pub intercept: Option<f64>,
    /// The mean gap between predicted and observed over the bins, weighted by their rows.
    pub expected_error: Option<f64>,
    /// The bins that hold any rows, from the lowest probability to the highest.
    pub bins: Vec<CalibrationBin>,
}

impl Scores<'_> {
    /// Calibration over at most `bins` bins cut at quantiles. Equal probabilities share a bin.
    pub fn calibration(&self, bins: usize) -> Calibration {
        let example = |(probability, positive)| {
            let p = clipped(probability);
            Example { score: libm::log(p / (1.0 - p)), target: f64::from(positive), weight: 1.0 }
        };
        let examples: Vec<Example> = self.rows().map(example).collect();
        let bins = self.quantile_bins(bins.min(self.labels.len()));
        let gaps = bins.iter().map(|bin| bin.rows * (bin.observed - bin.predicted).abs());
        Calibration {
            slope: classes_overlap(&examples).then(|| fit_line(&examples).0),
            intercept: self.has_both_classes().then(|| fit_intercept(&examples)),
            expected_error: ratio(gaps.sum(), bins.iter().map(|bin| bin.rows).sum()),
            bins,
        }
    }

    fn quantile_bins(&self, count: usize) -> Vec<CalibrationBin> {
        if count == 0 {
            return Vec::new();
        }
        let mut sorted: Vec<f64> = self.rows().map(|row| row.0).collect();
        sorted.sort_unstable_by(f64::total_cmp);
        let edges: Vec<f64> =
            (1..count).map(|i| quantile(&sorted, i as f64 / count as f64)).collect();
        let mut sums = vec![(0.0, 0.0, 0.0); count];
        for (p, positive) in self.rows() {
            let (predicted, observed, rows) = &mut sums[edges.partition_point(|&edge| edge < p)];
            *predicted += p;
            *observed += f64::from(positive);
            *rows += 1.0;
        }
        let bin = |(predicted, observed, rows)| {
            Some(CalibrationBin {
                predicted: ratio(predicted, rows)?,
                observed: observed / rows,
                rows,
            })
        };
        sums.into_iter().filter_map(bin).collect()
    }
}

/// Without overlap the best slope is infinite.
fn classes_overlap(examples: &[Example]) -> bool {
    let span = |target: f64| {
        let scores = examples.iter().filter(|e| e.target == target).map(|e| e.score);
        scores.fold((f64::INFINITY, f64::NEG_INFINITY), |(low, high), x| (low.min(x), high.max(x)))
    };
    let (negative, positive) = (span(0.0), span(1.0));
    positive.0 < negative.1 && negative.0 < positive.1
}
