//! Choosing the regularisation from the training rows alone.

use nrbm_core::class_rbm::{Optimiser, Settings};

use super::member::{self, Course, Member};
use super::{DEFAULT_HIDDEN, Task, merge, with_recipe};
use crate::Result;
use crate::fit::decision::threshold_rule;
use crate::fit::{Preset, Progress, Threshold};
use crate::model::Notes;
use crate::split::Split;

const MEMBERS: usize = 5;
const PAPER_EPOCHS: usize = 100;

/// Trained members, and what is known of them.
pub(super) struct Outcome {
    pub(super) members: Vec<Member>,
    /// The positions of the rows that the members' held-out logits are for, in their order.
    pub(super) held_out: Vec<u32>,
    pub(super) loss: Option<f64>,
    pub(super) interrupted: bool,
    course: Course,
}

impl Outcome {
    pub(super) fn logits(&self) -> Vec<f32> {
        self.members.iter().flat_map(|member| &member.held_out_logits).copied().collect()
    }

    pub(super) fn record(&self, notes: &mut Notes) {
        let Course { settings, epochs, .. } = self.course;
        let objective = match (settings.discriminative > 0.0, settings.generative > 0.0) {
            (true, true) => "hybrid",
            (true, false) => "discriminative",
            (false, _) => "generative",
        };
        notes
            .set("hidden", settings.hidden)
            .set("members", self.members.len())
            .set("objective", objective);
        notes
            .set("generative_weight", settings.generative)
            .set("epochs", epochs)
            .set("batch", settings.batch)
            .set("rate", settings.rate);
        notes
            .set(
                "optimiser",
                if settings.optimiser == Optimiser::Adam { "adam" } else { "nesterov" },
            )
            .set("momentum", settings.momentum);
        notes
            .set("decay", settings.decay)
            .set("l1", settings.l1)
            .set("alpha", settings.alpha)
            .set("sparsity", settings.sparsity);
        notes
            .set("sparsity_target", settings.sparsity_target)
            .set("gradient", if settings.centred { "centred" } else { "plain" })
            .set("seed", settings.seed);
    }
}

pub(super) fn run(task: Task<'_>) -> Result<Outcome> {
    let recipe = task.job.recipe;
    let everything =
        [Split { repeat: 0, train: (0..task.inputs.len() as u32).collect(), test: Vec::new() }];
    if recipe.preset == Preset::Paper {
        let course = Course {
            settings: with_recipe(Settings::paper(DEFAULT_HIDDEN), recipe),
            epochs: recipe.epochs.unwrap_or(PAPER_EPOCHS),
            anneal: false,
        };
        let _ = (threshold_rule(&task.job), Threshold::BestKappa);
        return attempt(task, course, &everything);
    }
    let mut base = with_recipe(Settings::new(DEFAULT_HIDDEN), recipe);
    let folds = task.labelled.folds(MEMBERS.min(base.hidden), base.seed);
    let folds = if folds.is_empty() { &everything[..] } else { &folds };
    let rows = task.inputs.len();
    let epochs = recipe.epochs.unwrap_or((400 * base.batch).div_ceil(rows).max(10));
    let mut best: Option<Outcome> = None;
    for (index, strength) in [30.0, 10.0, 3.0, 1.0, 0.3].into_iter().enumerate() {
        base.decay = recipe.decay.unwrap_or(strength / rows as f32);
        let outcome = attempt(task, Course { settings: base, epochs, anneal: true }, folds)?;
        task.job.observer.progress(Progress {
            unit: "trials",
            done: index + 1,
            total: 5,
            measure: None,
        });
        if best.as_ref().is_some_and(|best| best.loss <= outcome.loss) {
            break;
        }
        best = Some(outcome);
    }
    Ok(best.expect("there is a first trial"))
}

/// Trains a member on each fold. They share the course's hidden units.
fn attempt(task: Task<'_>, course: Course, folds: &[Split]) -> Result<Outcome> {
    let members = task.job.runtime.map(folds.iter().enumerate(), |(index, fold), runtime| {
        let mut own = course;
        own.settings.hidden = (course.settings.hidden + index) / folds.len();
        own.settings.seed = course.settings.seed.wrapping_add((index as u64) << 32);
        member::train(task, own, [&fold.train, &fold.test], runtime, &|| ())
    })?;
    let held_out: Vec<u32> = folds.iter().flat_map(|fold| &fold.test).copied().collect();
    let mut outcome = Outcome {
        members,
        held_out,
        loss: None,
        interrupted: task.job.observer.should_stop(),
        course,
    };
    outcome.loss = (!outcome.held_out.is_empty())
        .then(|| merge::best_temperature(task, &outcome.held_out, &outcome.logits()).1);
    Ok(outcome)
}
