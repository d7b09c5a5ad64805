//! Training the candidates, and keeping the one that does best on rows it never saw.

use std::ops::Range;
use std::sync::atomic::{AtomicUsize, Ordering};

use nrbm_core::class_rbm::Settings;
use nrbm_core::rbm::Arithmetic;

use super::candidates::{self, Candidates};
use super::member::{self, Course, Member};
use super::task::{Task, needs_held_out_rows};
use super::temperature::best_temperature;
use crate::base::{Result, usage};
use crate::dataset::split::Split;
use crate::fit::{Objective, Preset, Recipe};
use crate::model::Notes;

/// A lone member leaves out one row in this many.
const LONE_FOLDS: usize = 10;
/// Every candidate is trained on so many folds, and then the best few on the rest.
const HEAT_FOLDS: usize = 2;
const FINALISTS: usize = 2;

/// Trained members, and what is known of them.
pub(super) struct Ensemble {
    pub(super) members: Vec<Member>,
    /// Positions of rows, and their logits from the members that they were held out from.
    pub(super) held_out: Vec<u32>,
    pub(super) logits: Vec<f32>,
    pub(super) loss: Option<f64>,
    pub(super) interrupted: bool,
    course: Course,
}

pub(super) fn run(task: Task<'_>) -> Result<Ensemble> {
    let Candidates { mut courses, members } = candidates::of(task);
    if task.examples.spill.is_some() {
        return run_in_turn(task, &courses);
    }
    let Settings { hidden, seed, .. } = courses[0].settings;
    let is_paper = task.job.recipe.preset == Preset::Paper;
    let mut folds = match members.min(hidden) {
        _ if !needs_held_out_rows(&task.job) => Vec::new(),
        1 => task.labelled.folds(LONE_FOLDS, seed).into_iter().take(1).collect(),
        members => task.labelled.folds(members, seed),
    };
    if folds.is_empty() {
        courses = vec![courses[courses.len() / 2]];
    }
    // The paper's model is one machine trained on every row. Its folds only find a threshold.
    if folds.is_empty() || is_paper {
        let train = (0..task.examples.rows() as u32).collect();
        folds.push(Split { repeat: 0, train, test: Vec::new() });
    }
    // The folds of the first round, and the candidates that go on from it.
    let (ranking_folds, finalists) = match task.labelled.is_decisive(&folds[0]) {
        true => (1, 1),
        false => (HEAT_FOLDS.min(folds.len()), FINALISTS.min(courses.len())),
    };
    let epochs = || courses.iter().map(|course| course.epochs);
    let total = epochs().sum::<usize>() * ranking_folds
        + epochs().max().unwrap_or(0) * finalists * (folds.len() - ranking_folds);
    let search =
        Search { task, folds: &folds, shares_units: !is_paper, done: AtomicUsize::new(0), total };

    let trained = search.train(&courses, 0..ranking_folds)?;
    let begun = courses.iter().zip(trained).filter(|(_, members)| !members.is_empty());
    let mut ranked =
        Vec::from_iter(begun.map(|(&course, members)| search.ensemble(course, members)));
    ranked.sort_by(|a, b| a.loss.unwrap_or(0.0).total_cmp(&b.loss.unwrap_or(0.0)));
    ranked.truncate(finalists);
    if ranking_folds < folds.len() && !ranked[0].interrupted {
        let courses = Vec::from_iter(ranked.iter().map(|one| one.course));
        let rest = search.train(&courses, ranking_folds..folds.len())?;
        let finish = |(mut one, rest): (Ensemble, Vec<Member>)| {
            one.members.extend(rest);
            search.ensemble(one.course, one.members)
        };
        ranked = ranked.into_iter().zip(rest).map(finish).collect();
    }
    let mut best = ranked.into_iter().reduce(Ensemble::or_better).expect("there is a candidate");
    if is_paper {
        best.members.drain(..best.members.len() - 1);
    }
    Ok(Ensemble { interrupted: task.job.observer.should_stop(), ..best })
}

/// From a stream, each candidate is one member, and only one is trained at a time.
fn run_in_turn(task: Task<'_>, courses: &[Course]) -> Result<Ensemble> {
    if task.job.recipe.members.is_some_and(|members| members > 1) {
        return Err(usage!("a file read in blocks trains one member; leave out [members]"));
    }
    let test: Vec<u32> = (0..task.examples.at_hand.len() as u32).collect();
    let courses = if test.is_empty() { &courses[courses.len() / 2..][..1] } else { courses };
    let folds = [Split { repeat: 0, train: Vec::new(), test }];
    let total = courses.iter().map(|one| one.epochs).sum();
    let search =
        Search { task, folds: &folds, shares_units: false, done: AtomicUsize::new(0), total };
    let train = |course: Course| {
        search.train(&[course], 0..1).map(|mut members| search.ensemble(course, members.remove(0)))
    };
    let mut best = train(courses[0])?;
    for &course in courses[1..].iter().take_while(|_| !task.job.observer.should_stop()) {
        best = best.or_better(train(course)?);
    }
    Ok(Ensemble { interrupted: task.job.observer.should_stop(), ..best })
}

struct Search<'a> {
    task: Task<'a>,
    folds: &'a [Split],
    /// Whether a course's hidden units are divided among its members.
    shares_units: bool,
    /// Epochs, over all members.
    done: AtomicUsize,
    total: usize,
}

impl Search<'_> {
    /// For each course, a member for each of these folds. After a request to stop, only the first
    /// of all is still begun: untrained members would take time to judge, and dilute the others.
    fn train(&self, courses: &[Course], folds: Range<usize>) -> Result<Vec<Vec<Member>>> {
        let on_epoch = || {
            let done = self.done.fetch_add(1, Ordering::Relaxed) + 1;
            self.task.job.observer.count("epochs", done, self.total);
        };
        let jobs = courses.iter().flat_map(|&course| folds.clone().map(move |fold| (course, fold)));
        let members = self.task.job.runtime.map(jobs.enumerate(), |(index, job), runtime| {
            let (mut course, fold) = job;
            if index > 0 && self.task.job.observer.should_stop() {
                return Ok(None);
            }
            if self.shares_units {
                course.settings.hidden = (course.settings.hidden + fold) / self.folds.len();
            }
            course.settings.seed = course.settings.seed.wrapping_add((fold as u64) << 32);
            let Split { train, test, .. } = &self.folds[fold];
            member::train(self.task, course, [train, test], runtime, &on_epoch).map(Some)
        })?;
        let mut members = members.into_iter().map_while(|member| member).fuse();
        Ok(courses.iter().map(|_| members.by_ref().take(folds.len()).collect()).collect())
    }

    /// Judges the members of the first folds. A slope is fitted later, so the best one is assumed.
    fn ensemble(&self, course: Course, members: Vec<Member>) -> Ensemble {
        let held_out: Vec<u32> =
            self.folds[..members.len()].iter().flat_map(|fold| &fold.test).copied().collect();
        let logits: Vec<f32> =
            members.iter().flat_map(|member| &member.held_out_logits).copied().collect();
        let loss =
            (!held_out.is_empty()).then(|| best_temperature(self.task, &held_out, &logits).1);
        let interrupted = self.task.job.observer.should_stop();
        Ensemble { members, held_out, logits, loss, interrupted, course }
    }
}

impl Ensemble {
    /// The first of equals wins, which is the most regularised.
    fn or_better(self, next: Self) -> Self {
        if next.loss < self.loss { next } else { self }
    }

    pub(super) fn record(&self, notes: &mut Notes) {
        let Course { settings, epochs, .. } = self.course;
        let objective = match (settings.discriminative > 0.0, settings.generative > 0.0) {
            (true, true) => Objective::Hybrid,
            (true, false) => Objective::Discriminative,
            (false, _) => Objective::Generative,
        };
        let used = Recipe {
            hidden: Some(self.members.iter().map(|member| member.hidden_bias.len()).sum()),
            members: Some(self.members.len()),
            objective: Some(objective),
            generative_weight: Some(settings.generative),
            epochs: Some(epochs),
            arithmetic: Some(Arithmetic::F32),
            ..Recipe::of_class_rbm(&settings)
        };
        used.record(notes);
    }
}
