//! The ground floor: errors and warnings, threads, matrices, shuffling and memory.

mod budget;
mod error;
mod extent;
pub(crate) mod limits;
mod matrix;
pub(crate) mod memory;
mod message;
mod quoting;
mod runtime;
mod shortfall;
mod shuffle;

pub(crate) use budget::{Budget, Needs};
pub use error::{Error, ErrorKind, Result};
pub(crate) use error::{input, usage};
pub(crate) use extent::Extent;
pub use matrix::{ImageShape, Lent, Matrix, Storage};
pub use message::{Message, Spelling};
pub(crate) use message::{Warnings, message};
pub(crate) use quoting::{list, quote, rounded, share};
pub use runtime::{Backend, Runtime};
pub(crate) use shuffle::Random;
