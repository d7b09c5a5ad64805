//! What every other module builds on: errors and warnings, threads, matrices, shuffling and memory.

mod budget;
mod bulk;
mod error;
mod extent;
pub mod figures;
pub(crate) mod limits;
mod matrix;
pub(crate) mod memory;
mod message;
mod quoting;
mod runtime;
mod shortfall;
mod shuffle;
mod support;

pub(crate) use budget::{Budget, Needs};
pub(crate) use bulk::Bulk;
pub use error::{Error, ErrorKind, Result};
pub(crate) use error::{input, usage};
pub(crate) use extent::Extent;
pub(crate) use figures::{rounded, share};
pub use matrix::{ImageShape, Lent, Matrix, Storage};
pub use message::{Message, Rank, Spelling};
pub(crate) use message::{caution, message, note};
pub use quoting::file_name;
pub(crate) use quoting::{list, quote};
pub use runtime::{Backend, Runtime};
pub(crate) use shuffle::{Random, spread};
pub(crate) use support::{LEAST_PATIENTS, Support, shareable_range};
