//! Handing a data set's cells to an encoder.

use super::matrix::{BoundMatrix, matched, matrix_of, of_each_row};
use crate::base::quote;
use crate::text::Cutting;
use hashbrown::HashMap;
use nrbm_core::encode::Flags;
use std::borrow::Cow;

use nrbm_core::encode::{Column, ColumnKind, Encoder, Value};

use super::inputs::{Builder, columns};
use super::levels::{Bound, BoundTable, Cell, Recode};
use super::matching::match_columns;
use super::notation::restated;
use super::{Inputs, Observed, Source};
use crate::base::{Result, Runtime, Storage, input};
use crate::dataset::{Dataset, Input};
use crate::table::Table;

/// Fewer documents than this may all lack a known word by chance.
const FEWEST_FOREIGN: usize = 8;
/// Fewer rows are encoded before another thread is of use.
const ROWS_PER_THREAD: usize = 8192;

enum Cells<'e, 'a> {
    Table(BoundTable<'e, 'a>),
    Matrix(BoundMatrix<'a>),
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
            Input::Matrix(matrix) => matched(encoder, source, matrix)
                .and_then(|matrix| BoundMatrix::new(encoder, source, matrix, data.factor))
                .map(Cells::Matrix),
            Input::Table(table) => {
                match_columns(encoder, source, data, table).and_then(|indices| {
                    if encoder.scaling().is_some() {
                        let matrix = matrix_of(encoder, source, table, &indices)?;
                        let own = table.is_piped.then(|| of_each_row(encoder, source, &matrix));
                        let factor = own.transpose()?.or(data.factor);
                        return BoundMatrix::new(encoder, source, Cow::Owned(matrix), factor)
                            .map(Cells::Matrix);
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

    /// What the data's values are multiplied by to be on the model's scale.
    pub(crate) fn factor(&self) -> f64 {
        if let Cells::Matrix(bound) = &self.cells { bound.factor } else { 1.0 }
    }

    /// Refuses a matrix's blanks, which only a model without a classifier can fill.
    pub(crate) fn encode(&self, rows: &[u32]) -> Result<Inputs<'a>> {
        let inputs = self.encode_with_blanks(rows)?;
        match inputs.flags.iter().find(|flag| inputs.has_blanks && flag.2.contains(Flags::MISSING))
        {
            Some(&(row, column, _)) => Err(input!(
                "row {} has a blank in column {}, and this classifier takes a complete matrix; fill it; or train with [numbers ramps], which allows for blanks",
                rows[row as usize] + 1,
                quote(&super::column_name(self.encoder, column as usize))
            )),
            None => Ok(inputs),
        }
    }

    /// The input of a matrix's blank is [`BLANK`](super::inputs::BLANK).
    pub(crate) fn encode_with_blanks(&self, rows: &[u32]) -> Result<Inputs<'a>> {
        let (width, mut builder) = (self.encoder.inputs(), Builder::default());
        match &self.cells {
            Cells::Table(table) => table.encode(rows, &mut builder, &|_, _| {})?,
            Cells::Matrix(bound) => match bound.unchanged(self.encoder, rows) {
                Some(storage) => {
                    return Ok(Inputs { storage, width, flags: Vec::new(), has_blanks: false });
                }
                None => bound.encode(self.encoder, rows, &mut builder)?,
            },
        }
        Ok(builder.finish(width))
    }

    /// A table's rows as `width` features, which `recode` makes from the inputs of each column's cell.
    pub(crate) fn encode_as(
        self,
        rows: &[u32],
        width: usize,
        recode: Recode<'_>,
        runtime: &Runtime,
    ) -> Result<Inputs<'a>> {
        let Cells::Table(mut table) = self.cells else {
            return Err(input!("a matrix has no cells to recode"));
        };
        table.recode(recode);
        let share = rows.len().div_ceil(runtime.threads()).max(ROWS_PER_THREAD);
        let parts = runtime.map(rows.chunks(share), |rows, _| {
            let mut builder = Builder::default();
            table.encode(rows, &mut builder, recode).map(|()| builder)
        })?;
        Ok(parts.into_iter().reduce(Builder::then).unwrap_or_default().finish(width))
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
            Cells::Matrix(BoundMatrix { matrix, factor, .. }) => {
                let (Storage::Floats(all), 1.0) = (&matrix.storage, *factor) else {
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
    pub(crate) fn values(&self, row: usize) -> Vec<Value<'_>> {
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
            Cells::Matrix(BoundMatrix { matrix, .. }) => {
                let mut values = vec![Value::Number(0.0); matrix.columns];
                matrix.for_each_stored(row, |at, value| {
                    values[at] = if value.is_nan() {
                        Value::Missing
                    } else if value.fract() == 0.0 {
                        Value::Number(value.into())
                    } else {
                        Value::Number(super::short(value))
                    }
                });
                values
            }
        }
    }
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
        return read_words(source, column);
    }
    if let Some(restated) = restated(table, index, column, trained)? {
        let table = table.with_columns(vec![restated]);
        let values = (0..).zip(super::values::of_levels(&table, 0, column, missing_tokens)?);
        let unborrowed = values.map(|(code, value)| match value {
            Value::Number(number) => Value::Number(number),
            Value::Level(level) => Value::Level(level),
            Value::Missing => Value::Missing,
            Value::Invalid => Value::Invalid,
            Value::Text(_) | Value::Unseen(_) => Value::Text(source.level(code)),
            _ => Value::Unreadable,
        });
        return Ok(unborrowed.map(Cell::Value).collect());
    }
    Ok(super::values::of_levels(table, index, column, missing_tokens)?
        .into_iter()
        .map(Cell::Value)
        .collect())
}

/// A text that has words, but none that the model knows, is unreadable.
fn read_words<'a>(source: &crate::table::Column, column: &Column<'_>) -> Result<Vec<Cell<'a>>> {
    let (cutting, known) =
        (Cutting::of(column), HashMap::<&str, usize>::from_iter(column.levels().iter().zip(0..)));
    let (mut familiar, mut foreign) = (0, 0);
    let read = |text| {
        let (mut levels, mut words) = (Vec::new(), 0);
        cutting.for_each_word(text, |word| {
            levels.extend(known.get(word));
            words += 1;
        });
        familiar += usize::from(!levels.is_empty());
        if levels.is_empty() && words > 0 {
            foreign += 1;
            return Cell::Value(Value::Unreadable);
        }
        Cell::Words(levels)
    };
    let cells = source.levels().map(read).collect();
    if familiar == 0 && foreign >= FEWEST_FOREIGN {
        let error = input!(
            "no document has a word that the model knows; check their language, and that this is the text"
        );
        return Err(error.at_column(quote(source.name())));
    }
    Ok(cells)
}
