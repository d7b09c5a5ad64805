//! Rows to learn from, dense or sparse.

use nrbm_core::{Rows, Targets};

use crate::arguments::{array, sized};
use crate::status::*;

/// Rows to learn from, as inputs in [0, 1]. Zero it, set `size`, then set what applies.
#[repr(C)]
pub struct nrbm_batch {
    /// `sizeof(nrbm_batch)`.
    pub size: usize,
    /// Dense: row after row. Sparse: the stored values.
    pub values: *const f32,
    /// How many there are.
    pub values_len: usize,
    /// Sparse only: row `r` is `starts[r]` up to `starts[r + 1]`, and `starts[0]` is 0.
    pub starts: *const usize,
    /// The rows plus one, or 0 if they are dense.
    pub starts_len: usize,
    /// Sparse only: each value's input, rising within a row.
    pub indices: *const u32,
    /// `values_len`, or 0 if the rows are dense.
    pub indices_len: usize,
    /// For a classifier: each row's class.
    pub labels: *const u32,
    /// The rows, or 0 for other learners.
    pub labels_len: usize,
}

/// A checked `nrbm_batch`.
#[derive(Clone, Copy)]
pub(super) struct Batch<'a> {
    pub(super) rows: Rows<'a>,
    pub(super) values: &'a [f32],
    pub(super) targets: Targets<'a>,
}

impl Batch<'_> {
    /// `None` for a null pointer.
    ///
    /// # Safety
    /// Structs and Lengths: `batch` and its arrays are as long as stated. Pointers: they stay
    /// unchanged only until the C call returns, so the result must not outlive it.
    pub(super) unsafe fn new(
        batch: *const nrbm_batch,
        width: usize,
        classes: usize,
    ) -> Result<Option<Self>> {
        if batch.is_null() {
            return Ok(None);
        }
        // SAFETY: Structs for `batch`, and Lengths for the four arrays that it points to.
        let (values, starts, indices, labels) = unsafe {
            let batch = sized(batch)?;
            (
                array(batch.values, batch.values_len)?,
                array(batch.starts, batch.starts_len)?,
                array(batch.indices, batch.indices_len)?,
                array(batch.labels, batch.labels_len)?,
            )
        };
        let rows = if starts.is_empty() {
            require(indices.is_empty(), NRBM_ERROR_LENGTH)?;
            Rows::dense(values, width)?
        } else {
            Rows::sparse(starts, indices, values, width)?
        };
        require(labels.len() == if classes == 0 { 0 } else { rows.len() }, NRBM_ERROR_LENGTH)?;
        let targets = Targets::classes(labels);
        if classes != 0 {
            targets.check(&rows, classes)?;
        }
        Ok(Some(Self { rows, values, targets }))
    }
}
