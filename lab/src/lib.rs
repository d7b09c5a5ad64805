//! The hosted half of `nrbm`: reading files, fitting, evaluation, pictures and reports.

pub mod dates;
mod error;
pub mod evaluation;
pub mod events;
mod matrix;
pub mod metrics;
pub mod neighbours;
pub mod plot;
pub mod read;
pub mod report;
mod shuffle;
pub mod split;
pub mod table;
pub mod text;
pub mod write;

pub use error::{Error, ErrorKind, Result};
pub use matrix::{ImageShape, Matrix, Storage};
