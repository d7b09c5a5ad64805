//! The training rows, copied column by column.

use crate::error::{Error, Result};
use crate::kernel::Kernel;
use crate::layer::padded;
use crate::matrix::{Row, Rows};
use crate::rng::Key;
use crate::workspace::{Arena, Capacity};

/// Columns are kept as lists when fewer than one value in this many is non-zero. A long table's
/// dense columns would outgrow every cache, so it has the second.
const SPARSE_BELOW: [u64; 2] = [8, 4];
const LONG_TABLE: usize = 5000;
/// Dense rows are copied this many at a time, so that each cache line is written whole.
const BLOCK: usize = 16;
/// A pair of inputs takes about as much memory as so many of the rows' values.
const VALUES_PER_PAIR: usize = 4;
/// The time to factorise a square grows with the cube of its side.
const LARGEST_SQUARE: usize = 4096;
/// Two columns are duplicates if their fingerprints agree to this share: see `drop_duplicates`.
const DUPLICATE_TOLERANCE: f64 = 1e-11;

/// What decides the size of the copy.
#[derive(Clone, Copy)]
pub(super) struct Extent {
    pub(super) rows: usize,
    pub(super) inputs: usize,
    /// The number of non-zeros, if they are to be listed.
    pub(super) listed: Option<usize>,
}

impl Extent {
    pub(super) fn of(rows: &Rows<'_>) -> Result<Self> {
        let inputs = Capacity::new(rows.width()).checked()?.inputs;
        let nonzeros = rows.training_nonzeros()?;
        let sparse = nonzeros * SPARSE_BELOW[usize::from(rows.len() >= LONG_TABLE)]
            < rows.len() as u64 * inputs as u64;
        let listed = sparse.then(|| usize::try_from(nonzeros)).transpose();
        Ok(Self { rows: rows.len(), inputs, listed: listed.map_err(|_| Error::TooLarge)? })
    }

    /// For how many inputs the second derivatives may be held: the `usual` number, or more while
    /// they are small beside the rows. The longer a table is, the more of its inputs get a weight.
    pub(super) fn square_room(self, usual: usize) -> usize {
        let stored = self.listed.unwrap_or(self.rows.saturating_mul(self.inputs));
        (stored / VALUES_PER_PAIR).isqrt().clamp(usual, LARGEST_SQUARE)
    }
}

/// The training set by column. Each is scaled by a power of two, which loses no bits, so that no
/// product overflows. Every vector with a value for each row is padded with zeros to `height`.
pub(super) struct Columns<'w> {
    pub(super) rows: usize,
    pub(super) height: usize,
    /// Where each list starts. Empty when the columns are dense.
    starts: &'w mut [usize],
    indices: &'w mut [u32],
    values: &'w mut [f32],
    /// What was taken from each column, so that its commonest value need not be listed.
    pub(super) offsets: &'w mut [f64],
    /// What each column was then multiplied by.
    pub(super) scales: &'w mut [f64],
    pub(super) means: &'w mut [f64],
    /// Standard deviations. A column that is constant or a duplicate has 0, and gets no weight.
    pub(super) spreads: &'w mut [f64],
}

impl<'w> Columns<'w> {
    pub(super) fn carve(arena: &mut Arena<'w>, Extent { rows, inputs, listed }: Extent) -> Self {
        Self {
            rows,
            height: padded(rows),
            starts: arena.zeros(&[listed.map_or(0, |_| inputs + 2)]),
            indices: arena.take(&[listed.unwrap_or(0)]),
            values: arena.zeros(&listed.map_or([inputs, padded(rows)], |count| [count, 1])),
            offsets: arena.zeros(&[inputs]),
            scales: arena.take(&[inputs]),
            means: arena.take(&[inputs]),
            spreads: arena.take(&[inputs]),
        }
    }

    /// `scratch` has a place for each row.
    pub(super) fn load(&mut self, rows: &Rows<'_>, scratch: &mut [f64]) {
        if self.starts.is_empty() {
            (0..self.rows).step_by(BLOCK).for_each(|first| self.load_block(rows, first));
        } else {
            // A counting sort. Column `c` is counted at `c + 2`, so after the running sum `c + 1`
            // holds its start. Filling it moves that on to its end, the start of column `c + 1`.
            for row in 0..self.rows {
                rows.for_each_nonzero(row, |input, _| self.starts[input + 2] += 1);
            }
            (1..self.starts.len()).for_each(|at| self.starts[at] += self.starts[at - 1]);
            for row in 0..self.rows {
                rows.for_each_nonzero(row, |input, value| {
                    let at = self.starts[input + 1];
                    (self.indices[at], self.values[at]) = (row as u32, value);
                    self.starts[input + 1] += 1;
                });
            }
            self.shorten_lists(&mut scratch[..self.rows]);
        }
        (0..rows.width()).for_each(|input| self.describe(input));
    }

    /// Subtracts a column's largest value, if most rows have it: the commonest level of a category, or
    /// one of the lower ramps of a number.
    fn shorten_lists(&mut self, dense: &mut [f64]) {
        let (mut from, mut to) = (0, 0);
        for input in 0..self.offsets.len() {
            let span = core::mem::replace(&mut from, self.starts[input + 1])..from;
            let values = if 2 * span.len() > self.rows { &self.values[span.clone()] } else { &[] };
            let top = values.iter().copied().fold(0.0, f32::max);
            if 2 * values.iter().filter(|&&value| value == top).count() > self.rows {
                self.offsets[input] = top.into();
                dense.fill(-f64::from(top));
                span.for_each(|at| dense[self.indices[at] as usize] += f64::from(self.values[at]));
                for (row, &value) in (0..).zip(&*dense).filter(|own| *own.1 != 0.0) {
                    (self.indices[to], self.values[to], to) = (row, value as f32, to + 1);
                }
            } else {
                self.indices.copy_within(span.clone(), to);
                self.values.copy_within(span.clone(), to);
                to += span.len();
            }
            self.starts[input + 1] = to;
        }
    }

    fn load_block(&mut self, rows: &Rows<'_>, first: usize) {
        let (block, mut lines) = (first..self.rows.min(first + BLOCK), [&[][..]; BLOCK]);
        for (line, row) in lines.iter_mut().zip(block.clone()) {
            match rows.row(row) {
                Row::Floats(values) => *line = values,
                _ => rows.for_each_nonzero(row, |input, value| {
                    self.values[input * self.height + row] = value;
                }),
            }
        }
        if !lines[0].is_empty() {
            for (input, column) in self.values.chunks_exact_mut(self.height).enumerate() {
                let places = column[block.clone()].iter_mut();
                places.zip(&lines).for_each(|(place, line)| *place = line[input]);
            }
        }
    }

    fn describe(&mut self, input: usize) {
        let span = self.span(input);
        let stored = span.len().min(self.rows);
        let values = &mut self.values[span][..stored];
        let largest = values.iter().fold(0, |bits, value| value.abs().to_bits().max(bits));
        let scale = libm::scalbn(1.0, 127 - (largest >> 23) as i32);
        values.iter_mut().for_each(|value| *value = (f64::from(*value) * scale) as f32);
        let mean = sum_of(values, |value| value) / self.rows as f64;
        let squares = sum_of(values, |value| (value - mean) * (value - mean))
            + (self.rows - stored) as f64 * mean * mean;
        (self.scales[input], self.means[input]) = (scale, mean);
        self.spreads[input] = libm::sqrt(squares / self.rows as f64);
    }

    /// Gives no weight to a duplicate: a column that is an earlier one, or its negative, plus a
    /// constant, like the two levels of a yes-or-no answer. An L1 penalty is indifferent to how
    /// duplicates share a weight, so rounding would decide.
    ///
    /// A fingerprint is the size of a centred column's dot product with a random vector. Duplicates
    /// have the same ones, so sorting brings them together. The arguments after `kernel` are
    /// scratch.
    pub(super) fn drop_duplicates(
        &mut self,
        kernel: Kernel,
        probe: &mut [f64],
        prints: [&mut [f64]; 2],
        order: &mut [u32],
    ) {
        let mut random = Key::new(0).stream();
        let prints = prints.map(|prints| {
            probe[..self.rows].fill_with(|| f64::from(random.symmetric()));
            let total: f64 = probe.iter().sum();
            for (input, print) in prints.iter_mut().enumerate() {
                let centred = self.dot(kernel, input, probe) - self.means[input] * total;
                *print = centred.abs() / self.scales[input];
            }
            &*prints
        });
        order.iter_mut().zip(0..).for_each(|(place, input)| *place = input);
        order.sort_unstable_by(|&a, &b| {
            prints[0][a as usize].total_cmp(&prints[0][b as usize]).then(a.cmp(&b))
        });
        let mut kept = order[0] as usize;
        for input in order[1..].iter().map(|&input| input as usize) {
            let agree = |prints: &&[f64]| {
                (prints[input] - prints[kept]).abs() < DUPLICATE_TOLERANCE * prints[input]
            };
            if prints.iter().all(agree) {
                self.spreads[input.max(kept)] = 0.0;
                kept = input.min(kept);
            } else {
                kept = input;
            }
        }
    }

    fn span(&self, input: usize) -> core::ops::Range<usize> {
        if self.starts.is_empty() {
            input * self.height..(input + 1) * self.height
        } else {
            self.starts[input]..self.starts[input + 1]
        }
    }

    /// A column's row numbers, if it is a list, and its values.
    pub(super) fn column(&self, input: usize) -> (Option<&[u32]>, &[f32]) {
        let span = self.span(input);
        ((!self.starts.is_empty()).then(|| &self.indices[span.clone()]), &self.values[span])
    }

    pub(super) fn stored(&self, input: usize) -> usize {
        self.span(input).len()
    }

    pub(super) fn dot(&self, kernel: Kernel, input: usize, vector: &[f64]) -> f64 {
        let (rows, values) = self.column(input);
        let Some(rows) = rows else { return kernel.wide_dot(values, vector) };
        let term = |(&row, &value): (&u32, &f32)| f64::from(value) * vector[row as usize];
        let ((row_fours, row_rest), (value_fours, value_rest)) =
            (rows.as_chunks::<4>(), values.as_chunks::<4>());
        let mut parts = [row_rest.iter().zip(value_rest).map(term).sum(), 0.0, 0.0, 0.0];
        for (rows, values) in row_fours.iter().zip(value_fours) {
            (0..4).for_each(|lane| parts[lane] += term((&rows[lane], &values[lane])));
        }
        (parts[0] + parts[2]) + (parts[1] + parts[3])
    }

    /// Adds `factor * column` to `sums`.
    pub(super) fn add(&self, kernel: Kernel, input: usize, factor: f64, sums: &mut [f64]) {
        let (rows, values) = self.column(input);
        let Some(rows) = rows else { return kernel.wide_add(factor, values, sums) };
        for (&row, &value) in rows.iter().zip(values) {
            sums[row as usize] += factor * f64::from(value);
        }
    }

    /// Adds `factor * column * weights` to `sums`.
    pub(super) fn add_weighted(
        &self,
        kernel: Kernel,
        input: usize,
        factor: f64,
        weights: &[f64],
        sums: &mut [f64],
    ) {
        let (rows, values) = self.column(input);
        let Some(rows) = rows else {
            return kernel.wide_add_weighted(factor, values, weights, sums);
        };
        for (&row, &value) in rows.iter().zip(values) {
            sums[row as usize] += factor * f64::from(value) * weights[row as usize];
        }
    }

    /// The sum of `weights * (column - centre)^2`, where `total` is the sum of the weights.
    pub(super) fn squares(&self, input: usize, centre: f64, weights: &[f64], total: f64) -> f64 {
        let term = |value: f32, weight: f64| {
            weight * (f64::from(value) - centre) * (f64::from(value) - centre)
        };
        match self.column(input) {
            (None, values) => values.iter().zip(weights).map(|(&x, &weight)| term(x, weight)).sum(),
            (Some(rows), values) => {
                rows.iter().zip(values).fold(term(0.0, total), |sum, (&row, &value)| {
                    sum + term(value, weights[row as usize]) - term(0.0, weights[row as usize])
                })
            }
        }
    }

    /// Writes out a column's values from row `first` on.
    pub(super) fn copy(&self, input: usize, first: usize, out: &mut [f32]) {
        let (rows, values) = self.column(input);
        let Some(rows) = rows else { return out.copy_from_slice(&values[first..][..out.len()]) };
        out.fill(0.0);
        let start = rows.partition_point(|&row| (row as usize) < first);
        for (&row, &value) in rows[start..].iter().zip(&values[start..]) {
            let Some(place) = out.get_mut(row as usize - first) else { break };
            *place = value;
        }
    }
}

/// The sum of a term for each value, in interleaved parts so that it vectorises.
fn sum_of(values: &[f32], term: impl Fn(f64) -> f64) -> f64 {
    let ((eights, rest), mut parts) = (values.as_chunks::<8>(), [0.0; 8]);
    for values in eights {
        parts.iter_mut().zip(values).for_each(|(part, &value)| *part += term(value.into()));
    }
    rest.iter().map(|&value| term(value.into())).chain(parts).sum()
}
