//! One value, as its source typed it.

use std::borrow::Cow;
use std::fmt;

use nrbm_core::encode::spelling::{is_invisible, trimmed};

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
            Self::Number(number) => Self::Number(zeroed(number)),
            Self::Text(text) => Self::Text(trimmed(text)),
        }
    }

    /// The text, of which a number has none.
    pub(crate) fn text(self) -> &'a str {
        if let Self::Text(text) = self { text } else { "" }
    }
}

/// Zero for -0, and for whatever single precision holds as zero, such as the 5.4e-79 that pandas
/// reads for the zeros of a SAS transport file.
#[inline]
pub(super) fn zeroed(number: f64) -> f64 {
    if number as f32 == 0.0 { 0.0 } else { number }
}

/// A text without its invisible characters.
pub(crate) fn visible(text: &str) -> Cow<'_, str> {
    if text.contains(is_invisible) { text.replace(is_invisible, "").into() } else { text.into() }
}

/// Whether a fraction has passed through single precision, which gives 250.83 the digits of
/// 250.8300018310547. One such as 1234567.125 has few digits anyway.
fn was_single(number: f64) -> bool {
    f64::from(number as f32) == number && (number * 16.0).fract() != 0.0
}

impl fmt::Display for Cell<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Number(number) if was_single(*number) => (*number as f32).fmt(f),
            Self::Number(number) => zeroed(*number).fmt(f),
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
