//! Vectorised xoshiro128+, and the sigmoid fused with drawing from it.

use super::GROUP;
use super::activation::sigmoid;
use super::register::Register;
use crate::rng::Lanes;
use crate::slices::cast;

/// As many of the sixteen generators as fit in a register.
pub(super) struct Xoshiro<R>([R; 4]);

impl<R: Register> Xoshiro<R> {
    #[inline(always)]
    pub(super) fn new(lanes: &Lanes, first: usize) -> Self {
        let mut state = [R::zero(); 4];
        for (register, words) in state.iter_mut().zip(&lanes.0) {
            *register = R::load(cast(&words[first..]));
        }
        Self(state)
    }

    /// Uniform in [0, 1), from the top 24 bits of the next output.
    #[inline(always)]
    pub(super) fn uniform(&mut self) -> R {
        let [a, b, c, d] = self.0;
        let output = a.wrapping_add(d);
        let (c, d) = (c.xor(a), d.xor(b));
        self.0 =
            [a.xor(d), b.xor(c), c.xor(b.shift_left(9)), d.shift_left(11).xor(d.shift_right(21))];
        output.shift_right(8).integer_to_float().mul(R::splat(1.0 / (1 << 24) as f32))
    }
}

/// Replaces a tile of inputs, `width` wide, by their sigmoids, and sets each row's bit `j` with
/// probability `p_j`. Only the first `units` of a row are real. Column `j` uses generator `j % 16`.
#[inline(always)]
fn sigmoid_and_draw<R: Register>(
    tile: &mut [f32],
    width: usize,
    units: usize,
    lanes: &Lanes,
    samples: &mut [u64],
) {
    assert!(
        width.is_multiple_of(GROUP)
            && (1..=width).contains(&units)
            && tile.len() == samples.len() * width
    );
    let real = u64::MAX >> (64 - units);
    for first in (0..GROUP).step_by(R::LANES) {
        let mut generator = Xoshiro::<R>::new(lanes, first);
        for (row, sample) in tile.chunks_exact_mut(width).zip(samples.iter_mut()) {
            let mut bits = 0;
            for (group, values) in row.chunks_exact_mut(GROUP).enumerate() {
                let probability = sigmoid(R::load(&values[first..]));
                probability.store(&mut values[first..]);
                bits |= generator.uniform().less_mask(probability) << (group * GROUP + first);
            }
            *sample = (if first == 0 { bits } else { *sample | bits }) & real;
        }
    }
}

dispatch! {
    fn sigmoid_and_draw(tile: &mut [f32], width: usize, units: usize, lanes: &Lanes, samples: &mut [u64]);
}
