//! Boltzmann machines on a host: reading files, fitting, evaluation, pictures and reports.
//!
//! Make a [`Dataset`], [`fit()`] a [`Recipe`] to it, and ask the [`Model`]. [`evaluate`] estimates
//! how well a recipe does, and a [`Stream`] stands in for data that is larger than memory.
//! `docs/rust.md` has a whole example.

#[doc(inline)]
pub use nrbm_floors::*;
