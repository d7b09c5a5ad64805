//! The phases that go block by block: reading the batch, going down, and summing upwards.

use super::memory::{DENSE_GRADIENT, FORM, FRACTIONS, Layout, Upward};
use super::{Integer, SEGMENT_BLOCKS, Step, tiles};
use crate::compute::Tiles;
use crate::kernel::integer::{Ahead, Blocks, Draw, Factors, Pairs};
use crate::kernel::{Bits, Kernel};
use crate::matrix::Rows;
use crate::plain::{cast, cast_mut};
use crate::rng::Key;
use crate::workspace::Arena;

/// Above so many non-zeros in a hundred, a dense product is the faster: for the gradient, and for
/// fractions going up.
const DENSE_GRADIENT_PERCENT: usize = 35;
const DENSE_UP_PERCENT: usize = 45;
/// A listed fraction times a weight is rounded, and the errors lean the same way when weights are
/// tiny. So rows with more fractions than this take the dense product, which is exact, unless they
/// are too sparse for it to be affordable.
const MOST_LISTED: usize = 600;
const AFFORDABLE_PERCENT: usize = 10;

/// One block's visible states.
#[derive(Clone, Copy)]
enum States<'a> {
    /// Where the non-zeros are, and unless they are all 1, their tile and its width.
    Listed(&'a [u64], Option<(&'a [i16], usize)>),
    Dense(&'a [i16], usize),
}

/// A block's weights, and those that will be needed after them.
#[derive(Clone, Copy)]
struct Weights<'a> {
    block: usize,
    words: &'a [i16],
    next: Ahead,
}

impl<'a> Weights<'a> {
    /// A wide panel's rows, and what follows them.
    fn panel(self, layout: Layout, panel: usize) -> (&'a [i16], Ahead) {
        let rows = |panel| {
            &self.words[layout.panel_rows(panel, layout.block_width(self.block), layout.height)]
        };
        (
            rows(panel),
            if panel + 1 < layout.panels() { Ahead::of(rows(panel + 1)) } else { self.next },
        )
    }
}

impl Upward<'_> {
    fn clear(&mut self, layout: Layout, rows: usize) {
        (0..layout.panels())
            .for_each(|panel| self.sums[layout.panel_rows(panel, rows, layout.batch)].fill(0));
    }

    fn add(
        &mut self,
        kernel: Kernel,
        layout: Layout,
        rows: usize,
        states: States<'_>,
        weights: Weights<'_>,
        square: &mut [i16],
    ) {
        let inputs = layout.inputs_of(weights.block).len();
        if let States::Listed(words, _) = states {
            let bits = Bits { words, row_stride: 1, word_stride: layout.batch };
            self.lists.fill(kernel, 0, bits, [rows, inputs]);
        }
        for panel in 0..layout.panels() {
            let (width, place) =
                (layout.panel_width(panel), layout.panel_rows(panel, rows, layout.batch));
            let (table, ahead) = weights.panel(layout, panel);
            match states {
                States::Listed(_, tile) => {
                    let factors =
                        tile.map(|(words, stride)| Factors { words, strides: [stride, 1] });
                    let start = (!self.has_words).then_some(&super::learn::ZEROS[..]);
                    kernel.sum_listed(
                        self.lists.get(0),
                        factors,
                        (table, width),
                        start,
                        &mut self.words[place],
                        ahead,
                    );
                }
                States::Dense(tile, stride) => {
                    let right = cast_mut(square);
                    kernel.pair_weights(table, width, right);
                    let (depth, columns) = (inputs.div_ceil(2), layout.units_of(panel).len());
                    let pairs = Pairs {
                        left: cast(tile),
                        strides: [stride / 2, 1],
                        right,
                        depth,
                        width,
                        columns,
                    };
                    kernel.add_dense(pairs, &mut self.sums[place], ahead);
                }
            }
        }
        self.has_words |= matches!(states, States::Listed(..));
        if (weights.block + 1).is_multiple_of(SEGMENT_BLOCKS) {
            self.widen(kernel, layout, rows);
        }
    }

    fn widen(&mut self, kernel: Kernel, layout: Layout, rows: usize) {
        if core::mem::take(&mut self.has_words) {
            for place in
                (0..layout.panels()).map(|panel| layout.panel_rows(panel, rows, layout.batch))
            {
                kernel.add_widened(&self.words[place.clone()], &mut self.sums[place]);
            }
        }
    }
}

/// The first weights in the regions that are left.
fn first_weights(layout: Layout, regions: &[u8]) -> Ahead {
    Ahead::of(&regions[..regions.len().min(2 * layout.height * layout.panel_width(0))])
}

impl Integer<'_> {
    /// Reads the batch, and sums it upwards.
    pub(super) fn see_data(&mut self, Step { compute, rows, .. }: Step<'_>, batch: &Rows<'_>) {
        let (layout, kernel, stride) =
            (self.layout, compute.kernel, self.layout.batch * self.layout.height);
        let (height, buffers) =
            (layout.height, (Tiles::new(self.data, stride), tiles(&mut self.blocks)));
        compute.divide(
            layout.blocks(),
            buffers,
            tiles(&mut self.scratch),
            |blocks, (data, mut regions), scratch| {
                let (mut scratch, data) =
                    (layout.scratch(&mut Arena::new(scratch)), data.into_rest());
                kernel.gather_words(
                    batch,
                    Blocks { words: data, first: blocks.start * height, height, stride },
                );
                scratch.up.clear(layout, rows);
                for (block, tile) in blocks.zip(data.chunks_exact(stride)) {
                    let (own, tile) = (
                        layout.block(&mut Arena::new(regions.next_tile())),
                        &tile[..rows * height],
                    );
                    let (nonzeros, has_fractions) =
                        kernel.mark_nonzeros(tile, height, own.data_bits, layout.batch);
                    let percent = (nonzeros as u64 * 100
                        / (rows * layout.inputs_of(block).len()) as u64)
                        as usize;
                    let is_long = percent > AFFORDABLE_PERCENT
                        && percent * layout.shape.inputs > 100 * MOST_LISTED;
                    let is_dense = percent > DENSE_GRADIENT_PERCENT || !layout.samples_visible;
                    own.summary[FORM] =
                        u32::from(has_fractions) * FRACTIONS + u32::from(is_dense) * DENSE_GRADIENT;

                    let states = if has_fractions && (percent > DENSE_UP_PERCENT || is_long) {
                        States::Dense(tile, height)
                    } else {
                        States::Listed(own.data_bits, has_fractions.then_some((tile, height)))
                    };
                    let weights = Weights {
                        block,
                        words: own.weights,
                        next: first_weights(layout, regions.rest()),
                    };
                    scratch.up.add(kernel, layout, rows, states, weights, scratch.square);
                }
                scratch.up.widen(kernel, layout, rows);
            },
        );
    }

    /// Moves the chains from their hidden samples to visible states, and sums those upwards while
    /// each block's weights are still in the cache.
    pub(super) fn dream(
        &mut self,
        Step { compute, chains, shift, .. }: Step<'_>,
        samples: &[u64],
        key: Key,
    ) {
        let (layout, kernel) = (self.layout, compute.kernel);
        compute.divide(
            layout.blocks(),
            tiles(&mut self.blocks),
            tiles(&mut self.scratch),
            |blocks, mut regions, scratch| {
                let mut scratch = layout.scratch(&mut Arena::new(scratch));
                for panel in 0..layout.panels() {
                    let bits = Bits {
                        words: &samples[2 * panel * layout.batch..],
                        row_stride: 1,
                        word_stride: layout.batch,
                    };
                    scratch.hidden_lists.fill(
                        kernel,
                        panel,
                        bits,
                        [chains, layout.units_of(panel).len()],
                    );
                }
                scratch.up.clear(layout, chains);
                for block in blocks {
                    let (own, width) = (
                        layout.block(&mut Arena::new(regions.next_tile())),
                        layout.block_width(block),
                    );
                    let weights = Weights {
                        block,
                        words: own.weights,
                        next: first_weights(layout, regions.rest()),
                    };
                    let in_tile = own.summary[FORM] & DENSE_GRADIENT != 0;
                    let tile = &mut (if in_tile { own.model } else { &mut *scratch.tile })
                        [..chains * width];
                    for panel in 0..layout.panels() {
                        let (table, ahead) = weights.panel(layout, panel);
                        let square = &mut scratch.square[..table.len()];
                        kernel.transpose_words(table, layout.panel_width(panel), square);
                        let start = (panel == 0).then_some(&*own.visible_bias);
                        kernel.sum_listed(
                            scratch.hidden_lists.get(panel),
                            None,
                            (square, width),
                            start,
                            tile,
                            ahead,
                        );
                    }
                    let states = if layout.samples_visible {
                        let draw = Draw {
                            key: key.at(block as u64),
                            samples: own.model_bits,
                            stride: layout.batch,
                            in_tile,
                        };
                        kernel.draw_words(tile, width, shift, draw);
                        States::Listed(own.model_bits, None)
                    } else {
                        kernel.sigmoid_words(tile, shift);
                        States::Dense(tile, width)
                    };
                    scratch.up.add(kernel, layout, chains, states, weights, scratch.square);
                }
                scratch.up.widen(kernel, layout, chains);
            },
        );
    }
}
