//! What the cells of each column look like, by which a row of data is told from a remark.

use nrbm_core::encode::Measure;

use super::record::Record;
use crate::dates::is_date;
use crate::guess::is_named_like_an_id;
use crate::table::{DEFAULT_MISSING, is_missing, is_number};

/// The first words of the rows that sum a table up.
const TOTALS: [&str; 4] = ["total", "totals", "grand total", "sum"];
const STATISTICS: [&str; 14] = [
    "mean", "average", "avg", "median", "sd", "std", "stdev", "min", "minimum", "max", "maximum",
    "count", "n", "iqr",
];
/// A remark has at least this many words, unless something else marks it.
const SENTENCE: usize = 3;
/// In a table this wide, one stray word is likelier a remark than all that is known of a patient.
const WIDE: usize = 4;

/// The rows that shapes are taken from, and the most that notes under them are taken to fill.
const MOST_ROWS: usize = 64;
const FOOT_ROWS: usize = 10;

/// Counts of one column's cells in the sample.
#[derive(Clone, Copy, Default)]
struct Shape {
    filled: u16,
    with_digit: u16,
    with_letter: u16,
    with_hash: u16,
    most_words: u16,
}

impl Shape {
    /// Numbers or dates.
    fn is_numeric(self) -> bool {
        self.has_digits() && self.with_letter * 2 < self.filled
    }

    /// Those, or codes and ids such as `P017`.
    fn has_digits(self) -> bool {
        self.with_digit * 3 > self.filled * 2
    }

    fn fits(self, cell: &str) -> bool {
        if is_missing(cell, DEFAULT_MISSING) {
            true
        } else if self.is_numeric() {
            is_number(cell)
                || is_date(cell)
                || words(cell) < SENTENCE && Measure::read(cell, '.').is_some()
        } else {
            let most_words = usize::from(self.most_words);
            self.filled > 0
                && (has_digit(cell) || !self.has_digits())
                && (most_words > SENTENCE || words(cell) <= most_words + 1)
                && !cell.ends_with(':')
        }
    }
}

/// The shape of each column.
pub(super) struct Shapes {
    columns: Vec<Shape>,
    /// Whether the first column holds numbers that are no ids.
    starts_with_measurement: bool,
    /// Whether the last column is ever empty, which would hide a shift of the cells.
    pub(super) may_end_blank: bool,
}

impl Shapes {
    /// From some rows of a table whose first column has this name. Those that may be remarks
    /// themselves are passed over: the mostly empty, the few with no digit, and a few last ones after a gap.
    pub(super) fn of(rows: &[&Record], width: usize, first_name: &str) -> Self {
        let mut last = rows.len().saturating_sub(FOOT_ROWS).max(2)..rows.len();
        let rows =
            &rows[..last.find(|&at| rows[at].line > rows[at - 1].line + 1).unwrap_or(rows.len())];
        let may_end_blank = rows.iter().any(|row| row.extent() < width);
        let filled = Vec::from_iter(rows.iter().map(|row| row.filled()));
        let fullest = filled.iter().copied().max().unwrap_or(0);
        let full = rows.iter().zip(filled).filter(|&(_, filled)| filled * 2 > fullest);
        let mut rows = Vec::from_iter(full.map(|(row, _)| row).take(MOST_ROWS));
        let is_wordy = |row: &Record| !row.cells().any(has_digit);
        if rows.iter().filter(|row| is_wordy(row)).count() * 2 < rows.len() {
            rows.retain(|row| !is_wordy(row));
        }
        let mut columns = vec![Shape::default(); width];
        for row in &rows {
            for (shape, cell) in columns.iter_mut().zip(row.cells()) {
                let has_digit = has_digit(cell);
                if !has_digit && is_missing(cell, DEFAULT_MISSING) {
                    continue;
                }
                shape.filled += 1;
                shape.with_digit += u16::from(has_digit);
                shape.with_hash += u16::from(cell.starts_with('#'));
                if cell.contains(char::is_alphabetic) {
                    shape.with_letter += 1;
                    shape.most_words = shape.most_words.max(words(cell).min(1000) as u16);
                }
            }
        }
        let firsts = Vec::from_iter(rows.iter().map(|row| row.cell(0).parse::<u64>().ok()));
        let counts_up = firsts.len() > SENTENCE && firsts.is_sorted_by(|a, b| a.is_some() && a < b);
        let starts_with_measurement =
            columns.first().is_some_and(|first| first.is_numeric() && first.with_hash == 0)
                && !counts_up
                && !is_named_like_an_id(first_name);
        Self { columns, starts_with_measurement, may_end_blank }
    }

    fn at(&self, column: usize) -> Shape {
        self.columns.get(column).copied().unwrap_or_default()
    }

    /// Whether a row has a code or id in a column of such, as no row of headings would.
    pub(super) fn has_id(&self, row: &Record) -> bool {
        let is_id = |(shape, cell): (&Shape, &str)| {
            shape.has_digits() && !shape.is_numeric() && has_digit(cell) && words(cell) == 1
        };
        self.columns.iter().zip(row.cells()).any(is_id)
    }

    /// The cells that are not empty, and whether each is like its column.
    fn filled<'a>(&self, row: &'a Record) -> impl Iterator<Item = (&'a str, bool)> {
        let cells = row.cells().enumerate().filter(|(_, cell)| !cell.is_empty());
        cells.map(|(at, cell)| (cell, self.at(at).fits(cell)))
    }

    /// Whether a line that starts with `#` is a row with such an id, and not a comment.
    pub(super) fn is_hashed_row(&self, row: &Record) -> bool {
        let first = self.at(0);
        let is_like_id = words(row.cell(0).trim_start_matches('#'))
            <= usize::from(first.most_words).max(1)
            && (has_digit(row.cell(0)) || !first.has_digits());
        let others = || self.filled(row).skip(1);
        let fitting = others().filter(|&(_, fits)| fits).count();
        match others().count() {
            0 => is_like_id && (first.with_hash > 0 || !row.cell(0).starts_with("# ")),
            count if !row.cell(0).starts_with("# ") => is_like_id || fitting * 2 > count,
            count => {
                fitting * 2 > count
                    && (is_like_id || first.with_hash > 0)
                    && !self.starts_with_measurement
            }
        }
    }

    /// Whether a row would be a note or a summary, if no data came after it. It `is_apart` if a
    /// blank line or another remark is above it.
    pub(super) fn is_remark(&self, row: &Record, is_apart: bool) -> bool {
        let width = self.columns.len();
        let Some((first, fits)) = self.filled(row).next().filter(|_| width > 1) else {
            return false;
        };
        let (filled, is_whole) = (row.filled(), row.fits(width));
        if is_among(first, &STATISTICS) && (is_apart || !fits) && sums_up(row) {
            return true;
        } else if !first.contains(char::is_alphabetic) || is_missing(first, DEFAULT_MISSING) {
            return false;
        }
        let is_prose = words(first) >= SENTENCE || first.contains(':') || first.starts_with('*');
        let is_sparse = filled <= 2 && filled < width;
        match () {
            () if fits => is_apart && filled == 1 && width > 2 && !has_digit(first),
            () if !self.filled(row).any(|(cell, fits)| fits && has_digit(cell)) => {
                is_apart || is_prose || is_whole && filled == 1 && width >= WIDE
            }
            () => (is_sparse || !is_whole) && (is_prose || is_apart && is_sparse),
        }
    }

    /// Whether a separator inside one of its cells has moved a word into a column of numbers.
    pub(super) fn is_shifted(&self, row: &Record) -> bool {
        let is_stray = |(shape, cell): (&Shape, &str)| shape.is_numeric() && !shape.fits(cell);
        self.columns.iter().zip(row.cells()).any(is_stray)
    }
}

fn words(cell: &str) -> usize {
    cell.split_whitespace().count()
}

fn has_digit(cell: &str) -> bool {
    cell.bytes().any(|byte| byte.is_ascii_digit())
}

fn is_among(cell: &str, words: &[&str]) -> bool {
    let cell = cell.trim_end_matches(':');
    words.iter().any(|word| word.eq_ignore_ascii_case(cell))
}

/// Whether only numbers follow the first cell that is not empty.
fn sums_up(row: &Record) -> bool {
    row.len() > 1 && row.cells().filter(|cell| !cell.is_empty()).skip(1).all(is_number)
}

/// Whether a row's first cell that is not empty is a word such as `Total`.
pub(super) fn starts_as_total(row: &Record) -> bool {
    row.cells().find(|cell| !cell.is_empty()).is_some_and(|first| is_among(first, &TOTALS))
}

/// Whether a row is such a word, followed only by numbers.
pub(super) fn is_total(row: &Record) -> bool {
    starts_as_total(row) && sums_up(row)
}

/// A quick test that most rows of data fail, and that no remark does unless it is set apart.
pub(super) fn may_be_remark(row: &Record) -> bool {
    let mut cells = row.cells().filter(|cell| !cell.is_empty());
    let is_summary = |first: &str| {
        first.starts_with(|start: char| start.is_ascii_alphabetic())
            && (is_among(first, &TOTALS) || is_among(first, &STATISTICS))
    };
    cells.next().is_none_or(is_summary) || cells.nth(1).is_none()
}
