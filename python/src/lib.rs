//! `nrbm._native`: the library's calls, with Python's arguments and errors.
//!
//! Arrays come in as buffers and go out as bytes, and results go out as JSON. `python/nrbm` gives
//! them their Python form, and `_native.pyi` there lists what is offered here.
#![cfg(feature = "extension")]

mod buffers;
mod data;
mod evaluation;
mod events;
mod handle;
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
        handle::Model,
        results::{Report, write},
        saved::{explain_overall, update, validate},
        settings::{declared_roles, declared_settings},
        stability::StabilityPlan,
    };

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");

    /// Bytes as text, in the encoding that a file of them would be read in.
    #[pyfunction]
    fn decode(bytes: &[u8]) -> String {
        nrbm::read::decode(bytes).into_owned()
    }

    /// So many seconds, as the cell of a length of time.
    #[pyfunction]
    fn duration(seconds: f64) -> String {
        nrbm::table::duration(seconds)
    }

    /// A number as the library writes it.
    #[pyfunction]
    fn number_text(number: f64) -> String {
        nrbm::table::Cell::Number(number).to_string()
    }

    /// Runs the `nrbm` command, and returns its exit status.
    #[pyfunction]
    fn command(py: Python<'_>, words: Vec<std::ffi::OsString>) -> u8 {
        py.detach(|| nrbm_cli::run(&words))
    }
}
