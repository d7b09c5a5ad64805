//! Logistic regression on one score: Platt scaling, and the calibration slope and intercept.

use super::regression::{Regression, Row};
use super::{Weights, check_lengths, mean};
use crate::base::{Result, input};

/// A score, and the probability that it should map to.
pub(super) struct Example {
    pub(super) score: f64,
    pub(super) target: f64,
    pub(super) weight: f64,
}

/// Platt scaling: the `(slope, intercept)` for which `sigmoid(slope * log_odds + intercept)` fits
/// the labels best. Targets are smoothed by one row of each class, so separable data stay finite.
/// The slope is negative if the scores rank the rows backwards.
pub(crate) fn platt(log_odds: &[f32], labels: &[bool], weights: Weights<'_>) -> Result<(f32, f32)> {
    check_lengths("log-odds", log_odds.len(), labels.len())?;
    if let Some(bad) = log_odds.iter().find(|x| !x.is_finite()) {
        return Err(input!("cannot calibrate log-odds of {}; each must be finite", bad));
    } else if labels.is_empty() {
        return Err(input!("cannot calibrate without any rows"));
    }
    let (mut rows, mut sums) = ([0.0; 2], [0.0; 2]);
    for (row, &label) in labels.iter().enumerate() {
        rows[usize::from(label)] += 1.0;
        sums[usize::from(label)] += weights.at(row);
    }
    // The part of a row that counts for the other class has that class's usual weight.
    let usual = |class: usize| if rows[class] > 0.0 { sums[class] / rows[class] } else { 1.0 };
    let example = |(row, (&score, &label)): (usize, (&f32, &bool))| {
        let (own, doubt) = (usize::from(label), 1.0 / (rows[usize::from(label)] + 2.0));
        let [kept, lent] = [1.0 - doubt, doubt * usual(1 - own) / usual(own)];
        let target = if label { kept } else { lent } / (kept + lent);
        Example { score: score.into(), target, weight: weights.at(row) * (kept + lent) }
    };
    let examples = log_odds.iter().zip(labels).enumerate().map(example);
    let (slope, intercept) = fit_line(&Vec::from_iter(examples));
    Ok((slope as f32, intercept as f32))
}

/// The best slope and intercept. Scores that are all alike get slope 0.
pub(super) fn fit_line(examples: &[Example]) -> (f64, f64) {
    let centre = mean(examples.iter().map(|example| example.score)).unwrap_or(0.0);
    let spread = mean(examples.iter().map(|e| (e.score - centre) * (e.score - centre)))
        .unwrap_or(0.0)
        .sqrt();
    let scale = if spread > 1e-9 * (1.0 + centre.abs()) { 1.0 / spread } else { 0.0 };
    let row = |e: &Example| Row::new([(e.score - centre) * scale, 1.0], e.target, e.weight);
    let [slope, intercept] = Regression::fit(examples.iter().map(row), [0.0; 2]).coefficients;
    (slope * scale, intercept - slope * scale * centre)
}

/// The best intercept with the slope held at 1.
pub(super) fn fit_intercept(examples: &[Example]) -> Regression<1> {
    let row =
        |e: &Example| Row { terms: [1.0], offset: e.score, target: e.target, weight: e.weight };
    Regression::fit(examples.iter().map(row), [0.0])
}

/// The mean log loss of the best line through groups of rows, each `[score, positives, rows]`.
pub(crate) fn least_loss(groups: impl Iterator<Item = [f64; 3]>) -> f64 {
    let row = |[score, positives, rows]: [f64; 3]| Row::new([score, 1.0], positives / rows, rows);
    let fit = Regression::fit(groups.map(row), [0.0; 2]);
    fit.loss(fit.coefficients)
}
