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
