//! Reading files. The format is told from the content, and every guess can be overridden.

pub(crate) mod limits;
mod options;
pub(crate) mod source;

use std::path::Path;

pub use options::{Format, ReadOptions, Separator};
use source::Source;

use crate::table::Table;
use crate::{Error, Matrix, Result};

/// What a file held.
#[derive(Clone, Debug)]
pub enum Input {
    /// Numbers: IDX, npy or svmlight.
    Matrix(Matrix),
    /// Cells of text: CSV, ARFF or a spreadsheet.
    Table(Table),
}

/// Reads a file, or standard input for `-`.
pub fn read(path: &Path, options: &ReadOptions) -> Result<Input> {
    dispatch(Source::open(path)?, options)
}

/// Reads a file's content from memory. The name is used in messages.
pub fn read_bytes(name: &str, bytes: &[u8], options: &ReadOptions) -> Result<Input> {
    dispatch(Source::new(name, bytes)?, options)
}

fn dispatch(source: Source, _options: &ReadOptions) -> Result<Input> {
    Err(Error::input("no reader knows this format").in_file(source.name()))
}
