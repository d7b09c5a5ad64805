//! Files that hold one label for each row of another file.

use std::path::Path;

use super::source::Source;
use super::{Format, Input, ReadOptions, dispatch, idx, npy, sniff};
use crate::table::{Parsed, quote};
use crate::{Error, Result};

/// Reads labels from IDX, npy, or text with one to a line. Every line counts: see [`labels_for`].
pub fn labels(path: &Path) -> Result<Vec<String>> {
    let mut source = Source::open(path)?;
    let name = source.name().to_owned();
    let head = source.peek(sniff::HEAD_BYTES)?;
    let labels = match sniff::binary(head) {
        Ok(Some(Format::Idx)) => idx::header(&mut source).and_then(|a| a.read_labels(&mut source)),
        Ok(Some(Format::Npy)) => npy::header(&mut source).and_then(|a| a.read_labels(&mut source)),
        _ => from_text(source),
    };
    labels.map_err(|error| error.in_file(name))
}

/// Reads exactly `rows` labels. One too many is fine if the first is a header, which never recurs.
pub fn labels_for(path: &Path, rows: usize) -> Result<Vec<String>> {
    let mut labels = labels(path)?;
    // pandas heads an unnamed column with 0, but dropping a real label would shift every row.
    if let Some((first, rest)) = labels.split_first()
        && rest.len() == rows
        && first.parse::<f64>().is_err()
        && !rest.contains(first)
    {
        labels.remove(0);
    }
    if labels.len() != rows {
        let remedy = match labels.len() == rows + 1 {
            true => "if its first line is a header, delete it or make it a word",
            false => "check that the two files belong together",
        };
        let message = format!("it holds {} labels for {rows} rows; {remedy}", labels.len());
        return Err(Error::input(message).in_file(path.display()));
    }
    Ok(labels)
}

fn from_text(source: Source) -> Result<Vec<String>> {
    let options = ReadOptions { header: Some(false), skip_rows: Some(0), ..ReadOptions::default() };
    let table = match dispatch(source, &options, Expected::Labels)?.input {
        Input::Table(table) => table,
        Input::Matrix(matrix) => {
            return matrix
                .labels
                .ok_or_else(|| Error::input("it holds no labels; unpack it first"));
        }
    };
    let columns = table.columns();
    // pandas and R put an index before the labels, and leave its name empty.
    if columns.len() != 1 && !(columns.len() == 2 && columns[0].text(0).is_empty()) {
        return Err(Error::input(format!(
            "it has {} columns, but a label file has one; use --label for a column of the data",
            columns.len()
        )));
    }
    let column = &columns[columns.len() - 1];
    let parsed = table.parse_column(columns.len() - 1, &["?".to_owned(), "NaN".to_owned()]);
    let label = |row| match parsed[column.code(row) as usize] {
        Parsed::Missing => {
            let message =
                format!("the label {} is missing; give the row a class", quote(column.text(row)));
            Err(Error::input(message).at_line(table.line(row)))
        }
        _ => Ok(tidy(column.text(row))),
    };
    (columns.len() - 1..table.rows()).map(label).collect()
}

/// What the caller wants of a file.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Expected {
    Data,
    /// Spaces never part the cells, since a label may hold them.
    Labels,
}

/// Spells `+1`, `1.0` and `1e+00` alike. Codes such as `007` and `250.80` keep their form.
pub(super) fn tidy(label: &str) -> String {
    match label.parse::<f64>() {
        Ok(value)
            if value.fract() == 0.0 && value.abs() < 1e15 && label.contains(['.', '+', '-']) =>
        {
            (value + 0.0).to_string()
        }
        _ => label.to_owned(),
    }
}
