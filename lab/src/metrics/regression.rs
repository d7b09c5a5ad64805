//! A logistic regression on a few terms, with the sandwich variance of what it estimates.

use super::Units;

const MAX_STEPS: usize = 50;
/// The fit has converged when no coefficient would move by more than this.
const TOLERANCE: f64 = 1e-7;
/// A pivot below this share of its diagonal entry means that the terms are collinear.
const LEAST_PIVOT: f64 = 1e-11;

/// A row's terms, an offset to its log-odds, and its outcome.
pub(super) type Row<const TERMS: usize> = ([f64; TERMS], f64, bool);

pub(super) struct Regression<const TERMS: usize> {
    rows: Vec<Row<TERMS>>,
    coefficients: [f64; TERMS],
    information: [[f64; TERMS]; TERMS],
    residuals: Vec<f64>,
}

pub(super) fn sigmoid(log_odds: f64) -> f64 {
    1.0 / (1.0 + libm::exp(-log_odds))
}

fn dot(one: &[f64], other: &[f64]) -> f64 {
    one.iter().zip(other).map(|(a, b)| a * b).sum()
}

impl<const TERMS: usize> Regression<TERMS> {
    /// Newton's method from a good start. `None` if the terms are collinear or separate the classes.
    pub(super) fn fit(rows: Vec<Row<TERMS>>, mut coefficients: [f64; TERMS]) -> Option<Self> {
        for _ in 0..MAX_STEPS {
            let (mut gradient, mut information) = ([0.0; TERMS], [[0.0; TERMS]; TERMS]);
            let mut residuals = Vec::with_capacity(rows.len());
            for (terms, offset, outcome) in &rows {
                let p = sigmoid(dot(terms, &coefficients) + offset);
                let residual = f64::from(*outcome) - p;
                for ((slope, line), term) in gradient.iter_mut().zip(&mut information).zip(terms) {
                    *slope += residual * term;
                    line.iter_mut()
                        .zip(terms)
                        .for_each(|(sum, other)| *sum += p * (1.0 - p) * term * other);
                }
                residuals.push(residual);
            }
            let step = solve(information, gradient)?;
            if step.iter().all(|change| change.abs() < TOLERANCE) {
                return Some(Self { rows, coefficients, information, residuals });
            }
            coefficients.iter_mut().zip(step).for_each(|(value, change)| *value += change);
        }
        None
    }

    /// A weighted sum of the coefficients, and its variance.
    pub(super) fn estimate(&self, weights: [f64; TERMS], units: &Units) -> Option<(f64, f64)> {
        let direction = solve(self.information, weights)?;
        let rows = self.rows.iter().zip(&self.residuals);
        let variance =
            units.variance(rows.map(|(row, residual)| residual * dot(&row.0, &direction)));
        Some((dot(&weights, &self.coefficients), variance))
    }
}

/// Gauss-Jordan elimination. A positive definite matrix needs no exchange of rows.
fn solve<const N: usize>(mut matrix: [[f64; N]; N], mut vector: [f64; N]) -> Option<[f64; N]> {
    let diagonal: [f64; N] = std::array::from_fn(|at| matrix[at][at]);
    for at in 0..N {
        let (line, value) = (matrix[at], vector[at]);
        let pivot = Some(line[at]).filter(|&pivot| pivot > LEAST_PIVOT * diagonal[at])?;
        for other in (0..N).filter(|&other| other != at) {
            let factor = matrix[other][at] / pivot;
            matrix[other].iter_mut().zip(line).for_each(|(entry, own)| *entry -= factor * own);
            vector[other] -= factor * value;
        }
    }
    Some(std::array::from_fn(|at| vector[at] / matrix[at][at]))
}
