//! What front ends do with a setting: find it, describe it, and store and check its value.

use serde_json::Value;

use super::field::{Form, set_sensitivity, shown};
use super::{Recipe, SETTINGS};
use crate::base::{Error, Result, quote};
use crate::fit::Setting;
use crate::metrics::Threshold;
use crate::model::ModelKind;
use crate::table::Cell;

impl Setting {
    /// Every setting, in the order of the docs.
    pub fn all() -> impl Iterator<Item = &'static Self> {
        SETTINGS.iter().copied().flatten()
    }

    /// The setting with this name or alias, whether it has hyphens or underscores.
    pub fn find(name: &str) -> Option<&'static Self> {
        let name = name.replace('_', "-");
        Self::all().find(|setting| setting.name == name || setting.aliases.contains(&&*name))
    }

    /// Its name in JSON, C and messages.
    pub fn key(&self) -> String {
        self.name.replace('-', "_")
    }

    /// What its value looks like.
    pub fn form(&self) -> Form {
        self.form.unwrap_or_else(|| (self.field)(&Recipe::default()).form())
    }

    /// The values that it takes, in words.
    pub fn accepts(&self) -> String {
        match (self.form(), self.range) {
            (Form::Choice(names), _) => format!("one of {}", names.join(", ")),
            (Form::Count, Some((words, _))) => format!("a whole number {words}"),
            (_, Some((words, _))) => words.to_owned(),
            (Form::Count, None) => "a whole number".to_owned(),
            (Form::Switch, None) => "off or on".to_owned(),
            (_, None) => "a text".to_owned(),
        }
    }

    /// Whether a model of this kind uses it.
    pub fn applies_to(&self, kind: ModelKind) -> bool {
        self.is_used_by(&Recipe::new(kind))
    }

    pub(super) fn is_used_by(&self, recipe: &Recipe) -> bool {
        (self.learners)(recipe)
    }

    /// Stores a value in a recipe. [`Recipe::check`] later refuses one that is out of range.
    pub fn set(&self, recipe: &mut Recipe, value: Cell<'_>) -> Result<()> {
        let position = match self.form() {
            Form::Choice(names) => names.iter().position(|&name| name == value.text()),
            _ => None,
        };
        let stored = match self.name {
            "sensitivity" => set_sensitivity(&mut recipe.threshold, value),
            _ => (self.field_mut)(recipe).set(position.map_or(value, Cell::from)),
        };
        stored.ok_or_else(|| self.refusal(&quote(&value.to_string()), &self.accepts()))
    }

    /// Its value in a recipe, if it was given.
    pub fn get(&self, recipe: &Recipe) -> Option<Value> {
        if self.name == "sensitivity" {
            let Some(Threshold::Sensitivity(share)) = recipe.threshold else { return None };
            return Some(shown(share));
        }
        let value = (self.field)(recipe).get()?;
        let Form::Choice(names) = self.form() else { return Some(value) };
        Some(names[value.as_u64().or(value.as_bool().map(u64::from))? as usize].into())
    }

    pub(super) fn check(&self, recipe: &Recipe) -> Result<()> {
        let (Some(value), Some((words, holds))) = (self.get(recipe), self.range) else {
            return Ok(());
        };
        match value.as_f64().or_else(|| value.as_str()?.parse().ok()) {
            Some(number) if !(number.is_finite() && holds(number)) => {
                Err(self.refusal(value.to_string().trim_matches('"'), words))
            }
            _ => Ok(()),
        }
    }

    fn refusal(&self, value: &str, accepted: &str) -> Error {
        Error::usage(format!("{} is {value}, but must be {accepted}", self.key()))
    }
}
