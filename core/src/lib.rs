//! Boltzmann machines that train and predict without `std` or `alloc`.
//!
//! The caller owns the memory and the loop: ask a trainer how large its workspace is, lend it a
//! buffer, and call `step` with each batch.
//!
//! ```
//! use nrbm_core::{Capacity, Compute, Kernel, Rows, rbm};
//!
//! let data = [1.0, 1.0, 0.0, 0.0, 0.0, 0.0, 1.0, 1.0];
//! let rows = Rows::dense(&data, 4)?;
//! let settings = rbm::Settings::new(2);
//! let capacity = Capacity::new(4);
//!
//! let mut workspace = vec![0; rbm::Trainer::workspace_size(&settings, capacity)?];
//! let mut trainer = rbm::Trainer::new(&settings, capacity, &[0.5; 4], &mut workspace)?;
//! let compute = Compute::new(Kernel::detect());
//! for _ in 0..100 {
//!     trainer.step(&compute, rows)?;
//! }
//!
//! let mut hidden = [0.0; 2];
//! trainer.model().transform_row(compute.kernel, &data[..4], &mut hidden)?;
//! assert!(hidden.iter().all(|p| (0.0..=1.0).contains(p)));
//! # Ok::<(), nrbm_core::Error>(())
//! ```
#![cfg_attr(not(test), no_std)]

#[cfg(target_endian = "big")]
compile_error!("model files are little-endian and are read in place");

pub mod class_rbm;
mod compute;
pub mod encode;
mod error;
mod format;
pub mod hazards;
pub mod integer;
mod kernel;
pub mod lasso;
mod layer;
mod matrix;
pub mod mixture;
pub mod nmf;
mod pipeline;
pub mod rbm;
mod rng;
pub mod shift;
mod slices;
mod targets;
mod workspace;

pub use compute::{Compute, Gemm, Threads};
pub use error::{Error, Result};
pub use format::{Annex, Card, ColumnSummary, FORMAT_VERSION, Model, RELEASE, Summary};
pub use kernel::{Kernel, Strided};
pub use matrix::Rows;
pub use pipeline::{
    Array, Classifier, Decision, Explanation, LEAST_SHARE, Marker, Pipeline, Prediction,
    Representation, RiskRange,
};
pub use targets::Targets;
pub use workspace::Capacity;

/// Whether this is firmware that leaves out the time to an event and whole numbers, to save flash.
const IS_LEAN: bool = cfg!(all(feature = "lean", target_os = "none"));
