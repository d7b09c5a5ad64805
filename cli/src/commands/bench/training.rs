//! Timing fits.

use std::sync::{Mutex, PoisonError};
use std::time::Instant;

use nrbm::base::Backend;
use nrbm::fit::Progress;
use nrbm::{Dataset, Error, Model, Observer, Recipe, Result, Runtime};
use serde_json::{Value, json};

use super::applying;
use super::jobs::{Job, RUNS, Timer, all_of};

/// Notes when each epoch begins and ends.
#[derive(Default)]
struct Stopwatch(Mutex<Vec<Instant>>);

impl Observer for Stopwatch {
    fn progress(&self, progress: Progress) {
        if progress.unit == "epochs" {
            self.0.lock().unwrap_or_else(PoisonError::into_inner).push(Instant::now());
        }
    }
}

/// A whole fit, as `nrbm train` makes it once the file is read.
fn whole(data: &Dataset, recipe: &Recipe, timer: &mut Timer<'_>) -> Result<(Job, Model)> {
    let (mut model, runtime) = (None, timer.runtime);
    let job = timer.time(&format!("train {}", recipe.kind), all_of(data), |_| {
        model = Some(nrbm::fit(data, &data.all_rows(), recipe, runtime, &())?.finished()?);
        Ok(())
    })?;
    Ok((job, model.expect("a job is run at least once")))
}

/// Times an NRBM's fit, and its epoch and transform with each back end. Returns its chief figures.
pub fn parts(
    data: &Dataset,
    recipe: &Recipe,
    backends: &[Backend],
    timer: &mut Timer<'_>,
) -> Result<Value> {
    let (_, model) = whole(data, recipe, timer)?;
    let (mut short, mut timings) = (recipe.clone(), Vec::new());
    short.epochs = short.epochs.or(Some(RUNS));
    for &backend in backends {
        let runtime = &Runtime::new(timer.runtime.kernel(), backend, timer.runtime.threads())?;
        let (timer, mut arithmetic) = (&mut Timer { runtime, jobs: timer.jobs }, Value::Null);
        let named = |job: &str| format!("{job}, {}", backend.name());
        let epoch = timer.collect(&named("epoch"), all_of(data), || {
            let stopwatch = Stopwatch::default();
            let model =
                nrbm::fit(data, &data.all_rows(), &short, runtime, &stopwatch)?.finished()?;
            arithmetic = model.settings()["arithmetic"].clone();
            let marks = stopwatch.0.into_inner().unwrap_or_else(PoisonError::into_inner);
            let epochs =
                Vec::from_iter(marks.windows(2).map(|marks| (marks[1] - marks[0]).as_secs_f64()));
            if epochs.is_empty() { Err(Error::usage("no epoch was run")) } else { Ok(epochs) }
        })?;
        let transform = applying::transform(&named("transform"), &model, data, timer)?;
        timings.push(json!({
            "gemm": backend.name(),
            "arithmetic": arithmetic,
            "epoch_seconds": epoch.seconds,
            "epoch_spread": epoch.spread,
            "train_rows_per_second": epoch.rows_per_second(),
            "transform_seconds": transform.seconds,
            "transform_spread": transform.spread,
            "transform_rows_per_second": transform.rows_per_second(),
        }));
    }
    let (inputs, hidden) = (model.pipeline().encoder().inputs(), model.pipeline().features());
    Ok(json!({"rows": data.rows(), "inputs": inputs, "hidden": hidden, "backends": timings}))
}

/// Times a classifier's fit, and then the model. Returns the fit's figures.
pub fn classifier(data: &Dataset, recipe: &Recipe, timer: &mut Timer<'_>) -> Result<Value> {
    let (fit, model) = whole(data, recipe, timer)?;
    applying::time(&model, Some(data), timer)?;
    let inputs = model.pipeline().encoder().inputs();
    Ok(
        json!({"data": fit.data, "rows": fit.rows, "inputs": inputs, "fit_seconds": fit.seconds, "fit_spread": fit.spread}),
    )
}
