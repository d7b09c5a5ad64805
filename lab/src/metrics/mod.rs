//! Measures of a classifier and of a list of risk factors, and the choice of a threshold.
//!
//! A row is called positive when its probability is at or above the threshold. A measure that the
//! data leave undefined is `None`.

mod calibration;
#[cfg(feature = "analysis")]
mod concordance;
mod confusion;
pub(crate) mod cox;
mod follow_up;
pub(crate) mod influence;
pub(crate) mod inverse;
mod logistic;
pub(crate) mod moments;
mod operating;
#[cfg(feature = "analysis")]
mod pooling;
mod regression;
mod scores;
mod smooth;
mod stability;
#[cfg(test)]
pub(crate) mod tests;
mod threshold;
mod units;
pub(crate) mod voting;
mod weights;

pub use calibration::{Calibration, CalibrationBin};
pub use confusion::Confusion;
pub(crate) use follow_up::{End, FollowUp, Moment, Timeline};
pub(crate) use logistic::{least_loss, platt};
pub use operating::OperatingPoint;
#[cfg(feature = "analysis")]
pub use pooling::Pooled;
pub use scores::Scores;
pub use smooth::CalibrationPoint;
pub(crate) use stability::overlap;
pub use stability::{consistency, jaccard, nogueira};
pub use threshold::Threshold;
pub(crate) use units::Units;
pub(crate) use weights::Weights;

use crate::base::{Result, usage};

/// Logarithms take probabilities no closer than this to 0 or 1, the resolution of an `f32` near 1.
const PROBABILITY_FLOOR: f64 = f32::EPSILON as f64;

fn clipped(probability: f64) -> f64 {
    probability.clamp(PROBABILITY_FLOOR, 1.0 - PROBABILITY_FLOOR)
}

pub(crate) fn sigmoid(log_odds: f64) -> f64 {
    1.0 / (1.0 + libm::exp(-log_odds))
}

pub(crate) fn softplus(x: f64) -> f64 {
    x.max(0.0) + libm::log1p(libm::exp(-x.abs()))
}

pub(crate) fn log_odds(probability: f64) -> f64 {
    libm::log(clipped(probability) / (1.0 - clipped(probability)))
}

/// The log loss of one row, from the probability given to its true class.
pub(crate) fn log_loss_of(probability: f64) -> f64 {
    -libm::log(clipped(probability))
}

fn ratio(part: f64, whole: f64) -> Option<f64> {
    (whole > 0.0).then(|| part / whole)
}

pub(crate) fn mean(values: impl IntoIterator<Item = f64>) -> Option<f64> {
    let (sum, count) = values.into_iter().fold((0.0, 0.0), |(sum, n), x| (sum + x, n + 1.0));
    ratio(sum, count)
}

/// The sample standard deviation.
pub(crate) fn deviation(values: &[f64]) -> Option<f64> {
    let centre = mean(values.iter().copied())?;
    let squares = values.iter().map(|x| (x - centre) * (x - centre)).sum();
    ratio(squares, values.len() as f64 - 1.0).map(f64::sqrt)
}

/// The quantile of rising values, at least one, interpolated as R and NumPy do by default.
pub(crate) fn quantile(sorted: &[f64], share: f64) -> f64 {
    let place = share * (sorted.len() - 1) as f64;
    let (below, above) = (sorted[place.floor() as usize], sorted[place.ceil() as usize]);
    below + (above - below) * place.fract()
}

fn check_lengths(what: &str, values: usize, labels: usize) -> Result<()> {
    if values == labels {
        return Ok(());
    }
    Err(usage!("{} labels have {} {}; give one for each label", labels, values, what))
}
