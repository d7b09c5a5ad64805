//! The summary of what was read, kept and left out.

use std::collections::BTreeMap;

use serde::Serialize;

use crate::base::{Message, message};

/// Counts for the whole job. `admissions`, less those merged or after death or the end, is `rows`.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
pub struct Summary {
    /// Each table, admissions first.
    pub files: Vec<FileSummary>,
    /// Patients with a row.
    pub patients: usize,
    /// Rows written.
    pub rows: usize,
    /// Columns written, without the patient, date and labels.
    pub features: usize,
    /// Admissions listed, with a wanted code.
    pub admissions: usize,
    /// Those of them that had no discharge date.
    pub admissions_without_discharge: usize,
    /// Those joined to a stay that they repeat, overlap or continue.
    pub admissions_merged: usize,
    /// Those left out because they follow the patient's death.
    pub admissions_after_death: usize,
    /// Those left out because they follow `end`.
    pub admissions_after_end: usize,
    /// Events that repeated another's patient, day, code and value.
    pub duplicate_events: usize,
    /// Codes that became features.
    pub codes_kept: usize,
    /// Codes that too few patients had within a window.
    pub codes_dropped: usize,
    /// The last day of follow-up, as `YYYY-MM-DD`.
    pub end: String,
    /// Each label column.
    pub labels: Vec<LabelSummary>,
    /// What the user should be told.
    #[serde(rename = "notes", serialize_with = "as_sentences")]
    pub messages: Vec<Message>,
}

fn as_sentences<S: serde::Serializer>(messages: &[Message], out: S) -> Result<S::Ok, S::Error> {
    out.collect_seq(messages.iter().map(Message::to_string))
}

/// How one table was read.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct FileSummary {
    /// The table's name.
    pub name: String,
    /// `admissions`, `events`, `patients`, `names`, `periods` or `hierarchy`.
    pub content: &'static str,
    /// The column used for each of `patient`, `date`, `code` and so on. No other is read.
    pub columns: BTreeMap<&'static str, String>,
    /// Its rows.
    pub rows: usize,
    /// Rows left out for want of a patient, date or code.
    pub incomplete_rows: usize,
    /// Rows left out because their patient has no admission.
    pub rows_of_patients_never_admitted: usize,
}

/// The outcomes within one horizon. The five counts add up to the rows.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
pub struct LabelSummary {
    /// The column's name.
    pub name: String,
    /// Rows labelled 1.
    pub readmitted: usize,
    /// Rows labelled 0, whose patient lived to the horizon.
    pub not_readmitted: usize,
    /// Rows labelled 0 because the patient died before any readmission.
    pub died: usize,
    /// Rows left empty because the patient died during the stay.
    pub died_in_stay: usize,
    /// Rows left empty because the records, or the patient's, end before the horizon.
    pub records_end: usize,
}

impl Summary {
    pub(super) fn add_file(&mut self, file: FileSummary) {
        let (incomplete, others) = (file.incomplete_rows, file.rows_of_patients_never_admitted);
        let mut tell = |message: Message| self.messages.push(message.within(&file.name));
        if incomplete > 0 {
            tell(message!("{} row(s) without a patient, date or code were left out", incomplete));
        }
        if others > 0 && others + incomplete == file.rows {
            tell(message!("none of its patients has an admission; are they spelt the same way?"));
        }
        if file.content == "admissions" && !file.columns.contains_key("discharge") {
            tell(message!(
                "found no discharge column, so rows are assessed on the day of admission; \
                 if there is one, name it with [discharge_column]"
            ));
        }
        self.files.push(file);
    }
}
