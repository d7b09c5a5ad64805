//! The second derivatives among the working set, and exact solves with them. Coordinate descent
//! alone crawls when inputs are strongly correlated, as hidden units are.

use super::columns::Columns;
use super::quadratic::Coordinate;
use crate::compute::Gemm;
use crate::kernel::{Kernel, PANEL, Strided};
use crate::layer::{padded, run_length};
use crate::workspace::Arena;

/// Rows multiplied at a time.
const DEPTH: usize = 256;
/// The share added to the diagonal, to outweigh the rounding of single-precision products.
const DAMPING: f64 = 2e-6;
/// A floor on the diagonal, for an input that varies only in rows with no weight.
const LEAST: f64 = 1e-30;

pub(super) struct Gram<'w> {
    size: usize,
    matrix: &'w mut [f64],
    slopes: &'w mut [f64],
    /// Weighted columns, one panel of them transposed, and the panels of their products.
    tile: &'w mut [f32],
    panel: &'w mut [f32],
    products: &'w mut [f32],
    /// The members with non-zero weights, the upper Cholesky factor of their part of `matrix`, and
    /// the right-hand side and solution of the system that it solves.
    support: &'w mut [u32],
    factor: &'w mut [f64],
    right_side: &'w mut [f64],
    direction: &'w mut [f64],
}

impl<'w> Gram<'w> {
    pub(super) fn carve(arena: &mut Arena<'w>, most: usize) -> Self {
        Self {
            size: 0,
            matrix: arena.take(&[most, most]),
            slopes: arena.take(&[most]),
            tile: arena.take(&[most, DEPTH]),
            panel: arena.take(&[DEPTH, padded(most).min(PANEL)]),
            products: arena.take(&[most, padded(most)]),
            support: arena.take(&[most]),
            factor: arena.take(&[most, most]),
            right_side: arena.take(&[most]),
            direction: arena.take(&[most]),
        }
    }

    /// The largest set that it holds.
    pub(super) fn most(&self) -> usize {
        self.slopes.len()
    }

    /// Computes the second derivatives among `set`. Row `r` has a curvature of
    /// `total * roots[r]^2`.
    pub(super) fn build(
        &mut self,
        kernel: Kernel,
        columns: &Columns<'_>,
        inputs: &[u32],
        roots: &[f64],
        total: f64,
        set: &mut [Coordinate],
    ) {
        let size = set.len();
        self.products[..size * padded(size)].fill(0.0);
        for (block, roots) in roots.chunks(DEPTH).enumerate() {
            let depth = roots.len();
            for ((line, &input), member) in self.tile.chunks_exact_mut(depth).zip(inputs).zip(&*set)
            {
                columns.copy(input as usize, block * DEPTH, line);
                kernel.centre_and_scale(line, member.centre, roots);
            }
            // The matrix is symmetric, so each panel starts at the diagonal.
            for first in (0..size).step_by(PANEL) {
                let (lines, count) = (&self.tile[first * depth..], run_length(size, first / PANEL));
                let (width, panel) = (padded(count), &mut self.panel[..depth * padded(count)]);
                kernel.transpose(&lines[..count * depth], count, depth, panel, width);
                let left = Strided::row_major(lines, size - first, depth, depth);
                kernel.multiply_add(left, panel, width, &mut self.products[first * size..]);
            }
        }
        let products = core::mem::take(&mut self.products);
        self.fill(set, |a, b| {
            let (first, width) = (a - a % PANEL, padded(run_length(size, a / PANEL)));
            total * f64::from(products[first * size + (b - first) * width + a - first])
        });
        self.products = products;
    }

    /// Takes the second derivative `between` each member and each that is not earlier.
    pub(super) fn fill(&mut self, set: &mut [Coordinate], between: impl Fn(usize, usize) -> f64) {
        let size = set.len();
        self.size = size;
        for (a, member) in set.iter_mut().enumerate() {
            for b in a..size {
                let value = between(a, b);
                (self.matrix[a * size + b], self.matrix[b * size + a]) = (value, value);
            }
            member.curvature =
                self.matrix[a * size + a].max(LEAST) * (1.0 + DAMPING) + member.ridge;
            self.matrix[a * size + a] = member.curvature;
        }
    }

    pub(super) fn take_slopes(&mut self, set: &[Coordinate]) {
        self.slopes.iter_mut().zip(set).for_each(|(slope, member)| *slope = member.slope);
    }

    pub(super) fn give_slopes(&self, set: &mut [Coordinate]) {
        set.iter_mut().zip(self.slopes.iter()).for_each(|(member, &slope)| member.slope = slope);
    }

    pub(super) fn slope(&self, place: usize) -> f64 {
        self.slopes[place]
    }

    /// Updates every slope for a change in one weight.
    pub(super) fn shift(&mut self, kernel: Kernel, place: usize, change: f64) {
        kernel.double_add(change, &self.matrix[place * self.size..][..self.size], self.slopes);
    }

    /// Goes to the minimum over the non-zero weights, dropping each one that reaches zero on the way.
    pub(super) fn solve_nonzeros(&mut self, kernel: Kernel, set: &mut [Coordinate]) {
        let mut count = 0;
        for (place, member) in set.iter().enumerate().filter(|(_, member)| member.weight != 0.0) {
            self.support[count] = place as u32;
            self.right_side[count] = -member.slope - member.beta.copysign(member.weight);
            count += 1;
        }
        if !self.factorise(kernel, count) {
            return;
        }
        let mut leaving = self.advance(kernel, set, count);
        while let Some(index) = leaving {
            self.remove(index, count);
            leaving = self.advance(kernel, set, count);
        }
        self.give_slopes(set);
    }

    /// Moves towards the minimum, and returns the weight that stopped the move by reaching zero.
    fn advance(&mut self, kernel: Kernel, set: &mut [Coordinate], count: usize) -> Option<usize> {
        self.substitute(kernel, count);
        let (mut share, mut leaving) = (1.0, None);
        for (index, &place) in self.support[..count].iter().enumerate() {
            let (member, change) = (&set[place as usize], self.direction[index]);
            if member.weight * change < 0.0 && -member.weight / change < share {
                (share, leaving) = (-member.weight / change, Some(index));
            }
        }
        for index in 0..count {
            let place = self.support[index] as usize;
            let weight = &mut set[place].weight;
            let change =
                if leaving == Some(index) { -*weight } else { share * self.direction[index] };
            *weight += change;
            self.right_side[index] *= 1.0 - share;
            self.shift(kernel, place, change);
        }
        leaving
    }

    /// Returns false if rounding has left the matrix indefinite.
    fn factorise(&mut self, kernel: Kernel, count: usize) -> bool {
        for a in 0..count {
            let (done, rest) = self.factor.split_at_mut(a * count);
            let (row, source) = (&mut rest[a..count], self.support[a] as usize * self.size);
            for (value, &b) in row.iter_mut().zip(&self.support[a..]) {
                *value = self.matrix[source + b as usize];
            }
            for earlier in done.chunks_exact(count) {
                kernel.double_add(-earlier[a], &earlier[a..], row);
            }
            if row[0] <= 0.0 {
                return false;
            }
            let inverse = 1.0 / libm::sqrt(row[0]);
            row.iter_mut().for_each(|value| *value *= inverse);
        }
        true
    }

    /// Sets `direction` to the inverse of the factorised matrix times `right_side`.
    fn substitute(&mut self, kernel: Kernel, count: usize) {
        let direction = &mut self.direction[..count];
        direction.copy_from_slice(&self.right_side[..count]);
        for a in 0..count {
            let row = &self.factor[a * count..][a..count];
            direction[a] /= row[0];
            kernel.double_add(-direction[a], &row[1..], &mut direction[a + 1..]);
        }
        for a in (0..count).rev() {
            let row = &self.factor[a * count..][a..count];
            let known: f64 = row[1..].iter().zip(&direction[a + 1..]).map(|(u, x)| u * x).sum();
            direction[a] = (direction[a] - known) / row[0];
        }
    }

    /// Takes a member out of the Cholesky factor by Givens rotations, without factorising again.
    fn remove(&mut self, index: usize, count: usize) {
        (0..index).for_each(|a| self.factor[a * count + index] = 0.0);
        let (gone, later) = self.factor[index * count..count * count].split_at_mut(count);
        for (row, a) in later.chunks_exact_mut(count).zip(index + 1..) {
            let length = libm::sqrt(row[a] * row[a] + gone[a] * gone[a]);
            let (cosine, sine) = (row[a] / length, gone[a] / length);
            for (u, v) in row[a..].iter_mut().zip(&mut gone[a..]) {
                (*u, *v) = (cosine * *u + sine * *v, cosine * *v - sine * *u);
            }
        }
        gone[index + 1..].fill(0.0);
        self.right_side[index] = 0.0;
    }
}
