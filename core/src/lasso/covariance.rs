//! The second derivatives among all the inputs of a long, sparse table, kept from fit to fit.
//!
//! They cost as much as ten Newton steps, and change little with beta, the labels or a bootstrap.
//! Steps that use old ones reach the same minimum, since their slopes are exact.

use super::columns::{Columns, Extent};
use crate::workspace::Arena;

/// They are kept for so many inputs, or more in a very long table, each with at least so many rows.
const USUAL_INPUTS: usize = 1536;
const ROWS_PER_INPUT: usize = 8;
/// Their cost grows with the square of a row's non-zeros.
const MOST_IN_A_ROW: usize = 160;
/// The rows that are listed at a time.
const BLOCK: usize = 64;

pub(super) struct Covariance<'w> {
    /// The upper triangle of the weighted mean products.
    products: &'w mut [f64],
    /// Each input's weighted mean.
    pub(super) centres: &'w mut [f64],
    /// The sum of the rows' second derivatives, which are the weights. It is 0 until they are known.
    pub(super) total: f64,
    /// How far each column has been read, and the inputs and values of each row of a block.
    cursors: &'w mut [u32],
    indices: &'w mut [u32],
    values: &'w mut [f64],
}

impl<'w> Covariance<'w> {
    /// There is none for rows that it does not suit.
    pub(super) fn carve(arena: &mut Arena<'w>, extent: Extent) -> Option<Self> {
        let Extent { rows, inputs, listed } = extent;
        let suits = inputs <= extent.square_room(USUAL_INPUTS).min(rows / ROWS_PER_INPUT)
            && listed? / rows <= MOST_IN_A_ROW;
        suits.then(|| Self {
            products: arena.take(&[inputs, inputs]),
            centres: arena.take(&[inputs]),
            total: 0.0,
            cursors: arena.take(&[inputs]),
            indices: arena.take(&[BLOCK, inputs]),
            values: arena.take(&[BLOCK, inputs]),
        })
    }

    pub(super) fn build(&mut self, columns: &Columns<'_>, curvatures: &[f64]) {
        let inputs = self.centres.len();
        self.total = curvatures.iter().sum();
        self.products.fill(0.0);
        self.centres.fill(0.0);
        self.cursors.fill(0);
        for (first, curvatures) in (0..).step_by(BLOCK).zip(curvatures.chunks(BLOCK)) {
            let lengths = self.list_rows(columns, first);
            for (row, (curvature, length)) in curvatures.iter().zip(lengths).enumerate() {
                let (span, weight) = (row * inputs..row * inputs + length, curvature / self.total);
                let (indices, values) = (&self.indices[span.clone()], &self.values[span]);
                for (at, (&input, value)) in indices.iter().zip(values).enumerate() {
                    let (line, factor) =
                        (&mut self.products[input as usize * inputs..], weight * value);
                    self.centres[input as usize] += factor;
                    for (&other, value) in indices[at..].iter().zip(&values[at..]) {
                        line[other as usize] += factor * value;
                    }
                }
            }
        }
    }

    /// Lists the block of rows from `first` on, and returns each one's length.
    fn list_rows(&mut self, columns: &Columns<'_>, first: usize) -> [usize; BLOCK] {
        let (inputs, mut lengths) = (self.centres.len(), [0; BLOCK]);
        for (input, cursor) in self.cursors.iter_mut().enumerate() {
            let (rows, values) = columns.column(input);
            for (&row, &value) in rows.unwrap_or_default().iter().zip(values).skip(*cursor as usize)
            {
                let Some(length) = lengths.get_mut(row as usize - first) else { break };
                let at = (row as usize - first) * inputs + *length;
                (self.indices[at], self.values[at]) = (input as u32, value.into());
                (*length, *cursor) = (*length + 1, *cursor + 1);
            }
        }
        lengths
    }

    /// The weighted covariance of two inputs, of which `a` is not the later.
    pub(super) fn between(&self, a: usize, b: usize) -> f64 {
        self.products[a * self.centres.len() + b] - self.centres[a] * self.centres[b]
    }
}
