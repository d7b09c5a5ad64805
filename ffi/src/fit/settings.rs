//! The caller's settings as a recipe, and how messages name them.

use std::ffi::c_char;

use nrbm::fit::Setting;
use nrbm::table::Cell;
use nrbm::{ModelKind, Recipe, Spelling};

use super::{Failure, Fitted, hosted, nrbm_fit_options};
use crate::arguments::{array, text};
use crate::status::*;
use crate::train::Fault;

/// A setting whose value is text.
#[repr(C)]
pub struct nrbm_text_setting {
    /// Such as "numbers" or "class_weights".
    pub name: *const c_char,
    /// Such as "bins" or "sick=5,negative=1". A number may be written out too.
    pub value: *const c_char,
}

/// Names what a C program can change. Remedies that need a file or another job are left out.
pub(super) struct InC;

impl Spelling for InC {
    fn setting(&self, name: &str, value: Option<&str>) -> Option<String> {
        let name = match name {
            "label" => "NRBM_ROLE_LABEL".to_owned(),
            "ignore" => "NRBM_ROLE_IGNORE".to_owned(),
            "group" => "NRBM_ROLE_GROUP".to_owned(),
            "numeric" => "NRBM_ROLE_NUMBER".to_owned(),
            "categorical" => "NRBM_ROLE_CATEGORY".to_owned(),
            "codes" => "NRBM_ROLE_CODES".to_owned(),
            "positive" => "`options.positive`".to_owned(),
            "columns" => "`options.declarations`".to_owned(),
            "model" => "`options.learner`".to_owned(),
            _ => format!("\"{}\"", Setting::find(name)?.key()),
        };
        // A value in capitals only stands for one.
        Some(
            value
                .filter(|value| !value.starts_with(char::is_uppercase))
                .map_or(name.clone(), |value| format!("{name} set to {value}")),
        )
    }

    fn job(&self, _: &str) -> Option<String> {
        None
    }
}

/// # Safety
/// The pointers in `options` follow the header's rules for Pointers, Lengths and Strings.
pub(super) unsafe fn recipe(options: &nrbm_fit_options) -> Fitted<Recipe> {
    let mut given = Vec::new();
    // SAFETY: Lengths: each array has its stated length. Strings: each name and text ends in a zero byte.
    let learner = unsafe {
        for setting in array(options.settings, options.settings_len)? {
            given.push((text(setting.name)?, Cell::Number(setting.value)));
        }
        for setting in array(options.text_settings, options.text_settings_len)? {
            given.push((text(setting.name)?, Cell::Text(text(setting.value)?)));
        }
        text(options.learner)?
    };
    let kind: ModelKind =
        learner.parse().map_err(|error| Failure(NRBM_ERROR_NOT_FOUND, hosted(error).1))?;
    let has = |wanted| given.iter().any(|&(name, _)| name == wanted);
    if has("threshold") && has("sensitivity") {
        return Err(Fault::Other(NRBM_ERROR_SETTING, "give threshold or sensitivity").into());
    }
    let mut recipe = Recipe::new(kind);
    for &(name, value) in &given {
        Setting::find(name)
            .ok_or(Fault::UnknownSetting(name))?
            .set(&mut recipe, value)
            .map_err(hosted)?;
    }
    Ok(recipe.for_kinds(&[kind]).map_err(hosted)?.swap_remove(0))
}
