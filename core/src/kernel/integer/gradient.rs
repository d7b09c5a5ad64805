//! Rounding the hidden side of a gradient.
//!
//! Each unit gets its own scale: the largest at which its sums cannot overflow, whatever the
//! inputs. A unit that is seldom on thus keeps as many bits as a busy one.

use super::words::Words;
use super::{BAND, BYTE_ONE, ONE, WIDE, dither};

/// The largest scale. A unit whose values are all zero would otherwise get an infinite one.
const LARGEST_SCALE: f32 = 1e9;

/// Up to [`WIDE`] rows of the hidden probabilities of the data, and at least as many of the model.
#[derive(Clone, Copy)]
pub(crate) struct Phases<'a> {
    pub(crate) tiles: [&'a [i16]; 2],
    /// For the data and for the model, one over its number of rows in the whole batch.
    pub(crate) shares: [f32; 2],
    /// What is subtracted from each unit, in words. This is as long as a row.
    pub(crate) means: &'a [f32],
}

/// For each unit: the factor that turns its rounded gradient back into a float, and then the sum of
/// its rounded values, as a float.
pub(crate) type Scales = [[f32; WIDE]; 2];

impl Phases<'_> {
    /// Units from `at` on in one row, less their means, as floats.
    #[inline(always)]
    fn centred<R: Words>(row: &[i16], at: usize, means: R) -> R {
        R::load_widened(&row[at..]).integer_to_float().sub(means)
    }
}

/// Measures the centred hidden values, to choose each unit's scale. For each unit, `sizes` gets:
///
/// 0. the mean of the data's values;
/// 1. minus the mean of the model's;
/// 2. the most that any subset of the terms of those two means can add up to;
/// 3. the size of the largest term.
#[inline(always)]
fn measure_hidden<R: Words>(phases: Phases<'_>, sizes: &mut [[f32; WIDE]; 4]) {
    let width = phases.means.len();
    assert!(width.is_multiple_of(BAND) && width <= WIDE);
    for first in (0..width).step_by(R::WORDS) {
        let places = [first, first + R::LANES];
        let means = [R::load(&phases.means[places[0]..]), R::load(&phases.means[places[1]..])];
        let (mut both, mut masses, mut largest) = ([R::zero(); 2], [R::zero(); 2], [R::zero(); 2]);
        for (phase, sign) in [(0, 1.0), (1, -1.0)] {
            let mut parts = [[R::zero(); 3]; 2];
            for row in phases.tiles[phase].chunks_exact(width) {
                for (half, [total, mass, most]) in parts.iter_mut().enumerate() {
                    let value = Phases::centred(row, places[half], means[half]);
                    (*total, *mass, *most) =
                        (total.add(value), mass.add(value.abs()), most.max(value.abs()));
                }
            }
            let share = R::splat(phases.shares[phase] / f32::from(ONE));
            for (half, &[total, mass, most]) in parts.iter().enumerate() {
                let total = total.mul(share).mul(R::splat(sign));
                total.store(&mut sizes[phase][places[half]..]);
                both[half] = both[half].add(total);
                masses[half] = masses[half].add(mass.mul(share));
                largest[half] = largest[half].max(most.mul(share));
            }
        }
        for (half, &at) in places.iter().enumerate() {
            masses[half].add(both[half].abs()).mul(R::splat(0.5)).store(&mut sizes[2][at..]);
            largest[half].store(&mut sizes[3][at..]);
        }
    }
}

/// With `BYTES`, writes one tile whose words each hold the data's byte and the model's. Otherwise
/// writes the data's words, and then the model's. The model's are negated.
#[inline(always)]
fn round_phases<R: Words, const BYTES: bool>(
    phases: Phases<'_>,
    sizes: &[[f32; WIDE]; 4],
    start: u32,
    out: &mut [i16],
    scales: &mut Scales,
) {
    let (width, [data, model]) = (phases.means.len(), phases.tiles);
    // Dithering may add 1 to each value.
    let values = ((data.len() + model.len()) / width) as f32;
    let (input_one, largest) = if BYTES { (f32::from(BYTE_ONE), 126.0) } else { (1.0, 32_000.0) };
    let room = 32_700.0 / input_one - values;
    for first in (0..width).step_by(R::WORDS) {
        let places = [first, first + R::LANES];
        let (mut means, mut scale, mut totals) = ([R::zero(); 2], [R::zero(); 2], [R::zero(); 2]);
        let mut factors = [[R::zero(); 2]; 2];
        for (half, &at) in places.iter().enumerate() {
            means[half] = R::load(&phases.means[at..]);
            scale[half] = R::splat(room)
                .div(R::load(&sizes[2][at..]))
                .min(R::splat(largest).div(R::load(&sizes[3][at..])))
                .min(R::splat(LARGEST_SCALE));
            for (factors, share) in factors.iter_mut().zip(phases.shares) {
                factors[half] = scale[half].mul(R::splat(share / f32::from(ONE)));
            }
        }
        let mut rows = data.chunks_exact(width);
        for (row, model) in model.chunks_exact(width).enumerate() {
            let (data_row, dither) = (rows.next(), dither(start, row));
            let mut rounded = [[R::zero(); 2]; 2];
            for (half, &at) in places.iter().enumerate() {
                // Both get the same dither, so their errors cancel where they are nearly equal.
                let dither = R::load(&dither[at..]);
                if let Some(data) = data_row {
                    rounded[0][half] = Phases::centred(data, at, means[half])
                        .mul(factors[0][half])
                        .add(dither)
                        .round();
                }
                rounded[1][half] = Phases::centred(model, at, means[half])
                    .mul(factors[1][half])
                    .add(dither)
                    .neg()
                    .round();
                totals[half] =
                    totals[half].wrapping_add(rounded[0][half]).wrapping_add(rounded[1][half]);
            }
            let (of_data, of_model) =
                (rounded[0][0].narrow(rounded[0][1]), rounded[1][0].narrow(rounded[1][1]));
            if BYTES {
                of_data
                    .and(R::splat_word(0xff))
                    .xor(of_model.shift_words_left(8))
                    .store_words(&mut out[row * width + first..]);
            } else {
                of_data.store_words(&mut out[row * width + first..]);
                of_model.store_words(&mut out[phases.tiles[1].len() + row * width + first..]);
            }
        }
        for (half, &at) in places.iter().enumerate() {
            R::splat(1.0 / input_one).div(scale[half]).store(&mut scales[0][at..]);
            totals[half].integer_to_float().div(scale[half]).store(&mut scales[1][at..]);
        }
    }
}

#[inline(always)]
fn hidden_words<R: Words>(
    phases: Phases<'_>,
    sizes: &[[f32; WIDE]; 4],
    dither: u32,
    out: &mut [i16],
    scales: &mut Scales,
) {
    round_phases::<R, false>(phases, sizes, dither, out, scales);
}

#[inline(always)]
fn hidden_bytes<R: Words>(
    phases: Phases<'_>,
    sizes: &[[f32; WIDE]; 4],
    dither: u32,
    out: &mut [i16],
    scales: &mut Scales,
) {
    round_phases::<R, true>(phases, sizes, dither, out, scales);
}

/// Adds each row of words, times each column's factor, to a row of floats.
#[inline(always)]
fn add_gradient<R: Words>(words: &[i16], factors: &[f32], sums: &mut [f32]) {
    let width = factors.len();
    for (words, sums) in words.chunks_exact(width).zip(sums.chunks_exact_mut(width)) {
        for at in (0..width).step_by(R::LANES) {
            let part =
                R::load_widened(&words[at..]).integer_to_float().mul(R::load(&factors[at..]));
            part.add(R::load(&sums[at..])).store(&mut sums[at..]);
        }
    }
}

dispatch! {
    fn measure_hidden(phases: Phases<'_>, sizes: &mut [[f32; WIDE]; 4]);
    fn hidden_words(phases: Phases<'_>, sizes: &[[f32; WIDE]; 4], dither: u32, out: &mut [i16], scales: &mut Scales);
    fn hidden_bytes(phases: Phases<'_>, sizes: &[[f32; WIDE]; 4], dither: u32, out: &mut [i16], scales: &mut Scales);
    fn add_gradient(words: &[i16], factors: &[f32], sums: &mut [f32]);
}
