//! The entry points of `evaluate`, `validate` and `stability`. Every build that fits has them, so
//! that one program links with a library that has the analyses and with one that lacks them.

use std::ffi::c_char;

#[cfg(feature = "analysis")]
use super::analysis::run;
use super::deliver;
use super::options::{Study, nrbm_fit_options, nrbm_study_options};
use super::report::nrbm_report;
use crate::model::nrbm_model;
use crate::status::*;

#[cfg(not(feature = "analysis"))]
unsafe fn run(
    _: Study,
    _: *const nrbm_fit_options,
    _: *const nrbm_study_options,
) -> super::Fitted<(*mut nrbm_report, String)> {
    let why = "this library was built without the analyses; use install.sh --analysis, or CMake's NRBM_ANALYSIS";
    Err(super::Failure(NRBM_ERROR_UNSUPPORTED, why.to_owned()))
}

/// With `NRBM_FEATURE_FIT`. Estimates how well the learners of `options` will do on new patients, as
/// `nrbm evaluate` does.
///
/// `study` may be null. `message` receives the reason for a failure, cut to fit. Its length may be 0.
///
/// Ownership: the caller frees the report with `nrbm_report_free`. It keeps nothing of the arguments.
/// Threads: any. Those that it starts have ended when it returns.
/// Statuses: UNSUPPORTED (the library lacks `NRBM_FEATURE_ANALYSIS`), and those of `nrbm_fit`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nrbm_evaluate(
    options: *const nrbm_fit_options,
    study: *const nrbm_study_options,
    report: *mut *mut nrbm_report,
    message: *mut c_char,
    message_len: usize,
) -> nrbm_status {
    // SAFETY: Pointers and Lengths hold for `report` and `message`, and the rules that `run` names for the rest.
    unsafe { deliver(|| run(Study::Evaluate, options, study), report, message, message_len) }
}

/// With `NRBM_FEATURE_FIT`. Measures a model on the labelled rows of `options`, as `nrbm validate` does.
/// Unless a role names another, the label is the column that the model was trained to predict.
///
/// `study` may be null. `message` receives the reason for a failure, cut to fit. Its length may be 0.
///
/// Ownership: the caller frees the report with `nrbm_report_free`. It keeps nothing of the arguments.
/// Threads: any. Those that it starts have ended when it returns.
/// Statuses: UNSUPPORTED (the library lacks `NRBM_FEATURE_ANALYSIS`), and those of `nrbm_fit`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nrbm_validate(
    model: *const nrbm_model,
    options: *const nrbm_fit_options,
    study: *const nrbm_study_options,
    report: *mut *mut nrbm_report,
    message: *mut c_char,
    message_len: usize,
) -> nrbm_status {
    // SAFETY: Pointers and Lengths hold for `report` and `message`, and the rules that `run` names for the rest.
    unsafe { deliver(|| run(Study::Validate(model), options, study), report, message, message_len) }
}

/// With `NRBM_FEATURE_FIT`. Finds risk factors that survive resampling, as `nrbm stability` does.
///
/// `study` may be null. `message` receives the reason for a failure, cut to fit. Its length may be 0.
///
/// Ownership: the caller frees the report with `nrbm_report_free`. It keeps nothing of the arguments.
/// Threads: any. Those that it starts have ended when it returns.
/// Statuses: UNSUPPORTED (the library lacks `NRBM_FEATURE_ANALYSIS`), and those of `nrbm_fit`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nrbm_stability(
    options: *const nrbm_fit_options,
    study: *const nrbm_study_options,
    report: *mut *mut nrbm_report,
    message: *mut c_char,
    message_len: usize,
) -> nrbm_status {
    // SAFETY: Pointers and Lengths hold for `report` and `message`, and the rules that `run` names for the rest.
    unsafe { deliver(|| run(Study::Stability, options, study), report, message, message_len) }
}
