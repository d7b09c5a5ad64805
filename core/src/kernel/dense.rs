//! The built-in dense product. Panels are already packed, so it copies and allocates nothing.

use super::activation::first_lane;
use super::register::Register;

/// A borrowed matrix with any spacing of its rows and columns.
#[derive(Clone, Copy, Debug)]
pub struct Strided<'a> {
    values: &'a [f32],
    rows: usize,
    columns: usize,
    strides: [usize; 2],
}

impl<'a> Strided<'a> {
    /// A matrix whose rows start `row_stride` apart.
    ///
    /// # Panics
    /// If `values` is too short, or the rows overlap.
    pub fn row_major(values: &'a [f32], rows: usize, columns: usize, row_stride: usize) -> Self {
        let end = rows.saturating_sub(1).saturating_mul(row_stride).saturating_add(columns);
        assert!(columns <= row_stride && (rows == 0 || end <= values.len()));
        Self { values, rows, columns, strides: [row_stride, 1] }
    }

    /// The same values, with rows and columns exchanged.
    #[must_use]
    pub fn transposed(self) -> Self {
        Self {
            values: self.values,
            rows: self.columns,
            columns: self.rows,
            strides: [self.strides[1], self.strides[0]],
        }
    }

    /// The values, which reach at least to the last row and column.
    pub fn values(&self) -> &'a [f32] {
        self.values
    }

    /// The number of rows.
    pub fn rows(&self) -> usize {
        self.rows
    }

    /// The number of columns.
    pub fn columns(&self) -> usize {
        self.columns
    }

    /// The distance between rows, then between columns. One of them is 1.
    pub fn strides(&self) -> [usize; 2] {
        self.strides
    }
}

/// Rows of `right` taken at a time, so that they stay in cache while `left` passes by.
const DEPTH_BLOCK: usize = 256;

/// Adds `left * right` to `out`.
#[inline(always)]
fn dense_product<R: Register>(left: Strided<'_>, right: &[f32], columns: usize, out: &mut [f32]) {
    assert!(
        right.len() >= left.columns.saturating_mul(columns)
            && out.len() >= left.rows.saturating_mul(columns)
    );
    for first in (0..left.columns).step_by(DEPTH_BLOCK) {
        let mut block = Block {
            left,
            right,
            columns,
            out,
            row: 0,
            depth: first..left.columns.min(first + DEPTH_BLOCK),
        };
        // Six rows fill the registers; smaller bands finish the edge.
        while block.band::<R, 6>() {}
        block.band::<R, 4>();
        while block.band::<R, 1>() {}
    }
}

struct Block<'a> {
    left: Strided<'a>,
    right: &'a [f32],
    columns: usize,
    out: &'a mut [f32],
    row: usize,
    depth: core::ops::Range<usize>,
}

impl Block<'_> {
    /// Multiplies the next `M` rows, if there are that many left.
    #[inline(always)]
    fn band<R: Register, const M: usize>(&mut self) -> bool {
        if self.left.rows - self.row < M {
            return false;
        }
        let mut column = 0;
        while self.columns - column >= R::LANES {
            let registers = ((self.columns - column) / R::LANES).min(R::TILE);
            match registers {
                4 if R::TILE == 4 => self.tile::<R, M, 4>(column),
                3 if R::TILE == 4 => self.tile::<R, M, 3>(column),
                2 => self.tile::<R, M, 2>(column),
                _ => self.tile::<R, M, 1>(column),
            }
            column += registers * R::LANES;
        }
        if column < self.columns {
            self.ragged_edge::<R>(M, column);
        }
        self.row += M;
        true
    }

    #[inline(always)]
    fn tile<R: Register, const M: usize, const N: usize>(&mut self, column: usize) {
        assert!(self.row + M <= self.left.rows && column + N * R::LANES <= self.columns);
        let [row_stride, column_stride] = self.left.strides;
        // SAFETY: the tile lies within the matrices, as just checked; `depth` lies within the columns
        // of `left`; and `Strided` and `dense_product` checked that the slices hold the matrices.
        unsafe {
            let left = self.left.values.as_ptr().add(self.row * row_stride);
            let right = self.right.as_ptr().add(column);
            let out = self.out.as_mut_ptr().add(self.row * self.columns + column);
            let mut sums = [[R::zero(); N]; M];
            for (row, sums) in sums.iter_mut().enumerate() {
                for (index, sum) in sums.iter_mut().enumerate() {
                    *sum = R::read(out.add(row * self.columns + index * R::LANES));
                }
            }
            for step in self.depth.clone() {
                let mut weights = [R::zero(); N];
                for (index, weight) in weights.iter_mut().enumerate() {
                    *weight = R::read(right.add(step * self.columns + index * R::LANES));
                }
                for (row, sums) in sums.iter_mut().enumerate() {
                    let factor = R::splat(*left.add(row * row_stride + step * column_stride));
                    for (sum, &weight) in sums.iter_mut().zip(&weights) {
                        *sum = factor.fma(weight, *sum);
                    }
                }
            }
            for (row, sums) in sums.iter().enumerate() {
                for (index, sum) in sums.iter().enumerate() {
                    sum.write(out.add(row * self.columns + index * R::LANES));
                }
            }
        }
    }

    /// Multiplies the last columns, too few to fill a register. Padded panels have none.
    #[inline(always)]
    fn ragged_edge<R: Register>(&mut self, rows: usize, first: usize) {
        let [row_stride, column_stride] = self.left.strides;
        for row in self.row..self.row + rows {
            for column in first..self.columns {
                let mut sum = R::splat(self.out[row * self.columns + column]);
                for step in self.depth.clone() {
                    let factor =
                        R::splat(self.left.values[row * row_stride + step * column_stride]);
                    sum = factor.fma(R::splat(self.right[step * self.columns + column]), sum);
                }
                self.out[row * self.columns + column] = first_lane(sum);
            }
        }
    }
}

dispatch! {
    fn dense_product(left: Strided<'_>, right: &[f32], columns: usize, out: &mut [f32]);
}
