//! One dictionary-encoded column.

use std::hash::BuildHasher;
use std::ops::Range;
use std::sync::OnceLock;

use hashbrown::{DefaultHashBuilder, HashTable};
use nrbm_core::encode::Measure;

use super::number::{Basis, Style};
use super::recent::Recent;
use super::{Cell, Meaning};
use crate::dates::DateOrder;

/// The type that its source, such as an ARFF file, gives a column.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Declared {
    /// `numeric`, `real` or `integer`.
    Numeric,
    /// One of the listed levels, some of which may never occur.
    Nominal(Vec<String>),
    /// `string`.
    Text,
    /// `date`, with the order of the fields in its pattern if it has one.
    Date(Option<DateOrder>),
    /// A frame's categorical type. Levels that would all pass for numbers become [`Self::Nominal`],
    /// and words are judged as in any file.
    Categorical,
    /// A frame's named index. It can name rows and patients, but is no feature unless that is asked for.
    Index,
    /// Lengths of time, each written by [`duration`](super::duration).
    Duration {
        /// The unit in which the first two releases took them from this source, as bare numbers.
        former_nanoseconds: u64,
    },
}

/// What a level becomes in [`Column::restated`].
pub(crate) enum Restated {
    Number(f64),
    Text(String),
}

/// One code a row, in the narrowest type that holds them all.
#[derive(Clone, Debug)]
enum Codes {
    Narrow(Vec<u8>),
    Medium(Vec<u16>),
    Wide(Vec<u32>),
}

impl Codes {
    fn extend(&mut self, new: &[u32]) {
        // This has as many bits as the largest, and is quicker to find.
        let largest = new.iter().fold(0, |all, code| all | code);
        match self {
            Self::Narrow(codes) if largest <= u8::MAX.into() => {
                codes.extend(new.iter().map(|&code| code as u8))
            }
            Self::Medium(codes) if largest <= u16::MAX.into() => {
                codes.extend(new.iter().map(|&code| code as u16))
            }
            Self::Wide(codes) => codes.extend_from_slice(new),
            Self::Narrow(codes) => {
                *self = Self::Medium(codes.iter().map(|&old| old.into()).collect());
                self.extend(new);
            }
            Self::Medium(codes) => {
                *self = Self::Wide(codes.iter().map(|&old| old.into()).collect());
                self.extend(new);
            }
        }
    }
}

/// Strings kept end to end.
#[derive(Clone, Debug, Default)]
struct Arena {
    text: String,
    ends: Vec<usize>,
}

impl Arena {
    #[inline]
    fn get(&self, code: u32) -> &str {
        let code = code as usize;
        let start = code.checked_sub(1).map_or(0, |before| self.ends[before]);
        &self.text[start..self.ends[code]]
    }

    /// Codes fit in 32 bits because the number of rows is limited.
    fn push(&mut self, text: &str) -> u32 {
        self.text.push_str(text);
        self.ends.push(self.text.len());
        (self.ends.len() - 1) as u32
    }
}

/// A column: its distinct cells (levels), numbered as they first appear, and one code a row.
#[derive(Clone, Debug)]
pub struct Column {
    pub(crate) meaning: Meaning,
    /// Each level's text, which is empty for a number.
    texts: Arena,
    /// Each level's number, or NaN for text. It ends at the last number.
    numbers: Vec<f64>,
    /// Every level as text, made only if a number has to be shown.
    shown: OnceLock<Arena>,
    codes: Codes,
    pub(super) declared: Option<Declared>,
    pub(super) style: Style,
    /// The file gave this column no name although it named others.
    pub(crate) unnamed: bool,
}

impl Column {
    /// A column of numbers, text or both. `None` and NaN are missing values.
    pub fn new<'a>(name: &str, cells: impl IntoIterator<Item: Into<Cell<'a>>>) -> Self {
        let mut builder = ColumnBuilder::new(name);
        cells.into_iter().for_each(|cell| {
            builder.push(cell.into());
        });
        builder.finish()
    }

    /// The name, trimmed and distinct within the table.
    pub fn name(&self) -> &str {
        &self.meaning.name
    }

    /// The number of distinct cells, missing tokens included. Every code is below it.
    pub fn distinct(&self) -> usize {
        self.texts.ends.len()
    }

    pub(super) fn rows(&self) -> usize {
        match &self.codes {
            Codes::Narrow(codes) => codes.len(),
            Codes::Medium(codes) => codes.len(),
            Codes::Wide(codes) => codes.len(),
        }
    }

    /// The cell that a code stands for.
    #[inline]
    pub(crate) fn cell(&self, code: u32) -> Cell<'_> {
        let number = self.numbers.get(code as usize).filter(|number| !number.is_nan());
        number.map_or_else(|| Cell::Text(self.texts.get(code)), |&number| Cell::Number(number))
    }

    /// What a text says as a measurement, in the column's decimal style.
    pub(crate) fn measure<'a>(&self, text: &'a str) -> Option<Measure<'a>> {
        self.style.measure(text)
    }

    /// Whether the user or the file has declared its levels, so that none are merged.
    pub(crate) fn is_exact(&self) -> bool {
        self.meaning.exact || matches!(self.declared, Some(Declared::Nominal(_)))
    }

    /// Every distinct cell, in the order of the codes.
    pub(crate) fn cells(&self) -> impl Iterator<Item = Cell<'_>> {
        (0..self.distinct() as u32).map(|code| self.cell(code))
    }

    /// The code of a row's cell. Panics if there is no such row.
    #[inline]
    pub fn code(&self, row: usize) -> u32 {
        match &self.codes {
            Codes::Narrow(codes) => codes[row].into(),
            Codes::Medium(codes) => codes[row].into(),
            Codes::Wide(codes) => codes[row],
        }
    }

    /// Adds the codes of these rows to `out`.
    pub(crate) fn add_codes(&self, rows: &[u32], out: &mut Vec<u32>) {
        fn add<T: Copy + Into<u32>>(codes: &[T], rows: &[u32], out: &mut Vec<u32>) {
            let first = rows.first().copied().unwrap_or(0);
            // Rows that follow one another are copied a register at a time.
            let gaps =
                (0..rows.len() as u32).zip(rows).map(|(at, row)| row ^ first.wrapping_add(at));
            if gaps.fold(0, |all, gap| all | gap) == 0 {
                out.extend(codes[first as usize..][..rows.len()].iter().map(|&code| code.into()));
            } else {
                // Where most cache lines will be needed, they come far sooner in order.
                let lines = codes.iter().step_by(64 / size_of::<T>());
                if lines.len() <= rows.len() {
                    std::hint::black_box(lines.fold(0, |all, &code| all | code.into()));
                }
                out.extend(rows.iter().map(|&row| codes[row as usize].into()));
            }
        }
        match &self.codes {
            Codes::Narrow(codes) => add(codes, rows, out),
            Codes::Medium(codes) => add(codes, rows, out),
            Codes::Wide(codes) => add(codes, rows, out),
        }
    }

    /// The trimmed text that a code stands for. Panics if there is no such code.
    pub fn level(&self, code: u32) -> &str {
        let show = || {
            let mut shown = Arena::default();
            self.cells().for_each(|cell| {
                shown.push(&cell.to_string());
            });
            shown
        };
        match self.cell(code) {
            Cell::Text(text) => text,
            Cell::Number(_) => self.shown.get_or_init(show).get(code),
        }
    }

    /// Every level, in the order of the codes.
    pub fn levels(&self) -> impl ExactSizeIterator<Item = &str> {
        (0..self.distinct() as u32).map(|code| self.level(code))
    }

    /// The trimmed text of a row's cell. Panics if there is no such row.
    pub fn text(&self, row: usize) -> &str {
        self.level(self.code(row))
    }

    /// The same column, in which each level that has a `new` number or text is that instead.
    /// Its decimal mark is then settled.
    pub(crate) fn restated(&self, new: &[Option<Restated>]) -> Self {
        let mut column = Self {
            texts: Arena::default(),
            numbers: Vec::new(),
            shown: OnceLock::new(),
            ..self.clone()
        };
        for (old, new) in self.cells().zip(new) {
            let cell = match new {
                Some(Restated::Number(number)) => Cell::Number(*number),
                Some(Restated::Text(text)) => Cell::Text(text),
                None => old,
            };
            column.texts.push(cell.text());
            column.numbers.push(if let Cell::Number(number) = cell { number } else { f64::NAN });
        }
        column.style.basis = Basis::Sure;
        column
    }

    /// The type that its source declared, if any.
    pub fn declared(&self) -> Option<&Declared> {
        self.declared.as_ref()
    }

    pub(crate) fn date_order(&self) -> Option<DateOrder> {
        if let Some(Declared::Date(order)) = self.declared { order } else { None }
    }
}

const WAITING: usize = 32;

/// Makes a column a cell at a time.
#[derive(Debug)]
pub(super) struct ColumnBuilder {
    pub(super) column: Column,
    /// Whether nothing will read its values. Its whole numbers are then all kept as 0, since ids are
    /// slow to tell apart. Its other cells can still show the file's decimal mark.
    pub(super) is_spare: bool,
    known: HashTable<u32>,
    hasher: DefaultHashBuilder,
    recent: Recent,
    /// The latest codes and their count, which are stored together. Writing one code to each column
    /// in turn would be slow, because the columns' buffers all compete for the same lines of the
    /// cache.
    waiting: ([u32; WAITING], usize),
}

impl ColumnBuilder {
    pub(super) fn new(name: &str) -> Self {
        let column = Column {
            meaning: Meaning::new(name),
            texts: Arena::default(),
            numbers: Vec::new(),
            shown: OnceLock::new(),
            codes: Codes::Narrow(Vec::new()),
            declared: None,
            style: Style::default(),
            unnamed: false,
        };
        Self {
            column,
            is_spare: false,
            known: HashTable::new(),
            hasher: DefaultHashBuilder::default(),
            recent: Recent::default(),
            waiting: ([0; _], 0),
        }
    }

    /// Starts a column that is read as another is.
    pub(super) fn like(other: &Column) -> Self {
        let mut builder = Self::new("");
        let Column { meaning, declared, style, unnamed, .. } = &mut builder.column;
        (*meaning, *declared) = (other.meaning.clone(), other.declared.clone());
        (*style, *unnamed) = (other.style, other.unnamed);
        builder
    }

    /// Returns whether the cell is new to the column.
    #[inline]
    pub(super) fn push(&mut self, cell: Cell<'_>) -> bool {
        match cell {
            Cell::Text(text) => self.push_span(text, 0..text.len()),
            Cell::Number(_) => self.look_up(cell),
        }
    }

    /// As `push`, for the cell that a text has in a `span`.
    #[inline(always)]
    pub(super) fn push_span(&mut self, text: &str, span: Range<usize>) -> bool {
        match self.recent.code(&text.as_bytes()[span.start..], span.end - span.start) {
            Some(code) => self.push_code(code),
            None => return self.look_up(Cell::Text(&text[span])),
        }
        false
    }

    #[inline(always)]
    fn push_code(&mut self, code: u32) {
        let (codes, count) = &mut self.waiting;
        (codes[*count % WAITING], *count) = (code, *count + 1);
        if *count == WAITING {
            self.flush();
        }
    }

    #[inline(never)]
    fn flush(&mut self) {
        let (codes, count) = &mut self.waiting;
        self.column.codes.extend(&codes[..std::mem::take(count)]);
    }

    #[inline(never)]
    fn look_up(&mut self, given: Cell<'_>) -> bool {
        let is_whole = |text: &str| text.bytes().all(|byte| byte.is_ascii_digit());
        if self.is_spare && given.text().len() > 1 && is_whole(given.text()) {
            // The spaces let a whole key be read.
            return self.push_span("0       ", 0..1);
        }
        let (Self { column, known, hasher, recent, .. }, cell) = (&mut *self, given.tidy());
        let hash = |cell: Cell<'_>| match cell {
            Cell::Text(text) => hasher.hash_one(text),
            Cell::Number(number) => hasher.hash_one(number.to_bits()),
        };
        let own = hash(cell);
        let found = known.find(own, |&code| column.cell(code) == cell).copied();
        let code = found.unwrap_or_else(|| {
            if let Cell::Number(number) = cell {
                column.numbers.resize(column.distinct(), f64::NAN);
                column.numbers.push(number);
            }
            if known.len() == known.capacity() {
                // Growing by itself, the table would read the levels in no order, and miss the cache.
                *known = HashTable::with_capacity(2 * known.len().max(1));
                for (code, cell) in
                    (0..column.distinct() as u32).map(|code| (code, column.cell(code)))
                {
                    known.insert_unique(hash(cell), code, |&code| hash(column.cell(code)));
                }
            }
            let code = column.texts.push(cell.text());
            known.insert_unique(own, code, |&code| hash(column.cell(code)));
            code
        });
        if let (Some(code), Cell::Text(text)) = (found, given) {
            recent.remember(text.as_bytes(), code);
        }
        self.push_code(code);
        found.is_none()
    }

    pub(super) fn finish(mut self) -> Column {
        self.flush();
        let mut column = self.column;
        column.texts.text.shrink_to_fit();
        column.texts.ends.shrink_to_fit();
        match &mut column.codes {
            Codes::Narrow(codes) => codes.shrink_to_fit(),
            Codes::Medium(codes) => codes.shrink_to_fit(),
            Codes::Wide(codes) => codes.shrink_to_fit(),
        }
        column
    }
}
