//! Fitting a whole table in one call, as `nrbm train` does.

mod progress;
mod settings;
mod table;
mod update;

use std::ffi::{c_char, c_void};

use nrbm::base::Backend;
use nrbm::{ErrorKind, Message, Runtime};
use nrbm_core::Kernel;

use crate::arguments::{self, Grows, array_mut, grown, output, write_message};
use crate::heap::copy_model;
use crate::model::nrbm_model;
use crate::status::*;
use crate::train::Fault;
use crate::train::settings::nrbm_setting;
use crate::value::nrbm_value;
use progress::{Watcher, nrbm_progress};
use settings::{InC, nrbm_text_setting};

/// A table, and what to fit to it. Zero it, set `size`, then set what applies.
#[repr(C)]
pub struct nrbm_fit_options {
    /// `sizeof(nrbm_fit_options)`.
    pub size: usize,
    /// The kind of model: "classrbm", "nrbm", "lasso", "nrbm+lasso" and so on.
    pub learner: *const c_char,
    /// An instruction set, or null for the fastest. All give the same model.
    pub kernel: *const c_char,
    /// The name of each column.
    pub names: *const *const c_char,
    /// The number of columns.
    pub names_len: usize,
    /// Each column's `NRBM_ROLE_*`.
    pub roles: *const u32,
    /// The number of columns, or 0 if every role is `NRBM_ROLE_AUTO`.
    pub roles_len: usize,
    /// Row after row of numbers, text and missing values.
    pub values: *const nrbm_value,
    /// The rows times the columns.
    pub values_len: usize,
    /// The positive class: a label, several with commas between, or a comparison such as ">0". May be null.
    pub positive: *const c_char,
    /// The settings that are not to be chosen from the data. docs/settings.md lists them.
    pub settings: *const nrbm_setting,
    /// How many there are.
    pub settings_len: usize,
    /// The threads to train on. With 0 or 1, none is started. It does not change the model.
    pub threads: usize,
    /// Null, or a function that is told how far the fit has got.
    pub progress: nrbm_progress,
    /// Passed to `progress`.
    pub context: *mut c_void,
    /// Further settings, whose values are text.
    pub text_settings: *const nrbm_text_setting,
    /// How many there are.
    pub text_settings_len: usize,
    /// What columns mean, as a data dictionary would say it.
    pub declarations: *const table::nrbm_declaration,
    /// How many there are.
    pub declarations_len: usize,
}

impl Grows for nrbm_fit_options {
    const EARLIER_SIZES: &[usize] = &[std::mem::offset_of!(Self, text_settings)];
}

/// A status, with the reason in words.
struct Failure(nrbm_status, String);

impl<'a, T: Into<Fault<'a>>> From<T> for Failure {
    fn from(fault: T) -> Self {
        let fault = fault.into();
        let words = fault.to_string();
        Self(Refusal::from(fault).0, words)
    }
}

fn hosted(error: nrbm::Error) -> Failure {
    let status = match error.kind() {
        ErrorKind::Usage => NRBM_ERROR_SETTING,
        ErrorKind::Diverged => NRBM_ERROR_DIVERGED,
        ErrorKind::Cancelled => NRBM_ERROR_CANCELLED,
        _ => NRBM_ERROR_DATA,
    };
    Failure(status, error.message().spell(&InC))
}

type Fitted<T> = std::result::Result<T, Failure>;

/// The model and the warnings.
///
/// # Safety
/// `options` follows the header's rules for Structs, Pointers, Lengths and Strings.
unsafe fn fit(options: *const nrbm_fit_options) -> Fitted<(*mut nrbm_model, String)> {
    // SAFETY: Structs: it is as long as its `size`. The same rules cover the pointers in it.
    let (options, recipe, kernel, data): (_, _, Kernel, _) = unsafe {
        let options = grown(options)?;
        let (recipe, kernel) = (settings::recipe(&options)?, arguments::kernel(options.kernel)?);
        let data = table::dataset(&options)?;
        (options, recipe, kernel, data)
    };
    let runtime = Runtime::new(kernel, Backend::Builtin, options.threads.max(1)).map_err(hosted)?;
    let watcher = Watcher::new(options.progress, options.context);
    let mut messages = data.messages().map_err(hosted)?;
    let fit = nrbm::fit(&data, &data.all_rows(), &recipe, &runtime, &watcher).map_err(hosted)?;
    require(!watcher.cancelled(), NRBM_ERROR_CANCELLED)?;
    let (model, warnings) = fit.with_warnings().map_err(hosted)?;
    messages.extend(warnings);
    Ok((copy_model(model.bytes(), kernel)?, Message::spell_all(&messages, &InC).join("\n")))
}

/// Hosted builds only, unless installed with `--no-fit`. Fits the encoder, the learner, the
/// calibration and the threshold to a table, as `nrbm train` does for a file of the same cells.
///
/// The model's columns are those that were used: find them by name. `message` receives the reason
/// for a failure, or else the warnings and notes of `nrbm train`, gravest first, cut to fit. Its length may be 0.
///
/// Ownership: the caller frees the model with `nrbm_model_free`. It keeps nothing of the options.
/// Threads: any. Those that it starts have ended when it returns.
/// Statuses: NOT_FOUND (the learner), SETTING, KERNEL, VALUE, DATA, DIVERGED, CANCELLED, TOO_LARGE.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nrbm_fit(
    options: *const nrbm_fit_options,
    model: *mut *mut nrbm_model,
    message: *mut c_char,
    message_len: usize,
) -> nrbm_status {
    // SAFETY: Pointers and Lengths hold for `model` and `message`. Structs, Pointers, Lengths and
    // Strings hold for `options` and all that it points to.
    unsafe { deliver(|| fit(options), model, message, message_len) }
}

/// Makes a model, and hands C that and its warnings, or the reason why there is none.
///
/// # Safety
/// `model` and `message` follow the header's rules for Pointers and Lengths.
unsafe fn deliver(
    make: impl FnOnce() -> Fitted<(*mut nrbm_model, String)>,
    model: *mut *mut nrbm_model,
    message: *mut c_char,
    message_len: usize,
) -> nrbm_status {
    guard(|| {
        // SAFETY: Pointers: both are writable and overlap nothing. Lengths: `message` has `message_len` bytes.
        let (model, message) = unsafe { (output(model)?, array_mut(message.cast(), message_len)?) };
        let (status, words) = match make() {
            Ok((fitted, warnings)) => {
                model.write(fitted);
                (NRBM_OK, warnings)
            }
            Err(Failure(status, words)) => (status, words),
        };
        write_message(message, &words);
        require(status == NRBM_OK, status)
    })
}
