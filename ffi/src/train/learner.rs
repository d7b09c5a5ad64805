//! The one place that knows each learner.

use nrbm_core::class_rbm::{self, ClassRbm};
use nrbm_core::rbm::{self, Rbm};
use nrbm_core::{Classifier, Compute, Pipeline, Representation, Rows};

use super::options::{Checked, Fault, Plan};
use super::settings::{self, Given};
use crate::status::*;

/// A learner's settings, and the parameters that it carries on from.
pub(super) enum Choice {
    Rbm(rbm::Settings, Option<Rbm<'static>>),
    ClassRbm(class_rbm::Settings, Option<ClassRbm<'static>>),
}

impl Choice {
    pub(super) fn new(
        name: &str,
        base: Option<&Pipeline<'static>>,
        given: &mut Given<'static>,
    ) -> Checked<Self> {
        let representation = base.and_then(Pipeline::representation);
        let classifier = base.and_then(Pipeline::classifier);
        match name {
            "nrbm" | "rbm" => {
                let saved = match representation {
                    Some(Representation::Rbm(model)) => Some(model),
                    _ => None,
                };
                Ok(Self::Rbm(settings::of_rbm(given, saved, name == "nrbm")?, saved))
            }
            "classrbm" => {
                let saved = match classifier {
                    Some(Classifier::ClassRbm(model)) => Some(model),
                    _ => None,
                };
                Ok(Self::ClassRbm(settings::of_class_rbm(given, saved)?, saved))
            }
            _ => Err(Fault::Other(NRBM_ERROR_NOT_FOUND, "the learners are nrbm, rbm and classrbm")),
        }
    }

    pub(super) fn classifies(&self) -> bool {
        matches!(self, Self::ClassRbm(..))
    }

    pub(super) fn needs_class_shares(&self) -> bool {
        matches!(self, Self::ClassRbm(_, None))
    }

    /// The features that the saved model has.
    pub(super) fn features(&self) -> usize {
        match self {
            Self::Rbm(settings, _) => settings.hidden,
            Self::ClassRbm(settings, _) => settings.hidden,
        }
    }

    pub(super) fn workspace_size(&self, plan: &Plan) -> nrbm_core::Result<usize> {
        match self {
            Self::Rbm(settings, _) => rbm::Trainer::workspace_size(settings, plan.capacity),
            Self::ClassRbm(settings, _) => {
                class_rbm::Trainer::workspace_size(settings, plan.capacity, plan.classes())
            }
        }
    }

    pub(super) fn start(&self, plan: &Plan, memory: &'static mut [u8]) -> Result<Learner> {
        let (capacity, means) = (plan.capacity, plan.input_means);
        Ok(match self {
            Self::Rbm(settings, saved) => Learner::Rbm(match saved {
                Some(model) => rbm::Trainer::resume(settings, capacity, model, means, memory),
                None => rbm::Trainer::new(settings, capacity, means, memory),
            }?),
            Self::ClassRbm(settings, saved) => Learner::ClassRbm(match saved {
                Some(model) => class_rbm::Trainer::resume(settings, capacity, model, means, memory),
                None => {
                    class_rbm::Trainer::new(settings, capacity, means, plan.class_shares, memory)
                }
            }?),
        })
    }
}

#[allow(clippy::large_enum_variant, reason = "there is no heap to box one in")]
pub(super) enum Learner {
    Rbm(rbm::Trainer<'static>),
    ClassRbm(class_rbm::Trainer<'static>),
}

impl Learner {
    /// Returns the loss, or NaN from a learner that has none.
    pub(super) fn step(&mut self, compute: &Compute, rows: Rows, labels: &[u32]) -> Result<f32> {
        match self {
            Self::Rbm(trainer) => {
                require(labels.is_empty(), NRBM_ERROR_LENGTH)?;
                Ok(trainer.step(compute, rows).map(|()| f32::NAN)?)
            }
            Self::ClassRbm(trainer) => Ok(trainer.step(compute, rows, labels)?),
        }
    }

    pub(super) fn set_rate(&mut self, rate: f32) -> Result<()> {
        match self {
            Self::Rbm(trainer) => Ok(trainer.set_rate(rate)?),
            Self::ClassRbm(trainer) => Ok(trainer.set_rate(rate)?),
        }
    }

    /// The steps taken in all, and the most rows in one.
    pub(super) fn counts(&self) -> (u64, usize) {
        match self {
            Self::Rbm(trainer) => {
                let model = trainer.model();
                (model.steps(), model.settings().map_or(0, |settings| settings.batch))
            }
            Self::ClassRbm(trainer) => {
                let model = trainer.model();
                (model.steps(), model.settings().map_or(0, |settings| settings.batch))
            }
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
        }
    }
}
