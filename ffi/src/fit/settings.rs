//! The caller's settings as a recipe, and how messages name them.

use std::ffi::c_char;

use nrbm::dataset::Role;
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
            "positive" => "`options.positive`".to_owned(),
            "columns" => "`options.declarations`".to_owned(),
            "model" => "`options.learner`".to_owned(),
            _ => match Role::find(name).and_then(|role| role.in_c) {
                Some((constant, _)) => format!("NRBM_ROLE_{constant}"),
                None => format!("\"{}\"", Setting::find(name)?.key()),
            },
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
    if let Some(&(name, _)) = given.iter().find(|(name, _)| Setting::find(name).is_none()) {
        return Err(Fault::UnknownSetting(name).into());
    }
    Recipe::of_settings(given).and_then(|recipe| recipe.for_kind(kind)).map_err(hosted)
}
