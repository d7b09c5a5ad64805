//! A result as the command's JSON, from which a host reads values without a parser of its own.

use std::ffi::{CString, c_char};

use nrbm::Model;
use nrbm::report::Report;
use serde_json::Value;

use super::settings::InC;
use crate::arguments::{array_mut, check_handle, output, text};
use crate::heap::copy_model;
use crate::model::{ModelHandle, nrbm_model};
use crate::status::*;

/// The first word of a live report.
const OPEN: u32 = u32::from_le_bytes(*b"rprt");

/// The result of a job, as its command's `--json` gives it. It never changes.
///
/// A `pointer` names a value in it as RFC 6901 does, such as "/models/0/auc". "" is the whole.
pub struct nrbm_report {
    _opaque: [u8; 0],
}

#[repr(C)]
pub(super) struct ReportHandle {
    tag: u32,
    json: Value,
    pub(super) page: Option<CString>,
    /// The file of the model that the job made, if any.
    pub(super) model: Vec<u8>,
}

impl ReportHandle {
    pub(super) fn new(report: &Report<'_>) -> Self {
        Self { tag: OPEN, json: report.json(&InC), page: None, model: Vec::new() }
    }

    pub(super) fn leak(self) -> *mut nrbm_report {
        Box::into_raw(Box::new(self)).cast()
    }

    /// # Safety
    /// Handles: `report` is live for `'a`.
    unsafe fn get<'a>(report: *const nrbm_report) -> Result<&'a Self> {
        let handle = report.cast::<Self>();
        // SAFETY: Handles: it is live, and the tag shows that it is a report, which never changes.
        unsafe { check_handle(handle, OPEN).map(|()| &*handle) }
    }
}

/// # Safety
/// Handles: `report` is live for `'a`. Strings: `pointer` is terminated.
unsafe fn value<'a>(report: *const nrbm_report, pointer: *const c_char) -> Result<&'a Value> {
    // SAFETY: Handles and Strings, as above.
    let (handle, pointer) = unsafe { (ReportHandle::get(report)?, text(pointer)?) };
    handle.json.pointer(pointer).ok_or(Refusal(NRBM_ERROR_NOT_FOUND))
}

/// With `NRBM_FEATURE_FIT`. What `nrbm inspect --json` gives: the settings and columns, "input_names",
/// the shapes of the "arrays", the units "used" and their "parts", and the "odds_ratios" of a lasso or net.
///
/// Ownership: the caller frees the report with `nrbm_report_free`. It keeps nothing of the model.
/// Threads: any.
/// Statuses: MALFORMED.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nrbm_model_describe(
    model: *const nrbm_model,
    report: *mut *mut nrbm_report,
) -> nrbm_status {
    guard(|| {
        // SAFETY: Handles: `model` is live. Pointers: `report` is writable.
        let (handle, report) = unsafe { (ModelHandle::get(model)?, output(report)?) };
        let model =
            Model::from_bytes(handle.model.bytes()).map_err(|_| Refusal(NRBM_ERROR_MALFORMED))?;
        report.write(ReportHandle::new(&Report::of_file(&model)).leak());
        Ok(())
    })
}

/// With `NRBM_FEATURE_FIT`. A string of a report as it is, and any other value as JSON. `needed` receives
/// its bytes, counting the zero at its end. With `text` null, that is all. `text` may be longer than needed.
///
/// Ownership: keeps nothing.
/// Threads: any.
/// Statuses: NOT_FOUND, TOO_SMALL.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nrbm_report_get_text(
    report: *const nrbm_report,
    pointer: *const c_char,
    text: *mut c_char,
    text_len: usize,
    needed: *mut usize,
) -> nrbm_status {
    guard(|| {
        // SAFETY: Handles: `report` is live. Strings: `pointer` is terminated. Lengths: `text` is as
        // long as stated. Pointers: it and `needed` are writable, and overlap nothing.
        let (value, text, needed) = unsafe {
            let text =
                (!text.is_null()).then(|| array_mut(text.cast::<u8>(), text_len)).transpose()?;
            (value(report, pointer)?, text, output(needed)?)
        };
        let found = value.as_str().map_or_else(|| format!("{value:#}"), str::to_owned) + "\0";
        if let Some(text) = text {
            let room = text.get_mut(..found.len()).ok_or(Refusal(NRBM_ERROR_TOO_SMALL))?;
            room.copy_from_slice(found.as_bytes());
        }
        needed.write(found.len());
        Ok(())
    })
}

/// With `NRBM_FEATURE_FIT`. A number of a report. True is 1, false is 0, and null is NaN.
///
/// Ownership: keeps nothing.
/// Threads: any.
/// Statuses: NOT_FOUND, VALUE (it is of another kind).
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nrbm_report_get_number(
    report: *const nrbm_report,
    pointer: *const c_char,
    number: *mut f64,
) -> nrbm_status {
    guard(|| {
        // SAFETY: Handles: `report` is live. Strings: `pointer` is terminated. Pointers: `number` is writable.
        let (value, number) = unsafe { (value(report, pointer)?, output(number)?) };
        let found = value
            .as_f64()
            .or(value.as_bool().map(f64::from))
            .or(value.as_null().map(|()| f64::NAN));
        number.write(found.ok_or(Refusal(NRBM_ERROR_VALUE))?);
        Ok(())
    })
}

/// With `NRBM_FEATURE_FIT`. The length of a list in a report. Null has none.
///
/// Ownership: keeps nothing.
/// Threads: any.
/// Statuses: NOT_FOUND, VALUE (it is of another kind).
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nrbm_report_get_length(
    report: *const nrbm_report,
    pointer: *const c_char,
    length: *mut usize,
) -> nrbm_status {
    guard(|| {
        // SAFETY: Handles: `report` is live. Strings: `pointer` is terminated. Pointers: `length` is writable.
        let (value, length) = unsafe { (value(report, pointer)?, output(length)?) };
        let found = value.as_array().map(Vec::len).or(value.as_null().map(|()| 0));
        length.write(found.ok_or(Refusal(NRBM_ERROR_VALUE))?);
        Ok(())
    })
}

/// With `NRBM_FEATURE_FIT`. A study's page of HTML, as `--report` writes it.
///
/// Ownership: the page lasts as long as the report.
/// Threads: any.
/// Statuses: NOT_FOUND (the study's `page` was 0).
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nrbm_report_get_page(
    report: *const nrbm_report,
    page: *mut *const c_char,
) -> nrbm_status {
    guard(|| {
        // SAFETY: Handles: `report` is live. Pointers: `page` is writable.
        let (handle, page) = unsafe { (ReportHandle::get(report)?, output(page)?) };
        page.write(handle.page.as_ref().ok_or(Refusal(NRBM_ERROR_NOT_FOUND))?.as_ptr());
        Ok(())
    })
}

/// With `NRBM_FEATURE_FIT`. The first pipeline's averaged model, from a report of `nrbm_stability`.
///
/// Ownership: the caller frees the model with `nrbm_model_free`. It keeps nothing of the report.
/// Threads: any.
/// Statuses: NOT_FOUND, TOO_LARGE.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nrbm_report_get_model(
    report: *const nrbm_report,
    model: *mut *mut nrbm_model,
) -> nrbm_status {
    guard(|| {
        // SAFETY: Handles: `report` is live. Pointers: `model` is writable.
        let (handle, model) = unsafe { (ReportHandle::get(report)?, output(model)?) };
        require(!handle.model.is_empty(), NRBM_ERROR_NOT_FOUND)?;
        model.write(copy_model(&handle.model, nrbm_core::Kernel::detect())?);
        Ok(())
    })
}

/// With `NRBM_FEATURE_FIT`. Frees a report. Null is accepted.
///
/// Ownership: ends the report, and its page.
/// Threads: no other call may be using the report.
/// Statuses: only the common ones.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nrbm_report_free(report: *mut nrbm_report) -> nrbm_status {
    guard(|| {
        if !report.is_null() {
            // SAFETY: Handles: it is live, so it is the box that `leak` gave. Threads and Ownership:
            // no other call is using it, or will.
            unsafe {
                ReportHandle::get(report)
                    .map(|_| ())
                    .map(|()| drop(Box::from_raw(report.cast::<ReportHandle>())))
            }?;
        }
        Ok(())
    })
}
