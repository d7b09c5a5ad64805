//! A data dictionary: a table with a row for each column of the data.

use std::collections::HashSet;
use std::io::Write;
use std::path::Path;

use super::ReadOptions;
use crate::base::{Result, input, quote};
use crate::dataset::Input;
use crate::read;
use crate::table::{Cell, Meaning, Table, nearest};
use crate::write::CsvWriter;

/// Reads a dictionary in any table format. Of [`Meaning::FIELDS`], only `name` is needed.
/// Other columns, such as a description, are for people.
pub fn read(path: &Path) -> Result<Vec<Meaning>> {
    // `NA` in the column of missing values is a word like any other.
    let options =
        ReadOptions { header: Some(true), missing: Some(Vec::new()), ..ReadOptions::default() };
    match read::read(path, &options)? {
        Input::Table(table) => entries(&table).map_err(|error| error.in_file(table.name())),
        Input::Matrix(_) => {
            Err(input!("a dictionary is a table with a column `name`").in_file(path.display()))
        }
    }
}

fn entries(table: &Table) -> Result<Vec<Meaning>> {
    table.find("name")?;
    let fields: Vec<(&str, usize)> = Meaning::FIELDS
        .iter()
        .filter_map(|&field| Some((field, *table.alike(field).first()?)))
        .collect();
    for column in table
        .columns()
        .iter()
        .enumerate()
        .filter(|(at, _)| fields.iter().all(|field| field.1 != *at))
        .map(|(_, column)| column)
    {
        let unused = Meaning::FIELDS
            .into_iter()
            .take(Meaning::READING_FIELDS)
            .filter(|&name| fields.iter().all(|field| field.0 != name));
        if let Some(meant) = nearest(column.name(), unused).first() {
            return Err(input!(
                "a dictionary has no header {}; did you mean {}?",
                quote(column.name()),
                quote(meant)
            ));
        }
    }
    let mut names = HashSet::new();
    let entry = |row: usize| {
        let mut meaning = Meaning::default();
        for &(field, at) in &fields {
            let column = &table.columns()[at];
            let cell = match column.cell(column.code(row)) {
                Cell::Text(text) if matches!(field, "low" | "high") => column
                    .measure(text)
                    .filter(|read| read.is_bare())
                    .map_or(Cell::Text(text), |read| Cell::Number(read.value)),
                // The apostrophe that keeps a spreadsheet from running a cell.
                Cell::Text(text) => Cell::Text(
                    text.strip_prefix('\'')
                        .filter(|rest| rest.starts_with(['=', '+', '-', '@']))
                        .unwrap_or(text),
                ),
                cell => cell,
            };
            meaning.set(field, cell).map_err(|error| error.at_line(table.line(row)))?;
        }
        match meaning.name.is_empty() || !names.insert(meaning.name.clone()) {
            true => Err(input!(
                "the name {} is empty or occurs twice; give each column one row",
                quote(&meaning.name)
            )
            .at_line(table.line(row))),
            false => Ok(meaning),
        }
    };
    (0..table.rows()).map(entry).collect()
}

/// Writes a dictionary as CSV.
pub fn write(meanings: &[Meaning], out: &mut dyn Write) -> Result<()> {
    let mut csv = CsvWriter::new(out);
    csv.row(Meaning::FIELDS)?;
    meanings.iter().try_for_each(|meaning| csv.row(meaning.fields()))
}
