//! Recalibrating a model, or giving it a threshold or a card, as `nrbm update` does.

use super::options::{nrbm_fit_options, nrbm_text_setting};
use std::ffi::c_char;

use nrbm::fit::Update;
use nrbm::metrics::Threshold;
use nrbm::{Card, Message, Model, Runtime, Spelling};

use super::settings::InC;
use super::{Failure, Fitted, deliver, hosted, table};
use crate::arguments::{Grows, array, grown, text};
use crate::heap::copy_model;
use crate::model::{ModelHandle, nrbm_model};
use crate::status::*;
use crate::value::nrbm_value;

/// What to change in a model, and the rows to fit it to. Zero it, set `size`, then set what applies.
#[repr(C)]
pub struct nrbm_update_options {
    /// `sizeof(nrbm_update_options)`.
    pub size: usize,
    /// The name of each column. The model's are found among them by name.
    pub names: *const *const c_char,
    /// The number of columns, or 0 for no rows, as a card or a fixed threshold needs none.
    pub names_len: usize,
    /// Each column's `NRBM_ROLE_*`. Unless one is `NRBM_ROLE_LABEL`, the label is the model's own.
    pub roles: *const u32,
    /// The number of columns, or 0.
    pub roles_len: usize,
    /// Row after row of numbers, text and missing values.
    pub values: *const nrbm_value,
    /// The rows times the columns.
    pub values_len: usize,
    /// The positive labels, as for `nrbm_fit`, or null for those that the model was trained with.
    pub positive: *const c_char,
    /// Not 0 to fit the log-odds' intercept and slope, or the intercept alone if events are few.
    pub recalibrate: u32,
    /// A new threshold, or 0 to keep the model's.
    pub threshold: f32,
    /// The share of the positive rows that a new threshold is to find, or 0.
    pub sensitivity: f64,
    /// The fields of a new card: "name", "version", "intended_use", "population", "outcome", "contact".
    pub card: *const nrbm_text_setting,
    /// How many there are, or 0 to keep the model's card.
    pub card_len: usize,
    /// The share of positives in the population to move the risks to, or 0. It takes no rows.
    pub prevalence: f64,
    /// In place of `names` to `positive`: rows as a fit takes them, with declarations, or as floats. May be null.
    pub rows: *const nrbm_fit_options,
    /// Not 0 to predict in whole numbers. The change is measured on the rows, or else on synthetic ones.
    pub integer: usize,
}

impl Grows for nrbm_update_options {
    const EARLIER_SIZES: &[usize] =
        &[std::mem::offset_of!(Self, prevalence), std::mem::offset_of!(Self, rows)];
}

/// Names the members of the options.
struct AsMembers;

impl Spelling for AsMembers {
    fn setting(&self, name: &str, value: Option<&str>) -> Option<String> {
        match name {
            "recalibrate" | "prevalence" | "threshold" | "sensitivity" | "integer" | "card" => {
                Some(format!("`options.{name}`"))
            }
            _ => InC.setting(name, value),
        }
    }

    fn job(&self, _: &str) -> Option<String> {
        None
    }
}

impl nrbm_update_options {
    fn table(&self) -> nrbm_fit_options {
        let Self { names, names_len, roles, roles_len, values, values_len, positive, .. } = *self;
        // SAFETY: every member is a number, a raw pointer or an optional function, so zero is valid.
        let unset = unsafe { std::mem::zeroed() };
        nrbm_fit_options {
            names,
            names_len,
            roles,
            roles_len,
            values,
            values_len,
            positive,
            ..unset
        }
    }
}

/// # Safety
/// `model` follows the header's rule for Handles, and `options` those for Structs, Pointers, Lengths and Strings.
unsafe fn update(
    model: *const nrbm_model,
    options: *const nrbm_update_options,
) -> Fitted<(*mut nrbm_model, String)> {
    let mut update = Update::default();
    // SAFETY: Handles: the model is live. Structs: the options are as long as their `size`. Lengths
    // and Strings cover the arrays and texts in them.
    let (handle, options, old, data) = unsafe {
        let (handle, options) = (ModelHandle::get(model)?, grown(options)?);
        for field in array(options.card, options.card_len)? {
            let set = update
                .card
                .get_or_insert_with(Card::default)
                .set(text(field.name)?, text(field.value)?);
            set.map_err(|error| Failure(NRBM_ERROR_SETTING, hosted(error).1))?;
        }
        let old = Model::from_bytes(handle.model.bytes()).map_err(hosted)?;
        let has_cells = options.names_len != 0 || options.values_len != 0;
        if has_cells && !options.rows.is_null() {
            return Err(Failure(
                NRBM_ERROR_SETTING,
                "give `options.rows` or `options.values`, not both".to_owned(),
            ));
        }
        let rows = if options.rows.is_null() { options.table() } else { grown(options.rows)? };
        let has_rows = rows.names_len != 0 || rows.values_len != 0 || !rows.rows.is_null();
        let data = has_rows.then(|| table::dataset(&rows, Some(&old))).transpose()?;
        (handle, options, old, data)
    };
    (update.recalibrate, update.integer) = (options.recalibrate != 0, options.integer != 0);
    update.prevalence = Some(options.prevalence).filter(|&share| share != 0.0);
    update.threshold = match (options.threshold, options.sensitivity) {
        (0.0, 0.0) => None,
        (threshold, 0.0) => Some(Threshold::Fixed(threshold)),
        (0.0, share) => Some(Threshold::Sensitivity(share)),
        _ => return Err(Failure(NRBM_ERROR_SETTING, "give threshold or sensitivity".to_owned())),
    };
    let spelt = |error: nrbm::Error| {
        let words = error.message().spell(&AsMembers);
        Failure(hosted(error).0, words)
    };
    let new = nrbm::update(&old, data.as_ref(), &update, &Runtime::serial(handle.kernel))
        .map_err(spelt)?;
    let warnings = Message::spell_all(&new.warnings, &AsMembers).join("\n");
    Ok((copy_model(new.model.bytes(), handle.kernel)?, warnings))
}

/// Hosted builds only, unless installed with `--no-fit`. Makes a new model that is recalibrated, or has
/// a new threshold or card. Its bytes are those that `nrbm update` writes for a file of the same cells.
/// `nrbm_model_get_origin` names its parent. If its answers differ and its card does not, the card's
/// version is marked, as in "1.2+updated.5f0c91ab".
///
/// `message` receives the reason for a failure, or else any warnings, cut to fit. Its length may be 0.
///
/// Ownership: the caller frees `updated` with `nrbm_model_free`. It keeps nothing of the model or the options.
/// Threads: any. It starts none.
/// Statuses: SETTING, VALUE, DATA, TOO_LARGE.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nrbm_update(
    model: *const nrbm_model,
    options: *const nrbm_update_options,
    updated: *mut *mut nrbm_model,
    message: *mut c_char,
    message_len: usize,
) -> nrbm_status {
    // SAFETY: Pointers and Lengths hold for `updated` and `message`, and the rules that `update` names for the rest.
    unsafe { deliver(|| update(model, options), updated, message, message_len) }
}
