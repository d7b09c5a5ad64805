//! Reading whole columns as numbers.

use nrbm_core::encode::spelling::truth;

use super::number::Style;
use super::{Cell, Parsed, Table, is_missing};
use crate::base::{Error, Matrix, Result, Storage, input, quote};

/// What some columns hold besides plain numbers.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub(crate) struct Survey {
    /// Some cell is a missing token, which by default a literal `NaN` is.
    pub holes: bool,
    /// Some cell is a literal NaN or infinity, or too large for an `f32`.
    pub non_finite: bool,
    /// Some cell is a word or a limit such as `<0.1`.
    pub text: bool,
}

/// How a column of numbers is written.
#[derive(Clone, Debug, Default)]
pub(crate) struct Notation {
    /// The unit that its numbers are in, or nothing.
    pub(crate) unit: String,
    /// Whether it holds pairs such as `130/80`.
    pub(crate) is_pair: bool,
    /// Whether it holds 0 and 1, so that words such as `yes` stand for those.
    pub(crate) has_truths: bool,
    /// The numbers that were found to mean missing, such as 999.
    pub(crate) missing: Vec<f64>,
}

impl Notation {
    /// The parts that a model has a column for.
    pub(crate) fn parts(&self) -> &'static [u32] {
        if self.is_pair { &[1, 2] } else { &[0] }
    }
}

/// Whether a cell that was read as a number has a currency or percent sign. Most do not, and need no second look.
pub(crate) fn may_have_unit(text: &str) -> bool {
    !text.is_ascii() || text.bytes().any(|byte| matches!(byte, b'%' | b'$'))
}

fn boolean(cell: Cell<'_>) -> Option<bool> {
    let is = |word| cell.text().eq_ignore_ascii_case(word);
    (is("true") || is("false")).then(|| is("true"))
}

fn is_non_finite(cell: Cell<'_>) -> bool {
    match cell {
        Cell::Number(number) => !(number as f32).is_finite(),
        Cell::Text(text) => text.parse::<f32>().is_ok_and(|value| !value.is_finite()),
    }
}

impl Table {
    /// Reads each level of a column, in the file's decimal style. The result is indexed by code.
    pub(crate) fn parse_column(&self, column: usize) -> Vec<Parsed> {
        self.parse_with(column, &self.missing)
    }

    /// As [`Table::parse_column`], with other missing tokens than the table's.
    pub(crate) fn parse_with(&self, column: usize, tokens: &[String]) -> Vec<Parsed> {
        let column = &self.columns[column];
        let tokens = [tokens, &column.meaning.missing].concat();
        let numbers: Vec<f64> =
            tokens.iter().filter_map(|token| Style::default().parse(token).number()).collect();
        let parse = |cell| match cell {
            Cell::Text(text) if is_missing(text, &tokens) => Parsed::Missing,
            Cell::Text(text) => column.style.parse(text),
            Cell::Number(_) if is_non_finite(cell) => Parsed::Text,
            Cell::Number(number) => Parsed::Number(number),
        };
        let judge = |parsed: Parsed| match parsed.number() {
            Some(number) if numbers.contains(&number) => Parsed::Missing,
            _ => parsed,
        };
        column.cells().map(parse).map(judge).collect()
    }

    /// Each level's number in a column that is written so: `part` 0, or 1 or 2 of a pair. A value that
    /// is missing, unreadable or outside the valid range has none.
    pub(crate) fn level_numbers(
        &self,
        column: usize,
        notation: &Notation,
        part: u32,
    ) -> Vec<Option<f64>> {
        let (parsed, column) = (self.parse_column(column), &self.columns[column]);
        let number = |(cell, parsed): (Cell<'_>, Parsed)| match parsed {
            Parsed::Missing => None,
            Parsed::Number(value) if notation.missing.contains(&value) => None,
            Parsed::Number(value) | Parsed::Bounded(value) if !may_have_unit(cell.text()) => {
                (part < 2).then_some(value)
            }
            _ => {
                let Some(measure) = column.measure(cell.text()) else {
                    return truth(cell.text()).filter(|_| notation.has_truths).map(f64::from);
                };
                let value = match part {
                    0 => measure.second.is_none().then_some(measure.value),
                    1 => Some(measure.value),
                    _ => measure.second,
                };
                measure.in_unit(value?, &notation.unit)
            }
        };
        column
            .cells()
            .zip(parsed)
            .map(number)
            .map(|number| number.filter(|&number| column.meaning.allows(number)))
            .collect()
    }

    /// Each of these rows' [`Table::level_numbers`].
    pub(crate) fn numbers(
        &self,
        column: usize,
        notation: &Notation,
        part: u32,
        rows: &[u32],
    ) -> impl Iterator<Item = Option<f64>> {
        let (numbers, column) = (self.level_numbers(column, notation, part), &self.columns[column]);
        rows.iter().map(move |&row| numbers[column.code(row as usize) as usize])
    }

    /// Whether a column holds only `True` and `False`, which a matrix takes as 1 and 0.
    pub(crate) fn is_boolean(&self, column: usize) -> bool {
        let column = &self.columns[column];
        column.meaning.kind.is_none() && column.cells().all(|cell| boolean(cell).is_some())
    }

    fn parse_for_matrix(&self, column: usize) -> Vec<Parsed> {
        let cells = self.columns[column].cells().zip(self.parse_column(column));
        let number = |(cell, parsed)| match parsed {
            Parsed::Text => boolean(cell).map_or(parsed, |truth| Parsed::Number(truth.into())),
            _ => parsed,
        };
        cells.map(number).collect()
    }

    /// Looks at the distinct cells of some columns, without touching the rows.
    pub(crate) fn survey(&self, columns: &[usize]) -> Survey {
        let mut survey = Survey::default();
        for &column in columns {
            let parsed = self.parse_for_matrix(column);
            for (level, parsed) in self.columns[column].cells().zip(parsed) {
                if !matches!(parsed, Parsed::Number(_)) {
                    let (hole, non_finite) = (parsed == Parsed::Missing, is_non_finite(level));
                    survey.holes |= hole;
                    survey.non_finite |= non_finite;
                    survey.text |= !hole && !non_finite;
                }
            }
        }
        survey
    }

    /// The given columns as a matrix: bytes if they are all whole numbers from 0 to 255.
    ///
    /// A missing value is NaN. The first other cell that is not a finite number is an error naming its line and column.
    pub(crate) fn to_matrix(&self, columns: &[usize]) -> Result<Matrix> {
        let mut values: Vec<Vec<f32>> = Vec::with_capacity(columns.len());
        let mut first_bad: Option<(usize, usize)> = None;
        for &column in columns {
            self.check_decimal_mark(column)?;
            let number = |cell| match cell {
                Parsed::Number(value) => value as f32,
                Parsed::Missing => f32::NAN,
                _ => f32::INFINITY,
            };
            let numbers = Vec::from_iter(self.parse_for_matrix(column).into_iter().map(number));
            if numbers.iter().any(|value| value.is_infinite()) {
                let bad =
                    |&row: &usize| numbers[self.columns[column].code(row) as usize].is_infinite();
                let row = (0..first_bad.map_or(self.rows, |(row, _)| row)).find(bad);
                first_bad = row.map(|row| (row, column)).or(first_bad);
            }
            values.push(numbers);
        }
        if let Some((row, column)) = first_bad {
            return Err(self.not_a_number(row, column));
        }
        let storage = if values.iter().flatten().all(|&value| f32::from(value as u8) == value) {
            Storage::Bytes(self.gather(columns, &values, |value| value as u8))
        } else {
            Storage::Floats(self.gather(columns, &values, |value| value))
        };
        let mut matrix = Matrix::new(self.rows, columns.len(), storage);
        let names = columns.iter().map(|&column| self.columns[column].name().to_owned());
        matrix.names = self.has_header.then(|| names.collect());
        Ok(matrix)
    }

    /// Transposes in bands of rows, so that the part being written stays in cache.
    fn gather<T: Copy + Default>(
        &self,
        columns: &[usize],
        values: &[Vec<f32>],
        convert: impl Fn(f32) -> T,
    ) -> Vec<T> {
        const BAND: usize = 64;
        let width = columns.len();
        let mut out = vec![T::default(); self.rows * width];
        for first in (0..self.rows).step_by(BAND) {
            for (at, (&column, values)) in columns.iter().zip(values).enumerate() {
                let column = &self.columns[column];
                for row in first..(first + BAND).min(self.rows) {
                    out[row * width + at] = convert(values[column.code(row) as usize]);
                }
            }
        }
        out
    }

    fn not_a_number(&self, row: usize, column: usize) -> Error {
        let column = &self.columns[column];
        let cell = column.text(row);
        let what = if is_non_finite(column.cell(column.code(row))) {
            "a finite 32-bit number"
        } else {
            "a number"
        };
        let cause = format!("{} is not {what}", quote(cell));
        input!(
            "{}, and a matrix takes only numbers and blanks; correct it, or leave the column \
             out with [ignore]",
            cause
        )
        .in_file(&self.name)
        .at_line(self.line(row))
        .at_column(quote(column.name()))
    }
}
