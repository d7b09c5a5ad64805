//! The caller's settings as a recipe, and how messages name them.

use super::options::nrbm_fit_options;

use nrbm::dataset::Role;
use nrbm::fit::Setting;
use nrbm::table::Cell;
use nrbm::{ModelKind, Recipe, Spelling};

use super::{Failure, Fitted, hosted};
use crate::arguments::{array, optional_text, text};
use crate::status::*;
use crate::train::Fault;

/// Names what a C program can change. Remedies that need a file or another job are left out.
pub(super) struct InC;

impl Spelling for InC {
    fn setting(&self, name: &str, value: Option<&str>) -> Option<String> {
        let name = match name {
            "positive" | "censored" | "competing" => format!("`options.{name}`"),
            "columns" => "`options.declarations`".to_owned(),
            "folds"
            | "repeats"
            | "by"
            | "compare"
            | "split_date"
            | "date_order"
            | "test"
            | "bootstraps"
            | "interval_bootstraps"
            | "shuffles"
            | "top"
            | "weights" => format!("`study.{name}`"),
            "labels" => "`rows.labels` with rows of floats".to_owned(),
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

/// The settings, and the kinds of model that they are for.
///
/// # Safety
/// The pointers in `options` follow the header's rules for Pointers, Lengths and Strings.
pub(super) unsafe fn settings(options: &nrbm_fit_options) -> Fitted<(Recipe, Vec<ModelKind>)> {
    let mut given = Vec::new();
    // SAFETY: Lengths: each array has its stated length. Strings: each name and text ends in a zero byte.
    let learner = unsafe {
        for setting in array(options.settings, options.settings_len)? {
            given.push((text(setting.name)?, Cell::Number(setting.value)));
        }
        for setting in array(options.text_settings, options.text_settings_len)? {
            given.push((text(setting.name)?, Cell::Text(text(setting.value)?)));
        }
        optional_text(options.learner)?
    };
    let kinds =
        learner.into_iter().flat_map(|names| names.split(',')).map(|name| name.trim().parse());
    let kinds = kinds
        .collect::<nrbm::Result<_>>()
        .map_err(|error| Failure(NRBM_ERROR_NOT_FOUND, hosted(error).1))?;
    if let Some(&(name, _)) = given.iter().find(|(name, _)| Setting::find(name).is_none()) {
        return Err(Fault::UnknownSetting(name).into());
    }
    Ok((Recipe::of_settings(given).map_err(hosted)?, kinds))
}
