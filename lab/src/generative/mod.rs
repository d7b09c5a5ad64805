//! An RBM as a distribution over rows of zeros and ones: drawing rows, and scoring them.

mod chains;
mod layer;
mod partition;
mod score;

pub use chains::{Sampling, gibbs_step, sample, sample_hidden};
use nrbm_core::Representation;
use nrbm_core::rbm::Rbm;

use crate::base::{Result, input};
use crate::model::Model;
use crate::model::parameters::table;
use layer::Aligned;
pub use partition::{Annealing, Partition, anneal, enumerate, partition};
pub use score::{Scores, score};

/// Input means are kept this far from 0 and 1, so that chains can start from any row.
const RAREST: f32 = 1e-3;

/// An RBM, and what is known of its training rows.
struct Machine<'a> {
    rbm: Rbm<'a>,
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
        Ok(Self {
            rbm,
            base,
            means: model.pipeline().input_means(),
            total_sd: model.notes().total_sd,
        })
    }

    /// The weights, with one row for each hidden unit.
    fn by_unit(&self) -> Vec<f32> {
        table(self.rbm.hidden(), self.rbm.visible(), |unit, input| self.rbm.weight(input, unit))
    }

    /// The machine with its layers exchanged, packed in `storage`.
    fn exchanged<'s>(&self, storage: &'s mut Aligned) -> Result<Rbm<'s>> {
        let rbm = self.rbm;
        *storage = Aligned::zeros(Rbm::packed_len(rbm.hidden(), rbm.visible())?);
        Ok(Rbm::pack(&self.by_unit(), rbm.hidden_bias(), rbm.visible_bias(), storage)?)
    }
}
