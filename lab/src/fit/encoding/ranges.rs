//! The range of each column of a matrix, without its wild values.

use nrbm_core::encode::narrow;

use crate::base::{Bulk, Extent, Matrix, spread};

/// Fences are set from at most so many rows, or from fewer that hold about so many non-zeros.
const ROWS: [usize; 2] = [200, 2000];
const VALUES: f32 = 500_000.0;
/// Among fewer rows, no value can be called wild.
const FEWEST_ROWS: usize = 20;
/// A column needs so many non-zeros for a fence of its own. Others have one at so many times the matrix's peak.
const FEWEST_VALUES: usize = 3;
const PEAKS: f32 = 10.0;

/// What a column's training values are like, leaving out the blank and the wild.
#[derive(Clone, Copy, Debug)]
pub(super) struct ColumnRange {
    pub(super) low: f32,
    pub(super) high: f32,
    /// No value beyond these counts.
    pub(super) fence: [f32; 2],
    /// The non-zeros, and their sum.
    pub(super) count: u32,
    pub(super) sum: f64,
}

impl ColumnRange {
    /// How far above its lowest value a non-zero lies on average.
    pub(super) fn mean_excess(&self) -> f32 {
        (self.sum / f64::from(self.count.max(1)) - f64::from(self.low)) as f32
    }

    fn widen(&mut self, value: f32) -> bool {
        let is_tame = (self.fence[0]..=self.fence[1]).contains(&value);
        if is_tame {
            (self.low, self.high) = (self.low.min(value), self.high.max(value));
        }
        is_tame
    }
}

/// If the rows are a sample, `file` has each column's extent.
pub(super) fn of(
    matrix: &Matrix,
    rows: &[u32],
    bulk: Bulk,
    file: Option<&[Extent]>,
) -> Vec<ColumnRange> {
    let empty = |fence| ColumnRange { low: f32::MAX, high: f32::MIN, fence, count: 0, sum: 0.0 };
    let mut ranges = Vec::from_iter(fences(matrix, rows, bulk).map(empty));
    let mut filled = vec![0; matrix.columns];
    for &row in rows {
        matrix.for_each_stored(row as usize, |column, value| {
            let range = &mut ranges[column];
            if value != 0.0 {
                filled[column] += 1;
                if range.widen(narrow(value.into())) {
                    (range.count, range.sum) = (range.count + 1, range.sum + f64::from(value));
                }
            }
        });
    }
    for (column, range) in ranges.iter_mut().enumerate() {
        let ends = file.and_then(|file| file[column].ends());
        for end in ends.into_iter().flatten().chain((filled[column] < rows.len()).then_some(0.0)) {
            range.widen(narrow(end.into()));
        }
        if range.low > range.high {
            (range.low, range.high) = (0.0, 0.0);
        }
    }
    ranges
}

/// A value is wild if it lies beyond the middle 98% of its column's non-zeros by more than they span.
fn fences(matrix: &Matrix, rows: &[u32], bulk: Bulk) -> impl Iterator<Item = [f32; 2]> {
    let wanted = (VALUES / (bulk.density * matrix.columns as f32).max(1.0)) as usize;
    let sample = spread(rows.len(), wanted.clamp(ROWS[0], ROWS[1]));
    let each = |visit: &mut dyn FnMut(usize, f32)| {
        for &at in &sample {
            matrix.for_each_stored(rows[at as usize] as usize, |column, value| {
                if value.abs() > 0.0 {
                    visit(column, narrow(value.into()));
                }
            });
        }
    };
    // A counting sort puts each column's values together.
    let mut ends = vec![0; matrix.columns + 1];
    each(&mut |column, _| ends[column + 1] += 1);
    (1..ends.len()).for_each(|at| ends[at] += ends[at - 1]);
    let mut values = vec![0.0; ends[matrix.columns]];
    each(&mut |column, value| {
        values[ends[column]] = value;
        ends[column] += 1;
    });
    let (sampled, mut start) = (sample.len(), 0);
    ends.pop();
    ends.into_iter().map(move |end| {
        let own = &mut values[std::mem::replace(&mut start, end)..end];
        if sampled < FEWEST_ROWS || bulk.peak == 0.0 {
            return [f32::MIN, f32::MAX];
        } else if own.len() < FEWEST_VALUES {
            return [-PEAKS * bulk.peak, PEAKS * bulk.peak];
        }
        let (trimmed, count) = (own.len().div_ceil(100), own.len());
        let [mut low, mut high] = [trimmed, count - 1 - trimmed]
            .map(|rank| *own.select_nth_unstable_by(rank, f32::total_cmp).1);
        if count + trimmed < sampled || low == high {
            (low, high) = (low.min(0.0), high.max(0.0));
        }
        [low - (high - low), high + (high - low)]
    })
}
