//! Describing the data to the user.

use serde::Serialize;

use super::{Dataset, leaks};
use crate::base::{Message, Result, message, usage};
use crate::guess::Profile;
use crate::table::{Column, Kind, Meaning, Table};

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
    #[serde(skip)]
    pub warnings: Vec<Message>,
}

impl Dataset {
    /// How each column of a table is read, judged from all its rows. A matrix has no entries.
    pub fn columns(&self) -> Result<Vec<ColumnReading>> {
        Ok(self.readings()?.0)
    }

    /// As [`Dataset::columns`] with every warning about the data.
    pub(crate) fn readings(&self) -> Result<(Vec<ColumnReading>, Vec<Message>)> {
        let (mut columns, mut messages) = (Vec::new(), self.notes.clone());
        if self.roles.has_labels() {
            messages.extend(self.labels().into_iter().flat_map(super::Labels::warnings));
        }
        let Some(table) = self.table() else { return Ok((columns, messages)) };
        for (index, profile) in self.profile(&self.all_rows())?.iter().cloned().enumerate() {
            let column = self.reading(table, index, profile);

            messages.extend(
                column.warnings.iter().cloned().map(|message| message.about_column(&column.name)),
            );
            columns.push(column);
        }
        messages.extend(self.labels().and_then(|_| self.warning_of_copies()));
        Ok((columns, messages))
    }

    fn reading(&self, table: &Table, index: usize, profile: Profile) -> ColumnReading {
        let Profile { kind, mut reason, missing, distinct, notes: mut warnings, notation, .. } =
            profile;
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
                reason = why.to_owned();
                warnings = self
                    .groups
                    .iter()
                    .filter(|_| role == "patient")
                    .flat_map(|(_, notes)| notes.clone())
                    .collect();
                role
            }
            (None, Kind::Number) => "number",
            (None, Kind::Category) => "category",
            (None, Kind::Codes) => "codes",
            (None, _) => "left out",
        };
        let is_guessed = role.is_none() && table.columns()[index].meaning.kind.is_none();
        warnings.extend(match (kind, self.labels()) {
(Kind::Id, _) if is_guessed && distinct + missing < table.rows() && self.groups.is_none() =>
Some(message!("is left out as an id, but repeats; if it names the patient, pass it as [group] so that no patient is both trained and tested on")),
(Kind::Id, _) if is_guessed => Some(message!("is left out as an id")),
(Kind::Text, _) if is_guessed => Some(message!("is left out as free text; [text] makes its words the features")),
(Kind::Date, _) if is_guessed => Some(message!("is left out as a date")),
(_, Some(labels)) if role.is_none() && kind.is_feature() && table.columns().len() <= MOST_COLUMNS_SEARCHED && labels.check_learnable().is_ok() => leaks::suspicion(table, index, (kind == Kind::Number).then_some(&notation), labels),
_ => None, });
        let summary = match read_as {
            "number" => describe_numbers(table.numbers(
                index,
                &notation,
                notation.parts()[0],
                &self.all_rows(),
            )),
            "left out" => reason.clone(),
            _ => format!("{distinct} different values"),
        };
        let name = table.columns()[index].name().to_owned();
        ColumnReading { name, read_as, reason, missing, distinct, summary, warnings }
    }

    /// What each column is taken to mean, judged from all its rows, for the user to correct.
    /// A kind is left open where stating it would change how the column is read.
    pub fn meanings(&self) -> Result<Vec<Meaning>> {
        let table = self
            .table()
            .ok_or_else(|| usage!("a matrix has no columns to describe").in_file(&self.name))?;
        let meaning = |((index, column), profile): ((usize, &Column), &Profile)| {
            let is_open = profile.is_merged
                || profile.kind == Kind::Ignore
                || self.is_reserved(index)
                || self.text_column == Some(index);
            let unit = Some(profile.notation.unit.clone()).filter(|unit| !unit.is_empty());
            Meaning {
                kind: column.meaning.kind.or((!is_open).then_some(profile.kind)),
                unit,
                ..column.meaning.clone()
            }
        };
        Ok(table
            .columns()
            .iter()
            .enumerate()
            .zip(&*self.profile(&self.all_rows())?)
            .map(meaning)
            .collect())
    }

    /// What to say of data that a trained model will read in its own way: nothing of the guesses.
    pub(crate) fn messages_for_model(&self) -> Vec<Message> {
        let group = self.roles.group.as_deref().unwrap_or_default();
        let of_patients = self.groups.iter().flat_map(|(_, notes)| notes.clone());
        let by_position = (self.table().is_some_and(|table| !table.has_header()))
            .then(|| message!("the file has no header, so its columns are matched by position"));
        (self.notes.iter().cloned().chain(by_position))
            .chain(of_patients.map(|note| note.about_column(group)))
            .collect()
    }

    /// What the user should know before training on it: the notes from reading, then each column's warnings.
    pub fn messages(&self) -> Result<Vec<Message>> {
        Ok(self.readings()?.1)
    }
}

fn describe_numbers(numbers: impl Iterator<Item = Option<f64>>) -> String {
    let mut numbers: Vec<f32> = numbers.flatten().map(|number| number as f32).collect();
    numbers.sort_unstable_by(f32::total_cmp);
    let [Some(low), Some(high)] = [numbers.first(), numbers.last()] else {
        return "no numbers".to_owned();
    };
    let median = (numbers[(numbers.len() - 1) / 2] + numbers[numbers.len() / 2]) / 2.0;
    let median: f32 = format!("{median:.4e}").parse().unwrap_or(median);
    format!("median {median}, from {low} to {high}")
}
