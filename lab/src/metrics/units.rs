//! The sampling error of ratios and means, when a patient may have several rows.

use std::collections::HashMap;

use super::influence::{LEAST_VARIANCE, NORMAL_975, interval};

/// Which rows are independent: those of different patients in one pass over a cohort.
#[derive(Clone, Debug)]
pub(crate) struct Units {
    of_row: Vec<usize>,
    count: usize,
    passes: f64,
}

/// A ratio of two sums over rows.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Estimate {
    pub(crate) value: f64,
    variance: f64,
    /// The denominator in one pass, and the patients that it comes from.
    whole: f64,
    patients: f64,
}

impl Units {
    /// One pass, with a row for each patient.
    pub(crate) fn independent(rows: usize) -> Self {
        Self { of_row: (0..rows).collect(), count: rows, passes: 1.0 }
    }

    /// From each row's pass and patient.
    pub(crate) fn new(rows: impl Iterator<Item = (usize, u32)>, passes: usize) -> Self {
        let mut known = HashMap::new();
        let number = |key| {
            let next = known.len();
            *known.entry(key).or_insert(next)
        };
        let of_row = rows.map(number).collect();
        Self { of_row, count: known.len(), passes: passes as f64 }
    }

    pub(crate) fn passes(&self) -> f64 {
        self.passes
    }

    /// The variance of an estimate from all the passes, given each row's influence on it. Passes
    /// test the same patients again, so it is their mean variance, and is not divided by their number.
    pub(crate) fn variance(&self, influences: impl Iterator<Item = f64>) -> f64 {
        let mut sums = vec![0.0; self.count];
        self.of_row.iter().zip(influences).for_each(|(&unit, influence)| sums[unit] += influence);
        self.passes * super::influence::variance(sums)
    }

    /// The ratio of the sums of each row's `[part, whole]`.
    pub(crate) fn ratio(&self, terms: impl Fn(usize) -> [f64; 2]) -> Option<Estimate> {
        self.mean_ratio(1, |_, row| terms(row))
    }

    /// The mean of such ratios, over those of the `classes` for which they are defined.
    pub(crate) fn mean_ratio(
        &self,
        classes: usize,
        terms: impl Fn(usize, usize) -> [f64; 2],
    ) -> Option<Estimate> {
        let (mut influences, mut counts) = (vec![0.0; self.count], vec![false; self.count]);
        let (mut values, mut wholes, mut defined) = (0.0, 0.0, 0.0);
        for class in 0..classes {
            let rows =
                || self.of_row.iter().enumerate().map(|(row, &unit)| (unit, terms(class, row)));
            let [part, whole] =
                rows().fold([0.0; 2], |sums, (_, own)| [sums[0] + own[0], sums[1] + own[1]]);
            let Some(value) = super::ratio(part, whole) else { continue };
            for (unit, own) in rows() {
                influences[unit] += (own[0] - value * own[1]) / whole;
                counts[unit] |= own[1] > 0.0;
            }
            (values, wholes, defined) = (values + value, wholes + whole, defined + 1.0);
        }
        Some(Estimate {
            value: super::ratio(values, defined)?,
            variance: self.passes * super::influence::variance(influences) / (defined * defined),
            whole: wholes / self.passes,
            patients: counts.iter().filter(|&&counts| counts).count() as f64 / self.passes,
        })
    }
}

impl Estimate {
    /// The normal interval about `centre`, kept within `limits`.
    pub(crate) fn normal(&self, centre: f64, limits: [f64; 2]) -> Option<[f64; 2]> {
        interval(centre, self.variance, limits)
    }

    /// The interval that is normal in the logarithm.
    pub(crate) fn logarithmic(&self) -> Option<[f64; 2]> {
        let variance = super::ratio(self.variance, self.value * self.value)?;
        let ends = interval(libm::log(self.value), variance, [f64::MIN, f64::MAX])?;
        Some(ends.map(libm::exp))
    }

    /// Wilson's interval for a share, about `centre`, from as many independent rows as would give
    /// this variance. A share of 0 or 1 shows no variance, and then each patient counts once.
    pub(crate) fn wilson(&self, centre: f64) -> [f64; 2] {
        let rows = match self.variance > LEAST_VARIANCE {
            true => (self.value * (1.0 - self.value) / self.variance).min(self.whole),
            false => self.patients,
        };
        let pull = NORMAL_975 * NORMAL_975 / rows;
        let reach = (pull * centre * (1.0 - centre) + pull * pull / 4.0).sqrt();
        let end = |sign: f64| (centre + pull / 2.0 + sign * reach) / (1.0 + pull);
        [end(-1.0).clamp(0.0, centre), end(1.0).clamp(centre, 1.0)]
    }
}
