//! Reading one cell as a number.

use nrbm_core::encode::Measure;

use super::cell::zeroed;

/// The character between a number's whole part and its fraction.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum DecimalMark {
    /// `1,234.5`
    #[default]
    Point,
    /// `1.234,5`
    Comma,
}

impl DecimalMark {
    pub(crate) fn character(self) -> char {
        if self == Self::Point { '.' } else { ',' }
    }

    pub(super) fn other(self) -> Self {
        if self == Self::Point { Self::Comma } else { Self::Point }
    }
}

/// What a cell holds.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Parsed {
    /// A missing token.
    Missing,
    /// A number that is finite as an `f32`. `12%` is 12.
    Number(f64),
    /// A limit, such as `<0.1`, `>8` or `90+`.
    Bounded(f64),
    /// Anything else, infinity included.
    Text,
}

impl Parsed {
    pub(crate) fn number(self) -> Option<f64> {
        if let Self::Number(value) = self { Some(value) } else { None }
    }

    /// The number, or the limit.
    pub(crate) fn value(self) -> Option<f64> {
        if let Self::Number(value) | Self::Bounded(value) = self { Some(value) } else { None }
    }

    /// The number that a cell of a category stands for, if `f32` tells it from its neighbours.
    pub(crate) fn level_number(self) -> Option<f64> {
        let Self::Number(number) = self else { return None };
        (number.abs() < f64::from(1 << f32::MANTISSA_DIGITS)).then_some(number + 0.0)
    }
}

/// How one column writes its numbers.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Style {
    pub(super) mark: DecimalMark,
    /// The user named the mark, so the other one is never tried.
    pub(super) strict: bool,
    /// The format itself writes `1.234` for a fraction, whatever text cells do.
    pub(super) native: bool,
    pub(super) basis: Basis,
}

/// Why a column has its mark, which matters for a cell such as `1,234`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Basis {
    /// The user or its own cells say so, or it has no such cell.
    #[default]
    Sure,
    /// The rest of the file shows it.
    Shown,
    /// Nothing speaks against a point.
    Usual,
    /// Only the separator suggests it. This and the next are too little to train on.
    Hinted,
    /// Nothing does.
    Open,
}

impl Style {
    /// Reads a cell with its unit, or as a pair.
    pub(super) fn measure(self, cell: &str) -> Option<Measure<'_>> {
        let read = |mark: DecimalMark| Measure::read(cell, mark.character());
        read(self.mark).or_else(|| read(self.mark.other()).filter(|_| !self.strict))
    }

    /// Reads a cell that is not missing.
    pub(super) fn parse(self, cell: &str) -> Parsed {
        if let Some(number) = self.native.then(|| plain(cell)).flatten() {
            return Parsed::Number(number);
        }
        match parse(cell, self.mark) {
            Parsed::Text if !self.strict => parse(cell, self.mark.other()),
            parsed => parsed,
        }
    }
}

/// Whether a cell is a number or a limit under either decimal mark.
pub(crate) fn is_number(cell: &str) -> bool {
    Style::default().parse(cell) != Parsed::Text
}

pub(super) fn parse(cell: &str, mark: DecimalMark) -> Parsed {
    let usual = (mark == DecimalMark::Point || !cell.contains('.')).then(|| plain(cell)).flatten();
    let written = || match Measure::read(cell, mark.character()).filter(Measure::is_bare) {
        Some(measure) if measure.is_limit => Parsed::Bounded(measure.value),
        Some(measure) => Parsed::Number(measure.value),
        None => Parsed::Text,
    };
    usual.map_or_else(written, Parsed::Number)
}

fn plain(cell: &str) -> Option<f64> {
    cell.parse::<f64>().ok().filter(|&value| (value as f32).is_finite()).map(zeroed)
}

/// What is known about the decimal mark before looking at the cells.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Context {
    /// The user's choice.
    pub(crate) asked: Option<DecimalMark>,
    /// Semicolons part the cells, as they do where the decimal mark is a comma.
    pub(crate) semicolons: bool,
    /// Plain numbers come from the format itself, and use a point.
    pub(crate) native: bool,
}
