//! What a study found, as plain data.

use std::collections::BTreeMap;

use serde::Serialize;

use super::Weights;
use crate::base::Message;
use crate::evaluation::{Cohort, Design, ModelResult};
use crate::model::Model;

/// A measure at each subset size. It is `None` where it is undefined, as when no input has a weight.
pub type BySize = BTreeMap<usize, Option<f64>>;

/// The results of a study. They serialise as JSON and display as tables.
#[derive(Debug, Serialize)]
pub struct Stability {
    /// The pipelines, in the order given.
    pub models: Vec<ModelStability>,
    /// The data.
    pub cohort: Cohort,
    /// The rows that the averaged models were measured on.
    pub design: Design,
    /// The seed of every random choice.
    pub seed: u64,
    /// The number of bootstraps that every pipeline had, for the real labels and for each shuffle.
    pub bootstraps: usize,
    /// The number of shuffles of the labels.
    pub shuffles: usize,
    /// The number of inputs that the first pipeline had.
    pub inputs: usize,
    /// The subset size that factors are listed and counted at.
    pub top: usize,
    /// The weights that columns were ranked and tested by.
    pub weights: Weights,
    /// What a reader should know before trusting the figures.
    #[serde(skip)]
    pub warnings: Vec<Message>,
    /// The version of this library.
    pub version: &'static str,
}

/// How stable one pipeline is, what it found, and how well it predicts.
#[derive(Debug, Serialize)]
pub struct ModelStability {
    /// The pipeline's name, and the measures of its averaged model.
    #[serde(flatten)]
    pub measures: ModelResult,
    /// The number of inputs that the table became.
    pub inputs: usize,
    /// The number of columns, where each level or code counts as one, and so does each number.
    pub columns: usize,
    /// The bootstraps behind its factors and its averaged model.
    pub bootstraps: usize,
    /// Kuncheva's index between the bootstraps' top sets of columns.
    pub column_consistency: BySize,
    /// Its mean with shuffled labels.
    pub shuffled_column_consistency: BySize,
    /// The first less the second: the agreement that is owed to the labels.
    pub column_consistency_less_shuffled: BySize,
    /// Kuncheva's index between the bootstraps' top sets of inputs: 1 if identical, 0 by chance.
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
    /// The columns with the largest effects, and any others that stand out, largest first.
    pub factors: Vec<Factor>,
    /// The groups of columns that it uses, strongest first. Only learned features make groups.
    pub groups: Vec<Group>,
    /// The members of the groups that an NRBM found for a net, and the net gave no weight.
    pub unused_groups: Vec<Vec<String>>,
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

    pub(crate) fn name(self) -> &'static str {
        if self == Self::Higher { "higher" } else { "lower" }
    }
}

/// One column, level or code, as a risk factor.
#[derive(Clone, Debug, Serialize)]
pub struct Factor {
    /// What it is, such as `age` or `ward = A`.
    pub name: String,
    /// The source column.
    pub column: String,
    /// The sign of its effect.
    pub direction: Direction,
    /// What it was ranked by: the standard deviation of its term in the log-odds, signed by its trend.
    pub effect: f32,
    /// Its mean Eq. 12 weight, from its lowest value to its highest.
    pub weight: f32,
    /// The same for the mean slope of the log-odds.
    pub slope: f32,
    /// The averaged model's odds ratio, or for times its hazard ratio, for the `contrast`, other columns being equal. Only a lasso
    /// or net on the inputs has one. The penalty draws it towards 1.
    pub odds_ratio: Option<f64>,
    /// The range of the middle 95% of the bootstraps' odds ratios, if there were 200 or more.
    pub odds_ratio_interval: Option<[f64; 2]>,
    /// The values that the odds ratio compares, such as `72 vs 55 years`.
    pub contrast: String,
    /// A number's two values, the lower first. They are its quartiles, unless those are the same.
    pub contrast_values: Option<[f64; 2]>,
    /// The share of bootstraps with it in their top set.
    pub frequency: f64,
    /// The same with shuffled labels.
    pub shuffled_frequency: f64,
    /// How often a shuffle gave any column so large an effect, or so large a correlation with the
    /// label, whichever is more often. For a net's top columns, only the correlation counts.
    /// It is 1 if the correlation opposes the weight.
    pub p_value: f64,
    /// Whether the p-value is at most 0.05.
    pub stands_out: bool,
}

/// Columns that a hidden unit or factor ties together.
#[derive(Clone, Debug, Serialize)]
pub struct Group {
    /// The names of up to 12 of them, heaviest first.
    pub members: Vec<String>,
    /// The number of them in all.
    pub size: usize,
    /// Which way the group moves the risk.
    pub direction: Direction,
    /// The change in log-odds for one standard deviation of its features.
    pub strength: f32,
    /// The share of bootstraps that used a like group in the same direction.
    pub frequency: f64,
    /// Those of the members that stand out as factors, in the same direction.
    pub standing_out: Vec<String>,
}
