//! The training rows, copied in whichever form multiplies fastest. Both forms give the same sums.

use core::ops::Range;

use crate::compute::Compute;
use crate::error::{Error, Result};
use crate::kernel::{Lists, Strided};
use crate::matrix::Rows;
use crate::workspace::Arena;

/// Above this many non-zeros in a hundred, the dense product is faster than skipping zeros.
const DENSE_PERCENT: u64 = 40;
/// Products go along a line in stretches of this many values, so that the matching rows of the
/// other side's panel stay in cache.
pub(super) const STRETCH: usize = 1024;

/// What decides the size of the copy.
#[derive(Clone, Copy)]
pub(super) struct Extent {
    pub(super) rows: usize,
    pub(super) inputs: usize,
    /// The number of non-zeros, if they are to be listed.
    listed: Option<usize>,
}

impl Extent {
    pub(super) fn of(rows: &Rows<'_>) -> Result<Self> {
        rows.expect_inputs(rows.width())?;
        let nonzeros = rows.training_nonzeros()?;
        let sparse = nonzeros * 100 <= rows.len() as u64 * rows.width() as u64 * DENSE_PERCENT;
        let listed = sparse.then(|| u32::try_from(nonzeros).map(|count| count as usize));
        let listed = listed.transpose().map_err(|_| Error::TooLarge)?;
        Ok(Self { rows: rows.len(), inputs: rows.width(), listed })
    }
}

/// The matrix or its transpose, as a list for each stretch of each line.
struct Stretches<'w> {
    lines: usize,
    starts: &'w mut [u32],
    indices: &'w mut [u32],
    values: &'w mut [f32],
}

impl<'w> Stretches<'w> {
    fn carve(arena: &mut Arena<'w>, lines: usize, length: usize, entries: usize) -> Self {
        Self {
            lines,
            starts: arena
                .zeros(&[length.div_ceil(STRETCH).saturating_mul(lines).saturating_add(2)]),
            indices: arena.take(&[entries]),
            values: arena.take(&[entries]),
        }
    }

    // These three are a counting sort. List `n` is counted at `n + 2`, so after the running sum
    // `n + 1` holds its start. Filling it moves that on to its end, the start of list `n + 1`.
    fn count(&mut self, line: usize, index: usize) {
        self.starts[index / STRETCH * self.lines + line + 2] += 1;
    }

    fn accumulate(&mut self) {
        (1..self.starts.len()).for_each(|at| self.starts[at] += self.starts[at - 1]);
    }

    fn place(&mut self, line: usize, index: usize, value: f32) {
        let cursor = &mut self.starts[index / STRETCH * self.lines + line + 1];
        self.indices[*cursor as usize] = (index % STRETCH) as u32;
        self.values[*cursor as usize] = value;
        *cursor += 1;
    }
}

/// Which way the matrix is read: a line is a row, or it is an input's column.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Lines {
    Rows,
    Inputs,
}

pub(super) struct Data<'w> {
    inputs: usize,
    dense: &'w mut [f32],
    lists: Option<[Stretches<'w>; 2]>,
    /// The sum of the squared values.
    pub(super) energy: f64,
}

impl<'w> Data<'w> {
    pub(super) fn carve(arena: &mut Arena<'w>, Extent { rows, inputs, listed }: Extent) -> Self {
        Self {
            inputs,
            dense: arena.take(&[usize::from(listed.is_none()), rows, inputs]),
            lists: listed.map(|entries| {
                [(rows, inputs), (inputs, rows)]
                    .map(|(lines, length)| Stretches::carve(arena, lines, length, entries))
            }),
            energy: 0.0,
        }
    }

    pub(super) fn load(&mut self, rows: &Rows<'_>) {
        let square = |value: f32| f64::from(value) * f64::from(value);
        let Some([by_row, by_input]) = &mut self.lists else {
            for (row, out) in self.dense.chunks_exact_mut(self.inputs).enumerate() {
                rows.copy_row(row, out);
            }
            self.energy = self.dense.iter().copied().map(square).sum();
            return;
        };
        for row in 0..rows.len() {
            rows.for_each_nonzero(row, |input, _| {
                by_row.count(row, input);
                by_input.count(input, row);
            });
        }
        by_row.accumulate();
        by_input.accumulate();
        for row in 0..rows.len() {
            rows.for_each_nonzero(row, |input, value| {
                by_row.place(row, input, value);
                by_input.place(input, row, value);
                self.energy += square(value);
            });
        }
    }

    /// Adds to `out` the product of some lines with one stretch of a panel.
    pub(super) fn multiply_add(
        &self,
        compute: &Compute<'_>,
        (way, lines): (Lines, Range<usize>),
        (stretch, panel): (usize, &[f32]),
        width: usize,
        out: &mut [f32],
    ) {
        let out = &mut out[..lines.len() * width];
        if let Some(lists) = &self.lists {
            let Stretches { lines: count, starts, indices, values } = &lists[way as usize];
            let lists = Lists { starts: &starts[stretch * count + lines.start..], indices, values };
            return compute.kernel.list_product(lists, panel, width, None, out);
        }
        let along = stretch * STRETCH..stretch * STRETCH + panel.len() / width;
        let block = |rows: Range<usize>, inputs: Range<usize>| {
            let values = &self.dense[rows.start * self.inputs + inputs.start..];
            Strided::row_major(values, rows.len(), inputs.len(), self.inputs)
        };
        let left = match way {
            Lines::Rows => block(lines, along),
            Lines::Inputs => block(along, lines).transposed(),
        };
        compute.gemm.unwrap_or(&compute.kernel).multiply_add(left, panel, width, out);
    }
}
