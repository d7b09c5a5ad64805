//! `evaluate`, run whole or as jobs for other processes.

use std::sync::Arc;

use nrbm::evaluation::{Evaluation, FoldJobs, FoldOutcome, Validated};
use nrbm::{Comparison, Questions, Result, Validation, report};
use pyo3::prelude::*;

use crate::messages::{joined, json, raise, spelt};
use crate::model::Model;
use crate::settings::{Given, kinds, settings};
use crate::studies::{Cohort, CohortArguments, Report};
use crate::work::Machine;

/// The columns of subgroups, and those of scores to compare with.
pub(crate) type Asked = (Vec<String>, Vec<String>);
/// The held-out predictions of a fold: its repeat, rows, classes and probabilities.
type Fold = (usize, Vec<u32>, Vec<u32>, Vec<f32>);
/// The report, each model's folds, and the first model of all the rows.
type Found = (Report, Vec<Vec<Fold>>, Option<Model>);

pub(crate) fn questions((by, compare): Asked) -> Questions {
    let mut questions = Questions::default();
    (questions.by, questions.compare, questions.describe) = (by, compare, true);
    questions
}

pub(crate) fn reported(mut evaluation: Evaluation) -> Result<Report> {
    evaluation.warnings = spelt(&evaluation.messages);
    Report::with_page(&evaluation, report::evaluation_html(&evaluation)?)
}

fn found(Validated { evaluation, predictions, model, .. }: Validated) -> Result<Found> {
    let folds = predictions.into_iter().map(|folds| {
        folds
            .into_iter()
            .map(|fold| (fold.repeat, fold.rows, fold.predicted, fold.probabilities))
            .collect()
    });
    Ok((reported(evaluation)?, folds.collect(), model.map(Model)))
}

struct Plan {
    cohort: Cohort,
    comparison: Comparison,
    folds: Option<usize>,
    repeats: Option<usize>,
}

impl Plan {
    fn validation(&self) -> Result<Validation<'_>> {
        let folds = Validation::folds_for(&self.cohort.data, self.folds, self.repeats);
        Ok(self.cohort.hold_out()?.unwrap_or(folds))
    }

    fn jobs(&self) -> Result<FoldJobs<'_>> {
        self.comparison.plan(&self.cohort.data, self.validation()?)
    }
}

/// An evaluation that has not been run. `nrbm._jobs` says how its methods are used.
#[pyclass(frozen, module = "nrbm._native")]
pub(crate) struct EvaluationPlan(Arc<Plan>);

#[pymethods]
impl EvaluationPlan {
    #[new]
    fn new(
        cohort: CohortArguments<'_>,
        models: Vec<String>,
        given: Given,
        lasso: bool,
        folds: Option<usize>,
        repeats: Option<usize>,
        asked: Asked,
    ) -> PyResult<Self> {
        let compare = || Comparison::new(&settings(&given)?, &kinds(&models)?, lasso);
        let comparison = compare().map_err(raise)?.asking(questions(asked));
        Ok(Self(Plan { cohort: Cohort::new(cohort), comparison, folds, repeats }.into()))
    }

    fn run_whole(&self, py: Python<'_>, machine: Machine) -> PyResult<Found> {
        let plan = Arc::clone(&self.0);
        machine.run(py, move |runtime, observer| {
            found(plan.comparison.run(&plan.cohort.data, plan.validation()?, runtime, observer)?)
        })
    }

    fn rounds(&self, py: Python<'_>) -> PyResult<Vec<(usize, usize)>> {
        let plan = Arc::clone(&self.0);
        Machine::default().run(py, move |_, _| Ok(vec![(0, plan.jobs()?.count())]))
    }

    fn run(
        &self,
        py: Python<'_>,
        jobs: (usize, usize),
        _earlier: Vec<String>,
        machine: Machine,
    ) -> PyResult<String> {
        let plan = Arc::clone(&self.0);
        machine.run(py, move |runtime, observer| {
            json(&plan.jobs()?.run(jobs.0..jobs.1, runtime, observer)?)
        })
    }

    fn finish(&self, py: Python<'_>, outcomes: Vec<String>, machine: Machine) -> PyResult<Found> {
        let plan = Arc::clone(&self.0);
        machine.run(py, move |runtime, observer| {
            found(plan.jobs()?.finish(joined::<FoldOutcome>(&outcomes)?, runtime, observer)?)
        })
    }
}
