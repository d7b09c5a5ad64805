//! The values behind a prediction, to show beside it.

use nrbm_core::encode::Value;

use super::inputs::columns;
use super::{Binding, Model};
use crate::base::Result;
use crate::dataset::Dataset;

/// A data set's cells, in the order of a model's columns.
pub struct Cells<'a> {
    model: &'a Model,
    binding: Binding<'a, 'a>,
}

impl Model {
    /// Finds this model's columns in the data.
    pub fn cells<'a>(&'a self, data: &'a Dataset) -> Result<Cells<'a>> {
        Ok(Cells { model: self, binding: self.bind(data, &[])? })
    }
}

impl Cells<'_> {
    /// A number in the model's unit, a text or null for each column. Panics if there is no such row.
    pub(crate) fn of_row(&self, row: usize) -> Vec<serde_json::Value> {
        let pairs = columns(self.model.pipeline().encoder()).zip(self.binding.values(row));
        let shown = pairs.map(|(column, value)| match value {
            Value::Number(number) => number.into(),
            Value::Level(level) => column.levels().get(level).into(),
            Value::Text(text) => text.into(),
            _ => serde_json::Value::Null,
        });
        shown.collect()
    }
}
