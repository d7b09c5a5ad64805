//! Fitting to a file that is larger than memory.

use super::{Fit, Job, ModelKind, Observer, Recipe, class_rbm, rbm};
use crate::{Error, Model, Result, Runtime, Stream};

impl Stream {
    /// As [`fit`](crate::fit()), within the budget. The encoder is fitted to the sample, and an
    /// RBM, NRBM or ClassRBM then learns from all the rows, in shuffled blocks. Other kinds need
    /// the whole file to fit with room to spare.
    pub fn fit(&self, recipe: &Recipe, runtime: &Runtime, observer: &dyn Observer) -> Result<Fit> {
        let (data, rows) = (self.sample(), &self.sample().all_rows());
        let job = Job { data, rows, recipe, runtime, observer };
        job.check()?;
        match recipe.kind {
            ModelKind::Nrbm | ModelKind::Rbm => rbm::fit(job, Some(self)),
            _ if self.is_small => super::fit(data, rows, recipe, runtime, observer),
            ModelKind::ClassRbm => class_rbm::fit(job, Some(self)),
            kind => Err(Error::usage(format!(
                "{kind} needs all its rows in memory at once, and they do not fit in this budget; \
                 raise --memory or leave it out, or train an nrbm, rbm or classrbm"
            ))),
        }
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
