//! What to train, and how.

use std::fmt;

use nrbm_core::class_rbm::Optimiser;

use crate::base::{Error, Result};
use crate::data::text::StopWords;
use crate::model::ModelKind;
use nrbm_core::encode::Scaling;

/// Where the settings that the user leaves out come from.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Preset {
    /// The shape and values of the training rows.
    #[default]
    Auto,
    /// The paper that introduced the model.
    Paper,
}

/// What a classification RBM is trained to do.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Objective {
    /// Maximise `p(y | x)`.
    Discriminative,
    /// Maximise `p(x, y)`.
    Generative,
    /// The first, plus a multiple of the second.
    Hybrid,
}

/// How much each class's rows count in training. Probabilities are calibrated afterwards.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub enum ClassWeights {
    /// Every row counts the same.
    #[default]
    Equal,
    /// Every class counts the same.
    Balanced,
    /// These classes have these weights, and the rest have 1.
    Named(Vec<(String, f32)>),
}

/// The probability from which the positive class of two is predicted.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Threshold {
    /// Where Kappa is highest, on training rows held out from fitting.
    BestKappa,
    /// The highest that finds this share of the positives among such rows.
    Sensitivity(f64),
    /// This one.
    Fixed(f32),
}

/// Everything that decides a model, besides the rows. Whatever is `None` comes from the preset.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Recipe {
    /// The kind of model.
    pub kind: ModelKind,
    /// Where unset settings come from.
    pub preset: Preset,
    /// The seed of every random choice. It is 0 unless set.
    pub seed: Option<u64>,
    /// The hidden units, or factors.
    pub hidden: Option<usize>,
    /// The passes over the rows.
    pub epochs: Option<usize>,
    /// The rows in a batch.
    pub batch: Option<usize>,
    /// The learning rate.
    pub rate: Option<f32>,
    /// The cost of negative weights.
    pub alpha: Option<f32>,
    /// The lasso's penalty.
    pub beta: Option<f32>,
    /// The lasso's cost of each squared weight, which makes it an elastic net.
    pub ridge: Option<f32>,
    /// Momentum.
    pub momentum: Option<f32>,
    /// Weight decay.
    pub decay: Option<f32>,
    /// Whether the gradient is centred.
    pub centred: Option<bool>,
    /// RBM: the Gibbs steps in each estimate of the gradient.
    pub gibbs_steps: Option<usize>,
    /// RBM: whether chains persist between batches.
    pub persistent: Option<bool>,
    /// RBM: whether negative weights are set to zero.
    pub project: Option<bool>,
    /// RBM: whether visible units are sampled.
    pub sample_visible: Option<bool>,
    /// RBM: the input of each hidden unit at the start.
    pub hidden_bias: Option<f32>,
    /// Classification RBM: the objective.
    pub objective: Option<Objective>,
    /// Classification RBM: the weight of the generative term in the hybrid.
    pub generative_weight: Option<f32>,
    /// Classification RBM: the weight of Tomczak's sparse term.
    pub sparsity: Option<f32>,
    /// Classification RBM: the activity that the sparse term aims at.
    pub sparsity_target: Option<f32>,
    /// Classification RBM: the optimiser.
    pub optimiser: Option<Optimiser>,
    /// Classification RBM: the cost of each input weight's magnitude.
    pub l1: Option<f32>,
    /// Classification RBM: the chance that an input is left out of a step.
    pub dropout: Option<f32>,
    /// Classification RBM: the machines, each trained on a fold, that share the hidden units.
    pub members: Option<usize>,
    /// Classification RBM: how much each class counts.
    pub class_weights: ClassWeights,
    /// Nearest neighbours: how many vote. It is 4 unless set.
    pub neighbours: Option<usize>,
    /// Classifiers: the threshold.
    pub threshold: Option<Threshold>,
    /// How raw values become inputs.
    pub encoding: Encoding,
}

impl Recipe {
    /// A model of this kind, with every setting chosen from the data.
    pub fn new(kind: ModelKind) -> Self {
        Self { kind, ..Self::default() }
    }

    /// Refuses a setting that is out of range, before any file is read.
    pub fn check(&self) -> Result<()> {
        self.encoding.check()?;
        super::lasso::settings(self, 2).check()?;
        super::rbm::with_recipe(nrbm_core::rbm::Settings::new(1), self).check()?;
        super::class_rbm::with_recipe(nrbm_core::class_rbm::Settings::new(1), self).check()?;
        let refuse = |name: &str, value: &dyn fmt::Debug, accepted: &str| {
            Err(Error::usage(format!("{name} is {value:?}, but must be {accepted}")))
        };
        if self.neighbours == Some(0) {
            return refuse("neighbours", &0, "1 or more");
        }
        if let Some(members) = self.members.filter(|members| !(1..=20).contains(members)) {
            return refuse("members", &members, "from 1 to 20");
        }
        match (self.epochs, self.beta, self.threshold) {
            (Some(epochs), ..) if !(1..=1_000_000).contains(&epochs) => {
                refuse("epochs", &epochs, "from 1 to 1000000")
            }
            (_, Some(beta), _) if !(beta >= 0.0 && beta.is_finite()) => {
                refuse("beta", &beta, "a finite number, 0 or more")
            }
            (.., Some(Threshold::Sensitivity(share))) if !(share > 0.0 && share <= 1.0) => {
                refuse("sensitivity", &share, "above 0 and at most 1")
            }
            (.., Some(Threshold::Fixed(threshold))) if !(0.0..=1.0).contains(&threshold) => {
                refuse("threshold", &threshold, "from 0 to 1")
            }
            _ => Ok(()),
        }
    }

    /// The settings given that this kind of model does not use, by the names of their flags.
    pub fn unused_settings(&self) -> Vec<&'static str> {
        use ModelKind::*;
        if let Some(kind) = self.kind.voted_on() {
            return Self { kind, neighbours: None, ..self.clone() }.unused_settings();
        }
        let lasso = matches!(self.kind, Lasso | NrbmLasso | RbmLasso | NmfLasso);
        let (rbm, class_rbm) =
            (matches!(self.kind, Nrbm | Rbm | NrbmLasso | RbmLasso), self.kind == ClassRbm);
        let settings = [
            ("hidden", self.hidden.is_some(), !matches!(self.kind, Lasso | Knn)),
            ("epochs", self.epochs.is_some(), !matches!(self.kind, Lasso | Knn)),
            ("batch", self.batch.is_some(), rbm || class_rbm),
            ("rate", self.rate.is_some(), rbm || class_rbm),
            ("momentum", self.momentum.is_some(), rbm || class_rbm),
            ("decay", self.decay.is_some(), rbm || class_rbm),
            ("gradient", self.centred.is_some(), rbm || class_rbm),
            (
                "alpha",
                self.alpha.is_some_and(|alpha| alpha != 0.0),
                matches!(self.kind, Nrbm | NrbmLasso | ClassRbm),
            ),
            ("project", self.project == Some(true), matches!(self.kind, Nrbm | NrbmLasso)),
            ("beta", self.beta.is_some(), lasso),
            ("ridge", self.ridge.is_some(), lasso),
            ("gibbs-steps", self.gibbs_steps.is_some(), rbm),
            ("persistent", self.persistent.is_some(), rbm),
            ("visibles", self.sample_visible.is_some(), rbm),
            ("hidden-bias", self.hidden_bias.is_some(), rbm),
            ("objective", self.objective.is_some(), class_rbm),
            (
                "generative-weight",
                self.generative_weight.is_some(),
                class_rbm && self.objective.is_none_or(|objective| objective == Objective::Hybrid),
            ),
            ("sparsity", self.sparsity.is_some(), class_rbm),
            ("sparsity-target", self.sparsity_target.is_some(), class_rbm),
            ("optimiser", self.optimiser.is_some(), class_rbm),
            ("members", self.members.is_some(), class_rbm && self.preset == Preset::Auto),
            ("dropout", self.dropout.is_some(), class_rbm),
            ("l1", self.l1.is_some(), class_rbm),
            ("class-weights", self.class_weights != ClassWeights::Equal, class_rbm),
            ("threshold", self.threshold.is_some(), lasso || class_rbm),
            ("neighbours", self.neighbours.is_some(), self.kind == Knn),
        ];
        settings
            .into_iter()
            .filter(|&(_, given, used)| given && !used)
            .map(|(name, ..)| name)
            .collect()
    }
}

/// How a table's numbers become inputs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Numbers {
    /// Inputs that rise from 0 to 1 one after another, between quantiles.
    Ramps,
    /// One input for each interval between quantiles.
    Bins,
    /// One input, from the lowest value to the highest.
    Scaled,
}

/// How raw values become inputs. Whatever is `None` is chosen from the training rows.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Encoding {
    /// How a table's numbers are encoded.
    pub numbers: Option<Numbers>,
    /// The number of ramps or bins for each number.
    pub knots: Option<usize>,
    /// Categories with fewer rows than this share one input.
    pub min_count: Option<usize>,
    /// The leading characters of a code that also get an input, such as 3 for ICD categories.
    pub code_prefix: Option<usize>,
    /// How a matrix is scaled.
    pub scaling: Option<Scaling>,
    /// The most frequent words of a text, or columns of a sparse matrix, to keep.
    pub words: Option<usize>,
    /// Words to leave out of a text, in place of the English list.
    pub stop_words: Option<StopWords>,
}

impl Encoding {
    pub(crate) fn check(&self) -> Result<()> {
        let limits = [
            ("knots", self.knots, 1024),
            ("min-count", self.min_count, usize::MAX),
            ("code-prefix", self.code_prefix, 64),
            ("words", self.words, 1 << 24),
        ];
        match limits
            .into_iter()
            .find(|&(_, value, most)| value.is_some_and(|value| !(1..=most).contains(&value)))
        {
            Some((name, Some(0), _)) => Err(Error::usage(format!("{name} must be at least 1"))),
            Some((name, _, most)) => Err(Error::usage(format!("{name} must be at most {most}"))),
            None => Ok(()),
        }
    }
}
