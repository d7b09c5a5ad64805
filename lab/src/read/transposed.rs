//! Reading files that have one sample in each column, as is usual for gene expression.

use std::collections::HashSet;

use super::blocks::Blocks;
use super::layout::{self, SAMPLE_ROWS, no_rows};
use super::record::Record;
use super::rows::Rows;
use super::shapes::is_total;
use super::{ReadOptions, sparse};
use crate::base::{Matrix, Result, Storage, input, limits, note, usage};
use crate::table::{GIVEN, Guess, Kind, Meaning, Table, is_number};

/// The name of the column of samples' names, where the file leaves its corner empty.
const SAMPLE: &str = "sample";

/// Refuses `transpose` for a format that always has its samples in rows.
pub(super) fn refuse(what: &str, options: &ReadOptions) -> Result<()> {
    match options.transpose {
        true => Err(usage!("{} cannot have samples in columns; leave out [transpose]", what)),
        false => Ok(()),
    }
}

/// The matrix, with its rows and columns swapped if that was asked for.
pub(super) fn matrix(matrix: Matrix, options: &ReadOptions) -> Result<Matrix> {
    fn swapped<T: Copy>(values: &[T], columns: usize) -> Vec<T> {
        (0..columns).flat_map(|column| values[column..].iter().step_by(columns)).copied().collect()
    }
    if !options.transpose {
        return Ok(matrix);
    } else if matrix.image.is_some() {
        refuse("an array of three dimensions", options)?;
    }
    let Matrix { rows, columns, .. } = matrix;
    limits::check_shape(1, rows as u64)?;
    let storage = match &matrix.storage {
        Storage::Bytes(values) => Storage::Bytes(swapped(values, columns)),
        Storage::Floats(values) => Storage::Floats(swapped(values, columns)),
        Storage::Lent(values) => Storage::Floats(swapped(values, columns)),
        Storage::Sparse { .. } => {
            let mut entries = Vec::new();
            for row in 0..rows {
                matrix
                    .for_each_stored(row, |at, value| entries.push((at as u32, row as u32, value)));
            }
            return sparse::matrix_of(columns, rows, entries);
        }
    };
    Ok(Matrix::new(columns, rows, storage))
}

/// A table with a row for each column of these records.
pub(super) fn table(
    name: &str,
    records: &[Record],
    semicolons: bool,
    options: &ReadOptions,
) -> Result<Table> {
    let (mut lines, width) = table_lines(records)?;
    let total = lines.pop_if(|last| is_total(last));
    let total = total.map(|row| note!("left out line {}, which gives totals", row.line));
    if lines.is_empty() {
        return Err(no_rows());
    }
    // R writes no top-left cell, so its first line is one cell short.
    let shift = |at: usize| usize::from(at == 0 && lines[0].len() < width);
    let turned = |column: usize| {
        let mut record = Record::at(column as u64 + 1);
        for (at, line) in lines.iter().enumerate() {
            record.push_typed(column.checked_sub(shift(at)).map(|index| line.typed(index)).into());
        }
        record
    };
    // Empty columns at the left are skipped.
    let left = (0..width).find(|&column| turned(column).has_content()).unwrap_or(0);
    let first_column = turned(left);
    let corner = first_column.cell(0);
    let samples = (left + 1..width).map(|column| lines[0].cell(column - shift(0)));
    let samples: Vec<&str> = samples.filter(|name| !name.is_empty()).collect();
    let names_samples = options.header.unwrap_or_else(|| {
        let are_words = samples.iter().any(|name| !is_number(name));
        corner.is_empty() && are_words
            || are_distinct(&samples) && (are_words || !is_number(corner) && are_whole(&samples))
    });
    let below: Vec<&str> = first_column.cells().skip(usize::from(names_samples)).collect();
    if below.is_empty() {
        return Err(no_rows());
    }
    let words = below.iter().filter(|cell| !cell.is_empty() && !is_number(cell)).count();
    // Variables may be named by numbers too, such as gene ids or wavelengths.
    let rise = || below.iter().map(|cell| cell.parse::<f64>().ok()).is_sorted();
    let names_variables = words * 2 > below.len()
        || names_samples
            && (corner.is_empty() || are_distinct(&below) && (are_whole(&below) || rise()));

    let settled =
        ReadOptions { header: Some(names_variables), skip_rows: Some(0), ..options.clone() };
    let sample: Vec<Record> = (left..width).take(SAMPLE_ROWS).map(turned).collect();
    let mut layout = layout::find(&sample, &settled)?;
    if let Some([first, ..]) = layout.names.as_deref_mut().filter(|_| corner.is_empty()) {
        SAMPLE.clone_into(first);
    }
    layout.notes.extend(total);

    let reason = match names_variables {
        true => "the first column names the variables, and lines are the file's columns",
        false => "the first column is a sample, and lines are the file's columns",
    };
    let why = match (options.header, names_samples) {
        (Some(_), _) => GIVEN,
        (None, true) => "its cells name the samples",
        (None, false) => "its cells are like values",
    };
    let header = Guess::new("header", if names_samples { "yes" } else { "no" }, why);
    layout.dialect = vec![Guess::new("transpose", "yes", reason), header];
    let (mut rows, mut whole) = (Rows::new(name, layout, options)?, Blocks::whole());
    rows.builder.table.decimal.semicolons = semicolons;
    (left..width).try_for_each(|column| rows.push(&turned(column), &mut whole))?;
    let mut table = rows.finish(&mut whole)?;
    // The samples' names are ids. As numbers they would be used as a feature, and could leak the label.
    if names_samples {
        table.declare(&Meaning::of_kind(table.columns()[0].name(), Kind::Id))?;
    }
    Ok(table)
}

/// The lines below any titles, and their width.
fn table_lines(records: &[Record]) -> Result<(Vec<&Record>, usize)> {
    // Files from the Gene Expression Omnibus start each line of metadata with `!`.
    let is_line = |record: &&Record| record.has_content() && !record.cell(0).starts_with('!');
    let mut lines: Vec<&Record> = records.iter().filter(is_line).collect();
    let width = layout::usual_width(&lines).unwrap_or(0);
    let fullest = lines.iter().map(|line| line.filled()).max().unwrap_or(0).min(width);
    let is_title = |line: &&&Record| {
        let is_banner = !is_number(line.cell(0)) && line.cells().all(|cell| cell == line.cell(0));
        line.filled() * 2 < fullest || line.len() + 1 < width || width > 1 && is_banner
    };
    lines.drain(..lines.iter().take_while(is_title).count());
    let first = lines.first().ok_or_else(no_rows)?;
    limits::check_columns(lines.len())?;
    let skipped = usize::from(first.len() + 1 == width);
    match lines[skipped..].iter().find(|line| !line.fits(width)) {
        Some(line) => Err(input!(
            "this row has {} cell(s), but most have {}; mend the row, or pass [separator] or [skip_rows]",
            line.len(), width).at_line(line.line)),
        None => Ok((lines, width)),
    }
}

fn are_distinct(cells: &[&str]) -> bool {
    cells.iter().collect::<HashSet<_>>().len() == cells.len()
}

fn are_whole(cells: &[&str]) -> bool {
    cells.iter().all(|cell| cell.parse::<u64>().is_ok())
}
