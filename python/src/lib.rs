//! `nrbm._native`: the library's calls, with Python's arguments and errors.
//!
//! Arrays come in as buffers and go out as bytes, and results go out as JSON. `python/nrbm` gives
//! them their Python form, and `_native.pyi` there lists what is offered here.
#![cfg(feature = "extension")]

mod buffers;
mod data;
mod evaluation;
mod events;
mod messages;
mod model;
mod results;
mod saved;
mod settings;
mod stability;
mod studies;
mod work;

use pyo3::prelude::*;

#[global_allocator]
static ALLOCATOR: nrbm_cli::ExitingAllocator = nrbm_cli::ExitingAllocator::OnceTheCommandRuns;

#[pymodule]
mod _native {
    use pyo3::prelude::*;

    #[pymodule_export]
    use crate::{
        data::Dataset,
        evaluation::EvaluationPlan,
        events::features,
        model::Model,
        results::{Report, write},
        saved::{explain_overall, update, validate},
        settings::{declared_roles, declared_settings},
        stability::StabilityPlan,
    };

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");

    /// Runs the `nrbm` command, and returns its exit status.
    #[pyfunction]
    fn command(py: Python<'_>, words: Vec<std::ffi::OsString>) -> u8 {
        py.detach(|| nrbm_cli::run(&words))
    }
}
