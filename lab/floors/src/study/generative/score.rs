//! How likely each row is.

use nrbm_core::{Kernel, Rows};

use super::{Machine, softplus, total};
use crate::base::{Result, Runtime};
use crate::data::Dataset;
use crate::fit::{Observer, Progress, cancelled};
use crate::model::{Flagged, Model};

/// The scores of rows, in the order asked about. The model is a distribution over zeros and ones,
/// so each input is first rounded, one half going up.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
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
        let (mut scores, mut row) = (Scores::default(), vec![0.0; inputs.width()]);
        for position in 0..inputs.len() {
            if observer.should_stop() {
                return Err(cancelled());
            }
            inputs.copy_row(position, &mut row);
            scores.rounded += row.iter().filter(|&&value| value != 0.0 && value != 1.0).count();
            let (free_energy, pseudo) = machine.score(&row, runtime.kernel());
            scores.free_energies.push(free_energy);
            scores.pseudo_log_likelihoods.push(pseudo);
        }
        Ok(scores)
    };
    all.flagged = model.for_each_block(data, rows, runtime, block, |scores| {
        all.pseudo_log_likelihoods.extend(scores.pseudo_log_likelihoods);
        all.free_energies.extend(scores.free_energies);
        all.rounded += scores.rounded;
        let done = all.free_energies.len();
        observer.progress(Progress { unit: "rows", done, total: rows.len(), measure: None });
        Ok(())
    })?;
    Ok(all)
}

impl Machine<'_> {
    /// The free energy and the pseudo-log-likelihood of one row.
    fn score(&self, row: &[f32], kernel: Kernel) -> (f64, f64) {
        let inputs = || {
            let on = row.iter().map(|&value| value >= 0.5);
            on.zip(self.rbm.visible_bias()).zip(self.by_input.chunks_exact(self.rbm.hidden()))
        };
        let mut evidence: Vec<f64> =
            self.rbm.hidden_bias().iter().copied().map(f64::from).collect();
        let mut biases = 0.0;
        for ((_, &bias), weights) in inputs().filter(|((on, _), _)| *on) {
            biases += f64::from(bias);
            evidence.iter_mut().zip(weights).for_each(|(sum, &weight)| *sum += f64::from(weight));
        }
        let free_energy = -biases - evidence.iter().copied().map(softplus).sum::<f64>();

        // Both sides of each difference go through the same softplus, so its error largely cancels.
        let evidence: Vec<f32> = evidence.into_iter().map(|sum| sum as f32).collect();
        let mut flipped = evidence.clone();
        kernel.softplus(&mut flipped);
        let (as_it_is, mut pseudo) = (total(&flipped), 0.0);
        for ((on, &bias), weights) in inputs() {
            let sign = if on { -1.0 } else { 1.0 };
            for ((flipped, evidence), weight) in flipped.iter_mut().zip(&evidence).zip(weights) {
                *flipped = evidence + sign * weight;
            }
            kernel.softplus(&mut flipped);
            pseudo -= softplus(f64::from(sign * bias) + total(&flipped) - as_it_is);
        }
        (free_energy, pseudo)
    }
}
