//! Judging whether a table's first row names its columns.

use std::collections::HashSet;

use super::ReadOptions;
use super::record::Record;
use super::shapes::Shapes;
use crate::base::quote;
use crate::dates::is_date;
use crate::table::{DEFAULT_MISSING, GIVEN, is_number};

/// A cell longer than this is taken for prose, and never for a column name.
const LONGEST_NAME: usize = 300;

const UNITS: &[&str] = &[
    "%", "years", "year", "yrs", "y", "months", "days", "h", "min", "s", "ms", "kg", "g", "mg",
    "lb", "m", "cm", "mm", "l", "ml", "mmhg", "kpa", "bpm", "°c", "°f", "count", "unit", "units",
];

pub(super) struct Verdict {
    pub(super) header: bool,
    pub(super) reason: String,
    sure: bool,
}

impl Verdict {
    pub(super) fn sure(header: bool, reason: impl ToString) -> Self {
        Self { header, reason: reason.to_string(), sure: true }
    }

    fn unsure(header: bool, reason: impl ToString) -> Self {
        Self { sure: false, ..Self::sure(header, reason) }
    }

    /// Whether the row was taken for names, though it could be data.
    pub(super) fn is_doubtful_header(&self) -> bool {
        self.header && !self.sure
    }
}

/// Whether the cells themselves leave no doubt that `first` is a header.
pub(super) fn is_certain(first: &Record, below: &[&Record], options: &ReadOptions) -> bool {
    let verdict = weigh(first, below, options);
    verdict.header && verdict.sure
}

/// Whether each cell of `first` is a word that stands out from the column below it.
pub(super) fn names_every_column(first: &Record, below: &[&Record], options: &ReadOptions) -> bool {
    let votes = vote(first, below, options);
    !votes.above_values.is_empty()
        && votes.above_values.len() + votes.above_categories == first.filled()
}

/// Whether a row gives units, such as `kg` or `mg/dl`, above the columns of numbers.
pub(super) fn is_units(row: &Record, below: &[&Record], options: &ReadOptions) -> bool {
    let Votes { above_values, like_data, values, .. } = vote(row, below, options);
    let is_unit = |word: &&str| {
        let word = word.trim_matches(['(', ')', '[', ']']).to_lowercase();
        UNITS.contains(&word.as_str())
            || word.contains('/') && !word.starts_with(['#', 'n'])
            || word.starts_with("ng/")
    };
    let dashes = above_values.len() > 1 && row.cells().all(|cell| cell.is_empty() || cell == "-");
    let marked = above_values.iter().any(|word| is_unit(word) || word.starts_with(['(', '[']));
    below.len() > 1 && values.is_empty() && like_data == 0 && (marked || dashes)
}

/// Whether a row has words above numbers or dates, and nothing that a row of data would have.
pub(super) fn stands_above_values(row: &Record, below: &[&Record], options: &ReadOptions) -> bool {
    let Votes { above_values, like_data, values, .. } = vote(row, below, options);
    !above_values.is_empty() && like_data == 0 && values.is_empty()
}

/// Whether a row under the header holds labels or survey questions. At least two cells must suggest
/// it, since one could be a stray word in a row of data.
pub(super) fn describes_columns(
    row: &Record,
    names: &Record,
    below: &[&Record],
    options: &ReadOptions,
) -> bool {
    let Votes { above_values, above_categories, like_data, missing, values, .. } =
        vote(row, below, options);
    let letters = |text: &str| text.to_lowercase().replace(|c: char| !c.is_alphanumeric(), "");
    let is_label = |&(cell, name): &(&str, &str)| {
        let (said, name) = (letters(cell), letters(name));
        !said.is_empty() && (said == name || cell.ends_with('?') && above_categories > 0)
    };
    let labels = row.cells().zip(names.cells()).filter(is_label).map(|(cell, _)| cell);
    let signs: HashSet<&str> = above_values.iter().copied().chain(labels).collect();
    // A question may be as long as a document.
    let long = row.cells().filter(|cell| cell.len() > LONGEST_NAME).count();
    values.is_empty()
        && like_data <= long
        && missing < signs.len()
        && signs.len() + usize::from(above_categories > 1) > 1
        && !Shapes::of(below, row.len(), "").has_id(row)
}

pub(super) fn judge(first: &Record, below: &[&Record], options: &ReadOptions) -> Verdict {
    options.header.map_or_else(|| weigh(first, below, options), |given| Verdict::sure(given, GIVEN))
}

/// How the cells of the first row compare with their columns.
#[derive(Default)]
struct Votes<'a> {
    /// Words above numbers or dates.
    above_values: Vec<&'a str>,
    /// Words above a column of a few categories, which are not one of them.
    above_categories: usize,
    /// Other words that do not occur in their column.
    unrepeated: usize,
    /// Words that recur below, and long texts.
    like_data: usize,
    /// Missing tokens, which may also be names: `Na` is sodium.
    missing: usize,
    /// Numbers and dates.
    values: Vec<&'a str>,
}

fn vote<'a>(first: &'a Record, below: &[&Record], options: &ReadOptions) -> Votes<'a> {
    let is_missing = |cell: &str| match &options.missing {
        Some(tokens) => crate::table::is_missing(cell, tokens),
        None => DEFAULT_MISSING.iter().any(|token| token.eq_ignore_ascii_case(cell)),
    };
    let is_value = |cell: &str| is_number(cell) || is_date(cell);
    let below: Vec<&&Record> = below.iter().filter(|row| !row.cells().eq(first.cells())).collect();
    let mut votes = Votes::default();
    for (index, name) in first.cells().enumerate().filter(|(_, name)| !name.is_empty()) {
        if is_value(name) {
            votes.values.push(name);
            continue;
        }
        let cells = below.iter().map(|row| row.cell(index));
        let cells: Vec<&str> = cells.filter(|cell| !is_missing(cell)).collect();
        let distinct: HashSet<&str> = cells.iter().copied().collect();
        if is_missing(name) {
            votes.missing += 1;
        } else if distinct.contains(name) || name.len() > LONGEST_NAME {
            votes.like_data += 1;
        } else if cells.iter().filter(|cell| is_value(cell)).count() * 2 > cells.len() {
            votes.above_values.push(name);
        } else if !cells.is_empty() && distinct.len() * 2 <= cells.len() {
            votes.above_categories += 1;
        } else {
            votes.unrepeated += 1;
        }
    }
    votes
}

/// Judges the first row by its cells, whatever the user said about the header.
pub(super) fn weigh(first: &Record, below: &[&Record], options: &ReadOptions) -> Verdict {
    let hint = options.column_hint.as_deref().unwrap_or_default();
    // The names 1, 2, ... of a model trained without a header are skipped, since data could match them.
    let known: HashSet<String> =
        hint.iter().filter(|name| !is_number(name)).map(|name| name.to_lowercase()).collect();
    let matches = first.cells().filter(|cell| known.contains(&cell.to_lowercase())).count();
    if matches * 2 > first.filled().min(known.len()) {
        return Verdict::sure(true, "it holds the model's column names");
    }
    let Votes { above_values, above_categories, unrepeated, like_data, missing, values } =
        vote(first, below, options);
    let names = above_values.len() + above_categories + unrepeated;
    let word_above = |word: &str| format!("{} stands above numbers or dates", quote(word));
    if let Some(word) = above_values.first()
        && names > like_data + values.len()
        && (values.is_empty() || above_values.len() > values.len())
    {
        return Verdict::sure(true, word_above(word));
    }
    let like_data = like_data + missing;
    if !values.is_empty() {
        if like_data == 0 && is_numbered(first, &values, names, !above_values.is_empty(), below) {
            let sure = names == 0 && (values.len() > 9 || first.cell(0).is_empty());
            return Verdict { sure, ..Verdict::sure(true, "its numbers count up like labels") };
        }
        return match above_values.first() {
            Some(word) if names > like_data + values.len() => {
                Verdict::unsure(true, word_above(word))
            }
            Some(word) => {
                Verdict::unsure(false, format!("it holds numbers beside {}", quote(word)))
            }
            None => Verdict::sure(false, "it holds numbers or dates, as rows of data do"),
        };
    }
    let long = first.cells().any(|cell| cell.len() > LONGEST_NAME);
    if long || names <= like_data {
        return Verdict::sure(false, "its cells are like those below it");
    }
    if above_categories * 2 > names && like_data == 0 {
        return Verdict::sure(true, "none of its words recurs in the column below");
    }
    if !hint.is_empty() && matches == 0 {
        return Verdict::unsure(false, "it holds none of the model's column names");
    }
    if first.filled() * 2 < below.iter().map(|row| row.filled()).max().unwrap_or(0) {
        return Verdict::unsure(false, "most of its cells are empty");
    }
    if like_data > above_categories {
        return Verdict::unsure(false, "some of its words recur below");
    }
    Verdict::unsure(true, "it holds only words")
}

/// Whether numbers in the first row are names: pandas' `0,1,2`, years, wavelengths.
fn is_numbered(
    first: &Record,
    values: &[&str],
    names: usize,
    word_above_values: bool,
    below: &[&Record],
) -> bool {
    let numbers: Vec<f64> = values.iter().filter_map(|cell| cell.parse().ok()).collect();
    if below.is_empty() || numbers.len() < values.len() {
        return !below.is_empty() && word_above_values && values.iter().all(|cell| is_date(cell));
    }
    let counts = numbers.windows(2).all(|pair| pair[1] == pair[0] + 1.0);
    let from_zero = counts && values[0] == "0";
    if names > 0 {
        let rises = numbers.windows(2).all(|pair| pair[1] > pair[0]);
        let years = counts && numbers.len() > 1 && (1900.0..2100.0).contains(&numbers[0]);
        return years
            || word_above_values && (counts && numbers.len() > 1 || rises && numbers.len() > 4)
            || from_zero && numbers.len() > 3;
    }
    let has_index = first.cell(0).is_empty() && below.iter().all(|row| !row.cell(0).is_empty());
    let unlike = |index| below.iter().all(|row| row.cell(index).parse::<i64>().is_err());
    from_zero
        && (has_index || numbers.len() > 4 || numbers.len() > 1 && (0..first.len()).any(unlike))
}
