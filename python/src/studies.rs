//! Studies and their reports. Those that resample come as jobs, which can run in other processes.

use std::fmt::Display;
use std::path::PathBuf;
use std::sync::Arc;

use nrbm::{Comparison, FoldJobs, FoldOutcome, Result, Validation, dates, report};
use pyo3::prelude::*;

use crate::data::Dataset;
use crate::messages::{from_json, json, raise, spelt};
use crate::settings::{Given, kinds, settings};
use crate::work::Machine;

/// A result in each form that the command line gives.
#[pyclass(frozen, get_all, module = "nrbm._native")]
pub(crate) struct Report {
    json: String,
    text: String,
    html: Option<String>,
}

impl Report {
    pub(crate) fn plain(result: &(impl Display + serde::Serialize)) -> Result<Self> {
        Ok(Self { json: json(result)?, text: result.to_string(), html: None })
    }

    pub(crate) fn with_page(
        result: &(impl Display + serde::Serialize),
        page: String,
    ) -> Result<Self> {
        Ok(Self { html: Some(page), ..Self::plain(result)? })
    }
}

#[pymethods]
impl Report {
    /// Writes a whole file or none of it.
    #[staticmethod]
    fn write(path: PathBuf, content: &[u8]) -> PyResult<()> {
        nrbm::write::atomically(&path, |out| Ok(out.write_all(content)?)).map_err(raise)
    }
}

/// The rows of a study, and those set aside to test on.
pub(crate) struct Cohort {
    pub(crate) data: Arc<nrbm::Dataset>,
    test: Option<Arc<nrbm::Dataset>>,
    split_date: Option<String>,
    date_order: Option<String>,
}

/// The data, the test data, the date to split at and the order of dates.
pub(crate) type CohortArguments<'py> =
    (PyRef<'py, Dataset>, Option<PyRef<'py, Dataset>>, Option<String>, Option<String>);

impl Cohort {
    pub(crate) fn new((data, test, split_date, date_order): CohortArguments<'_>) -> Self {
        let test = test.map(|test| Arc::clone(&test.data));
        Self { data: Arc::clone(&data.data), test, split_date, date_order }
    }

    pub(crate) fn hold_out(&self) -> Result<Option<Validation<'_>>> {
        let Some(date) = &self.split_date else {
            return Ok(self.test.as_deref().map(Validation::Test));
        };
        let order = self.date_order.as_deref().map(str::parse).transpose()?;
        Ok(Some(Validation::Temporal { cutoff: dates::day(date, order)?, order }))
    }
}

struct Evaluation {
    cohort: Cohort,
    comparison: Comparison,
    folds: Option<usize>,
    repeats: Option<usize>,
}

impl Evaluation {
    fn jobs(&self) -> Result<FoldJobs<'_>> {
        let data = &*self.cohort.data;
        let folds = Validation::folds_for(data, self.folds, self.repeats);
        self.comparison.plan(data, self.cohort.hold_out()?.unwrap_or(folds))
    }
}

/// The held-out predictions of a fold: its repeat, rows, classes and probabilities.
type Fold = (usize, Vec<u32>, Vec<u32>, Vec<f32>);

/// An evaluation that has not been run.
#[pyclass(frozen, module = "nrbm._native")]
pub(crate) struct EvaluationPlan(Arc<Evaluation>);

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
    ) -> PyResult<Self> {
        let compare = || Comparison::new(&settings(&given)?, &kinds(&models)?, lasso);
        let (cohort, comparison) = (Cohort::new(cohort), compare().map_err(raise)?);
        Ok(Self(Evaluation { cohort, comparison, folds, repeats }.into()))
    }

    /// The number of jobs.
    fn count(&self, py: Python<'_>) -> PyResult<usize> {
        let plan = Arc::clone(&self.0);
        Machine::default().run(py, move |_, _| Ok(plan.jobs()?.count()))
    }

    /// The outcomes of the jobs from `start` up to `stop`.
    fn run(&self, py: Python<'_>, start: usize, stop: usize, machine: Machine) -> PyResult<String> {
        let plan = Arc::clone(&self.0);
        machine.run(py, move |runtime, observer| {
            json(&plan.jobs()?.run(start..stop, runtime, observer)?)
        })
    }

    /// The report, and each model's folds.
    fn gather(&self, py: Python<'_>, outcomes: Vec<String>) -> PyResult<(Report, Vec<Vec<Fold>>)> {
        let plan = Arc::clone(&self.0);
        Machine::default().run(py, move |_, _| {
            let outcomes = outcomes.iter().map(|some| from_json::<Vec<FoldOutcome>>(some));
            let mut validated =
                plan.jobs()?.gather(outcomes.collect::<Result<Vec<_>>>()?.concat())?;
            let evaluation = &mut validated.evaluation;
            evaluation.warnings = spelt(&evaluation.messages);
            let report = Report::with_page(evaluation, report::evaluation_html(evaluation)?)?;
            let folds = validated.predictions.into_iter().map(|folds| {
                folds
                    .into_iter()
                    .map(|fold| (fold.repeat, fold.rows, fold.predicted, fold.probabilities))
                    .collect()
            });
            Ok((report, folds.collect()))
        })
    }
}
