//! The self-test: a synthetic row, one number for each column, then the outputs it gave.

use crate::encode::{ColumnKind, Value};
use crate::error::{Error, Result};
use crate::kernel::Kernel;
use crate::pipeline::Pipeline;
use crate::slices::{at, front, rest, split};

impl Pipeline<'_> {
    /// The length of the scratch that [`Pipeline::write`] and [`Model::self_test`](super::Model::self_test) need.
    pub fn file_scratch_len(&self) -> usize {
        self.encoder().inputs() + self.scratch_len() + outputs(self)
    }
}

/// How many outputs the self-test stores: probabilities, or features if there is no classifier.
pub(super) fn outputs(pipeline: &Pipeline<'_>) -> usize {
    if pipeline.classes() == 0 { pipeline.features() } else { pipeline.classes() }
}

/// The stored form of a column's synthetic value: the number, the level's position, or -1 for no level.
pub(super) fn test_value(pipeline: &Pipeline<'_>, column: usize) -> f32 {
    match pipeline.encoder().column(column).map(|column| column.synthetic_value(0)) {
        Some(Value::Number(number)) => number as f32,
        Some(Value::Level(level)) => level as f32,
        _ => -1.0,
    }
}

pub(super) fn answer<'s>(
    pipeline: &Pipeline<'_>,
    test_value: &dyn Fn(usize) -> f32,
    kernel: Kernel,
    scratch: &'s mut [f32],
) -> Result<&'s [f32]> {
    let encoder = pipeline.encoder();
    let (inputs, scratch) = split(front(scratch, pipeline.file_scratch_len())?, encoder.inputs())?;
    let (scratch, outputs) = split(scratch, pipeline.scratch_len())?;
    let value = |column: usize| match encoder.column(column).map(|column| column.kind()) {
        Some(ColumnKind::Ramps | ColumnKind::Bins | ColumnKind::Curve) => {
            Value::Number(test_value(column).into())
        }
        _ if test_value(column) < 0.0 => Value::Missing,
        _ => Value::Level(test_value(column) as usize),
    };
    encoder.encode((0..encoder.columns()).map(value), inputs).map_err(|_| Error::SelfTest)?;
    if pipeline.classes() == 0 {
        pipeline.transform(kernel, inputs, scratch, outputs)?;
    } else {
        pipeline.predict(kernel, inputs, scratch, outputs)?;
    }
    Ok(outputs)
}

pub(super) fn check(
    pipeline: &Pipeline<'_>,
    stored: &[f32],
    kernel: Kernel,
    scratch: &mut [f32],
) -> Result<()> {
    let expected = rest(stored, pipeline.encoder().columns());
    let found = answer(pipeline, &|column| at(stored, column), kernel, scratch)?;
    if found.iter().zip(expected).all(|(found, expected)| found.to_bits() == expected.to_bits()) {
        Ok(())
    } else {
        Err(Error::SelfTest)
    }
}
