//! What the user may say about a file instead of leaving it to be guessed.

use std::io::Read;
use std::str::FromStr;

use crate::base::{Error, ImageShape, Result, usage};
use crate::table::DecimalMark;

/// A file format, inside any gzip or zip.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    /// Text with any separator.
    Csv,
    /// Weka's ARFF, dense or sparse.
    Arff,
    /// xlsx, xlsb, xls or ods.
    Spreadsheet,
    /// The IDX format of MNIST.
    Idx,
    /// NumPy's `.npy`.
    Npy,
    /// svmlight or libsvm.
    Svmlight,
    /// Matrix Market.
    MatrixMarket,
    /// One JSON object a line.
    JsonLines,
    /// Apache Parquet, in a build with the feature `parquet`.
    Parquet,
}

impl FromStr for Format {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        match text.to_ascii_lowercase().as_str() {
            "csv" | "tsv" => Ok(Self::Csv),
            "jsonl" | "ndjson" => Ok(Self::JsonLines),
            "arff" => Ok(Self::Arff),
            "spreadsheet" | "xlsx" | "xlsb" | "xls" | "ods" => Ok(Self::Spreadsheet),
            "parquet" => Ok(Self::Parquet),
            "idx" => Ok(Self::Idx),
            "mtx" | "matrixmarket" => Ok(Self::MatrixMarket),
            "npy" => Ok(Self::Npy),
            "svmlight" | "libsvm" | "svm" => Ok(Self::Svmlight),
            _ => Err(usage!(
                "[format] takes csv, jsonl, parquet, arff, xlsx, idx, npy, mtx or svmlight"
            )),
        }
    }
}

/// What separates the cells of a line.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Separator {
    /// One ASCII character.
    Byte(u8),
    /// Any run of spaces and tabs.
    Spaces,
}

impl FromStr for Separator {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        match text.as_bytes() {
            b"comma" => Ok(Self::Byte(b',')),
            b"semicolon" => Ok(Self::Byte(b';')),
            b"tab" | b"\\t" => Ok(Self::Byte(b'\t')),
            b"pipe" => Ok(Self::Byte(b'|')),
            b"space" | b"spaces" | b" " => Ok(Self::Spaces),
            &[byte] if !b"\"\r\n".contains(&byte) => Ok(Self::Byte(byte)),
            _ => Err(usage!(
                "[separator] takes comma, semicolon, tab, pipe, space or one ASCII character"
            )),
        }
    }
}

impl std::fmt::Display for Separator {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Byte(b',') => f.write_str("comma"),
            Self::Byte(b';') => f.write_str("semicolon"),
            Self::Byte(b'\t') => f.write_str("tab"),
            Self::Byte(b'|') => f.write_str("pipe"),
            Self::Byte(byte) => write!(f, "{}", byte.escape_ascii()),
            Self::Spaces => f.write_str("space"),
        }
    }
}

impl FromStr for DecimalMark {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        match text {
            "." | "point" | "dot" => Ok(Self::Point),
            "," | "comma" => Ok(Self::Comma),
            _ => Err(usage!("[decimal] takes point or comma")),
        }
    }
}

/// Overrides for reading a file. Whatever is `None` is worked out from the content.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct ReadOptions {
    /// `--format`.
    pub format: Option<Format>,
    /// `--separator`.
    pub separator: Option<Separator>,
    /// `--header` or `--no-header`.
    pub header: Option<bool>,
    /// `--encoding`: a WHATWG label, such as `utf-8`, `windows-1250` or `shift_jis`.
    pub encoding: Option<String>,
    /// `--decimal`.
    pub decimal: Option<DecimalMark>,
    /// `--skip-rows`: the lines above the table. When set, no title is looked for.
    pub skip_rows: Option<usize>,
    /// `--sheet`: a name, or a number from 1.
    pub sheet: Option<String>,
    /// `--member`: the path or file name of one member of a zip archive.
    pub member: Option<String>,
    /// `--missing`: replaces the usual tokens for a missing value, such as `NA`.
    pub missing: Option<Vec<String>>,
    /// `--zero-based`: whether svmlight indices start at 0.
    pub zero_based: Option<bool>,
    /// `--resize`: the size that every image is stretched or shrunk to.
    pub resize: Option<ImageShape>,
    /// `--transpose`: the samples are the file's columns. Its first column then names the
    /// variables, and its header the samples.
    pub transpose: bool,
    /// A model's input count. svmlight rows are padded to it, and an index past it is an error.
    pub width: Option<usize>,
    /// A model's column names, which settle whether a tiny file starts with a header.
    pub column_hint: Option<Vec<String>>,
    /// Whether a row of separators alone is a patient of whom nothing is known. It is where a model
    /// must answer each row. An empty line never is.
    pub blank_rows: Option<bool>,
    /// With two or more, a long CSV file is split into cells on one thread and stored on another.
    pub threads: usize,
    /// The only columns whose values the job reads, if that is known.
    pub(crate) needed: Option<Vec<String>>,
    /// What has been taken from standard input already, to see what it holds.
    pub(crate) taken: Vec<u8>,
    /// Whether a header with no rows counts as a table.
    pub(crate) may_be_empty: bool,
    /// Whether the file holds labels. Spaces then never separate cells, since a label may have them.
    pub(crate) holds_labels: bool,
}

impl ReadOptions {
    /// Standard input, from its start.
    pub(crate) fn stdin(&self) -> impl Read + use<> {
        std::io::Cursor::new(self.taken.clone()).chain(std::io::stdin())
    }

    /// The columns of a table that a model may need, even if they are empty.
    pub(super) fn least_columns(&self) -> usize {
        let hinted = self.column_hint.iter().flatten().filter_map(|name| name.parse().ok());
        hinted.chain(self.width).max().unwrap_or(0)
    }
}
