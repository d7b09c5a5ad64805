//! `evaluate`, run whole or as jobs for other processes.

use std::sync::Arc;

use nrbm::evaluation::{FoldJobs, Validated};
use nrbm::{Comparison, Questions, Result, Validation};
use pyo3::prelude::*;

use crate::handle::Model;
use crate::messages::{joined, json, raise};
use crate::results::Report;
use crate::settings::{Given, kinds, settings};
use crate::studies::{Cohort, CohortArguments};
use crate::work::Machine;

/// The columns of subgroups, and those of scores to compare with.
pub(crate) type Asked = (Vec<String>, Vec<String>);
/// The report, and the first model of all the rows.
type Found = (Report, Option<Model>);

pub(crate) fn questions((by, compare): Asked) -> Questions {
    let mut questions = Questions::default();
    (questions.by, questions.compare, questions.describe) = (by, compare, true);
    questions
}

struct Plan {
    cohort: Cohort,
    comparison: Comparison,
    folds: Option<usize>,
    repeats: Option<usize>,
}

impl Plan {
    fn validation(&self) -> Result<Validation<'_>> {
        Validation::choose(self.cohort.hold_out()?, &self.cohort.data, self.folds, self.repeats)
    }

    fn found(&self, validated: Validated) -> Result<Found> {
        let tested = self.cohort.test.as_ref().unwrap_or(&self.cohort.data);
        let report = Report::new(nrbm::report::Report::of_validated(&validated, tested))?;
        Ok((report, validated.model.map(Model)))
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
            let Plan { cohort, comparison, .. } = &*plan;
            plan.found(comparison.run(&cohort.data, plan.validation()?, runtime, observer)?)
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
            plan.found(plan.jobs()?.finish(joined(&outcomes)?, runtime, observer)?)
        })
    }
}
