//! What acting at each of several thresholds would do.

use serde::Serialize;

use super::{Scores, Units};

const USUAL: [f64; 10] = [0.05, 0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9];
/// For an outcome rarer than `RARE`.
const LOW: [f64; 2] = [0.01, 0.02];
const RARE: f64 = 0.1;

/// The measures at one threshold, each with its 95% interval.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct OperatingPoint {
    /// The probability from which a row is called positive.
    pub threshold: f64,
    /// The share of rows that are.
    pub flagged: Option<f64>,
    /// Its interval.
    pub flagged_interval: Option<[f64; 2]>,
    /// The share of positive rows called positive.
    pub sensitivity: Option<f64>,
    /// Its interval.
    pub sensitivity_interval: Option<[f64; 2]>,
    /// The share of negative rows called negative.
    pub specificity: Option<f64>,
    /// Its interval.
    pub specificity_interval: Option<[f64; 2]>,
    /// The share of positive calls that were right.
    pub ppv: Option<f64>,
    /// Its interval.
    pub ppv_interval: Option<[f64; 2]>,
    /// The share of negative calls that were right.
    pub npv: Option<f64>,
    /// Its interval.
    pub npv_interval: Option<[f64; 2]>,
    /// See [`Scores::net_benefit`].
    pub net_benefit: Option<f64>,
    /// Its interval.
    pub net_benefit_interval: Option<[f64; 2]>,
    /// The net benefit of calling every row positive.
    pub net_benefit_of_all: Option<f64>,
}

impl Scores<'_> {
    /// The usual thresholds and a model's `own`, rising.
    pub(crate) fn operating_points(&self, own: Option<f64>, units: &Units) -> Vec<OperatingPoint> {
        let is_rare = self.positives < RARE * (self.positives + self.negatives);
        let mut all: Vec<f64> =
            LOW.into_iter().filter(|_| is_rare).chain(USUAL).chain(own).collect();
        all.sort_by(f64::total_cmp);
        all.dedup_by_key(|threshold| *threshold as f32);
        all.into_iter().map(|threshold| self.operating_point(threshold, units)).collect()
    }

    pub(crate) fn operating_point(&self, threshold: f64, units: &Units) -> OperatingPoint {
        let row = |row: usize| (self.probabilities[row] >= threshold as f32, self.labels[row]);
        let share = |terms: fn(bool, bool) -> [bool; 2]| {
            let estimate = units.ratio(|at| terms(row(at).0, row(at).1).map(f64::from));
            (estimate.map(|own| own.value), estimate.and_then(|own| own.wilson(own.value)))
        };
        let (flagged, flagged_interval) = share(|called, _| [called, true]);
        let (sensitivity, sensitivity_interval) = share(|called, is| [called && is, is]);
        let (specificity, specificity_interval) = share(|called, is| [!called && !is, !is]);
        let (ppv, ppv_interval) = share(|called, is| [called && is, called]);
        let (npv, npv_interval) = share(|called, is| [!called && !is, !called]);
        let odds = super::ratio(threshold, 1.0 - threshold);
        let found = share(|called, is| [called && is, true]);
        let alarms = share(|called, is| [called && !is, true]);
        let benefit = || Some(difference(found.0.zip(found.1)?, alarms.0.zip(alarms.1)?, odds?));
        let total = self.positives + self.negatives;
        OperatingPoint {
            threshold,
            flagged,
            // With weights, a few heavy rows of either class could overturn it.
            flagged_interval: sensitivity_interval.and(specificity_interval).and(flagged_interval),
            sensitivity,
            sensitivity_interval,
            specificity,
            specificity_interval,
            ppv,
            ppv_interval,
            npv,
            npv_interval,
            net_benefit: self.net_benefit(threshold),
            net_benefit_interval: benefit(),
            net_benefit_of_all: odds
                .and_then(|odds| super::ratio(self.positives - odds * self.negatives, total)),
        }
    }
}

/// The interval of one share less a `multiple` of another that has none of its rows, recovered from
/// the shares' own intervals (Zou and Donner, 2008). It holds even if one of them is 0.
fn difference(
    (one, ends): (f64, [f64; 2]),
    (other, others): (f64, [f64; 2]),
    multiple: f64,
) -> [f64; 2] {
    let opposition = super::ratio(one * other, (1.0 - one) * (1.0 - other)).unwrap_or(0.0).sqrt();
    let reach = |end: usize| {
        let (own, theirs) = ((ends[end] - one).abs(), multiple * (others[1 - end] - other).abs());
        (own * own + theirs * theirs + 2.0 * opposition * own * theirs).sqrt()
    };
    [one - multiple * other - reach(0), one - multiple * other + reach(1)]
}
