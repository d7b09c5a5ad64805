//! Sums over a column in double precision, for the lasso. The compiler vectorises these loops for
//! each instruction set. No product is fused, and dot products run in sixteen interleaved parts.
#![allow(clippy::extra_unused_type_parameters)] // `dispatch!` names a register type in every call.

use super::GROUP;
use super::register::Register;

/// The dot product of two rows that are the same whole number of groups long.
#[inline(always)]
fn wide_dot<R: Register>(a: &[f32], b: &[f64]) -> f64 {
    assert!(a.len() == b.len() && a.len().is_multiple_of(GROUP));
    let mut parts = [0.0; GROUP];
    for (a, b) in a.as_chunks::<GROUP>().0.iter().zip(b.as_chunks::<GROUP>().0) {
        for lane in 0..GROUP {
            parts[lane] += f64::from(a[lane]) * b[lane];
        }
    }
    join(&parts)
}

/// Adds the sixteen partial sums. If this is inlined, the compiler lays out the loop in `wide_dot`
/// to suit these last few additions, and not for its own speed.
#[inline(never)]
fn join(parts: &[f64; GROUP]) -> f64 {
    let half: [f64; 8] = core::array::from_fn(|lane| parts[lane] + parts[lane + 8]);
    ((half[0] + half[4]) + (half[2] + half[6])) + ((half[1] + half[5]) + (half[3] + half[7]))
}

/// Adds `factor * row` to `sums`.
#[inline(always)]
fn wide_add<R: Register>(factor: f64, row: &[f32], sums: &mut [f64]) {
    for (sum, &value) in sums.iter_mut().zip(row) {
        *sum += factor * f64::from(value);
    }
}

/// Adds `factor * row * weights` to `sums`.
#[inline(always)]
fn wide_add_weighted<R: Register>(factor: f64, row: &[f32], weights: &[f64], sums: &mut [f64]) {
    for ((sum, &value), &weight) in sums.iter_mut().zip(row).zip(weights) {
        *sum += factor * f64::from(value) * weight;
    }
}

/// Adds `factor * row` to `sums`.
#[inline(always)]
fn double_add<R: Register>(factor: f64, row: &[f64], sums: &mut [f64]) {
    for (sum, &value) in sums.iter_mut().zip(row) {
        *sum += factor * value;
    }
}

/// Replaces `row` by `(row - centre) * factors`.
#[inline(always)]
fn centre_and_scale<R: Register>(row: &mut [f32], centre: f64, factors: &[f64]) {
    for (value, &factor) in row.iter_mut().zip(factors) {
        *value = ((f64::from(*value) - centre) * factor) as f32;
    }
}

/// Replaces each `x` by `exp(-|x|)`, or by `exp(-100)` if that is more, to within 1e-14 of itself.
#[inline(always)]
fn double_decays<R: Register>(values: &mut [f64]) {
    // Adding 1.5 * 2^52 rounds to an integer, and leaves it in the low bits.
    const ROUNDER: f64 = 6_755_399_441_055_744.0;
    // The series of `exp`, from the highest power.
    const TERMS: [f64; 13] = {
        let (mut terms, mut power) = ([1.0; 13], 1);
        while power < 13 {
            terms[12 - power] = terms[13 - power] / power as f64;
            power += 1;
        }
        terms
    };
    for value in values {
        let x = if value.abs() < 100.0 { -value.abs() } else { -100.0 };
        let rounded = x * core::f64::consts::LOG2_E + ROUNDER;
        let rest = x - (rounded - ROUNDER) * core::f64::consts::LN_2;
        let mut sum = TERMS[0];
        for term in &TERMS[1..] {
            sum = sum * rest + term;
        }
        *value = f64::from_bits(sum.to_bits().wrapping_add(rounded.to_bits() << 52));
    }
}

dispatch! {
    fn double_decays(values: &mut [f64]);
    fn wide_dot(a: &[f32], b: &[f64]) -> f64;
    fn wide_add(factor: f64, row: &[f32], sums: &mut [f64]);
    fn wide_add_weighted(factor: f64, row: &[f32], weights: &[f64], sums: &mut [f64]);
    fn double_add(factor: f64, row: &[f64], sums: &mut [f64]);
    fn centre_and_scale(row: &mut [f32], centre: f64, factors: &[f64]);
}
