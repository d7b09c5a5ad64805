//! Reading headers of more than one row, which survey tools and grouped columns produce.

use std::collections::HashMap;

use super::record::Record;
use super::{ReadOptions, header};
use crate::table::is_number;

/// The most rows of labels or types that are looked for under a header.
const MOST_FURTHER: usize = 3;
/// What SurveyMonkey writes under a question that has one answer.
const SOLE_ANSWERS: [&str; 2] = ["Response", "Open-Ended Response"];

/// Looks for a header of two rows, with group names above column names. Returns the index of the
/// upper row and the joined names. `start`, the supposed first row, may be either of the two.
pub(super) fn two_rows(
    rows: &[&Record],
    start: usize,
    options: &ReadOptions,
) -> Option<(usize, Vec<String>)> {
    let fits = |&at: &usize| {
        let [upper, lower, below @ ..] = &rows[at..] else { return false };
        let is_used = |column: &usize| below.iter().any(|row| !row.cell(*column).is_empty());
        let used: Vec<usize> = (0..lower.len()).filter(is_used).collect();
        let lacks = |row: &Record, column: usize| row.cell(column).is_empty();
        let is_grouped = |&column: &usize| {
            column > 0 && (lacks(upper, column) || upper.cell(column) == upper.cell(column - 1))
        };
        // Surveys need their own test. A tick box's value repeats its heading, and a scale's
        // headings are numbers, so their second row looks like data.
        let is_survey = (0..lower.len()).any(|at| {
            let is_key = upper.cell(at).replace(' ', "").eq_ignore_ascii_case("RespondentID");
            is_key && lacks(lower, at)
                || SOLE_ANSWERS.contains(&lower.cell(at))
                    && used.iter().any(is_grouped)
                    && below.iter().all(|row| row.cell(at) != lower.cell(at))
        });
        let names_groups = || {
            used.iter().any(is_grouped)
                && used.iter().all(|&at| at == 0 || !lacks(upper, at) || !lacks(lower, at))
                && header::stands_above_values(lower, below, options)
        };
        upper.len() == lower.len()
            && upper.filled() > 1
            && !used.is_empty()
            && (at == start || used.iter().any(|&at| lacks(lower, at) && !lacks(upper, at)))
            && (is_survey || names_groups())
    };
    let at =
        (start.saturating_sub(1)..=start).find(fits).filter(|_| options.header != Some(false))?;
    Some((at, joined(rows[at], rows[at + 1])))
}

/// Each column's name, with its group's name in front if it would otherwise be ambiguous.
fn joined(upper: &Record, lower: &Record) -> Vec<String> {
    let mut uses: HashMap<&str, usize> = HashMap::new();
    upper.cells().chain(lower.cells()).for_each(|name| *uses.entry(name).or_default() += 1);
    let are_answers = lower.cells().any(|name| SOLE_ANSWERS.contains(&name));
    let (mut group, mut names) = ("", Vec::new());
    for (above, own) in upper.cells().zip(lower.cells()) {
        group = if above.is_empty() { group } else { above };
        names.push(match own {
            _ if own.is_empty() || SOLE_ANSWERS.contains(&own) => above.to_owned(),
            _ if group.is_empty() || group == own || uses[own] == 1 && !are_answers => {
                own.to_owned()
            }
            _ => format!("{group} - {own}"),
        });
    }
    names
}

/// How many of the rows below a header describe its columns again, with questions, labels or types.
pub(super) fn count_descriptions(
    names: &Record,
    below: &[&Record],
    options: &ReadOptions,
) -> usize {
    // Qualtrics ends its headings with a row of JSON.
    let is_import_row = |row: &&Record| {
        let is_import_id = |cell: &str| cell.starts_with('{') && cell.contains("ImportId");
        row.cells().filter(|cell| is_import_id(cell)).count() * 2 > row.filled()
    };
    let describes = |&at: &usize| {
        let [row, rest @ ..] = &below[at..] else { return false };
        // Below a header of two rows, pandas writes the name of its index on a row of its own.
        let names_index = names.cell(0).is_empty()
            && row.extent() == 1
            && rest.first().is_some_and(|next| is_number(next.cell(0)));
        rest.len() > 1
            && row.len() == names.len()
            && !row.cells().any(is_number)
            && !row.cells().eq(names.cells())
            && !header::is_units(row, rest, options)
            && (names_index || header::describes_columns(row, names, rest, options))
            && header::judge(names, rest, options).header
    };
    match below.iter().take(MOST_FURTHER).position(is_import_row) {
        _ if options.header == Some(false) => 0,
        Some(last) => last + 1,
        None => (0..MOST_FURTHER).take_while(describes).count(),
    }
}
