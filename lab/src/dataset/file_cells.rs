//! What a whole file holds in the categories of which a data set is a sample.

use std::collections::BTreeMap;

use crate::base::Support;
use crate::table::Parsed;

/// The different cells of a file's categories and codes.
#[derive(Clone, Debug)]
pub(crate) struct FileCells {
    /// The rows that were counted.
    pub(crate) rows: usize,
    /// Whether there was room for every cell. If not, the rarest are left out.
    pub(crate) is_exact: bool,
    /// By the column's position.
    pub(crate) columns: BTreeMap<usize, Vec<FileCell>>,
}

/// A cell, or one code of it, with the rows and patients that have it.
#[derive(Clone, Debug)]
pub(crate) struct FileCell {
    pub(crate) text: Box<str>,
    pub(crate) parsed: Parsed,
    pub(crate) rows: usize,
    pub(crate) patients: Support,
}
