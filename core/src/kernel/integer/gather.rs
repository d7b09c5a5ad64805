//! Copying a batch out of the data set as words, and finding its non-zeros.

use core::ops::Range;

use super::words::Words;
use super::{BAND, ONE, WIDE};
use crate::kernel::gather::{ROWS_AHEAD, prefetch_row, prefetch_starts};
use crate::matrix::{Row, Rows};

/// A run of blocks of `height` inputs. Each has a tile with a row for each of the batch, or its bits.
pub(crate) struct Blocks<'a, T> {
    pub(crate) words: &'a mut [T],
    /// The first input of the first block.
    pub(crate) first: usize,
    pub(crate) height: usize,
    /// The distance between tiles.
    pub(crate) stride: usize,
}

/// Rounds as [`Words::round`] does, since adding 2^23 leaves no fraction.
#[inline(always)]
fn word(value: f32) -> i16 {
    (value * f32::from(ONE) + 8_388_608.0).to_bits() as i16
}

#[inline(always)]
fn copy_floats<R: Words>(values: &[f32], words: &mut [i16]) {
    let Some(last) = values.len().checked_sub(R::WORDS) else {
        return words.iter_mut().zip(values).for_each(|(to, &value)| *to = word(value));
    };
    let one = R::splat(ONE.into());
    // The last register overlaps the one before it.
    for index in 0..values.len().div_ceil(R::WORDS) {
        let at = last.min(index * R::WORDS);
        let (low, high) = (R::load(&values[at..]), R::load(&values[at + R::LANES..]));
        low.mul(one).round().narrow(high.mul(one).round()).store_words(&mut words[at..]);
    }
}

#[inline(always)]
fn copy_pixels<R: Words>(pixels: &[u8], words: &mut [i16]) {
    let Some(last) = pixels.len().checked_sub(R::WORDS) else {
        let mut padded = [0; BAND];
        padded[..pixels.len()].copy_from_slice(pixels);
        return repeat_bits::<R>(&padded, words);
    };
    // The last register overlaps the one before it.
    for index in 0..pixels.len().div_ceil(R::WORDS) {
        let at = last.min(index * R::WORDS);
        repeat_bits::<R>(&pixels[at..], &mut words[at..]);
    }
}

/// Turns pixels into words by repeating their bits, which gives the word that `pixel / 255` would
/// round to.
#[inline(always)]
fn repeat_bits<R: Words>(pixels: &[u8], words: &mut [i16]) {
    assert!(pixels.len() >= R::WORDS);
    // SAFETY: the length was just checked.
    let pixels = unsafe { R::read_bytes(pixels.as_ptr()) };
    pixels.mul_words(R::splat_word(0x0101)).shift_words_right(1).store_words(words);
}

/// Fills the blocks with their part of each row. Their padding is left as it is, or zeroed.
#[inline(always)]
fn gather_words<R: Words>(rows: &Rows<'_>, blocks: Blocks<'_, i16>) {
    let Blocks { words, first, height, stride } = blocks;
    let end = rows.width().min(first + words.len() / stride * height);
    prefetch_starts::<R>(rows, first..end);
    if rows.is_sparse() {
        words.chunks_exact_mut(stride).for_each(|tile| tile[..rows.len() * height].fill(0));
    }
    // Dividing by multiplication is exact for the 2^24 inputs that there can be.
    let reciprocal = (1u64 << 32).div_ceil(height as u64);
    for position in 0..rows.len() {
        prefetch_row::<R>(rows, position + ROWS_AHEAD, first..end);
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
                let own = between(indices, first, end);
                for (&input, &value) in indices[own.clone()].iter().zip(&values[own]) {
                    let input = input as usize - first;
                    let block = ((input as u64 * reciprocal) >> 32) as usize;
                    words[block * (stride - height) + position * height + input] = word(value);
                }
            }
        }
    }
}

/// Where a sparse row has the inputs from `first` up to `end`.
#[inline(always)]
fn between(indices: &[u32], first: usize, end: usize) -> Range<usize> {
    let before = |limit: usize| match indices.last() {
        _ if limit == 0 => 0,
        Some(&last) if last as usize >= limit => {
            indices.partition_point(|&at| (at as usize) < limit)
        }
        _ => indices.len(),
    };
    before(first)..before(end)
}

/// Gives the blocks the bits of [`mark_nonzeros`] straight from sparse rows of ones. Returns false
/// as soon as a row is of another kind. `bands` is scratch, with a bit for each of their inputs.
#[inline(always)]
fn mark_ones<R: Words>(rows: &Rows<'_>, blocks: Blocks<'_, u64>, bands: &mut [u32]) -> bool {
    let Blocks { words, first, height, stride } = blocks;
    let end = first + words.len() / stride * height;
    let bands = &mut bands[..(end - first) / BAND];
    prefetch_starts::<R>(rows, 0..0);
    for position in 0..rows.len() {
        let Row::Sparse(indices, values) = rows.row(position) else { return false };
        prefetch_row::<R>(rows, position + ROWS_AHEAD, 0..0);
        let own = between(indices, first, end);
        bands.fill(0);
        // Reading a band back would wait for the last store, so its bits are kept here too.
        let (mut last, mut bits, mut others) = (0, 0, 0);
        for (&input, value) in indices[own.clone()].iter().zip(&values[own]) {
            let band = (input as usize - first) / BAND;
            bits = core::hint::select_unpredictable(band == last, bits, 0)
                | 1 << (input % BAND as u32);
            (bands[band], last) = (bits, band);
            others |= value.to_bits() ^ 1f32.to_bits();
        }
        if others != 0 {
            return false;
        }
        for (bands, words) in bands.chunks_exact(height / BAND).zip(words.chunks_exact_mut(stride))
        {
            let band = |at: usize| bands.get(at).map_or(0, |&bits| u64::from(bits));
            words[position] = band(0) | band(1) << BAND;
            words[stride / 2 + position] = band(2) | band(3) << BAND;
        }
    }
    true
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

#[inline(always)]
#[allow(clippy::extra_unused_type_parameters)] // `dispatch!` names a register type in every call.
fn count_marks<R>(words: &[u64]) -> usize {
    words.iter().map(|word| word.count_ones() as usize).sum()
}

/// Adds `factor` times the count of each input's marks to `sums`.
#[inline(always)]
#[allow(clippy::extra_unused_type_parameters)] // As above.
fn add_counts<R>(marks: &[u64; 2 * WIDE], factor: f32, sums: &mut [f32; WIDE]) {
    for (input, sum) in sums.iter_mut().enumerate() {
        *sum +=
            factor * (marks[input].count_ones() + marks[WIDE + input].count_ones()) as i32 as f32;
    }
}

dispatch! {
    fn add_counts(marks: &[u64; 2 * WIDE], factor: f32, sums: &mut [f32; WIDE]);
    fn count_marks(words: &[u64]) -> usize;
    fn mark_ones(rows: &Rows<'_>, blocks: Blocks<'_, u64>, bands: &mut [u32]) -> bool;
    fn gather_words(rows: &Rows<'_>, blocks: Blocks<'_, i16>);
    fn mark_nonzeros(tile: &[i16], width: usize, bits: &mut [u64], stride: usize) -> (usize, bool);
    fn add_columns(tile: &[i16], width: usize, factor: f32, sums: &mut [f32]);
}
