//! A fitted model: matching columns to it, and applying it.

mod apply;
mod binding;
pub(crate) mod inputs;
mod kind;
mod matching;
mod names;
mod notes;
pub(crate) mod parameters;
mod trained;

pub(crate) use apply::features;
pub use apply::{Explanations, Flagged, Predictions};
pub(crate) use binding::Binding;
pub(crate) use inputs::Inputs;
pub use kind::ModelKind;
pub(crate) use notes::{Notes, Source};
pub use trained::Model;
