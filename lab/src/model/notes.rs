//! What the hosted library keeps in a model's notes, as JSON.

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use crate::encoding::Source;

/// Holds no path, time or value of any row.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Notes {
    pub(crate) source: Source,
    pub(crate) rows: Option<usize>,
    /// The settings used, under the names of their flags.
    pub(crate) settings: Map<String, Value>,
    /// The trainer's step count when it began on this data.
    pub(crate) first_step: u64,
    /// The budget under which it was trained in blocks.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) memory: Option<usize>,
    /// Tells an RBM from an NRBM when it was assembled, and so records no settings of its own.
    pub(crate) plain_rbm: bool,
}

impl Notes {
    pub(crate) fn new(data: &crate::Dataset, rows: usize) -> Self {
        Self { source: Source::of(data), rows: Some(rows), ..Self::default() }
    }

    /// Records a setting. It goes through text so that an `f32` keeps its short form.
    pub(crate) fn set(&mut self, name: &str, value: impl Serialize) -> &mut Self {
        let value = serde_json::to_string(&value).and_then(|text| serde_json::from_str(&text));
        self.settings.insert(name.to_owned(), value.unwrap_or(Value::Null));
        self
    }
}
