//! What a model remembers of its training, and how that is kept in its file's notes, as JSON.

use crate::base::{Bulk, ImageShape};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};

use super::ModelKind;
use crate::base::{Result, input};
use crate::dataset::{Dataset, Endings, Horizons};
use crate::metrics::Threshold;
use crate::table::{Meaning, Table};

/// The layout of the training file, by which a file with no header is understood.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Source {
    /// Every column of a table, used or not.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub(crate) columns: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) label: Option<String>,
    /// The column of follow-up times.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) time: Option<String>,
    /// The values of a classifier's label, which show whether a nameless column is the label.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub(crate) label_values: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) zero_based: Option<bool>,
    /// Whether the model knows how its numbers were written. The first two releases stored no
    /// decimal mark, and no unit for a duration.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub(crate) has_notation: bool,
    /// Whether a matrix named its columns.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub(crate) has_names: bool,
    /// Whether pictures were not of whole levels, so that 8-bit ones are on another scale.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub(crate) has_fractions: bool,
    /// Whether a matrix's values came near to 1, or past it, so that far smaller ones are on another scale.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub(crate) reaches_one: bool,
    /// The size that image files were brought to.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) resize: Option<ImageShape>,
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
            time: data.times().map(|times| times.name.clone()),
            label_values: Vec::new(),
            zero_based: data.zero_based(),
            has_notation: data.table().is_some(),
            has_names: data.matrix().is_some_and(|matrix| matrix.names.is_some()),
            has_fractions: data.matrix().is_some_and(|own| {
                own.image.is_some() && own.files.is_none() && !Bulk::of(own, None).is_whole
            }),
            reaches_one: data.matrix().is_some_and(|own| Bulk::of(own, None).peak > 0.5),
            resize: data
                .matrix()
                .and_then(|own| own.image)
                .filter(|_| data.dialect().iter().any(|guess| guess.setting == "resize")),
        }
    }
}

/// How far training has got, and what a run must share with it to resume to the same bytes.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Course {
    /// The epochs that were planned.
    pub(crate) epochs: Option<usize>,
    /// The trainer's step count when it began on this data.
    pub(crate) first_step: u64,
    /// The step since then at which the rate began to fall, if it falls. It reaches zero with the last epoch.
    pub(crate) falls_from: Option<usize>,
    /// Whether the weights began as an NMF's.
    pub(crate) is_from_nmf: bool,
    /// The budget under which it was trained in blocks.
    pub(crate) memory: Option<usize>,
    /// Whether a fit that cannot be resumed was stopped early.
    pub(crate) is_unfinished: bool,
}

/// All that a model remembers besides its parameters. It holds no path, time or value of any row.
#[derive(Clone, Debug, Default)]
pub(crate) struct Notes {
    pub(crate) source: Source,
    pub(crate) rows: Option<usize>,
    /// The kind of model, where its parameters do not show it.
    pub(crate) kind: Option<ModelKind>,
    pub(crate) course: Course,
    /// For a machine, the SD of the totals of the training rows' inputs.
    pub(crate) total_sd: Option<f32>,
    /// Whether the training rows had sampling weights, and if so the positive class's weighted share.
    pub(crate) is_weighted: bool,
    pub(crate) prevalence: Option<f64>,
    /// The column that held those weights.
    pub(crate) weight_column: Option<String>,
    /// How the threshold was set.
    pub(crate) threshold: Option<ThresholdRule>,
    /// The user's rule for which labels are positive, such as `>0`.
    pub(crate) positive: Option<String>,
    /// The labels that this rule made negative, if there were few.
    pub(crate) negative: Option<Vec<String>>,
    /// For the time to an event: what the status's values mean, and the horizons as they were spelled.
    pub(crate) endings: Option<Endings>,
    pub(crate) horizons: Option<Horizons>,
    /// What was said of the columns for a screen. It is stored with the encoder.
    pub(crate) described: Vec<Meaning>,
    /// The settings used, by their keys. They are shown to people, and decide nothing.
    pub(crate) settings: Map<String, Value>,
}

/// How a threshold was set.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum ThresholdRule {
    /// It was chosen from the rows, in this way.
    Chosen(Threshold),
    /// It was given as a number.
    Fixed,
}

impl ThresholdRule {
    pub(crate) fn of(threshold: Threshold) -> Self {
        if let Threshold::Fixed(_) = threshold { Self::Fixed } else { Self::Chosen(threshold) }
    }

    fn read(text: &str) -> Option<Self> {
        Some(match text {
            "fixed" => Self::Fixed,
            "best kappa" => Self::Chosen(Threshold::BestKappa),
            _ => Self::Chosen(Threshold::Sensitivity(
                text.strip_prefix("sensitivity ")?.parse().ok()?,
            )),
        })
    }

    fn text(self) -> String {
        match self {
            Self::Chosen(Threshold::BestKappa) => "best kappa".to_owned(),
            Self::Chosen(Threshold::Sensitivity(share)) => format!("sensitivity {share}"),
            _ => "fixed".to_owned(),
        }
    }
}

/// [`Notes`] as a model file has them. Several of the typed fields lie among the settings.
#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
struct Stored {
    source: Source,
    rows: Option<usize>,
    settings: Map<String, Value>,
    first_step: u64,
    #[serde(skip_serializing_if = "Option::is_none")]
    falls_from: Option<usize>,
    #[serde(skip_serializing_if = "Option::is_none")]
    memory: Option<usize>,
    #[serde(skip_serializing_if = "Option::is_none")]
    total_sd: Option<f32>,
    plain_rbm: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    linear_kind: Option<String>,
}

impl Stored {
    fn setting<T: serde::de::DeserializeOwned>(&self, key: &str) -> serde_json::Result<Option<T>> {
        self.settings.get(key).map(T::deserialize).transpose()
    }

    fn into_notes(self) -> std::result::Result<Notes, Box<dyn std::error::Error>> {
        let rule = self.setting::<String>("threshold_rule")?;
        let rule =
            rule.map(|text| ThresholdRule::read(&text).ok_or("unknown rule for the threshold"));
        let linear = self.linear_kind.as_deref().map(str::parse).transpose()?;
        Ok(Notes {
            kind: linear.or(self.plain_rbm.then_some(ModelKind::Rbm)),
            course: Course {
                epochs: self.setting("epochs")?,
                first_step: self.first_step,
                falls_from: self.falls_from,
                is_from_nmf: self.setting::<String>("start")?.is_some_and(|start| start == "nmf"),
                memory: self.memory,
                is_unfinished: self.setting("unfinished")? == Some(true),
            },
            total_sd: self.total_sd,
            is_weighted: self.setting("row_weights")? == Some(true),
            prevalence: self.setting("prevalence")?,
            weight_column: self.setting("weight_column")?,
            threshold: rule.transpose()?,
            positive: self.setting("positive")?,
            negative: self.setting("negative")?,
            endings: self.setting("status")?,
            horizons: self.setting::<String>("horizon")?.map(|text| text.parse()).transpose()?,
            described: Vec::new(),
            source: self.source,
            rows: self.rows,
            settings: self.settings,
        })
    }
}

impl Notes {
    pub(crate) fn new(data: &Dataset, rows: usize) -> Self {
        let meanings = data.table().into_iter().flat_map(Table::columns).map(|own| &own.meaning);
        let says_more = |own: &&Meaning| {
            own.label.is_some()
                || own.is_measurable.is_some()
                || own.levels.len() + own.aliases.len() > 0
        };
        let described = meanings.filter(says_more).cloned().collect();
        Self { source: Source::of(data), described, rows: Some(rows), ..Self::default() }
    }

    /// Reads a file's notes. A model that was trained step by step has none, or its maker's own.
    pub(crate) fn from_json(bytes: &[u8]) -> Result<Self> {
        let text = String::from_utf8_lossy(bytes);
        if !(text.starts_with(r#"{"source":{"#) && text.contains(r#""first_step":"#)) {
            return Ok(Self::default());
        }
        let notes = serde_json::from_str(&text).map_err(Box::from).and_then(Stored::into_notes);
        notes.map_err(|error| input!("the model's notes cannot be read: {}; use the release that wrote it, or a later one", error))
    }

    pub(crate) fn to_json(&self) -> Vec<u8> {
        let Course { epochs, first_step, falls_from, is_from_nmf, memory, is_unfinished } =
            self.course;
        let typed = [
            ("epochs", json!(epochs)),
            ("start", json!(is_from_nmf.then_some("nmf"))),
            ("falling_rate", json!(falls_from.map(|_| true))),
            ("threshold_rule", json!(self.threshold.map(ThresholdRule::text))),
            ("row_weights", json!(self.is_weighted.then_some(true))),
            ("prevalence", json!(self.prevalence.map(|share| short(share as f32)))),
            ("weight_column", json!(self.weight_column)),
            ("positive", json!(self.positive)),
            ("negative", json!(self.negative)),
            ("status", json!(self.endings)),
            ("horizon", json!(self.horizons.as_ref().map(Horizons::to_string))),
            ("unfinished", json!(is_unfinished.then_some(true))),
        ];
        let mut settings = self.settings.clone();
        settings.extend(
            typed
                .into_iter()
                .filter(|(_, value)| !value.is_null())
                .map(|(key, value)| (key.to_owned(), value)),
        );
        let stored = Stored {
            source: self.source.clone(),
            rows: self.rows,
            settings,
            first_step,
            falls_from,
            memory,
            total_sd: self.total_sd,
            plain_rbm: self.kind.is_some_and(ModelKind::has_plain_machine),
            linear_kind: self.kind.filter(|kind| kind.takes_ranks()).map(|kind| kind.to_string()),
        };
        serde_json::to_vec(&stored).expect("every key is text")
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
