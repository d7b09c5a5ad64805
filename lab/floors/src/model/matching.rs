//! Finding an encoder's columns in a table.

use std::collections::HashMap;

use nrbm_core::encode::{ColumnKind, Encoder};

use super::Source;
use super::inputs::columns;
use crate::base::{Error, Result, input, list, quote, usage};
use crate::data::Dataset;
use crate::data::table::Table;

/// The table's column for each of the encoder's: by name if both have names, else by position.
pub(super) fn match_columns(
    encoder: &Encoder<'_>,
    source: &Source,
    data: &Dataset,
    table: &Table,
) -> Result<Vec<usize>> {
    let (wanted, count) = (
        columns(encoder).filter_map(|column| column.name()).collect::<Vec<_>>(),
        table.columns().len(),
    );
    if let (Some(text), Some(ColumnKind::Words), 1) =
        (data.text_column(), encoder.column(0).map(|column| column.kind()), wanted.len())
    {
        return Ok(vec![text]);
    }
    let positions = |names: &mut dyn Iterator<Item = &str>| {
        names.map(str::to_owned).zip(0..).collect::<HashMap<String, usize>>()
    };
    let ignored = data.ignored()?;
    let numbered = wanted.iter().all(|name| name.parse::<usize>().is_ok())
        && source.columns.iter().zip(1..).all(|(name, number)| *name == number.to_string());
    if table.has_header() && !numbered {
        let exact = positions(&mut table.columns().iter().map(|column| column.name()));
        let find = |name: &str| {
            exact
                .get(name)
                .copied()
                .or_else(|| table.find(name).ok().filter(|_| name.parse::<usize>().is_err()))
        };
        let absent: Vec<&str> =
            wanted.iter().copied().filter(|name| find(name).is_none()).collect();
        if !absent.is_empty() {
            let more = if absent.len() > 8 {
                format!(" and {} more", absent.len() - 8)
            } else {
                String::new()
            };
            return Err(input!(
                "the model needs {}{}; give each column the name that it had in training, and add an empty one only for what was not measured",
                list(absent.into_iter().take(8), ", "),
                more
            ));
        }
        if let Some(name) =
            wanted.iter().find(|name| find(name).is_some_and(|column| ignored.contains(&column)))
        {
            return Err(usage!(
                "the model uses {}, so it cannot be ignored; empty its cells, or train without it",
                quote(name)
            ));
        }
        return Ok(wanted.into_iter().filter_map(find).collect());
    }
    let layouts = [None, source.label.as_deref()].map(|without| {
        positions(
            &mut source.columns.iter().map(String::as_str).filter(|&name| Some(name) != without),
        )
    });
    let present: Vec<usize> = (0..count).filter(|column| !ignored.contains(column)).collect();
    // The training file's own ignored columns may be named again here, or so may columns that it lacked.
    for columns in [(0..count).collect(), present] {
        let Some(layout) =
            layouts.iter().find(|layout| layout.len() == columns.len() && !wanted.is_empty())
        else {
            continue;
        };
        let label = source.label.as_ref().and_then(|name| layout.get(name)).map(|&at| columns[at]);
        let found: Option<Vec<usize>> =
            wanted.iter().map(|&name| layout.get(name).map(|&at| columns[at])).collect();
        if let Some(found) =
            found.filter(|found| !found.iter().any(|column| ignored.contains(column)))
        {
            label.map_or(Ok(()), |column| expect_label(table, column, source))?;
            return Ok(found);
        }
    }
    let features: Vec<usize> = (0..count)
        .filter(|column| !data.is_reserved(*column) && !ignored.contains(column))
        .collect();
    if features.len() == encoder.columns() {
        return Ok(features);
    }
    let trained = if source.columns.is_empty() {
        String::new()
    } else {
        format!(
            " of the {} in its training file, starting with {}",
            source.columns.len(),
            quote(&source.columns[0])
        )
    };
    Err(Error::input(format!(
        "it has {count} columns, which can only be matched by position, but the model takes {}{trained}",
        encoder.columns()
    )))
}

/// A stray id in place of the label would shift every column by one, and leave their count the same.
fn expect_label(table: &Table, column: usize, source: &Source) -> Result<()> {
    let is_label = |cell: &String| {
        source.label_values.is_empty()
            || source.label_values.iter().any(|value| value.eq_ignore_ascii_case(cell))
    };
    let stray = crate::data::dataset::column_cells(table, column)
        .into_iter()
        .flatten()
        .find(|cell| !is_label(cell));
    stray.map_or(Ok(()), |cell| {
        let error = input!("columns are matched by position, so this one should be the label, but it holds {}; add the training file's header, or leave out extra columns with [ignore]", quote(&cell));
        Err(error.at_column(column + 1))
    })
}
