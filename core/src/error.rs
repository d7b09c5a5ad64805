//! Everything that can go wrong, with the value that caused it.

use core::fmt;

/// The result of any fallible call in this crate.
pub type Result<T> = core::result::Result<T, Error>;

/// Why a call was refused.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Error {
    /// A setting is outside what is accepted.
    Setting {
        /// The setting's name.
        name: &'static str,
        /// What was given.
        value: f32,
        /// What would be accepted.
        accepted: &'static str,
    },
    /// A length or count is not the one that the model or trainer needs.
    Size {
        /// What was counted.
        what: &'static str,
        /// The count needed, or the most allowed.
        expected: usize,
        /// The count given.
        found: usize,
    },
    /// A workspace, scratch or output buffer is too short.
    BufferTooSmall {
        /// The length needed, in the buffer's own elements.
        needed: usize,
    },
    /// The sizes asked for do not fit in memory or in a model file.
    TooLarge,
    /// A value is not finite, is outside its range, or is of the wrong kind for its column.
    Value {
        /// The row, from 0.
        row: usize,
        /// The column, from 0.
        column: usize,
    },
    /// A sparse row's indices do not rise, or pass the width.
    Indices {
        /// The row, from 0.
        row: usize,
    },
    /// A label is not one of the classes.
    Label {
        /// The row, from 0.
        row: usize,
    },
    /// Training drove a parameter past any usable size. The trainer is of no further use.
    Diverged,
    /// The model does not have the part that the call needs.
    Unsupported(&'static str),
    /// The model's bytes do not start on a multiple of 4.
    Misaligned,
    /// The bytes do not begin as a model file does.
    NotAModel,
    /// The model file is shorter than its header says.
    Truncated,
    /// The model file's checksum does not match its contents.
    Checksum,
    /// The model file has a later format version, or a required section that this release lacks.
    FutureVersion,
    /// The model's parts contradict each other or hold unusable numbers.
    Malformed(&'static str),
    /// The model's known-answer row gave another answer here.
    SelfTest,
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::Setting { name, value, accepted } => {
                write!(f, "{name} is {value:?}, but must be {accepted}")
            }
            Self::Size { what, expected, found } => {
                write!(f, "expected {expected} {what}, found {found}")
            }
            Self::BufferTooSmall { needed } => {
                write!(f, "the buffer is too small: it needs a length of {needed}")
            }
            Self::TooLarge => f.write_str("the model or its workspace would be too large"),
            Self::Value { row, column } => {
                write!(
                    f,
                    "the value at row {row}, column {column} (both from 0) is not one that the column accepts"
                )
            }
            Self::Indices { row } => write!(
                f,
                "the indices of sparse row {row} (from 0) must rise and stay below the width"
            ),
            Self::Label { row } => {
                write!(f, "the label of row {row} (from 0) is not one of the classes")
            }
            Self::Diverged => f.write_str("training diverged"),
            Self::Unsupported(what) => f.write_str(what),
            Self::Misaligned => f.write_str("the model's bytes must start at a multiple of 4"),
            Self::NotAModel => f.write_str("not an nrbm model file"),
            Self::Truncated => f.write_str("the model file is truncated"),
            Self::Checksum => f.write_str("the model file is damaged: its checksum does not match"),
            Self::FutureVersion => f.write_str("the model file is from a later version of nrbm"),
            Self::Malformed(what) => write!(f, "the model is malformed: {what}"),
            Self::SelfTest => f.write_str("the model failed its self-test on this machine"),
        }
    }
}

impl core::error::Error for Error {}

/// Accepts a setting only when `holds`, so that NaN, for which no comparison holds, is refused.
pub(crate) fn accept(
    holds: bool,
    name: &'static str,
    value: f32,
    accepted: &'static str,
) -> Result<()> {
    if holds { Ok(()) } else { Err(Error::Setting { name, value, accepted }) }
}

pub(crate) fn accept_nonnegative(name: &'static str, value: f32) -> Result<()> {
    accept(value.is_finite() && value >= 0.0, name, value, "a finite number, 0 or more")
}

pub(crate) fn accept_positive(name: &'static str, value: f32) -> Result<()> {
    accept(value.is_finite() && value > 0.0, name, value, "a finite number above 0")
}

pub(crate) fn accept_fraction(name: &'static str, value: f32) -> Result<()> {
    accept((0.0..1.0).contains(&value), name, value, "at least 0 and below 1")
}

/// Accepts a count of units, rows or steps.
pub(crate) fn accept_count(name: &'static str, value: usize) -> Result<()> {
    accept((1..=65_536).contains(&value), name, value as f32, "from 1 to 65536")
}

pub(crate) fn expect_size(what: &'static str, expected: usize, found: usize) -> Result<()> {
    if expected == found { Ok(()) } else { Err(Error::Size { what, expected, found }) }
}

#[inline(always)]
pub(crate) fn well_formed(holds: bool, what: &'static str) -> Result<()> {
    if holds { Ok(()) } else { Err(malformed(what)) }
}

/// On bare metal every reason is replaced by one short text, which saves over a kilobyte of flash.
#[inline(always)]
pub(crate) fn malformed(what: &'static str) -> Error {
    Error::Malformed(if cfg!(target_os = "none") { "`nrbm inspect` says why" } else { what })
}
