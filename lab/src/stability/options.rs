//! How a study of stability is run.

use crate::base::{Error, Result, usage};
use crate::model::ModelKind;

/// Every pipeline that can be studied, in the order of a report.
pub const ALL_PIPELINES: &[ModelKind] = &[
    ModelKind::NrbmNet,
    ModelKind::Net,
    ModelKind::Univariate,
    ModelKind::NrbmLasso,
    ModelKind::Lasso,
    ModelKind::RbmLasso,
    ModelKind::NmfLasso,
];

/// The fewest bootstraps that give a 95% interval. Five of them then lie beyond each end.
pub(super) const INTERVAL_BOOTSTRAPS: usize = 200;

/// How a lasso's weights on learned features become weights on the inputs.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, serde::Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Weights {
    /// The paper's Eq. 12: each feature's weight times the input's weight in that feature.
    #[default]
    Paper,
    /// The slope of the model's log-odds along the input, averaged over the training rows.
    Slope,
}

impl std::str::FromStr for Weights {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        match name.to_ascii_lowercase().as_str() {
            "paper" => Ok(Self::Paper),
            "slope" => Ok(Self::Slope),
            _ => Err(usage!("[weights] takes paper or slope")),
        }
    }
}

/// How a study is run.
#[derive(Clone, Debug)]
pub struct Options {
    /// The pipelines to compare, from [`ALL_PIPELINES`]. A report is chiefly about the first.
    pub models: Vec<ModelKind>,
    /// The number of bootstraps that learn their own features, and are set against the control.
    pub bootstraps: usize,
    /// A net is refitted until it has had this many bootstraps in all, with the real labels alone.
    /// Its odds ratios get intervals from 200 up.
    pub interval_bootstraps: usize,
    /// The number of times that the labels are shuffled for the control.
    pub shuffles: usize,
    /// Subset sizes to measure, besides the usual ones. The first is the length of the list of
    /// factors. Without any, that is 25, or half the columns if that is fewer.
    pub top: Vec<usize>,
    /// The weights that columns are ranked and tested by.
    pub weights: Weights,
}

impl Default for Options {
    fn default() -> Self {
        let (models, weights) = (ALL_PIPELINES.to_vec(), Weights::default());
        Self {
            models,
            bootstraps: 10,
            interval_bootstraps: INTERVAL_BOOTSTRAPS,
            shuffles: 39,
            top: Vec::new(),
            weights,
        }
    }
}

impl Options {
    /// Refuses a setting that is out of range, before any file is read.
    pub fn check(&self) -> Result<()> {
        let models = &self.models;
        let repeated = (1..models.len()).any(|at| models[..at].contains(&models[at]));
        let refusal = if models.is_empty()
            || repeated
            || !models.iter().all(|kind| ALL_PIPELINES.contains(kind))
        {
            usage!(
                "stability compares some of nrbm+net, net, univariate, nrbm+lasso, lasso, rbm+lasso and nmf+lasso, each once"
            )
        } else if !(2..=200).contains(&self.bootstraps) {
            usage!("[bootstraps] must be from 2 to 200")
        } else if self.interval_bootstraps > 5000 {
            usage!("[interval_bootstraps] must be from 0 to 5000")
        } else if !(19..=999).contains(&self.shuffles) {
            usage!("[shuffles] must be from 19 to 999; with fewer, no p-value could reach 0.05")
        } else if self.top.contains(&0) {
            usage!("[top] takes numbers of columns from 1 up, like 25,50")
        } else {
            return Ok(());
        };
        Err(refusal)
    }
}
