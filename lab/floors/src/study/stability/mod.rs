//! Risk factors that survive resampling (Nguyen et al., sections 4 and 5.3).
//!
//! Each pipeline is trained afresh on bootstraps of the patients, and its heaviest inputs are
//! compared between them. A stable list can still be meaningless, so the same is done with the
//! labels shuffled, and each listed factor is tested against that control.

mod average;
mod control;
mod factors;
mod groups;
mod member;
mod output;
mod ranking;
mod results;
mod study;
#[cfg(test)]
mod tests;
mod weights;

pub use results::{BySize, Direction, Factor, Group, ModelStability, Stability};

use crate::base::{Error, Message, Result, Runtime, usage};
use crate::data::Dataset;
use crate::fit::{Observer, Recipe};
use crate::model::ModelKind;
use crate::study::evaluation::Evaluation;
use crate::study::validation::Validation;
use study::Study;

/// The pipelines that can be studied, in the order of a report.
pub const PIPELINES: [ModelKind; 4] =
    [ModelKind::NrbmLasso, ModelKind::Lasso, ModelKind::RbmLasso, ModelKind::NmfLasso];

/// A factor stands out when its p-value, which allows for all the inputs tested, is at most this.
const LEVEL: f64 = 0.05;

/// How a lasso's weights on learned features become weights on the inputs.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, serde::Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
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
#[non_exhaustive]
pub struct Options {
    /// The pipelines to compare, from [`PIPELINES`]. A report is chiefly about the first.
    pub models: Vec<ModelKind>,
    /// The number of bootstraps.
    pub bootstraps: usize,
    /// The number of times that the labels are shuffled for the control.
    pub shuffles: usize,
    /// Subset sizes to measure, besides the usual ones. The first is the length of the list of
    /// factors. Without any, that is 25, or half the inputs if that is fewer.
    pub top: Vec<usize>,
    /// The weights that inputs are ranked and tested by.
    pub weights: Weights,
}

impl Default for Options {
    fn default() -> Self {
        let (models, weights) = (PIPELINES.to_vec(), Weights::default());
        Self { models, bootstraps: 10, shuffles: 39, top: Vec::new(), weights }
    }
}

impl Options {
    /// Refuses a setting that is out of range, before any file is read.
    pub fn check(&self) -> Result<()> {
        let models = &self.models;
        let repeated = (1..models.len()).any(|at| models[..at].contains(&models[at]));
        let refusal = if models.is_empty()
            || repeated
            || !models.iter().all(|kind| PIPELINES.contains(kind))
        {
            usage!(
                "stability compares some of nrbm+lasso, lasso, rbm+lasso and nmf+lasso, each once"
            )
        } else if !(2..=200).contains(&self.bootstraps) {
            usage!("[bootstraps] must be from 2 to 200")
        } else if !(19..=999).contains(&self.shuffles) {
            usage!("[shuffles] must be from 19 to 999; with fewer, no p-value could reach 0.05")
        } else if self.top.contains(&0) {
            usage!("[top] takes numbers of inputs from 1 up, like 25,50")
        } else {
            return Ok(());
        };
        Err(refusal)
    }
}

/// Studies each pipeline on the same bootstraps, shuffles and inputs. The labels must have two
/// classes. `recipe` gives the settings of them all, and its kind is ignored.
///
/// The averaged models are measured on `validation`'s test rows, which nothing else sees. Without
/// one, each row is predicted by the bootstraps that left its patient out.
pub fn stability(
    data: &Dataset,
    recipe: &Recipe,
    options: &Options,
    validation: Option<Validation<'_>>,
    runtime: &Runtime,
    observer: &dyn Observer,
) -> Result<Stability> {
    options.check()?;
    recipe.check()?;
    if let Some(Validation::Folds { .. }) = validation {
        return Err(Error::usage("stability tests on a file or from a date on, not on folds"));
    }
    let seed = recipe.seed.unwrap_or(0);
    let mut division = validation.map(|validation| validation.divide(data, seed)).transpose()?;
    let rows =
        division.as_ref().map_or_else(|| data.all_rows(), |held| held.splits[0].train.clone());
    let job = crate::fit::Job { data, rows: &rows, recipe, runtime, observer };
    let labelled = crate::fit::decision::Labelled::new(&job)?;
    let fitted = crate::fit::stacked::encoder(&job, &labelled.rows)?;
    let inputs = fitted.encode(data, &labelled.rows)?;
    let study = Study::new(job, options, &labelled, &fitted, inputs.rows()?)?;

    let mut warnings = data.messages()?;
    warnings.extend(division.iter_mut().flat_map(|held| held.warnings.drain(..)));
    warnings.extend(study.warnings());
    let (mut models, mut measured) = (Vec::new(), Vec::new());
    for &kind in &options.models {
        let (model, measures, own) = study.run(kind, division.as_ref())?;
        warnings.extend(own.into_iter().map(|warning| warning.within(kind)));
        models.push(model);
        measured.push(measures);
    }
    let design = division.map_or_else(|| study.out_of_bag_design(), |held| held.design);
    let evaluation = Evaluation::new(data.cohort()?, design, seed, measured)?;
    warnings.extend(evaluation.messages);
    for (model, measures) in models.iter_mut().zip(evaluation.models) {
        model.measures = measures;
    }
    Ok(Stability {
        models,
        cohort: evaluation.cohort,
        design: evaluation.design,
        seed,
        bootstraps: options.bootstraps,
        shuffles: options.shuffles,
        inputs: fitted.encoder().inputs(),
        top: study.top,
        weights: options.weights,
        warnings: Message::spell_all(&warnings, &()),
        messages: warnings,
        command: None,
        settings: serde_json::Map::new(),
        version: evaluation.version,
    })
}
