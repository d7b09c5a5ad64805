//! The sizes and arrays of training in 16 bits.

use core::ops::Range;

use crate::kernel::GROUP;
use crate::kernel::integer::{BAND, ROW_OF_PAIRS, Scales, WIDE};
use crate::layer::Shape;
use crate::workspace::Arena;

const SEGMENT_BLOCKS: usize = 4;

#[derive(Clone, Copy)]
pub(super) struct Layout {
    pub(super) shape: Shape,
    pub(super) batch: usize,
    /// The inputs in every block but the last.
    pub(super) height: usize,
    pub(super) samples_visible: bool,
}

impl Layout {
    pub(super) fn new(shape: Shape, batch: usize, samples_visible: bool) -> Self {
        // The height depends on the shape alone, since it affects the result. It is the one that
        // shares the inputs more evenly between two threads.
        let larger_half = |height: &usize| {
            let first = shape.inputs.div_ceil(*height) / 2 * height;
            first.max(shape.inputs - first).div_ceil(shape.inputs.div_ceil(16))
        };
        let height = [WIDE, WIDE - BAND].into_iter().min_by_key(larger_half).unwrap_or(WIDE);
        Self {
            shape,
            batch,
            height: height.min(shape.inputs.next_multiple_of(BAND)),
            samples_visible,
        }
    }

    /// Whether the weights are kept with each two rows joined, as a dense product reads them.
    /// Without samples, every product going up is dense.
    pub(super) fn is_paired(self) -> bool {
        !self.samples_visible
    }

    pub(super) fn blocks(self) -> usize {
        self.shape.inputs.div_ceil(self.height)
    }

    /// A *segment* is a few consecutive blocks. The hidden sums are widened to 32 bits after each,
    /// so only one segment's sum must fit in 16. One segment starts at the middle block, where two
    /// threads divide the work, so that each can hand over 16-bit sums.
    pub(super) fn starts_segment(self, block: usize) -> bool {
        block % SEGMENT_BLOCKS == self.blocks() / 2 % SEGMENT_BLOCKS
    }

    pub(super) fn inputs_of(self, block: usize) -> Range<usize> {
        block * self.height..self.shape.inputs.min((block + 1) * self.height)
    }

    /// A block's inputs, padded.
    pub(super) fn block_width(self, block: usize) -> usize {
        self.inputs_of(block).len().next_multiple_of(BAND)
    }

    /// The units, padded.
    pub(super) fn units(self) -> usize {
        self.shape.units.next_multiple_of(BAND)
    }

    pub(super) fn panels(self) -> usize {
        self.units().div_ceil(WIDE)
    }

    /// The units of a wide panel that are not padding.
    pub(super) fn units_of(self, panel: usize) -> Range<usize> {
        panel * WIDE..self.shape.units.min((panel + 1) * WIDE)
    }

    pub(super) fn panel_width(self, panel: usize) -> usize {
        self.units_of(panel).len().next_multiple_of(BAND)
    }

    /// Where a wide panel's first `rows` are, in an array of panels that each have room for `most`.
    pub(super) fn panel_rows(self, panel: usize, rows: usize, most: usize) -> Range<usize> {
        panel * WIDE * most..panel * WIDE * most + rows * self.panel_width(panel)
    }

    /// A gradient is summed over this many rows at a time.
    pub(super) fn parts(self) -> usize {
        self.batch.div_ceil(WIDE)
    }

    pub(super) fn block<'a>(self, arena: &mut Arena<'a>) -> Block<'a> {
        Block {
            weights: arena.take(&[self.height, self.units()]),
            summary: arena.take(&[3]),
            visible_bias: arena.take(&[self.height]),
            model_bits: arena.take(&[2, self.batch]),
            model: arena.take(&[self.batch, self.height]),
            hidden_shifts: arena.take(&[self.units()]),
            unit_bounds: arena.take(&[self.units()]),
        }
    }

    pub(super) fn scratch<'a>(self, arena: &mut Arena<'a>) -> Scratch<'a> {
        let (batch, height, width) = (self.batch, self.height, self.panel_width(0));
        Scratch {
            up: Upward {
                sums: arena.take(&[batch, self.units()]),
                words: arena.take(&[batch, self.units()]),
                holds: arena.take(&[2]),
            },
            columns: arena.take(&[self.parts()]),
            square: arena.take(&[height, width]),
            tile: arena.take(&[batch, height]),
            pairs: arena.take(&[batch, ROW_OF_PAIRS]),
            carried: arena.take(&[usize::from(self.parts() > 1), height, width]),
            visible_shifts: arena.take(&[height]),
            input_bounds: arena.take(&[height]),
        }
    }
}

/// The arrays of one block of inputs, which only the thread that owns the block writes.
pub(super) struct Block<'a> {
    /// Indexed by the three constants below.
    pub(super) summary: &'a mut [u32],
    /// Wide panels, each with room for a block's rows. They come first in its region.
    pub(super) weights: &'a mut [i16],
    pub(super) visible_bias: &'a mut [i16],
    pub(super) model_bits: &'a mut [u64],
    /// The chains' visible states, if the gradient takes bytes.
    pub(super) model: &'a mut [i16],
    /// What the last update must take from each hidden bias, for centring.
    pub(super) hidden_shifts: &'a mut [f32],
    /// The most that each unit's sum over this block can be.
    pub(super) unit_bounds: &'a mut [i16],
}

/// Whether the block's gradient for this batch takes bytes, and not words.
pub(super) const IN_BYTES: usize = 0;
/// The most that any input's sum can be, going down.
pub(super) const INPUT_BOUND: usize = 1;
/// The bits of the summed magnitude of the visible biases.
pub(super) const MAGNITUDE: usize = 2;

/// One thread's working memory.
pub(super) struct Scratch<'a> {
    pub(super) up: Upward<'a>,
    /// For each part of the batch, the rows in which each input is set: in the data, and the model.
    pub(super) columns: &'a mut [[Columns; 2]],
    /// A block by a wide panel: of weights, rearranged, or of the gradient.
    pub(super) square: &'a mut [i16],
    pub(super) tile: &'a mut [i16],
    pub(super) pairs: &'a mut [i32],
    pub(super) carried: &'a mut [f32],
    pub(super) visible_shifts: &'a mut [[f32; GROUP]],
    pub(super) input_bounds: &'a mut [[i16; BAND]],
}

/// The hidden units' sums over one thread's blocks, by wide panel.
pub(super) struct Upward<'a> {
    pub(super) sums: &'a mut [i32],
    /// The sums over the latest segment, which are not in `sums`.
    pub(super) words: &'a mut [i16],
    /// Whether `sums` and `words` are in use. One that is not holds stale values.
    pub(super) holds: &'a mut [u32],
}

/// The places in [`Upward::holds`].
pub(super) const SUMS: usize = 0;
pub(super) const WORDS: usize = 1;

/// Each input's marks among a part's first 64 rows, and then among the rest.
pub(super) type Columns = [u64; 2 * WIDE];

/// The hidden side of a step, by wide panel.
pub(super) struct Hidden<'a> {
    /// The data's probabilities, and the model's.
    pub(super) probabilities: [&'a mut [i16]; 2],
    /// Those, centred and rounded for the two kinds of gradient.
    pub(super) words: &'a mut [i16],
    pub(super) bytes: &'a mut [i16],
    /// For each part of the batch, the scales of its words and of its bytes.
    pub(super) scales: &'a mut [[Scales; 2]],
    /// The data's mean centred probability, and the model's, negated.
    pub(super) excess: &'a mut [[[f32; WIDE]; 2]],
}

impl<'a> Hidden<'a> {
    fn carve_tiles(arena: &mut Arena<'a>, layout: Layout, count: usize) -> &'a mut [i16] {
        arena.take(&[count, layout.batch, layout.units()])
    }

    pub(super) fn carve(arena: &mut Arena<'a>, layout: Layout) -> Self {
        Self {
            probabilities: [
                Self::carve_tiles(arena, layout, 1),
                Self::carve_tiles(arena, layout, 1),
            ],
            words: Self::carve_tiles(arena, layout, 2),
            bytes: Self::carve_tiles(arena, layout, 1),
            scales: arena.take(&[layout.panels(), layout.parts()]),
            excess: arena.take(&[layout.panels()]),
        }
    }
}
