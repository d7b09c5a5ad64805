//! The library's reports and tables, in a form that Python can keep.

use std::path::PathBuf;

use nrbm::Result;
use nrbm::report::{Datum, Frame};
use nrbm::write::{Content, Guard};
use pyo3::prelude::*;
use pyo3::types::{PyByteArray, PyDict};

use crate::messages::{AsKeywords, raise, spelt};

/// The cells of one column, which fill only the list of their own type.
#[derive(Clone, Default)]
struct Cells {
    kind: &'static str,
    /// Floats or whole numbers, of four bytes each.
    words: Vec<u8>,
    texts: Vec<Option<String>>,
}

/// A table that is gathered a block at a time. Python gets a dict of each column's type and cells.
#[derive(Clone, Default)]
pub(crate) struct Table(Vec<(String, Cells)>);

impl Table {
    pub(crate) fn add(&mut self, frame: &Frame<'_>) -> Result<()> {
        if self.0.is_empty() {
            self.0.extend(frame.header().into_iter().map(|name| (name, Cells::default())));
        }
        for row in 0..frame.rows() {
            let mut columns = self.0.iter_mut();
            frame.for_each_cell(row, |cell| {
                columns.next().into_iter().zip([cell]).for_each(|(own, cell)| own.1.push(cell))
            });
        }
        Ok(())
    }
}

impl Cells {
    fn push(&mut self, cell: Datum<'_>) {
        let (kind, word) = match cell {
            Datum::Number(number) => ("number", number.to_ne_bytes()),
            Datum::Position(position) => ("position", (position as u32).to_ne_bytes()),
            Datum::Class(class, _) => ("class", class.to_ne_bytes()),
            Datum::Text(text) => return self.texts.push(Some(text.into_owned())),
            Datum::Value(value) => {
                return self.texts.push(
                    value
                        .as_str()
                        .map(str::to_owned)
                        .or(value.as_f64().map(|number| number.to_string())),
                );
            }
        };
        self.kind = kind;
        self.words.extend(word);
    }
}

impl<'py> IntoPyObject<'py> for Table {
    type Target = PyDict;
    type Output = Bound<'py, PyDict>;
    type Error = PyErr;

    fn into_pyobject(self, py: Python<'py>) -> PyResult<Self::Output> {
        let columns = PyDict::new(py);
        for (name, Cells { kind, words, texts }) in self.0 {
            match kind {
                "" => columns.set_item(name, ("text", texts))?,
                _ => columns.set_item(name, (kind, PyByteArray::new(py, &words)))?,
            }
        }
        Ok(columns)
    }
}

/// A result in each form that the command line gives.
#[pyclass(frozen, get_all, module = "nrbm._native")]
pub(crate) struct Report {
    json: String,
    text: String,
    html: Option<String>,
    warnings: Vec<String>,
    tables: Vec<(&'static str, Table)>,
}

impl Report {
    pub(crate) fn new<'a>(report: impl Into<nrbm::report::Report<'a>>) -> Result<Self> {
        let (report, mut tables) = (report.into(), Vec::new());
        for (name, frame) in &report.tables {
            let mut table = Table::default();
            table.add(frame)?;
            tables.push((*name, table));
        }
        let (json, text) = (report.json(&AsKeywords).to_string(), report.text(&AsKeywords));
        Ok(Self {
            json,
            text,
            html: report.html(&AsKeywords)?,
            warnings: spelt(&report.warnings),
            tables,
        })
    }
}

/// Writes a whole file or none of it. `kind` is html, json, text or png.
#[pyfunction]
pub(crate) fn write(path: PathBuf, kind: &str, bytes: &[u8], force: bool) -> PyResult<()> {
    let content = match kind {
        "html" => Content::Html,
        "json" => Content::Json,
        "png" => Content::Png,
        _ => Content::Text,
    };
    Guard::forced(force).file(&path, content).and_then(|file| file.save(bytes)).map_err(raise)
}
