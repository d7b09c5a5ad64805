//! How much likelier a row becomes when one of its inputs is flipped.
//!
//! A unit that is on with probability `p` multiplies the row's probability by `1 - p + p exp(change)`.
//! Many rows share each exponential, and a product needs no logarithm.

use super::GROUP;
use super::activation::{EXPONENT_LIMIT, exp};
use super::register::Register;

/// A product of any size, in sixteen parts. Each has a fraction from 1 to 2, and an exponent of its own.
#[derive(Clone, Copy)]
#[repr(C, align(64))]
pub(crate) struct Product {
    fractions: [f32; GROUP],
    /// The bits of whole numbers.
    exponents: [f32; GROUP],
}

impl Product {
    pub(crate) const ONE: Self = Self { fractions: [1.0; GROUP], exponents: [0.0; GROUP] };

    /// A fraction below 2^16, and the power of two that it is multiplied by.
    pub(crate) fn parts(&self) -> (f32, i32) {
        let mut fractions = self.fractions;
        for half in [8, 4, 2, 1] {
            (0..half).for_each(|lane| fractions[lane] *= fractions[lane + half]);
        }
        (fractions[0], self.exponents.iter().map(|bits| bits.to_bits() as i32).sum())
    }
}

/// Multiplies each row's product by the factors of the units that have these `weights` to one input.
/// `chances` has each group of units for every row in turn: `p` if that is small, and otherwise
/// `p - 1`, which keeps its precision.
#[inline(always)]
fn multiply_flips<R: Register>(
    weights: &[f32],
    chances: &[[f32; GROUP]],
    are_on: &[bool],
    products: &mut [Product],
) {
    let (one, limit) = (R::splat(1.0), R::splat(EXPONENT_LIMIT));
    let fraction_bits = R::splat(f32::from_bits((1 << 23) - 1));
    let less_bias = R::splat(f32::from_bits(-127_i32 as u32));
    for (weights, chances) in weights.chunks_exact(GROUP).zip(chances.chunks_exact(are_on.len())) {
        for first in (0..GROUP).step_by(R::LANES) {
            let rising = exp(R::load(&weights[first..]).min(limit).max(limit.neg()));
            let both = [rising, one.div(rising)];
            for ((chances, &is_on), product) in chances.iter().zip(are_on).zip(&mut *products) {
                let (chance, change) = (R::load(&chances[first..]), both[usize::from(is_on)]);
                let factor = chance.fma(change.sub(one), chance.if_less(R::zero(), change, one));
                let whole = factor.mul(R::load(&product.fractions[first..]));
                whole.and(fraction_bits).xor(one).store(&mut product.fractions[first..]);
                R::load(&product.exponents[first..])
                    .wrapping_add(whole.shift_right(23).wrapping_add(less_bias))
                    .store(&mut product.exponents[first..]);
            }
        }
    }
}

dispatch! {
    fn multiply_flips(weights: &[f32], chances: &[[f32; GROUP]], are_on: &[bool], products: &mut [Product]);
}
