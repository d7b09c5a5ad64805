//! Handing a data set's cells to an encoder.

use std::borrow::Cow;

use nrbm_core::encode::spelling::truth;
use nrbm_core::encode::{Column, ColumnKind, Encoder, Scaling, Value};

use super::inputs::{Builder, columns};
use super::levels::{Bound, BoundTable, Cell};
use super::matching::match_columns;
use super::notation::restated;
use super::{Inputs, Observed, Source};
use crate::base::{Error, Extent, Matrix, Result, Storage, input};
use crate::dataset::{Dataset, Input};
use crate::table::Table;
use crate::text::known_words;

enum Cells<'e, 'a> {
    Table(BoundTable<'e, 'a>),
    /// `stand_in` replaces the encoder's scaling when pixels come already divided, or not yet.
    Matrix {
        matrix: Cow<'a, Matrix>,
        stand_in: Option<Scaling>,
        extent: Extent,
        /// Where zero is not the lowest value, a sparse row's gaps must be encoded too.
        fill_gaps: bool,
        /// For each column, whether the model ignores it. Asking the encoder takes a search.
        left_out: Vec<bool>,
    },
}

/// An encoder joined to a data set.
pub(crate) struct Binding<'e, 'a> {
    encoder: &'e Encoder<'e>,
    cells: Cells<'e, 'a>,
}

impl<'e, 'a> Binding<'e, 'a> {
    pub(crate) fn new(
        encoder: &'e Encoder<'e>,
        source: &Source,
        data: &'a Dataset,
    ) -> Result<Self> {
        let cells = match data.input() {
            Input::Matrix(matrix) => {
                bind_matrix(encoder, Cow::Borrowed(matrix), data.file_extents())
            }
            Input::Table(table) => {
                match_columns(encoder, source, data, table).and_then(|indices| {
                    if encoder.scaling().is_some() {
                        let matrix = Cow::Owned(matrix_of(encoder, source, table, &indices)?);
                        return bind_matrix(
                            encoder,
                            matrix,
                            data.file_extents_of(&indices).as_deref(),
                        );
                    }
                    let mut tokens: Vec<String> =
                        encoder.missing_tokens().iter().map(str::to_owned).collect();
                    // Tokens given for this file add to the model's; the defaults do not.
                    if !table.missing_tokens().iter().eq(crate::table::DEFAULT_MISSING) {
                        tokens.extend_from_slice(table.missing_tokens());
                    }
                    let mut bound = BoundTable::default();
                    for (column, index) in columns(encoder).zip(indices) {
                        let cells = read_cells(table, index, &column, source, &tokens)?;
                        bound.add(column, &table.columns()[index], cells, table.rows());
                    }
                    Ok(Cells::Table(bound))
                })
            }
        };
        Ok(Self { encoder, cells: cells.map_err(|error| error.in_file(data.name()))? })
    }

    pub(crate) fn encode(&self, rows: &[u32]) -> Result<Inputs<'a>> {
        let width = self.encoder.inputs();
        if let Some(storage) = self.unchanged(rows) {
            return Ok(Inputs { storage, width, flags: Vec::new() });
        }
        let mut builder = Builder::default();
        match &self.cells {
            Cells::Table(table) => table.encode(rows, &mut builder)?,
            &Cells::Matrix { ref matrix, stand_in, fill_gaps, ref left_out, .. } => {
                let factor = match stand_in {
                    Some(Scaling::Unit) => 255.0,
                    Some(_) => 1.0 / 255.0,
                    None => 1.0,
                };
                builder.dense_width =
                    (!matrix.is_sparse() && self.encoder.scaling().is_some()).then_some(width);
                let mut stored = Vec::new();
                for &row in rows {
                    stored.clear();
                    stored.extend(
                        (0..if fill_gaps { matrix.columns } else { 0 }).map(|column| (column, 0.0)),
                    );
                    matrix.for_each_stored(row as usize, |column, value| {
                        if fill_gaps {
                            stored[column].1 = value
                        } else if !(left_out[column] && value.is_finite()) {
                            stored.push((column, value))
                        }
                    });
                    stored.iter().try_for_each(|&(column, value)| {
                        builder.push(self.encoder, column, Value::Number(f64::from(value) * factor))
                    })?;
                    builder.end_row();
                }
            }
        }
        Ok(builder.finish(width))
    }

    /// One column's cells in these rows, unless the data is pictures or a sparse matrix.
    pub(crate) fn observe(&self, index: usize, rows: &[u32]) -> Result<Option<Observed<'_>>> {
        let Some(column) = self.encoder.column(index) else { return Ok(None) };
        let (values, codes) = match &self.cells {
            Cells::Table(table) => {
                let Bound { source, cells, .. } = &table.columns[index];
                let values = cells.iter().map(Cell::value);
                let mut codes = Vec::new();
                source.add_codes(rows, &mut codes);
                (values.collect(), codes)
            }
            Cells::Matrix { matrix, stand_in, .. } => {
                let (Storage::Floats(all), None) = (&matrix.storage, stand_in) else {
                    return Ok(None);
                };
                let value =
                    |&row: &u32| Value::Number(all[row as usize * matrix.columns + index].into());
                (rows.iter().map(value).collect(), (0..rows.len() as u32).collect())
            }
        };
        Observed::new(column, values, codes).map(Some)
    }

    /// A row's values as the model is given them, or as the file has those that it cannot read.
    pub(super) fn values(&self, row: usize) -> Vec<Value<'_>> {
        match &self.cells {
            Cells::Table(table) => {
                let values = table.columns.iter().map(|Bound { source, cells, .. }| {
                    match cells[source.code(row) as usize] {
                        Cell::Value(
                            value @ (Value::Number(_) | Value::Missing | Value::Level(_)),
                        ) => value,
                        _ => Value::Text(source.text(row)),
                    }
                });
                values.collect()
            }
            Cells::Matrix { matrix, .. } => {
                let mut values = vec![Value::Number(0.0); matrix.columns];
                matrix.for_each_stored(row, |at, value| {
                    values[at] = Value::Number(super::short(value))
                });
                values
            }
        }
    }

    /// The rows as they are stored, if the encoder would change nothing but divide pixels by 255.
    fn unchanged(&self, rows: &[u32]) -> Option<Cow<'a, Storage>> {
        let Cells::Matrix { matrix, stand_in, extent, .. } = &self.cells else { return None };
        let scaling = stand_in
            .or(self.encoder.scaling())
            .filter(|_| self.encoder.inputs() == matrix.columns)?;
        let brightness = match (&matrix.storage, scaling) {
            (Storage::Bytes(_), Scaling::Pixels) => 1,
            (Storage::Bytes(_), Scaling::Unit) if extent.is_unit() => 255,
            (_, Scaling::Unit) if extent.is_unit() => 1,
            _ => return None,
        };
        let spans = rows
            .iter()
            .map(|&row| row as usize * matrix.columns..(row as usize + 1) * matrix.columns);
        match (matrix, &matrix.storage) {
            (Cow::Borrowed(matrix), _)
                if brightness == 1 && rows.iter().copied().eq(0..matrix.rows as u32) =>
            {
                Some(Cow::Borrowed(&matrix.storage))
            }
            (_, Storage::Bytes(values)) => {
                let mut pixels = Vec::with_capacity(rows.len() * matrix.columns);
                spans.for_each(|span| pixels.extend_from_slice(&values[span]));
                if brightness > 1 {
                    pixels.iter_mut().for_each(|pixel| *pixel *= brightness);
                }
                Some(Cow::Owned(Storage::Bytes(pixels)))
            }
            (_, Storage::Floats(values)) => Some(Cow::Owned(Storage::Floats(
                spans.map(|span| &values[span]).collect::<Vec<_>>().concat(),
            ))),
            (_, Storage::Lent(values)) => Some(Cow::Owned(Storage::Floats(
                spans.map(|span| &values[span]).collect::<Vec<_>>().concat(),
            ))),
            _ => None,
        }
    }
}

/// A block is judged by the extents of its whole `file`, so that all are scaled alike.
fn bind_matrix<'e, 'a>(
    encoder: &Encoder<'_>,
    matrix: Cow<'a, Matrix>,
    file: Option<&[Extent]>,
) -> Result<Cells<'e, 'a>> {
    if matrix.columns != encoder.columns() {
        return Err(Error::input(format!(
            "it has {} columns, but the model takes {}",
            matrix.columns,
            encoder.columns()
        )));
    }
    if columns(encoder).any(|column| {
        column.kind() == ColumnKind::Words
            || column.kind() == ColumnKind::Category
                && !column.has_numeric_levels()
                && !column.levels().iter().all(|level| level.len() > 1 && truth(level).is_some())
    }) {
        return Err(Error::input(
            "it is a matrix of numbers, but the model takes a table with text",
        ));
    }
    let own = || Extent::of(&matrix, &(0..matrix.rows as u32).collect::<Vec<_>>());
    let extent = file.map_or_else(own, Extent::overall);
    let stand_in = match encoder.scaling() {
        Some(Scaling::Pixels) if extent.is_unit() => Some(Scaling::Unit),
        Some(Scaling::Unit) if extent.is_pixels() => Some(Scaling::Pixels),
        _ => None,
    };
    let top = match stand_in.or(encoder.scaling()) {
        Some(Scaling::Unit) => 1.0,
        Some(Scaling::Pixels) => 255.0,
        _ => f32::INFINITY,
    };
    // A little past the ends is clipped and flagged. This far past them is other data.
    if extent.high > 1.5 * top || extent.low < -0.5 * top {
        let mut first = None;
        // A block's rows are not numbered as its file's are.
        for row in (0..matrix.rows).filter(|_| file.is_none()) {
            matrix.for_each_stored(row, |column, value| {
                first = first
                    .or((value > 1.5 * top || value < -0.5 * top).then_some((row, column, value)));
            });
        }
        let place = first.map(|(row, column, value)| {
            format!(", such as {value} in row {}, column {}", row + 1, column + 1)
        });
        return Err(input!(
            "its values run from {} to {}{}, but the model takes values from 0 to {}; scale them as the training data was",
            extent.low,
            extent.high,
            place.unwrap_or_default(),
            top
        ));
    }
    let takes_matrix = encoder.scaling().is_some();
    let goes_below_zero = |column: Column<'_>| column.range().is_some_and(|[low, _]| low < 0.0);
    let fill_gaps = matrix.is_sparse() && (!takes_matrix || columns(encoder).any(goes_below_zero));
    let left_out =
        columns(encoder).map(|column| takes_matrix && column.inputs().is_empty()).collect();
    Ok(Cells::Matrix { matrix, stand_in, extent, fill_gaps, left_out })
}

/// These columns of a table, for an encoder that takes a matrix.
fn matrix_of(
    encoder: &Encoder<'_>,
    source: &Source,
    table: &Table,
    indices: &[usize],
) -> Result<Matrix> {
    let pairs = columns(encoder).zip(indices);
    let new = pairs.map(|(column, &index)| restated(table, index, &column, source));
    let new = new.collect::<Result<Vec<_>>>()?;
    if new.iter().all(Option::is_none) {
        return table.to_matrix(indices);
    }
    let own = new
        .into_iter()
        .zip(indices)
        .map(|(new, &index)| new.unwrap_or_else(|| table.columns()[index].clone()));
    table.with_columns(own.collect()).to_matrix(&Vec::from_iter(0..indices.len()))
}

fn read_cells<'a>(
    table: &'a Table,
    index: usize,
    column: &Column<'_>,
    trained: &Source,
    missing_tokens: &[String],
) -> Result<Vec<Cell<'a>>> {
    let source = &table.columns()[index];
    if column.kind() == ColumnKind::Words {
        return Ok(source.levels().map(|text| Cell::Words(known_words(column, text))).collect());
    }
    if let Some(restated) = restated(table, index, column, trained)? {
        let table = table.with_columns(vec![restated]);
        let values = (0..).zip(super::values::of_levels(&table, 0, column, missing_tokens)?);
        let unborrowed = values.map(|(code, value)| match value {
            Value::Number(number) => Value::Number(number),
            Value::Level(level) => Value::Level(level),
            Value::Missing => Value::Missing,
            Value::Invalid => Value::Invalid,
            Value::Text(_) => Value::Text(source.level(code)),
            _ => Value::Unreadable,
        });
        return Ok(unborrowed.map(Cell::Value).collect());
    }
    Ok(super::values::of_levels(table, index, column, missing_tokens)?
        .into_iter()
        .map(Cell::Value)
        .collect())
}
