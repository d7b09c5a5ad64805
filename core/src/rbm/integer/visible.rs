//! The phases that go block by block: reading the batch, going down, and summing upwards.

use super::memory::{IN_BYTES, Layout, SUMS, Upward, WORDS};
use super::{Integer, Step, tiles};
use crate::compute::Tiles;
use crate::kernel::Kernel;
use crate::kernel::integer::{Blocks, Draw, Marks, Pairs, Prefetch, Start, Table, TileOutput};
use crate::layer::padded;
use crate::matrix::Rows;
use crate::rng::Key;
use crate::slices::{cast, cast_mut};
use crate::workspace::Arena;

/// The percentages of non-zeros above which the dense product is faster: for the gradient of inputs
/// that are 0 or 1, and for the hidden sums of other inputs.
const DENSE_GRADIENT_PERCENT: usize = 35;
const DENSE_UP_PERCENT: usize = 45;
/// The product that skips zeros rounds each input times its weight, and when the weights are tiny
/// those errors share a sign and add up. So rows with more non-zeros than `MOST_MARKED` take the
/// dense product, which is exact, unless at most `AFFORDABLE_PERCENT` of their inputs are non-zero.
const MOST_MARKED: usize = 600;
const AFFORDABLE_PERCENT: usize = 10;

/// One block's visible states.
#[derive(Clone, Copy)]
enum States<'a> {
    /// Where the non-zeros are, and unless they are all 1, their tile and its width.
    Marked(Marks<'a>, Option<(&'a [i16], usize)>),
    Dense(&'a [i16], usize),
}

/// A block's weights, and those that will be needed after them.
#[derive(Clone, Copy)]
struct Weights<'a> {
    block: usize,
    words: &'a [i16],
    next: Prefetch,
}

impl<'a> Weights<'a> {
    /// A wide panel's rows, and what follows them.
    fn panel(self, layout: Layout, panel: usize) -> (&'a [i16], Prefetch) {
        let rows = |panel| {
            &self.words[layout.panel_rows(panel, layout.block_width(self.block), layout.height)]
        };
        (
            rows(panel),
            if panel + 1 < layout.panels() { Prefetch::of(rows(panel + 1)) } else { self.next },
        )
    }
}

impl Upward<'_> {
    fn add(
        &mut self,
        kernel: Kernel,
        layout: Layout,
        rows: usize,
        states: States<'_>,
        weights: Weights<'_>,
        square: &mut [i16],
    ) {
        if layout.starts_segment(weights.block) {
            self.widen(kernel, layout, rows);
        }
        let inputs = layout.inputs_of(weights.block).len();
        for panel in 0..layout.panels() {
            let (width, place) =
                (layout.panel_width(panel), layout.panel_rows(panel, rows, layout.batch));
            let (table, ahead) = weights.panel(layout, panel);
            match states {
                States::Marked(marks, fractions) => {
                    let columns = padded(layout.units_of(panel).len());
                    let table = Table { words: table, columns };
                    let start = if self.holds[WORDS] != 0 { Start::Held } else { Start::Zero };
                    kernel.sum_marked(
                        marks,
                        fractions,
                        table,
                        start,
                        &mut self.words[place],
                        ahead,
                    );
                }
                States::Dense(tile, stride) => {
                    if self.holds[SUMS] == 0 {
                        self.sums[place.clone()].fill(0);
                    }
                    if !layout.is_paired() {
                        kernel.pair_weights(table, width, cast_mut(square));
                    }
                    let right = cast(if layout.is_paired() { table } else { square });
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
        self.holds[if matches!(states, States::Marked(..)) { WORDS } else { SUMS }] = 1;
    }

    fn widen(&mut self, kernel: Kernel, layout: Layout, rows: usize) {
        if core::mem::take(&mut self.holds[WORDS]) != 0 {
            for place in
                (0..layout.panels()).map(|panel| layout.panel_rows(panel, rows, layout.batch))
            {
                kernel.widen(
                    &self.words[place.clone()],
                    &mut self.sums[place],
                    self.holds[SUMS] != 0,
                );
            }
            self.holds[SUMS] = 1;
        }
    }
}

/// The first weights in the regions that are left.
fn first_weights(layout: Layout, regions: &[u8]) -> Prefetch {
    Prefetch::of(&regions[..regions.len().min(2 * layout.height * layout.panel_width(0))])
}

impl Integer<'_> {
    /// Reads the batch, and adds up each hidden unit's input from it.
    pub(super) fn sum_data(&mut self, Step { compute, rows, .. }: Step<'_>, batch: &Rows<'_>) {
        let (layout, kernel, stride) =
            (self.layout, compute.kernel, self.layout.batch * self.layout.height);
        let (height, span) = (layout.height, 2 * layout.batch);
        let buffers =
            (Tiles::new(self.data, stride), Tiles::new(self.marks, span), tiles(&mut self.blocks));
        compute.divide(
            layout.blocks(),
            buffers,
            tiles(&mut self.scratch),
            |blocks, (data, marks, mut regions), scratch| {
                let mut scratch = layout.scratch(&mut Arena::new(scratch));
                scratch.up.holds.fill(0);
                let (data, marks, first) =
                    (data.into_rest(), marks.into_rest(), blocks.start * height);
                let percent = |block, nonzeros: usize| {
                    (nonzeros as u64 * 100 / (rows * layout.inputs_of(block).len()) as u64) as usize
                };
                // Sparse rows of zeros and ones need only their marks, so no tile of words is
                // filled.
                let is_marked = batch.is_sparse()
                    && !layout.is_paired()
                    && kernel.mark_ones(
                        batch,
                        Blocks { words: marks, first, height, stride: span },
                        cast_mut(data),
                    )
                    && blocks.clone().zip(marks.chunks_exact(span)).all(|(block, marks)| {
                        percent(block, kernel.count_marks(marks)) <= DENSE_GRADIENT_PERCENT
                    });
                if !is_marked {
                    kernel.gather_words(batch, Blocks { words: data, first, height, stride });
                }
                for ((block, tile), marks) in
                    blocks.zip(data.chunks_exact(stride)).zip(marks.chunks_exact_mut(span))
                {
                    let (own, tile) = (
                        layout.block(&mut Arena::new(regions.next_tile())),
                        &tile[..rows * height],
                    );
                    let (percent, has_fractions) = if is_marked {
                        (0, false)
                    } else if layout.is_paired() {
                        (100, true)
                    } else {
                        let (nonzeros, has_fractions) =
                            kernel.mark_nonzeros(tile, height, marks, layout.batch);
                        (percent(block, nonzeros), has_fractions)
                    };
                    let is_long = percent > AFFORDABLE_PERCENT
                        && percent * layout.shape.inputs > 100 * MOST_MARKED;
                    own.summary[IN_BYTES] =
                        u32::from(has_fractions || percent > DENSE_GRADIENT_PERCENT);

                    let states = if has_fractions && (percent > DENSE_UP_PERCENT || is_long) {
                        States::Dense(tile, height)
                    } else {
                        States::Marked(
                            Marks::new(marks, layout.batch, rows),
                            has_fractions.then_some((tile, height)),
                        )
                    };
                    let weights = Weights {
                        block,
                        words: own.weights,
                        next: first_weights(layout, regions.rest()),
                    };
                    scratch.up.add(kernel, layout, rows, states, weights, scratch.square);
                }
            },
        );
    }

    /// Moves the chains from their hidden samples to visible states, and sums those upwards while
    /// each block's weights are still in the cache.
    pub(super) fn hidden_to_visible(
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
                scratch.up.holds.fill(0);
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
                    let in_tile = own.summary[IN_BYTES] != 0;
                    let tile = &mut (if in_tile { own.model } else { &mut *scratch.tile })
                        [..chains * width];
                    for panel in 0..layout.panels() {
                        let (table, ahead) = weights.panel(layout, panel);
                        let square = &mut scratch.square[..table.len()];
                        if layout.is_paired() {
                            // A pair of words moves as a float does.
                            let (pairs, units) = (width / 2, layout.panel_width(panel));
                            kernel.transpose(cast(table), pairs, units, cast_mut(square), pairs);
                        } else {
                            kernel.transpose_words(table, layout.panel_width(panel), square);
                        }
                        let marks =
                            Marks::new(&samples[2 * panel * layout.batch..], layout.batch, chains);
                        let table = Table { words: square, columns: width };
                        let start =
                            if panel == 0 { Start::Row(own.visible_bias) } else { Start::Held };
                        kernel.sum_marked(marks, None, table, start, tile, ahead);
                    }
                    let states = if layout.samples_visible {
                        let draw = Draw {
                            key: key.at(block as u64),
                            samples: own.model_bits,
                            stride: layout.batch,
                            output: if in_tile {
                                TileOutput::Samples
                            } else {
                                TileOutput::Anything
                            },
                        };
                        kernel.draw_words(tile, width, shift, draw);
                        States::Marked(Marks::new(own.model_bits, layout.batch, chains), None)
                    } else {
                        kernel.sigmoid_words(tile, shift);
                        States::Dense(tile, width)
                    };
                    scratch.up.add(kernel, layout, chains, states, weights, scratch.square);
                }
            },
        );
    }
}
