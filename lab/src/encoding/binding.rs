//! Matching an encoder's columns to a file's, and handing it their cells.

use std::borrow::Cow;
use std::collections::HashMap;

use nrbm_core::encode::{Column, ColumnKind, Encoder, Flags, Scaling, Value};
use serde::{Deserialize, Serialize};

use super::matrix::Extent;
use super::{Inputs, levels};
use crate::read::Input;
use crate::table::{Parsed, Table, list, quote};
use crate::{Dataset, Error, Matrix, Result, Storage};

/// The layout of the training file, by which a file with no header is understood.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Source {
    /// Every column of a table, used or not.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub(crate) columns: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) label: Option<String>,
    /// The values of a classifier's label, which show whether a nameless column is the label.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub(crate) label_values: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) zero_based: Option<bool>,
}

impl Source {
    pub(crate) fn of(data: &Dataset) -> Self {
        let columns = data
            .table()
            .map(|table| table.columns().iter().map(|column| column.name().to_owned()).collect());
        let label = data.labels().map(|labels| labels.name().to_owned());
        Self {
            columns: columns.unwrap_or_default(),
            label,
            label_values: Vec::new(),
            zero_based: data.zero_based(),
        }
    }
}

/// What each distinct cell of a column is handed to the encoder as.
enum Cell<'a> {
    Value(Value<'a>),
    Words(String),
}

enum Cells<'a> {
    Table {
        table: &'a Table,
        columns: Vec<(usize, Vec<Cell<'a>>)>,
    },
    /// `stand_in` replaces the encoder's scaling when pixels come already divided, or not yet.
    Matrix {
        matrix: Cow<'a, Matrix>,
        stand_in: Option<Scaling>,
        extent: Extent,
    },
}

/// An encoder joined to a data set.
pub(crate) struct Binding<'e, 'a> {
    encoder: &'e Encoder<'e>,
    cells: Cells<'a>,
}

impl<'e, 'a> Binding<'e, 'a> {
    pub(crate) fn new(
        encoder: &'e Encoder<'e>,
        source: &Source,
        data: &'a Dataset,
    ) -> Result<Self> {
        let cells = match data.input() {
            Input::Matrix(matrix) => bind_matrix(encoder, Cow::Borrowed(matrix)),
            Input::Table(table) => {
                match_columns(encoder, source, data, table).and_then(|indices| {
                    if encoder.scaling().is_some() {
                        return bind_matrix(encoder, Cow::Owned(table.to_matrix(&indices)?));
                    }
                    let mut tokens: Vec<String> =
                        encoder.missing_tokens().iter().map(str::to_owned).collect();
                    // Tokens given for this file add to the model's; the defaults do not.
                    if !table.missing_tokens().iter().eq(crate::table::DEFAULT_MISSING) {
                        tokens.extend_from_slice(table.missing_tokens());
                    }
                    let columns = columns(encoder)
                        .zip(indices)
                        .map(|(column, index)| (index, read_cells(table, index, &column, &tokens)))
                        .collect();
                    Ok(Cells::Table { table, columns })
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
        let columns: Vec<Column<'_>> = columns(self.encoder).collect();
        let mut builder = Builder::default();
        match &self.cells {
            Cells::Table { table, columns: sources } => {
                for &row in rows {
                    for (index, (column, (source, cells))) in
                        columns.iter().zip(sources).enumerate()
                    {
                        let value =
                            match &cells[table.columns()[*source].code(row as usize) as usize] {
                                Cell::Value(value) => *value,
                                Cell::Words(words) => Value::Text(words),
                            };
                        builder.push(index, column, value)?;
                    }
                    builder.end_row();
                }
            }
            Cells::Matrix { matrix, stand_in, .. } => {
                // Where zero is not the lowest value, a sparse row's gaps must be encoded too.
                let fill_gaps = matrix.is_sparse()
                    && (self.encoder.scaling().is_none()
                        || columns
                            .iter()
                            .any(|column| column.range().is_some_and(|[low, _]| low < 0.0)));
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
                        } else {
                            stored.push((column, value))
                        }
                    });
                    stored.iter().try_for_each(|&(column, value)| {
                        builder.push(
                            column,
                            &columns[column],
                            Value::Number(f64::from(value) * factor),
                        )
                    })?;
                    builder.end_row();
                }
            }
        }
        Ok(builder.finish(width))
    }

    /// The rows as they are stored, if the encoder would change nothing but divide pixels by 255.
    fn unchanged(&self, rows: &[u32]) -> Option<Cow<'a, Storage>> {
        let Cells::Matrix { matrix, stand_in, extent } = &self.cells else { return None };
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
                spans.for_each(|span| {
                    pixels.extend(values[span].iter().map(|value| value * brightness))
                });
                Some(Cow::Owned(Storage::Bytes(pixels)))
            }
            (_, Storage::Floats(values)) => Some(Cow::Owned(Storage::Floats(
                spans.map(|span| &values[span]).collect::<Vec<_>>().concat(),
            ))),
            _ => None,
        }
    }
}

fn columns<'e>(encoder: &'e Encoder<'e>) -> impl Iterator<Item = Column<'e>> {
    (0..encoder.columns()).filter_map(|index| encoder.column(index))
}

fn bind_matrix<'a>(encoder: &Encoder<'_>, matrix: Cow<'a, Matrix>) -> Result<Cells<'a>> {
    if matrix.columns != encoder.columns() {
        return Err(Error::input(format!(
            "it has {} columns, but the model takes {}",
            matrix.columns,
            encoder.columns()
        )));
    }
    if columns(encoder).any(|column| {
        column.kind() == ColumnKind::Words
            || column.kind() == ColumnKind::Category && !column.has_numeric_levels()
    }) {
        return Err(Error::input(
            "it is a matrix of numbers, but the model takes a table with text",
        ));
    }
    let extent = Extent::of(&matrix, &(0..matrix.rows as u32).collect::<Vec<_>>());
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
        return Err(Error::input(format!(
            "its values run from {} to {}, but the model takes values from 0 to {top}; scale them as the training data was",
            extent.low, extent.high
        )));
    }
    Ok(Cells::Matrix { matrix, stand_in, extent })
}

/// The table's column for each of the encoder's: by name if both have names, else by position.
fn match_columns(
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
    let ignored = data
        .roles()
        .overrides
        .ignore
        .iter()
        .map(|name| table.find(name))
        .collect::<Result<Vec<_>>>()?;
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
            return Err(Error::input(format!(
                "the model needs {}{more}; give each column the name that it had in training, and add an empty one only for what was not measured",
                list(absent.into_iter().take(8), ", ")
            )));
        }
        if let Some(name) =
            wanted.iter().find(|name| find(name).is_some_and(|column| ignored.contains(&column)))
        {
            return Err(Error::usage(format!(
                "the model uses {}, so it cannot be ignored; empty its cells, or train without it",
                quote(name)
            )));
        }
        return Ok(wanted.into_iter().filter_map(find).collect());
    }
    let layouts = [None, source.label.as_deref()].map(|without| {
        positions(
            &mut source.columns.iter().map(String::as_str).filter(|&name| Some(name) != without),
        )
    });
    let present: Vec<usize> = (0..count).filter(|column| !ignored.contains(column)).collect();
    // The training file's own --ignore may be repeated here, or may name columns that it lacked.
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
    let stray = crate::dataset::column_cells(table, column)
        .into_iter()
        .flatten()
        .find(|cell| !is_label(cell));
    stray.map_or(Ok(()), |cell| {
        let message = format!("columns are matched by position, so this one should be the label, but it holds {}; add the training file's header, or leave out extra columns with --ignore", quote(&cell));
        Err(Error::input(message).at_column(column + 1))
    })
}

fn read_cells<'a>(
    table: &'a Table,
    index: usize,
    column: &Column<'_>,
    missing_tokens: &[String],
) -> Vec<Cell<'a>> {
    let texts = table.columns()[index].levels();
    if column.kind() == ColumnKind::Words {
        let known = |text| {
            crate::text::words(text)
                .into_iter()
                .filter(|word| column.find_level(word).is_some())
                .collect::<Vec<_>>()
                .join(" ")
        };
        return texts.map(|text| Cell::Words(known(text))).collect();
    }
    let (is_category, numeric_levels) =
        (column.kind() == ColumnKind::Category, column.has_numeric_levels());
    let value = |(text, parsed): (&'a str, Parsed)| match parsed {
        Parsed::Missing => Value::Missing,
        _ if is_category => {
            match (levels::level_number(parsed).filter(|_| numeric_levels), column.find_level(text))
            {
                (Some(number), _) => Value::Number(number),
                (None, Some(level)) => Value::Level(level),
                (None, None) => Value::Text(text),
            }
        }
        Parsed::Number(number) | Parsed::Bounded(number) => Value::Number(number),
        _ => Value::Unreadable,
    };
    texts.zip(table.parse_column(index, missing_tokens)).map(value).map(Cell::Value).collect()
}

/// Collects encoded rows, sparse unless a `dense_width` is set.
#[derive(Default)]
struct Builder {
    dense_width: Option<usize>,
    row: Vec<(u32, f32)>,
    ends: Vec<usize>,
    indices: Vec<u32>,
    values: Vec<f32>,
    flags: Vec<(u32, u32, Flags)>,
}

impl Builder {
    fn push(&mut self, index: usize, column: &Column<'_>, value: Value<'_>) -> Result<()> {
        let flags = column.encode(value, |input, value| self.row.push((input as u32, value)))?;
        if flags != Flags::NONE {
            self.flags.push((self.ends.len() as u32, index as u32, flags));
        }
        Ok(())
    }

    fn end_row(&mut self) {
        if let Some(width) = self.dense_width {
            let start = self.values.len();
            self.values.resize(start + width, 0.0);
            self.row.iter().for_each(|&(input, value)| self.values[start + input as usize] = value);
        } else {
            self.row.sort_unstable_by_key(|&(input, _)| input);
            self.row.dedup_by_key(|&mut (input, _)| input);
            self.indices.extend(self.row.iter().map(|&(input, _)| input));
            self.values.extend(self.row.iter().map(|&(_, value)| value));
        }
        self.row.clear();
        self.ends.push(self.values.len());
    }

    fn finish(self, width: usize) -> Inputs<'static> {
        let Self { dense_width, ends, indices, values, flags, .. } = self;
        let storage = match dense_width {
            Some(_) => Storage::Floats(values),
            None => {
                Storage::Sparse { starts: [0].into_iter().chain(ends).collect(), indices, values }
            }
        };
        Inputs { storage: Cow::Owned(storage), width, flags }
    }
}
