//! Choosing how a matrix is scaled. It goes by the bulk of the values, however they are stored.

use std::cell::OnceCell;

use nrbm_core::encode::{Scaling, narrow};

use super::preference::{Preference, WIDE};
use super::ranges::{self, ColumnRange};
use crate::base::{Bulk, Extent, Matrix, Storage};

/// Values from 0 to 1, and 8-bit pictures, are taken as they are only if rows' peaks reach this share of the top.
const LEAST_PEAK: [f32; 2] = [0.75, 0.25];
/// Counts have a tail: their peaks are so many times the usual one. If that is large, the tail is longer.
const COUNT_TAIL: f32 = 2.5;
const LARGE_COUNTS: [f32; 2] = [100.0, 30.0];
/// A row's total is a depth only if it is shared among as many columns as this, in effect.
const FEWEST_SHARERS: f64 = 5.0;
/// Below this density, counts say little more than whether they are zero.
const SPARSE: f32 = 0.25;
/// A column is skewed if its usual non-zero lies in the lowest part in so many of its range.
const SKEW: f32 = 5.0;
/// On a scale that saturates, a value is one half at so many times its column's mean non-zero.
const HALF: f32 = 2.0;

/// A matrix's training rows.
pub(super) struct Survey<'a> {
    matrix: &'a Matrix,
    rows: &'a [u32],
    /// Each column's extent, if the rows are a sample.
    file: Option<&'a [Extent]>,
    bulk: Bulk,
    ranges: OnceCell<Vec<ColumnRange>>,
}

impl<'a> Survey<'a> {
    pub(super) fn new(matrix: &'a Matrix, rows: &'a [u32], file: Option<&'a [Extent]>) -> Self {
        Self { matrix, rows, file, bulk: Bulk::of(matrix, Some(rows)), ranges: OnceCell::new() }
    }

    fn ranges(&self) -> &[ColumnRange] {
        self.ranges.get_or_init(|| ranges::of(self.matrix, self.rows, self.bulk, self.file))
    }

    /// Whether every value but the wild ones is from 0 to `top`.
    fn lies_within(&self, top: f32) -> bool {
        let is_within = |low: f32, high: f32| low >= 0.0 && high <= top;
        // The extremes take less work than the ranges, and usually settle it.
        let extent =
            || self.file.map_or_else(|| Extent::of(self.matrix, self.rows), Extent::overall);
        self.bulk.peak <= top
            && (extent().ends().is_none_or(|[low, high]| is_within(low, high))
                || self.ranges().iter().all(|own| is_within(own.low, own.high)))
    }

    /// The scaling that the values suggest, among the straight ones and these `curves`.
    pub(super) fn scaling(&self, curves: &[Scaling]) -> Scaling {
        let Self { matrix, bulk, .. } = *self;
        let (is_picture, is_wide) = (matrix.image.is_some(), matrix.columns >= WIDE);
        let is_bytes = matches!(matrix.storage, Storage::Bytes(_));
        let is_file = is_picture && matrix.files.is_some();
        if !is_file
            && (curves.is_empty() || bulk.peak >= LEAST_PEAK[0] || bulk.peak == 0.0)
            && self.lies_within(1.0)
        {
            return Scaling::Unit;
        } else if is_picture && is_bytes && bulk.peak >= LEAST_PEAK[1] * 255.0
            || (is_picture || is_wide) && !is_file && bulk.is_pixels() && self.lies_within(255.0)
        {
            return Scaling::Pixels;
        } else if is_picture {
            return Scaling::Range;
        }
        let are_tallies =
            is_wide && bulk.is_whole && self.ranges().iter().all(|own| own.low >= 0.0);
        let tail = if bulk.middle > LARGE_COUNTS[0] { LARGE_COUNTS[1] } else { COUNT_TAIL };
        // On a bounded scale, such as a rating, the top value is a common one.
        let are_counts = are_tallies
            && bulk.peak >= tail * bulk.middle
            && bulk.bright < bulk.peak
            && self.sharers() >= FEWEST_SHARERS;
        if are_counts && curves.contains(&Scaling::Counts) {
            Scaling::Counts
        } else if bulk.density < SPARSE
            && (are_counts || are_tallies && bulk.middle == 1.0 && bulk.peak <= 2.0)
            // Blanks are to be filled with counts, so their sizes must be kept.
            && !matrix.has_blanks()
        {
            Scaling::Presence
        } else if curves.contains(&Scaling::Saturating) && self.is_skewed() {
            Scaling::Saturating
        } else {
            Scaling::Range
        }
    }

    /// The number of equal columns among which the total would be as evenly shared.
    fn sharers(&self) -> f64 {
        let sum = |power| self.ranges().iter().map(|own| own.sum.powi(power)).sum::<f64>();
        sum(1).powi(2) / sum(2)
    }

    /// Whether a straight scale would leave most non-zeros near 0.
    fn is_skewed(&self) -> bool {
        let is_skewed = |own: &&ColumnRange| SKEW * own.mean_excess() < own.high - own.low;
        let count = |ranges: &mut dyn Iterator<Item = &ColumnRange>| {
            ranges.map(|own| u64::from(own.count)).sum::<u64>()
        };
        2 * count(&mut self.ranges().iter().filter(is_skewed)) > count(&mut self.ranges().iter())
    }

    /// The columns that hold anything but zeros, if most do not.
    pub(super) fn filled_columns(&self) -> Option<Vec<u32>> {
        let mut is_filled = vec![false; self.matrix.columns];
        for &row in self.rows {
            self.matrix
                .for_each_stored(row as usize, |column, value| is_filled[column] |= value != 0.0);
        }
        for (is_filled, extent) in is_filled.iter_mut().zip(self.file.unwrap_or_default()) {
            *is_filled |= extent.ends().is_some_and(|ends| ends != [0.0; 2]);
        }
        let filled = Vec::from_iter((0..).zip(is_filled).filter(|own| own.1).map(|own| own.0));
        (2 * filled.len() < self.matrix.columns).then_some(filled)
    }

    /// What the encoder stores for each column, and for counts their usual depth among the columns `kept`.
    pub(super) fn numbers(
        &self,
        scaling: Scaling,
        kept: &[u32],
        preference: Preference<'_>,
    ) -> (Vec<[f32; 2]>, Option<f32>) {
        match scaling {
            Scaling::Range if self.matrix.image.is_some() => {
                (vec![self.shared_range(); self.matrix.columns], None)
            }
            Scaling::Range => {
                let low = |own: &ColumnRange| {
                    if preference.keeps_zero { own.low.min(0.0) } else { own.low }
                };
                (self.ranges().iter().map(|own| [low(own), own.high]).collect(), None)
            }
            Scaling::Saturating => (
                self.ranges()
                    .iter()
                    .map(|own| self.half_range(own.low, own.mean_excess()))
                    .collect(),
                None,
            ),
            Scaling::Counts => self.of_counts(kept),
            _ => (Vec::new(), None),
        }
    }

    /// From `low` to the value that is one half. A column that never rises takes the matrix's usual size.
    fn half_range(&self, low: f32, mean_excess: f32) -> [f32; 2] {
        let excess = if mean_excess > 0.0 { mean_excess } else { self.bulk.middle };
        [low, narrow(f64::from(low) + f64::from(HALF) * f64::from(excess))]
    }

    /// One range for all the pixels of a picture. Up to a hundredth of them may be hot, or dead.
    fn shared_range(&self) -> [f32; 2] {
        let ends = |end: fn(&ColumnRange) -> f32| {
            let mut ends = Vec::from_iter(self.ranges().iter().map(end));
            ends.sort_unstable_by(|a, b| b.total_cmp(a));
            ends
        };
        let (highs, lows) = (ends(|own| own.high), ends(|own| -own.low));
        let trimmed = (highs.len() / 100).max(usize::from(highs.len() >= 16));
        let span = highs[trimmed] + lows[trimmed];
        let tame = |ends: &[f32]| {
            ends.iter()
                .copied()
                .find(|&end| span <= 0.0 || end <= ends[trimmed] + span)
                .unwrap_or_default()
        };
        [0.0 - tame(&lows), tame(&highs)]
    }

    fn of_counts(&self, kept: &[u32]) -> (Vec<[f32; 2]>, Option<f32>) {
        let Self { matrix, rows, .. } = *self;
        let mut is_kept = vec![kept.is_empty(); matrix.columns];
        kept.iter().for_each(|&column| is_kept[column as usize] = true);
        let depth = |&row: &u32| {
            let mut depth = 0.0;
            matrix.for_each_stored(row as usize, |column, count| {
                depth += if is_kept[column] { count.max(0.0) } else { 0.0 }
            });
            depth
        };
        let depths = Vec::from_iter(rows.iter().map(depth));
        let mut sorted = Vec::from_iter(depths.iter().copied().filter(|&depth| depth > 0.0));
        sorted.sort_unstable_by(f32::total_cmp);
        let usual = sorted.get(sorted.len() / 2).map_or(1.0, |&depth| narrow(depth.into()));
        let (ranges, mut totals) = (self.ranges(), vec![(0.0, 0); matrix.columns]);
        for (&row, depth) in rows.iter().zip(depths) {
            matrix.for_each_stored(row as usize, |column, count| {
                if count > 0.0 && is_kept[column] {
                    let (sum, cells) = &mut totals[column];
                    *sum += f64::from((count * usual / depth).min(ranges[column].fence[1]));
                    *cells += 1;
                }
            });
        }
        let range =
            |(sum, cells): (f64, u32)| self.half_range(0.0, (sum / f64::from(cells.max(1))) as f32);
        (totals.into_iter().map(range).collect(), Some(usual))
    }
}
