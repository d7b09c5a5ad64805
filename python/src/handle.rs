//! The handle of a fitted model. `model.rs` has its methods.

use std::sync::Arc;

use pyo3::prelude::*;

/// A model file in memory.
#[pyclass(frozen, module = "nrbm._native")]
pub(crate) struct Model(pub(crate) Arc<nrbm::Model>);
