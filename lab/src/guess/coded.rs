//! The rules that find diagnosis-like codes.

use std::collections::HashSet;

use super::hints::{NameHint, words};
use super::ids::{self, FEWEST_FOR_ID};
use super::tally::{Level, Tally};
use super::verdict::{Verdict, say};
use crate::base::quote;
use crate::table::codes::{has_leading_zero, is_code, is_lettered_code};
use crate::table::{Kind, Parsed};

const LIST_MARKS: [char; 4] = [';', '|', ',', ' '];
/// A column lists codes only if at least one row in this many holds a list. A rarer `1,2,3` among
/// numbers with decimal commas is a typing slip.
const ROWS_PER_LIST: usize = 10;
/// ICD-9 codes have three digits, so smaller numbers are stages or counts.
const LEAST_NUMERIC_CODE: f64 = 100.0;
/// The day numbers of recent decades, whichever year a program counts from.
const DAY_NUMBERS: std::ops::Range<f64> = 1e3..1e5;
/// Among diagnoses, the commonest fills at least one row in this many. Among dates written as day
/// numbers, no value is that common, which tells the two apart.
const ROWS_PER_COMMON_CODE: usize = 100;

/// Numeric codes each fill at least this many rows on average, and neighbouring codes are at least
/// this far apart. Measurements repeat less, and lie closer together.
const ROWS_PER_CODE: usize = 3;
const SPAN_PER_CODE: f64 = 5.0;

fn listing(separator: Option<char>, reason: String) -> Option<Verdict> {
    Some(Verdict { kind: Kind::Codes, reason, separator, warning: None })
}

pub(super) fn declared(tally: &Tally) -> Option<Verdict> {
    let used = |&mark: &char| tally.levels.iter().any(|level| level.text.contains(mark));
    listing(LIST_MARKS.into_iter().find(used), "It is declared to hold codes.".to_owned())
}

/// Cells that hold several codes.
pub(super) fn lists(tally: &Tally) -> Option<Verdict> {
    LIST_MARKS.into_iter().find_map(|mark| {
        let is_list = |level: &Level| level.text.contains(mark) && level.parsed == Parsed::Text;
        let example = tally.example(is_list)?;
        let all_codes = |level: &Level| parts(level.text, mark).all(is_code);
        let lists = tally.rows(|level| is_list(level) && all_codes(level));
        let lettered = |level: &Level| parts(level.text, mark).any(is_lettered_code);
        let plain = !matches!(mark, ',' | ' ') || tally.example(lettered).is_some();
        let coded = lists > 0
            && tally.mostly(all_codes)
            && (plain || lists * ROWS_PER_LIST > tally.present);
        (coded || is_list_of_terms(tally, mark)).then_some(())?;
        listing(Some(mark), format!("Its cells list several codes, such as {}.", quote(example)))
    })
}

fn parts(cell: &str, mark: char) -> impl Iterator<Item = &str> {
    cell.split(mark).map(str::trim).filter(|part| !part.is_empty())
}

/// `asthma;copd`: many combinations of fewer terms.
fn is_list_of_terms(tally: &Tally, mark: char) -> bool {
    let terms = tally.levels.iter().flat_map(|level| parts(level.text, mark));
    matches!(mark, ';' | '|')
        && tally.rows(|level| level.text.contains(mark)) * ROWS_PER_LIST >= tally.present
        && terms.collect::<HashSet<_>>().len() < tally.levels.len()
}

/// Cells that hold one code.
pub(super) fn single(tally: &Tally) -> Option<Verdict> {
    tally
        .mostly(|level| is_code(level.text) || level.text.is_empty() && level.number() >= Some(0.0))
        .then_some(())?;
    let dotted = !tally.all_whole() || tally.levels.iter().any(|level| level.text.contains('.'));
    let is_doubtful = !dotted && tally.hint != NameHint::Diagnosis;
    // Padding to two digits, as in months and hours, marks no code.
    let padded = |level: &Level| {
        has_leading_zero(level.text)
            && level.text.split('.').next().is_some_and(|stem| stem.len() > 2)
    };
    let reason = if let Some(code) = tally.example(|level| is_lettered_code(level.text)) {
        // A few such as `T10` and `T20` are the levels of a category.
        (!is_doubtful || !tally.numbers.is_empty() || tally.distinct > FEWEST_FOR_ID)
            .then_some(())?;
        format!("It holds codes such as {}.", quote(code))
    } else if let Some(code) = tally.example(padded) {
        format!("Its numbers keep zeros in front, as in {}, so they are codes.", quote(code))
    } else if tally.hint == NameHint::Diagnosis
        && tally.numbers.last() >= Some(&LEAST_NUMERIC_CODE)
        && !is_measured(tally)
        && !are_days(tally)
    {
        "It is named like a diagnosis, and its numbers have the form of codes.".to_owned()
    } else if tally.hint == NameHint::Code && !tally.all_whole() {
        "It is named like a code.".to_owned()
    } else {
        return None;
    };
    // Real codes recur, even in a small table; serial numbers such as P0012 do not.
    ids::nearly_unique(tally).filter(|_| is_doubtful).or(say(Kind::Codes, reason))
}

fn are_days(tally: &Tally) -> bool {
    tally.all_whole()
        && tally.numbers.iter().all(|value| DAY_NUMBERS.contains(value))
        && tally.levels.iter().all(|level| level.rows * ROWS_PER_COMMON_CODE < tally.present)
}

/// `secondary_diag` and `ICD9` name a code, but `bp_at_dx` names a measurement. Under any other
/// name, codes show themselves by a few values that recur, far apart.
fn is_measured(tally: &Tally) -> bool {
    let (name, words) = (tally.column.name().to_lowercase(), words(tally.column.name()));
    let relates = words.iter().any(|word| {
        ["at", "since", "after", "before", "from", "to", "pre", "post"].contains(&&**word)
    });
    let starts = [
        "icd", "dx", "diag", "cpt", "snomed", "drg", "prim", "princ", "main", "sec", "other",
        "add", "adm", "disch", "final",
    ];
    let span = tally.numbers[tally.numbers.len() - 1] - tally.numbers[0];
    let is_clumped = tally.distinct * ROWS_PER_CODE <= tally.present
        && span > SPAN_PER_CODE * tally.distinct as f64;
    !name.contains("code")
        && (relates || !is_clumped && !starts.iter().any(|start| name.starts_with(start)))
}
