//! What the user says about the columns.

use std::path::PathBuf;

use crate::data::table::{Kind, Meaning};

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

/// Lists of columns of one kind, each given by name or by number from 1.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Overrides {
    /// Left out. This outranks the other three.
    pub ignore: Vec<String>,
    /// Each distinct value is a level.
    pub categorical: Vec<String>,
    /// Any cell that is not a number is missing.
    pub numeric: Vec<String>,
    /// Diagnosis-like codes, one or several to a cell.
    pub codes: Vec<String>,
}

impl Roles {
    /// Roles in which this column is the one to predict.
    pub fn predicting(label: &str) -> Self {
        Self { label: Some(label.to_owned()), ..Self::default() }
    }

    /// All that is said of what columns mean.
    pub(crate) fn meanings(&self) -> impl Iterator<Item = Meaning> {
        let Overrides { ignore, categorical, numeric, codes } = &self.overrides;
        let lists = [
            (categorical, Kind::Category),
            (numeric, Kind::Number),
            (codes, Kind::Codes),
            (ignore, Kind::Ignore),
        ];
        let listed = lists
            .into_iter()
            .flat_map(|(names, kind)| names.iter().map(move |name| Meaning::of_kind(name, kind)));
        listed.chain(self.columns.iter().cloned())
    }
}
