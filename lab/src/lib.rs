//! The hosted half of `nrbm`: reading files, fitting, evaluation, pictures and reports.
//!
//! Open a [`Dataset`], [`fit()`] a [`Recipe`] to it, and ask the [`Model`]. [`evaluate`] estimates
//! how well a recipe does, and a [`Stream`] stands in for data that is larger than memory.
//!
//! ```
//! use nrbm::read::{ReadOptions, read_bytes};
//! use nrbm::{Dataset, ModelKind, Recipe, Roles, Runtime};
//!
//! let csv = format!("age,ward,outcome\n{}", "81,A,yes\n34,B,no\n77,B,yes\n45,A,no\n".repeat(20));
//! let mut roles = Roles::default();
//! roles.label = Some("outcome".to_owned());
//! let input = read_bytes("synthetic", csv.as_bytes(), &ReadOptions::default())?;
//! let data = Dataset::new("synthetic", input, &roles)?;
//!
//! let (recipe, runtime) = (Recipe::new(ModelKind::ClassRbm), Runtime::default());
//! let model = nrbm::fit(&data, &data.all_rows(), &recipe, &runtime, &())?.finished()?;
//! assert_eq!(model.predict(&data, &[0, 1], &runtime)?.classes, [1, 0]);
//! # Ok::<(), nrbm::Error>(())
//! ```

mod dataset;
pub mod dates;
pub mod dimension;
mod encoding;
mod error;
pub mod evaluation;
pub mod events;
pub mod export;
mod extent;
mod fit;
pub mod generative;
pub mod map;
mod matrix;
mod memory;
pub mod metrics;
mod model;
mod neighbours;
pub mod parts;
mod plot;
pub mod read;
pub mod report;
mod runtime;
mod shuffle;
mod split;
pub mod stability;
mod stream;
pub mod table;
mod text;
mod validation;
mod voting;
pub mod write;

pub use dataset::{ColumnReading, Dataset, Labels, Roles};
pub use encoding::{Encoding, Numbers};
pub use error::{Error, ErrorKind, Result};
pub use fit::{
    ClassWeights, Fit, ModelKind, Objective, Observer, Preset, Progress, Recipe, Threshold, fit,
    resume,
};
pub use matrix::{ImageShape, Matrix, Storage};
pub use model::{Explanations, Flagged, Model, Predictions};
/// The kernels, learners and model format, which need neither `std` nor `alloc`.
pub use nrbm_core as core;
pub use runtime::{Backend, Runtime};
pub use stream::Stream;
pub use text::StopWords;
pub use validation::{Validated, Validation, evaluate};
