//! Intervals from influences: each row's first-order part in the error of an estimate.
//!
//! Influences add and subtract as their estimates do, so one rule serves a mean over folds, a
//! paired difference between models, and patients with several rows.

pub(super) const NORMAL_975: f64 = 1.959_963_984_540_054;

/// Below this a variance is rounding error.
pub(super) const LEAST_VARIANCE: f64 = 1e-24;

/// The variance of an estimate, from the influences of independent units.
pub(crate) fn variance(influences: impl IntoIterator<Item = f64>) -> f64 {
    influences.into_iter().map(|x| x * x).sum()
}

/// The normal 95% interval, kept within `limits`. A sample that shows no variation gives none,
/// since an interval of no width would claim certainty.
pub(crate) fn interval(estimate: f64, variance: f64, limits: [f64; 2]) -> Option<[f64; 2]> {
    let reach = NORMAL_975 * variance.sqrt();
    (variance > LEAST_VARIANCE)
        .then(|| [(estimate - reach).max(limits[0]), (estimate + reach).min(limits[1])])
}
