//! The kernels of training in 16 bits.
//!
//! Integer sums are the same in any order, and the few float operations are never fused. So these
//! kernels give the same bits on every CPU, and are as fast on one that has no fused multiply-add.
//!
//! - A *word* is an `i16`. An input or probability is a word from 0 to [`ONE`].
//! - A *band* is 32 words. Rows are padded with zeros to whole bands.
//! - A *wide panel* is up to [`WIDE`] hidden units, and a *block* here is up to as many inputs.
//! - A *part* is up to [`WIDE`] rows of the batch. A gradient is summed one part at a time.
//! - *Marks* are bits that say which values of a row are not zero.
//! - *Up* is from the inputs to the hidden units, and *down* is the way back.
//! - A weight is rounded to a word so that [`UNIT`]` >> shift` stands for 1. The trainer picks the
//!   least `shift` at which no sum of weights can overflow.
//!
//! Rounding to few bits is dithered: a number that is uniform over a step is added first, so that
//! the result is right on average, even for values that are far below one step.

mod activate;
mod dense;
mod gather;
mod gradient;
mod marked;
#[cfg(all(target_arch = "aarch64", target_feature = "neon"))]
mod neon;
mod portable;
mod prefetch;
mod round;
mod update;
mod words;
#[cfg(target_arch = "x86_64")]
mod x86;

pub(crate) use activate::{Draw, Partial, TileOutput};
pub(crate) use dense::{Pairs, ROW_OF_PAIRS};
pub(crate) use gather::Blocks;
pub(crate) use gradient::{Phases, Scales};
pub(crate) use marked::{Marks, Start, Table};
pub(crate) use prefetch::Prefetch;
pub(crate) use round::{Biases, Bounds};
pub(crate) use update::{Change, Gradient};

/// The word that stands for an input or probability of 1.
pub(crate) const ONE: i16 = i16::MAX;
/// Rows of words are padded to a multiple of this, which every register width divides.
pub(crate) const BAND: usize = 32;
/// The most units in a wide panel, inputs in a block, and rows in one part of a gradient.
pub(crate) const WIDE: usize = 128;
/// The word that stands for 1 in the sigmoid's argument. The largest word then stands for 11.2, and
/// a larger argument would not change a 15-bit probability.
pub(crate) const UNIT: f32 = 4096.0 / 1.4;
/// In a dense gradient, the byte that stands for an input of 1.
const BYTE_ONE: i16 = 31;

/// A local array on cache lines. A register that straddles two takes twice as long to move.
#[repr(align(64))]
struct Aligned<T>(T);

const DITHER_PERIOD: usize = 1024;
/// Evenly spaced values between -1/2 and 1/2, in steps of the golden ratio, so that any run of
/// them is nearly uniform. The start is repeated at the end, so that a row can begin anywhere.
static DITHER: [f32; DITHER_PERIOD + WIDE] = {
    let mut table = [0.0; DITHER_PERIOD + WIDE];
    let mut at = 0;
    while at < table.len() {
        table[at] = ((at * 633 % DITHER_PERIOD) as f32 + 0.5) / DITHER_PERIOD as f32 - 0.5;
        at += 1;
    }
    table
};

/// The dither for one row, from a random `start`. Each row begins 177 places after the last, so
/// that the values down a column are evenly spread too.
#[inline(always)]
fn dither(start: u32, row: usize) -> &'static [f32] {
    &DITHER[(start as usize).wrapping_add(177 * row) % DITHER_PERIOD..][..WIDE]
}
