//! Gathering each admitted patient's history from the tables.

use std::collections::HashMap;

use super::columns::{Content, File, Role, recognise, source};
use super::patients::{self, Patient};
use super::stays::{self, Stay};
use super::{FileSummary, Options, Summary};
use crate::base::{Result, input, message, quote};
use crate::data::dates;
use crate::data::table::{Parsed, Table};

/// The code of one event for each stay, on the day of its assessment.
pub(super) const ANY_ADMISSION: usize = 0;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Event {
    pub day: i32,
    pub code: usize,
    pub value: Option<f32>,
}

#[derive(Debug)]
pub(super) struct Code {
    /// Source and code.
    pub name: String,
    /// The earliest description, and its day.
    pub description: Option<(i32, String)>,
}

pub(super) struct Records {
    /// Those with an admission, in order of identifier.
    pub patients: Vec<Patient>,
    pub codes: Vec<Code>,
    /// The last day of follow-up.
    pub end: i32,
}

struct Loader<'a> {
    options: &'a Options,
    summary: &'a mut Summary,
    patients: HashMap<&'a str, Patient>,
    codes: Vec<Code>,
    /// By source, code and any value that is a word.
    code_numbers: HashMap<(&'a str, &'a str, Option<String>), usize>,
    last_entry: Option<i32>,
}

pub(super) fn load(tables: &[Table], options: &Options, summary: &mut Summary) -> Result<Records> {
    let files = recognise(tables, options)?;
    let codes = vec![Code { name: "any admission".into(), description: None }];
    let mut loader = Loader {
        options,
        summary,
        patients: HashMap::new(),
        codes,
        code_numbers: HashMap::new(),
        last_entry: None,
    };
    let mut days = Vec::new();
    for file in &files {
        days.push(file.dates(Role::Date, options, &mut loader.summary.messages)?.days);
    }
    let admissions =
        || files.iter().zip(&days).filter(|(file, _)| file.content == Content::Admissions);
    for code in &options.admission_codes {
        let has_code = |file: &File| {
            (0..file.table.rows()).any(|row| file.text(Role::Code, row) == Some(code.trim()))
        };
        if !admissions().any(|(file, _)| has_code(file)) {
            loader.summary.messages.push(message!("no admission has the code {}", quote(code)));
        }
    }
    admissions().try_for_each(|(file, days)| loader.add_stays(file, days))?;
    for (file, days) in files.iter().zip(&days) {
        loader.add_events(file, days);
        patients::add_details(file, &mut loader.patients, options, &mut loader.summary.messages)?;
    }
    loader.finish()
}

impl<'a> Loader<'a> {
    fn add_stays(&mut self, file: &File<'a>, days: &[Option<i32>]) -> Result<()> {
        let discharges =
            file.dates(Role::Discharge, self.options, &mut self.summary.messages)?.days;
        let wanted = &self.options.admission_codes;
        for (row, (&day, discharged)) in days.iter().zip(discharges).enumerate() {
            let (Some(id), Some(admitted)) = (file.text(Role::Patient, row), day) else { continue };
            self.last_entry = self.last_entry.max(day);
            let code = file.text(Role::Code, row);
            if !wanted.is_empty() && !wanted.iter().any(|wanted| Some(wanted.trim()) == code) {
                continue;
            }
            let assessed = discharged.unwrap_or(admitted);
            if assessed < admitted {
                let (out, into) = (dates::iso(assessed), dates::iso(admitted));
                let error =
                    input!("the discharge, {}, is before the admission, {}; correct it", out, into);
                return Err(file.place(error, Role::Discharge).at_line(file.table.line(row)));
            }
            self.summary.admissions += 1;
            self.summary.admissions_without_discharge += usize::from(discharged.is_none());
            self.patients
                .entry(id)
                .or_insert_with(|| Patient::new(id))
                .stays
                .push(Stay { admitted, assessed });
        }
        Ok(())
    }

    fn add_events(&mut self, file: &File<'a>, days: &[Option<i32>]) {
        let table = file.table;
        let source = source(table.name());
        let values = file.index(Role::Value).map(|at| (at, table.parse_column(at)));
        let (mut incomplete, mut not_admitted) = (0, 0);
        for (row, &day) in days.iter().enumerate() {
            let (id, code) = (file.text(Role::Patient, row), file.text(Role::Code, row));
            let complete = match file.content {
                Content::Patients => true,
                Content::Admissions => day.is_some(),
                Content::Events => day.is_some() && code.is_some(),
            };
            let Some(id) = id.filter(|_| complete) else {
                incomplete += 1;
                continue;
            };
            let Some(patient) = self.patients.get_mut(id) else {
                not_admitted += 1;
                continue;
            };
            let (Some(day), Some(code)) = (day, code) else { continue };
            let parsed =
                values.as_ref().map(|(at, parsed)| parsed[table.columns()[*at].code(row) as usize]);
            let value = parsed.and_then(Parsed::value).map(|value| value as f32);
            let word =
                file.text(Role::Value, row).filter(|_| value.is_none()).map(str::to_lowercase);
            let code =
                *self.code_numbers.entry((source, code, word)).or_insert_with_key(|(.., word)| {
                    let word = word.as_ref().map(|word| format!("={word}")).unwrap_or_default();
                    self.codes
                        .push(Code { name: format!("{source}:{code}{word}"), description: None });
                    self.codes.len() - 1
                });
            let known = &mut self.codes[code].description;
            if let Some(text) = file.text(Role::Description, row)
                && known.as_ref().is_none_or(|(first, known)| (day, text) < (*first, known))
            {
                *known = Some((day, text.to_owned()));
            }
            patient.events.push(Event { day, code, value });
        }
        self.summary.add_file(FileSummary {
            name: table.name().to_owned(),
            content: file.content.name(),
            columns: file.roles(),
            rows: table.rows(),
            incomplete_rows: incomplete,
            rows_of_patients_never_admitted: not_admitted,
        });
    }

    fn finish(self) -> Result<Records> {
        let Self { options, summary, patients, codes, last_entry, .. } = self;
        let end = options.end.or(last_entry).unwrap_or_default();
        let mut patients: Vec<Patient> = patients.into_values().collect();
        patients.sort_unstable_by(|a, b| a.id.cmp(&b.id));
        for patient in &mut patients {
            stays::settle(patient, end, summary);
            let events = &mut patient.events;
            let listed = events.len();
            events.extend(patient.stays.iter().map(|stay| Event {
                day: stay.assessed,
                code: ANY_ADMISSION,
                value: None,
            }));
            events.sort_unstable_by_key(|event| {
                (event.day, event.code, event.value.map(f32::to_bits))
            });
            events.dedup();
            summary.duplicate_events += listed + patient.stays.len() - events.len();
        }
        patients.retain(|patient| !patient.stays.is_empty());
        if patients.is_empty() {
            return Err(input!(
                "there are no admissions; check [admissions], [admission_codes] and [end]"
            ));
        }
        if let Some(last) = last_entry.filter(|&last| end > dates::add_months(last, 1)) {
            summary.messages.push(message!(
                "the last admission is on {}, so nobody counts as readmitted from then to [end]",
                dates::iso(last)
            ));
        }
        Ok(Records { patients, codes, end })
    }
}
