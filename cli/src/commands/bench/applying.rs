//! Timing a saved model.

use std::hint::black_box;

use nrbm::core::encode::Value;
use nrbm::{Dataset, Model, Result, Runtime};
use serde::Serialize;

use super::times::{RUNS, Times, described};

/// Calls of one row each. They cycle through rows that hold about so many values in all, which are
/// too varied for the CPU to learn.
const CALLS: usize = 20_000;
const VALUES: usize = 100_000;

#[derive(Serialize)]
pub struct Speed {
    /// The data's name, or `synthetic`.
    data: String,
    /// For one row of raw values on one thread, with one reading of the clock.
    row_microseconds: f64,
    row_p99_microseconds: f64,
    /// Of the data on all the threads, or without data, of those single rows.
    rows_per_second: f64,
    rows_spread: Option<f64>,
}

/// In blocks, as `nrbm transform` does it, so that any number of rows fits in memory.
pub fn transform(model: &Model, data: &Dataset, runtime: &Runtime) -> Result<()> {
    let discard = |features: &[f32]| {
        black_box(features);
        Ok(())
    };
    model.transform_blocks(data, &data.all_rows(), runtime, discard).map(drop)
}

impl Speed {
    pub fn new(model: &Model, data: Option<&Dataset>, runtime: &Runtime) -> Result<Self> {
        let encoder = model.pipeline().encoder();
        let count = VALUES.div_ceil(encoder.columns());
        if let Some(data) = data {
            let rows =
                Vec::from_iter((0..data.rows() as u32).step_by(data.rows().div_ceil(count).max(1)));
            return model
                .with_values(data, &rows, |rows| Self::of_rows(model, rows, Some(data), runtime));
        }
        let columns = || (0..).map_while(|at| encoder.column(at));
        let row = |variant| columns().map(|column| column.synthetic_value(variant)).collect();
        Self::of_rows(model, &Vec::from_iter((0..count as u32).map(row)), None, runtime)
    }

    fn of_rows(
        model: &Model,
        rows: &[Vec<Value<'_>>],
        data: Option<&Dataset>,
        runtime: &Runtime,
    ) -> Result<Self> {
        let (pipeline, kernel) = (model.pipeline(), runtime.kernel());
        let (encoder, classes) = (pipeline.encoder(), pipeline.classes());
        let [mut inputs, mut scratch, mut out] = [
            encoder.inputs(),
            pipeline.scratch_len(),
            if classes > 0 { classes } else { pipeline.features() },
        ]
        .map(|length| vec![0.0; length]);
        let mut answer = |call: usize| {
            let values = rows[call % rows.len()].iter().copied();
            if classes > 0 {
                pipeline.encode(values, &mut inputs)?;
                black_box(pipeline.predict(kernel, &inputs, &mut scratch, &mut out)?);
            } else {
                encoder.encode(values, &mut inputs)?;
                pipeline.transform(kernel, &inputs, &mut scratch, black_box(&mut out))?;
            }
            Ok(())
        };
        let one = Times::of(CALLS, &mut answer)?;
        let all = Times::of(RUNS, |_| match data {
            None => (0..rows.len()).try_for_each(&mut answer),
            Some(data) if classes > 0 => model.predict_all(data, runtime).map(drop),
            Some(data) => transform(model, data, runtime),
        })?;
        Ok(Self {
            data: data.map_or("synthetic", Dataset::name).to_owned(),
            row_microseconds: 1e6 * one.percentile(50),
            row_p99_microseconds: 1e6 * one.percentile(99),
            rows_per_second: data.map_or(rows.len(), Dataset::rows) as f64 / all.best(),
            rows_spread: all.spread(),
        })
    }

    pub fn lines(&self, data: Option<&Dataset>) -> Vec<Vec<String>> {
        let (median, high) = (self.row_microseconds, self.row_p99_microseconds);
        let how = if data.is_some() { "all at once" } else { "one at a time" };
        let lines = [
            ("rows", self.data.clone()),
            (
                "one row",
                format!("{median:.2} microseconds at the median, {high:.2} at the 99th percentile"),
            ),
            (
                "rows a second",
                format!("{:.0}, {how} ({})", self.rows_per_second, described(self.rows_spread)),
            ),
        ];
        lines.into_iter().map(|(name, text)| vec![name.to_owned(), text]).collect()
    }
}
