//! Each column's effect when it is adjusted for the others, with no penalty.
//!
//! A penalty shares an effect among alike columns and shrinks it, so the model's own weights can
//! neither be tested nor given an interval. Here each column's part of the model's log-odds is one
//! term of a logistic regression, or of Cox's, which takes one Newton step from the model.

use super::member::Candidate;
use crate::base::Result;
use crate::fit::decision::Labelled;
use crate::metrics::cox::relative_hazard;
use crate::metrics::influence::Link;
use crate::metrics::inverse::invert;
use crate::metrics::{Units, platt, sigmoid};

/// Only the strongest columns are adjusted for: one for every so many rows of the rarer class.
const ROWS_PER_ADJUSTER: usize = 5;
const MOST_ADJUSTERS: usize = 40;
/// Columns that are correlated by this much may be measures of one thing.
const ALIKE: f64 = 0.05;
/// The share of a term's own information that is added to it, so that copies can be solved for.
const RIDGE: f64 = 1e-6;

/// The regression's terms: some columns, strongest first, and then a constant.
pub(super) struct Adjusted {
    terms: usize,
    adjusters: usize,
    /// Each row's terms.
    values: Vec<f32>,
    /// Each row's weight times its residual.
    residuals: Vec<f64>,
    information: Vec<f64>,
    /// Each term's product with the working response.
    response: Vec<f64>,
    units: Units,
}

/// One term's coefficient. That of 1 is the model's own effect.
pub(super) struct Coefficient {
    value: f64,
    /// How it is made from a row's terms.
    direction: Vec<(usize, f64)>,
    /// Its variance, if the rows are independent and have no weights.
    variance: f64,
}

/// Each row's score on the best line through these `sums`, and the mean and variance of its outcome. For times,
/// that is Cox's model as a Poisson regression.
fn fitted(real: &Labelled<'_>, sums: &[f32]) -> Result<Vec<[f64; 3]>> {
    let Some((timeline, cause)) = real.timeline(&real.positions()) else {
        let (slope, intercept) =
            platt(sums, &real.truths(&real.positions()).unwrap_or_default(), real.weights())?;
        let row = |score: f64| [score, sigmoid(score), sigmoid(score) * (1.0 - sigmoid(score))];
        return Ok(sums.iter().map(|sum| row((slope * sum + intercept).into())).collect());
    };
    let centre = crate::metrics::mean(sums.iter().copied().map(f64::from)).unwrap_or(0.0) as f32;
    let mut scores = Vec::from_iter(sums.iter().map(|sum| sum - centre));
    // A penalty may have shrunk the sums far.
    let slope = timeline.best_slope(cause, &scores, [0.0, 1e3], &|_| 0.0).0.middle as f32;
    scores.iter_mut().for_each(|score| *score *= slope);
    let expected = timeline.expected(cause, &scores);
    let means = Vec::from_iter(
        expected
            .iter()
            .zip(&scores)
            .map(|(&own, &score)| f64::from(own) * relative_hazard(score.into())),
    );
    let level = real
        .weights()
        .mean(real.classes.iter().copied().map(f64::from))
        .zip(real.weights().mean(means.iter().copied()));
    let level = level.map_or(1.0, |(events, expected)| events / expected);
    Ok(scores
        .iter()
        .zip(means)
        .map(|(&score, mean)| [score.into(), level * mean, level * mean])
        .collect())
}

impl Adjusted {
    /// For these `columns`, strongest first, and a model with these `weights` on the inputs.
    pub(super) fn new(
        pipeline: &Candidate<'_>,
        weights: &[f32],
        columns: &[usize],
    ) -> Result<Self> {
        let (real, all, inputs) =
            (&pipeline.study.labellings[0], &pipeline.encoded.columns, pipeline.inputs);
        let (terms, rarer) = (columns.len() + 1, real.counts.iter().min().copied().unwrap_or(0));
        let adjusters = (rarer / ROWS_PER_ADJUSTER).clamp(1, MOST_ADJUSTERS).min(columns.len());
        let mut term_of = vec![None; all.all.len()];
        columns.iter().enumerate().for_each(|(term, &column)| term_of[column] = Some(term));
        let mut values = vec![0.0; inputs.len() * terms];
        for (row, own) in values.chunks_exact_mut(terms).enumerate() {
            own[terms - 1] = 1.0;
            inputs.for_each_nonzero(row, |input, value| {
                if let Some(term) = term_of[all.of_input[input] as usize] {
                    own[term] += weights[input] * value;
                }
            });
        }
        let sums: Vec<f32> =
            values.chunks_exact(terms).map(|own| own[..adjusters].iter().sum()).collect();
        let (truths, fitted) =
            (real.truths(&real.positions()).unwrap_or_default(), fitted(real, &sums)?);

        let (mut information, mut response) = (vec![0.0; terms * terms], vec![0.0; terms]);
        let (mut residuals, mut wide) = (Vec::new(), vec![0.0; terms]);
        for (row, own) in values.chunks_exact(terms).enumerate() {
            let ([log_odds, mean, variance], weight) = (fitted[row], real.weights().at(row));
            let (residual, curvature) =
                (weight * (f64::from(truths[row]) - mean), weight * variance);
            wide.iter_mut().zip(own).for_each(|(wide, &own)| *wide = own.into());
            for (term, &value) in wide.iter().enumerate().filter(|(_, value)| **value != 0.0) {
                response[term] += value * (curvature * log_odds + residual);
                let line = information[term * terms..].iter_mut().zip(&wide);
                line.for_each(|(sum, other)| *sum += curvature * value * other);
            }
            residuals.push(residual);
        }
        let groups = pipeline.study.groups.as_deref();
        let patients = (0..sums.len()).map(|row| (0, groups.map_or(row as u32, |own| own[row])));
        let units = Units::new(patients, real.weights(), 1);
        Ok(Self { terms, adjusters, values, residuals, information, response, units })
    }

    /// A term's coefficient beside those adjusters that `is_used`.
    pub(super) fn coefficient(
        &self,
        term: usize,
        is_used: impl Fn(usize) -> bool,
    ) -> Option<Coefficient> {
        let others = (0..self.adjusters).filter(|&other| other != term && is_used(other));
        let used = Vec::from_iter(
            [term, self.terms - 1]
                .into_iter()
                .chain(others)
                .filter(|&at| self.between(at, at) > 0.0),
        );
        (used.first() == Some(&term)).then_some(())?;
        let entry = |a: usize, b: usize| self.between(a, b) * (1.0 + RIDGE * f64::from(a == b));
        let mut inverse =
            Vec::from_iter(used.iter().flat_map(|&a| used.iter().map(move |&b| entry(a, b))));
        invert(&mut inverse, used.len()).then_some(())?;
        let direction = Vec::from_iter(used.into_iter().zip(inverse.iter().copied()));
        let value = direction.iter().map(|&(at, share)| share * self.response[at]).sum();
        Some(Coefficient { value, direction, variance: inverse[0] })
    }

    fn between(&self, one: usize, other: usize) -> f64 {
        self.information[one * self.terms + other]
    }

    /// Whether two terms rise and fall together.
    pub(super) fn are_alike(&self, one: usize, other: usize) -> bool {
        let constant = self.terms - 1;
        let covariance = |a, b| {
            self.between(a, b)
                - self.between(a, constant) * self.between(b, constant)
                    / self.between(constant, constant)
        };
        covariance(one, other) > ALIKE * (covariance(one, one) * covariance(other, other)).sqrt()
    }

    /// Each row's influence on a coefficient.
    fn influences<'s>(&'s self, own: &'s Coefficient) -> impl Iterator<Item = f64> + 's {
        let rows = self.values.chunks_exact(self.terms).zip(&self.residuals);
        rows.map(|(terms, residual)| {
            residual
                * own.direction.iter().map(|&(at, share)| share * f64::from(terms[at])).sum::<f64>()
        })
    }

    /// A coefficient's z-score over the root of the number of rows, which compares with a correlation.
    /// Like one, it takes no account of patients: the shuffles do that.
    pub(super) fn correlation(&self, own: &Coefficient) -> f64 {
        let variance = match self.units.weights().0 {
            Some(_) => self.influences(own).map(|influence| influence * influence).sum(),
            None => own.variance,
        };
        (own.value / (variance * self.residuals.len() as f64).sqrt()).max(0.0)
    }

    /// A coefficient's 95% interval.
    pub(super) fn interval(&self, own: &Coefficient) -> Option<[f64; 2]> {
        let mut variance = self.units.variance(self.influences(own));
        // Rows that were fitted have smaller residuals than new ones would.
        if self.units.weights().0.is_none() {
            variance.value = variance.value.max(own.variance);
        }
        variance.interval(own.value, Link::Identity)
    }
}
