//! The model card, and the record of what was done to a model after training.

use std::fmt;

use nrbm_core::encode::spelling::same_name;
use nrbm_core::{Annex, Card as Stored};
use serde::{Deserialize, Serialize};

use super::{Model, ThresholdRule};
use crate::base::{Result, input, list, quote, rounded};
use crate::metrics::Threshold;

/// The longest field of a card. It is kept short because it is stored in a device's flash.
const MOST_BYTES: usize = 4096;
/// The position of the version, which follows the name.
const VERSION: usize = 1;

/// What a model's makers say that it is, and is for. It serialises as an object of its fields.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Card([String; Stored::FIELDS.len()]);

impl Card {
    /// The names of the fields.
    pub const FIELDS: [&'static str; 6] = Stored::FIELDS;

    /// Sets a field, whose name may be in any case or spacing.
    pub fn set(&mut self, field: &str, text: &str) -> Result<()> {
        let at = Self::position(field).ok_or_else(|| {
            input!(
                "a card has no field {}; its fields are {}",
                quote(field),
                list(Self::FIELDS, ", ")
            )
        })?;
        if text.len() > MOST_BYTES || text.contains('\0') {
            return Err(input!(
                "a card's {} is at most {} bytes of text, with no zero byte",
                quote(Self::FIELDS[at]),
                MOST_BYTES
            ));
        }
        text.trim().clone_into(&mut self.0[at]);
        Ok(())
    }

    /// Each field's name and text, which is empty if it was left out.
    pub fn fields(&self) -> impl Iterator<Item = (&'static str, &str)> {
        Self::FIELDS.into_iter().zip(self.0.iter().map(String::as_str))
    }

    pub(crate) fn position(field: &str) -> Option<usize> {
        Self::FIELDS.iter().position(|name| same_name(name, field))
    }

    /// Whether it has another's name and version.
    pub(crate) fn passes_for(&self, other: &Self) -> bool {
        self.0[..=VERSION] == other.0[..=VERSION]
    }

    /// Makes `1.2` the version `1.2+updated.5f0c91ab`, given a checksum of the new model.
    pub(crate) fn mark_updated(&mut self, checksum: u32) {
        let version = self.0[VERSION].split("+updated.").next().unwrap_or_default();
        self.0[VERSION] = format!("{version}+updated.{checksum:08x}");
    }

    pub(crate) fn bytes(&self) -> Vec<u8> {
        self.0.iter().flat_map(|text| text.bytes().chain([0])).collect()
    }
}

impl Serialize for Card {
    fn serialize<S: serde::Serializer>(&self, out: S) -> std::result::Result<S::Ok, S::Error> {
        out.collect_map(self.fields())
    }
}

/// One update of a model. It displays as a phrase.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct UpdateRecord {
    /// The [identity](Model::identity) of the model that was updated.
    pub parent: String,
    /// The labelled rows that it was fitted to, if any.
    pub rows: Option<usize>,
    /// The positive ones among them.
    pub events: Option<usize>,
    /// If it was recalibrated, what was added to a complete row's log-odds.
    pub intercept: Option<f64>,
    /// What they were first multiplied by, unless only the intercept was fitted.
    pub slope: Option<f64>,
    /// Whether a model of the time to an event was given a new baseline hazard.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub baseline: bool,
    /// Whether it was rounded to whole numbers.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub integer: bool,
    /// The share of positive rows that it was then right for, where that is not `events` over `rows`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub prevalence: Option<f64>,
    /// The new threshold, if one was set.
    pub threshold: Option<f64>,
    /// The sensitivity that it was chosen for.
    pub sensitivity: Option<f64>,
    /// Whether it was chosen for the best Kappa.
    pub kappa: bool,
    /// Whether a card was attached.
    pub card: bool,
}

impl fmt::Display for UpdateRecord {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let aim = self
            .sensitivity
            .map(|share| format!(" for a sensitivity of {share}"))
            .or(self.kappa.then(|| " for the best Kappa".to_owned()));
        let steps = [
            self.intercept.map(|intercept| match self.slope {
                Some(slope) => {
                    format!("recalibrated (intercept {intercept:+.3}, slope {slope:.3})")
                }
                None => format!("recalibrated (intercept {intercept:+.3} alone)"),
            }),
            self.baseline.then(|| {
                format!(
                    "new baseline hazard{}",
                    self.slope.map(|slope| format!(" (slope {slope:.3})")).unwrap_or_default()
                )
            }),
            self.prevalence.map(|share| format!("for a prevalence of {}", rounded(share))),
            self.integer.then(|| "rounded to whole numbers".to_owned()),
            self.threshold
                .map(|at| format!("threshold set to {}{}", rounded(at), aim.unwrap_or_default())),
            self.card.then(|| "card attached".to_owned()),
        ];
        f.write_str(&steps.into_iter().flatten().collect::<Vec<_>>().join(", "))?;
        if let Some((rows, events)) = self.rows.zip(self.events) {
            write!(f, ", on {rows} rows with {events} events")?;
        }
        write!(f, "; made from {}", self.parent)
    }
}

impl Model {
    /// The SHA-256 of the model file in hexadecimal, as `sha256sum` prints it.
    pub fn identity(&self) -> String {
        self.file().identity().map(|byte| format!("{byte:02x}")).concat()
    }

    /// The model card, if one was attached.
    pub fn card(&self) -> Option<Card> {
        self.file().card().map(|card| Card(card.texts().map(str::to_owned)))
    }

    /// The rule that chose its present threshold, unless that was given as a number.
    pub(crate) fn threshold_rule(&self) -> Option<Threshold> {
        match (
            self.updates().iter().rfind(|update| update.threshold.is_some()),
            self.notes().threshold,
        ) {
            (Some(last), _) => last
                .sensitivity
                .map(Threshold::Sensitivity)
                .or(last.kappa.then_some(Threshold::BestKappa)),
            (None, Some(ThresholdRule::Chosen(rule))) => Some(rule),
            (None, _) => None,
        }
    }

    /// What was done to it after training, earliest first.
    pub fn updates(&self) -> Vec<UpdateRecord> {
        serde_json::from_slice(self.file().annex(Annex::Updates)).unwrap_or_default()
    }
}

/// What rounding a model to whole numbers did to it.
pub(crate) fn rounding_of(header: &nrbm_core::integer::Header) -> String {
    let rows = if header.measured_rows == 0 {
        "synthetic".to_owned()
    } else {
        header.measured_rows.to_string()
    };
    format!(
        "no probability moved by more than {:.4}, on {rows} rows",
        (header.largest_change * 1e4).ceil() / 1e4
    )
}
