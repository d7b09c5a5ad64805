//! Boltzmann machines on a host: reading files, fitting, evaluation, pictures and reports.
//!
//! Make a [`Dataset`], [`fit()`] a [`Recipe`] to it, and ask the [`Model`]. [`evaluate`] estimates
//! how well a recipe does, and a [`Stream`] stands in for data that is larger than memory.
//! `docs/rust.md` has a whole example.
//!
//! Each module is a folder, and uses only the modules that are declared before it here.
// The lower layers have parts that only the optional ones use.
#![cfg_attr(not(feature = "analysis"), allow(dead_code, unused_imports))]

pub mod base;

pub mod metrics;

pub mod dates;

pub mod text;

pub mod table;

mod guess;

pub mod dataset;

pub mod events;

pub mod model;

pub mod fit;

#[cfg(feature = "files")]
pub mod write;

#[cfg(feature = "files")]
pub mod read;

#[cfg(feature = "files")]
pub mod export;

#[cfg(feature = "files")]
pub mod stream;

#[cfg(feature = "analysis")]
mod plot;

#[cfg(feature = "analysis")]
pub mod explain;

#[cfg(feature = "analysis")]
pub mod evaluation;

#[cfg(feature = "analysis")]
pub mod stability;

pub mod parts;

#[cfg(feature = "analysis")]
pub mod dimension;

#[cfg(feature = "analysis")]
pub mod generative;

#[cfg(feature = "analysis")]
pub mod map;

pub mod report;

pub use base::{Error, ErrorKind, Message, Result, Runtime, Spelling};
pub use dataset::{Dataset, Roles};
#[cfg(feature = "analysis")]
pub use evaluation::{Comparison, Questions, Validation, evaluate, validate};
#[cfg(feature = "analysis")]
pub use explain::Overall;
pub use fit::{Observer, Recipe, fit, update};
pub use model::{Card, Model, ModelKind, ShiftTally};
/// The kernels, learners and model format, which need neither `std` nor `alloc`.
pub use nrbm_core as core;
#[cfg(feature = "files")]
pub use stream::{Feed, Stream};
#[cfg(feature = "files")]
pub use write::Destination;
