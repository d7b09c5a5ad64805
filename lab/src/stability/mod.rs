//! Risk factors that survive resampling (Nguyen et al., sections 4 and 5.3).
//!
//! Each pipeline is trained afresh on bootstraps of the patients, and its heaviest columns are
//! compared between them. A stable list can still be meaningless, so the same is done with the
//! labels shuffled, and each listed factor is tested against that control.

mod adjusted;
mod average;
mod columns;
mod contrast;
mod control;
mod encoded;
mod factors;
mod groups;
mod jobs;
mod join;
mod left_out;
mod member;
mod options;
mod output;
mod ranking;
mod results;
mod study;
mod summary;
#[cfg(test)]
mod tests;
mod weights;

pub use jobs::JobResult;
pub use options::{ALL_PIPELINES, Options, Weights};
pub(crate) use output::ratio;
pub use results::{BySize, Direction, Factor, Group, ModelStability, Stability};
pub use study::Study;

use crate::base::{Result, Runtime};
use crate::dataset::Dataset;
use crate::evaluation::evaluate::Validation;
use crate::fit::{Observer, Recipe};

/// Studies each pipeline on the same bootstraps and shuffles. The labels must have two
/// classes. `recipe` gives the settings of them all, and its kind is ignored.
///
/// The averaged models are measured on `validation`'s test rows, which nothing else sees. Without
/// one, each row is predicted by the bootstraps that left its patient out. To share the work among
/// processes, use a [`Study`].
pub fn stability(
    data: &Dataset,
    recipe: &Recipe,
    options: &Options,
    validation: Option<Validation<'_>>,
    runtime: &Runtime,
    observer: &dyn Observer,
) -> Result<Stability> {
    Study::new(data, recipe, options, validation)?.run_all(runtime, observer)
}
