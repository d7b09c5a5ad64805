//! What a lasso or net reads: features that were made from the inputs without the labels.

use nrbm_core::encode::Encoder;
use nrbm_core::lasso::Sign;
use nrbm_core::{Representation, Rows};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use super::course::{Plan, Task};
use super::net::{self, Design};
use super::rbm::{self, Origin};
use super::{Fit, Job, Preset, nmf};
use crate::base::{Message, Result, Storage};
use crate::metrics::moments::Moments;
use crate::model::{Model, features};

/// The paper's number of hidden units and of factors.
const PAPER_HIDDEN: usize = 200;
/// A table's few units have settled after this many steps, or this many epochs.
const STEADY_STEPS: usize = 6000;
const MOST_STEADY_EPOCHS: usize = 200;

/// How inputs become features.
#[derive(Serialize, Deserialize)]
pub(crate) enum Basis {
    /// They stay as they are.
    Inputs,
    /// A machine's hidden units, or an NMF's factors.
    Model(#[serde(with = "as_bytes")] Box<Model>),
    Net(Design),
}

/// A basis, and what there is to say of how it was learned.
#[derive(Serialize, Deserialize)]
pub(crate) struct Learned {
    pub(crate) basis: Basis,
    pub(crate) settings: Map<String, Value>,
    pub(crate) warnings: Vec<Message>,
}

impl Learned {
    /// Learns the recipe's features from the rows `drawn`, or from all. `signs` are the inputs'.
    pub(crate) fn new(
        job: Job<'_>,
        encoder: &Encoder<'_>,
        inputs: Rows<'_>,
        drawn: Option<&[u32]>,
        signs: &[Sign],
    ) -> Result<Self> {
        let plain = |basis| Self { basis, settings: Map::new(), warnings: Vec::new() };
        let sample = drawn.map_or(Ok(inputs), |drawn| inputs.select(drawn))?;
        match (job.recipe.kind.representation(), job.recipe.kind.takes_ranks()) {
            (None, false) => Ok(plain(Basis::Inputs)),
            (None, true) => {
                Ok(plain(Basis::Net(Design::new(encoder, &inputs, &Moments::of(&inputs)))))
            }
            (Some(_), true) => {
                let moments = Moments::of(&inputs);
                let mut design = Design::new(encoder, &inputs, &moments);
                let seen = design.switches(&sample, &moments);
                let seen = seen.view(inputs.width())?;
                let fit = rbm::train(
                    job,
                    encoder,
                    seen.into(),
                    net::plan(job.recipe, seen),
                    Origin::Random,
                )?;
                if let Some(Representation::Rbm(rbm)) = fit.model.pipeline().representation() {
                    design.add_parts(&rbm, &inputs, &moments, signs)?;
                }
                let mut settings = fit.model.settings().clone();
                settings.insert("parts".to_owned(), design.parts.len().into());
                Ok(Self { basis: Basis::Net(design), settings, warnings: fit.warnings })
            }
            (Some(_), false) => {
                // The drawn rows are copied, because a trainer selects its batches from all the
                // stored rows.
                let copy = drawn.map(|_| net::scaled(&sample, &vec![1.0; inputs.width()], &[]));
                let sample = copy.as_ref().map_or(Ok(inputs), |copy| copy.view(inputs.width()))?;
                let Fit { model, warnings, .. } = represent(job, encoder, sample)?;
                let settings = model.settings().clone();
                Ok(Self { basis: Basis::Model(Box::new(model)), settings, warnings })
            }
        }
    }
}

/// Trains the first stage of one of the paper's pipelines.
fn represent(job: Job<'_>, encoder: &Encoder<'_>, inputs: Rows<'_>) -> Result<Fit> {
    let (recipe, paper) = (job.recipe, job.recipe.preset == Preset::Paper);
    if !recipe.kind.has_machine() {
        let usual = if paper { PAPER_HIDDEN } else { nmf::usual_factors(&inputs) };
        return nmf::train(job, encoder, inputs, recipe.hidden.unwrap_or(usual), None);
    }
    let mut plan = Plan::new(recipe, inputs.into(), Task::Learning);
    plan.settings.hidden = recipe.hidden.unwrap_or(PAPER_HIDDEN);
    if !paper && encoder.scaling().is_none() {
        plan = Plan::steady(steady(inputs.len()), recipe, inputs.into());
        let enough = STEADY_STEPS.div_ceil(inputs.len().div_ceil(plan.settings.batch));
        plan.epochs = recipe.epochs.unwrap_or(enough.min(MOST_STEADY_EPOCHS));
    }
    rbm::train(job, encoder, inputs.into(), plan, Origin::Random)
}

/// Settings for a table. Few units and weight decay keep only the groups that recur between samples.
fn steady(rows: usize) -> nrbm_core::rbm::Settings {
    let mut settings = nrbm_core::rbm::Settings::new(64);
    (settings.batch, settings.alpha, settings.decay) = ((rows / 25).clamp(10, 50), 1.0, 0.004);
    settings
}

impl Basis {
    /// The stage that a saved model needs before its classifier. A net's parts fold into its weights.
    pub(crate) fn representation(&self) -> Option<Representation<'_>> {
        let Self::Model(model) = self else { return None };
        model.pipeline().representation().map(|representation| match representation {
            Representation::Rbm(rbm) => Representation::Rbm(rbm.without_state()),
            other => other,
        })
    }

    pub(crate) fn features<'a>(&self, job: &Job<'_>, inputs: Rows<'a>) -> Result<Features<'a>> {
        let made = match self {
            Self::Inputs => None,
            Self::Net(design) => Some((design.features(&inputs), design.width())),
            Self::Model(model) => {
                let height = inputs.len().div_ceil(job.runtime.threads());
                let block = |first, runtime: &_| {
                    features(model.pipeline(), inputs.slice(first..first + height), runtime)
                };
                let blocks = job.runtime.map((0..inputs.len()).step_by(height), block)?;
                Some((Storage::Floats(blocks.concat()), model.pipeline().features()))
            }
        };
        Ok(Features { inputs, made })
    }

    /// The signs of the features' weights, from those of the inputs'.
    pub(crate) fn signs(&self, of_inputs: &[Sign]) -> Vec<Sign> {
        match self {
            Self::Net(design) => design.signs(of_inputs),
            _ => of_inputs.to_vec(),
        }
    }

    /// The weights that a saved model has, from those on the features.
    pub(crate) fn saved_weights(&self, weights: &[f32]) -> Vec<f32> {
        match self {
            Self::Net(design) => design.on_inputs(weights),
            _ => weights.to_vec(),
        }
    }
}

/// Some rows' features.
pub(crate) struct Features<'a> {
    inputs: Rows<'a>,
    made: Option<(Storage, usize)>,
}

impl Features<'_> {
    pub(crate) fn rows(&self) -> Result<Rows<'_>> {
        self.made.as_ref().map_or(Ok(self.inputs), |(values, width)| Ok(values.view(*width)?))
    }
}

/// Serialises a model as its file.
mod as_bytes {
    use serde::de::Error;
    use serde::{Deserialize, Deserializer, Serialize, Serializer};

    use crate::model::Model;

    pub(super) fn serialize<S: Serializer>(model: &Model, out: S) -> Result<S::Ok, S::Error> {
        model.bytes().serialize(out)
    }

    pub(super) fn deserialize<'a, D: Deserializer<'a>>(from: D) -> Result<Box<Model>, D::Error> {
        Model::from_bytes(&Vec::<u8>::deserialize(from)?).map(Box::new).map_err(D::Error::custom)
    }
}
