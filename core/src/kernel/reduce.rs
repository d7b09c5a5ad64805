//! Sums along a row and down a tile, in the one order that every instruction set follows.

use super::GROUP;
use super::register::Register;

/// Adds sixteen partial sums by halving.
#[inline(always)]
pub(super) fn join(parts: [f32; GROUP]) -> f32 {
    // With sizes known only at run time, the compiler would loop through memory, not registers.
    #[inline(always)]
    fn halve<const HALF: usize>(parts: &[f32]) -> [f32; HALF] {
        let mut sums = [0.0; HALF];
        for (lane, sum) in sums.iter_mut().enumerate() {
            *sum = parts[lane] + parts[lane + HALF];
        }
        sums
    }
    halve::<1>(&halve::<2>(&halve::<4>(&halve::<8>(&parts))))[0]
}

/// The dot product of two rows of any equal length.
#[inline(always)]
pub(super) fn dot<R: Register>(a: &[f32], b: &[f32]) -> f32 {
    if R::LANES == 1 {
        return super::scalar::dot(a, b);
    }
    assert!(a.len() == b.len());
    let ((a_groups, a_rest), (b_groups, b_rest)) = (a.as_chunks::<GROUP>(), b.as_chunks::<GROUP>());
    let mut parts = [0.0; GROUP];
    for first in (0..GROUP).step_by(R::LANES) {
        let mut sum = R::zero();
        for (a, b) in a_groups.iter().zip(b_groups) {
            sum = R::load(&a[first..]).fma(R::load(&b[first..]), sum);
        }
        sum.store(&mut parts[first..]);
    }
    for ((part, &a), &b) in parts.iter_mut().zip(a_rest).zip(b_rest) {
        *part = super::activation::first_lane(R::splat(a).fma(R::splat(b), R::splat(*part)));
    }
    join(parts)
}

/// Adds `factor * row` to `sums`. Both are a whole number of groups long.
#[inline(always)]
pub(super) fn add_scaled<R: Register>(factor: f32, row: &[f32], sums: &mut [f32]) {
    if R::LANES == 1 {
        return super::scalar::add_scaled(factor, row, sums);
    }
    assert!(row.len() == sums.len() && row.len().is_multiple_of(GROUP));
    for (row, sums) in row.chunks_exact(R::LANES).zip(sums.chunks_exact_mut(R::LANES)) {
        R::splat(factor).fma(R::load(row), R::load(sums)).store(sums);
    }
}

/// Adds every row of a tile to `sums`, which is as wide as the tile.
#[inline(always)]
fn add_rows<R: Register>(tile: &[f32], sums: &mut [f32]) {
    let width = sums.len();
    for (index, sums) in sums.chunks_exact_mut(R::LANES).enumerate() {
        let mut sum = R::load(sums);
        for row in tile.chunks_exact(width) {
            sum = sum.add(R::load(&row[index * R::LANES..]));
        }
        sum.store(sums);
    }
}

/// Replaces each row of a tile by `(row - offsets) * factors`, and adds it to `sums`.
#[inline(always)]
fn centre_rows<R: Register>(tile: &mut [f32], offsets: &[f32], factors: &[f32], sums: &mut [f32]) {
    let width = sums.len();
    for (index, sums) in sums.chunks_exact_mut(R::LANES).enumerate() {
        let at = index * R::LANES;
        let (offset, factor, mut sum) =
            (R::load(&offsets[at..]), R::load(&factors[at..]), R::load(sums));
        for row in tile.chunks_exact_mut(width) {
            let centred = R::load(&row[at..]).sub(offset).mul(factor);
            centred.store(&mut row[at..]);
            sum = sum.add(centred);
        }
        sum.store(sums);
    }
}

dispatch! {
    fn dot(a: &[f32], b: &[f32]) -> f32;
    fn add_scaled(factor: f32, row: &[f32], sums: &mut [f32]);
    fn add_rows(tile: &[f32], sums: &mut [f32]);
    fn centre_rows(tile: &mut [f32], offsets: &[f32], factors: &[f32], sums: &mut [f32]);
}
