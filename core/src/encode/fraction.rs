//! Where a number lies between two knots, found from the floats' bits. A model in whole numbers encodes
//! this way, so that a processor needs no floating-point routine to give the same inputs.

use crate::integer::ONE;
use crate::integer::arithmetic::quotient;

/// The distances of a number and of an `end` from a lower `start`. They are counted in the last
/// place of the largest of the three, and each is first rounded towards zero.
fn distances(number: f32, start: f32, end: f32) -> [u32; 2] {
    let exponent = |own: f32| ((own.to_bits() >> 23) & 255).max(1);
    let top = exponent(number).max(exponent(start)).max(exponent(end));
    let fixed = |own: f32| {
        let digits = own.abs().to_bits() - ((exponent(own) - 1) << 23);
        let size = (digits >> (top - exponent(own)).min(31)) as i32;
        if own < 0.0 { -size } else { size }
    };
    [number, end].map(|own| (fixed(own) - fixed(start)).max(0) as u32)
}

fn input(parts: u32) -> f32 {
    parts as f32 / ONE as f32
}

/// `(number - start) / (end - start)`, from 0 to 1.
#[inline(never)]
pub(super) fn ramp(number: f32, start: f32, end: f32) -> f32 {
    let [excess, span] = distances(number.max(start), start, end);
    input(quotient(excess, span, 12))
}

/// `x / (x + (half - start))`, for `x = number - start`.
pub(super) fn saturating(number: f32, start: f32, half: f32) -> f32 {
    let [excess, span] = distances(number, start, half);
    input(quotient(excess, excess + span, 12))
}

/// A height, to the nearest whole number of parts.
pub(super) fn rounded(height: f32) -> f32 {
    input(((height * (2 * ONE) as f32) as u32).div_ceil(2))
}

#[test]
fn a_ramp_is_within_one_part_and_never_falls() {
    for [start, end] in
        [[0.0, 1.0], [-3e-3, 7e4], [-9.5, -0.25], [1e7, 1e7 + 9.0], [-1e-44, 2e-42], [-1e37, 1e37]]
    {
        let mut last = 0.0;
        for step in 0..=1000 {
            let number = (start + (end - start) * (step as f32 / 1000.0)).min(end);
            let (found, exact) = (ramp(number, start, end), (number - start) / (end - start));
            assert!((found - exact).abs() <= 1.01 / 4096.0 && found >= last, "{number}");
            last = found;
        }
    }
}
