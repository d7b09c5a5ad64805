//! The declared settings and roles, from which Python makes its keywords.

use nrbm::dataset::Role;
use nrbm::fit::Setting;
use nrbm::{ModelKind, Recipe, Result};
use pyo3::prelude::*;

use crate::messages::raise;

/// Settings by name, each written as on the command line.
pub(crate) type Given = Vec<(String, String)>;

/// The key and the help of each setting that this kind of model takes, or that any does.
#[pyfunction]
pub(crate) fn declared_settings(kind: Option<&str>) -> PyResult<Vec<(String, String)>> {
    let kind = kind.map(str::parse::<ModelKind>).transpose().map_err(raise)?;
    let taken = Setting::all().filter(|setting| kind.is_none_or(|kind| setting.applies_to(kind)));
    let help = |setting: &Setting| {
        format!("{} Values: {}. Default: {}.", setting.help, setting.accepts(), setting.default)
    };
    Ok(taken.map(|setting| (setting.key(), help(setting))).collect())
}

/// Each role's name, the form of its value, its help, and whether it is about the labels.
#[pyfunction]
pub(crate) fn declared_roles() -> Vec<(String, String, &'static str, bool)> {
    let describe = |role: &Role| {
        (role.name.replace('-', "_"), format!("{:?}", role.form), role.help, role.is_of_labels)
    };
    Role::all().iter().map(describe).collect()
}

/// A recipe whose kind is still to be chosen.
pub(crate) fn settings(given: &Given) -> Result<Recipe> {
    Recipe::of_settings(given.iter().map(|(name, value)| (&**name, value.into())))
}

pub(crate) fn recipe(kind: &str, given: &Given) -> Result<Recipe> {
    settings(given)?.for_kind(kind.parse()?)
}

pub(crate) fn kinds(names: &[String]) -> Result<Vec<ModelKind>> {
    names.iter().map(|name| name.parse()).collect()
}
