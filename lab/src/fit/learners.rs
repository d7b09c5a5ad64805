//! Handing a job to its learner.

use super::{
    Bytes, Fit, Job, Observer, Recipe, Setting, class_rbm, nmf, rbm, stacked, within_bytes,
};
use crate::base::{Result, Runtime, usage};
use crate::dataset::Dataset;
use crate::model::{ClassifierKind, Model};

/// Fits the encoder, the learner, the calibration and the threshold to these rows and no others.
/// A classifier skips rows that have no label.
pub fn fit(
    data: &Dataset,
    rows: &[u32],
    recipe: &Recipe,
    runtime: &Runtime,
    observer: &dyn Observer,
) -> Result<Fit> {
    let job = Job::new(data, rows, recipe, runtime, observer)?;
    let has_limit = Setting::find("max-bytes").is_some_and(|one| one.applies_to(recipe.kind));
    let fit = match recipe.max_bytes.filter(|_| has_limit) {
        Some(Bytes(limit)) => within_bytes::fit(job, limit, learn),
        None => learn(job),
    }?;
    super::integer::check_change(&fit.model).map(|()| fit)
}

fn learn(job: Job<'_>) -> Result<Fit> {
    let kind = job.recipe.kind;
    match kind.classifier() {
        None if kind.has_machine() => rbm::fit(job, None),
        None => nmf::fit(job),
        Some(ClassifierKind::ClassRbm) => class_rbm::fit(job, None),
        Some(ClassifierKind::Lasso | ClassifierKind::Net) => stacked::fit(job),
        Some(ClassifierKind::Univariate) => {
            Err(usage!("univariate is only a yardstick in [:stability]"))
        }
        Some(ClassifierKind::Neighbours) => {
            Err(usage!("{} needs its training rows, so it can be evaluated but not saved", kind))
        }
    }
}

/// Carries on training an RBM or NRBM, with its own settings except those that the recipe gives.
///
/// On the same rows, the recipe's epochs count from the start of the first run, and the result is
/// the same bytes as an unbroken run. On other rows they count from now.
pub fn resume(
    model: &Model,
    data: &Dataset,
    rows: &[u32],
    recipe: &Recipe,
    runtime: &Runtime,
    observer: &dyn Observer,
) -> Result<Fit> {
    rbm::resume(Job::new(data, rows, recipe, runtime, observer)?, model, None)
}

#[cfg(test)]
mod tests {
    use crate::model::ModelKind;
    use std::sync::atomic::{AtomicBool, Ordering};

    use super::*;
    use crate::dataset::Roles;
    use crate::table::Column;

    /// Asks a fit to stop as soon as it is learning.
    #[derive(Default)]
    struct Impatient(AtomicBool);

    impl Observer for Impatient {
        fn learning(&self) {
            self.0.store(true, Ordering::Relaxed);
        }

        fn should_stop(&self) -> bool {
            self.0.load(Ordering::Relaxed)
        }
    }

    #[test]
    fn every_learner_says_when_it_begins_and_can_be_stopped_then() {
        let columns = [
            Column::new("age", (0..120).map(|row| 20 + row % 50)),
            Column::new("outcome", (0..120).map(|row| ["no", "yes"][usize::from(row % 50 > 30)])),
        ];
        let data = Dataset::from_columns(columns, &Roles::predicting("outcome")).unwrap();
        let runtime = Runtime::serial(nrbm_core::Kernel::detect());
        for kind in ModelKind::all().filter(|kind| kind.can_be_saved()) {
            let (recipe, observer) = (Recipe::new(kind), Impatient::default());
            let fit = fit(&data, &data.all_rows(), &recipe, &runtime, &observer).unwrap();
            assert!(fit.interrupted && fit.model.kind() == kind, "{kind}");
            let resumes = matches!(kind, ModelKind::Nrbm | ModelKind::Rbm);
            assert_eq!(fit.model.unfinished_warning().is_none(), resumes, "{kind}");
            assert!(kind != ModelKind::ClassRbm || fit.model.settings()["members"] == 1);
        }
    }
}
