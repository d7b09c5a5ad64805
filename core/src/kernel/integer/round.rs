//! Rounding the float weights to words, and bounding every sum of those.

use super::activate::round_biases;
use super::words::Words;
use super::{Aligned, BAND, WIDE, dither};
use crate::kernel::{GROUP, PANEL};
use crate::slices::cast;

/// The summed sizes of rounded weights, which bound every sum of them. They saturate.
pub(crate) struct Bounds<'a> {
    /// The bound of each hidden unit, which rounding overwrites.
    pub(crate) of_units: &'a mut [i16],
    /// The bound of each input, as partial sums that rounding adds to. Two inputs that are paired
    /// share one row of them.
    pub(crate) of_inputs: &'a mut [[i16; BAND]],
    /// Whether this is the first panel, which overwrites `of_inputs` and does not add to it.
    pub(crate) is_first: bool,
}

/// Rounds a panel's rows of a block into rows of words that start `stride` apart.
#[inline(always)]
fn round_weights<R: Words>(
    (weights, width): (&[f32], usize),
    (scale, start): (f32, u32),
    (words, stride): (&mut [i16], usize),
    bounds: Bounds<'_>,
) {
    assert!(width.is_multiple_of(GROUP) && (GROUP..=PANEL).contains(&width));
    by_groups!(width, round_rows::<R>(weights, (scale, start), (words, stride), bounds));
}

#[inline(always)]
fn round_rows<R: Words, const G: usize>(
    weights: &[f32],
    (scale, start): (f32, u32),
    (words, stride): (&mut [i16], usize),
    bounds: Bounds<'_>,
) {
    let width = G * GROUP;
    let (padded, of_units) = (width.next_multiple_of(R::WORDS), &mut Aligned([0; PANEL]).0);
    for (row, (weights, of_input)) in weights.chunks_exact(width).zip(bounds.of_inputs).enumerate()
    {
        let (words, dither) = (&mut words[row * stride..][..padded], dither(start, row));
        let mut sizes = if bounds.is_first { R::zero() } else { R::load_words(of_input) };
        for at in (0..padded).step_by(R::WORDS) {
            let mut halves = [R::zero(); 2];
            for (half, rounded) in halves.iter_mut().enumerate() {
                let at = at + half * R::LANES;
                if at < width {
                    *rounded = scaled(&weights[at..], scale, &dither[at..]);
                }
            }
            let rounded = halves[0].narrow(halves[1]);
            rounded.store_words(&mut words[at..]);
            sizes = sizes.saturating_add(rounded.abs_words());
            R::load_words(&of_units[at..])
                .saturating_add(rounded.abs_words())
                .store_words(&mut of_units[at..]);
        }
        sizes.store_words(of_input);
    }
    bounds.of_units[..width].copy_from_slice(&of_units[..width]);
}

/// As `round_weights`, into rows that each hold two, as `pair_weights` would join them.
#[inline(always)]
fn round_pairs<R: Words>(
    (weights, width): (&[f32], usize),
    (scale, start): (f32, u32),
    (words, stride): (&mut [i16], usize),
    bounds: Bounds<'_>,
) {
    assert!(width.is_multiple_of(GROUP) && (GROUP..=PANEL).contains(&width));
    by_groups!(width, round_paired_rows::<R>(weights, (scale, start), (words, stride), bounds));
}

#[inline(always)]
fn round_paired_rows<R: Words, const G: usize>(
    weights: &[f32],
    (scale, start): (f32, u32),
    (words, stride): (&mut [i16], usize),
    bounds: Bounds<'_>,
) {
    let (width, of_units) = (G * GROUP, &mut Aligned([0; 2 * PANEL]).0);
    for (pair, (rows, of_inputs)) in weights.chunks(2 * width).zip(bounds.of_inputs).enumerate() {
        let (even, odd) = rows.split_at(width);
        let rows = [even, if odd.is_empty() { &[0.0; PANEL][..width] } else { &odd[..width] }];
        let words = &mut words[2 * pair * stride..][..2 * width];
        let dithers = [dither(start, 2 * pair), dither(start, 2 * pair + 1)];
        let mut sizes = if bounds.is_first { R::zero() } else { R::load_words(of_inputs) };
        for index in 0..width / R::LANES {
            let at = index * R::LANES;
            let rounded = scaled::<R>(&rows[0][at..], scale, &dithers[0][at..])
                .narrow_by_turns(scaled(&rows[1][at..], scale, &dithers[1][at..]));
            rounded.store_words(&mut words[2 * at..]);
            sizes = sizes.saturating_add(rounded.abs_words());
            let of_units = &mut of_units[2 * at..];
            R::load_words(of_units).saturating_add(rounded.abs_words()).store_words(of_units);
        }
        sizes.store_words(of_inputs);
    }
    for (bound, &[even, odd]) in bounds.of_units[..width].iter_mut().zip(of_units.as_chunks().0) {
        *bound = (even as u16).saturating_add(odd as u16) as i16;
    }
}

/// Weights as whole numbers.
#[inline(always)]
fn scaled<R: Words>(weights: &[f32], scale: f32, dither: &[f32]) -> R {
    R::load(weights).mul(R::splat(scale)).add(R::load(dither)).round()
}

/// A block's visible biases.
pub(crate) struct Biases<'a> {
    /// Padded to whole groups.
    pub(crate) floats: &'a [f32],
    pub(crate) inputs: usize,
    pub(crate) scale: f32,
    pub(crate) words: &'a mut [i16],
}

/// Rounds the biases, and returns the most that any input's sum can be, given the parts of
/// [`Bounds::of_inputs`]. A part that saturated passes any limit by itself.
#[inline(always)]
fn finish_block<R: Words>(biases: Biases<'_>, parts: &[[i16; BAND]], is_paired: bool) -> u32 {
    let (mut rounded, mut halves, mut square) = ([0; WIDE], [0; 2 * WIDE], [0; GROUP * GROUP]);
    round_biases::<R>(biases.floats, biases.scale, &mut rounded);
    let rows = if is_paired { biases.inputs.div_ceil(2) } else { biases.inputs };
    let parts = parts[..rows.next_multiple_of(GROUP)].chunks_exact(R::LANES);
    for (parts, halves) in parts.zip(halves.chunks_exact_mut(R::WORDS)) {
        let pieces = cast::<i16, i32>(parts.as_flattened());
        assert!(pieces.len() == R::LANES * GROUP);
        // SAFETY: `pieces` has `LANES` rows of a group, and the square has room for as many.
        unsafe {
            R::transpose(pieces.as_ptr().cast(), GROUP, square.as_mut_ptr().cast(), R::LANES)
        };
        let mut total = R::zero();
        for piece in square.chunks_exact(R::LANES).take(R::LANES) {
            total = total.saturating_add(R::load_integers(piece));
        }
        total.store_words(halves);
    }
    let mut most = 0;
    for (input, bias) in rounded[..biases.inputs].iter().enumerate() {
        let weights = match is_paired {
            true => halves[input] as u16,
            false => (halves[2 * input] as u16).saturating_add(halves[2 * input + 1] as u16),
        };
        most = most.max(u32::from(weights) + bias.unsigned_abs());
    }
    // Padding inputs are never on.
    rounded[biases.inputs..].fill(i16::MIN.into());
    biases.words.iter_mut().zip(&rounded).for_each(|(word, &bias)| *word = bias as i16);
    most
}

dispatch! {
    fn round_weights(weights_and_width: (&[f32], usize), scale_and_dither: (f32, u32), words_and_stride: (&mut [i16], usize), bounds: Bounds<'_>);
    fn round_pairs(weights_and_width: (&[f32], usize), scale_and_dither: (f32, u32), words_and_stride: (&mut [i16], usize), bounds: Bounds<'_>);
    fn finish_block(biases: Biases<'_>, parts: &[[i16; BAND]], is_paired: bool) -> u32;
}
