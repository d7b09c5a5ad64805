//! The inside of the `nrbm` crate, which offers all of it. Depend on that crate instead.
//!
//! It is built in floors, each of which uses only those declared before it. The paths that
//! callers use are all made here, so code can move between floors without breaking them.
// The lower floors have parts that only the optional ones use.
#![cfg_attr(not(feature = "study"), allow(dead_code, unused_imports))]

mod base;

mod measure;

mod data;

mod model;

mod fit;

#[cfg(feature = "files")]
mod files;

#[cfg(feature = "study")]
mod study;

pub use base::{
    Backend, Error, ErrorKind, ImageShape, Lent, Matrix, Message, Result, Runtime, Spelling,
    Storage,
};
pub use data::text::StopWords;
pub use data::{ColumnReading, Dataset, Labels, Roles, dates, events};
#[cfg(feature = "files")]
pub use files::{Destination, Feed, Stream, dictionary, export, read, write};
pub use fit::{
    Bytes, ClassWeights, Encoding, Fit, Form, Numbers, Objective, Observer, Preset, Progress,
    Recipe, Setting, Shrinking, Threshold, fit, partial_fit, resume,
};
pub use fit::{Standing, Update, Updated, update};
pub use measure::metrics;
pub use model::{Card, Cells, ColumnShift, ShiftTally, UpdateRecord};
pub use model::{Explanations, FlagTally, Flagged, Model, ModelKind, Predictions};
/// The kernels, learners and model format, which need neither `std` nor `alloc`.
pub use nrbm_core as core;
#[cfg(feature = "study")]
pub use study::{ColumnEffect, Overall, Questions, RiskPoint, validate};
#[cfg(feature = "study")]
pub use study::{
    Comparison, Description, FoldJobs, FoldOutcome, Validated, Validation, dimension, evaluate,
    evaluation, generative, map, parts, report, stability,
};

/// Tables of typed cells, and what their columns mean.
pub mod table {
    pub use crate::data::dataset::Overrides;
    pub use crate::data::table::*;
}
