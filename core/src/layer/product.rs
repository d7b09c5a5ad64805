//! A batch of visible rows in whichever form multiplies fastest.

use super::{padded, run_length};
use crate::compute::Compute;
use crate::kernel::{Bits, CACHED_ROWS, Kernel, Lists, PANEL, Strided};

/// The left side of a product. Every form gives the same sums.
#[derive(Clone, Copy)]
pub(crate) enum Operand<'a> {
    /// Mostly zeros.
    Lists { by_row: Lists<'a>, by_column: Lists<'a> },
    /// Samples. `by_column` has each input's rows in whole words.
    Bits { by_row: Bits<'a>, by_column: &'a [u64] },
    /// Dense blocks of 64 inputs, each one row after another.
    Blocks { blocks: &'a [f32], inputs: usize },
}

fn block(blocks: &[f32], rows: usize, inputs: usize, index: usize) -> Strided<'_> {
    let columns = run_length(inputs, index);
    Strided::row_major(&blocks[index * PANEL * rows..], rows, columns, padded(columns))
}

fn multiply_add(
    compute: &Compute<'_>,
    left: Strided<'_>,
    right: &[f32],
    width: usize,
    out: &mut [f32],
) {
    let gemm = compute.gemm.unwrap_or(&compute.kernel);
    gemm.multiply_add(left, &right[..left.columns() * width], width, out);
}

fn fill_rows(out: &mut [f32], row: &[f32]) {
    out.chunks_exact_mut(row.len()).for_each(|out| out.copy_from_slice(row));
}

impl Operand<'_> {
    /// Sets each row of `out` to `bias + row * panel`.
    pub(crate) fn multiply(
        self,
        compute: &Compute<'_>,
        panel: &[f32],
        bias: &[f32],
        out: &mut [f32],
    ) {
        let width = bias.len();
        match self {
            Self::Lists { by_row, .. } => {
                compute.kernel.list_product(by_row, panel, width, Some(bias), out)
            }
            Self::Bits { by_row, .. } => {
                // Each piece of the weights stays in the L1 cache while the whole batch uses it.
                for (index, weights) in panel.chunks(CACHED_ROWS * width).enumerate() {
                    let bits = Bits {
                        words: &by_row.words[CACHED_ROWS / 64 * index * by_row.word_stride..],
                        ..by_row
                    };
                    let start = (index == 0).then_some(bias);
                    let next = panel.chunks(CACHED_ROWS * width).nth(index + 1).unwrap_or_default();
                    compute.kernel.bit_product(bits, [weights, next], width, start, out);
                }
            }
            Self::Blocks { blocks, inputs } => {
                fill_rows(out, bias);
                for (index, weights) in panel.chunks(PANEL * width).enumerate() {
                    let left = block(blocks, out.len() / width, inputs, index);
                    multiply_add(compute, left, weights, width, out);
                }
            }
        }
    }

    /// If these are lists with no columns made, sets `out` to `self^T * tile`, and says so.
    pub(crate) fn scatter(
        self,
        kernel: Kernel,
        tile: &[f32],
        width: usize,
        out: &mut [f32],
    ) -> bool {
        let Self::Lists { by_row, by_column: Lists { indices: [], .. } } = self else {
            return false;
        };
        out.fill(0.0);
        kernel.scatter_product(by_row, tile, width, out);
        true
    }

    /// For each input of a block, sets its row of `out` to `start + column * tile`, or adds the
    /// product if `start` is `None`. `tile` has one row for each row of the batch.
    pub(crate) fn multiply_columns(
        self,
        compute: &Compute<'_>,
        index: usize,
        tile: &[f32],
        width: usize,
        start: Option<&[f32]>,
        out: &mut [f32],
    ) {
        let rows = tile.len() / width;
        match self {
            Self::Lists { by_column, .. } => {
                let lists = Lists { starts: &by_column.starts[index * PANEL..], ..by_column };
                compute.kernel.list_product(lists, tile, width, start, out);
            }
            Self::Bits { by_column, .. } => {
                let row_stride = rows.div_ceil(64);
                let bits = Bits {
                    words: &by_column[index * PANEL * row_stride..],
                    row_stride,
                    word_stride: 1,
                };
                compute.kernel.bit_product(bits, [tile, &[]], width, start, out);
            }
            Self::Blocks { blocks, inputs } => {
                if let Some(start) = start {
                    fill_rows(out, start);
                }
                let left = block(blocks, rows, inputs, index).transposed();
                multiply_add(compute, left, tile, width, out);
            }
        }
    }
}
