//! Random-effects meta-analysis: one figure from several sites, and the range at a new one.

use serde::Serialize;
use statrs::distribution::{ChiSquared, ContinuousCDF};

use super::influence::{Link, student};

const MOST_ROUNDS: usize = 500;

/// A measure over sites, each of which has a true value of its own.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Pooled {
    /// The sites at which it could be estimated.
    pub sites: usize,
    /// Its value at the average site.
    pub value: f64,
    /// The 95% interval of that.
    pub value_interval: [f64; 2],
    /// The range in which 95% of the true values at new sites should lie. It needs three sites.
    pub new_site: Option<[f64; 2]>,
    /// The standard deviation of the sites' true values, on the scale that they were pooled on.
    pub tau: f64,
    /// The share of the variation between sites that is not chance.
    pub i_squared: f64,
}

impl Pooled {
    /// Pools at least two `(estimate, variance)` on the scale of a `link`.
    ///
    /// The interval is Hartung and Knapp's, but never narrower than the sites' own variances allow.
    /// The range at a new site takes the variance between sites at its upper quartile. That variance
    /// is poorly known, and often estimated as 0, which would leave the range far too narrow.
    pub(crate) fn new(each: impl Iterator<Item = (f64, f64)>, link: Link) -> Option<Self> {
        let scaled = each.filter_map(|(value, variance)| link.forward(value, variance));
        let each = Vec::from_iter(scaled.map(|[value, error]| [value, error * error]));
        let count = each.len() as f64;
        let (reach, between) = (student(count - 1.0)?, variance_between(&each));
        let (centre, precision) = weighted_mean(&each, between);
        let variance = (misfit(&each, between) / (count - 1.0)).max(1.0) / precision;
        let around = |reach: f64| [link.back(centre - reach), link.back(centre + reach)];

        let new_site = upper_quartile_between(&each).filter(|_| each.len() > 2).map(|upper| {
            let upper = upper.max(between);
            around(reach * (upper + variance.max(1.0 / weighted_mean(&each, upper).1)).sqrt())
        });

        let power = |power: i32| each.iter().map(|own| own[1].powi(-power)).sum::<f64>();
        let typical = (count - 1.0) * power(1) / (power(1) * power(1) - power(2));
        Some(Self {
            sites: each.len(),
            value: link.back(centre),
            value_interval: around(reach * variance.sqrt()),
            new_site,
            tau: between.sqrt(),
            i_squared: between / (between + typical),
        })
    }
}

/// The mean by precision, and the sum of the precisions.
fn weighted_mean(each: &[[f64; 2]], between: f64) -> (f64, f64) {
    let precision: f64 = each.iter().map(|[_, within]| 1.0 / (within + between)).sum();
    let sum: f64 = each.iter().map(|[value, within]| value / (within + between)).sum();
    (sum / precision, precision)
}

/// The variance of the true values, by restricted maximum likelihood.
fn variance_between(each: &[[f64; 2]]) -> f64 {
    let round = |between: f64, _| {
        let ((centre, precision), mut sums) = (weighted_mean(each, between), [0.0; 2]);
        for [value, within] in each {
            let weight = (within + between).powi(-2);
            sums = [sums[0] + weight * ((value - centre).powi(2) - within), sums[1] + weight];
        }
        // Half a step, since whole ones can swing for ever.
        between.midpoint((sums[0] / sums[1] + 1.0 / precision).max(0.0))
    };
    let values = Vec::from_iter(each.iter().map(|own| own[0]));
    let between = (0..MOST_ROUNDS).fold(super::deviation(&values).unwrap_or(0.0).powi(2), round);
    if between > 1e-20 { between } else { 0.0 }
}

/// The generalised Q statistic, which falls as the variance between sites rises.
fn misfit(each: &[[f64; 2]], between: f64) -> f64 {
    let centre = weighted_mean(each, between).0;
    each.iter().map(|[value, within]| (value - centre).powi(2) / (within + between)).sum()
}

/// The variance that the true values' lies below with 75% confidence, by Viechtbauer's Q profile.
fn upper_quartile_between(each: &[[f64; 2]]) -> Option<f64> {
    let target = ChiSquared::new(each.len() as f64 - 1.0).ok()?.inverse_cdf(0.25);
    let squares: f64 = each.iter().map(|own| (own[0] - each[0][0]).powi(2)).sum();
    let halve = |[low, high]: [f64; 2], _| match low.midpoint(high) {
        middle if misfit(each, middle) > target => [middle, high],
        middle => [low, middle],
    };
    Some((0..60).fold([0.0, squares / target], halve)[0])
}
