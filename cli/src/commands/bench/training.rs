//! Timing fits.

use std::sync::Mutex;
use std::time::Instant;

use nrbm::fit::Progress;
use nrbm::{Dataset, Error, Model, ModelKind, Observer, Recipe, Result, Runtime};
use serde::Serialize;

use super::times::{RUNS, Times, described, shown};

/// An NRBM's times with one back end.
#[derive(Serialize)]
pub struct Timing {
    gemm: &'static str,
    arithmetic: serde_json::Value,
    epoch_seconds: f64,
    epoch_spread: Option<f64>,
    train_rows_per_second: f64,
    transform_seconds: f64,
    transform_spread: Option<f64>,
    transform_rows_per_second: f64,
}

/// Notes when each epoch begins and ends.
#[derive(Default)]
struct Stopwatch(Mutex<Vec<Instant>>);

impl Observer for Stopwatch {
    fn progress(&self, _: Progress) {
        self.0.lock().unwrap_or_else(std::sync::PoisonError::into_inner).push(Instant::now());
    }
}

impl Timing {
    pub const HEADER: [&str; 8] = [
        "back end",
        "arithmetic",
        "epoch (s)",
        "spread",
        "train rows/s",
        "transform rows/s",
        "spread",
        "epoch, relative",
    ];

    pub fn new(data: &Dataset, recipe: &Recipe, runtime: &Runtime) -> Result<(Self, Model)> {
        let (stopwatch, rows) = (Stopwatch::default(), data.all_rows());
        let model = nrbm::fit(data, &rows, recipe, runtime, &stopwatch)?.finished()?;
        let marks = stopwatch.0.into_inner().unwrap_or_else(std::sync::PoisonError::into_inner);
        let epochs = marks.windows(2).map(|marks| (marks[1] - marks[0]).as_secs_f64());
        let epoch = Times::new(epochs.collect()).ok_or_else(|| Error::usage("no epoch was run"))?;
        let transform = Times::of(RUNS, |_| super::applying::transform(&model, data, runtime))?;
        let timing = Self {
            gemm: runtime.backend().name(),
            arithmetic: model.settings()["arithmetic"].clone(),
            epoch_seconds: epoch.best(),
            epoch_spread: epoch.spread(),
            train_rows_per_second: rows.len() as f64 / epoch.best(),
            transform_seconds: transform.best(),
            transform_spread: transform.spread(),
            transform_rows_per_second: rows.len() as f64 / transform.best(),
        };
        Ok((timing, model))
    }

    pub fn line(&self, first: &Self) -> Vec<String> {
        vec![
            self.gemm.to_owned(),
            self.arithmetic.as_str().unwrap_or_default().to_owned(),
            format!("{:.4}", self.epoch_seconds),
            shown(self.epoch_spread),
            format!("{:.0}", self.train_rows_per_second),
            format!("{:.0}", self.transform_rows_per_second),
            shown(self.transform_spread),
            format!("{:.2}", self.epoch_seconds / first.epoch_seconds),
        ]
    }
}

/// A whole fit of a ClassRBM with the default settings.
#[derive(Serialize)]
pub struct ClassifierTiming {
    data: String,
    rows: usize,
    inputs: usize,
    fit_seconds: f64,
    fit_spread: Option<f64>,
}

impl ClassifierTiming {
    pub fn new(data: &Dataset, runtime: &Runtime) -> Result<Self> {
        let (recipe, mut inputs) = (Recipe::new(ModelKind::ClassRbm), 0);
        let times = Times::of(RUNS, |_| {
            let fit = nrbm::fit(data, &data.all_rows(), &recipe, runtime, &())?;
            inputs = fit.model.pipeline().encoder().inputs();
            Ok(())
        })?;
        let (fit_seconds, fit_spread) = (times.best(), times.spread());
        Ok(Self {
            data: data.name().to_owned(),
            rows: data.rows(),
            inputs,
            fit_seconds,
            fit_spread,
        })
    }
}

impl std::fmt::Display for ClassifierTiming {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let Self { data, rows, inputs, fit_seconds, fit_spread } = self;
        write!(
            f,
            "a ClassRBM fit to {data}, {rows} rows of {inputs} inputs: {fit_seconds:.3} s ({})",
            described(*fit_spread)
        )
    }
}
