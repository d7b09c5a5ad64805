//! What the hosted library keeps in a model's notes, as JSON.

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use crate::dataset::Dataset;

/// The layout of the training file, by which a file with no header is understood.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Source {
    /// Every column of a table, used or not.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub(crate) columns: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) label: Option<String>,
    /// The values of a classifier's label, which show whether a nameless column is the label.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub(crate) label_values: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) zero_based: Option<bool>,
}

impl Source {
    pub(crate) fn of(data: &Dataset) -> Self {
        let columns = data
            .table()
            .map(|table| table.columns().iter().map(|column| column.name().to_owned()).collect());
        let label = data.labels().map(|labels| labels.name().to_owned());
        Self {
            columns: columns.unwrap_or_default(),
            label,
            label_values: Vec::new(),
            zero_based: data.zero_based(),
        }
    }
}

/// Holds no path, time or value of any row.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Notes {
    pub(crate) source: Source,
    pub(crate) rows: Option<usize>,
    /// The settings used, by their keys.
    pub(crate) settings: Map<String, Value>,
    /// The trainer's step count when it began on this data.
    pub(crate) first_step: u64,
    /// The budget under which it was trained in blocks.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) memory: Option<usize>,
    /// Tells an RBM from an NRBM when it was assembled, and so records no settings of its own.
    pub(crate) plain_rbm: bool,
    /// The kind of a linear model that is not a lasso. Its weights alone cannot tell.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) linear_kind: Option<String>,
}

impl Notes {
    pub(crate) fn new(data: &Dataset, rows: usize) -> Self {
        Self { source: Source::of(data), rows: Some(rows), ..Self::default() }
    }

    /// Records a setting. It goes through text so that an `f32` keeps its short form.
    pub(crate) fn set(&mut self, name: &str, value: impl Serialize) -> &mut Self {
        let value = serde_json::to_string(&value).and_then(|text| serde_json::from_str(&text));
        self.settings.insert(name.to_owned(), value.unwrap_or(Value::Null));
        self
    }
}

/// The `f64` that prints as this `f32` does, for JSON.
pub fn short(value: f32) -> f64 {
    value.to_string().parse().unwrap_or(value.into())
}
