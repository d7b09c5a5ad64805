//! A study as numbered jobs.
//!
//! Each pipeline has three rounds: all the training rows with their real labels, then a beta for
//! each shuffle, then the bootstraps. Every job draws its randomness from the seed and its own place.

use std::ops::Range;
use std::sync::atomic::{AtomicUsize, Ordering};

use serde::{Deserialize, Serialize};

use super::member::{Candidate, Member, Whole};
use super::{Stability, Study};
use crate::base::{Result, Runtime, usage};
use crate::fit::{Job, Observer, Quiet, Recipe};

/// The shuffles whose betas one job chooses.
const SHUFFLES_IN_A_JOB: usize = 10;

/// What one job of a [`Study`] found. It only means something to a study with the same arguments,
/// in the same release. It can hold a score for each training row.
#[derive(Serialize, Deserialize)]
pub struct JobResult {
    job: usize,
    found: Found,
}

#[derive(Serialize, Deserialize)]
enum Found {
    Whole(Whole),
    Betas(Vec<f32>),
    Member(Member),
}

impl Study<'_> {
    /// The jobs that each pipeline has in each round.
    fn round_sizes(&self) -> [usize; 3] {
        [1, self.options.shuffles.div_ceil(SHUFFLES_IN_A_JOB), self.options.bootstraps]
    }

    /// The number of jobs.
    pub fn jobs(&self) -> usize {
        self.options.models.len() * self.round_sizes().iter().sum::<usize>()
    }

    /// The jobs' numbers, in rounds. A job makes use only of outcomes from earlier rounds.
    pub fn rounds(&self) -> Vec<Range<usize>> {
        let last = self.options.models.len() - 1;
        (0..3).map(|round| self.jobs_of(0, round).start..self.jobs_of(last, round).end).collect()
    }

    fn jobs_of(&self, pipeline: usize, round: usize) -> Range<usize> {
        let sizes = self.round_sizes();
        let first = self.options.models.len() * sizes[..round].iter().sum::<usize>();
        first + pipeline * sizes[round]..first + (pipeline + 1) * sizes[round]
    }

    /// Does some work with one pipeline's recipe and rows.
    fn within<T>(
        &self,
        pipeline: usize,
        runtime: &Runtime,
        observer: &dyn Observer,
        work: impl FnOnce(&Candidate<'_>) -> Result<T>,
    ) -> Result<T> {
        let recipe = &Recipe { kind: self.options.models[pipeline], ..self.recipe.clone() };
        let (rows, encoded) = (&self.labellings[0].rows, self.encoded(recipe.kind));
        let job = Job { data: self.data, rows, recipe, runtime, observer: &Quiet(observer) };
        let done = work(&Candidate { study: self, job, encoded, inputs: encoded.inputs.rows()? })?;
        // A fit that was stopped returns what it has so far.
        observer.go_on().map(|()| done)
    }

    /// Runs one job. Whatever it needs and `earlier` lacks, it works out again, so the outcome is
    /// the same even if that is empty. Giving it the earlier rounds' outcomes only saves time.
    pub fn run(
        &self,
        job: usize,
        earlier: &[JobResult],
        runtime: &Runtime,
        observer: &dyn Observer,
    ) -> Result<JobResult> {
        let mut places =
            (0..self.options.models.len()).flat_map(|at| [0, 1, 2].map(|round| (at, round)));
        let (pipeline, round) = places
            .find(|&(at, round)| self.jobs_of(at, round).contains(&job))
            .ok_or_else(|| usage!("there is no job {} among the study's {}", job, self.jobs()))?;
        let (index, mut redone) = (job - self.jobs_of(pipeline, round).start, Vec::new());
        let needed = || (0..round).flat_map(|before| self.jobs_of(pipeline, before));
        for lacking in needed().filter(|&job| find(earlier, job).is_none()) {
            let has_whole = find(earlier, self.jobs_of(pipeline, 0).start).is_some();
            let outcome =
                self.run(lacking, if has_whole { earlier } else { &redone }, runtime, observer)?;
            redone.push(outcome);
        }
        let needed: Vec<&Found> =
            needed().filter_map(|job| find(earlier, job).or_else(|| find(&redone, job))).collect();
        let found = self.within(pipeline, runtime, observer, |pipeline| match needed[..] {
            [] => pipeline.whole().map(Found::Whole),
            [Found::Whole(whole)] => {
                let first = 1 + index * SHUFFLES_IN_A_JOB;
                let last = self.labellings.len().min(first + SHUFFLES_IN_A_JOB);
                pipeline.betas(whole, first..last).map(Found::Betas)
            }
            _ => {
                let betas: Vec<f32> =
                    needed.iter().flat_map(|found| found.betas()).copied().collect();
                if betas.len() != self.labellings.len() {
                    return Err(usage!("the earlier outcomes are those of another study"));
                }
                pipeline.member(index, &betas).map(Found::Member)
            }
        })?;
        Ok(JobResult { job, found })
    }

    /// Puts together the outcomes of all the jobs, which may come in any order.
    pub fn finish(
        &self,
        outcomes: &[JobResult],
        runtime: &Runtime,
        observer: &dyn Observer,
    ) -> Result<Stability> {
        let summary = |pipeline| self.summary(pipeline, outcomes, runtime, observer);
        self.conclude((0..self.options.models.len()).map(summary).collect::<Result<_>>()?)
    }

    fn summary(
        &self,
        pipeline: usize,
        outcomes: &[JobResult],
        runtime: &Runtime,
        observer: &dyn Observer,
    ) -> Result<super::summary::Findings> {
        let lacking =
            |job| usage!("the outcome of job {} is missing, or is that of another study", job);
        let first = self.jobs_of(pipeline, 0).start;
        let Some(Found::Whole(whole)) = find(outcomes, first) else { return Err(lacking(first)) };
        self.within(pipeline, runtime, observer, |own| {
            let member = |job| match find(outcomes, job) {
                Some(Found::Member(member)) if member.is_of(own) => Ok(member),
                _ => Err(lacking(job)),
            };
            let members = self.jobs_of(pipeline, 2).map(member).collect::<Result<Vec<_>>>()?;
            own.summarise(whole, &members)
        })
    }

    /// Runs every job here. The early rounds have few jobs, so all the pipelines share them. The
    /// bootstraps go a pipeline at a time, so that only its outcomes are in memory.
    pub(super) fn run_all(&self, runtime: &Runtime, observer: &dyn Observer) -> Result<Stability> {
        let done = AtomicUsize::new(0);
        let advance = || observer.count("fits", done.fetch_add(1, Ordering::Relaxed), self.jobs());
        advance();
        let add = |jobs: Range<usize>, outcomes: &mut Vec<JobResult>| {
            // The slowest pipelines are listed last, and are best begun first.
            let found = runtime.map(jobs.rev(), |job, runtime| {
                self.run(job, outcomes, runtime, observer).inspect(|_| advance())
            });
            found.map(|found| outcomes.extend(found))
        };
        let mut outcomes = Vec::new();
        self.rounds().into_iter().take(2).try_for_each(|jobs| add(jobs, &mut outcomes))?;
        let early = outcomes.len();
        let summary = |pipeline: usize| {
            outcomes.truncate(early);
            add(self.jobs_of(pipeline, 2), &mut outcomes)?;
            self.summary(pipeline, &outcomes, runtime, observer)
        };
        self.conclude((0..self.options.models.len()).map(summary).collect::<Result<_>>()?)
    }
}

impl Found {
    fn betas(&self) -> &[f32] {
        match self {
            Self::Whole(whole) => std::slice::from_ref(&whole.beta),
            Self::Betas(betas) => betas,
            Self::Member(_) => &[],
        }
    }
}

fn find(outcomes: &[JobResult], job: usize) -> Option<&Found> {
    outcomes.iter().find(|outcome| outcome.job == job).map(|outcome| &outcome.found)
}
