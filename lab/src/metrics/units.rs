//! The sampling error of estimates, when rows have weights and a patient may have several.

use std::collections::HashMap;

use super::influence::{LEAST_VARIANCE, Link, NORMAL_975, Variance, student};
use super::{Weights, ratio};
use crate::base::LEAST_PATIENTS;

/// Up to this count, Wilson's interval stops short of 0, and the Poisson bound replaces its end
/// (Brown, Cai and DasGupta, 2001).
const FEW_HITS: f64 = 3.5;
/// With this many events, cross-validated figures vary twice as much as those of a fixed model would.
/// It was set by the simulations of `benches/intervals.py`.
const EVENTS_AT_DOUBLE: f64 = 40.0;
const NORMAL_95: f64 = 1.644_853_626_951_472;

/// Which rows are independent: those of different patients in one pass over a cohort.
#[derive(Clone, Debug)]
pub(crate) struct Units {
    of_row: Vec<usize>,
    row_weights: Option<Vec<f32>>,
    /// Each unit's share of the weight of its pass.
    shares: Vec<f64>,
    passes: f64,
    /// The rows of each fold, which lie one fold after another.
    folds: Vec<usize>,
    /// What variances are multiplied by, for the luck of the training rows.
    inflation: f64,
}

/// A ratio of two weighted sums over rows.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Estimate {
    pub(crate) value: f64,
    pub(crate) variance: Variance,
    /// The rows of the denominator in one pass, and the equal patients that they are worth.
    rows: f64,
    patients: f64,
    inflation: f64,
    /// If rows have weights, the rows on the smaller side of a share.
    fewest_weighted: Option<f64>,
}

/// How many equal parts some unequal ones are worth (Kish, 1965).
fn effective_count(parts: &[f64]) -> f64 {
    let total: f64 = parts.iter().sum();
    ratio(total * total, parts.iter().map(|part| part * part).sum()).unwrap_or(0.0)
}

impl Units {
    /// One pass, with a row for each patient.
    pub(crate) fn independent(rows: usize, weights: Weights<'_>) -> Self {
        Self::numbered((0..rows).collect(), rows, weights, 1)
    }

    /// From each row's pass and patient.
    pub(crate) fn new(
        rows: impl Iterator<Item = (usize, u32)>,
        weights: Weights<'_>,
        passes: usize,
    ) -> Self {
        let mut known = HashMap::new();
        let number = |key| {
            let next = known.len();
            *known.entry(key).or_insert(next)
        };
        let of_row = rows.map(number).collect();
        Self::numbered(of_row, known.len(), weights, passes)
    }

    fn numbered(of_row: Vec<usize>, count: usize, weights: Weights<'_>, passes: usize) -> Self {
        let (mut shares, each) = (vec![0.0; count], passes as f64 / weights.total(of_row.len()));
        of_row.iter().enumerate().for_each(|(row, &unit)| shares[unit] += each * weights.at(row));
        Self {
            of_row,
            row_weights: weights.0.map(<[_]>::to_vec),
            shares,
            passes: passes as f64,
            folds: Vec::new(),
            inflation: 1.0,
        }
    }

    /// For rows that were tested in `folds` of these sizes, by models of each other. `events` is the
    /// number of the cohort's rows in its rarest class.
    ///
    /// The figures then stand for a model of all the rows, which none of them tested.
    pub(crate) fn cross_validated(self, folds: Vec<usize>, events: usize) -> Self {
        Self { folds, inflation: 1.0 + EVENTS_AT_DOUBLE / events.max(1) as f64, ..self }
    }

    /// The variance between the folds' models, as far as their figures differ by more than chance.
    /// A threshold is chosen anew in each fold, and so is the final model's.
    fn variance_between_models(&self, influences: &[f64]) -> f64 {
        let (mut between, mut within, mut rows) = (0.0, 0.0, &self.of_row[..]);
        let mut influences = influences.to_vec();
        for &size in &self.folds {
            let units = rows.split_off(..size).unwrap_or_default().iter();
            let own = units.map(|&unit| std::mem::take(&mut influences[unit]));
            let [sum, squares] =
                own.fold([0.0; 2], |[sum, squares], own| [sum + own, squares + own * own]);
            (between, within) = (between + sum * sum, within + squares);
        }
        self.folds.len() as f64 * (between - within).max(0.0)
    }

    pub(crate) fn passes(&self) -> f64 {
        self.passes
    }

    pub(crate) fn weights(&self) -> Weights<'_> {
        Weights(self.row_weights.as_deref())
    }

    /// The variance of an estimate from all the passes, given each row's influence on it, weight
    /// included. Passes test the same patients again, so it is their mean variance, and is not
    /// divided by their number.
    pub(crate) fn variance(&self, influences: impl Iterator<Item = f64>) -> Variance {
        let mut sums = vec![0.0; self.shares.len()];
        self.of_row.iter().zip(influences).for_each(|(&unit, influence)| sums[unit] += influence);
        self.variance_of_units(&sums)
    }

    fn variance_of_units(&self, influences: &[f64]) -> Variance {
        let (mut sum, mut squares) = (0.0, 0.0);
        for (influence, share) in influences.iter().zip(&self.shares) {
            // A unit pulls the estimate toward itself by its share, and so hides that much of its error.
            let own = influence * influence / (1.0 - share).max(f64::EPSILON);
            (sum, squares) = (sum + own, squares + own * own);
        }
        // Satterthwaite's rule: the more that the units' terms differ, the less sure is their sum.
        let scatter = (squares - sum * sum / influences.len() as f64) * self.passes;
        let most = effective_count(&self.shares) / self.passes - 1.0;
        let freedom = ratio(2.0 * sum * sum, scatter).map_or(most, |own| own.min(most));
        Variance { value: self.inflation * self.passes * sum, freedom }
    }

    /// The ratio of the weighted sums of each row's `[part, whole]`.
    pub(crate) fn ratio(&self, terms: impl Fn(usize) -> [f64; 2]) -> Option<Estimate> {
        self.mean_ratio(1, |_, row| terms(row))
    }

    /// The mean of such ratios, over those of the `classes` for which they are defined.
    pub(crate) fn mean_ratio(
        &self,
        classes: usize,
        terms: impl Fn(usize, usize) -> [f64; 2],
    ) -> Option<Estimate> {
        let [mut influences, mut wholes] = [(); 2].map(|()| vec![0.0; self.shares.len()]);
        let (weights, mut values, mut defined) = (self.weights(), 0.0, 0.0);
        let (mut rows, mut hits) = (0.0, 0.0);
        for class in 0..classes {
            let weighted = |(row, &unit): (usize, &usize)| {
                (unit, terms(class, row).map(|term| term * weights.at(row)))
            };
            let all = || self.of_row.iter().enumerate().map(weighted);
            let [part, whole] =
                all().fold([0.0; 2], |sums, (_, own)| [sums[0] + own[0], sums[1] + own[1]]);
            let Some(value) = ratio(part, whole) else { continue };
            for (unit, own) in all() {
                influences[unit] += (own[0] - value * own[1]) / whole;
                wholes[unit] += own[1];
                (hits, rows) = (hits + f64::from(own[0] > 0.0), rows + f64::from(own[1] > 0.0));
            }
            (values, defined) = (values + value, defined + 1.0);
        }
        influences.iter_mut().for_each(|influence| *influence /= defined);
        let mut variance = self.variance_of_units(&influences);
        variance.value += self.inflation * self.variance_between_models(&influences);
        Some(Estimate {
            value: ratio(values, defined)?,
            variance,
            rows: rows / self.passes,
            inflation: self.inflation,
            patients: effective_count(&wholes) / self.passes,
            fewest_weighted: weights.0.map(|_| f64::min(hits, rows - hits) / self.passes),
        })
    }
}

impl Estimate {
    /// Student's interval about its value.
    pub(crate) fn interval(&self, link: Link) -> Option<[f64; 2]> {
        self.variance.interval(self.value, link)
    }

    /// Wilson's interval for a share, about `centre`, from as many independent rows as would give
    /// this variance, and fewer if the patients are few (Korn and Graubard, 1998). A share of 0 or
    /// 1 shows no variance, and then each patient counts once.
    ///
    /// With weights there is none if a side has few rows, since one heavy row could overturn it.
    pub(crate) fn wilson(&self, centre: f64) -> Option<[f64; 2]> {
        let most = match self.fewest_weighted {
            Some(fewest) if fewest < LEAST_PATIENTS as f64 => return None,
            Some(_) => f64::INFINITY,
            None => self.rows / self.inflation,
        };
        let mut rows = match self.variance.value > LEAST_VARIANCE {
            true => (self.value * (1.0 - self.value) / self.variance.value).min(most),
            false => self.patients / self.inflation,
        };
        if self.patients < self.rows - 0.5 {
            let shrinking = student(self.rows - 1.0).zip(student(self.patients - 1.0));
            rows = shrinking.map_or(1.0, |(all, own)| (rows * (all / own) * (all / own)).max(1.0));
        }
        let lower = |share: f64| {
            let (pull, hits) = (NORMAL_975 * NORMAL_975 / rows, share * rows);
            let reach = (pull * share * (1.0 - share) + pull * pull / 4.0).sqrt();
            let end = (share + pull / 2.0 - reach) / (1.0 + pull);
            // Wilson and Hilferty's form of the Poisson bound.
            let root = (1.0 - 1.0 / (9.0 * hits) - NORMAL_95 / (3.0 * hits.sqrt())).max(0.0);
            if hits < FEW_HITS { end.min(share * root * root * root) } else { end }
                .clamp(0.0, share)
        };
        // A mean of small folds' shares can lie off the share of all their rows, so it spans both.
        Some([lower(centre.min(self.value)), 1.0 - lower(1.0 - centre.max(self.value))])
    }
}
