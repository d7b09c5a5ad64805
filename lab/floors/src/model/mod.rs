//! A fitted model: matching columns to it, and applying it.

mod apply;
mod binding;
pub(crate) mod blanks;
mod flagged;
pub(crate) mod inputs;
mod kind;
mod matching;
mod names;
mod notes;
pub(crate) mod parameters;
pub(crate) mod plain;
mod trained;
mod values;

pub(crate) use apply::features;
pub use apply::{Explanations, Predictions};
pub(crate) use binding::Binding;
pub use flagged::{FlagTally, Flagged};
pub(crate) use inputs::Inputs;
pub use kind::ModelKind;
pub use notes::short;
pub(crate) use notes::{Notes, Source};
pub use trained::Model;
