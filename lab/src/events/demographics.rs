//! Reading each patient's age, sex and death. No other column of a table of patients is read.

use std::collections::{BTreeMap, HashMap};

use super::Options;
use super::columns::{Content, File};
use super::history::Patient;
use super::roles::Role;
use super::roster::plain_id;

use crate::base::{Message, Result, input, note};
use crate::dates;

const YEAR: f32 = 365.25;
/// The age, in days, that the paper's preset maps to 1.
const OLDEST: f32 = 120.0 * YEAR;
/// MIMIC-III hides an age over 89 by making it 300 years. The median of those ages is 91.4.
const HIDDEN_AGES: std::ops::Range<i32> = 299 * 365..320 * 365;
const USUAL_HIDDEN_AGE: i32 = (91.4 * 365.25) as i32;

/// Adds what `file` says about patients whose stays are already known.
pub(super) fn add_details(
    file: &File,
    places: &HashMap<&str, usize>,
    patients: &mut [Patient],
    options: &Options,
    notes: &mut Vec<Message>,
) -> Result<()> {
    if file.content != Content::Patients && file.index(Role::Death).is_none() {
        return Ok(());
    }
    let births = file.dates(Role::Birth, options, &mut Vec::new())?;
    let deaths = file.dates(Role::Death, options, notes)?;
    if births.two_digit_years {
        let note =
            note!("years of birth have two digits, and are placed before the first admission");
        notes.push(note.within(file.table.name()));
    }
    for row in 0..file.table.rows() {
        let Some(&place) = file.text(Role::Patient, row).and_then(|id| places.get(id)) else {
            continue;
        };
        let patient = &mut patients[place];
        let first = patient.stays.iter().map(|stay| stay.admitted).min().unwrap_or_default();
        let birth = match births.days[row] {
            Some(birth) if births.two_digit_years && first < birth => {
                Some(dates::add_months(birth, -1200))
            }
            Some(birth) if HIDDEN_AGES.contains(&(first - birth)) => Some(first - USUAL_HIDDEN_AGE),
            birth => birth.or_else(|| birth_from_year(file, row, first)),
        };
        let sex = file.text(Role::Sex, row).or(file.text(Role::SexText, row));
        let agreements = [
            (Role::Birth, agrees(&mut patient.birth, birth)),
            (Role::Sex, agrees(&mut patient.sex, sex.map(plain_sex))),
        ];
        if let Some(&(role, _)) = agreements.iter().find(|(_, agrees)| !agrees) {
            let error =
                input!("an earlier row says otherwise about this patient; keep one row for each");
            return Err(file.place(error, role).at_line(file.table.line(row)));
        }
        // Sources often differ by a day. The earlier date is kept, so that follow-up is never
        // overstated.
        patient.death = patient.death.into_iter().chain(deaths.days[row]).min();
    }
    Ok(())
}

/// The middle of the year or month of birth, unless the patient was admitted earlier in it.
fn birth_from_year(file: &File, row: usize, first_admitted: i32) -> Option<i32> {
    // These are whole numbers, so a comma, point or space can only separate thousands.
    let number =
        |role| plain_id(file.text(role, row)?).replace([',', '.', ' '], "").parse::<i16>().ok();
    let anchored = || number(Role::AnchorYear)?.checked_sub(number(Role::AnchorAge)?);
    let year = number(Role::BirthYear).or_else(anchored)?;
    let day =
        |month: i16, day: i16| dates::day(&format!("{year:04}-{month:02}-{day:02}"), None).ok();
    let month = number(Role::BirthMonth).filter(|month| (1..=12).contains(month));
    let exact = || day(month?, number(Role::BirthDay)?);
    let (earliest, middle) = match month {
        Some(month) => (day(month, 1)?, day(month, 15)?),
        None => (day(1, 1)?, day(7, 1)?),
    };
    exact().or(Some(first_admitted.clamp(earliest, middle)))
}

fn agrees<T: PartialEq + Clone>(known: &mut Option<T>, new: Option<T>) -> bool {
    new.is_none_or(|new| *known.get_or_insert_with(|| new.clone()) == new)
}

fn plain_sex(cell: &str) -> String {
    match cell.to_lowercase().as_str() {
        // The numbers are OMOP's concepts.
        "f" | "8532" => "female".into(),
        "m" | "8507" => "male".into(),
        other => other.into(),
    }
}

/// The features that describe the patient rather than events.
#[derive(Debug)]
pub(super) struct Demographics {
    age: bool,
    is_scaled: bool,
    sexes: Vec<String>,
}

impl Demographics {
    pub fn new(patients: &[Patient], options: &Options) -> Self {
        let mut counts: BTreeMap<&String, usize> = BTreeMap::new();
        let sexes = patients.iter().flat_map(|patient| &patient.sex);
        sexes.for_each(|sex| *counts.entry(sex).or_default() += 1);
        counts.retain(|sex, count| {
            *count >= options.min_patients || *sex == "female" || *sex == "male"
        });
        let age = patients.iter().any(|patient| patient.birth.is_some());
        Self { age, is_scaled: options.is_scaled, sexes: counts.into_keys().cloned().collect() }
    }

    pub fn names(&self) -> impl Iterator<Item = String> {
        let sexes = self.sexes.iter().map(|sex| format!("sex={sex}"));
        let age = if self.is_scaled { "age" } else { "age in years" };
        self.age.then(|| age.to_owned()).into_iter().chain(sexes)
    }

    /// An unknown age is NaN.
    pub fn append(&self, patient: &Patient, day: i32, row: &mut Vec<f32>) {
        let age = patient.age(day).map_or(f32::NAN, |days| match self.is_scaled {
            true => (days as f32 / OLDEST).min(1.0),
            false => (100.0 * days as f32 / YEAR).round() / 100.0,
        });
        row.extend(self.age.then_some(age));
        row.extend(self.sexes.iter().map(|sex| f32::from(patient.sex.as_ref() == Some(sex))));
    }
}
