//! The settings that a model was last trained with.

use nrbm_core::{Classifier, Representation};
use serde_json::{Map, Value};

use super::Recipe;
use crate::model::{Model, Notes};

/// Training step by step, as from C, records its settings only in each learner's history. So they
/// correct those in the model's notes, or stand in for them if there are none.
pub(crate) fn settings_of(model: &Model) -> Map<String, Value> {
    let mut notes = Notes { settings: model.settings().clone(), ..Notes::default() };
    match model.pipeline().representation() {
        Some(Representation::Rbm(rbm)) => {
            rbm.settings().inspect(|settings| Recipe::of_rbm(settings).record(&mut notes));
        }
        Some(Representation::Nmf(nmf)) => {
            if let Some(settings) = nmf.settings() {
                notes.set("hidden", settings.factors).set("seed", settings.seed);
                notes.set("tolerance", settings.tolerance);
            }
        }
        None => {}
    }
    match model.pipeline().classifier() {
        Some(Classifier::ClassRbm(classifier)) => {
            if let Some(settings) = classifier.settings() {
                Recipe::of_class_rbm(&settings).record(&mut notes);
                notes.set("discriminative_weight", settings.discriminative);
                notes.set("generative_weight", settings.generative);
            }
        }
        Some(Classifier::Linear(linear)) => {
            if let Some(settings) = linear.settings() {
                notes.set("beta", settings.beta).set("ridge", settings.ridge);
                notes.set("tolerance", settings.tolerance);
            }
        }
        None => {}
    }
    notes
        .settings
        .retain(|key, _| model.settings().is_empty() || model.settings().contains_key(key));
    notes.settings
}
