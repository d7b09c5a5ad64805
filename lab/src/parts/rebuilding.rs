//! Rows as a model rebuilds them, in the units of their file.

use nrbm_core::encode::{Column, Scaling, Value};

use super::Parts;
use crate::base::{Result, Runtime, input, usage};
use crate::dataset::Dataset;
use crate::model::inputs::{Inputs, columns};
use crate::model::{Flagged, features};

/// On a scale that saturates, no input stands for more than this does. Nearer to 1, a small error in an
/// input would be a huge one in its number.
const HIGHEST_INPUT: f32 = 0.7;

impl Parts<'_> {
    /// The names of the values in a rebuilt row: a matrix's columns, or else the model's inputs.
    pub fn rebuilt_names(&self) -> Vec<String> {
        if self.model.pipeline().encoder().scaling().is_some() {
            self.model.column_names()
        } else {
            self.model.input_names()
        }
    }

    pub(crate) fn check_rebuilding(&self, only_blanks: bool) -> Result<()> {
        if only_blanks && self.model.pipeline().filler().is_none() {
            return Err(usage!(
                "blanks are filled by a model of a matrix of numbers, with no classifier"
            ));
        }
        self.expect_reconstructions()
    }

    /// Hands `receive` the rebuilt rows, a few at a time, and returns the unusual values. With
    /// `only_blanks`, the known values of a matrix stay as they are.
    pub fn rebuild(
        &self,
        data: &Dataset,
        only_blanks: bool,
        runtime: &Runtime,
        mut receive: impl FnMut(&[f32]) -> Result<()>,
    ) -> Result<Vec<Flagged>> {
        self.check_rebuilding(only_blanks)?;
        let (pipeline, encoder, rows) =
            (self.model.pipeline(), self.model.pipeline().encoder(), data.all_rows());

        let (binding, by_input, mut row) = (self.model.bind(data, &rows)?, self.by_input(), 0);
        let block = |inputs: &Inputs<'_>, runtime: &Runtime| {
            Ok(self.decode(&by_input, &features(pipeline, inputs.rows()?, runtime)?, runtime))
        };
        let (places, mut out) = (
            Vec::from_iter(columns(encoder).map(|column| (column.inputs().next(), column))),
            Vec::new(),
        );
        self.model.for_each_encoded(&binding, &rows, 1, runtime, block, |rebuilt| {
            let Some(scaling) = encoder.scaling() else { return receive(&rebuilt) };
            for inputs in rebuilt.chunks_exact(self.inputs) {
                let known = Vec::from_iter(binding.values(row).into_iter().map(|value| {
                    if let Value::Number(number) = value { number as f32 } else { f32::NAN }
                }));
                let counts = known
                    .iter()
                    .zip(&places)
                    .filter(|own| own.1.0.is_some())
                    .map(|own| own.0.max(0.0));
                let scale = encoder
                    .usual_depth()
                    .map_or(1.0 / binding.factor() as f32, |usual| counts.sum::<f32>() / usual);
                if only_blanks && scaling == Scaling::Presence && known.iter().any(|&count| count > 1.0) {
                    return Err(input!("the model knows only which counts are above zero, so it cannot fill one; train it with [scale range]"));
                }
                out.clear();
                out.extend(known.iter().zip(&places).map(
                    |(&known, (input, column))| match input {
                        _ if only_blanks && !known.is_nan() => known,
                        Some(input) => scale * number_of(column, scaling, inputs[*input]),
                        None => 0.0,
                    },
                ));
                receive(&out)?;
                row += 1;
            }
            Ok(())
        })
    }
}

/// The number that a column encodes as this input.
fn number_of(column: &Column<'_>, scaling: Scaling, input: f32) -> f32 {
    let ([low, high], capped) = (column.range().unwrap_or_default(), input.min(HIGHEST_INPUT));
    low + (high - low) * if scaling.saturates() { capped / (1.0 - capped) } else { input }
}
