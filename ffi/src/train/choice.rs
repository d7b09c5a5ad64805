//! Choosing a learner by name, and starting it.

use nrbm_core::class_rbm::{self, ClassRbm};
use nrbm_core::lasso::{self, Linear};
use nrbm_core::nmf::{self, Nmf};
use nrbm_core::rbm::{self, Rbm};
use nrbm_core::{Classifier, Pipeline, Representation};

use super::learner::Learner;
use super::options::{Checked, Fault, Plan};
use super::settings::{self, Given};
use crate::status::*;

/// A learner's settings, and the parameters that it carries on from.
pub(super) enum Choice {
    Rbm(rbm::Settings, Option<Rbm<'static>>),
    ClassRbm(class_rbm::Settings, Option<ClassRbm<'static>>),
    Nmf(nmf::Settings, Option<Nmf<'static>>),
    Lasso(lasso::Settings, Option<Linear<'static>>),
}

impl Choice {
    pub(super) fn new(
        name: &str,
        base: Option<&Pipeline<'static>>,
        [inputs, classes]: [usize; 2],
        given: &mut Given<'static>,
    ) -> Checked<Self> {
        let (rbm, nmf) = match base.and_then(Pipeline::representation) {
            Some(Representation::Rbm(model)) => (Some(model), None),
            Some(Representation::Nmf(model)) => (None, Some(model)),
            _ => (None, None),
        };
        let (class_rbm, linear) = match base.and_then(Pipeline::classifier) {
            Some(Classifier::ClassRbm(model)) => (Some(model), None),
            Some(Classifier::Linear(model)) => (None, Some(model)),
            _ => (None, None),
        };
        Ok(match name {
            "nrbm" | "rbm" => Self::Rbm(settings::of_rbm(given, rbm, name == "nrbm", inputs)?, rbm),
            "classrbm" => Self::ClassRbm(settings::of_class_rbm(given, class_rbm)?, class_rbm),
            "nmf" => Self::Nmf(settings::of_nmf(given, nmf)?, nmf),
            "lasso" => Self::Lasso(settings::of_lasso(given, linear, classes)?, linear),
            _ => {
                let known = "the learners are nrbm, rbm, classrbm, nmf and lasso";
                return Err(Fault::Other(NRBM_ERROR_NOT_FOUND, known));
            }
        })
    }

    pub(super) fn classifies(&self) -> bool {
        matches!(self, Self::ClassRbm(..) | Self::Lasso(..))
    }

    pub(super) fn needs_class_shares(&self) -> bool {
        matches!(self, Self::ClassRbm(_, None))
    }

    pub(super) fn can_follow_a_representation(&self) -> bool {
        matches!(self, Self::Lasso(..))
    }

    /// The features that the learner adds to a model.
    pub(super) fn features(&self) -> usize {
        match self {
            Self::Rbm(settings, _) => settings.hidden,
            Self::ClassRbm(settings, _) => settings.hidden,
            Self::Nmf(settings, _) => settings.factors,
            Self::Lasso(..) => 0,
        }
    }

    /// The floats in which an RBM keeps rows for its loss.
    pub(super) fn kept_len(&self, inputs: usize) -> usize {
        match self {
            Self::Rbm(settings, _) => rbm::Rbm::kept_len(inputs, settings.hidden),
            _ => 0,
        }
    }

    /// The most rows in a step, or 0 for a learner that takes every row at the start.
    pub(super) fn batch(&self) -> usize {
        match self {
            Self::Rbm(settings, _) => settings.batch,
            Self::ClassRbm(settings, _) => settings.batch,
            Self::Nmf(..) | Self::Lasso(..) => 0,
        }
    }

    pub(super) fn workspace_size(&self, plan: &Plan) -> Checked<usize> {
        Ok(match (self, &plan.rows) {
            (Self::Rbm(settings, _), None) => rbm::Trainer::workspace_size(settings, plan.capacity),
            (Self::ClassRbm(settings, _), None) => {
                class_rbm::Trainer::workspace_size(settings, plan.capacity, plan.classes())
            }
            (Self::Nmf(settings, _), Some(all)) => {
                nmf::Trainer::workspace_size(settings, &all.rows)
            }
            (Self::Lasso(settings, _), Some(all)) => {
                lasso::Trainer::workspace_size(settings, &all.rows)
            }
            (_, None) => {
                let why = "this learner needs every row in `rows`";
                return Err(Fault::Other(NRBM_ERROR_NULL, why));
            }
            (_, Some(_)) => {
                let why = "this learner takes its rows step by step, so `rows` must be null";
                return Err(Fault::Other(NRBM_ERROR_UNSUPPORTED, why));
            }
        }?)
    }

    pub(super) fn start(&self, plan: &Plan, memory: &'static mut [u8]) -> Result<Learner> {
        let (capacity, means, shares) = (plan.capacity, plan.input_means, plan.class_shares);
        let all = plan.rows.ok_or(Refusal(NRBM_ERROR_NULL));
        Ok(match self {
            Self::Rbm(settings, saved) => Learner::Rbm(match saved {
                Some(model) => rbm::Trainer::resume(settings, capacity, model, means, memory),
                None => rbm::Trainer::new(settings, capacity, means, memory),
            }?),
            Self::ClassRbm(settings, saved) => Learner::ClassRbm(match saved {
                Some(model) => class_rbm::Trainer::resume(settings, capacity, model, means, memory),
                None => class_rbm::Trainer::new(settings, capacity, means, shares, memory),
            }?),
            Self::Nmf(settings, saved) => Learner::Nmf(match saved {
                Some(model) => nmf::Trainer::resume(settings, model, all?.rows, memory),
                None => nmf::Trainer::new(settings, all?.rows, memory),
            }?),
            Self::Lasso(settings, saved) => Learner::Lasso(match saved {
                Some(model) => {
                    lasso::Trainer::resume(settings, model, all?.rows, all?.targets, memory)
                }
                None => lasso::Trainer::new(settings, all?.rows, all?.targets, memory),
            }?),
        })
    }
}
