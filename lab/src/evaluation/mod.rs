//! How well a classifier does on patients that it has not seen.
//!
//! [`evaluate()`] fits recipes on folds or on a training file, and [`validate()`] tests a saved model.
//! Both give an [`Evaluation`], with a [`ModelResult`] for each model.

mod characteristics;
mod cohort;
mod comparison;
mod curves;
pub(crate) mod evaluate;
mod fold;
mod intervals;
pub(crate) mod model;
#[cfg(test)]
mod oracle_tests;
mod questions;
mod refits;
mod results;
mod sample_size;
pub(crate) mod scores;
pub(crate) mod sites;
pub(crate) mod subgroups;
#[cfg(test)]
pub(crate) mod synthetic;
pub(crate) mod tables;
pub(crate) mod tested;
#[cfg(test)]
mod tests;
pub(crate) mod text;
mod times;
mod uncertainty;
mod validate;

pub use characteristics::{Characteristic, Characteristics, ModelFacts, Spread};
pub use cohort::{ClassCount, Cohort, ColumnSummary, Design, FollowUpSummary};
pub use comparison::Comparison;
pub use evaluate::{FoldJobResult, FoldJobs, Validated, Validation, evaluate};
pub use fold::{FoldPredictions, FoldResult, Measures};
pub use intervals::Intervals;
pub use model::{AtHorizon, Difference, ModelResult, OverTime, RiskGroup};
pub use questions::Questions;
pub use refits::Refits;
pub use results::Evaluation;
pub use sample_size::SampleSize;
pub use sites::Sites;
pub use subgroups::Subgroup;
pub use times::concordance;
pub use validate::validate;

pub use crate::dataset::split::TemporalCounts;
