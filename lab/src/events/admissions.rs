//! Reading stays from the tables of admissions, and finding the day on which the records end.

use std::collections::HashMap;

use super::columns::{File, Schema};
use super::history::Stay;
use super::roles::Role;
use super::roster::{Roster, plain_id};
use super::visits::Classes;
use super::{Options, Summary};
use crate::base::{Error, Message, Result, input, list, message, note, quote};
use crate::dates::date_of;

/// OMOP's visits with a night in hospital, besides any that its hierarchy puts under them: inpatient, emergency and inpatient, inpatient hospital,
/// intensive care, and inpatient critical and cardiac care.
const INPATIENT_VISITS: [&str; 6] = ["9201", "262", "8717", "32037", "581379", "581383"];
/// SNOMED's code for the encounter with which Synthea certifies a death.
const DEATH_CERTIFICATE: &str = "308646001";

const YEAR: i32 = 366;
/// A date counts as mistyped only if it is among the last three (or the last 1%), and follows a gap
/// of over half a year that is also over 50 times the usual gap before it.
const FEWEST_OUTLIERS: usize = 3;
const OUTLIER_GAP: i32 = YEAR / 2;
const OUTLIER_GAP_RATIO: i32 = 50;
/// The usual gap is the mean of this many. With fewer than half as many, the gap must be ten years.
const GAPS_COMPARED: usize = 20;
/// The most doubtful rows that get a warning of their own.
const MOST_NAMED: usize = 3;

/// One date for each row of a file.
pub(super) type Days = Vec<Option<i32>>;

/// The admissions, indexed so that the rows of other tables can be joined to them.
#[derive(Default)]
pub(super) struct Admissions<'a> {
    pub roster: Roster,
    /// The last day of admission that does not look mistyped.
    pub last_entry: Option<i32>,
    /// For each admission id, the patients who have it and the days on which its codes are known, sorted by patient.
    by_id: HashMap<String, Vec<(usize, i32)>>,
    first_entry: Option<i32>,
    wanted: Vec<&'a str>,
}

impl<'a> Admissions<'a> {
    pub fn new(
        files: &[(&File<'a>, &Days)],
        hierarchy: Option<&File<'a>>,
        options: &'a Options,
        summary: &mut Summary,
    ) -> Result<Self> {
        let mut days: Vec<i32> =
            files.iter().flat_map(|(_, days)| days.iter().flatten()).copied().collect();
        days.sort_unstable();
        let is_shifted = files.iter().any(|(file, _)| file.schema == Some(Schema::Mimic));
        let backwards: Vec<i32> = days.iter().rev().map(|day| -day).collect();
        let mut admissions = Self {
            last_entry: if is_shifted { days.last().copied() } else { last_before_outliers(&days) },
            first_entry: last_before_outliers(&backwards).map(|day| -day),
            wanted: wanted_codes(files, hierarchy, options, summary)?,
            ..Self::default()
        };
        files.iter().try_for_each(|(file, days)| admissions.add(file, days, options, summary))?;
        admissions.by_id.values_mut().for_each(|found| found.sort_unstable());
        Ok(admissions)
    }

    /// The patient of an admission, and the day on which its codes are known. Some sources number each patient's
    /// admissions from 1, so the patient may be needed to tell which is meant.
    pub fn find(&self, id: &str, patient: Option<usize>) -> Option<(usize, i32)> {
        match (&self.by_id.get(&plain_id(id))?[..], patient) {
            (&[only], None) => Some(only),
            (all, patient) => {
                let after = all.partition_point(|&(own, _)| Some(own) <= patient);
                all[..after].last().copied().filter(|&(own, _)| Some(own) == patient)
            }
        }
    }

    fn add(
        &mut self,
        file: &File<'a>,
        days: &Days,
        options: &Options,
        summary: &mut Summary,
    ) -> Result<()> {
        let discharges = file.dates(Role::Discharge, options, &mut summary.messages)?.days;
        let known = self.roster.find(file, &mut Vec::new());
        let classes = file.column(Role::Class).and_then(Classes::new);
        let (mut doubts, mut certificates, mut visits) = (Vec::new(), 0, Vec::new());
        for (row, (&day, discharged)) in days.iter().zip(discharges).enumerate() {
            let (Some(id), Some(admitted)) = (file.text(Role::Patient, row), day) else { continue };
            let is_wanted = kinds(file, row).any(|kind| self.wanted.contains(&kind));
            let is_overnight = discharged.map(|discharged| discharged != admitted);
            if self.wanted.is_empty() && is_death_certificate(file, row) {
                certificates += 1;
                continue;
            } else if !self.wanted.is_empty() && !is_wanted {
                continue;
            } else if !is_wanted
                && classes.as_ref().is_some_and(|classes| !classes.is_stay(row, is_overnight))
            {
                visits.push((row, discharged.map_or(admitted, |day| day.max(admitted))));
                continue;
            }
            let place =
                |(role, error): Fault| file.place(error, role).at_line(file.table.line(row));
            let (stay, doubt) = self.stay(admitted, discharged, file, options).map_err(place)?;
            doubts.extend(doubt.map(place));
            summary.admissions += 1;
            summary.admissions_without_discharge += usize::from(discharged.is_none());
            let patient = known.get(id).copied().unwrap_or_else(|| self.roster.enrol(id));
            self.roster.patients[patient].stays.push(stay);
            let departure = discharged.zip(file.time_of_day(Role::Discharge, row));
            self.roster.patients[patient].departures.extend(departure);
            if let Some(own) = file.text(Role::Admission, row) {
                // Codes are given at discharge. If that has no date, the row is of the day of
                // admission, when they were not known yet.
                let known = stay.assessed + i32::from(discharged.is_none());
                self.by_id.entry(plain_id(own)).or_default().push((patient, known));
            }
        }
        // A visit is no admission, but it still dates the events that name it.
        let known = if visits.is_empty() { known } else { self.roster.find(file, &mut Vec::new()) };
        for &(row, day) in &visits {
            let patient = file.text(Role::Patient, row).and_then(|id| known.get(id));
            if let Some((own, &patient)) = file.text(Role::Admission, row).zip(patient) {
                self.by_id.entry(plain_id(own)).or_default().push((patient, day));
            }
        }
        let mut tell = |note: Message| summary.messages.push(note.within(file.table.name()));
        if let Some(column) = file.column(Role::Class).filter(|_| !visits.is_empty()) {
            tell(note!(
                "{} visit(s) are no stays by their {}, and so no admissions; [admission_codes] lists what counts",
                visits.len(),
                quote(column.name())
            ));
        }
        doubts.iter().take(MOST_NAMED).for_each(|doubt| tell(doubt.message().clone()));
        if doubts.len() > MOST_NAMED {
            tell(message!("{} more row(s) have such doubtful dates", doubts.len() - MOST_NAMED));
        }
        if certificates > 0 {
            let skipped =
                format!("{certificates} death certificate(s) were not counted as admissions");
            tell(note!("{}; [admission_codes] lists what counts", skipped));
        }
        Ok(())
    }

    /// Makes a stay, and says if one of its dates looks mistyped. Such a date is not used, since a
    /// stay of many years would absorb the patient's other stays.
    fn stay(
        &self,
        admitted: i32,
        discharged: Option<i32>,
        file: &File,
        options: &Options,
    ) -> std::result::Result<(Stay, Option<Fault>), Fault> {
        let assessed = discharged.unwrap_or(admitted);
        let (first, last) =
            (self.first_entry.unwrap_or(admitted), self.last_entry.unwrap_or(admitted));
        let (into, out) = (date_of(admitted), date_of(assessed));
        let (day, role, doubt) = if admitted > last && options.end.is_none() {
            let late = format!("{into} is long after the rest, which end on {}", date_of(last));
            let doubt = input!(
                "{}, so the row was left out and follow-up ends there; correct it; or give the \
                 last day with [end]",
                late
            );
            (admitted, Role::Date, doubt)
        } else if assessed < admitted && file.schema.is_none() {
            let error =
                input!("the discharge, {}, is before the admission, {}; correct it", out, into);
            return Err((Role::Discharge, error));
        } else if assessed < admitted {
            // Published data has such rows, and its users cannot correct them.
            (admitted, Role::Discharge, input!("{} is before the admission, and was not used", out))
        } else if assessed > last.max(admitted).max(options.end.unwrap_or(last)) + YEAR {
            let doubt =
                input!("{} is long after every admission, and was not used; correct it", out);
            (admitted, Role::Discharge, doubt)
        } else if admitted < first && assessed >= first.max(admitted + YEAR) {
            let doubt = input!("{} is long before the rest, and was not used; correct it", into);
            (assessed, Role::Date, doubt)
        } else {
            return Ok((Stay { admitted, assessed }, None));
        };
        Ok((Stay { admitted: day, assessed: day }, Some((role, doubt))))
    }
}

/// What is wrong with one cell of a row.
type Fault = (Role, Error);

/// The cells by which the user may say that a row counts.
fn kinds<'a>(file: &File<'a>, row: usize) -> impl Iterator<Item = &'a str> {
    [Role::Code, Role::Class].map(|role| file.text(role, row)).into_iter().flatten()
}

fn is_death_certificate(file: &File, row: usize) -> bool {
    let says_so = |text: &str| {
        text.get(..16).is_some_and(|start| start.eq_ignore_ascii_case("death certificat"))
    };
    let mut texts =
        [Role::Code, Role::Description].into_iter().filter_map(|role| file.text(role, row));
    texts.any(|text| text == DEATH_CERTIFICATE || says_so(text))
}

/// The codes that count as an admission, or none if all do.
fn wanted_codes<'a>(
    files: &[(&File, &Days)],
    hierarchy: Option<&File<'a>>,
    options: &'a Options,
    summary: &mut Summary,
) -> Result<Vec<&'a str>> {
    let codes = || {
        files.iter().flat_map(|(file, days)| (0..days.len()).map(|row| file.text(Role::Code, row)))
    };
    let occurs = |wanted: &&str| {
        files.iter().any(|(file, days)| {
            (0..days.len()).any(|row| kinds(file, row).any(|kind| kind == *wanted))
        })
    };
    let given: Vec<&str> = options.admission_codes.iter().map(|code| code.trim()).collect();
    for code in given.iter().filter(|code| !occurs(code)) {
        summary.messages.push(message!("no admission has the code {}", quote(code)));
    }
    if !given.is_empty() || files.iter().any(|(file, _)| file.schema != Some(Schema::Omop)) {
        return Ok(given);
    }
    let mut inpatient = INPATIENT_VISITS.to_vec();
    for (file, row) in
        hierarchy.iter().flat_map(|file| (0..file.table.rows()).map(move |row| (file, row)))
    {
        let is_stay =
            file.text(Role::Ancestor, row).is_some_and(|own| INPATIENT_VISITS.contains(&own));
        let kind =
            file.text(Role::Descendant, row).filter(|own| is_stay && !inpatient.contains(own));
        inpatient.extend(kind);
    }
    inpatient.retain(occurs);
    let others = codes().filter(|code| !code.is_some_and(|code| inpatient.contains(&code))).count();
    if let Some(code) = codes().flatten().next().filter(|_| inpatient.is_empty()) {
        return Err(input!(
            "no visit has an inpatient concept, such as 9201; list the concepts that count as an admission, such as [admission_codes {}]",
            code
        ));
    } else if !inpatient.is_empty() && others > 0 {
        summary.messages.push(note!(
            "only inpatient visits ({}) count as admissions, and not the other {}; \
             [admission_codes] lists what counts",
            list(inpatient.iter().copied(), ", "),
            others
        ));
    }
    Ok(inpatient)
}

/// The last of these sorted days, leaving aside a few that lie far beyond the rest.
fn last_before_outliers(days: &[i32]) -> Option<i32> {
    let last = days.len().checked_sub(1)?;
    let outliers = FEWEST_OUTLIERS.max(days.len() / 100).min(last / 2);
    let precedes_gap = |&at: &usize| {
        let (gap, compared) = (days[at + 1] - days[at], at.min(GAPS_COMPARED));
        let usual = (days[at] - days[at - compared]) / compared as i32;
        let long = if compared * 2 < GAPS_COMPARED { 10 * YEAR } else { OUTLIER_GAP };
        gap > long.max(OUTLIER_GAP_RATIO * usual)
    };
    Some(days[(last - outliers..last).find(precedes_gap).unwrap_or(last)])
}
