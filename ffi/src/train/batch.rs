//! Rows to learn from, dense or sparse.

use nrbm_core::{Rows, Targets};

use crate::arguments::{array, sized};
use crate::status::*;

/// Rows to learn from: for a trainer, inputs in [0, 1]; for `nrbm_fit`, any numbers. Zero it, set `size`, then set what applies.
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

/// What an `nrbm_batch` points to.
pub(crate) struct Arrays<'a> {
    pub(crate) values: &'a [f32],
    pub(crate) starts: &'a [usize],
    pub(crate) indices: &'a [u32],
    pub(crate) labels: &'a [u32],
}

impl Arrays<'_> {
    /// # Safety
    /// As for [`Batch::new`].
    pub(crate) unsafe fn new(batch: *const nrbm_batch) -> Result<Self> {
        // SAFETY: Structs for `batch`, and Lengths for the four arrays that it points to.
        unsafe {
            let batch = sized(batch)?;
            require(batch.starts_len != 0 || batch.indices_len == 0, NRBM_ERROR_LENGTH)?;
            Ok(Self {
                values: array(batch.values, batch.values_len)?,
                starts: array(batch.starts, batch.starts_len)?,
                indices: array(batch.indices, batch.indices_len)?,
                labels: array(batch.labels, batch.labels_len)?,
            })
        }
    }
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
        let Arrays { values, starts, indices, labels } = unsafe { Arrays::new(batch) }?;
        let rows = if starts.is_empty() {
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
