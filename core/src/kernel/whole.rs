//! The loops over lanes of a model in whole numbers. They are exact, so the compiler may vectorise them as it likes.

use super::register::Register;
use crate::integer::arithmetic::bend;

dispatch! {
    fn add_row(factor: i32, row: &[i16], sums: &mut [i32]);
    fn softplus_gains(sums: &[i32], weights: &[i32]) -> i32;
}

/// Adds a row of weights, times a factor of 16 bits, to as many of the sums as there are of both.
#[inline(always)]
#[allow(clippy::extra_unused_type_parameters)]
fn add_row<R: Register>(factor: i32, row: &[i16], sums: &mut [i32]) {
    for (sum, &weight) in sums.iter_mut().zip(row) {
        *sum += i32::from(factor as i16) * i32::from(weight);
    }
}

/// The sum over units of `softplus(z + weight) - softplus(z)`, in 65536ths.
#[inline(always)]
#[allow(clippy::extra_unused_type_parameters)]
fn softplus_gains<R: Register>(sums: &[i32], weights: &[i32]) -> i32 {
    let mut total = 0;
    for (&z, &weight) in sums.iter().zip(weights) {
        total += 16 * ((z + weight).max(0) - z.max(0)) + ((bend(z + weight) - bend(z)) >> 8);
    }
    total
}
