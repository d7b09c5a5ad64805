//! Fitting a whole table in one call, as `nrbm train` does.

#[cfg(feature = "analysis")]
mod analysis;
mod matrix;
mod options;
mod progress;
mod report;
mod settings;
mod studies;
mod table;
mod update;

use options::nrbm_fit_options;
use std::ffi::c_char;

use nrbm::base::Backend;
use nrbm::{ErrorKind, Message, Runtime};

use crate::arguments::{self, array_mut, grown, output, write_message};
use crate::heap::copy_model;
use crate::model::nrbm_model;
use crate::status::*;
use crate::train::Fault;
use progress::Watcher;
use settings::InC;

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

/// What a job runs on, and who watches it.
///
/// # Safety
/// Strings: `options.kernel` is null, or ends in a zero byte.
unsafe fn machine(options: &nrbm_fit_options) -> Fitted<(Runtime, Watcher)> {
    // SAFETY: Strings, as above.
    let kernel = unsafe { arguments::kernel(options.kernel) }?;
    let runtime = Runtime::new(kernel, Backend::Builtin, options.threads.max(1)).map_err(hosted)?;
    Ok((runtime, Watcher::new(options.progress, options.context)))
}

/// The model and the warnings.
///
/// # Safety
/// `options` follows the header's rules for Structs, Pointers, Lengths and Strings.
unsafe fn fit(options: *const nrbm_fit_options) -> Fitted<(*mut nrbm_model, String)> {
    // SAFETY: Structs: it is as long as its `size`. The same rules cover the pointers in it.
    let ((settings, kinds), (runtime, watcher), data) = unsafe {
        let options = grown(options)?;
        let (settings, machine) = (settings::settings(&options)?, machine(&options)?);
        if options.learner.is_null() {
            return Err(Failure(
                NRBM_ERROR_NULL,
                "`options.learner` must name a model, such as \"classrbm\"".to_owned(),
            ));
        }
        (settings, machine, table::dataset(&options, None)?)
    };
    let [kind] = kinds[..] else {
        return Err(Failure(NRBM_ERROR_NOT_FOUND, "a fit takes one kind of model".to_owned()));
    };
    let (recipe, kernel) = (settings.for_kind(kind).map_err(hosted)?, runtime.kernel());
    let mut messages = data.messages().map_err(hosted)?;
    let fit = nrbm::fit(&data, &data.all_rows(), &recipe, &runtime, &watcher).map_err(hosted)?;
    require(!watcher.cancelled(), NRBM_ERROR_CANCELLED)?;
    let (model, warnings) = fit.with_warnings().map_err(hosted)?;
    messages.extend(warnings);
    Ok((copy_model(model.bytes(), kernel)?, Message::spell_all(&messages, &InC).join("\n")))
}

/// Hosted builds only, unless installed with `--no-fit`. Fits the encoder, the learner, the
/// calibration and the threshold to a table, as `nrbm train` does for a file of the same cells.
/// It also takes rows of floats.
///
/// The model's columns are those that were used: find them by name. `message` receives the reason
/// for a failure, or else the warnings and notes of `nrbm train`, gravest first, cut to fit. Its length may be 0.
///
/// Ownership: the caller frees the model with `nrbm_model_free`. It keeps nothing of the options.
/// Threads: any. Those that it starts have ended when it returns.
/// Statuses: NOT_FOUND (the learner), SETTING, KERNEL, VALUE, INDICES, LABEL, DATA, DIVERGED, CANCELLED, TOO_LARGE.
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

/// Makes a model or a report, and hands C that and its warnings, or the reason why there is none.
///
/// # Safety
/// `model` and `message` follow the header's rules for Pointers and Lengths.
unsafe fn deliver<T>(
    make: impl FnOnce() -> Fitted<(*mut T, String)>,
    model: *mut *mut T,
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
