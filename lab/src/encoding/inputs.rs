//! Encoded rows.

use std::borrow::Cow;

use nrbm_core::encode::Flags;
use nrbm_core::{Capacity, Rows};

use crate::{Result, Storage};

/// Rows of inputs in [0, 1], numbered from 0 in the order that they were asked for.
pub(crate) struct Inputs<'a> {
    /// Bytes stand for their value divided by 255.
    pub(super) storage: Cow<'a, Storage>,
    pub(super) width: usize,
    /// The row, source column and flags of each unusual value, in order.
    pub(crate) flags: Vec<(u32, u32, Flags)>,
}

impl Inputs<'_> {
    /// Checks every value, so call it once.
    pub(crate) fn rows(&self) -> Result<Rows<'_>> {
        Ok(match &*self.storage {
            Storage::Bytes(pixels) => Rows::pixels(pixels, self.width),
            Storage::Floats(values) => Rows::dense(values, self.width),
            Storage::Sparse { starts, indices, values } => {
                Rows::sparse(starts, indices, values, self.width)
            }
        }?)
    }
}

/// Each input's mean.
pub(crate) fn means(rows: &Rows<'_>) -> Vec<f32> {
    let mut sums = vec![0.0; rows.width()];
    rows.add_column_sums(&mut sums);
    sums.iter().map(|sum| ((sum / rows.len().max(1) as f64) as f32).min(1.0)).collect()
}

/// What a trainer needs room for, to learn from these rows.
pub(crate) fn capacity(rows: &Rows<'_>, threads: usize) -> Capacity {
    let mut capacity = Capacity::new(rows.width());
    (capacity.row_nonzeros, capacity.threads) = (rows.longest_row(), threads);
    capacity
}
