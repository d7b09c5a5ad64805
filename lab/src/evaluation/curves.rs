//! Curves on fixed grids, so that they can be averaged and stay small for any cohort.

use crate::metrics::{Scores, Weights, mean};

const ROC_STEPS: usize = 200;
const THRESHOLD_STEPS: u32 = 200;
const HISTOGRAM_BINS: usize = 20;

fn false_positive_rate(step: usize) -> f64 {
    step as f64 / ROC_STEPS as f64
}

/// The sensitivity of a ROC curve at evenly spaced false-positive rates.
pub(super) fn on_grid(roc: &[[f64; 2]]) -> Vec<f64> {
    let sensitivity = |rate: f64| {
        let next = roc.partition_point(|point| point[0] <= rate);
        let [x, y] = roc[next - 1];
        roc.get(next).map_or(y, |to| y + (to[1] - y) * (rate - x) / (to[0] - x))
    };
    (0..=ROC_STEPS).map(false_positive_rate).map(sensitivity).collect()
}

/// The vertical mean of curves from [`on_grid`], whose area is the mean of their areas.
pub(super) fn mean_roc(curves: &[Vec<f64>]) -> Vec<[f64; 2]> {
    let Some(heights) = pointwise_mean(curves) else { return Vec::new() };
    let points = heights.iter().enumerate().map(|(step, &y)| [false_positive_rate(step), y]);
    std::iter::once([0.0, 0.0]).chain(points).collect()
}

pub(super) fn decision_curve(scores: &Scores) -> Vec<[f64; 2]> {
    let thresholds = (0..THRESHOLD_STEPS).map(|step| f64::from(step) / f64::from(THRESHOLD_STEPS));
    thresholds.filter_map(|at| Some([at, scores.net_benefit(at)?])).collect()
}

/// `[probability, negative rows, positive rows]` in equal bins, up to the tenth above the highest.
pub(super) fn histogram(
    probabilities: &[f32],
    outcomes: &[bool],
    weights: Weights<'_>,
    passes: usize,
) -> Vec<[f64; 3]> {
    let highest = f64::from(probabilities.iter().copied().fold(0.0, f32::max));
    let width = (highest * 10.0).ceil().max(1.0) / 10.0 / HISTOGRAM_BINS as f64;
    let mut bins =
        Vec::from_iter((0..HISTOGRAM_BINS).map(|bin| [(bin as f64 + 0.5) * width, 0.0, 0.0]));
    for (row, (&probability, &positive)) in probabilities.iter().zip(outcomes).enumerate() {
        let bin = ((f64::from(probability) / width) as usize).min(HISTOGRAM_BINS - 1);
        bins[bin][1 + usize::from(positive)] += weights.at(row);
    }
    bins.into_iter().map(|[at, no, yes]| [at, no / passes as f64, yes / passes as f64]).collect()
}

/// The mean of lists of one length, place by place.
pub(super) fn pointwise_mean(lists: &[Vec<f64>]) -> Option<Vec<f64>> {
    (0..lists.first()?.len()).map(|place| mean(lists.iter().map(|list| list[place]))).collect()
}
