//! How likely each row is.

use nrbm_core::Rows;

use super::Machine;
use crate::base::{Result, Runtime};
use crate::dataset::Dataset;
use crate::fit::Observer;
use crate::model::{Flagged, Model};

/// The rows that share each pass over the weights.
const TOGETHER: usize = 16;

/// The scores of rows, in the order asked about. The model is a distribution over zeros and ones,
/// so each input is first rounded, one half going up.
#[derive(Clone, Debug, Default)]
pub struct Scores {
    /// The sum, over every input, of the log-probability of its value given the others.
    pub pseudo_log_likelihoods: Vec<f64>,
    /// A row's log-likelihood is minus the sum of its free energy and the log-partition function.
    pub free_energies: Vec<f64>,
    /// The inputs that were neither 0 nor 1.
    pub rounded: usize,
    /// The missing, unseen and out-of-range values, by row and then column.
    pub flagged: Vec<Flagged>,
}

/// Scores these rows. Nothing is random.
pub fn score(
    model: &Model,
    data: &Dataset,
    rows: &[u32],
    runtime: &Runtime,
    observer: &dyn Observer,
) -> Result<Scores> {
    let (machine, mut all) = (Machine::of(model)?, Scores::default());
    let block = |inputs: Rows<'_>, runtime: &Runtime| {
        let (mut scores, mut rows) = (Scores::default(), vec![vec![0.0; inputs.width()]; TOGETHER]);
        let mut scratch = vec![0.0; TOGETHER * machine.rbm.hidden()];
        for first in (0..inputs.len()).step_by(TOGETHER) {
            observer.go_on()?;
            let count = TOGETHER.min(inputs.len() - first);
            for (row, position) in rows[..count].iter_mut().zip(first..) {
                inputs.copy_row(position, row);
                scores.rounded += row.iter().filter(|&&value| value != 0.0 && value != 1.0).count();
            }
            let rows: [&[f32]; TOGETHER] = std::array::from_fn(|at| &rows[at][..]);
            for found in &machine.rbm.likelihoods(runtime.kernel(), rows, &mut scratch)?[..count] {
                scores.free_energies.push(found.free_energy);
                scores.pseudo_log_likelihoods.push(found.pseudo_log_likelihood);
            }
        }
        Ok(scores)
    };
    all.flagged = model.for_each_block(data, rows, runtime, block, |scores| {
        all.pseudo_log_likelihoods.extend(scores.pseudo_log_likelihoods);
        all.free_energies.extend(scores.free_energies);
        all.rounded += scores.rounded;
        observer.count("rows", all.free_energies.len(), rows.len());
        Ok(())
    })?;
    Ok(all)
}
