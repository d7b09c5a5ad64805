//! Which rows of weights a column's inputs stand for. They are chosen so that a usual value needs few.

use core::ops::Range;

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

    /// Calls `visit` with each place in a [span](Basis::span) whose row has a factor, and that factor, of which `full` is 1. It says
    /// whether any value has inputs like these `values`, and stops as soon as it finds that none does.
    #[inline(always)]
    pub fn for_each_factor(
        self,
        full: i32,
        values: &[f32],
        mut visit: impl FnMut(usize, i32),
    ) -> bool {
        let (mut above, mut left) = (0, full);
        for (at, value) in values.iter().enumerate().rev() {
            if !(0.0..=1.0).contains(value) {
                return false;
            }
            let own = (value * full as f32 + 0.5) as i32;
            let factor = match self {
                Self::Ramps => own - core::mem::replace(&mut above, own),
                Self::OneOf { usual } => {
                    left -= own;
                    if at == usual { 0 } else { own }
                }
                Self::Each => own,
            };
            match factor {
                _ if factor < 0 || left < 0 => return false,
                0 => {}
                _ => visit(at, factor),
            }
        }
        match self {
            Self::OneOf { usual } if left > 0 && usual < values.len() => visit(usual, left),
            _ => {}
        }
        true
    }

    /// The most that the factors of a value can make of some rows' `sizes`, in units of a full factor.
    pub(super) fn reach(self, sizes: impl Iterator<Item = u32>) -> u32 {
        sizes.fold(
            0,
            |all, size| if self == Self::Each { all.saturating_add(size) } else { all.max(size) },
        )
    }

    /// Whether these factors keep within that [reach](Basis::reach).
    pub(super) fn allows(self, full: i32, mut factors: impl Iterator<Item = i32>) -> bool {
        let mut left = full;
        factors.all(|factor| {
            let fits = (0..=left).contains(&factor);
            left -= if self == Self::Each { 0 } else { factor };
            fits
        })
    }
}
