//! Unusual values, and how they are told to the user.

use std::collections::BTreeMap;

use nrbm_core::encode::Flags;

use crate::base::{Message, message, quote};

/// The columns that a warning names.
const MOST_NAMED: usize = 4;
/// The share of unfamiliar rows that a file from the training source can have.
const MOST_UNFAMILIAR: f64 = 0.04;
/// The name of each flag in a result.
const NAMES: [(Flags, &str); 4] = [
    (Flags::MISSING, "missing"),
    (Flags::UNSEEN, "unseen"),
    (Flags::OUT_OF_RANGE, "out_of_range"),
    (Flags::INVALID, "invalid"),
];

/// An unusual value.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Flagged {
    /// Its position among the rows asked about.
    pub row: usize,
    /// Its position among the model's columns.
    pub column: usize,
    /// What was unusual.
    pub flags: Flags,
}

impl Flagged {
    fn name_in(&self, cell: &mut String, columns: &[String]) {
        for (_, name) in NAMES.into_iter().filter(|&(flag, _)| self.flags.contains(flag)) {
            if !cell.is_empty() {
                cell.push(';');
            }
            cell.push_str(name);
            cell.push(':');
            cell.push_str(&columns[self.column]);
        }
    }
}

/// Gives any of so many rows its text, such as `missing:chol;unseen:ward`, from values in the order of their
/// rows. It ends with `unfamiliar` if the row is.
pub(super) fn row_flags<'a>(
    flagged: &'a [Flagged],
    columns: &'a [String],
    rows: usize,
) -> impl Fn(usize, bool) -> String + 'a {
    let mut starts = vec![0; rows + 1];
    flagged.iter().for_each(|value| starts[value.row + 1] += 1);
    (0..rows).for_each(|row| starts[row + 1] += starts[row]);
    move |row, is_unfamiliar| {
        let own = &flagged[starts[row]..starts[row + 1]];
        // A name seldom needs more room than this.
        let mut cell = String::with_capacity(32 * own.len());
        own.iter().for_each(|value| value.name_in(&mut cell, columns));
        if is_unfamiliar {
            cell.extend([if cell.is_empty() { "" } else { ";" }, "unfamiliar"]);
        }
        cell
    }
}

/// Sums up the unusual values of a file: for each flag and column, how many there are, and the first row.
#[derive(Debug, Default)]
pub struct FlagTally {
    values: [BTreeMap<usize, [usize; 2]>; NAMES.len()],
    /// The rows that were predicted, and those of them that were unfamiliar.
    predicted: usize,
    unfamiliar: usize,
}

impl FlagTally {
    /// Counts a block's rows, given whether each was unfamiliar.
    pub(crate) fn add_unfamiliar(&mut self, unfamiliar: &[bool]) {
        self.predicted += unfamiliar.len();
        self.unfamiliar += unfamiliar.iter().filter(|&&is| is).count();
    }

    pub(super) fn is_empty(&self) -> bool {
        self.unfamiliar == 0 && self.values.iter().all(BTreeMap::is_empty)
    }

    pub(super) fn has_predictions(&self) -> bool {
        self.predicted > 0
    }

    pub(super) fn has(&self, flag: Flags, column: usize) -> bool {
        let mut tallies = self.values.iter().zip(NAMES);
        tallies.any(|(tally, (own, _))| own == flag && tally.contains_key(&column))
    }

    /// A warning if far more rows are unfamiliar than chance, and a threshold that was itself
    /// estimated, would explain.
    fn unfamiliar_warning(&self) -> Option<Message> {
        let expected = MOST_UNFAMILIAR * self.predicted as f64;
        (self.unfamiliar as f64 > expected + 3.0 * expected.sqrt() + 1.0).then(|| {
            message!(
                "{} of {} rows are unfamiliar, where about 1 in 100 is usual: their values are \
                 unlikely together; check the columns' order and units, and that these patients are \
                 like those in training",
                self.unfamiliar,
                self.predicted
            )
        })
    }

    /// Counts the values of a block that starts at row `first`.
    pub fn add(&mut self, first: usize, flagged: &[Flagged]) {
        for (tally, (flag, _)) in self.values.iter_mut().zip(NAMES) {
            for value in flagged.iter().filter(|value| value.flags.contains(flag)) {
                tally.entry(value.column).or_insert([0, first + value.row])[0] += 1;
            }
        }
    }

    /// A warning for each flag that occurred, but for those that are `expected`. It names the columns that have the most.
    pub fn warnings(&self, columns: &[String], expected: Flags) -> Vec<Message> {
        let warning = |(tally, (flag, name)): (&BTreeMap<usize, [usize; 2]>, (Flags, &str))| {
            let mut worst: Vec<_> = tally.iter().filter(|_| !expected.contains(flag)).collect();
            worst.sort_by_key(|(_, [count, _])| std::cmp::Reverse(*count));
            let total: usize = worst.iter().map(|(_, [count, _])| count).sum();
            let (row, column) = worst.iter().map(|&(&column, &[_, row])| (row, column)).min()?;
            let values = if total == 1 { "value is" } else { "values are" };
            let counts = worst
                .iter()
                .take(MOST_NAMED)
                .map(|&(&column, [count, _])| format!("{count} in {}", quote(&columns[column])));
            let more = if worst.len() > MOST_NAMED { ", ..." } else { "" };
            let counts = if worst.len() > 1 {
                format!(" ({}{more})", Vec::from_iter(counts).join(", "))
            } else {
                String::new()
            };
            Some(message!(
                "{} {} {}{}, the first in row {}, column {}",
                total,
                values,
                name.replace('_', " "),
                counts,
                row + 1,
                quote(&columns[column])
            ))
        };
        let values = self.values.iter().zip(NAMES).filter_map(warning);
        values.chain(self.unfamiliar_warning()).collect()
    }
}
