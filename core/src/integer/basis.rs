//! Which rows of weights a column's inputs stand for. They are chosen so that a usual value needs few.

use core::ops::Range;

use super::ONE;
use crate::encode::{Column, ColumnKind};

/// What the row of each of a column's inputs holds. That of a missing-value input always holds its own weights.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Basis {
    /// The weights of its ramp and of all below, so a number is a mix of two rows.
    Ramps,
    /// At most one input is set. The weights of the `usual` one, counted within the column, are in the
    /// bias, so it costs nothing. The other rows have those taken away, and its own row stands for no input.
    OneOf {
        /// The commonest input.
        usual: usize,
    },
    /// Its own weights.
    Each,
}

impl Basis {
    /// The basis of a column with this commonest input.
    #[inline]
    pub fn of(column: &Column<'_>, usual: usize) -> Self {
        match column.kind() {
            ColumnKind::Ramps | ColumnKind::Curve => Self::Ramps,
            ColumnKind::Bins => Self::OneOf { usual },
            _ if column.takes_several() => Self::Each,
            _ => Self::OneOf { usual },
        }
    }

    /// A column's inputs, but for any that says its value is missing.
    #[inline]
    pub fn span(column: &Column<'_>) -> Range<usize> {
        let all = column.inputs();
        all.start..column.missing_input().unwrap_or(all.end)
    }

    /// The factor on the row at one place in a [span](Basis::span), whose inputs have these `values`.
    #[inline]
    pub fn factor(self, values: &[f32], at: usize) -> i32 {
        let own = |at: usize| values.get(at).map_or(0, |&value| parts(value));
        match self {
            Self::Ramps => own(at) - own(at + 1),
            Self::OneOf { usual } if usual == at => {
                values.iter().fold(ONE, |left, &value| (left - parts(value)).max(-1))
            }
            _ => own(at),
        }
    }

    /// The most that the factors of a value can make of some rows' `sizes`, in units of [`ONE`].
    pub(super) fn reach(self, sizes: impl Iterator<Item = u32>) -> u32 {
        sizes.fold(
            0,
            |all, size| if self == Self::Each { all.saturating_add(size) } else { all.max(size) },
        )
    }

    /// Whether these factors keep within that [reach](Basis::reach).
    pub(super) fn allows(self, mut factors: impl Iterator<Item = i32>) -> bool {
        let mut left = ONE;
        factors.all(|factor| {
            let fits = (0..=left).contains(&factor);
            left -= if self == Self::Each { 0 } else { factor };
            fits
        })
    }
}

/// An input from 0 to 1, in parts of [`ONE`].
#[inline]
fn parts(value: f32) -> i32 {
    (value * ONE as f32) as i32
}
