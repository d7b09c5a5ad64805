//! The settings that a model was trained with, when only its learners recorded them.

use nrbm_core::{Classifier, Representation};
use serde_json::{Map, Value};

use super::Recipe;
use crate::model::{Model, Notes};

/// Those in the model's notes. A model that was trained step by step, as from C, has no notes, so
/// they are then read from each learner's history.
pub(crate) fn settings_of(model: &Model) -> Map<String, Value> {
    if !model.settings().is_empty() {
        return model.settings().clone();
    }
    let mut notes = Notes::default();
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
    notes.settings
}
