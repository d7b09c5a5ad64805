//! One dictionary-encoded column.

use super::number::Style;
use crate::data::dates::DateOrder;

/// The type that an ARFF file gives a column.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Declared {
    /// `numeric`, `real` or `integer`.
    Numeric,
    /// One of the listed levels, some of which may never occur.
    Nominal(Vec<String>),
    /// `string`.
    Text,
    /// `date`, with the order of the fields in its pattern if it has one.
    Date(Option<DateOrder>),
}

/// One code a row, in the narrowest type that holds them all.
#[derive(Clone, Debug)]
pub(super) enum Codes {
    Narrow(Vec<u8>),
    Medium(Vec<u16>),
    Wide(Vec<u32>),
}

impl Codes {
    pub(super) fn push(&mut self, code: u32) {
        match self {
            Self::Narrow(codes) if code <= u8::MAX.into() => codes.push(code as u8),
            Self::Medium(codes) if code <= u16::MAX.into() => codes.push(code as u16),
            Self::Wide(codes) => codes.push(code),
            Self::Narrow(codes) => {
                *self = Self::Medium(codes.iter().map(|&old| old.into()).collect());
                self.push(code);
            }
            Self::Medium(codes) => {
                *self = Self::Wide(codes.iter().map(|&old| old.into()).collect());
                self.push(code);
            }
        }
    }
}

/// Strings kept end to end.
#[derive(Clone, Debug, Default)]
pub(super) struct Arena {
    text: String,
    ends: Vec<usize>,
}

impl Arena {
    pub(super) fn get(&self, code: u32) -> &str {
        let code = code as usize;
        let start = code.checked_sub(1).map_or(0, |before| self.ends[before]);
        &self.text[start..self.ends[code]]
    }

    /// Codes fit in 32 bits because the number of rows is limited.
    pub(super) fn push(&mut self, text: &str) -> u32 {
        self.text.push_str(text);
        self.ends.push(self.text.len());
        (self.ends.len() - 1) as u32
    }
}

/// A column: its distinct cells (levels), numbered as they first appear, and one code a row.
#[derive(Clone, Debug)]
pub struct Column {
    pub(super) name: String,
    pub(super) levels: Arena,
    pub(super) codes: Codes,
    pub(super) declared: Option<Declared>,
    pub(crate) style: Style,
    /// The file gave this column no name although it named others.
    pub(crate) unnamed: bool,
}

impl Column {
    /// The name, trimmed and distinct within the table.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The number of distinct cells, missing tokens included. Every code is below it.
    pub fn distinct(&self) -> usize {
        self.levels.ends.len()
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

    /// The trimmed text that a code stands for. Panics if there is no such code.
    pub fn level(&self, code: u32) -> &str {
        self.levels.get(code)
    }

    /// Every level, in the order of the codes.
    pub fn levels(&self) -> impl ExactSizeIterator<Item = &str> {
        (0..self.distinct() as u32).map(|code| self.level(code))
    }

    /// The trimmed text of a row's cell. Panics if there is no such row.
    pub fn text(&self, row: usize) -> &str {
        self.level(self.code(row))
    }

    /// The type that the file declared, if it is ARFF.
    pub fn declared(&self) -> Option<&Declared> {
        self.declared.as_ref()
    }

    pub(crate) fn date_order(&self) -> Option<DateOrder> {
        if let Some(Declared::Date(order)) = self.declared { order } else { None }
    }

    pub(super) fn shrink(&mut self) {
        self.levels.text.shrink_to_fit();
        self.levels.ends.shrink_to_fit();
        match &mut self.codes {
            Codes::Narrow(codes) => codes.shrink_to_fit(),
            Codes::Medium(codes) => codes.shrink_to_fit(),
            Codes::Wide(codes) => codes.shrink_to_fit(),
        }
    }
}
