//! What the user says about the columns.

use std::path::PathBuf;

use crate::table::{Direction, Kind, Meaning};

/// What the user says about the columns. Each is given by name, or by number from 1.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Roles {
    /// The column to predict.
    pub label: Option<String>,
    /// A file with one label for each row, in place of a column.
    pub labels_file: Option<PathBuf>,
    /// The positive class: a value, values with commas between them, or a comparison such as `>0`.
    /// Every other value is then negative.
    pub positive: Option<String>,
    /// The column that names the patient. It is never a feature.
    pub group: Option<String>,
    /// The column that dates each row. It is never a feature.
    pub date: Option<String>,
    /// A column of prose, whose words are then the only features.
    pub text: Option<String>,
    /// Whether to read a table of numbers column by column, with missing values, and never as a matrix.
    pub table: bool,
    /// Columns to leave out, or to read in a set way.
    pub overrides: Overrides,
    /// What columns mean, where it is not to be guessed.
    pub columns: Vec<Meaning>,
}

/// Lists of columns of one kind or direction, each given by name or by number from 1. An entry may
/// list several, with commas between them.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Overrides {
    /// Left out. This outranks the others.
    pub ignore: Vec<String>,
    /// Each distinct value is a level.
    pub categorical: Vec<String>,
    /// Any cell that is not a number is missing.
    pub numeric: Vec<String>,
    /// Diagnosis-like codes, one or several to a cell.
    pub codes: Vec<String>,
    /// Numbers with which the risk must never fall.
    pub increasing: Vec<String>,
    /// Numbers with which the risk must never rise.
    pub decreasing: Vec<String>,
}

impl Roles {
    /// Roles in which this column is the one to predict.
    pub fn predicting(label: &str) -> Self {
        Self { label: Some(label.to_owned()), ..Self::default() }
    }
}

impl Overrides {
    /// Each entry, with what is said of its columns.
    pub(super) fn lists(&self) -> impl Iterator<Item = (&str, Meaning)> {
        let of_kind = |kind| Meaning::of_kind("", kind);
        let directed = |way| Meaning { direction: Some(way), ..Meaning::default() };
        let lists = [
            (&self.categorical, of_kind(Kind::Category)),
            (&self.numeric, of_kind(Kind::Number)),
            (&self.codes, of_kind(Kind::Codes)),
            (&self.ignore, of_kind(Kind::Ignore)),
            (&self.increasing, directed(Direction::Increasing)),
            (&self.decreasing, directed(Direction::Decreasing)),
        ];
        lists
            .into_iter()
            .flat_map(|(entries, said)| entries.iter().map(move |names| (&**names, said.clone())))
    }
}
