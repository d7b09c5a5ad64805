//! The account of what was read, kept and left out.

use std::collections::BTreeMap;

use serde::Serialize;

use crate::base::{Message, message};

/// Counts for the whole job. `admissions`, less those merged or after death or the end, is `rows`.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
#[non_exhaustive]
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
    pub notes: Vec<String>,
    /// The notes, for a front end to spell.
    #[serde(skip)]
    pub messages: Vec<Message>,
}

/// How one table was read.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct FileSummary {
    /// The table's name.
    pub name: String,
    /// `admissions`, `events`, `patients` or `names`.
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

/// The outcomes within one horizon. The four counts add up to the rows.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct LabelSummary {
    /// The column's name.
    pub name: String,
    /// Rows labelled 1.
    pub readmitted: usize,
    /// Rows labelled 0.
    pub not_readmitted: usize,
    /// Rows left empty because the patient died without a readmission.
    pub died: usize,
    /// Rows left empty because the records end before the horizon.
    pub records_end: usize,
}

impl Summary {
    pub(super) fn add_file(&mut self, file: FileSummary) {
        let FileSummary {
            name,
            rows,
            incomplete_rows: incomplete,
            rows_of_patients_never_admitted: others,
            ..
        } = &file;
        if *incomplete > 0 {
            self.messages.push(
                message!("{} row(s) without a patient, date or code were left out", incomplete)
                    .within(name),
            );
        }
        if *others > 0 && others + incomplete == *rows {
            self.messages.push(
                message!("none of its patients has an admission; are they spelt the same way?")
                    .within(name),
            );
        }
        if file.content == "admissions" && !file.columns.contains_key("discharge") {
            self.messages.push(
                message!(
                    "found no discharge column, so rows are assessed on the day of admission; \
                 if there is one, name it with [discharge_column]"
                )
                .within(name),
            );
        }
        self.files.push(file);
    }
}
