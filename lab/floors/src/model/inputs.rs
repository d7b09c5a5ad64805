//! Encoded rows.

use std::borrow::Cow;

use nrbm_core::encode::{Column, Encoder, Flags};
use nrbm_core::{Capacity, Rows};

use crate::base::{Result, Storage};

/// Rows of inputs in [0, 1], numbered from 0 in the order that they were asked for.
pub(crate) struct Inputs<'a> {
    /// Bytes stand for their value divided by 255.
    pub(crate) storage: Cow<'a, Storage>,
    pub(super) width: usize,
    /// The row, source column and flags of each unusual value, in order.
    pub(crate) flags: Vec<(u32, u32, Flags)>,
}

impl Inputs<'_> {
    /// Checks every value, so call it once.
    pub(crate) fn rows(&self) -> Result<Rows<'_>> {
        Ok(self.storage.view(self.width)?)
    }

    pub(super) fn is_sparse(&self) -> bool {
        matches!(*self.storage, Storage::Sparse { .. })
    }

    pub(crate) fn storage(&self) -> &Storage {
        &self.storage
    }
}

/// Each input's mean.
pub(crate) fn means(rows: &Rows<'_>) -> Vec<f32> {
    let mut sums = vec![0.0; rows.width()];
    rows.add_column_sums(&mut sums);
    means_of_sums(&sums, rows.len())
}

pub(crate) fn means_of_sums(sums: &[f64], rows: usize) -> Vec<f32> {
    sums.iter().map(|sum| ((sum / rows.max(1) as f64) as f32).min(1.0)).collect()
}

/// What a trainer needs room for, to learn from these rows.
pub(crate) fn capacity(rows: &Rows<'_>, threads: usize) -> Capacity {
    let mut capacity = Capacity::new(rows.width());
    (capacity.row_nonzeros, capacity.threads) = (rows.longest_row(), threads);
    capacity
}

pub(crate) fn columns<'e>(encoder: &'e Encoder<'e>) -> impl Iterator<Item = Column<'e>> {
    (0..encoder.columns()).filter_map(|index| encoder.column(index))
}
