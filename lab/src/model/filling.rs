//! The blanks of a matrix. Each takes the value that the rest of its row stands for, so it teaches a fit nothing.

use nrbm_core::{Kernel, Representation, Rows};

use super::inputs::BLANK;
use crate::base::Result;

/// Rows in full, one after another, with their blanks filled by a `model`, or else with the `means`.
pub(crate) fn filled(
    rows: &Rows<'_>,
    model: Option<Representation<'_>>,
    means: &[f32],
    kernel: Kernel,
) -> Result<Vec<f32>> {
    let (mut values, mut blanks) = (vec![0.0; rows.len() * rows.width()], Vec::new());
    let mut scratch = vec![0.0; model.map_or(0, |model| model.scratch_len())];
    for (position, row) in values.chunks_exact_mut(rows.width()).enumerate() {
        rows.copy_row(position, row);
        blanks.clear();
        blanks.extend((0..row.len()).filter(|&input| row[input] == BLANK));
        match model.filter(|_| !blanks.is_empty()) {
            Some(model) => model.fill(kernel, means, blanks.iter().copied(), row, &mut scratch)?,
            None => blanks.iter().for_each(|&input| row[input] = means[input]),
        }
    }
    Ok(values)
}

/// Each input's sum and count of blanks, from which its mean over the known values follows.
pub(crate) struct Totals {
    sums: Vec<f64>,
    blanks: Vec<usize>,
    rows: usize,
}

impl Totals {
    pub(crate) fn new(width: usize) -> Self {
        Self { sums: vec![0.0; width], blanks: Vec::new(), rows: 0 }
    }

    pub(crate) fn add(&mut self, rows: &Rows<'_>, has_blanks: bool) -> &Self {
        rows.add_column_sums(&mut self.sums);
        self.rows += rows.len();
        if has_blanks {
            self.blanks.resize(self.sums.len(), 0);
            for row in 0..rows.len() {
                rows.for_each_nonzero(row, |input, value| {
                    self.blanks[input] += usize::from(value == BLANK)
                });
            }
        }
        self
    }

    pub(crate) fn has_blanks(&self) -> bool {
        !self.blanks.is_empty()
    }

    pub(crate) fn means(&self) -> Vec<f32> {
        let known = |input: usize| self.rows - self.blanks.get(input).unwrap_or(&0);
        let mean = |(input, sum): (usize, &f64)| {
            if known(input) == 0 { 0.0 } else { ((sum / known(input) as f64) as f32).min(1.0) }
        };
        self.sums.iter().enumerate().map(mean).collect()
    }
}
