//! A fitted model: matching columns to it, and applying it.

mod apply;
mod binding;
pub(crate) mod blanks;
mod card;
mod cells;
mod flagged;
pub(crate) mod inputs;
mod kind;
mod levels;
mod matching;
mod names;
mod notes;
mod observed;
mod outcomes;
pub(crate) mod parameters;
pub(crate) mod plain;
mod shift;
pub(crate) mod summary;
mod trained;
mod values;

pub(crate) use apply::features;
pub use apply::{Explanations, Predictions};
pub(crate) use binding::Binding;
pub use card::{Card, UpdateRecord};
pub use cells::Cells;
pub use flagged::{FlagTally, Flagged};
pub(crate) use inputs::Inputs;
pub use kind::ModelKind;
pub(crate) use names::{column_name, input_names};
pub use notes::short;
pub(crate) use notes::{Notes, Source};
pub(crate) use observed::Observed;
pub(crate) use outcomes::patients_by_class;
pub use shift::{ColumnShift, ShiftTally};
pub use trained::Model;
