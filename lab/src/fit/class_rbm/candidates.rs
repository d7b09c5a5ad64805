//! The settings worth trying on a data set.

use nrbm_core::class_rbm::Settings;

use super::member::Course;
use super::task::{Task, with_recipe};
use crate::fit::{Preset, Recipe};

/// Each member then has 16 units, which fill a register.
const HIDDEN: usize = 80;
const MEMBERS: usize = 5;
const PAPER_HIDDEN: usize = 100;
const PAPER_EPOCHS: usize = 100;

/// One strength of regularisation. Penalties are divided by the root of the number of rows.
struct Penalty {
    decay: f32,
    l1: f32,
    dropout: f32,
    rate: f32,
    /// The fewest steps. Weaker penalties take longer to settle.
    steps: usize,
    /// The passes over a table of up to `LONG_TABLE` rows.
    epochs: usize,
}

/// Longer tables need fewer passes.
const LONG_TABLE: usize = 30_000;

/// From so many rows, fewer and larger steps lose little, and two of the candidates are enough.
const VERY_LONG_TABLE: usize = 60_000;

/// From a smooth, nearly additive model, which suits small or noisy tables, to sharp interactions
/// among a few inputs. All are tried, because the loss is flat until an interaction can be afforded.
const TABLE_PENALTIES: [Penalty; 5] = [
    Penalty { decay: 0.2, l1: 0.0, dropout: 0.0, rate: 0.02, steps: 150, epochs: 10 },
    Penalty { decay: 0.04, l1: 0.0, dropout: 0.0, rate: 0.03, steps: 200, epochs: 10 },
    Penalty { decay: 0.005, l1: 0.005, dropout: 0.0, rate: 0.05, steps: 300, epochs: 20 },
    Penalty { decay: 0.001, l1: 0.002, dropout: 0.0, rate: 0.1, steps: 300, epochs: 20 },
    Penalty { decay: 0.0002, l1: 0.0005, dropout: 0.0, rate: 0.1, steps: 300, epochs: 20 },
];

/// A matrix with this many rows, such as images, is better served by one large machine.
const LARGE_MATRIX: usize = 10_000;
/// Dropout serves the discriminative objective. The generative term does better without it.
const MATRIX_PENALTIES: [Penalty; 2] = [
    Penalty { decay: 0.001, l1: 0.0, dropout: 0.25, rate: 0.027, steps: 0, epochs: 30 },
    Penalty { decay: 0.0022, l1: 0.0, dropout: 0.0, rate: 0.033, steps: 0, epochs: 30 },
];
const MATRIX_HIDDEN: usize = 500;

/// Adam moves every weight by about the rate, so a unit's input moves with the spread of all the
/// inputs together. Above this total variance, rates and first weights shrink to match.
const USUAL_VARIANCE: f32 = 40.0;

/// The candidates, and the number of members that each has.
pub(super) struct Candidates {
    /// Each has the hidden units of all its members together.
    pub(super) courses: Vec<Course>,
    pub(super) members: usize,
}

pub(super) fn is_very_long(recipe: &Recipe, rows: usize) -> bool {
    rows >= VERY_LONG_TABLE && recipe.preset == Preset::Auto
}

pub(super) fn of(task: Task<'_>) -> Candidates {
    let variance = task.means.iter().map(|mean| mean * (1.0 - mean)).sum();
    let shape = [task.examples.rows(), task.class_weights.len()];
    let (recipe, rows) = (task.job.recipe, task.examples.rows());
    let mut candidates = suited_to(recipe, shape, task.is_matrix, variance);
    // Pictures gain from dropout, so it needs no trial.
    if task.is_picture && rows >= LARGE_MATRIX {
        candidates.courses.truncate(1);
    }
    // A file read in blocks trains one member. It has no others to average its noise away, so its
    // training is not shortened.
    let has_members = !task.is_matrix && task.examples.spill.is_none();
    if has_members && is_very_long(recipe, rows) {
        candidates.members = recipe.members.unwrap_or(MEMBERS - 1);
        for course in &mut candidates.courses {
            course.settings.batch = recipe.batch.unwrap_or(2 * course.settings.batch);
            course.settings.hidden =
                recipe.hidden.unwrap_or(course.settings.hidden / MEMBERS * (MEMBERS - 1));
            course.epochs = recipe.epochs.unwrap_or(course.epochs.div_ceil(2));
        }
        if let [_, smooth, _, sharp, _] = candidates.courses[..] {
            candidates.courses = vec![smooth, sharp];
        }
    }
    candidates
}

/// `variance` is that of all the inputs together.
pub(super) fn suited_to(
    recipe: &Recipe,
    [rows, classes]: [usize; 2],
    is_matrix: bool,
    variance: f32,
) -> Candidates {
    if recipe.preset == Preset::Paper {
        let settings = with_recipe(Settings::paper(PAPER_HIDDEN), recipe);
        let course =
            Course { settings, epochs: recipe.epochs.unwrap_or(PAPER_EPOCHS), anneal: false };
        return Candidates { courses: vec![course], members: MEMBERS };
    }
    let is_large_matrix = is_matrix && rows >= LARGE_MATRIX;
    let (penalties, hidden, members, shortening) = if is_large_matrix {
        // Modelling the inputs as well as the label takes more units.
        let is_generative = with_recipe(Settings::new(1), recipe).generative > 0.0;
        let hidden = if is_generative { 2 * MATRIX_HIDDEN } else { MATRIX_HIDDEN };
        (&MATRIX_PENALTIES[usize::from(is_generative)..], hidden, 1, 1.0)
    } else {
        // Each class needs units of its own.
        (
            &TABLE_PENALTIES[..],
            HIDDEN * classes.div_ceil(3).min(6),
            MEMBERS,
            (LONG_TABLE as f32 / rows as f32).clamp(0.4, 1.0),
        )
    };
    // A penalty that the user gives is not searched for.
    let given = recipe.decay.is_some() || recipe.l1.is_some();
    let penalties = if given { &penalties[penalties.len() / 2..][..1] } else { penalties };
    let strength = if given { 0.0 } else { 1.0 / libm::sqrtf(rows as f32) };
    let caution = libm::sqrtf(USUAL_VARIANCE / variance.max(USUAL_VARIANCE));

    let course = |penalty: &Penalty| {
        let mut settings = Settings::new(hidden);
        settings.batch = (rows / 20).clamp(16, 128);
        (settings.centred, settings.dropout) = (!is_large_matrix, penalty.dropout);
        settings.initial_weight *= caution;
        (settings.decay, settings.l1, settings.rate) =
            (penalty.decay * strength, penalty.l1 * strength, penalty.rate * caution);
        let settings = with_recipe(settings, recipe);
        let enough = penalty.steps.div_ceil(rows.div_ceil(settings.batch));
        let usual = (penalty.epochs as f32 * shortening) as usize;
        Course { settings, epochs: recipe.epochs.unwrap_or(enough.max(usual)), anneal: true }
    };
    Candidates {
        courses: penalties.iter().map(course).collect(),
        members: recipe.members.unwrap_or(members),
    }
}
