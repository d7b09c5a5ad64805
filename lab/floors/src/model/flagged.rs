//! Unusual values, and how they are told to the user.

use nrbm_core::encode::Flags;

use crate::base::{Message, message, quote};

/// The name of each flag in a result.
const NAMES: [(Flags, &str); 3] =
    [(Flags::MISSING, "missing"), (Flags::UNSEEN, "unseen"), (Flags::OUT_OF_RANGE, "out_of_range")];

/// An unusual value.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Flagged {
    /// Its position among the rows asked about.
    pub row: usize,
    /// Its position among the model's columns.
    pub column: usize,
    /// What was unusual.
    pub flags: Flags,
}

impl Flagged {
    /// A text for each of so many rows, such as `missing:chol;unseen:ward`, given the model's columns.
    pub fn by_row(flagged: &[Self], columns: &[String], rows: usize) -> Vec<String> {
        let mut cells = vec![String::new(); rows];
        for value in flagged {
            for (_, name) in NAMES.into_iter().filter(|&(flag, _)| value.flags.contains(flag)) {
                let cell = &mut cells[value.row];
                cell.extend([
                    if cell.is_empty() { "" } else { ";" },
                    name,
                    ":",
                    &columns[value.column],
                ]);
            }
        }
        cells
    }
}

/// Sums up the unusual values of a file: for each flag, how many there are, and the first.
#[derive(Debug, Default)]
pub struct FlagTally([Option<(usize, [usize; 2])>; NAMES.len()]);

impl FlagTally {
    /// Counts the values of a block that starts at row `first`.
    pub fn add(&mut self, first: usize, flagged: &[Flagged]) {
        for (tally, (flag, _)) in self.0.iter_mut().zip(NAMES) {
            for value in flagged.iter().filter(|value| value.flags.contains(flag)) {
                tally.get_or_insert((0, [first + value.row, value.column])).0 += 1;
            }
        }
    }

    /// A warning for each flag that occurred, but for those that are `expected`.
    pub fn warnings(&self, columns: &[String], expected: Flags) -> Vec<Message> {
        let warning = |(tally, (flag, name)): (Option<_>, (Flags, &str))| {
            let (count, [row, column]): (usize, [usize; 2]) =
                tally.filter(|_| !expected.contains(flag))?;
            let (values, name) =
                (if count == 1 { "value is" } else { "values are" }, name.replace('_', " "));
            Some(message!(
                "{} {} {}, the first in row {}, column {}",
                count,
                values,
                name,
                row + 1,
                quote(&columns[column])
            ))
        };
        self.0.into_iter().zip(NAMES).filter_map(warning).collect()
    }
}
