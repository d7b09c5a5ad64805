//! Logistic regression on a few terms, by Newton's method, with the sandwich variance of what it estimates.

use super::influence::Variance;
use super::inverse::invert;
use super::{Units, sigmoid, softplus};

const MAX_STEPS: usize = 200;
const MAX_HALVINGS: i32 = 60;
/// Keeps a step finite when every row is saturated or a term is constant.
const RIDGE: f64 = 1e-12;
/// The fit has converged when a full step promises less than this fall in the mean loss.
const TOLERANCE: f64 = 1e-14;
/// If a full step would still move a coefficient by this much, the terms separate the classes.
const RUNAWAY: f64 = 1e-2;

/// One row of a regression.
pub(super) struct Row<const TERMS: usize> {
    pub(super) terms: [f64; TERMS],
    /// What is added to its log-odds as it stands.
    pub(super) offset: f64,
    /// The probability that it should be given: its outcome, or that smoothed.
    pub(super) target: f64,
    pub(super) weight: f64,
}

impl<const TERMS: usize> Row<TERMS> {
    /// With no offset.
    pub(super) fn new(terms: [f64; TERMS], target: impl Into<f64>, weight: f64) -> Self {
        Self { terms, offset: 0.0, target: target.into(), weight }
    }
}

pub(super) struct Regression<const TERMS: usize> {
    /// Their weights add up to 1.
    rows: Vec<Row<TERMS>>,
    pub(super) coefficients: [f64; TERMS],
}

fn dot(one: &[f64], other: &[f64]) -> f64 {
    one.iter().zip(other).map(|(a, b)| a * b).sum()
}

impl<const TERMS: usize> Regression<TERMS> {
    /// Each step is halved until the loss falls, so the fit cannot diverge.
    pub(super) fn fit(rows: impl Iterator<Item = Row<TERMS>>, start: [f64; TERMS]) -> Self {
        let mut fit = Self { rows: rows.collect(), coefficients: start };
        let total: f64 = fit.rows.iter().map(|row| row.weight).sum();
        fit.rows.iter_mut().for_each(|row| row.weight /= total);
        let (mut gradient, mut inverse, _) = fit.derivatives(RIDGE);
        for _ in 0..MAX_STEPS {
            let step = inverse.map(|line| dot(&line, &gradient));
            if dot(&step, &gradient) < TOLERANCE {
                break;
            }
            let from = fit.coefficients;
            let trial = |halvings: i32| {
                std::array::from_fn(|at| from[at] - libm::ldexp(step[at], -halvings))
            };
            fit.coefficients = trial(0);
            (gradient, inverse, _) = fit.derivatives(RIDGE);
            // The loss is convex: if it is still falling where the step ends, it fell all the way.
            if dot(&step, &gradient) >= 0.0 {
                continue;
            }
            let current = fit.loss(from);
            let better = (0..MAX_HALVINGS).map(trial).find(|&trial| fit.loss(trial) < current);
            fit.coefficients = better.unwrap_or(from);
            match better {
                None => break,
                Some(full) if full == trial(0) => {}
                Some(_) => (gradient, inverse, _) = fit.derivatives(RIDGE),
            }
        }
        fit
    }

    pub(super) fn loss(&self, coefficients: [f64; TERMS]) -> f64 {
        let losses = self.rows.iter().map(|row| {
            let z = dot(&row.terms, &coefficients) + row.offset;
            row.weight * (softplus(z) - row.target * z)
        });
        losses.sum()
    }

    fn probability(&self, row: &Row<TERMS>) -> f64 {
        sigmoid(dot(&row.terms, &self.coefficients) + row.offset)
    }

    /// The mean loss's gradient, the inverse of its curvature, and whether that inverse is sound.
    fn derivatives(&self, ridge: f64) -> ([f64; TERMS], [[f64; TERMS]; TERMS], bool) {
        let mut gradient = [0.0; TERMS];
        let mut curvature: [[f64; TERMS]; TERMS] =
            std::array::from_fn(|a| std::array::from_fn(|b| if a == b { ridge } else { 0.0 }));
        for row in &self.rows {
            let (p, share) = (self.probability(row), row.weight);
            for ((slope, line), term) in gradient.iter_mut().zip(&mut curvature).zip(row.terms) {
                *slope += share * (p - row.target) * term;
                line.iter_mut()
                    .zip(row.terms)
                    .for_each(|(sum, other)| *sum += share * p * (1.0 - p) * term * other);
            }
        }
        let is_sound = invert(curvature.as_flattened_mut(), TERMS);
        (gradient, curvature, is_sound)
    }

    /// Gives a weighted sum of the coefficients, and its variance. There is no such function if the
    /// terms are collinear or separate the classes.
    pub(super) fn estimator(
        &self,
        units: &Units,
    ) -> Option<impl Fn([f64; TERMS]) -> (f64, Variance)> {
        let (gradient, inverse, is_sound) = self.derivatives(0.0);
        (is_sound && inverse.iter().all(|line| dot(line, &gradient).abs() < RUNAWAY))
            .then_some(())?;
        let residual = |row: &Row<TERMS>| (row.target - self.probability(row)) * row.weight;
        let residuals = Vec::from_iter(self.rows.iter().map(residual));
        Some(move |weights: [f64; TERMS]| {
            let (direction, rows) =
                (inverse.map(|line| dot(&line, &weights)), self.rows.iter().zip(&residuals));
            let variance =
                units.variance(rows.map(|(row, residual)| residual * dot(&row.terms, &direction)));
            (dot(&weights, &self.coefficients), variance)
        })
    }
}
