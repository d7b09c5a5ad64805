//! Copying a batch out of the data set as words, and finding its non-zeros.

use super::words::Words;
use super::{BAND, ONE, WIDE};
use crate::kernel::gather::ROWS_AHEAD;
use crate::matrix::{Row, Rows};
use crate::plain::cast;

/// The most bytes of a row to prefetch. The CPU's own prefetcher takes over on longer ones.
const PREFETCH_BYTES: usize = 2048;

/// A run of blocks of inputs, each a tile with rows `height` long.
pub(crate) struct Blocks<'a> {
    pub(crate) words: &'a mut [i16],
    /// The first input of the first block.
    pub(crate) first: usize,
    pub(crate) height: usize,
    /// The distance between tiles.
    pub(crate) stride: usize,
}

#[inline(always)]
fn prefetch<R: Words>(row: Row<'_>, [first, end]: [usize; 2]) {
    let parts: [&[u8]; 2] = match row {
        Row::Floats(values) => [cast(&values[first..end]), &[]],
        Row::Pixels(pixels) => [&pixels[first..end], &[]],
        Row::Sparse(indices, values) => [cast(indices), cast(values)],
    };
    for part in parts {
        for line in part[..part.len().min(PREFETCH_BYTES)].chunks(64) {
            R::prefetch(line.as_ptr());
        }
    }
}

/// Rounds as [`Words::round`] does, since adding 2^23 leaves no fraction.
#[inline(always)]
fn word(value: f32) -> i16 {
    (value * f32::from(ONE) + 8_388_608.0).to_bits() as i16
}

#[inline(always)]
fn copy_floats<R: Words>(values: &[f32], words: &mut [i16]) {
    let (one, whole) = (R::splat(ONE.into()), values.len() - values.len() % R::WORDS);
    for (values, words) in values.chunks_exact(R::WORDS).zip(words.chunks_exact_mut(R::WORDS)) {
        let (low, high) = (R::load(values), R::load(&values[R::LANES..]));
        low.mul(one).round().narrow(high.mul(one).round()).store_words(words);
    }
    for (to, &value) in words[whole..].iter_mut().zip(&values[whole..]) {
        *to = word(value);
    }
}

/// A pixel's bits, repeated, are the word that its float would round to.
#[inline(always)]
fn copy_pixels<R: Words>(pixels: &[u8], words: &mut [i16]) {
    let whole = pixels.len() - pixels.len() % R::WORDS;
    for (pixels, words) in pixels.chunks_exact(R::WORDS).zip(words.chunks_exact_mut(R::WORDS)) {
        // SAFETY: the chunk has `WORDS` bytes.
        let pixels = unsafe { R::read_bytes(pixels.as_ptr()) };
        pixels.mul_words(R::splat_word(0x0101)).shift_words_right(1).store_words(words);
    }
    for (to, &pixel) in words[whole..].iter_mut().zip(&pixels[whole..]) {
        *to = ((u16::from(pixel) * 0x0101) >> 1) as i16;
    }
}

/// Fills the blocks with their part of each row. Their padding is left as it is, or zeroed.
#[inline(always)]
fn gather_words<R: Words>(rows: &Rows<'_>, blocks: Blocks<'_>) {
    let Blocks { words, first, height, stride } = blocks;
    let end = rows.width().min(first + words.len() / stride * height);
    for position in 0..rows.len().min(ROWS_AHEAD) {
        prefetch::<R>(rows.row(position), [first, end]);
    }
    if rows.is_sparse() {
        words.chunks_exact_mut(stride).for_each(|tile| tile[..rows.len() * height].fill(0));
    }
    // Dividing by multiplication is exact for the 2^24 inputs that there can be.
    let reciprocal = (1u64 << 32).div_ceil(height as u64);
    for position in 0..rows.len() {
        if position + ROWS_AHEAD < rows.len() {
            prefetch::<R>(rows.row(position + ROWS_AHEAD), [first, end]);
        }
        let tiles = words[position * height..].chunks_mut(stride);
        match rows.row(position) {
            Row::Floats(values) => {
                for (values, tile) in values[first..end].chunks(height).zip(tiles) {
                    copy_floats::<R>(values, tile);
                }
            }
            Row::Pixels(pixels) => {
                for (pixels, tile) in pixels[first..end].chunks(height).zip(tiles) {
                    copy_pixels::<R>(pixels, tile);
                }
            }
            Row::Sparse(indices, values) => {
                let is_earlier = |&input: &u32| (input as usize) < first;
                let skipped = if first == 0 { 0 } else { indices.partition_point(is_earlier) };
                for (&input, &value) in indices[skipped..].iter().zip(&values[skipped..]) {
                    let input = input as usize;
                    if input >= end {
                        break;
                    }
                    let block = (((input - first) as u64 * reciprocal) >> 32) as usize;
                    words[block * (stride - height) + position * height + input - first] =
                        word(value);
                }
            }
        }
    }
}

/// Sets a bit for each non-zero of a tile, laid out as [`Draw`](super::Draw) has them. Returns
/// their count, and whether any is less than 1.
#[inline(always)]
fn mark_nonzeros<R: Words>(
    tile: &[i16],
    width: usize,
    bits: &mut [u64],
    stride: usize,
) -> (usize, bool) {
    assert!(width.is_multiple_of(BAND) && width <= WIDE);
    let (mut count, mut fractions) = (0, R::zero());
    for (row, words) in tile.chunks_exact(width).enumerate() {
        for (half, words) in words.chunks(64).enumerate() {
            let mut mask = 0;
            for (index, words) in words.chunks_exact(R::WORDS).enumerate() {
                let words = R::load_words(words);
                mask |= R::zero().sub_words(words).signs() << (index * R::WORDS);
                fractions =
                    fractions.saturating_add(words.min_words(words.xor(R::splat_word(ONE))));
            }
            bits[row + half * stride] = mask;
            count += mask.count_ones() as usize;
        }
    }
    (count, R::zero().sub_words(fractions.min_words(R::splat_word(1))).signs() != 0)
}

/// Adds `factor` times each column's total to `sums`, which is whole groups. A total is exact.
#[inline(always)]
fn add_columns<R: Words>(tile: &[i16], width: usize, factor: f32, sums: &mut [f32]) {
    for (index, sums) in sums.chunks_exact_mut(R::LANES).enumerate() {
        let mut total = R::zero();
        for row in tile.chunks_exact(width) {
            total = total.wrapping_add(R::load_widened(&row[index * R::LANES..]));
        }
        total.integer_to_float().mul(R::splat(factor)).add(R::load(sums)).store(sums);
    }
}

dispatch! {
    fn gather_words(rows: &Rows<'_>, blocks: Blocks<'_>);
    fn mark_nonzeros(tile: &[i16], width: usize, bits: &mut [u64], stride: usize) -> (usize, bool);
    fn add_columns(tile: &[i16], width: usize, factor: f32, sums: &mut [f32]);
}
