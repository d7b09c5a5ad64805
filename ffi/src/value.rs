//! Raw values and their flags.

use core::ffi::c_char;

use nrbm_core::encode::{Column, ColumnKind, Flags, Value};

use crate::arguments::text;

/// Not recorded. A value whose bytes are all zero is of this kind.
pub const NRBM_VALUE_MISSING: u32 = 0;
/// `number` is a measurement, or a category that the data coded as a number. Among bands such as
/// "[70-80)", it finds its own. Zero is a value, and NaN is missing.
/// Infinity, or a number past the range of `float`, is unreadable.
pub const NRBM_VALUE_NUMBER: u32 = 1;
/// `text` is a cell as the command line reads it: a category in any spelling, several codes with
/// the column's separator between them, a token for missing, or a measurement such as "<0.01" or
/// "72 kg". A mere word in a column of numbers is refused. For prose, see `NRBM_COLUMN_WORDS`.
pub const NRBM_VALUE_TEXT: u32 = 2;
/// `level` is a category's position, from `nrbm_model_find_level`. It is faster than text.
pub const NRBM_VALUE_LEVEL: u32 = 3;
/// Something was recorded that the column cannot use, such as a word among numbers.
pub const NRBM_VALUE_UNREADABLE: u32 = 4;

/// A value was missing.
pub const NRBM_FLAG_MISSING: u32 = 1;
/// A value was unreadable, or a category did not occur in training.
pub const NRBM_FLAG_UNSEEN: u32 = 2;
/// A number lay outside the training range, and was read as the nearest end of it.
pub const NRBM_FLAG_OUT_OF_RANGE: u32 = 4;
/// A number lay outside the valid range that was declared for its column, and was read as missing.
pub const NRBM_FLAG_INVALID: u32 = 8;
/// Of a row that is predicted or explained: its values are unlikely together, as about 1 in 100
/// from the training source are.
pub const NRBM_FLAG_UNFAMILIAR: u32 = 16;
/// Of a classifier's row: none of its values is known. It gets the usual patient's risk, and of two
/// classes it is never called positive. A model from before 0.2.0 does not set it.
pub const NRBM_FLAG_EMPTY: u32 = 32;
/// Only from `nrbm_check_values`: the other calls refuse this value with `NRBM_ERROR_VALUE`.
pub const NRBM_FLAG_REFUSED: u32 = 0x8000;

/// One raw value. Only the member that `kind` names is read. Make one with `nrbm_missing`,
/// `nrbm_number`, `nrbm_text` or `nrbm_level`.
#[repr(C)]
pub struct nrbm_value {
    /// One of `NRBM_VALUE_*`.
    pub kind: u32,
    /// For `NRBM_VALUE_LEVEL`.
    pub level: u32,
    /// For `NRBM_VALUE_NUMBER`.
    pub number: f64,
    /// For `NRBM_VALUE_TEXT`.
    pub text: *const c_char,
}

/// A value that could not be converted. No column has this level, so the encoder refuses it.
pub(crate) const INVALID: Value<'static> = Value::Level(usize::MAX);

impl nrbm_value {
    /// The value, or [`INVALID`] for an unknown kind or for text that is null or not UTF-8.
    #[inline(always)]
    pub(crate) fn get(&self) -> Value<'_> {
        match self.kind {
            NRBM_VALUE_NUMBER if (self.number as f32).is_infinite() => Value::Unreadable,
            NRBM_VALUE_NUMBER => Value::Number(self.number),
            NRBM_VALUE_LEVEL => Value::Level(self.level as usize),
            NRBM_VALUE_MISSING => Value::Missing,
            // SAFETY: Strings: `text` is terminated. Only C makes an `nrbm_value`, and the rules
            // cover the pointers inside one.
            NRBM_VALUE_TEXT => unsafe { text(self.text) }.map_or(INVALID, Value::Text),
            NRBM_VALUE_UNREADABLE => Value::Unreadable,
            _ => INVALID,
        }
    }
}

/// Whether a value is prose that must be cut into words before a column can take it.
#[inline]
pub(crate) fn is_prose(column: &Column<'_>, value: Value<'_>) -> bool {
    let (Value::Text(text), ColumnKind::Words) = (value, column.kind()) else { return false };
    // Cutting leaves words as they are, so where it can be done, any doubt is settled by doing it.
    let is_simple = |byte: u8| byte.is_ascii_alphanumeric() || byte == b' ';
    cfg!(feature = "fit") && !text.bytes().all(is_simple) && !text.contains("no:")
        || !column.is_cut(text)
}

/// As `Column::encode`, but prose is first cut into words, or is refused by a build that cannot.
#[inline]
pub(crate) fn encode_value(
    column: &Column<'_>,
    value: Value<'_>,
    set: impl FnMut(usize, f32),
) -> nrbm_core::Result<Flags> {
    let is_prose = is_prose(column, value);
    #[cfg(feature = "fit")]
    if let (Value::Text(text), true) = (value, is_prose) {
        return column.encode(Value::Text(&nrbm::text::words_for(column, text)), set);
    }
    column.encode(if is_prose { INVALID } else { value }, set)
}

/// A row's flags, with the one that a prediction adds.
#[inline]
pub(crate) fn with_unfamiliar(flags: u32, unfamiliar: bool) -> u32 {
    flags | if unfamiliar { NRBM_FLAG_UNFAMILIAR } else { 0 }
}

/// The encoder's flags as C has them.
#[inline]
pub(crate) fn c_flags(flags: Flags) -> u32 {
    const {
        assert!(
            Flags::MISSING.bits() == NRBM_FLAG_MISSING && Flags::UNSEEN.bits() == NRBM_FLAG_UNSEEN
        );
        assert!(Flags::OUT_OF_RANGE.bits() == NRBM_FLAG_OUT_OF_RANGE);
        assert!(
            Flags::INVALID.bits() == NRBM_FLAG_INVALID && Flags::EMPTY.bits() == NRBM_FLAG_EMPTY
        );
    }
    flags.bits()
}
