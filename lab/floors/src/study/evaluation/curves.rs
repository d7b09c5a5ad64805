//! Curves on fixed grids, so that they can be averaged and stay small for any cohort.

use crate::measure::metrics::{Scores, mean};

const ROC_STEPS: usize = 200;
const THRESHOLD_STEPS: u32 = 200;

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

/// The mean of lists of one length, place by place.
pub(super) fn pointwise_mean(lists: &[Vec<f64>]) -> Option<Vec<f64>> {
    (0..lists.first()?.len()).map(|place| mean(lists.iter().map(|list| list[place]))).collect()
}
