//! Counting what one column holds in some rows.

use nrbm_core::encode::spelling::truth;

use super::hints::{NameHint, Spread, name_hint};
use crate::table::codes::has_leading_zero;
use crate::table::spellings::Spellings;
use crate::table::{Column, Declared, Parsed, Table};

/// One distinct cell that is not missing.
pub(super) struct Level<'a> {
    /// Empty for a cell that came as a number.
    pub(super) text: &'a str,
    pub(super) code: u32,
    pub(super) parsed: Parsed,
    pub(super) rows: usize,
}

impl Level<'_> {
    pub(super) fn number(&self) -> Option<f64> {
        self.parsed.number()
    }
}

/// A column's levels in the rows being judged.
pub(super) struct Tally<'a> {
    pub(super) column: &'a Column,
    pub(super) hint: NameHint,
    pub(super) index: usize,
    pub(super) levels: Vec<Level<'a>>,
    /// The distinct numbers, rising.
    pub(super) numbers: Vec<f64>,
    /// The distinct values, with numbers compared by value.
    pub(super) distinct: usize,
    pub(super) missing: usize,
    pub(super) present: usize,
    /// If the value rises by one from each row of the file to the next, that of the first row.
    pub(super) counts_from: Option<f64>,
    /// The rows of the file that each row stands for: 1, unless the table is a sample.
    pub(super) thinning: f64,
}

impl<'a> Tally<'a> {
    pub(super) fn new(table: &'a Table, index: usize, rows: &[u32]) -> Self {
        let column = &table.columns()[index];
        let mut counts = vec![0_u32; column.distinct()];
        rows.iter().for_each(|&row| counts[column.code(row as usize) as usize] += 1);
        let parsed = table.parse_column(index);
        let levels: Vec<Level> = ((0..).zip(&parsed).zip(counts))
            .filter(|&((_, &parsed), rows)| rows > 0 && parsed != Parsed::Missing)
            .map(|((code, &parsed), rows)| Level {
                text: column.cell(code).text(),
                code,
                parsed,
                rows: rows as usize,
            })
            .collect();
        let mut numbers: Vec<f64> = levels.iter().filter_map(Level::number).collect();
        let others = levels.len() - numbers.len();
        numbers.sort_unstable_by(f64::total_cmp);
        numbers.dedup();
        let present = levels.iter().map(|level| level.rows).sum();
        let has_digit = |level: &Level| {
            level.number().is_some() || level.text.contains(|c: char| c.is_ascii_digit())
        };
        let spread = Spread {
            distinct: numbers.len() + others,
            rows: present,
            is_numbered: levels.iter().all(has_digit),
        };
        let sampled = table.sampled.as_ref();
        let place = |row: u32| sampled.map_or(row, |sampled| sampled.rows[row as usize]);
        let offset = |&row: &u32| match parsed[column.code(row as usize) as usize] {
            Parsed::Number(value) if value.fract() == 0.0 => value - f64::from(place(row)),
            _ => f64::NAN,
        };
        let first_offset = rows.first().map_or(f64::NAN, offset);
        Self {
            column,
            hint: name_hint(column.name(), spread),
            index,
            counts_from: (numbers.len() == rows.len()
                && rows.iter().all(|row| offset(row) == first_offset))
            .then_some(first_offset),
            thinning: sampled.map_or(1.0, |sampled| sampled.file_rows as f64 / table.rows() as f64),
            distinct: spread.distinct,
            levels,
            numbers,
            missing: rows.len() - present,
            present,
        }
    }

    /// The number of rows whose level passes a test.
    pub(super) fn rows(&self, test: impl Fn(&Level<'a>) -> bool) -> usize {
        self.levels.iter().filter(|level| test(level)).map(|level| level.rows).sum()
    }

    /// Whether nine in ten of the rows with a value pass a test.
    pub(super) fn mostly(&self, test: impl Fn(&Level<'a>) -> bool) -> bool {
        let mut failed = 0;
        self.levels.iter().all(|level| {
            failed += if test(level) { 0 } else { level.rows };
            failed * 10 <= self.present
        })
    }

    /// The commonest level that passes a test; the first in sorted order among equals.
    pub(super) fn example(&self, test: impl Fn(&Level<'a>) -> bool) -> Option<&'a str> {
        let passing = self.levels.iter().filter(|level| test(level));
        passing
            .min_by_key(|level| (std::cmp::Reverse(level.rows), level.text))
            .map(|level| self.column.level(level.code))
    }

    /// Whether, as levels, its numbers are compared by value. Zeros in front, more digits than
    /// a number keeps, or a file's list of levels make them names.
    pub(super) fn has_numeric_levels(&self) -> bool {
        let is_listed = matches!(self.column.declared(), Some(Declared::Nominal(_)))
            && self.column.meaning.kind.is_none();
        let is_padded = self.levels.iter().any(|level| has_leading_zero(level.text));
        // `1.0` is how a program prints 1, but declared levels `1.1` and `1.10` are two.
        let bare = |level: &Level<'a>| {
            level.number().map(|_| self.column.level(level.code).trim_end_matches(".0"))
        };
        let is_split = self.column.meaning.exact
            && self.levels.iter().filter_map(bare).collect::<std::collections::HashSet<_>>().len()
                > self.numbers.len();
        // Among answers such as `yes`, 0 and 1 are two more spellings.
        let are_answers = self.numbers.len() < self.distinct
            && self.levels.iter().all(|level| truth(self.column.level(level.code)).is_some());
        !self.numbers.is_empty()
            && !is_split
            && !are_answers
            && !is_listed
            && !is_padded
            && self.numbers.iter().all(|value| value.abs() < 1e15)
    }

    /// Each level's text and rows, and which of them are one value.
    pub(super) fn spellings(&self) -> (Vec<(&'a str, usize)>, Spellings) {
        let texts: Vec<_> =
            self.levels.iter().map(|level| (self.column.level(level.code), level.rows)).collect();
        let spellings = Spellings::of(&texts, self.column.is_exact());
        (texts, spellings)
    }

    pub(super) fn all_whole(&self) -> bool {
        self.numbers.iter().all(|value| value.fract() == 0.0)
    }
}
