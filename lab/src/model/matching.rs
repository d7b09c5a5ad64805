//! Finding an encoder's columns in a table.

use std::collections::HashMap;

use nrbm_core::encode::spelling::same_name;
use nrbm_core::encode::{Column, ColumnKind, Encoder};

use super::Source;
use super::inputs::columns;
use crate::base::{Error, Result, input, list, quote, usage};
use crate::dataset::Dataset;
use crate::table::{Table, nearest};

/// The names of the columns that an encoder takes from a table, unless it finds them in another way.
#[cfg(feature = "files")]
pub(crate) fn taken_names(encoder: &Encoder<'_>) -> Option<Vec<String>> {
    let name = |column: Column<'_>| {
        let name = source_name(&column).filter(|name| name.parse::<usize>().is_err());
        name.filter(|_| column.kind() != ColumnKind::Words).map(str::to_owned)
    };
    columns(encoder).map(name).collect()
}

/// The table's column for each of the encoder's: by name if both have names, else by position.
pub(super) fn match_columns(
    encoder: &Encoder<'_>,
    source: &Source,
    data: &Dataset,
    table: &Table,
) -> Result<Vec<usize>> {
    let (wanted, count) = (
        columns(encoder).filter_map(|column| source_name(&column)).collect::<Vec<_>>(),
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
    // A dictionary may also describe columns that only the training file had.
    for said in data
        .roles()
        .columns
        .iter()
        .filter(|said| !source.columns.iter().any(|name| same_name(name, &said.name)))
    {
        said.aliases.iter().fold(table.find(&said.name), |found, alias| {
            found.or_else(|error| table.find(alias).map_err(|_| error))
        })?;
    }
    let numbered = wanted.iter().all(|name| name.parse::<usize>().is_ok())
        && source.columns.iter().zip(1..).all(|(name, number)| *name == number.to_string());
    if table.has_header() && !numbered {
        let exact = positions(&mut table.columns().iter().map(|column| column.name()));
        // A column whose own name is wanted cannot stand in for another.
        let is_free = |&at: &usize| !wanted.contains(&table.columns()[at].name());
        let find = |column: Column<'_>| {
            let name = source_name(&column)?;
            let fitting = |name: &str| {
                if let [only] = table.alike(name)[..] { Some(only).filter(is_free) } else { None }
            };
            exact
                .get(name)
                .copied()
                .or_else(|| fitting(name))
                .or_else(|| column.meaning().aliases().find_map(fitting))
        };
        let found: Vec<Option<usize>> = columns(encoder).map(find).collect();
        let mut claims = HashMap::new();
        let mut absent = Vec::new();
        for (&name, found) in wanted.iter().zip(&found) {
            absent.extend(
                found.is_none_or(|at| *claims.entry(at).or_insert(name) != name).then_some(name),
            );
        }
        absent.dedup();
        if !absent.is_empty() {
            let more = if absent.len() > 8 {
                format!(" and {} more", absent.len() - 8)
            } else {
                String::new()
            };
            let spare = (0..count).filter(is_free).map(|at| table.columns()[at].name());
            let near = nearest(absent[0], spare)
                .first()
                .map(|name| format!(" (the nearest to {} is {})", quote(absent[0]), quote(name)));
            let more = more + &near.unwrap_or_default();
            return Err(input!(
                "the model needs {}{}; give each column the name that it had in training, and add an empty one only for what was not measured",
                list(absent.into_iter().take(8), ", "),
                more
            ));
        }
        if let Some((name, _)) = wanted
            .iter()
            .zip(&found)
            .find(|(_, found)| found.is_some_and(|column| ignored.contains(&column)))
        {
            return Err(usage!(
                "the model uses {}, so it cannot be ignored; empty its cells, or train without it",
                quote(name)
            ));
        }
        return Ok(found.into_iter().flatten().collect());
    }
    let layouts = [None, source.label.as_deref()].map(|without| {
        positions(
            &mut source.columns.iter().map(String::as_str).filter(|&name| Some(name) != without),
        )
    });
    let order = numbered_order(table).filter(|_| source.has_notation || source.columns.is_empty());
    let order = order.unwrap_or_else(|| (0..count).collect());
    let present: Vec<usize> =
        order.iter().copied().filter(|column| !ignored.contains(column)).collect();
    // The training file's own ignored columns may be named again here, or so may columns that it lacked.
    for columns in [order.clone(), present] {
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
    let features: Vec<usize> = order
        .into_iter()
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

/// The columns in the order of their names, if those are the positions from 0 or from 1, as a
/// frame's are by default. Moving such a column does not change which one it is.
fn numbered_order(table: &Table) -> Option<Vec<usize>> {
    let numbers = table.columns().iter().map(|column| column.name().parse::<usize>().ok());
    let mut order =
        numbers.zip(0..).map(|(number, at)| Some((number?, at))).collect::<Option<Vec<_>>>()?;
    order.sort_unstable();
    let first = order.first()?.0;
    let counts = first <= 1 && order.iter().zip(first..).all(|(own, number)| own.0 == number);
    counts.then(|| order.into_iter().map(|(_, at)| at).collect())
}

/// Checks the column that should hold the label. A file with an extra id and no label has the
/// expected number of columns, but each is shifted by one.
fn expect_label(table: &Table, column: usize, source: &Source) -> Result<()> {
    let is_label = |cell: &str| {
        source.label_values.is_empty()
            || crate::dataset::find_class(&source.label_values, cell).is_some()
    };
    let cells = crate::dataset::CellTexts::of_column(table, column);
    let stray = cells.known().find(|cell| !is_label(cell));
    stray.map_or(Ok(()), |cell| {
        let error = input!("columns are matched by position, so this one should be the label, but it holds {}; add the training file's header, or leave out extra columns with [ignore]", quote(cell));
        Err(error.at_column(column + 1))
    })
}

/// The name of the table's column that a model's takes its values from.
pub(super) fn source_name<'a>(column: &Column<'a>) -> Option<&'a str> {
    if column.meaning().part() > 0 { column.meaning().aliases().next() } else { column.name() }
}
