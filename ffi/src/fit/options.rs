//! The rows and settings of a fit or a study, as C gives them.

use std::ffi::{c_char, c_void};

use super::progress::nrbm_progress;
use crate::arguments::Grows;
use crate::train::batch::nrbm_batch;
use crate::train::settings::nrbm_setting;
use crate::value::nrbm_value;

/// A setting whose value is text.
#[repr(C)]
pub struct nrbm_text_setting {
    /// Such as "numbers" or "class_weights".
    pub name: *const c_char,
    /// Such as "bins" or "sick=5,negative=1". A number may be written out too.
    pub value: *const c_char,
}

/// One cell of a data dictionary, such as {"weight", "unit", "kg"} or {"age", "high", "120"}.
#[repr(C)]
pub struct nrbm_declaration {
    /// The column's name.
    pub column: *const c_char,
    /// "kind", "unit", "low", "high", "missing", "direction", "aliases", "label", "levels" or "measurable".
    pub field: *const c_char,
    /// The cell. A list has ";" between its items, as in the levels "1=Male;2=Female".
    pub value: *const c_char,
}

/// A table, and what to fit to it. Zero it, set `size`, then set what applies.
#[repr(C)]
pub struct nrbm_fit_options {
    /// `sizeof(nrbm_fit_options)`.
    pub size: usize,
    /// The kind of model: "classrbm", "nrbm", "lasso", "nrbm+lasso" and so on. A study takes
    /// several, with commas between them, or null for those that the command compares.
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
    pub declarations: *const nrbm_declaration,
    /// How many there are.
    pub declarations_len: usize,
    /// In place of `values`: dense or sparse rows of floats, and their labels for a classifier. Their
    /// scale is fitted as a file's is. In dense rows, NaN is a blank. `names` may then be left out.
    pub rows: *const nrbm_batch,
    /// The width of those rows.
    pub inputs: usize,
    /// The name of each label's class. Without them, the classes are called "0", "1" and so on.
    pub class_names: *const *const c_char,
    /// How many there are.
    pub class_names_len: usize,
    /// With `NRBM_ROLE_TIME`: the labels that mean no event yet, with commas between them. May be null.
    pub censored: *const c_char,
    /// Those that rule the event out, likewise. The text setting "horizon" gives the times to predict for.
    pub competing: *const c_char,
}

impl Grows for nrbm_fit_options {
    const EARLIER_SIZES: &[usize] = &[
        std::mem::offset_of!(Self, text_settings),
        std::mem::offset_of!(Self, rows),
        std::mem::offset_of!(Self, censored),
    ];
}

/// Which study to run.
#[derive(Clone, Copy)]
#[cfg_attr(not(feature = "analysis"), allow(dead_code))]
pub(super) enum Study {
    Evaluate,
    Validate(*const crate::model::nrbm_model),
    Stability,
}

/// The flags of a study's command. Zero it, set `size`, then set what applies. Zero is each one's default.
#[repr(C)]
pub struct nrbm_study_options {
    /// `sizeof(nrbm_study_options)`.
    pub size: usize,
    /// Rows to test on, in place of folds. Only their table or matrix is read.
    pub test: *const nrbm_fit_options,
    /// Or a date to test from, in the column that is `NRBM_ROLE_DATE`.
    pub split_date: *const c_char,
    /// "dmy", "mdy" or "ymd", where the dates do not show it.
    pub date_order: *const c_char,
    /// Columns to measure the model within, with commas between them.
    pub by: *const c_char,
    /// Columns of existing scores to set beside it, likewise.
    pub compare: *const c_char,
    /// For stability: "paper" or "slope".
    pub weights: *const c_char,
    /// The folds of an evaluation.
    pub folds: usize,
    /// The times to repeat them.
    pub repeats: usize,
    /// For stability: the times to draw the patients again and retrain.
    pub bootstraps: usize,
    /// The bootstraps of a net in all.
    pub interval_bootstraps: usize,
    /// The times to shuffle the labels for the control.
    pub shuffles: usize,
    /// The length of the list of factors.
    pub top: usize,
    /// Not 0 to leave out an evaluation's yardsticks, lasso and net.
    pub no_lasso: u32,
    /// Not 0 to make the page of `--report` too.
    pub page: u32,
}

impl Grows for nrbm_study_options {
    const EARLIER_SIZES: &[usize] = &[];
}
