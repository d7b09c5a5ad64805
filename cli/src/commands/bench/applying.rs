//! Timing a model: loading it, and answering one row and many.

use std::hint::black_box;

use nrbm::core::encode::Value;
use nrbm::{Dataset, Model, Result};
use serde_json::json;

use super::jobs::{Job, Timer, all_of};

/// Calls of one row each cycle through rows that hold about so many values in all, which are too
/// varied for the CPU to learn.
const VALUES: usize = 100_000;
/// Explaining is slow, so it takes at most so many rows.
const MOST_EXPLAINED: usize = 20_000;

/// In blocks, as `nrbm transform` does it, so that any number of rows fits in memory.
pub fn transform(name: &str, model: &Model, data: &Dataset, timer: &mut Timer<'_>) -> Result<Job> {
    let (rows, runtime) = (data.all_rows(), timer.runtime);
    let discard = |features: &[f32]| {
        black_box(features);
        Ok(())
    };
    timer.time(name, all_of(data), |_| {
        model.transform_blocks(data, &rows, runtime, discard).map(drop)
    })
}

/// Times all that a model does, and returns its chief figures.
pub fn time(
    model: &Model,
    data: Option<&Dataset>,
    timer: &mut Timer<'_>,
) -> Result<serde_json::Value> {
    timer.time("load model", (model.kind().name(), 0), |_| {
        Model::from_bytes(model.bytes()).map(drop)
    })?;
    let encoder = model.pipeline().encoder();
    let count = VALUES.div_ceil(encoder.columns());
    let Some(data) = data else {
        let columns = || encoder.each_column();
        let row = |variant| columns().map(|column| column.synthetic_value(variant)).collect();
        let one =
            single_rows(model, ("synthetic", &Vec::from_iter((0..count as u32).map(row))), timer)?;
        return Ok(figures(&one, &one));
    };
    let spaced = |most: usize| {
        Vec::from_iter((0..data.rows() as u32).step_by(data.rows().div_ceil(most).max(1)))
    };
    let one = model
        .with_values(data, &spaced(count), |rows| single_rows(model, (data.name(), rows), timer))?;
    if model.pipeline().classes() == 0 {
        return Ok(figures(&one, &transform("transform", model, data, timer)?));
    }
    let (explained, runtime) = (spaced(MOST_EXPLAINED), timer.runtime);
    let all =
        timer.time("predict", all_of(data), |_| model.predict_all(data, runtime).map(drop))?;
    // The same model in whole numbers, unless it is so already or cannot be.
    let mut rounding = nrbm::fit::Update::default();
    rounding.integer = true;
    if let Ok(rounded) = nrbm::update(model, None, &rounding, runtime) {
        let predict = |_| rounded.model.predict_all(data, runtime).map(drop);
        timer.time("predict in whole numbers", all_of(data), predict)?;
    }
    let explain = |_| model.explain_blocks(data, &explained, runtime, |_, _| Ok(()));
    timer.time("explain", (data.name(), explained.len()), explain)?;
    Ok(figures(&one, &all))
}

fn figures(one: &Job, all: &Job) -> serde_json::Value {
    json!({
        "data": all.data,
        "row_microseconds": 1e6 * one.seconds,
        "row_p99_microseconds": 1e6 * one.seconds * (1.0 + one.spread.unwrap_or(0.0)),
        "rows_per_second": all.rows_per_second(),
        "rows_spread": all.spread,
    })
}

/// From raw values on one thread, as the C library does it. Returns the job of predicting or transforming.
fn single_rows(
    model: &Model,
    (name, rows): (&str, &[Vec<Value<'_>>]),
    timer: &mut Timer<'_>,
) -> Result<Job> {
    let (pipeline, kernel) = (model.pipeline(), timer.runtime.kernel());
    let (encoder, row) =
        (pipeline.encoder(), |call: usize| rows[call % rows.len()].iter().copied());
    let mut inputs = vec![0.0; encoder.inputs()];
    if pipeline.classes() == 0 {
        let [mut scratch, mut out] =
            [pipeline.scratch_len(), pipeline.features()].map(|length| vec![0.0; length]);
        return timer.time("transform one row", (name, 1), |call| {
            encoder.encode(row(call), &mut inputs)?;
            Ok(pipeline.transform(kernel, &inputs, &mut scratch, black_box(&mut out))?)
        });
    }
    let [mut scratch, mut out, mut parts] =
        [pipeline.explain_scratch_len(), pipeline.classes(), encoder.columns()]
            .map(|length| vec![0.0; length]);
    let predicted = timer.time("predict one row", (name, 1), |call| {
        pipeline.encode(row(call), &mut inputs)?;
        Ok(pipeline.predict(kernel, &inputs, &mut scratch, black_box(&mut out)).map(drop)?)
    })?;
    timer.time("explain one row", (name, 1), |call| {
        pipeline.encode(row(call), &mut inputs)?;
        Ok(pipeline.explain(kernel, &inputs, &mut scratch, black_box(&mut parts)).map(drop)?)
    })?;
    Ok(predicted)
}
