//! What a study found, as plain data.

use std::collections::BTreeMap;

use serde::Serialize;

use super::Weights;
use crate::base::Message;
use crate::model::Model;
use crate::study::evaluation::{Cohort, Design, ModelResult};

/// A measure at each subset size. It is `None` where it is undefined, as when no input has a weight.
pub type BySize = BTreeMap<usize, Option<f64>>;

/// The results of a study. They serialise as JSON and display as tables.
#[derive(Debug, Serialize)]
#[non_exhaustive]
pub struct Stability {
    /// The pipelines, in the order given.
    pub models: Vec<ModelStability>,
    /// The data.
    pub cohort: Cohort,
    /// The rows that the averaged models were measured on.
    pub design: Design,
    /// The seed of every random choice.
    pub seed: u64,
    /// The number of bootstraps.
    pub bootstraps: usize,
    /// The number of shuffles of the labels.
    pub shuffles: usize,
    /// The number of inputs that the columns became.
    pub inputs: usize,
    /// The subset size that factors are listed and counted at.
    pub top: usize,
    /// The weights that inputs were ranked and tested by.
    pub weights: Weights,
    /// What a reader should know before trusting the figures. Callers add their own.
    pub warnings: Vec<String>,
    /// The warnings, for a front end to spell.
    #[serde(skip)]
    pub messages: Vec<Message>,
    /// The command that repeats the study, if the caller sets it.
    pub command: Option<String>,
    /// The settings that repeat the study, by name, if the caller sets them.
    pub settings: serde_json::Map<String, serde_json::Value>,
    /// The version of this library.
    pub version: &'static str,
}

/// How stable one pipeline is, what it found, and how well it predicts.
#[derive(Debug, Serialize)]
#[non_exhaustive]
pub struct ModelStability {
    /// The pipeline's name, and the measures of its averaged model.
    #[serde(flatten)]
    pub measures: ModelResult,
    /// Kuncheva's index between the bootstraps' top sets: 1 if identical, 0 by chance.
    pub consistency: BySize,
    /// The Jaccard index between them.
    pub jaccard: BySize,
    /// Nogueira's index over them.
    pub nogueira: BySize,
    /// The mean consistency with shuffled labels. A shuffle that leaves no weight counts as 0.
    pub shuffled_consistency: BySize,
    /// The same for the Jaccard index.
    pub shuffled_jaccard: BySize,
    /// The same for Nogueira's index.
    pub shuffled_nogueira: BySize,
    /// The mean size of the top sets, which hold no input without a weight.
    pub selected: BySize,
    /// The mean size of the top sets with shuffled labels.
    pub shuffled_selected: BySize,
    /// The inputs with the largest mean weights, and any others that stand out, heaviest first.
    pub factors: Vec<Factor>,
    /// The groups of inputs that the lasso uses, strongest first. A plain lasso has none.
    pub groups: Vec<Group>,
    /// The average of the bootstraps' models, which can be saved and used like any other.
    #[serde(skip)]
    pub model: Model,
}

/// Which way a factor moves the model's risk of the positive class.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Direction {
    /// More of it, or having it, goes with a higher risk.
    Higher,
    /// It goes with a lower risk.
    Lower,
}

impl Direction {
    pub(super) fn of(weight: f64) -> Self {
        if weight > 0.0 { Self::Higher } else { Self::Lower }
    }

    pub(super) fn name(self) -> &'static str {
        if self == Self::Higher { "higher" } else { "lower" }
    }
}

/// One input, as a risk factor.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Factor {
    /// What the input means, such as `ward = A`.
    pub name: String,
    /// The source column.
    pub column: String,
    /// The sign of the weight that it was ranked by.
    pub direction: Direction,
    /// Its mean Eq. 12 weight. This ranks inputs, but is not a log odds ratio.
    pub weight: f32,
    /// The mean slope of the log-odds along it.
    pub slope: f32,
    /// The share of bootstraps with it in their top set.
    pub frequency: f64,
    /// The same with shuffled labels.
    pub shuffled_frequency: f64,
    /// How often a shuffle gave any input so large an effect, or so large a correlation with the
    /// label, whichever is more often. It is 1 if the correlation opposes the weight.
    pub p_value: f64,
    /// Whether the p-value is at most 0.05.
    pub stands_out: bool,
}

/// Inputs that a hidden unit or factor ties together.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Group {
    /// The inputs' names, heaviest first.
    pub members: Vec<String>,
    /// Which way the group moves the risk.
    pub direction: Direction,
    /// The change in log-odds for one standard deviation of its features.
    pub strength: f32,
    /// The share of bootstraps that used a like group in the same direction.
    pub frequency: f64,
    /// Those of the members that stand out as factors, in the same direction.
    pub standing_out: Vec<String>,
}
