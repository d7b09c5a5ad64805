//! The hosted half of `nrbm`: reading files, fitting, evaluation, pictures and reports.

mod dataset;
pub mod dates;
pub mod dimension;
mod encoding;
mod error;
pub mod evaluation;
pub mod events;
pub mod export;
mod fit;
pub mod generative;
pub mod map;
mod matrix;
mod memory;
pub mod metrics;
mod model;
pub mod neighbours;
pub mod parts;
pub mod plot;
pub mod read;
pub mod report;
mod runtime;
mod shuffle;
pub mod split;
pub mod stability;
mod stream;
pub mod table;
pub mod text;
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
pub use validation::{Validated, Validation, evaluate};
