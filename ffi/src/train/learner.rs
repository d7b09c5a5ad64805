//! A running trainer of any kind.

use nrbm_core::{Classifier, Compute, Kernel, Representation, class_rbm, lasso, nmf, rbm};

use super::batch::Batch;
use crate::status::*;

#[allow(clippy::large_enum_variant, reason = "there is no heap to box one in")]
pub(super) enum Learner {
    Rbm(rbm::Trainer<'static>),
    ClassRbm(class_rbm::Trainer<'static>),
    Nmf(nmf::Trainer<'static>),
    Lasso(lasso::Trainer<'static>),
}

/// What the last step reported.
pub(super) struct Progress {
    loss: f32,
    /// For an RBM, the floats that it kept to work the loss out from.
    kept: usize,
    pub(super) converged: bool,
}

impl Progress {
    pub(super) const NONE: Self = Self { loss: f32::NAN, kept: 0, converged: false };
}

impl Learner {
    pub(super) fn step(
        &mut self,
        kernel: Kernel,
        batch: Option<Batch>,
        kept: &mut [f32],
    ) -> Result<Progress> {
        let compute = &Compute::new(kernel);
        Ok(match (self, batch) {
            (Self::Rbm(trainer), Some(batch)) => {
                trainer.step(compute, batch.rows)?;
                let kept = trainer.model().keep_rows(kernel, &batch.rows, kept)?;
                Progress { kept, ..Progress::NONE }
            }
            (Self::ClassRbm(trainer), Some(batch)) => Progress {
                loss: trainer.step(compute, batch.rows, batch.targets)?,
                ..Progress::NONE
            },
            (Self::Nmf(trainer), None) => {
                let progress = trainer.step(compute)?;
                Progress { loss: progress.error, kept: 0, converged: progress.converged }
            }
            (Self::Lasso(trainer), None) => {
                let progress = trainer.step(compute)?;
                Progress { loss: progress.violation, kept: 0, converged: progress.converged }
            }
            (_, None) => return Err(Refusal(NRBM_ERROR_NULL)),
            (_, Some(_)) => return Err(Refusal(NRBM_ERROR_UNSUPPORTED)),
        })
    }

    pub(super) fn loss(&self, kernel: Kernel, progress: &Progress, kept: &[f32]) -> f32 {
        match self {
            Self::Rbm(trainer) => trainer.model().kept_error(kernel, &kept[..progress.kept]),
            _ => progress.loss,
        }
    }

    pub(super) fn set_rate(&mut self, rate: f32) -> Result<()> {
        match self {
            Self::Rbm(trainer) => Ok(trainer.set_rate(rate)?),
            Self::ClassRbm(trainer) => Ok(trainer.set_rate(rate)?),
            Self::Nmf(_) | Self::Lasso(_) => Err(Refusal(NRBM_ERROR_UNSUPPORTED)),
        }
    }

    pub(super) fn steps(&self) -> u64 {
        match self {
            Self::Rbm(trainer) => trainer.model().steps(),
            Self::ClassRbm(trainer) => trainer.model().steps(),
            Self::Nmf(trainer) => trainer.model().steps(),
            Self::Lasso(trainer) => trainer.model().steps(),
        }
    }

    pub(super) fn stages(
        &self,
        checkpoint: bool,
    ) -> (Option<Representation<'_>>, Option<Classifier<'_>>) {
        match self {
            Self::Rbm(trainer) => {
                let model = trainer.model();
                let model = if checkpoint { model } else { model.without_state() };
                (Some(Representation::Rbm(model)), None)
            }
            Self::ClassRbm(trainer) => {
                let model = trainer.model();
                let model = if checkpoint { model } else { model.without_state() };
                (None, Some(Classifier::ClassRbm(model)))
            }
            Self::Nmf(trainer) => (Some(Representation::Nmf(trainer.model())), None),
            Self::Lasso(trainer) => (None, Some(Classifier::Linear(trainer.model()))),
        }
    }
}
