//! Typed columns and what they mean; roles, labels and splits; rows from dated events.

pub(crate) mod codes;
pub(crate) mod dataset;
pub mod dates;
pub mod events;
pub(crate) mod guess;
mod input;
pub(crate) mod spellings;
pub(crate) mod split;
pub(crate) mod table;
pub(crate) mod text;

pub use dataset::{ColumnReading, Dataset, Labels, Roles};
pub use input::Input;
pub(crate) use input::{Reading, is_zero_based};
