//! A plain `f64` reference that shares no code with the product, and helpers for tests.

mod calls;
mod fixture;
pub mod fuzz;
pub mod hosted;
pub mod pipelines;
mod random;
pub mod reference;
mod threads;

pub use calls::{class_trainer, compute, predict, rbm_trainer, transform};
pub use fixture::{Stored, assert_close, file_of, widen};
pub use random::Random;
pub use threads::ScopedThreads;

/// The Rust guide, whose examples run as tests.
#[cfg(doctest)]
#[doc = include_str!("../../docs/rust.md")]
struct Guide;
