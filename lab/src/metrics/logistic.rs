//! Logistic regression on one score: Platt scaling, and the calibration slope and intercept.

use super::check_lengths;
use crate::base::{Error, Result, input};

const MAX_STEPS: usize = 200;
const MAX_HALVINGS: i32 = 60;
/// Keeps a Newton step finite when every row is saturated or every score is the same.
const RIDGE: f64 = 1e-12;
/// The fit has converged when a full step promises less than this fall in the mean loss.
const TOLERANCE: f64 = 1e-14;

/// A score, the probability it should map to, and how much that matters.
pub(super) struct Example {
    pub(super) score: f64,
    pub(super) target: f64,
    pub(super) weight: f64,
}

/// Platt scaling: the `(slope, intercept)` for which `sigmoid(slope * log_odds + intercept)` fits
/// the labels best. Targets are smoothed by one row of each class, so separable data stay finite.
/// Weights count as repeats of a row. The slope is negative if the scores rank the rows backwards.
pub fn platt(log_odds: &[f32], labels: &[bool], weights: Option<&[f32]>) -> Result<(f32, f32)> {
    check_lengths("log-odds", log_odds.len(), labels.len())?;
    check_lengths("weights", weights.map_or(labels.len(), <[f32]>::len), labels.len())?;
    if let Some(bad) = log_odds.iter().find(|x| !x.is_finite()) {
        return Err(input!("cannot calibrate log-odds of {}; each must be finite", bad));
    }
    if let Some(bad) = weights.into_iter().flatten().find(|w| !(w.is_finite() && **w >= 0.0)) {
        return Err(input!("a weight is {}; each must be finite and at least 0", bad));
    }
    let weight = |row: usize| weights.map_or(1.0, |weights| f64::from(weights[row]));
    let total =
        |class| (0..labels.len()).filter(|&row| labels[row] == class).map(weight).sum::<f64>();
    let (positives, negatives) = (total(true), total(false));
    if positives + negatives <= 0.0 {
        return Err(Error::input("cannot calibrate without any rows"));
    }
    let (high, low) = ((positives + 1.0) / (positives + 2.0), 1.0 / (negatives + 2.0));
    let examples: Vec<Example> = (0..labels.len())
        .map(|row| Example {
            score: f64::from(log_odds[row]),
            target: if labels[row] { high } else { low },
            weight: weight(row),
        })
        .collect();
    let (slope, intercept) = fit_line(&examples);
    Ok((slope as f32, intercept as f32))
}

/// The best slope and intercept. Scores that are all alike get slope 0.
pub(super) fn fit_line(examples: &[Example]) -> (f64, f64) {
    let centre = weighted_mean(examples, |example| example.score);
    let spread = weighted_mean(examples, |e| (e.score - centre) * (e.score - centre)).sqrt();
    let scale = if spread > 1e-9 * (1.0 + centre.abs()) { 1.0 / spread } else { 0.0 };
    let (slope, intercept) = newton(examples, |score| ((score - centre) * scale, 0.0));
    (slope * scale, intercept - slope * scale * centre)
}

/// The best intercept with the slope held at 1.
pub(super) fn fit_intercept(examples: &[Example]) -> f64 {
    newton(examples, |score| (0.0, score)).1
}

fn weighted_mean(examples: &[Example], value: impl Fn(&Example) -> f64) -> f64 {
    let sum: f64 = examples.iter().map(|example| example.weight * value(example)).sum();
    sum / examples.iter().map(|example| example.weight).sum::<f64>()
}

/// Fits `slope * x + intercept + offset`, where `design` turns a score into `(x, offset)`. A step
/// is halved until the loss falls, so the fit cannot diverge.
fn newton(examples: &[Example], design: impl Fn(f64) -> (f64, f64)) -> (f64, f64) {
    let loss = |(slope, intercept): (f64, f64)| {
        weighted_mean(examples, |example| {
            let (x, offset) = design(example.score);
            let z = slope * x + intercept + offset;
            z.max(0.0) + libm::log1p(libm::exp(-z.abs())) - example.target * z
        })
    };
    let total: f64 = examples.iter().map(|example| example.weight).sum();
    let mut line = (0.0, 0.0);
    let mut current = loss(line);
    for _ in 0..MAX_STEPS {
        let (mut by_slope, mut by_intercept) = (0.0, 0.0);
        let (mut xx, mut x1, mut ones) = (RIDGE, 0.0, RIDGE);
        for example in examples {
            let (x, offset) = design(example.score);
            let p = 1.0 / (1.0 + libm::exp(-(line.0 * x + line.1 + offset)));
            let share = example.weight / total;
            let (miss, curvature) = (share * (p - example.target), share * p * (1.0 - p));
            by_slope += miss * x;
            by_intercept += miss;
            xx += curvature * x * x;
            x1 += curvature * x;
            ones += curvature;
        }
        let determinant = xx * ones - x1 * x1;
        let step = (
            (ones * by_slope - x1 * by_intercept) / determinant,
            (xx * by_intercept - x1 * by_slope) / determinant,
        );
        if step.0 * by_slope + step.1 * by_intercept < TOLERANCE {
            break;
        }
        let better = (0..MAX_HALVINGS)
            .map(|halvings| libm::ldexp(1.0, -halvings))
            .map(|length| (line.0 - length * step.0, line.1 - length * step.1))
            .map(|trial| (trial, loss(trial)))
            .find(|&(_, loss)| loss < current);
        let Some(better) = better else { break };
        (line, current) = better;
    }
    line
}
