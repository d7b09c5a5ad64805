//! The extremes of some numbers, such as a column of a file that is read in blocks.

use super::{Matrix, Storage};

#[derive(Clone, Copy, Debug)]
pub(crate) struct Extent {
    pub(crate) low: f32,
    pub(crate) high: f32,
}

impl Extent {
    pub(crate) const EMPTY: Self = Self { low: f32::MAX, high: f32::MIN };
    const ZERO: Self = Self { low: 0.0, high: 0.0 };

    pub(crate) fn with(self, value: f32) -> Self {
        self.join(Self { low: value, high: value })
    }

    fn join(self, other: Self) -> Self {
        Self { low: self.low.min(other.low), high: self.high.max(other.high) }
    }

    /// The two extremes, unless there were no numbers.
    pub(crate) fn ends(self) -> Option<[f32; 2]> {
        (self.low <= self.high).then_some([self.low, self.high])
    }

    /// That of several columns, and zero.
    pub(crate) fn overall(columns: &[Self]) -> Self {
        columns.iter().copied().fold(Self::ZERO, Self::join)
    }

    /// That of some rows, and zero.
    pub(crate) fn of(matrix: &Matrix, rows: &[u32]) -> Self {
        if let Storage::Bytes(values) = &matrix.storage {
            let mut high = 0;
            for &row in rows {
                let pixels = &values[row as usize * matrix.columns..][..matrix.columns];
                high = pixels.iter().fold(high, |high, &value| value.max(high));
                if high == u8::MAX {
                    break;
                }
            }
            return Self::ZERO.with(high.into());
        }
        let mut extent = Self::ZERO;
        for &row in rows {
            matrix.for_each_stored(row as usize, |_, value| extent = extent.with(value));
        }
        extent
    }

    /// Widens each column's extent to the values that a block stores.
    pub(crate) fn gather(columns: &mut Vec<Self>, block: &Matrix) {
        let width = match &block.storage {
            Storage::Sparse { indices, .. } => {
                indices.iter().max().map_or(0, |&last| last as usize + 1)
            }
            _ => block.columns,
        };
        columns.resize(columns.len().max(width), Self::EMPTY);
        let Storage::Bytes(values) = &block.storage else {
            return (0..block.rows).for_each(|row| {
                block.for_each_stored(row, |at, value| columns[at] = columns[at].with(value));
            });
        };
        // As bytes, sixteen or more are compared at once.
        let (mut lows, mut highs) = (vec![u8::MAX; width], vec![0; width]);
        for row in values.chunks_exact(width) {
            for ((low, high), &value) in lows.iter_mut().zip(&mut highs).zip(row) {
                (*low, *high) = (value.min(*low), value.max(*high));
            }
        }
        for ((column, low), high) in columns.iter_mut().zip(lows).zip(highs) {
            *column = column.with(low.into()).with(high.into());
        }
    }
}
