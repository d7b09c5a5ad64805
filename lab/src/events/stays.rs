//! Stays in hospital, and what followed each.

use super::Summary;
use super::patients::Patient;
use crate::dates::add_months;

/// The months within which each label looks for a readmission.
pub(super) const HORIZONS: [i32; 3] = [1, 6, 12];

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Stay {
    pub admitted: i32,
    /// The day of discharge, or else of admission.
    pub assessed: i32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Outcome {
    Readmitted,
    NotReadmitted,
    Died,
    RecordsEnd,
}

impl Outcome {
    pub fn label(self) -> f32 {
        match self {
            Self::Readmitted => 1.0,
            Self::NotReadmitted => 0.0,
            Self::Died | Self::RecordsEnd => f32::NAN,
        }
    }
}

pub(super) fn label_name(months: i32) -> String {
    format!("readmitted_{months}m")
}

/// Orders a patient's stays, drops those after death or `end`, and joins duplicates and transfers.
pub(super) fn settle(patient: &mut Patient, end: i32, summary: &mut Summary) {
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
    // The calendar is asked first. Near the end only readmissions can be seen, so keeping those
    // while dropping the rest would inflate the rate.
    if horizon > end {
        Outcome::RecordsEnd
    } else if next.is_some_and(|next| next.admitted <= horizon) {
        Outcome::Readmitted
    } else if patient.death.is_some_and(|death| death <= horizon) {
        Outcome::Died
    } else {
        Outcome::NotReadmitted
    }
}
