//! An RBM as a distribution over rows of zeros and ones: drawing rows, and scoring them.

mod chains;
mod partition;
mod score;

pub use chains::{Sampling, gibbs_step, sample, sample_hidden};
use nrbm_core::Representation;
use nrbm_core::rbm::Rbm;

use crate::base::{Result, input};
use crate::model::Model;
use crate::model::parameters::{table, weights};
pub use partition::{Annealing, Partition, anneal, enumerate, partition};
pub use score::{Scores, score};

/// Input means are kept this far from 0 and 1, so that chains can start from any row.
const RAREST: f32 = 1e-3;

/// An RBM's parameters, laid out for products in both directions.
struct Machine<'a> {
    rbm: Rbm<'a>,
    /// One row for each input.
    by_input: Vec<f32>,
    /// One row for each hidden unit.
    by_unit: Vec<f32>,
    /// The log-odds of each input in the model of independent inputs, where annealing starts.
    base: Vec<f32>,
    /// Each input's mean in training, if that is known.
    means: &'a [f32],
    /// The SD of the training rows' totals, if that is known.
    total_sd: Option<f32>,
}

impl<'a> Machine<'a> {
    fn of(model: &'a Model) -> Result<Self> {
        let Some(Representation::Rbm(rbm)) = model.pipeline().representation() else {
            return Err(input!(
                "a {} model is not a distribution over rows; train one with [model] nrbm or rbm",
                model.kind()
            ));
        };
        let logit = |mean: &f32| {
            let mean = mean.clamp(RAREST, 1.0 - RAREST);
            libm::logf(mean / (1.0 - mean))
        };
        let base = match model.pipeline().input_means() {
            [] => rbm.visible_bias().to_vec(),
            means => means.iter().map(logit).collect(),
        };
        let by_unit = table(rbm.hidden(), rbm.visible(), |unit, input| rbm.weight(input, unit));
        Ok(Self {
            rbm,
            by_input: weights(&rbm),
            by_unit,
            base,
            means: model.pipeline().input_means(),
            total_sd: model.notes().total_sd,
        })
    }
}

fn total(values: &[f32]) -> f64 {
    values.iter().map(|&value| f64::from(value)).sum()
}
