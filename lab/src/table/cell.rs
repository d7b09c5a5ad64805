//! One value, as its source typed it.

use std::fmt;

/// A number or a text. NaN and the empty text are missing values.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Cell<'a> {
    /// A number, which is never printed to be read again.
    Number(f64),
    /// Text, which may spell a number.
    Text(&'a str),
}

impl<'a> Cell<'a> {
    /// The one form in which a value is kept.
    #[inline]
    pub(super) fn tidy(self) -> Self {
        match self {
            Self::Number(number) if number.is_nan() => Self::Text(""),
            // Adding zero turns -0 into 0.
            Self::Number(number) => Self::Number(number + 0.0),
            Self::Text(text) => Self::Text(trimmed(text)),
        }
    }

    /// The text, of which a number has none.
    pub(crate) fn text(self) -> &'a str {
        if let Self::Text(text) = self { text } else { "" }
    }
}

/// As `str::trim`, but quick for the many cells that have nothing to trim.
#[inline]
pub(crate) fn trimmed(text: &str) -> &str {
    let is_solid = |end: Option<&u8>| end.is_some_and(u8::is_ascii_graphic);
    if is_solid(text.as_bytes().first()) && is_solid(text.as_bytes().last()) {
        text
    } else {
        text.trim()
    }
}

impl fmt::Display for Cell<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Number(number) => number.fmt(f),
            Self::Text(text) => text.fmt(f),
        }
    }
}

macro_rules! from {
    ($variant:ident: $($source:ty),+) => {$(
        impl<'a> From<$source> for Cell<'a> {
            fn from(value: $source) -> Self {
                Self::$variant(value as _)
            }
        }
    )+};
}
from!(Number: f64, f32, i32, u32, i64, usize);
from!(Text: &'a str, &'a String);

impl<'a, T: Into<Self>> From<Option<T>> for Cell<'a> {
    fn from(value: Option<T>) -> Self {
        value.map_or(Self::Text(""), Into::into)
    }
}
