//! The smooth calibration curve: a logistic regression on a restricted cubic spline of the log-odds.

use serde::Serialize;

use super::influence::Link;
use super::regression::{Regression, Row};
use super::{Scores, Units, log_odds, quantile, sigmoid};

/// Harrell's places for three knots, which is as many as a modest cohort supports.
const KNOTS: [f64; 3] = [0.1, 0.5, 0.9];
/// With fewer rows in a class, the curve would be mostly noise.
const LEAST_ROWS: f64 = 15.0;
const STEPS: u32 = 30;

/// A point on the smooth calibration curve.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct CalibrationPoint {
    /// A stated probability.
    pub predicted: f64,
    /// How often it is estimated to come true.
    pub observed: f64,
    /// The 95% interval of that.
    pub observed_interval: [f64; 2],
}

impl Scores<'_> {
    /// The curve between the 1st and 99th percentiles of the `sorted` probabilities. `line` is the
    /// slope and intercept of the straight fit.
    pub(super) fn smooth_curve(
        &self,
        sorted: &[f64],
        (slope, intercept): (f64, f64),
        units: &Units,
    ) -> Option<Vec<CalibrationPoint>> {
        let scores: Vec<f64> = sorted.iter().copied().map(log_odds).collect();
        let [low, middle, high] = KNOTS.map(|share| quantile(&scores, share));
        let has_rows = self.class_rows().iter().all(|&rows| rows >= LEAST_ROWS * units.passes());
        if !(has_rows && low < middle && middle < high) {
            return None;
        }
        let terms = |probability: f64| {
            let x = log_odds(probability);
            let cube = |knot: f64| libm::pow((x - knot).max(0.0), 3.0);
            let bend = cube(low)
                - (cube(middle) * (high - low) - cube(high) * (middle - low)) / (high - middle);
            [1.0, x, bend / ((high - low) * (high - low))]
        };
        let row = |(row, (p, positive)): (usize, (f64, bool))| {
            Row::new(terms(p), positive, self.weights.at(row))
        };
        let fitted = Regression::fit(self.rows().enumerate().map(row), [intercept, slope, 0.0]);
        let estimate = fitted.estimator(units)?;
        let [first, last] = [0.01, 0.99].map(|share| quantile(sorted, share));
        let point = |step: u32| {
            let predicted = first + (last - first) * f64::from(step) / f64::from(STEPS);
            let (height, variance) = estimate(terms(predicted));
            let observed_interval = variance.interval(height, Link::Identity)?.map(sigmoid);
            Some(CalibrationPoint { predicted, observed: sigmoid(height), observed_interval })
        };
        (0..=STEPS).map(point).collect()
    }
}
