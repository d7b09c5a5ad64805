//! The logarithm of the partition function, which turns free energies into log-likelihoods.

use serde::Serialize;

use super::Machine;
use crate::base::{Error, Message, Result, Runtime, message};
use crate::fit::Observer;
use crate::metrics::softplus;
use crate::model::Model;
use crate::model::parameters::weights;

/// A sum is exact if the states of the smaller layer, times the size of the other, are this few.
const MOST_TERMS: u64 = 1 << 26;

/// The logarithm of the partition function.
#[derive(Clone, Copy, Debug, Serialize)]
pub struct Partition {
    /// Its value, or estimate.
    pub log_partition: f64,
    /// The standard error of an estimate. It cannot show a mode that no chain found.
    pub standard_error: Option<f64>,
    /// How many equally weighted chains the estimate is worth.
    pub effective_chains: Option<f64>,
}

/// The effort of annealed importance sampling.
#[derive(Clone, Copy, Debug)]
pub struct Annealing {
    /// The independent chains: 2 or more.
    pub chains: usize,
    /// The evenly spaced temperatures of each.
    pub steps: usize,
    /// The seed.
    pub seed: u64,
    /// Whether to anneal even if the model is small enough for the exact sum.
    pub always: bool,
}

impl Default for Annealing {
    fn default() -> Self {
        Self { chains: 100, steps: 10_000, seed: 0, always: false }
    }
}

/// The exact value if the model is small enough, and otherwise an estimate.
pub fn partition(
    model: &Model,
    annealing: Annealing,
    runtime: &Runtime,
    observer: &dyn Observer,
) -> Result<Partition> {
    let exact = if annealing.always { None } else { enumerate(model)? };
    exact.map_or_else(|| anneal(model, annealing, runtime, observer), Ok)
}

/// Sums over every state of the smaller layer, or gives `None` if there are too many.
pub fn enumerate(model: &Model) -> Result<Option<Partition>> {
    let machine = Machine::of(model)?;
    let (rbm, sums_hidden) = (machine.rbm, machine.rbm.hidden() <= machine.rbm.visible());
    let mut biases = [rbm.hidden_bias(), rbm.visible_bias()];
    biases.rotate_left(usize::from(!sums_hidden));
    let [own, other] = biases;
    if own.len() > 26 || (other.len() as u64) << own.len() > MOST_TERMS {
        return Ok(None);
    }
    let weights = if sums_hidden { machine.by_unit() } else { weights(&rbm) };
    let mut inputs: Vec<f64> = other.iter().copied().map(f64::from).collect();
    let (mut biases, mut log_partition) = (0.0, inputs.iter().copied().map(softplus).sum::<f64>());
    // In Gray code, each state differs from the last in one unit.
    for state in 1..1usize << own.len() {
        let unit = state.trailing_zeros() as usize;
        let sign = if (state ^ state >> 1) >> unit & 1 == 1 { 1.0 } else { -1.0 };
        biases += sign * f64::from(own[unit]);
        for (input, &weight) in inputs.iter_mut().zip(&weights[unit * other.len()..]) {
            *input += sign * f64::from(weight);
        }
        let term = biases + inputs.iter().copied().map(softplus).sum::<f64>();
        log_partition += softplus(term - log_partition);
    }
    Ok(Some(Partition { log_partition, standard_error: None, effective_chains: None }))
}

/// Estimates it by annealed importance sampling from the model of independent inputs. Too few
/// steps tend to give too low a value, and so too high a likelihood.
pub fn anneal(
    model: &Model,
    annealing: Annealing,
    runtime: &Runtime,
    observer: &dyn Observer,
) -> Result<Partition> {
    let (machine, Annealing { chains, steps, seed, .. }) = (Machine::of(model)?, annealing);
    if chains < 2 {
        return Err(Error::usage("an error bar needs at least 2 chains"));
    }
    let temperature = |step: usize| (step as f64 / steps as f64) as f32;
    let blocks = machine.run(chains, steps, seed, runtime, observer, |chains, step| {
        chains.reweigh(temperature(step - 1), temperature(step));
        temperature(step)
    })?;
    let logs = || blocks.iter().flat_map(|block| block.log_weights.iter().copied());
    let (largest, count) = (logs().fold(f64::NEG_INFINITY, f64::max), chains as f64);
    let weights = || logs().map(|log| libm::exp(log - largest));
    let mean = weights().sum::<f64>() / count;
    let spread = weights().map(|weight| (weight / mean - 1.0).powi(2)).sum::<f64>();
    let start = machine.base.iter().map(|&odds| softplus(odds.into())).sum::<f64>()
        + machine.rbm.hidden() as f64 * std::f64::consts::LN_2;
    Ok(Partition {
        log_partition: start + largest + libm::log(mean),
        standard_error: Some((spread / (count - 1.0) / count).sqrt()),
        effective_chains: Some(count / (1.0 + spread / count)),
    })
}

/// An estimate that rests on fewer chains than this has an error bar that cannot be trusted.
const FEWEST_EFFECTIVE: f64 = 10.0;

impl Partition {
    /// Why the estimate should not be trusted, if it should not.
    pub fn warning(&self) -> Option<Message> {
        let effective = self.effective_chains.filter(|&chains| chains < FEWEST_EFFECTIVE)?;
        Some(message!(
            "AIS rests on {} effective chains, so the log-likelihood may be too high by more than its error bar; raise [steps] or [chains]",
            format_args!("{effective:.1}")
        ))
    }
}
