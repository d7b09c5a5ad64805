//! Writing files: whole or not at all, and with users' text kept as text.

mod cells;
mod destination;
mod file;
mod matrix;
mod numpy;
mod pending;
mod png;

pub use crate::model::short;
pub use cells::CsvWriter;
pub use destination::Destination;
pub(super) use file::replaced_file;
pub use file::{atomically, check_target};
pub use matrix::{MatrixFormat, MatrixWriter, svmlight_labels};
pub(crate) use numpy::npz;
pub use pending::abandon;
pub(crate) use png::grey_png;
