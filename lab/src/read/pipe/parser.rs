//! What the readers of a pipe's formats have in common.

use crate::base::{Error, Result};
use crate::read::lines::Lines;
use crate::table::TableBuilder;

/// Turns lines into the rows of a table.
pub(super) trait Parser {
    /// Holds the rows so far.
    fn builder(&mut self) -> &mut TableBuilder;
    /// Reads one record, which may be no row. A failure of `lines` is an error, and a faulty row is not.
    fn read(&mut self, lines: &mut Lines) -> Result<Option<Fault>>;
}

/// A row that cannot be read.
pub(crate) struct Fault {
    pub(crate) line: u64,
    pub(crate) error: Error,
    /// Its cells by column, as far as they can be told.
    pub(crate) cells: Vec<String>,
}

/// The fault of the first of the next so many lines that is not text, if any.
pub(super) fn damage_within(lines: &mut Lines, count: usize) -> Option<Error> {
    let end = lines.number(count);
    let damaged = lines.damaged.as_mut()?;
    let within = damaged.iter().take_while(|(line, _)| *line < end).count();
    damaged.drain(..within).next().map(|(_, error)| error)
}
