//! Dividing rows into training and test sets.
//!
//! Labels are class indices, one for each row. `groups`, where given, holds each row's patient, in
//! any numbering; without it each row is its own patient. Row lists come back in rising order.

mod patients;
#[cfg(test)]
mod tests;

use std::collections::HashSet;

use serde::Serialize;

use crate::base::{Random, Result, input, usage};
use patients::{Patients, Strata};

const FOLD_STREAMS: u64 = 1 << 56;
const BOOTSTRAP_STREAMS: u64 = 3 << 56;
const MAX_FOLDS_IN_ALL: usize = 10_000;
/// Moving more rows than one in this many would unbalance the folds.
#[cfg(feature = "analysis")]
const PATIENTS_PER_STRAY: usize = 20;

/// The rows to train on and the rows to test on.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Split {
    /// The pass over the cohort that this split belongs to, from 0.
    pub repeat: usize,
    /// Rows to train on.
    pub train: Vec<u32>,
    /// Rows to test on.
    pub test: Vec<u32>,
}

impl Split {
    fn testing(part: usize, parts: &[usize], repeat: usize) -> Self {
        let (test, train) = (0..parts.len() as u32).partition(|&row| parts[row as usize] == part);
        Self { repeat, train, test }
    }
}

/// Where the rows of a split at a date went.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct TemporalCounts {
    /// Rows before the cut-off.
    pub train_rows: usize,
    /// Patients with a row before the cut-off.
    pub train_patients: usize,
    /// Rows on or after the cut-off, of patients not seen before it.
    pub test_rows: usize,
    /// Patients in the test rows.
    pub test_patients: usize,
    /// Rows on or after the cut-off that were left out because their patient was seen before it.
    pub dropped_rows: usize,
}

/// Repeated stratified folds that keep each patient's rows together: `folds` splits for the first
/// repeat, then for the second, and so on. Each repeat tests every row once.
///
/// Fails if any class has fewer patients than there are folds.
pub fn folds(
    labels: &[u32],
    groups: Option<&[u32]>,
    folds: usize,
    repeats: usize,
    seed: u64,
) -> Result<Vec<Split>> {
    if folds < 2 || repeats == 0 || folds.saturating_mul(repeats) > MAX_FOLDS_IN_ALL {
        return Err(usage!(
            "cannot make {} folds x {} repeats; ask for at least 2 folds and 1 repeat, \
             and at most {} folds in all",
            folds,
            repeats,
            MAX_FOLDS_IN_ALL
        ));
    }
    let strata = Strata::new(labels, groups)?;
    let fewest = strata.fewest_patients();
    if fewest < folds {
        let unit = if groups.is_some() { "patient" } else { "row" };
        let plural = if fewest == 1 { "" } else { "s" };
        let or_fewer = if fewest >= 2 { format!("use {fewest} folds, ") } else { String::new() };
        return Err(input!(
            "the rarest class has {} {}{}, too few for {} folds; \
             {}merge that class with another or remove its rows",
            fewest,
            unit,
            plural,
            folds,
            or_fewer
        ));
    }
    let mut splits = Vec::with_capacity(folds * repeats);
    for repeat in 0..repeats {
        let parts = strata.deal(folds, &mut Random::new(seed, FOLD_STREAMS + repeat as u64));
        splits.extend((0..folds).map(|fold| Split::testing(fold, &parts, repeat)));
    }
    Ok(splits)
}

/// As [`folds`], where `joined` puts a few more rows together than `groups` does. Those follow the first
/// of their kind into its fold, so that a stray copy in a file does not deal every patient afresh.
#[cfg(feature = "analysis")]
pub(crate) fn folds_keeping(
    labels: &[u32],
    [groups, joined]: [Option<&[u32]>; 2],
    count: usize,
    repeats: usize,
    seed: u64,
) -> Result<Vec<Split>> {
    let [apart, together] = [groups, joined].map(|own| Patients::new(labels.len(), own));
    let (apart, together) = (apart?, together?);
    if apart.count == together.count
        || (apart.count - together.count) * PATIENTS_PER_STRAY >= apart.count
    {
        return folds(labels, joined, count, repeats, seed);
    }
    let mut first = vec![0; together.count];
    (0..labels.len()).rev().for_each(|row| first[together.of_row[row]] = row);
    let mut splits = folds(labels, groups, count, repeats, seed)?;
    for split in &mut splits {
        let is_tested =
            |row: usize| split.test.binary_search(&(first[together.of_row[row]] as u32)).is_ok();
        let parts = Vec::from_iter((0..labels.len()).map(|row| usize::from(is_tested(row))));
        *split = Split::testing(1, &parts, split.repeat);
    }
    Ok(splits)
}

/// Bootstrap number `index` of `rows` rows: draws as many patients as there are, with replacement,
/// and lists all the rows of a patient once for each draw. `test` holds the rows never drawn.
///
/// Each index has its own random stream, so bootstraps can be made in any order.
pub fn bootstrap(rows: usize, groups: Option<&[u32]>, seed: u64, index: usize) -> Result<Split> {
    let patients = Patients::new(rows, groups)?;
    let mut random = Random::new(seed, BOOTSTRAP_STREAMS.wrapping_add(index as u64));
    let mut draws = vec![0; patients.count];
    for _ in 0..patients.count {
        draws[random.below(patients.count)] += 1;
    }
    let mut split = Split { repeat: index, train: Vec::with_capacity(rows), test: Vec::new() };
    for (row, &patient) in (0..).zip(&patients.of_row) {
        match draws[patient] {
            0 => split.test.push(row),
            times => split.train.extend(std::iter::repeat_n(row, times)),
        }
    }
    Ok(split)
}

/// Trains on the rows dated before day `cutoff` and tests on the rest, less those of patients seen
/// in training.
pub fn temporal(
    days: &[i32],
    groups: Option<&[u32]>,
    cutoff: i32,
) -> Result<(Split, TemporalCounts)> {
    let patients = Patients::new(days.len(), groups)?;
    let patient = |row: &u32| patients.of_row[*row as usize];
    let (train, later): (Vec<u32>, Vec<u32>) =
        (0..days.len() as u32).partition(|&row| days[row as usize] < cutoff);
    if train.is_empty() {
        return Err(input!("no row is dated before the cut-off; choose a later date"));
    }
    if later.is_empty() {
        return Err(input!("every row is dated before the cut-off; choose an earlier date"));
    }
    let seen: HashSet<usize> = train.iter().map(patient).collect();
    let test: Vec<u32> =
        later.iter().copied().filter(|row| !seen.contains(&patient(row))).collect();
    if test.is_empty() {
        return Err(input!(
            "every row from the cut-off on belongs to a patient seen before it, which leaves \
             nothing to test on; choose an earlier date"
        ));
    }
    let counts = TemporalCounts {
        train_rows: train.len(),
        train_patients: seen.len(),
        test_rows: test.len(),
        test_patients: patients.count - seen.len(),
        dropped_rows: later.len() - test.len(),
    };
    Ok((Split { repeat: 0, train, test }, counts))
}

/// Strata for rows that have none, as when nearly every follow-up ends in the event.
pub(crate) fn alternating(rows: usize) -> Vec<u32> {
    (0..rows as u32).map(|row| row % 2).collect()
}
