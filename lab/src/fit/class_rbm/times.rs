//! A classification RBM for the time to an event. Each cause has members of its own, whose log-odds are its log hazard.

use nrbm_core::encode::Direction;
use nrbm_core::hazards::Hazards;

use super::member::{self, Member};
use super::merge::{Calibration, join};
use super::search::{self, Ensemble};
use super::task::Task;
use crate::base::Result;
use crate::fit::baseline::{self, Baseline, CAUSES};
use crate::fit::{Job, Recipe};
use crate::metrics::cox::Slope;

/// What competes with the event matters less to its risk, and gets a smaller machine: so many members of so many units.
const COMPETING: [usize; 2] = [3, 16];

/// The members of both causes, their baseline, and the risk of each held-out row.
pub(super) fn run<'s>(
    task: Task<'_>,
    mut baseline: Baseline<'_>,
    storage: &'s mut Vec<u32>,
) -> Result<(Ensemble, Hazards<'s>, Vec<f32>)> {
    let given = task.job.recipe;
    let competing = task.labelled.competing().filter(|_| given.hidden != Some(1));
    let shared = given.hidden.filter(|_| competing.is_some()).map(|units| (units / 3).max(1));
    let recipe =
        &Recipe { hidden: given.hidden.map(|units| units - shared.unwrap_or(0)), ..given.clone() };
    let mut all = vec![(task, search::run(Task { job: Job { recipe, ..task.job }, ..task })?)];

    // The risk follows a direction only if what competes moves the other way.
    let opposite = |&(input, own): &(usize, Direction)| {
        (
            input,
            if own == Direction::Increasing {
                Direction::Decreasing
            } else {
                Direction::Increasing
            },
        )
    };
    let directions = &Vec::from_iter(task.directions.iter().map(opposite));
    let members = Some(given.members.map_or(COMPETING[0], |members| members.min(COMPETING[0])));
    let recipe = &Recipe {
        hidden: Some(shared.unwrap_or(COMPETING[0] * COMPETING[1])),
        members,
        ..given.clone()
    };
    if let Some(labelled) = &competing {
        let task = Task { job: Job { recipe, ..task.job }, labelled, directions, ..task };
        all.push((task, search::run(task)?));
    }

    let (members, mut scores) =
        (all.iter().map(|own| own.1.members.len()).sum::<usize>(), Vec::new());
    for ((task, ensemble), cause) in all.iter().zip(CAUSES) {
        let mut own = held_out_scores(*task, ensemble)?;
        let timeline =
            task.labelled.timeline(&ensemble.held_out).filter(|_| !ensemble.held_out.is_empty());
        let slope = timeline
            .map_or(Slope::ONE, |(timeline, _)| baseline.slope(cause, &timeline, &own, true));
        // The joined machine gives the mean over the members of both causes.
        let shrunk = ensemble.members.len() as f64 / members as f64;
        baseline.fit(cause, &own, slope, shrunk);
        own.iter_mut().for_each(|score| *score *= shrunk as f32);
        scores.push(own);
    }
    let (hazards, (_, mut ensemble)) = (baseline.pack(storage)?, all.remove(0));
    if let Some((_, other)) = all.pop() {
        ensemble.members.iter_mut().for_each(|member| member.add_neutral_class(2));
        ensemble.members.extend(other.members.into_iter().map(|mut member| {
            member.add_neutral_class(1);
            member
        }));
        ensemble.interrupted |= other.interrupted;
    }
    let risks = baseline::risks(&hazards, task.job.runtime.kernel(), &scores, &ensemble.held_out);
    Ok((ensemble, hazards, risks))
}

/// Each row's score from the member that never saw it, or if there is none, from all of them.
fn held_out_scores(task: Task<'_>, ensemble: &Ensemble) -> Result<Vec<f32>> {
    let (mut storage, mut others) = (Vec::new(), task.labelled.positions());
    if ensemble.held_out.len() == others.len() {
        others.clear();
    }
    let joined = join(&ensemble.members, &Calibration::none(2), &mut storage)?;
    let mut scores = member::scores(task, &joined, &others, task.job.runtime)?;
    for (&at, logits) in ensemble.held_out.iter().zip(ensemble.logits.chunks_exact(2)) {
        scores[at as usize] = logits[1] - logits[0];
    }
    Ok(scores)
}

impl Member {
    /// Adds a class, at this position, whose logit is that of class 0.
    fn add_neutral_class(&mut self, class: usize) {
        let units = self.hidden_bias.len();
        let first = self.class_weights[..units].to_vec();
        self.class_weights.splice(class * units..class * units, first);
        self.class_bias.insert(class, self.class_bias[0]);
    }
}
