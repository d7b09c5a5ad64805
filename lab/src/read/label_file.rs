//! Reading a file that holds one label for each row of another file.

use std::path::Path;

use super::dispatch::read_blocks;
use super::labels::{LabelCount, plain_label};
use super::source::Source;
use super::{Blocks, Format, Input, ReadOptions, idx, npy, sniff};
use crate::base::{Result, input, quote};
use crate::table::is_missing;

/// The memory for a block of labels that are read one by one.
const BLOCK_BYTES: usize = 1 << 20;

type Visit<'a> = &'a mut dyn FnMut(String) -> Result<()>;

/// Reads labels from IDX, npy, or text with one to a line. Any header is included.
pub(super) fn labels(path: &Path) -> Result<Vec<String>> {
    let mut labels = Vec::new();
    for_each_label(path, false, &mut |label| {
        labels.push(label);
        Ok(())
    })?;
    Ok(labels)
}

/// Reads one label for each row of `data`. An extra first line is dropped if it looks like a header.
pub(crate) fn labels_for(path: &Path, data: &Input) -> Result<Vec<String>> {
    let (mut labels, mut count) = (labels(path)?, LabelCount::default());
    labels.iter().for_each(|label| count.add(label));
    // The labels may fit the columns instead, perhaps without a first column of names.
    let across = match data {
        Input::Matrix(matrix) if matrix.image.is_some() => vec![],
        Input::Matrix(matrix) => vec![matrix.columns],
        Input::Table(table) => (1..=table.columns().len()).rev().take(2).collect(),
    };
    let headers = count.headers(data.rows()).map_err(|error| {
        let fitting = across.iter().find(|&&columns| count.headers(columns).is_ok());
        let held = format!("it holds {} labels for {} rows", labels.len(), data.rows());
        fitting.map_or(error, |columns| {
            input!(
                "{}, but they would fit {} columns; [transpose] swaps rows and columns",
                held,
                columns
            )
        })
    });
    labels.drain(..headers.map_err(|error| error.in_file(path.display()))?);
    Ok(labels)
}

/// Calls `visit` with every label. If `in_blocks`, few are in memory at once.
pub(crate) fn for_each_label(path: &Path, in_blocks: bool, visit: Visit) -> Result<()> {
    let mut source = Source::open(path)?;
    let name = source.name().to_owned();
    let header = match sniff::binary(source.peek(sniff::HEAD_BYTES)?, &ReadOptions::default()) {
        Ok(Some(Format::Idx)) => idx::header(&mut source),
        Ok(Some(Format::Npy)) => npy::header(&mut source),
        _ => return from_text(source, in_blocks, visit).map_err(|error| error.in_file(name)),
    };
    header.and_then(|array| array.read_labels(&mut source, visit)).map_err(|e| e.in_file(name))
}

fn from_text(source: Source, in_blocks: bool, visit: Visit) -> Result<()> {
    let options = ReadOptions {
        header: Some(false),
        skip_rows: Some(0),
        holds_labels: true,
        ..ReadOptions::default()
    };
    let mut is_first = true;
    let mut receive = |block: Input| from_block(block, std::mem::take(&mut is_first), visit);
    let mut blocks =
        if in_blocks { Blocks::new(BLOCK_BYTES, 0, &mut receive) } else { Blocks::whole() };
    let last = read_blocks(source, &options, &mut blocks)?.input;
    receive(last)
}

fn from_block(block: Input, is_first: bool, visit: Visit) -> Result<()> {
    let table = match block {
        Input::Table(table) => table.settled(),
        Input::Matrix(matrix) => {
            let none = || input!("it holds no labels; unpack it first");
            return matrix.labels.ok_or_else(none)?.into_iter().try_for_each(visit);
        }
    };
    let columns = table.columns();
    // pandas and R put an index before the labels, and leave its name empty.
    let is_indexed = columns.len() == 2 && (!is_first || columns[0].text(0).is_empty());
    if columns.len() != 1 && !is_indexed {
        return Err(input!(
            "it has {} columns, but a label file has one; use [label] for a column of the data",
            columns.len()
        ));
    }
    let (column, missing) = (&columns[columns.len() - 1], ["?", "NaN"].map(str::to_owned));
    for row in usize::from(is_indexed && is_first)..table.rows() {
        let label = column.text(row);
        if is_missing(label, &missing) {
            return Err(input!("the label {} is missing; give the row a class", quote(label))
                .at_line(table.line(row)));
        }
        visit(plain_label(label))?;
    }
    Ok(())
}
