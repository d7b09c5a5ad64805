//! Describing the data to the user.

use serde::Serialize;

use super::Dataset;
use super::giveaway::Trial;
use super::leaks::{self, Leak};
use crate::base::{
    LEAST_PATIENTS, Message, Rank, Result, Support, message, note, shareable_range, usage,
};
use crate::guess::Profile;
use crate::table::{Column, Kind, Meaning, Notation, Parsed, Table};

/// Where many columns each predict the label, as genes can, only so many get a message of their own.
const MOST_LEAKS_NAMED: usize = 8;

/// How one column of a table is read.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct ColumnReading {
    /// The column's name.
    pub name: String,
    /// `number`, `category`, `codes`, `text`, `label`, `time`, `patient`, `date` or `left out`.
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
        let profiles = self.profile(&self.all_rows())?;
        if let Some(table) = self.table() {
            let trial = self.labels().and_then(|labels| Trial::new(table, labels));
            let reading = |(index, profile): (usize, &Profile)| {
                self.reading((table, index), profile, trial.as_ref())
            };
            columns.extend(profiles.iter().enumerate().map(reading));
        }
        let mut leaks = 0;
        for (name, message) in
            columns.iter().flat_map(|own| own.warnings.iter().map(|message| (&own.name, message)))
        {
            leaks += usize::from(message.rank() == Rank::Leak);
            if message.rank() != Rank::Leak || leaks <= MOST_LEAKS_NAMED {
                messages.push(message.clone().about_column(name));
            }
        }
        let more = leaks.checked_sub(MOST_LEAKS_NAMED).filter(|&more| more > 0);
        messages.extend(more.map(|more| {
            message!(
                "{} more column(s) may give the label away; [:inspect] lists them with [json]",
                more
            )
            .ranked(Rank::Leak)
        }));
        messages.extend(self.labels().and_then(|_| self.note_on_copies()));
        messages.extend(self.warning_of_weights());
        Ok((columns, messages))
    }

    fn reading(
        &self,
        (table, index): (&Table, usize),
        profile: &Profile,
        trial: Option<&Trial<'_>>,
    ) -> ColumnReading {
        let (column, Profile { kind, missing, distinct, .. }) = (&table.columns()[index], profile);
        let is_date =
            self.roles.date.as_ref().is_some_and(|name| table.find(name).ok() == Some(index));
        let role = match () {
            () if self.patient_column() == Some(index) => {
                Some(("patient", "It names the patient, and is never a feature."))
            }
            () if is_date => Some(("date", "It dates the row, and is never a feature.")),
            () if self.site_column == Some(index) => {
                Some(("site", "It names the site, and is never a feature."))
            }
            () if self.weight_column == Some(index) => {
                Some(("weight", "It weights the row, and is never a feature."))
            }
            () if self.time_column == Some(index) => {
                Some(("time", "It is the length of follow-up, and is never a feature."))
            }
            () if self.is_reserved(index) => Some(("label", "It is what the model predicts.")),
            () if self.text_column == Some(index) => Some(("text", "Its words are the features.")),
            () if self.text_column.is_some() => Some(("left out", "Only the text is used.")),
            () => None,
        };
        let (read_as, reason) = role
            .unwrap_or((if kind.is_feature() { kind.name() } else { "left out" }, &profile.reason));
        let mut warnings = if role.is_none() || self.is_screened_out(index) {
            profile.notes.clone()
        } else {
            Vec::new()
        };
        warnings.extend(
            self.patients()
                .filter(|_| read_as == "patient")
                .into_iter()
                .flat_map(|(_, notes)| notes.clone()),
        );
        match kind {
            _ if role.is_some() => {}
            Kind::Id | Kind::Text | Kind::Date if column.meaning.kind.is_some() => {}
            Kind::Id => warnings.push(note!("is left out as an id")),
            Kind::Text => warnings
                .push(note!("is left out as free text; [text] makes its words the features")),
            Kind::Date => warnings.push(note!("is left out as a date")),
            Kind::Ignore => {}
            _ => warnings.extend(self.doubts((table, index), profile, trial)),
        }
        let summary = match read_as {
            "number" => self.describe_numbers((table, index), &profile.notation),
            // Such a reason may quote a cell.
            "left out" if reason.contains('`') => {
                "It cannot be read as numbers or categories.".to_owned()
            }
            "left out" => reason.to_owned(),
            _ => format!("{distinct} different values"),
        };
        let (name, reason) = (column.name().to_owned(), reason.to_owned());
        ColumnReading {
            name,
            read_as,
            reason,
            missing: *missing,
            distinct: *distinct,
            summary,
            warnings,
        }
    }

    /// What should be said of a feature that only the label and the patients show.
    fn doubts(
        &self,
        (table, index): (&Table, usize),
        profile: &Profile,
        trial: Option<&Trial<'_>>,
    ) -> Vec<Message> {
        let column = &table.columns()[index];
        let labels = self.labels().filter(|_| trial.is_some() && !column.meaning.is_kept);
        let is_declared = column.meaning.kind.is_some() || column.meaning.direction.is_some();
        let declared = labels
            .filter(|_| is_declared)
            .and_then(|labels| leaks::find(self, (table, index), profile, labels));
        let leak = declared.map(Leak::warning).or_else(|| trial?.warning(index, profile));
        let is_all_rare = profile.kind != Kind::Number
            && profile.separator.is_none()
            && !column.meaning.is_kept
            && {
                let (mut levels, patients) =
                    (vec![Support::default(); column.distinct()], self.inseparable());
                let is_present = Vec::from_iter(
                    table.parse_column(index).into_iter().map(|own| own != Parsed::Missing),
                );
                !(0..self.rows()).any(|row| {
                    let code = column.code(row) as usize;
                    levels[code].add(patients.map_or(row as u32, |all| all[row]));
                    is_present[code] && levels[code].count() == LEAST_PATIENTS
                })
            };
        let rare = is_all_rare.then(|| message!("has no value that {} patients share, and a model stores none that is rarer; [keep] or a lower [min_count] stores them", LEAST_PATIENTS));
        leak.into_iter().chain(rare).collect()
    }

    /// The median, and the range as a model would store it.
    fn describe_numbers(&self, (table, index): (&Table, usize), notation: &Notation) -> String {
        let rows = self.all_rows();
        let numbers =
            table.numbers(index, notation, notation.parts()[0], &rows).zip(self.patients_of(&rows));
        let mut numbers: Vec<(f32, u32)> =
            numbers.filter_map(|(number, patient)| Some((number? as f32, patient))).collect();
        if !Support::suffices(numbers.iter().map(|own| own.1)) {
            return format!("numbers for under {LEAST_PATIENTS} patients");
        }
        let middle = numbers.len() / 2;
        let median = numbers.select_nth_unstable_by(middle, |a, b| a.0.total_cmp(&b.0)).1.0;
        let below =
            numbers[..numbers.len() - middle].iter().map(|own| own.0).fold(f32::MIN, f32::max);
        let median: f32 = format!("{:.4e}", below.midpoint(median)).parse().unwrap_or(median);
        let [low, high] = shareable_range(numbers.iter().copied(), median);
        format!("median {median}, from {low} to {high}")
    }

    /// What each column is taken to mean, judged from all its rows, for the user to correct.
    /// A kind is left open where stating it would change how the column is read.
    pub fn meanings(&self) -> Result<Vec<Meaning>> {
        let table = self
            .table()
            .ok_or_else(|| usage!("a matrix has no columns to describe").in_file(&self.name))?;
        let meaning = |((index, column), profile): ((usize, &Column), &Profile)| {
            let is_open = profile.is_merged
                || profile.kind == Kind::Ignore && !self.is_screened_out(index)
                || self.is_reserved(index)
                || self.text_column == Some(index);
            let unit = Some(profile.notation.unit.clone()).filter(|unit| !unit.is_empty());
            let codes = profile.notation.missing.iter().map(f64::to_string);
            Meaning {
                missing: column.meaning.missing.iter().cloned().chain(codes).collect(),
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
