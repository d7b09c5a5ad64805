//! The sigmoid of a word, and drawing from it.

use super::words::Words;
use super::{Aligned, BAND, ONE, WIDE};
use crate::rng::Key;

/// The sigmoid of `-t` as eight cubics, each over 4,096 of `t`: their coefficients, highest power
/// first. They are least-squares fits at Chebyshev points, and are within 7 of the exact word.
const CUBICS: [[i16; 8]; 4] = [
    [1072, -571, -358, -108, -28, -8, -1, 0],
    [634, 3279, 1418, 402, 104, 27, 5, 1],
    [-11606, -7312, -2454, -658, -167, -42, -9, -3],
    [16388, 6483, 1877, 484, 121, 30, 7, 2],
];

/// The smaller of `p` and `1 - p`, where `p` is the sigmoid of `x << shift`.
#[inline(always)]
fn lesser_chance<R: Words>(x: R, shift: u32) -> R {
    let size = x.abs_words().min_words(R::splat_word(ONE >> shift)).shift_words_left(shift);
    let piece = size
        .shift_words_right(12)
        .mul_words(R::splat_word(0x0202))
        .add_words(R::splat_word(0x0100));
    let within = size.shift_words_left(3).and(R::splat_word(ONE));
    let mut lower = piece.look_up(CUBICS[0]);
    for &coefficients in &CUBICS[1..] {
        lower = lower.mul_fraction(within).add_words(piece.look_up(coefficients));
    }
    lower
}

/// The sigmoid of `x`, given its lesser chance.
#[inline(always)]
fn sigmoid<R: Words>(x: R, lower: R) -> R {
    // Flipping the low 15 bits of a word subtracts it from `ONE`.
    lower.xor(R::splat_word(ONE)).xor(x.spread_signs().shift_words_right(1))
}

/// Where samples come from, and where they go.
pub(crate) struct Draw<'a> {
    pub(crate) key: Key,
    /// The first 64 samples of row `r` are the bits of `samples[r]`, and the rest are those of
    /// `samples[r + stride]`.
    pub(crate) samples: &'a mut [u64],
    pub(crate) stride: usize,
    pub(crate) output: TileOutput,
}

/// What a draw leaves in its tile.
#[derive(Clone, Copy)]
pub(crate) enum TileOutput {
    Probabilities,
    Samples,
    Anything,
}

/// Replaces each word of a tile by the sigmoid of it, shifted left by `shift`.
#[inline(always)]
fn sigmoid_words<R: Words>(tile: &mut [i16], shift: u32) {
    for words in tile.chunks_exact_mut(R::WORDS) {
        let x = R::load_words(words);
        sigmoid(x, lesser_chance(x, shift)).store_words(words);
    }
}

/// Sets each sample with the probability that `sigmoid_words` would give.
///
/// A row draws one random word. Each column scrambles it in its own random, reversible way, so
/// every draw is exactly uniform, and costs a third of what a generator for each lane would.
#[inline(always)]
fn draw_words<R: Words>(tile: &mut [i16], width: usize, shift: u32, draw: Draw<'_>) {
    assert!(width.is_multiple_of(BAND) && width <= WIDE);
    let [masks, multipliers] = &mut Aligned([[0; WIDE]; 2]).0;
    for (column, (mask, multiplier)) in
        (0..width as u32).zip(masks.iter_mut().zip(multipliers.iter_mut()))
    {
        let word = draw.key.word(!column);
        (*mask, *multiplier) = (word as i16, (word >> 16) as i16 | 1);
    }
    for (row, words) in tile.chunks_exact_mut(width).enumerate() {
        let seed = R::splat_word(draw.key.word(row as u32) as i16);
        for (half, words) in words.chunks_mut(64).enumerate() {
            let mut bits = u64::MAX >> (64 - words.len());
            let columns = masks[64 * half..][..64]
                .chunks_exact(R::WORDS)
                .zip(multipliers[64 * half..][..64].chunks_exact(R::WORDS));
            for (index, (words, (mask, multiplier))) in
                words.chunks_exact_mut(R::WORDS).zip(columns).enumerate()
            {
                let mixed = seed.xor(R::load_words(mask)).mul_words(R::load_words(multiplier));
                let mixed = mixed.xor(mixed.shift_words_right(7)).mul_words(R::splat_word(0x2f6b));
                let x = R::load_words(words);
                let lower = lesser_chance(x, shift);
                // A sample is the likelier of 0 and 1 unless the draw is below the lesser chance.
                let is_off = mixed.shift_words_right(1).sub_words(lower).xor(x);
                bits ^= is_off.signs() << (index * R::WORDS);
                match draw.output {
                    TileOutput::Probabilities => sigmoid(x, lower).store_words(words),
                    TileOutput::Samples => sigmoid(is_off, R::zero()).store_words(words),
                    TileOutput::Anything => {}
                }
            }
            draw.samples[row + half * draw.stride] = bits;
        }
    }
}

/// The hidden sums from one thread, in 32 bits and in 16. Either may be empty.
#[derive(Clone, Copy, Default)]
pub(crate) struct Partial<'a> {
    pub(crate) sums: &'a [i32],
    pub(crate) words: &'a [i16],
}

/// Sets each row of `tile` to `bias` plus that row of every partial, from `first` on, saturated.
#[inline(always)]
fn total_sums<R: Words>(partials: &[Partial<'_>], first: usize, bias: &[i32], tile: &mut [i16]) {
    for (row, tile) in tile.chunks_exact_mut(bias.len()).enumerate() {
        for (band, (tile, part)) in
            tile.chunks_exact_mut(BAND).zip(bias.chunks_exact(BAND)).enumerate()
        {
            let (at, totals) =
                (first + row * bias.len() + band * BAND, &mut [R::zero(); BAND][..BAND / R::LANES]);
            for (total, bias) in totals.iter_mut().zip(part.chunks_exact(R::LANES)) {
                *total = R::load_integers(bias);
            }
            for Partial { sums, words } in partials {
                if let Some(sums) = sums.get(at..at + BAND) {
                    for (total, sums) in totals.iter_mut().zip(sums.chunks_exact(R::LANES)) {
                        *total = total.wrapping_add(R::load_integers(sums));
                    }
                }
                if let Some(words) = words.get(at..at + BAND) {
                    for (total, words) in totals.iter_mut().zip(words.chunks_exact(R::LANES)) {
                        *total = total.wrapping_add(R::load_widened(words));
                    }
                }
            }
            for (index, tile) in tile.chunks_exact_mut(R::WORDS).enumerate() {
                totals[2 * index].narrow(totals[2 * index + 1]).store_words(tile);
            }
        }
    }
}

/// Scales and rounds a whole number of groups of biases. Those too large to matter are clamped.
#[inline(always)]
pub(super) fn round_biases<R: Words>(biases: &[f32], scale: f32, rounded: &mut [i32]) {
    const LARGEST: f32 = (1 << 29) as f32;
    for (biases, rounded) in biases.chunks_exact(R::LANES).zip(rounded.chunks_exact_mut(R::LANES)) {
        let scaled = R::load(biases).mul(R::splat(scale));
        scaled.min(R::splat(LARGEST)).max(R::splat(-LARGEST)).round().store_integers(rounded);
    }
}

dispatch! {
    fn sigmoid_words(tile: &mut [i16], shift: u32);
    fn draw_words(tile: &mut [i16], width: usize, shift: u32, draw: Draw<'_>);
    fn total_sums(partials: &[Partial<'_>], first: usize, bias: &[i32], tile: &mut [i16]);
    fn round_biases(biases: &[f32], scale: f32, rounded: &mut [i32]);
}
