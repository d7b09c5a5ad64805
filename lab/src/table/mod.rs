//! Tables of typed cells.

mod builder;
mod cell;
mod clues;
pub(crate) mod codes;
mod column;
mod decimal;
mod duration;
mod meaning;
mod names;
mod nearest;
mod number;
mod numeric;
mod recent;
pub(crate) mod spellings;
#[cfg(test)]
pub(crate) mod tests;

pub use builder::TableBuilder;
pub use cell::Cell;
pub(crate) use cell::visible;
pub(crate) use clues::Clues;
pub(crate) use column::Restated;
pub use column::{Column, Declared};
pub(crate) use decimal::is_doubtful;
pub use duration::duration;
pub(crate) use duration::seconds;
pub use meaning::{Kind, Meaning};
pub(crate) use nearest::nearest;
pub use nrbm_core::encode::Direction;
pub use number::DecimalMark;
pub(crate) use number::is_number;
pub(crate) use number::{Basis, Parsed};
pub(crate) use numeric::{Notation, may_have_unit};
pub(crate) use recent::KEY_BYTES;

use nrbm_core::encode::spelling::is_spreadsheet_error;

use crate::base::{Message, Spelling};

/// Cells that mean "no value" unless the user lists others. Case is ignored. `None` is a value.
pub(crate) const DEFAULT_MISSING: &[&str] =
    &["", "?", ".", "NA", "N/A", "NaN", "null", "#N/A", "<NA>", "NaT", "\\N", "#NULL!"];

/// Whether a trimmed cell is one of the missing tokens, ignoring case. An empty cell and a
/// spreadsheet's error always are.
pub(crate) fn is_missing(cell: &str, tokens: &[impl AsRef<str>]) -> bool {
    cell.is_empty()
        || is_spreadsheet_error(cell)
        || tokens.iter().any(|token| token.as_ref().eq_ignore_ascii_case(cell))
}

/// The reason for a choice that the user made.
pub(crate) const GIVEN: &str = "it was given";

/// One choice made while reading a file.
#[derive(Clone, Debug, PartialEq, Eq, serde::Serialize)]
pub struct Guess {
    /// What was chosen, named as the option that overrides it: `separator`, `header` and so on.
    pub setting: &'static str,
    /// The choice.
    pub value: String,
    /// Why it was made.
    pub reason: String,
}

impl Guess {
    pub(crate) fn new(setting: &'static str, value: impl ToString, reason: impl ToString) -> Self {
        Self { setting, value: value.to_string(), reason: reason.to_string() }
    }

    /// The reason, naming the setting as a front end does if the user gave it.
    pub(crate) fn reason_in(&self, spelling: &dyn Spelling) -> String {
        let value = (self.setting == "header").then_some(if self.value == "yes" {
            "true"
        } else {
            "false"
        });
        let given = spelling
            .setting(&self.setting.replace('-', "_"), value)
            .filter(|_| self.reason == GIVEN);
        given.map_or_else(|| self.reason.clone(), |setting| format!("set by {setting}"))
    }
}

/// A table stored by column, with each distinct cell of a column kept once.
#[derive(Clone, Debug)]
pub struct Table {
    name: String,
    rows: usize,
    columns: Vec<Column>,
    has_header: bool,
    /// The first row and line of each run of rows on consecutive lines.
    line_runs: Vec<(usize, u64)>,
    missing: Vec<String>,
    pub(crate) dialect: Vec<Guess>,
    pub(crate) notes: Vec<Message>,
    pub(crate) corpus: bool,
    pub(crate) decimal: number::Context,
    /// If blank margins are to be dropped, the columns that stay whatever they hold.
    pub(crate) least_columns: Option<usize>,
    /// For a sheet, whether its format tells which cells are shown as percentages.
    pub(crate) shows_percentages: Option<bool>,
    /// The line of a header that could as well be a row of data.
    pub(crate) doubtful_header: Option<u64>,
    /// Whether its rows only happened to arrive together, so that none may affect how another is read.
    pub(crate) is_piped: bool,
    /// Set when the rows are a sample of a file.
    pub(crate) sampled: Option<Sampled>,
}

/// Where the rows of a sample stood in their file.
#[derive(Clone, Debug)]
pub(crate) struct Sampled {
    pub(crate) rows: Vec<u32>,
    pub(crate) file_rows: usize,
}

impl Table {
    /// The file's name, for messages.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The number of rows, without the header.
    pub fn rows(&self) -> usize {
        self.rows
    }

    /// The columns, in the file's order. Their names are distinct.
    pub fn columns(&self) -> &[Column] {
        &self.columns
    }

    /// Whether the file named its columns. If not, they are named `1`, `2` and so on.
    pub fn has_header(&self) -> bool {
        self.has_header
    }

    /// Whether each row is a text file of a folder or archive, in the columns `file`, `label` and `text`.
    pub(crate) fn is_corpus(&self) -> bool {
        self.corpus
    }

    /// The line of the file, from 1, on which a row begins.
    pub fn line(&self, row: usize) -> u64 {
        let run = self.line_runs.partition_point(|&(first, _)| first <= row);
        self.line_runs[..run].last().map_or(0, |&(first, line)| line + (row - first) as u64)
    }

    /// Each choice made while reading, with its reason.
    #[cfg(test)]
    pub(crate) fn dialect(&self) -> &[Guess] {
        &self.dialect
    }

    /// What the user should be told: lines left out, names changed, doubtful numbers.
    pub fn notes(&self) -> &[Message] {
        &self.notes
    }

    /// The same rows, with these columns in place of its own.
    pub(crate) fn with_columns(&self, columns: Vec<Column>) -> Self {
        let (name, missing) = (self.name.clone(), self.missing.clone());
        let (line_runs, dialect, notes) = (self.line_runs.clone(), Vec::new(), Vec::new());
        Self { name, columns, line_runs, missing, dialect, notes, sampled: None, ..*self }
    }

    /// The cells that mean "no value" in this table.
    pub fn missing_tokens(&self) -> &[String] {
        &self.missing
    }
}
