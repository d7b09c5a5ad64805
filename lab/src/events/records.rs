//! Gathering each admitted patient's history from the tables.

use std::collections::HashMap;

use super::admissions::{Admissions, Days};
use super::clock::DAY;
use super::codes::{ANY_ADMISSION, Code, Codes, Variant};
use super::columns::{Content, File, RawCode, Schema, recognise, source};
use super::history::{Event, Patient, Stay};
use super::roles::Role;
use super::values::{Value, Values};
use super::{FileSummary, Options, Summary, demographics, follow_up, stays};
use crate::base::{Result, input, message, note};
use crate::dates;
use crate::table::Table;

/// A culture with no date of its report is taken as known after so many days, when most are final.
const CULTURE_DAYS: i32 = 5;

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
    admissions: Admissions<'a>,
    codes: Codes<'a>,
}

pub(super) fn load(tables: &[Table], options: &Options, summary: &mut Summary) -> Result<Records> {
    let files = recognise(tables, options, &mut summary.messages)?;
    let mut days: Vec<Days> = Vec::new();
    for file in &files {
        days.push(file.dates(Role::Date, options, &mut summary.messages)?.days);
    }
    let listing = files.iter().zip(&days).filter(|(file, _)| file.content == Content::Admissions);
    let admissions = Admissions::new(
        &listing.collect::<Vec<_>>(),
        files.iter().find(|file| file.content == Content::Hierarchy),
        options,
        summary,
    )?;
    let mut loader = Loader { options, summary, admissions, codes: Codes::new() };
    files.iter().zip(&days).try_for_each(|(file, days)| loader.add(file, days))?;
    for names in files.iter().filter(|file| file.content == Content::Names) {
        loader.codes.look_up(names, &files);
    }
    let is_shifted = files.iter().any(|file| file.schema == Some(Schema::Mimic));
    let has_periods = loader.admissions.roster.patients.iter().any(|own| !own.periods.is_empty());
    loader.summary.messages.extend((is_shifted && !has_periods && options.end.is_none()).then(|| message!(
        "MIMIC moves each patient's dates, and without anchor_year_group it is not known where follow-up ends, so a last stay counts as not readmitted"
    )));
    loader.finish()
}

impl<'a> Loader<'a> {
    fn add(&mut self, file: &File<'a>, days: &Days) -> Result<()> {
        let (table, notes) = (file.table, &mut self.summary.messages);
        let places = self.admissions.roster.find(file, notes);
        let everyone = &mut self.admissions.roster.patients;
        demographics::add_details(file, &places, everyone, self.options, notes)?;
        follow_up::add_periods(file, &places, everyone, self.options, notes)?;
        let reported = file.dates(Role::Reported, self.options, notes)?.days;
        let delay = if file.has_cultures() { CULTURE_DAYS } else { 0 };
        let (source, values) = (source(table.name()), Values::new(file)?);
        let first_units = first_units(file, days);
        let (mut incomplete, mut not_admitted, mut mistakes) = (0, 0, 0);
        let is_of_patients = !matches!(file.content, Content::Names | Content::Hierarchy);
        for (row, &day) in days.iter().enumerate().filter(|_| is_of_patients) {
            let day = day.or(reported[row]);
            let (id, code) = (file.text(Role::Patient, row), file.code(row));
            let place = id.and_then(|id| places.get(id).copied());
            // An event without a date or patient takes them from its admission. It is dated at
            // discharge, since billing codes are known only then.
            let admission = file.text(Role::Admission, row).filter(|_| {
                file.content == Content::Events
                    && (id.is_none() || day.is_none() && place.is_some())
            });
            let (place, day) = match admission.and_then(|own| self.admissions.find(own, place)) {
                Some((place, assessed)) => (Some(place), day.or(Some(assessed))),
                None => (place, day),
            };
            let is_unadmitted = id.is_some() && place.is_none();
            // A row without a date column takes its admission's date, which some patients do not have.
            let is_dated = day.is_some() || is_unadmitted && file.index(Role::Date).is_none();
            let complete = (id.is_some() || place.is_some())
                && match file.content {
                    Content::Admissions => day.is_some(),
                    Content::Events => code.is_some() && is_dated,
                    _ => true,
                };
            incomplete += usize::from(!complete);
            not_admitted += usize::from(complete && is_unadmitted);
            let (Some(place), Some(day), Some(code)) = (place, day, code) else { continue };
            if file.is_void(row) {
                mistakes += 1;
                continue;
            }
            let time = file.time_of_day(Role::Date, row).or(file.time_of_day(Role::Time, row));
            let moment = DAY * i64::from(day) + time.unwrap_or(0);
            let report = reported[row].map(|day| (day, file.time_of_day(Role::Reported, row)));
            let (day, time) = report.map_or((day + delay, time), |report| report.max((day, time)));
            let day = self.admissions.roster.patients[place].first_use(day, time);
            let is_other = |unit: &&str| {
                first_units.get(&code).is_some_and(|(_, first)| !first.eq_ignore_ascii_case(unit))
            };
            let unit = || file.text(Role::Unit, row).filter(is_other).map(str::to_lowercase);
            let mut add = |variant, value| {
                let code = self.codes.number(source, code, variant);
                if let Some(text) = file.text(Role::Description, row) {
                    self.codes.describe(code, day, text);
                }
                self.admissions.roster.patients[place].events.push(Event {
                    day,
                    moment,
                    code,
                    value,
                });
            };
            match values.of(file, row) {
                Value::Absent => add(Variant::default(), None),
                Value::Word(word) => add(Variant { word: Some(word), ..Variant::default() }, None),
                Value::Number(number) => {
                    add(Variant { unit: unit(), ..Variant::default() }, Some(number))
                }
                Value::Limit { number, is_upper } => {
                    add(Variant { unit: unit(), ..Variant::default() }, Some(number));
                    if !self.options.is_scaled {
                        let word = if is_upper { "below a limit" } else { "above a limit" };
                        add(Variant { word: Some(word.to_owned()), ..Variant::default() }, None);
                    }
                }
                Value::Pair(numbers) => (0..).zip(numbers).for_each(|(side, number)| {
                    add(Variant { word: None, unit: unit(), side: Some(side) }, Some(number))
                }),
            }
        }
        let note = note!("{} row(s) marked as errors or as rewritten were left out", mistakes);
        self.summary.messages.extend((mistakes > 0).then(|| note.within(table.name())));
        self.summary.add_file(FileSummary {
            name: table.name().to_owned(),
            content: file.content.name(),
            columns: file.roles(),
            rows: table.rows(),
            incomplete_rows: incomplete,
            rows_of_patients_never_admitted: not_admitted,
        });
        Ok(())
    }

    fn finish(self) -> Result<Records> {
        let Self { options, summary, admissions, codes } = self;
        let (mut patients, last_entry) = (admissions.roster.patients, admissions.last_entry);
        let end = options.end.or(last_entry).unwrap_or_default();
        patients.sort_unstable_by(|a, b| a.id.cmp(&b.id));
        for patient in &mut patients {
            stays::clean(patient, end, summary);
            patient.periods.sort_unstable();
            let events = &mut patient.events;
            let listed = events.len();
            let any = |stay: &Stay| Event {
                day: stay.assessed,
                moment: 0,
                code: ANY_ADMISSION,
                value: None,
            };
            events.extend(patient.stays.iter().map(any));
            events.sort_unstable_by_key(|one| {
                (one.day, one.code, one.value.map(f32::to_bits), -one.moment)
            });
            events.dedup_by_key(|one| (one.day, one.code, one.value));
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
        Ok(Records { patients, codes: codes.all, end })
    }
}

/// Each code's earliest unit, and its day. Readings in another unit are never averaged with those.
fn first_units<'a>(file: &File<'a>, days: &Days) -> HashMap<RawCode<'a>, (Option<i32>, &'a str)> {
    let mut first = HashMap::new();
    for (row, &day) in days.iter().enumerate() {
        if let Some((unit, code)) = file.text(Role::Unit, row).zip(file.code(row)) {
            let known = first.entry(code).or_insert((day, unit));
            *known = (day, unit).min(*known);
        }
    }
    first
}
