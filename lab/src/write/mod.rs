//! Writing files: whole or not at all, and with users' text kept as text.

mod cells;
mod content;
mod destination;
mod file;
mod guard;
mod matrix;
mod numpy;
mod pending;
mod png;

pub use cells::CsvWriter;
pub use content::{Content, Listing};
pub use destination::Destination;
pub(crate) use file::atomically;
pub use guard::{Guard, Output};
pub(crate) use matrix::svmlight_labels;
pub use matrix::{MatrixFormat, MatrixWriter};
pub(crate) use numpy::npz;
pub use pending::abandon;
pub(crate) use png::grey_png;
