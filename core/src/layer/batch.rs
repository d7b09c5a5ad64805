//! Preparing a batch once, for all the products of a step.

use super::{Operand, padded};
use crate::compute::Compute;
use crate::error::{Error, Result};
use crate::kernel::{Kernel, Lists, PANEL};
use crate::matrix::Rows;
use crate::rng::Key;
use crate::workspace::{Arena, Capacity};

/// Above this many non-zeros in a hundred, the dense product is faster than skipping zeros.
const DENSE_PERCENT: usize = 40;

struct ListBuffer<'a> {
    starts: &'a mut [u32],
    indices: &'a mut [u32],
    values: &'a mut [f32],
}

impl<'a> ListBuffer<'a> {
    fn carve(arena: &mut Arena<'a>, lists: usize, entries: usize) -> Self {
        Self {
            starts: arena.take(&[lists + 2]),
            indices: arena.take(&[entries]),
            values: arena.take(&[entries]),
        }
    }

    fn lists(&self) -> Lists<'_> {
        Lists { starts: self.starts, indices: self.indices, values: self.values }
    }
}

/// One thread's copy of the batch. Each thread makes its own, which costs less than sharing.
pub(crate) struct BatchBuffer<'a> {
    inputs: usize,
    /// One word: whether `by_row.values` holds dense blocks, not lists. It lies in the workspace
    /// because this struct is carved anew in each phase of a step.
    is_dense: &'a mut [u32],
    by_row: ListBuffer<'a>,
    by_column: ListBuffer<'a>,
}

impl<'a> BatchBuffer<'a> {
    /// Room for `rows` rows, and for their columns if `by_column`.
    pub(crate) fn carve(
        arena: &mut Arena<'a>,
        capacity: Capacity,
        rows: usize,
        by_column: bool,
    ) -> Self {
        let entries = rows.saturating_mul(padded(capacity.row_nonzeros)).saturating_add(PANEL);
        let (columns, column_entries) = if by_column { (capacity.inputs, entries) } else { (0, 0) };
        Self {
            inputs: capacity.inputs,
            is_dense: arena.take(&[1]),
            by_row: ListBuffer::carve(arena, rows, entries),
            by_column: ListBuffer::carve(arena, columns, column_entries),
        }
    }

    /// Refuses a batch that a buffer carved for `capacity` and `most_rows` cannot take.
    pub(crate) fn admit(capacity: Capacity, most_rows: usize, rows: &Rows<'_>) -> Result<()> {
        rows.expect_inputs(capacity.inputs)?;
        if !(1..=most_rows).contains(&rows.len()) {
            return Err(Error::Size {
                what: "rows at most in a batch, and one at least",
                expected: most_rows,
                found: rows.len(),
            });
        }
        if most_rows as u64 * padded(capacity.row_nonzeros) as u64 > u64::from(u32::MAX / 2) {
            return Err(Error::TooLarge);
        }
        if capacity.row_nonzeros < capacity.inputs && rows.longest_row() > capacity.row_nonzeros {
            return Err(Error::Size {
                what: "values at most in a row",
                expected: capacity.row_nonzeros,
                found: rows.longest_row(),
            });
        }
        Ok(())
    }

    pub(crate) fn load(&mut self, compute: &Compute<'_>, rows: &Rows<'_>) {
        let ListBuffer { starts, indices, values } = &mut self.by_row;
        // Dense rows are listed only for the built-in product: a caller's `Gemm` gets them all.
        // Sparse rows are always listed.
        let listed = (rows.is_sparse() || compute.gemm.is_none())
            && compute.kernel.list_rows(
                rows,
                self.inputs * DENSE_PERCENT / 100,
                starts,
                indices,
                values,
            );
        if !listed {
            compute.kernel.block_rows(rows, values);
        }
        self.is_dense[0] = u32::from(!listed);
    }

    /// Zeroes each value of the loaded batch with this chance, and scales up the others. A value's
    /// fate depends only on its row and column, so it is the same in either form of the batch.
    pub(crate) fn drop_out(&mut self, rows: usize, chance: f32, key: Key) {
        let (limit, scale) =
            ((f64::from(chance) * f64::from(u32::MAX)) as u32, 1.0 / (1.0 - chance));
        let ListBuffer { starts, indices, values } = &mut self.by_row;
        let (mut from, mut kept) = (0, 0);
        for row in 0..rows {
            let row_key = key.at(row as u64);
            let factor = |column: u32| if row_key.word(column) < limit { 0.0 } else { scale };
            if self.is_dense[0] == 0 {
                let span = core::mem::replace(&mut from, starts[row + 1] as usize)..from;
                let own = values[span.clone()].iter_mut().zip(&indices[span.clone()]);
                own.for_each(|(value, &column)| *value *= factor(column));
                for at in span {
                    let (column, value) = (indices[at], values[at]);
                    (indices[kept], values[kept]) = (column, value);
                    kept += usize::from(value.to_bits() != 0);
                }
                starts[row + 1] = kept as u32;
                continue;
            }
            for first in (0..self.inputs).step_by(PANEL) {
                let width = padded(self.inputs - first).min(PANEL);
                let part = &mut values[first * rows + row * width..][..width];
                part.iter_mut()
                    .zip(first as u32..)
                    .for_each(|(value, column)| *value *= factor(column));
            }
        }
    }

    /// Readies the loaded batch of `rows` rows for [`Operand::multiply_columns`].
    pub(crate) fn index_columns(&mut self, rows: usize) {
        if self.is_dense[0] != 0 || self.by_column.indices.is_empty() {
            return;
        }
        let (by_row, ListBuffer { starts, indices, values }) =
            (self.by_row.lists(), &mut self.by_column);
        // A counting sort. Column `c` is counted at `c + 2`, so after the running sum `c + 1` holds
        // its start. Filling it moves that on to its end, the start of column `c + 1`.
        starts.fill(0);
        for &column in &by_row.indices[..by_row.starts[rows] as usize] {
            starts[column as usize + 2] += 1;
        }
        let mut total = 0;
        for start in starts.iter_mut() {
            total += *start;
            *start = total;
        }
        let (cursors, values) = (&mut starts[1..], &mut values[..indices.len()]);
        for (row, span) in by_row.starts[..=rows].windows(2).enumerate() {
            let span = span[0] as usize..span[1] as usize;
            for (&column, &value) in by_row.indices[span.clone()].iter().zip(&by_row.values[span]) {
                let at = cursors[column as usize] as usize;
                cursors[column as usize] += 1;
                (indices[at], values[at]) = (row as u32, value);
            }
        }
    }

    /// Sets `sums`, which is padded, to each input's total over the loaded batch.
    pub(crate) fn column_sums(&self, kernel: Kernel, rows: usize, sums: &mut [f32]) {
        sums.fill(0.0);
        let ListBuffer { starts, indices, values } = &self.by_row;
        if self.is_dense[0] != 0 {
            for (sums, block) in sums.chunks_mut(PANEL).zip(values.chunks(PANEL * rows)) {
                kernel.add_rows(&block[..rows * sums.len()], sums);
            }
        } else {
            for (&column, &value) in indices[..starts[rows] as usize].iter().zip(values.iter()) {
                sums[column as usize] += value;
            }
        }
    }

    pub(crate) fn operand(&self) -> Operand<'_> {
        if self.is_dense[0] != 0 {
            Operand::Blocks { blocks: self.by_row.values, inputs: self.inputs }
        } else {
            Operand::Lists { by_row: self.by_row.lists(), by_column: self.by_column.lists() }
        }
    }
}
