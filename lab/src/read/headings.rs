//! Headers of more than one row, as survey tools and grouped columns make them.

use std::collections::HashMap;

use super::record::Record;
use super::{ReadOptions, header};
use crate::table::is_number;

/// The most rows of labels or types that are looked for under a header.
const MOST_FURTHER: usize = 3;
/// What SurveyMonkey writes under a question that has one answer.
const SOLE_ANSWERS: [&str; 2] = ["Response", "Open-Ended Response"];

/// The first of two rows that name the columns between them, and those names. The table was
/// thought to begin at `start`, which may be either.
pub(super) fn two_tiers(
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
        // Tick boxes repeat their heading as their value, and a scale's headings are numbers.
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

/// A column's own name, after that of its group where it would not be clear without.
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
pub(super) fn further(names: &Record, below: &[&Record], options: &ReadOptions) -> usize {
    // Qualtrics ends its headings with a row of JSON.
    let is_import_row = |row: &&Record| {
        let is_import_id = |cell: &str| cell.starts_with('{') && cell.contains("ImportId");
        row.cells().filter(|cell| is_import_id(cell)).count() * 2 > row.filled()
    };
    let describes = |&at: &usize| {
        let [row, rest @ ..] = &below[at..] else { return false };
        // Under two tiers, pandas gives the name of its index a row.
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
