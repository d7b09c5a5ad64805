//! Intervals from influences: each row's first-order part in the error of an estimate.
//!
//! Influences add and subtract as their estimates do, so one rule serves a mean over folds, a
//! paired difference between models, sampling weights, and patients with several rows.

use statrs::distribution::{ContinuousCDF, StudentsT};

use super::sigmoid;

pub(crate) const NORMAL_975: f64 = 1.959_963_984_540_054;

/// Below this a variance is rounding error.
pub(super) const LEAST_VARIANCE: f64 = 1e-24;
/// With more degrees of freedom, Student's distribution is as good as normal.
const MOST_FREEDOM: f64 = 1e4;

/// The variance of an estimate, which is itself estimated.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Variance {
    pub(crate) value: f64,
    /// Its degrees of freedom. They are few if it rests on a few patients, events or heavy rows.
    pub(crate) freedom: f64,
}

/// The scale on which an estimate's error is nearest to normal.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Link {
    Identity,
    Log,
    Logit,
}

impl Link {
    /// An estimate and its standard error on this scale. There are none at the end of its range, or
    /// if the sample shows no variation: an interval of no width would claim certainty.
    pub(crate) fn forward(self, estimate: f64, variance: f64) -> Option<[f64; 2]> {
        let (value, slope) = match self {
            Self::Identity => (estimate, 1.0),
            Self::Log => (libm::log(estimate), estimate),
            Self::Logit => (libm::log(estimate / (1.0 - estimate)), estimate * (1.0 - estimate)),
        };
        (value.is_finite() && variance > LEAST_VARIANCE).then(|| [value, variance.sqrt() / slope])
    }

    pub(crate) fn back(self, value: f64) -> f64 {
        match self {
            Self::Identity => value,
            Self::Log => libm::exp(value),
            Self::Logit => sigmoid(value),
        }
    }
}

impl Variance {
    /// Student's 95% interval, on the scale of the `link`.
    pub(crate) fn interval(self, estimate: f64, link: Link) -> Option<[f64; 2]> {
        let [centre, error] = link.forward(estimate, self.value)?;
        let reach = student(self.freedom)? * error;
        let ends = [link.back(centre - reach), link.back(centre + reach)];
        ends[1].is_finite().then_some(ends)
    }
}

/// The 97.5th percentile of Student's distribution, given at least one degree of freedom.
pub(crate) fn student(freedom: f64) -> Option<f64> {
    let distribution = StudentsT::new(0.0, 1.0, freedom.min(MOST_FREEDOM)).ok()?;
    (freedom > 0.999).then(|| distribution.inverse_cdf(0.975))
}
