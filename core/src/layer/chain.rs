//! The downward half of a Gibbs step: from hidden samples to visible ones.

use super::{Operand, Shape, Training, padded, run_length};
use crate::compute::{Compute, Tiles};
use crate::kernel::{Bits, Kernel, PANEL};
use crate::rng::Key;
use crate::workspace::Arena;

/// Up to this many weights (1 MiB) stay in a core's own cache, so prefetching would only cost time.
const CACHED_WEIGHTS: usize = 1 << 18;

/// The states of a batch of Gibbs chains.
pub(crate) struct Chain<'a> {
    /// The most chains, which is the distance between panels of `hidden` and blocks of `visible`.
    pub(crate) capacity: usize,
    /// Each panel's samples, one word a chain.
    pub(crate) hidden: &'a mut [u64],
    sampled: bool,
    visible: &'a mut [u64],
    visible_by_column: &'a mut [u64],
    /// Visible probabilities, kept in place of samples when they are not sampled.
    means: &'a mut [f32],
    /// Each input's total over the chains.
    pub(crate) visible_sums: &'a mut [f32],
}

impl<'a> Chain<'a> {
    pub(crate) fn carve(
        arena: &mut Arena<'a>,
        shape: Shape,
        capacity: usize,
        sampled: bool,
    ) -> Self {
        let (bit_blocks, mean_columns) =
            if sampled { (shape.blocks(), 0) } else { (0, padded(shape.inputs)) };
        Self {
            capacity,
            hidden: arena.zeros(&[shape.panels(), capacity]),
            sampled,
            visible: arena.take(&[bit_blocks, capacity]),
            visible_by_column: arena.take(&[bit_blocks, PANEL, capacity.div_ceil(64)]),
            means: arena.take(&[mean_columns, capacity]),
            visible_sums: arena.zeros(&[padded(shape.inputs)]),
        }
    }

    /// The visible states, and the hidden ones for writing.
    pub(crate) fn states(&mut self, inputs: usize) -> (Operand<'_>, Tiles<'_, u64>) {
        let visible = if self.sampled {
            let by_row = Bits { words: self.visible, row_stride: 1, word_stride: self.capacity };
            Operand::Bits { by_row, by_column: self.visible_by_column }
        } else {
            Operand::Blocks { blocks: self.means, inputs }
        };
        (visible, Tiles::new(self.hidden, self.capacity))
    }

    /// Moves the first `rows` chains from their hidden states to visible ones.
    pub(crate) fn hidden_to_visible(
        &mut self,
        compute: &Compute<'_>,
        training: &mut Training<'_>,
        rows: usize,
        key: Key,
    ) {
        let (shape, kernel, layout) = (training.shape, compute.kernel, training.layout);
        let weights = &training.parameters[..shape.weight_count()];
        let visible_bias = &training.parameters[shape.weight_count() + padded(shape.units)..];
        let (capacity, sampled, words) = (self.capacity, self.sampled, rows.div_ceil(64));
        let hidden = (&*self.hidden, capacity);
        let buffers = (
            Tiles::new(self.visible, capacity),
            Tiles::new(self.visible_by_column, PANEL * words),
            Tiles::new(self.means, PANEL * rows),
            Tiles::new(self.visible_sums, PANEL),
        );
        let scratch = Tiles::new(training.scratch, training.scratch_size);
        compute.divide(
            shape.blocks(),
            buffers,
            scratch,
            |blocks, (mut visible, mut by_column, mut means, mut sums), scratch| {
                let scratch = layout.carve(&mut Arena::new(scratch));
                for block in blocks {
                    let (inputs, sums) = (run_length(shape.inputs, block), sums.next_tile());
                    let width = padded(inputs);
                    let tile = &mut (if sampled { &mut *scratch.tile } else { means.next_tile() })
                        [..rows * width];
                    let bias = &visible_bias[block * PANEL..][..width];
                    visible_logits(
                        kernel,
                        (shape, weights),
                        block,
                        hidden,
                        bias,
                        scratch.square,
                        tile,
                    );
                    if sampled {
                        let samples = &mut visible.next_tile()[..rows];
                        let lanes = key.at(block as u64).lanes();
                        kernel.sigmoid_and_draw(tile, width, inputs, &lanes, samples);
                        let by_column = by_column.next_tile();
                        kernel.bits_by_column(samples, by_column);
                        kernel.count_bits(by_column, words, sums);
                    } else {
                        kernel.sigmoid(tile);
                        sums.fill(0.0);
                        kernel.add_rows(tile, sums);
                    }
                }
            },
        );
    }
}

/// Sets each row of `out` to `bias + h W^T` for one block of inputs. The weights are transposed 64
/// by 64 at a time, so that each transposed square is still in the L1 cache when it is used.
pub(crate) fn visible_logits(
    kernel: Kernel,
    (shape, weights): (Shape, &[f32]),
    block: usize,
    (hidden, panel_stride): (&[u64], usize),
    bias: &[f32],
    square: &mut [f32],
    out: &mut [f32],
) {
    let inputs = run_length(shape.inputs, block);
    let square_of = |block: usize, panel: usize| {
        let mut squares = shape.panel(weights, panel).chunks(PANEL * shape.panel_width(panel));
        squares.nth(block).unwrap_or_default()
    };
    for panel in 0..shape.panels() {
        let units = shape.panel_width(panel);
        let square = &mut square[..units * bias.len()];
        kernel.transpose(square_of(block, panel), inputs, units, square, bias.len());
        let next = square_of(block + (panel + 1) / shape.panels(), (panel + 1) % shape.panels());
        let next = if shape.weight_count() > CACHED_WEIGHTS { next } else { &[] };
        let bits = Bits { words: &hidden[panel * panel_stride..], row_stride: 1, word_stride: 0 };
        kernel.bit_product(bits, [square, next], bias.len(), (panel == 0).then_some(bias), out);
    }
}
