//! An RBM's course of training: its settings, its length, and whether its rate falls.

use nrbm_core::rbm::{Arithmetic, Settings};

use super::{Examples, Preset, Recipe};
use crate::base::spread;
use crate::model::Notes;

pub(super) const DEFAULT_HIDDEN: usize = 100;
const PAPER_EPOCHS: usize = 100;
/// At a steady rate there are enough epochs for about this many steps, and at least so many.
const STEADY_STEPS: usize = 12_000;
const FEWEST_STEADY_EPOCHS: usize = 10;
/// Fewer rows than this train better in small batches.
const SMALL_SET: usize = 5_000;
/// Rows are grey, and not sparse or binary, when this share of their values lies well inside (0, 1).
const GREY_SHARE: f64 = 0.3;
/// The rows that this is judged on.
const SAMPLE: usize = 256;
const WIDE: usize = 4096;
pub(super) const MOMENTUM: f32 = 0.9;

/// What is left for a course to do.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Task {
    /// Every unit has its part, and a gentle rate keeps it.
    Refining,
    /// Some units have parts, or rough ones.
    Completing,
    /// The weights are random.
    Learning,
}

/// A trainer's settings, and how long it runs.
#[derive(Clone, Copy)]
pub(crate) struct Plan {
    pub(crate) settings: Settings,
    pub(crate) epochs: usize,
    /// Whether the rate falls in a straight line to zero, which removes the noise of small batches.
    pub(crate) falls: bool,
}

impl Plan {
    /// The recipe's settings, with the rest from its preset.
    pub(crate) fn new(recipe: &Recipe, examples: Examples<'_>, task: Task) -> Self {
        if recipe.preset == Preset::Paper {
            return Self::steady(Settings::paper(DEFAULT_HIDDEN), recipe, examples);
        }
        let (mut base, is_grey) = (Settings::new(DEFAULT_HIDDEN), is_grey(examples));
        if is_grey {
            (base.sample_visible, base.alpha) = (false, 1.0);
        }
        let is_small = examples.rows() < SMALL_SET;
        base.batch = if is_small { 20 } else { 100 };
        if !Self::is_short(recipe) {
            return Self::steady(base, recipe, examples);
        }
        let steps;
        (base.batch, base.rate, steps) = match task {
            // A step on wide rows is mostly the update of the weights, whatever the batch.
            Task::Refining if examples.width() > WIDE => (200, 0.08, 200),
            Task::Refining => (50, 0.02, 1000),
            _ if is_small => (20, 0.05, 3000),
            _ => (100, 0.14, 1800),
        };
        match task {
            Task::Refining if !is_grey => base.alpha = 0.03,
            Task::Learning => base.hidden_bias = -1.0,
            _ => {}
        }
        base.momentum = MOMENTUM;
        Self { falls: true, ..Self::of(base, recipe, examples, [steps, 1]) }
    }

    /// Whether a recipe leaves the rate free to fall. Persistent chains and the plain gradient need a
    /// longer and gentler course.
    pub(super) fn is_short(recipe: &Recipe) -> bool {
        recipe.preset == Preset::Auto
            && recipe.rate.or(recipe.momentum).is_none()
            && recipe.persistent != Some(true)
            && recipe.centred != Some(false)
    }

    /// The recipe's settings, with the rest from `base`, at a rate that does not fall.
    pub(crate) fn steady(base: Settings, recipe: &Recipe, examples: Examples<'_>) -> Self {
        let length = if recipe.preset == Preset::Paper {
            [0, PAPER_EPOCHS]
        } else {
            [STEADY_STEPS, FEWEST_STEADY_EPOCHS]
        };
        Self::of(base, recipe, examples, length)
    }

    fn of(
        mut base: Settings,
        recipe: &Recipe,
        examples: Examples<'_>,
        [steps, fewest_epochs]: [usize; 2],
    ) -> Self {
        base.arithmetic = Arithmetic::Int16;
        let mut settings = with_recipe(base, recipe);
        // A batch's memory is taken whether or not there are rows to fill it. Persistent chains are not rows.
        if !settings.persistent {
            settings.batch = settings.batch.min(examples.rows());
        }
        let usual =
            steps.div_ceil(examples.rows().div_ceil(settings.batch.max(1))).max(fewest_epochs);
        Self { settings, epochs: recipe.epochs.unwrap_or(usual), falls: false }
    }

    pub(crate) fn record(&self, notes: &mut Notes) {
        Recipe { epochs: Some(self.epochs), ..Recipe::of_rbm(&self.settings) }.record(notes);
        notes.course.falls_from = self.falls.then_some(0);
    }
}

fn is_grey(examples: Examples<'_>) -> bool {
    let inputs = examples.at_hand;
    let (sample, mut grey) = (spread(inputs.len(), SAMPLE), 0);
    for &position in &sample {
        inputs.for_each_nonzero(position as usize, |_, value| {
            grey += usize::from((0.05..0.95).contains(&value))
        });
    }
    grey as f64 > GREY_SHARE * (sample.len() * inputs.width()) as f64
}

pub(super) fn with_recipe(settings: Settings, recipe: &Recipe) -> Settings {
    let mut settings = recipe.over_rbm(settings);
    if recipe.kind.has_plain_machine() {
        (settings.alpha, settings.project) = (0.0, false);
    }
    settings
}

/// What is left of a falling `rate` after some of its `steps`.
pub(super) fn fallen(rate: f32, done: usize, steps: usize) -> f32 {
    (rate * (1.0 - done as f64 / steps as f64) as f32).max(f32::MIN_POSITIVE)
}
