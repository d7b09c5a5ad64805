//! Describing the data to the user.

use serde::Serialize;

use super::{Dataset, leaks};
use crate::base::{Result, quote};
use crate::data::meaning::{Kind, Profile, Why, profile};
use crate::data::table::{Parsed, Table};
/// Wider tables are not searched for a column that gives the label away: among so many, one
/// separates a small cohort by luck.
const MOST_COLUMNS_SEARCHED: usize = 1000;

/// How one column of a table is read.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct ColumnReading {
    /// The column's name.
    pub name: String,
    /// `number`, `category`, `codes`, `text`, `label`, `patient`, `date` or `left out`.
    pub read_as: &'static str,
    /// Why.
    pub reason: String,
    /// The rows in which it has no value.
    pub missing: usize,
    /// The number of different values.
    pub distinct: usize,
    /// A few words on its values, quoting none that could identify a person.
    pub summary: String,
    /// What the user should look into.
    pub warnings: Vec<String>,
}

impl Dataset {
    /// How each column of a table is read, judged from all its rows. A matrix has no entries.
    pub fn columns(&self) -> Result<Vec<ColumnReading>> {
        let Some(table) = self.table() else { return Ok(Vec::new()) };
        let profiles = profile(table, &self.all_rows(), &self.roles.overrides)?;
        Ok(profiles
            .into_iter()
            .enumerate()
            .map(|(index, profile)| self.reading(table, index, profile))
            .collect())
    }

    fn reading(&self, table: &Table, index: usize, profile: Profile) -> ColumnReading {
        let Profile { name, kind, mut reason, missing, distinct, notes: mut warnings } = profile;
        let is = |role: &Option<String>| {
            role.as_ref().is_some_and(|name| table.find(name).ok() == Some(index))
        };
        let role = match () {
            () if is(&self.roles.group) => {
                Some(("patient", "It names the patient, and is never a feature."))
            }
            () if is(&self.roles.date) => {
                Some(("date", "It dates the row, and is never a feature."))
            }
            () if self.is_reserved(index) => Some(("label", "It is what the model predicts.")),
            () if self.text_column == Some(index) => Some(("text", "Its words are the features.")),
            () if self.text_column.is_some() => Some(("left out", "Only the text is used.")),
            () => None,
        };
        let read_as = match (role, kind) {
            (Some((role, why)), _) => {
                (reason, warnings) = (why.to_owned(), Vec::new());
                role
            }
            (None, Kind::Number) => "number",
            (None, Kind::Category { .. }) => "category",
            (None, Kind::Codes { .. }) => "codes",
            (None, Kind::Ignored(_)) => "left out",
        };
        match (role, kind, &self.labels) {
            (None, Kind::Ignored(Why::Id), _)
                if distinct + missing < table.rows() && self.groups.is_none() =>
            {
                warnings.push("is left out as an id, but repeats; if it names the patient, pass it as --group so that no patient is both trained and tested on".to_owned());
            }
            (None, Kind::Ignored(Why::Id), _) => warnings.push("is left out as an id".to_owned()),
            (None, Kind::Ignored(Why::FreeText), _) => warnings
                .push("is left out as free text; --text makes its words the features".to_owned()),
            (None, Kind::Ignored(Why::Date), _) => {
                warnings.push("is left out as a date".to_owned())
            }
            (None, Kind::Number | Kind::Category { .. } | Kind::Codes { .. }, Some(labels))
                if table.columns().len() <= MOST_COLUMNS_SEARCHED
                    && labels.check_learnable().is_ok() =>
            {
                warnings.extend(leaks::suspicion(table, index, kind, labels));
            }
            _ => {}
        }
        let summary = match read_as {
            "number" => describe_numbers(table, index),
            "left out" => reason.clone(),
            _ => format!("{distinct} different values"),
        };
        ColumnReading { name, read_as, reason, missing, distinct, summary, warnings }
    }

    /// The notes from reading the file, and each column's warnings, as sentences.
    pub fn warnings(&self) -> Result<Vec<String>> {
        let mut warnings = self.notes.clone();
        if self.roles.label.is_some() || self.roles.labels_file.is_some() {
            warnings.extend(self.labels.iter().flat_map(super::Labels::warnings));
        }
        for column in self.columns()? {
            let joint =
                |warning: &String| if warning.starts_with(char::is_lowercase) { " " } else { ": " };
            warnings.extend(column.warnings.iter().map(|warning| {
                format!("column {}{}{warning}", quote(&column.name), joint(warning))
            }));
        }
        Ok(warnings)
    }
}

fn describe_numbers(table: &Table, index: usize) -> String {
    let (column, parsed) =
        (&table.columns()[index], table.parse_column(index, table.missing_tokens()));
    let number = |row: usize| {
        if let Parsed::Number(number) | Parsed::Bounded(number) = parsed[column.code(row) as usize]
        {
            Some(number as f32)
        } else {
            None
        }
    };
    let mut numbers: Vec<f32> = (0..table.rows()).filter_map(number).collect();
    numbers.sort_unstable_by(f32::total_cmp);
    let [Some(low), Some(high)] = [numbers.first(), numbers.last()] else {
        return "no numbers".to_owned();
    };
    let median = (numbers[(numbers.len() - 1) / 2] + numbers[numbers.len() / 2]) / 2.0;
    let median: f32 = format!("{median:.4e}").parse().unwrap_or(median);
    format!("median {median}, from {low} to {high}")
}
