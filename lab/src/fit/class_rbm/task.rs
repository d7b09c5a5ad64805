//! What every member of a classification RBM learns from, and how the recipe shapes its objective.

use nrbm_core::class_rbm::Settings;
use nrbm_core::encode::Direction;

use crate::fit::decision::{Labelled, threshold_rule};
use crate::fit::{Examples, Job, Objective, Preset, Recipe};
use crate::metrics::Threshold;

/// The weight of the generative term in the hybrid objective.
const HYBRID_WEIGHT: f32 = 0.03;

/// What the members learn from.
#[derive(Clone, Copy)]
pub(super) struct Task<'a> {
    pub(super) job: Job<'a>,
    pub(super) examples: Examples<'a>,
    /// The rows at hand.
    pub(super) labelled: &'a Labelled<'a>,
    pub(super) means: &'a [f32],
    /// What each class's row weights are multiplied by. It shifts the logits, and is taken out again.
    pub(super) class_weights: &'a [f32],
    /// What each class then weighs in all.
    pub(super) class_shares: &'a [f32],
    /// The inputs that class 1's probability must follow one way.
    pub(super) directions: &'a [(usize, Direction)],
    /// Whether the inputs are a matrix, such as pixels, and not the encoded columns of a table.
    pub(super) is_matrix: bool,
    pub(super) is_picture: bool,
}

pub(crate) fn with_recipe(settings: Settings, recipe: &Recipe) -> Settings {
    let mut settings = recipe.over_class_rbm(settings);
    (settings.discriminative, settings.generative) =
        match (recipe.objective, recipe.generative_weight) {
            (Some(Objective::Generative), _) => (0.0, 1.0),
            (Some(Objective::Discriminative), _) | (None, None) => (1.0, 0.0),
            (_, weight) => (1.0, weight.unwrap_or(HYBRID_WEIGHT)),
        };
    settings
}

/// The paper's model has nothing to choose or calibrate, so only a threshold can need held-out rows.
pub(super) fn needs_held_out_rows(job: &Job<'_>) -> bool {
    job.recipe.preset != Preset::Paper || !matches!(threshold_rule(job), Threshold::Fixed(_))
}
