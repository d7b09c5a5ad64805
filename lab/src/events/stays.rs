//! Stays in hospital, and what followed each.

use super::history::{Patient, Stay};
use super::{LabelSummary, Summary};
use crate::base::message;
use crate::dates::{add_months, iso};

/// The months within which each label looks for a readmission.
pub(super) const HORIZONS: [i32; 3] = [1, 6, 12];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Outcome {
    Readmitted,
    NotReadmitted,
    /// Died after the discharge, and before any readmission.
    Died,
    DiedInStay,
    RecordsEnd,
}

impl Outcome {
    pub fn label(self) -> f32 {
        match self {
            Self::Readmitted => 1.0,
            Self::NotReadmitted | Self::Died => 0.0,
            Self::DiedInStay | Self::RecordsEnd => f32::NAN,
        }
    }
}

pub(super) fn label_name(months: i32) -> String {
    format!("readmitted_{months}m")
}

/// Orders a patient's stays, drops those after death or `end`, and joins duplicates and transfers.
pub(super) fn clean(patient: &mut Patient, end: i32, summary: &mut Summary) {
    let stays = &mut patient.stays;
    stays.sort_unstable();
    summary.admissions_after_end += stays.extract_if(.., |stay| stay.admitted > end).count();
    let after_death = |stay: &mut Stay| patient.death.is_some_and(|death| stay.admitted > death);
    summary.admissions_after_death += stays.extract_if(.., after_death).count();
    stays.dedup_by(|next, stay| {
        let overlaps = next.admitted <= stay.assessed;
        if overlaps {
            stay.assessed = stay.assessed.max(next.assessed);
            summary.admissions_merged += 1;
        }
        overlaps
    });
}

pub(super) fn outcome(patient: &Patient, stay: &Stay, months: i32, end: i32) -> Outcome {
    let horizon = add_months(stay.assessed, months);
    let next = patient.stays.get(patient.stays.partition_point(|other| other <= stay));
    // A period of observation that ends with a death has missed nothing.
    let is_lost = patient.observed_until(stay.assessed).is_some_and(|until| {
        horizon > until && patient.death.is_none_or(|death| death > add_months(until, 1))
    });
    // The end of the records is checked first. Near it, only readmissions can be seen, so keeping
    // those rows while dropping the others would inflate the rate.
    if horizon > end || is_lost {
        Outcome::RecordsEnd
    } else if patient.death.is_some_and(|death| death <= stay.assessed) {
        Outcome::DiedInStay
    } else if next.is_some_and(|next| next.admitted <= horizon) {
        Outcome::Readmitted
    } else if patient.death.is_some_and(|death| death <= horizon) {
        Outcome::Died
    } else {
        Outcome::NotReadmitted
    }
}

/// The days from a stay's end to a readmission, to death or to the end of the records, and which of those it was.
/// A patient who died in the stay was never at risk.
pub(super) fn follow_up(patient: &Patient, stay: &Stay, end: i32) -> [f32; 2] {
    if patient.death.is_some_and(|death| death <= stay.assessed) {
        return [f32::NAN; 2];
    }
    let is_lost = |&until: &i32| patient.death.is_none_or(|death| death > add_months(until, 1));
    let last =
        patient.observed_until(stay.assessed).filter(is_lost).map_or(end, |until| until.min(end));
    let next = patient.stays.get(patient.stays.partition_point(|other| other <= stay));
    // In the order of `ENDINGS`. Of two on one day, the first counts.
    let days = [next.map(|next| next.admitted), patient.death, Some(last.max(stay.assessed))];
    let first = days.into_iter().zip(0_u8..).filter_map(|(day, ending)| Some((day?, ending))).min();
    first.map_or([f32::NAN; 2], |(day, ending)| [(day - stay.assessed) as f32, ending.into()])
}

/// Adds the counts of patients, rows and outcomes to the summary.
pub(super) fn count_rows(patients: &[Patient], end: i32, summary: &mut Summary) {
    let rows = || patients.iter().flat_map(|one| one.stays.iter().map(move |stay| (one, stay)));
    (summary.patients, summary.rows, summary.end) = (patients.len(), rows().count(), iso(end));
    for months in HORIZONS {
        let mut label = LabelSummary { name: label_name(months), ..LabelSummary::default() };
        for (patient, stay) in rows() {
            *match outcome(patient, stay, months, end) {
                Outcome::Readmitted => &mut label.readmitted,
                Outcome::NotReadmitted => &mut label.not_readmitted,
                Outcome::Died => &mut label.died,
                Outcome::DiedInStay => &mut label.died_in_stay,
                Outcome::RecordsEnd => &mut label.records_end,
            } += 1;
        }
        summary.labels.push(label);
    }
    let ageless = rows().filter(|(patient, stay)| patient.age(stay.assessed).is_none()).count();
    if ageless > 0 && patients.iter().any(|patient| patient.birth.is_some()) {
        let note =
            message!("{} row(s) have no age: the date of birth is missing or later", ageless);
        summary.messages.push(note);
    }
}
