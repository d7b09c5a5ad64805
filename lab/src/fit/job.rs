//! What every fit is given, how it is watched, and what it returns.

use super::Recipe;
use crate::base::{Error, ErrorKind, Message, Result, Runtime, message, usage};
use crate::dataset::Dataset;
use crate::model::Model;

/// How far a job has got.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Progress {
    /// What is being counted, such as `epochs` or `folds`.
    pub unit: &'static str,
    /// How many are done.
    pub done: usize,
    /// The most that there will be.
    pub total: usize,
    /// The name and latest value of a measure of fit.
    pub measure: Option<(&'static str, f64)>,
}

/// Watches a job, and can stop it. Calls may come from any of the job's threads.
pub trait Observer: Sync {
    /// Called as the job advances.
    fn progress(&self, _progress: Progress) {}

    /// Called when a fit begins to learn, perhaps more than once. Until then, stopping it loses nothing.
    fn learning(&self) {}

    /// Asked often. A fit then returns what it has so far, and other jobs fail as cancelled.
    fn should_stop(&self) -> bool {
        false
    }

    /// Asked after each epoch of an RBM: whether to be given a checkpoint.
    fn wants_checkpoint(&self, _epoch: usize) -> bool {
        false
    }

    /// Receives a checkpoint. An error ends the fit.
    fn checkpoint(&self, _model: &Model) -> Result<()> {
        Ok(())
    }
}

/// Watches nothing.
impl Observer for () {}

impl dyn Observer + '_ {
    /// Reports progress that has no measure of fit.
    pub(crate) fn count(&self, unit: &'static str, done: usize, total: usize) {
        self.progress(Progress { unit, done, total, measure: None });
    }

    /// Fails as cancelled if it has asked to stop.
    pub(crate) fn go_on(&self) -> Result<()> {
        if self.should_stop() { Err(cancelled()) } else { Ok(()) }
    }
}

/// Passes on only the request to stop, for fits that are parts of a larger job.
pub(crate) struct Quiet<'a>(pub(crate) &'a dyn Observer);

impl Observer for Quiet<'_> {
    fn should_stop(&self) -> bool {
        self.0.should_stop()
    }
}

/// The result of a fit.
#[derive(Debug)]
#[non_exhaustive]
pub struct Fit {
    /// The model.
    pub model: Model,
    /// Whether the observer stopped the fit early. The model is still usable.
    pub interrupted: bool,
    /// The name and final value of a measure of fit.
    pub measure: Option<(&'static str, f64)>,
    /// What the user should know.
    pub warnings: Vec<Message>,
    /// What the recipe's limit on bytes came to, if it has one.
    pub shrinking: Option<Shrinking>,
}

/// What a limit on bytes came to, and what it cost.
#[derive(Clone, Copy, Debug)]
pub struct Shrinking {
    /// The size of the model's plain C tables.
    pub table_bytes: usize,
    /// Their size without the limit.
    pub unlimited_table_bytes: usize,
    /// The cross-validated AUC of the chosen settings, then of those without the limit. For more than
    /// two classes it is the mean over classes. It is `None` if nothing was given up, or nothing
    /// could be held out.
    pub held_out_aucs: Option<[f64; 2]>,
}

impl Fit {
    pub(crate) fn new(
        model: Model,
        interrupted: bool,
        measure: Option<(&'static str, f64)>,
        warnings: Vec<Message>,
    ) -> Self {
        Self { model, interrupted, measure, warnings, shrinking: None }
    }

    /// The model and what its user should know, or an error if the fit did not finish.
    pub fn with_warnings(mut self) -> Result<(Model, Vec<Message>)> {
        let messages = std::mem::take(&mut self.warnings);
        Ok((self.finished()?, messages))
    }

    /// The model, or an error if the fit did not finish.
    pub fn finished(self) -> Result<Model> {
        if self.interrupted { Err(cancelled()) } else { Ok(self.model) }
    }
}

fn cancelled() -> Error {
    Error::new(ErrorKind::Cancelled, "stopped before the end")
}

/// What every learner is given.
#[derive(Clone, Copy)]
pub(crate) struct Job<'a> {
    pub(crate) data: &'a Dataset,
    pub(crate) rows: &'a [u32],
    pub(crate) recipe: &'a Recipe,
    pub(crate) runtime: &'a Runtime,
    pub(crate) observer: &'a dyn Observer,
}

impl<'a> Job<'a> {
    /// Refuses a setting that is out of range, and rows that the data does not have.
    pub(crate) fn new(
        data: &'a Dataset,
        rows: &'a [u32],
        recipe: &'a Recipe,
        runtime: &'a Runtime,
        observer: &'a dyn Observer,
    ) -> Result<Self> {
        recipe.check()?;
        data.check_rows(rows)?;
        if data.weights().0.is_some() && !recipe.kind.is_classifier() {
            return Err(usage!("{} takes no row weights; they are for classifiers", recipe.kind));
        }
        if data.times().is_some() && !recipe.kind.is_classifier() {
            return Err(usage!(
                "{} takes no [time]; use [model classrbm], lasso or net",
                recipe.kind
            ));
        }
        if rows.is_empty() {
            return Err(Error::input("there are no rows to train on").in_file(data.name()));
        }
        Ok(Self { data, rows, recipe, runtime, observer })
    }

    pub(crate) fn seed(&self) -> u64 {
        self.recipe.seed.unwrap_or(0)
    }
}

/// Words a failed step, naming the epoch if training diverged.
pub(crate) fn step_error(error: nrbm_core::Error, epoch: usize, rate: f32) -> Error {
    match error {
        nrbm_core::Error::Diverged => {
            let rate = format!("{rate:?}");
            let advice =
                message!("training diverged in epoch {}; try a [rate] below {}", epoch + 1, rate);
            Error::of(ErrorKind::Diverged, advice)
        }
        other => other.into(),
    }
}
