//! Counting the units that do not repeat others.

use crate::metrics::voting::dot_products;
use crate::parts::Parts;

/// A unit counts if more than this share of its variance is its own.
const OWN_SHARE: f64 = 0.1;
/// What is its own must also be this share of the largest variance, or it only follows noise.
const NOISE_SHARE: f64 = 0.01;

/// A Cholesky factorisation of the covariance of activity times strength, strongest first, that
/// skips each unit whose pivot is small. `features` holds every unit's activity, row after row.
pub(super) fn count(parts: &Parts<'_>, features: &[f32]) -> usize {
    let (hidden, live) = (parts.units().len(), parts.live().len());
    let rows = features.len() / hidden;
    let mut centred = Vec::with_capacity(live * rows);
    for unit in parts.live() {
        let activity = features[unit.index..].iter().step_by(hidden).map(|&value| f64::from(value));
        let mean = activity.clone().sum::<f64>() / rows as f64;
        centred.extend(activity.map(|value| ((value - mean) * unit.strength) as f32));
    }
    let mut products = Vec::new();
    dot_products(&centred, &centred, rows, &mut products);
    let covariance = |a: usize, b: usize| f64::from(products[a * live + b]);
    let largest = (0..live).map(|unit| covariance(unit, unit)).fold(0.0, f64::max);

    // Each unit kept, with its row of the factor; the last entry of a row is its pivot.
    let mut kept: Vec<(usize, Vec<f64>)> = Vec::new();
    for unit in 0..live {
        let mut row: Vec<f64> = Vec::with_capacity(kept.len() + 1);
        for (other, factor) in &kept {
            let shared: f64 = row.iter().zip(factor).map(|(a, b)| a * b).sum();
            row.push((covariance(unit, *other) - shared) / factor[row.len()]);
        }
        let own = covariance(unit, unit) - row.iter().map(|value| value * value).sum::<f64>();
        if own > (OWN_SHARE * covariance(unit, unit)).max(NOISE_SHARE * largest) {
            row.push(own.sqrt());
            kept.push((unit, row));
        }
    }
    kept.len()
}
