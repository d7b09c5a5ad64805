//! Fitting a whole table in one call, as `nrbm train` does.

mod progress;
mod table;

use std::ffi::{c_char, c_void};

use nrbm_core::Kernel;
use nrbm_floors::{Backend, ErrorKind, ModelKind, Objective, Preset, Recipe, Runtime, Threshold};

use crate::arguments::{self, array, array_mut, output, sized, text, write_message};
use crate::heap::copy_model;
use crate::model::nrbm_model;
use crate::status::*;
use crate::train::Fault;
use crate::train::settings::{Given, nrbm_setting};
use crate::value::nrbm_value;
use progress::{Watcher, nrbm_progress};

/// A table, and what to fit to it. Zero it, set `size`, then set what applies.
#[repr(C)]
pub struct nrbm_fit_options {
    /// `sizeof(nrbm_fit_options)`.
    pub size: usize,
    /// As `nrbm train --model`: "classrbm", "nrbm", "lasso", "nrbm+lasso" and so on.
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
    /// As `nrbm train --positive`, or null.
    pub positive: *const c_char,
    /// The settings that are not to be chosen from the data.
    pub settings: *const nrbm_setting,
    /// How many there are.
    pub settings_len: usize,
    /// The threads to train on. With 0 or 1, none is started. It does not change the model.
    pub threads: usize,
    /// Null, or a function that is told how far the fit has got.
    pub progress: nrbm_progress,
    /// Passed to `progress`.
    pub context: *mut c_void,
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

fn hosted(error: nrbm_floors::Error) -> Failure {
    let status = match error.kind() {
        ErrorKind::Usage => NRBM_ERROR_SETTING,
        ErrorKind::Diverged => NRBM_ERROR_DIVERGED,
        ErrorKind::Cancelled => NRBM_ERROR_CANCELLED,
        _ => NRBM_ERROR_DATA,
    };
    Failure(status, error.to_string())
}

type Fitted<T> = std::result::Result<T, Failure>;

fn recipe(learner: &str, settings: &[nrbm_setting]) -> Fitted<Recipe> {
    let kind: ModelKind =
        learner.parse().map_err(|e| Failure(NRBM_ERROR_NOT_FOUND, hosted(e).1))?;
    let (mut recipe, mut given) = (Recipe::new(kind), Given::new(settings)?);
    let (mut paper, mut threshold, mut sensitivity) = (false, None, None);
    given.take(&mut [
        ("paper", &mut paper),
        ("threshold", &mut threshold),
        ("sensitivity", &mut sensitivity),
        ("seed", &mut recipe.seed),
        ("hidden", &mut recipe.hidden),
        ("epochs", &mut recipe.epochs),
        ("batch", &mut recipe.batch),
        ("rate", &mut recipe.rate),
        ("alpha", &mut recipe.alpha),
        ("beta", &mut recipe.beta),
        ("ridge", &mut recipe.ridge),
        ("momentum", &mut recipe.momentum),
        ("decay", &mut recipe.decay),
        ("l1", &mut recipe.l1),
        ("dropout", &mut recipe.dropout),
        ("centred", &mut recipe.centred),
        ("gibbs_steps", &mut recipe.gibbs_steps),
        ("persistent", &mut recipe.persistent),
        ("project", &mut recipe.project),
        ("sample_visible", &mut recipe.sample_visible),
        ("hidden_bias", &mut recipe.hidden_bias),
        ("generative", &mut recipe.generative_weight),
        ("sparsity", &mut recipe.sparsity),
        ("sparsity_target", &mut recipe.sparsity_target),
        ("knots", &mut recipe.encoding.knots),
        ("min_count", &mut recipe.encoding.min_count),
        ("code_prefix", &mut recipe.encoding.code_prefix),
    ])?;
    given.take(&mut [("factors", &mut recipe.hidden)])?;
    given.finish()?;
    recipe.preset = if paper { Preset::Paper } else { Preset::Auto };
    recipe.objective = recipe.generative_weight.map(|_| Objective::Hybrid);
    recipe.threshold = match (threshold, sensitivity) {
        (Some(_), Some(_)) => {
            return Err(Fault::Other(NRBM_ERROR_SETTING, "give threshold or sensitivity").into());
        }
        _ => threshold.map(Threshold::Fixed).or(sensitivity.map(Threshold::Sensitivity)),
    };
    if let Some(name) = recipe.unused_settings().first() {
        return Err(Fault::UnknownSetting(name).into());
    }
    recipe.check().map_err(hosted)?;
    Ok(recipe)
}

/// The model and the warnings.
///
/// # Safety
/// The crate's contract.
unsafe fn fit(options: *const nrbm_fit_options) -> Fitted<(*mut nrbm_model, String)> {
    // SAFETY: the same contract, which covers the struct's pointers too.
    let (options, recipe, kernel, data): (_, _, Kernel, _) = unsafe {
        let options = sized(options)?;
        let settings = array(options.settings, options.settings_len)?;
        let recipe = recipe(text(options.learner)?, settings)?;
        (options, recipe, arguments::kernel(options.kernel)?, table::dataset(options)?)
    };
    let runtime = Runtime::new(kernel, Backend::Builtin, options.threads.max(1)).map_err(hosted)?;
    let watcher = Watcher::new(options.progress, options.context);
    let mut fit =
        nrbm_floors::fit(&data, &data.all_rows(), &recipe, &runtime, &watcher).map_err(hosted)?;
    require(!watcher.cancelled(), NRBM_ERROR_CANCELLED)?;
    let warnings = std::mem::take(&mut fit.warnings).join("\n");
    Ok((copy_model(fit.finished().map_err(hosted)?.bytes(), kernel)?, warnings))
}

/// Hosted builds only, unless installed with `--no-fit`. Fits the encoder, the learner, the
/// calibration and the threshold to a table, as `nrbm train` does for a file of the same cells.
///
/// The model's columns are those that were used: find them by name. `message` receives the reason
/// for a failure, or else any warnings, cut to fit. Its length may be 0.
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
    guard(|| {
        // SAFETY: the crate's contract.
        let (model, message) = unsafe { (output(model)?, array_mut(message.cast(), message_len)?) };
        // SAFETY: the crate's contract.
        let (status, words) = match unsafe { fit(options) } {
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
