//! Fitting to a file that is larger than memory.

use crate::base::{Result, Runtime, message, quote};
use crate::files::stream::Stream;
use crate::fit::{Fit, Job, Observer, Recipe, class_rbm, fit, rbm};
use crate::model::Model;
use crate::model::ModelKind;

impl Stream {
    /// As [`fit`](crate::fit::fit()), within the budget. The encoder is fitted to the sample, and an
    /// RBM, NRBM or ClassRBM then learns from all the rows, in shuffled blocks. Other kinds need
    /// the whole file to fit with room to spare.
    pub fn fit(&self, recipe: &Recipe, runtime: &Runtime, observer: &dyn Observer) -> Result<Fit> {
        let (data, rows) = (self.sample(), &self.sample().all_rows());
        let job = Job { data, rows, recipe, runtime, observer };
        job.check()?;
        let what = format!("{}, which keeps all its rows in memory,", recipe.kind);
        let mut fit = match (recipe.kind, self.budget.admit_whole(&what, self.whole_bytes)) {
            (ModelKind::Nrbm | ModelKind::Rbm, _) => rbm::fit(job, Some(self)),
            (_, Ok(())) => fit(data, rows, recipe, runtime, observer),
            (ModelKind::ClassRbm, _) => class_rbm::fit(job, Some(self)),
            (_, Err(refusal)) => {
                Err(refusal.with_remedy(message!("nrbm, rbm and classrbm train in blocks")))
            }
        }?;
        if !self.unvaried.is_empty() && fit.model.pipeline().encoder().scaling().is_none() {
            fit.messages.push(message!(
                "{} column(s), such as {}, vary too seldom for the sample to show it, and were left \
                 out; a larger [memory] draws a larger sample",
                self.unvaried.len(),
                quote(&self.unvaried[0])
            ));
        }
        Ok(Fit::new(fit.model, fit.interrupted, fit.measure, fit.messages))
    }

    /// As [`resume`](crate::resume()). The run is only that of an unbroken one under the same budget.
    pub fn resume(
        &self,
        model: &Model,
        recipe: &Recipe,
        runtime: &Runtime,
        observer: &dyn Observer,
    ) -> Result<Fit> {
        let (data, rows) = (self.sample(), &self.sample().all_rows());
        let job = Job { data, rows, recipe, runtime, observer };
        job.check()?;
        rbm::resume(job, model, Some(self))
    }
}
