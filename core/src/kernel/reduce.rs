//! Sums along a row and down a tile, in the one order that every instruction set follows.

use super::register::Register;
use super::{GROUP, PANEL};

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

/// For each row of a panel, adds its [`dot`] with each column of a square to a row of `sums`. The
/// columns lie side by side in the lanes, so partial sums are joined with no shuffles.
#[inline(always)]
fn add_column_dots<R: Register>(panel: &[f32], square: &[[f32; PANEL]], sums: &mut [[f32; PANEL]]) {
    // Four rows and two registers of columns are taken at a time, so that each load is used again.
    const ROWS: usize = 4;
    const WIDE: usize = 2;
    assert!(panel.len() == square.len() * sums.len());
    let (square, width) = (square.as_chunks::<GROUP>().0, square.len());
    let mut parts = [[[R::zero(); WIDE]; ROWS]; GROUP];
    for (rows, sums) in panel.chunks(ROWS * width).zip(sums.chunks_mut(ROWS)) {
        // The last row stands in for any that are lacking.
        let mut weights: [&[[f32; GROUP]]; ROWS] = [&[]; ROWS];
        for (row, weights) in weights.iter_mut().enumerate() {
            *weights = &rows[row.min(sums.len() - 1) * width..].as_chunks().0[..square.len()];
        }
        for strip in 0..PANEL / (WIDE * R::LANES) {
            let first = strip * WIDE * R::LANES;
            for (lane, part) in parts.iter_mut().enumerate() {
                let mut tile = [[R::zero(); WIDE]; ROWS];
                for (group, columns) in square.iter().enumerate() {
                    for (tile, weights) in tile.iter_mut().zip(weights) {
                        let weight = R::splat(weights[group][lane]);
                        for (at, sum) in tile.iter_mut().enumerate() {
                            *sum =
                                weight.fma(R::load(&columns[lane][first + at * R::LANES..]), *sum);
                        }
                    }
                }
                *part = tile;
            }
            for (row, sums) in sums.iter_mut().enumerate() {
                for at in 0..WIDE {
                    // This is `join` in each lane.
                    let mut quarters = [R::zero(); 4];
                    for (lane, quarter) in quarters.iter_mut().enumerate() {
                        let half = parts[lane][row][at].add(parts[lane + 8][row][at]);
                        *quarter =
                            half.add(parts[lane + 4][row][at].add(parts[lane + 12][row][at]));
                    }
                    let ([a, b, c, d], sums) = (quarters, &mut sums[first + at * R::LANES..]);
                    R::load(sums).add(a.add(c).add(b.add(d))).store(sums);
                }
            }
        }
    }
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
    fn add_column_dots(panel: &[f32], square: &[[f32; PANEL]], sums: &mut [[f32; PANEL]]);
fn add_scaled(factor: f32, row: &[f32], sums: &mut [f32]);
    fn add_rows(tile: &[f32], sums: &mut [f32]);
    fn centre_rows(tile: &mut [f32], offsets: &[f32], factors: &[f32], sums: &mut [f32]);
}
