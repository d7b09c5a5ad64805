//! What to train, and how.

mod choices;
mod declarations;
mod field;
mod recorded;
mod setting;

pub use choices::{Bytes, ClassWeights, Numbers, Objective, Preset, Start};
use nrbm_core::{class_rbm, rbm};

use crate::base::{Error, Result, quote, usage};
use crate::metrics::Threshold;
use crate::model::{ModelKind, Notes};
use crate::table::Cell;
use declarations::SETTINGS;

pub use declarations::{Encoding, Recipe, Setting};
pub use field::Form;
pub(crate) use recorded::settings_of;

impl Recipe {
    /// A model of this kind, with every setting chosen from the data.
    pub fn new(kind: ModelKind) -> Self {
        Self { kind, ..Self::default() }
    }

    /// Gives a [`Setting`] by its name, as in `recipe.set("numbers", "bins")`.
    pub fn set<'a>(&mut self, name: &str, value: impl Into<Cell<'a>>) -> Result<()> {
        let unknown = || Error::usage(format!("there is no setting {}", quote(name)));
        Setting::find(name).ok_or_else(unknown)?.set(self, value.into())
    }

    /// A recipe of these settings, whose kind is still to be chosen.
    pub fn of_settings<'a>(
        settings: impl IntoIterator<Item = (&'a str, Cell<'a>)>,
    ) -> Result<Self> {
        let mut recipe = Self::default();
        for (name, value) in settings {
            let was_sensitivity =
                recipe.threshold.map(|rule| matches!(rule, Threshold::Sensitivity(_)));
            if was_sensitivity
                .is_some_and(|was| name == if was { "threshold" } else { "sensitivity" })
            {
                return Err(usage!(
                    "[threshold] and [sensitivity] both set the threshold; give only one of them"
                ));
            }
            recipe.set(name, value)?;
        }
        Ok(recipe)
    }

    /// As [`Recipe::for_kinds`], for one kind.
    pub fn for_kind(&self, kind: ModelKind) -> Result<Self> {
        Ok(self.for_kinds(&[kind])?.swap_remove(0))
    }

    /// Refuses a setting that is out of range, before any file is read.
    pub fn check(&self) -> Result<()> {
        Setting::all().try_for_each(|setting| setting.check(self))
    }

    /// This recipe, checked, for each kind. A setting that none of them uses is refused, not ignored.
    pub fn for_kinds(&self, kinds: &[ModelKind]) -> Result<Vec<Self>> {
        self.check()?;
        let recipes: Vec<Self> = kinds.iter().map(|&kind| Self { kind, ..self.clone() }).collect();
        let is_idle = |setting: &&Setting| recipes.iter().all(|recipe| !setting.is_used_by(recipe));
        let Some(idle) = self.given().find(is_idle) else { return Ok(recipes) };
        let names: Vec<&str> = kinds.iter().map(|kind| kind.name()).collect();
        Err(usage!("[{}] does not apply to {}", idle.key(), names.join(" or ")))
    }

    fn given(&self) -> impl Iterator<Item = &'static Setting> {
        Setting::all().filter(|setting| setting.get(self).is_some())
    }

    /// Writes the settings that it gives into a model's notes.
    pub(crate) fn record(&self, notes: &mut Notes) {
        notes
            .settings
            .extend(Setting::all().filter_map(|setting| Some((setting.key(), setting.get(self)?))));
    }
}

/// Copies the fields that a recipe shares with a trainer's settings, in either direction.
macro_rules! share {
    ($settings:ty, $apply:ident, $of:ident: $($field:ident),+) => {
        impl Recipe {
            pub(super) fn $apply(&self, mut settings: $settings) -> $settings {
                $(settings.$field = self.$field.unwrap_or(settings.$field);)+
                settings
            }

            pub(super) fn $of(settings: &$settings) -> Self {
                Self { $($field: Some(settings.$field),)+ ..Self::default() }
            }
        }
    };
}

share!(rbm::Settings, over_rbm, of_rbm: hidden, batch, rate, alpha, project, gibbs_steps, persistent,
    sample_visible, centred, momentum, decay, hidden_bias, seed, arithmetic);
share!(class_rbm::Settings, over_class_rbm, of_class_rbm: hidden, batch, rate, alpha, centred, momentum,
    decay, l1, dropout, sparsity, sparsity_target, optimiser, seed);
