//! A classifier as the constant tables of its plain C form. Exporting prints them, and fitting
//! within a budget of bytes counts them.

mod encoder;
mod integer;
mod layout;
mod learner;
mod mixture;
mod times;

use nrbm_core::encode::{Column, Encoder, Value};
use nrbm_core::{Kernel, Pipeline};
use serde::Serialize;

use super::inputs::columns;
use crate::base::{Result, usage};
use encoder::PlainEncoder;
use integer::PlainIntegers;
pub(crate) use integer::key;
use layout::FLOAT;
use learner::PlainLearner;
use mixture::PlainMixture;
use times::PlainTimes;

const TEST_ROWS: usize = 3;
/// The bit that follows the encoder's flags.
const UNFAMILIAR: u32 = 16;

/// Everything that `templates/c99` declares as `static const`.
#[derive(Serialize)]
pub(crate) struct Plain {
    pub(crate) encoder: PlainEncoder,
    learner: PlainLearner,
    mixture: Option<PlainMixture>,
    times: Option<PlainTimes>,
    /// With these, the model's floats are not exported.
    integers: Option<PlainIntegers>,
    /// The size of the integers that index the tables.
    index_bytes: usize,
    tests: Vec<TestRow>,
}

/// A synthetic row, and the library's answer.
#[derive(Serialize)]
struct TestRow {
    /// The largest float stands for a blank, because a compiler may have no constant for NaN.
    values: Vec<f32>,
    probabilities: Vec<f32>,
    flags: u32,
}

impl Plain {
    pub(crate) fn of(pipeline: &Pipeline<'_>) -> Result<Self> {
        let learner = PlainLearner::of(pipeline).ok_or_else(|| {
            usage!("plain C is for classifiers, and this model is not one; export it as [format c]")
        })?;
        let encoder = PlainEncoder::of(pipeline.encoder())?;
        let integers = PlainIntegers::of(pipeline, &encoder);
        let index_bytes = match integers.as_ref().map(|own| own.largest_index(&encoder)) {
            Some(..0xff) => 1,
            own if own.unwrap_or(encoder.largest_index()) < 0xffff => 2,
            _ => 4,
        };
        // Whole numbers have no modes of rounding to find out, so one row is enough.
        let first = if integers.is_some() { TEST_ROWS } else { 1 };
        let tests = (first..=TEST_ROWS).map(|row| test_row(pipeline, &encoder, row));
        Ok(Self {
            tests: tests.collect::<Result<_>>()?,
            encoder,
            learner,
            mixture: PlainMixture::of(pipeline),
            times: PlainTimes::of(pipeline),
            integers,
            index_bytes,
        })
    }

    /// The flash that the tables take.
    pub(crate) fn bytes(&self) -> usize {
        match self.integers.as_ref().map(PlainIntegers::counts) {
            Some([units, components]) => self.bytes_with(units, components),
            None => self.float_bytes(
                self.learner.units,
                self.mixture.as_ref().map_or(0, PlainMixture::lanes),
            ),
        }
    }

    /// The most that they would take with these counts, for a model that has such parts.
    pub(crate) fn bytes_with(&self, units: usize, components: usize) -> usize {
        match &self.integers {
            Some(own) => {
                own.bytes(&self.encoder, self.index_bytes, [units, components]) + self.test_bytes()
            }
            None => self.float_bytes(units, components + usize::from(components > 1)),
        }
    }

    fn test_bytes(&self) -> usize {
        FLOAT
            * self
                .tests
                .iter()
                .map(|row| row.values.len() + row.probabilities.len() + 1)
                .sum::<usize>()
    }

    fn float_bytes(&self, units: usize, lanes: usize) -> usize {
        self.encoder.bytes(self.index_bytes)
            + self.mixture.as_ref().map_or(0, |mixture| mixture.bytes(lanes, self.index_bytes))
            + self.times.as_ref().map_or(0, PlainTimes::bytes)
            + FLOAT * self.learner.floats(units)
            + self.test_bytes()
    }
}

/// One of a model's synthetic rows. With `has_blanks`, every third value is missing.
pub(crate) fn test_values<'a>(
    encoder: &'a Encoder<'a>,
    row: usize,
    has_blanks: bool,
) -> Vec<Value<'a>> {
    let value = |(index, column): (usize, Column<'a>)| match has_blanks && index % 3 == 0 {
        true => Value::Missing,
        false => column.synthetic_value(row as u32),
    };
    columns(encoder).enumerate().map(value).collect()
}

/// The last row has blanks.
fn test_row(pipeline: &Pipeline<'_>, plain: &PlainEncoder, row: usize) -> Result<TestRow> {
    let encoder = pipeline.encoder();
    let values = test_values(encoder, row, row == TEST_ROWS);
    let mut inputs = vec![0.0; encoder.inputs()];
    let mut scratch = vec![0.0; pipeline.scratch_len()];
    let mut probabilities = vec![0.0; pipeline.classes()];
    let mut flags = pipeline.encode(values.iter().copied(), &mut inputs)?.bits();
    if pipeline.predict(Kernel::detect(), &inputs, &mut scratch, &mut probabilities)?.unfamiliar {
        flags |= UNFAMILIAR;
    }
    let as_float = |(column, value)| match value {
        Value::Number(number) => number as f32,
        Value::Level(level) => plain.level_value(column, level),
        _ => f32::MAX,
    };
    let values = values.into_iter().enumerate().map(as_float).collect();
    Ok(TestRow { values, probabilities, flags })
}
