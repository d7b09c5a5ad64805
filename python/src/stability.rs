//! `stability`, run whole or as jobs for other processes.

use std::sync::Arc;

use nrbm::stability::{self, ALL_PIPELINES, JobResult, Options, Stability, Study};
use nrbm::{Recipe, Result};
use pyo3::prelude::*;

use crate::handle::Model;
use crate::messages::{from_json, joined, json, raise};
use crate::results::Report;
use crate::settings::{Given, kinds, settings};
use crate::studies::{Cohort, CohortArguments};
use crate::work::Machine;

/// The keywords of `nrbm.stability`.
#[derive(serde::Deserialize)]
struct Asked {
    bootstraps: Option<usize>,
    interval_bootstraps: Option<usize>,
    shuffles: Option<usize>,
    top: Vec<usize>,
    weights: Option<String>,
}

impl Asked {
    fn options(self, models: &[String]) -> Result<Options> {
        let mut options = Options::default();
        options.models = if models.is_empty() { ALL_PIPELINES.to_vec() } else { kinds(models)? };
        options.bootstraps = self.bootstraps.unwrap_or(options.bootstraps);
        options.interval_bootstraps =
            self.interval_bootstraps.unwrap_or(options.interval_bootstraps);
        options.shuffles = self.shuffles.unwrap_or(options.shuffles);
        options.top = self.top;
        options.weights = self.weights.map_or(Ok(options.weights), |name| name.parse())?;
        options.check().map(|()| options)
    }
}

/// The report, and each pipeline's averaged model.
type Found = (Report, Vec<Model>);

fn found(study: Stability) -> Result<Found> {
    let report = Report::new(&study)?;
    Ok((report, study.models.into_iter().map(|one| Model(one.model.into())).collect()))
}

struct Plan {
    cohort: Cohort,
    recipe: Recipe,
    options: Options,
}

impl Plan {
    fn study(&self) -> Result<Study<'_>> {
        Study::new(&self.cohort.data, &self.recipe, &self.options, self.cohort.hold_out()?)
    }
}

/// A study that has not been run. `nrbm._jobs` says how its methods are used.
#[pyclass(frozen, module = "nrbm._native")]
pub(crate) struct StabilityPlan(Arc<Plan>);

#[pymethods]
impl StabilityPlan {
    #[new]
    fn new(
        cohort: CohortArguments<'_>,
        models: Vec<String>,
        given: Given,
        asked: &str,
    ) -> PyResult<Self> {
        let options =
            from_json::<Asked>(asked).and_then(|asked| asked.options(&models)).map_err(raise)?;
        let recipes = settings(&given).and_then(|recipe| recipe.for_kinds(&options.models));
        let recipe = recipes.map_err(raise)?.swap_remove(0);
        Ok(Self(Plan { cohort: Cohort::new(cohort), recipe, options }.into()))
    }

    fn run_whole(&self, py: Python<'_>, machine: Machine) -> PyResult<Found> {
        let plan = Arc::clone(&self.0);
        machine.run(py, move |runtime, observer| {
            let Plan { cohort, recipe, options } = &*plan;
            let hold_out = cohort.hold_out()?;
            found(stability::stability(&cohort.data, recipe, options, hold_out, runtime, observer)?)
        })
    }

    fn rounds(&self, py: Python<'_>) -> PyResult<Vec<(usize, usize)>> {
        let plan = Arc::clone(&self.0);
        Machine::default().run(py, move |_, _| {
            Ok(plan.study()?.rounds().into_iter().map(|jobs| (jobs.start, jobs.end)).collect())
        })
    }

    fn run(
        &self,
        py: Python<'_>,
        jobs: (usize, usize),
        earlier: Vec<String>,
        machine: Machine,
    ) -> PyResult<String> {
        let plan = Arc::clone(&self.0);
        machine.run(py, move |runtime, observer| {
            let (study, earlier) = (plan.study()?, joined::<JobResult>(&earlier)?);
            let outcomes = (jobs.0..jobs.1).map(|job| study.run(job, &earlier, runtime, observer));
            json(&outcomes.collect::<Result<Vec<_>>>()?)
        })
    }

    fn finish(&self, py: Python<'_>, outcomes: Vec<String>, machine: Machine) -> PyResult<Found> {
        let plan = Arc::clone(&self.0);
        machine.run(py, move |runtime, observer| {
            found(plan.study()?.finish(&joined(&outcomes)?, runtime, observer)?)
        })
    }
}
