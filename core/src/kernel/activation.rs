//! The exponential, the sigmoid and the softplus, from operations that IEEE 754 defines exactly.

use super::register::Register;
use super::unrolled::Unrolled;

/// Exponents are held within this. `exp(-40)` is 4e-18: too small to matter, yet large enough
/// that its square is not subnormal, which would be very slow on many CPUs.
pub(super) const EXPONENT_LIMIT: f32 = 40.0;
/// Adding 1.5 * 2^23 rounds to an integer and leaves it in the low bits.
const ROUNDER: f32 = 12_582_912.0;
/// ln 2 as the nearest float and what that leaves over.
const LN_2_PARTS: [f32; 2] =
    [core::f32::consts::LN_2, (core::f64::consts::LN_2 - core::f32::consts::LN_2 as f64) as f32];

/// A polynomial by Horner's rule, highest power first. It is written out, as firmware is compiled
/// for size and would keep a loop.
macro_rules! polynomial {
    ($x:expr, $highest:expr $(, $coefficient:expr)+) => {{
        let x = $x;
        R::splat($highest)$(.fma(x, R::splat($coefficient)))+
    }};
}

/// `exp(x)` for `x` within the limit: `2^n * exp(r)`, where `x = n ln 2 + r`.
#[cfg_attr(not(target_os = "none"), inline(always))]
pub(super) fn exp<R: Unrolled>(x: R) -> R {
    let rounded = x.fma(R::splat(core::f32::consts::LOG2_E), R::splat(ROUNDER));
    let n = rounded.sub(R::splat(ROUNDER));
    let r = n.fma(R::splat(-LN_2_PARTS[1]), n.fma(R::splat(-LN_2_PARTS[0]), x));
    polynomial!(r, 1.0 / 5040.0, 1.0 / 720.0, 1.0 / 120.0, 1.0 / 24.0, 1.0 / 6.0, 0.5, 1.0, 1.0)
        .wrapping_add(rounded.shift_left(23))
}

#[inline(always)]
pub(super) fn sigmoid<R: Unrolled>(x: R) -> R {
    let exponent = x.neg().min(R::splat(EXPONENT_LIMIT)).max(R::splat(-EXPONENT_LIMIT));
    R::splat(1.0).div(exp(exponent).add(R::splat(1.0)))
}

/// `max(x, 0) + ln(1 + t)` with `t = exp(-|x|)`, and `ln(1 + t) = 2 atanh(t / (2 + t))`.
#[cfg_attr(not(target_os = "none"), inline(always))]
pub(super) fn softplus<R: Unrolled>(x: R) -> R {
    let t = exp(x.abs().min(R::splat(EXPONENT_LIMIT)).neg());
    let s = t.div(t.add(R::splat(2.0)));
    // The series of `2 atanh(s) / s`.
    polynomial!(s.mul(s), 2.0 / 13.0, 2.0 / 11.0, 2.0 / 9.0, 2.0 / 7.0, 2.0 / 5.0, 2.0 / 3.0, 2.0)
        .fma(s, R::splat(0.0).max(x))
}

/// The sigmoid, except that NaN stays NaN. The clamp in `sigmoid` would turn it into a probability.
#[inline(always)]
fn sigmoid_or_nan<R: Register>(x: R) -> R {
    sigmoid(x).max(R::zero().min(x))
}

#[inline(always)]
fn sigmoid_in_place<R: Register>(values: &mut [f32]) {
    if R::LANES == 1 {
        return values.iter_mut().for_each(|value| *value = sigmoid_or_nan(*value));
    }
    let mut registers = values.chunks_exact_mut(R::LANES);
    for lanes in &mut registers {
        sigmoid_or_nan(R::load(lanes)).store(lanes);
    }
    for value in registers.into_remainder() {
        *value = sigmoid_one::<R>(*value);
    }
}

#[inline(always)]
fn softplus_in_place<R: Register>(values: &mut [f32]) {
    if R::LANES == 1 {
        return values.iter_mut().for_each(|value| *value = softplus(*value));
    }
    let mut registers = values.chunks_exact_mut(R::LANES);
    for lanes in &mut registers {
        softplus(R::load(lanes)).store(lanes);
    }
    for value in registers.into_remainder() {
        *value = first_lane(softplus(R::splat(*value)));
    }
}

#[inline(always)]
pub(super) fn first_lane<R: Register>(register: R) -> f32 {
    let mut lanes = [0.0; super::GROUP];
    register.store(&mut lanes);
    lanes[0]
}

#[inline(always)]
fn sigmoid_one<R: Register>(x: f32) -> f32 {
    first_lane(sigmoid_or_nan(R::splat(x)))
}

#[inline(always)]
fn exp_one<R: Register>(x: f32) -> f32 {
    first_lane(exp(R::splat(x).min(R::splat(EXPONENT_LIMIT)).max(R::splat(-EXPONENT_LIMIT))))
}

/// Turns logits into probabilities that sum to one.
#[inline(always)]
fn softmax<R: Register>(logits: &mut [f32]) {
    let largest = logits.iter().copied().fold(f32::NEG_INFINITY, Register::max);
    let mut total = 0.0;
    for logit in logits.iter_mut() {
        *logit = first_lane(exp(R::splat(Register::max(*logit - largest, -EXPONENT_LIMIT))));
        total += *logit;
    }
    for logit in logits {
        *logit /= total;
    }
}

/// As `softmax` for each row, with the exponentials of many taken together.
#[inline(always)]
fn softmax_rows<R: Register>(logits: &mut [f32], width: usize) {
    for row in logits.chunks_exact_mut(width) {
        let largest = row.iter().copied().fold(f32::NEG_INFINITY, Register::max);
        row.iter_mut().for_each(|logit| *logit = Register::max(*logit - largest, -EXPONENT_LIMIT));
    }
    let mut registers = logits.chunks_exact_mut(R::LANES);
    for lanes in &mut registers {
        exp(R::load(lanes)).store(lanes);
    }
    for value in registers.into_remainder() {
        *value = first_lane(exp(R::splat(*value)));
    }
    for row in logits.chunks_exact_mut(width) {
        let total = row.iter().fold(0.0, |total, value| total + value);
        row.iter_mut().for_each(|value| *value /= total);
    }
}

dispatch! {
    fn softmax_rows(logits: &mut [f32], width: usize);
    fn sigmoid_in_place(values: &mut [f32]);
    fn softplus_in_place(values: &mut [f32]);
    fn sigmoid_one(x: f32) -> f32;
    fn exp_one(x: f32) -> f32;
    fn softmax(logits: &mut [f32]);
}
