//! Fitting to a file that is larger than memory.

use super::Stream;
use super::spill::ROW_BYTES;
use crate::base::{Budget, Needs, Result, Runtime, memory, message, quote};
use crate::fit::ceiling::{self, Whole};
use crate::fit::{Fit, Job, Observer, Recipe, class_rbm, fit, rbm};
use crate::model::{Model, ModelKind};

/// The most that one input of a row takes on disk: its index and its value.
const SPARSE_VALUE_BYTES: usize = 8;

impl Stream {
    /// As [`fit`](crate::fit::fit()), within the budget. The encoder is fitted to the sample, and an
    /// RBM, NRBM or ClassRBM then learns from all the rows, in shuffled blocks. Other kinds need
    /// the whole file to fit with room to spare.
    pub fn fit(&self, recipe: &Recipe, runtime: &Runtime, observer: &dyn Observer) -> Result<Fit> {
        let (data, rows) = (self.sample(), &self.sample().all_rows());
        let job = Job::new(data, rows, recipe, runtime, observer)?;
        let what = match recipe.max_bytes {
            None if data.times().is_some() => {
                "a model of the time to an event, which keeps all its rows in memory,".to_owned()
            }
            None => format!("{}, which keeps all its rows in memory,", recipe.kind),
            Some(_) => "a search for a small model, which keeps all its rows in memory,".to_owned(),
        };
        let mut fit = self.within_budget(job, None, || {
            match (recipe.kind, self.budget.admit_whole(&what, self.whole_bytes)) {
                (kind, _) if kind.can_be_resumed() => rbm::fit(job, Some(self)),
                (_, Ok(())) => fit(data, rows, recipe, runtime, observer),
                (ModelKind::ClassRbm, _)
                    if recipe.max_bytes.is_none() && data.times().is_none() =>
                {
                    class_rbm::fit(job, Some(self))
                }
                (_, Err(refusal)) => Err(refusal),
            }
        })?;
        crate::fit::integer::check_change(&fit.model)?;
        if !self.unvaried.is_empty() && fit.model.pipeline().encoder().scaling().is_none() {
            fit.warnings.push(message!(
                "{} column(s), such as {}, vary too seldom for the sample to show it, and were left \
                 out; a larger [memory] draws a larger sample",
                self.unvaried.len(),
                quote(&self.unvaried[0])
            ));
        }
        Ok(fit)
    }

    /// As [`resume`](crate::fit::resume()). The run is only that of an unbroken one under the same budget.
    pub fn resume(
        &self,
        model: &Model,
        recipe: &Recipe,
        runtime: &Runtime,
        observer: &dyn Observer,
    ) -> Result<Fit> {
        let rows = self.sample().all_rows();
        let job = Job::new(self.sample(), &rows, recipe, runtime, observer)?;
        self.within_budget(job, Some(model), || rbm::resume(job, model, Some(self)))
    }

    /// Runs a fit. If any part of it is refused, names a budget that is enough for all of them.
    fn within_budget(
        &self,
        job: Job<'_>,
        earlier: Option<&Model>,
        run: impl FnOnce() -> Result<Fit>,
    ) -> Result<Fit> {
        let refusal = match self.refusal.clone() {
            Some(refusal) => refusal,
            None => match run() {
                Err(error) if Budget::is_refusal(&error) => error,
                result => {
                    memory::release_code();
                    return result;
                }
            },
        };
        if !(job.recipe.kind.can_be_resumed() || job.recipe.kind == ModelKind::ClassRbm)
            || job.data.times().is_some()
        {
            let needs = Needs { whole_bytes: self.whole_bytes, ..Needs::default() };
            let refusal = self.budget.restate(refusal, needs);
            return Err(refusal.with_remedy(message!(
                "nrbm, rbm and classrbm train in blocks, but not on times"
            )));
        }
        let file = Whole { rows: self.rows, distinct: &self.distinct };
        let [inputs, model_bytes] = ceiling::of(job, earlier, file)?;
        let spilled = [self.rows, SPARSE_VALUE_BYTES * inputs + ROW_BYTES];
        Err(self.budget.restate(refusal, Needs { model_bytes, spilled, ..Needs::default() }))
    }
}
