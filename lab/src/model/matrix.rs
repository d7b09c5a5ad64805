//! Handing a matrix to an encoder. The model's scale is fixed: a file that is plainly on another is
//! converted if its type says how, and otherwise refused.

use std::borrow::Cow;
use std::collections::HashMap;

use nrbm_core::encode::spelling::truth;
use nrbm_core::encode::{Column, ColumnKind, Encoder, Scaling, Value};

use super::Source;
use super::inputs::{Builder, columns};
use super::notation::restated;
use crate::base::{
    Bulk, Error, ImageShape, Matrix, Result, Storage, input, message, quote, spread,
};
use crate::table::Table;

const WHITE: f64 = 255.0;
/// What takes 16-bit levels to 8-bit ones, which are then rounded.
const NARROWING: f64 = 1.0 / 257.0;
/// Fewer rows may all be dark by chance.
const FEWEST_DARK_ROWS: usize = 8;
/// A file is on a lower scale if its peaks are below this share of the model's top: for a range that
/// all columns share, and for the highest of their own.
const LOWEST_PEAK: [f32; 2] = [0.1, 0.02];
/// A scale that saturates is taken to end at so many times the value that is one half.
const HALVES: f32 = 20.0;

/// A matrix, joined to an encoder.
pub(super) struct BoundMatrix<'a> {
    pub(super) matrix: Cow<'a, Matrix>,
    /// What its values are multiplied by to be on the model's scale.
    pub(super) factor: f64,
    /// Where zero is not the lowest value, a sparse row's gaps must be encoded too.
    fill_gaps: bool,
    /// Whether a zero sets no input and no flag.
    skips_zeros: bool,
    /// For each column, whether the model ignores it. Asking the encoder takes a search.
    left_out: Vec<bool>,
}

impl<'a> BoundMatrix<'a> {
    /// A block is given the `factor` of its whole file.
    pub(super) fn new(
        encoder: &Encoder<'_>,
        source: &Source,
        matrix: Cow<'a, Matrix>,
        factor: Option<f64>,
    ) -> Result<Self> {
        check_shape(encoder, &matrix)?;
        let has_words = |column: Column<'_>| {
            column.kind() == ColumnKind::Words
                || column.kind() == ColumnKind::Category
                    && !column.has_numeric_levels()
                    && !column
                        .levels()
                        .iter()
                        .all(|level| level.len() > 1 && truth(level).is_some())
        };
        if columns(encoder).any(has_words) {
            return Err(Error::input(
                "it is a matrix of numbers, but the model takes a table with text",
            ));
        }
        let factor = factor.map_or_else(|| conversion(encoder, source, &matrix), Ok)?;
        let takes_matrix = encoder.scaling().is_some();
        let goes_below_zero = |column: Column<'_>| column.range().is_some_and(|[low, _]| low < 0.0);
        let fill_gaps =
            matrix.is_sparse() && (!takes_matrix || columns(encoder).any(goes_below_zero));
        let left_out =
            columns(encoder).map(|column| takes_matrix && column.inputs().is_empty()).collect();
        let skips_zeros = takes_matrix
            && columns(encoder).all(|own| own.range().is_none_or(|[low, _]| low == 0.0));
        Ok(Self { matrix, factor, fill_gaps, skips_zeros, left_out })
    }

    /// A cell as the encoder is given it.
    pub(super) fn converted(&self, value: f32) -> f64 {
        let number = f64::from(value) * self.factor;
        if self.factor == NARROWING { number.round() } else { number }
    }

    pub(super) fn encode(
        &self,
        encoder: &Encoder<'_>,
        rows: &[u32],
        builder: &mut Builder,
    ) -> Result<()> {
        let (matrix, mut stored) = (&*self.matrix, Vec::new());
        builder.dense_width =
            (!matrix.is_sparse() && encoder.scaling().is_some()).then_some(encoder.inputs());

        for &row in rows {
            stored.clear();
            stored.extend(
                (0..if self.fill_gaps { matrix.columns } else { 0 }).map(|column| (column, 0.0)),
            );
            matrix.for_each_stored(row as usize, |column, value| {
                if self.fill_gaps {
                    stored[column].1 = value
                } else if !(self.left_out[column] || self.skips_zeros && value == 0.0) {
                    stored.push((column, value))
                }
            });
            stored.iter().try_for_each(|&(column, value)| {
                builder.push(encoder, column, Value::Number(self.converted(value)))
            })?;
            builder.end_row(encoder);
        }
        Ok(())
    }

    /// The rows as they are stored, if the encoder would change nothing but divide pixels by 255.
    pub(super) fn unchanged(
        &self,
        encoder: &Encoder<'_>,
        rows: &[u32],
    ) -> Option<Cow<'a, Storage>> {
        let (matrix, width) = (&*self.matrix, self.matrix.columns);
        let top = match encoder
            .scaling()
            .filter(|_| encoder.inputs() == width && !encoder.is_integer())?
        {
            Scaling::Unit => 1.0 / self.factor,
            Scaling::Pixels => WHITE / self.factor,
            _ => return None,
        };
        let is_whole = rows.iter().copied().eq(0..matrix.rows as u32);
        let is_bytes = matches!(matrix.storage, Storage::Bytes(_));
        let is_plain = if is_bytes { top.round() == WHITE } else { top == 1.0 };
        if !(is_plain || is_bytes && top == 1.0) {
            return None;
        }
        let mut storage = match &self.matrix {
            Cow::Borrowed(matrix) if is_whole && is_plain => Cow::Borrowed(&matrix.storage),
            _ => {
                let mut copy = matrix.storage.empty();
                copy.reserve(matrix.storage.bytes() / matrix.rows * rows.len());
                rows.iter().for_each(|&row| {
                    copy.append(&matrix.storage, row as usize..row as usize + 1, width)
                });
                Cow::Owned(copy)
            }
        };
        let are_shares = |values: &[f32]| {
            values.iter().fold(true, |all, value| all & (*value >= 0.0) & (*value <= 1.0))
        };
        let is_within = match &*storage {
            Storage::Bytes(values) => {
                is_plain || values.iter().fold(0, |all, value| all | value) <= 1
            }
            Storage::Floats(values) | Storage::Sparse { values, .. } => are_shares(values),
            Storage::Lent(values) => are_shares(values),
        };
        if let (Cow::Owned(Storage::Bytes(values)), false) = (&mut storage, is_plain) {
            values.iter_mut().for_each(|value| *value = value.wrapping_neg());
        }
        is_within.then_some(storage)
    }
}

fn check_shape(encoder: &Encoder<'_>, matrix: &Matrix) -> Result<()> {
    match (matrix.image, encoder.image()) {
        (Some(ImageShape { width, height }), Some(own)) if (width, height) != own => {
            let error = input!(
                "its pictures are {} wide and {} high, but the model takes {} by {}",
                width,
                height,
                own.0,
                own.1
            );
            Err(match (height, width) == own {
                true => error.with_remedy(message!("turn them as the training pictures were")),
                false => error.with_remedy(message!(
                    "image files can be given [resize {}x{}]",
                    own.0,
                    own.1
                )),
            })
        }
        _ if matrix.columns != encoder.columns() => Err(input!(
            "it has {} columns, but the model takes {}",
            matrix.columns,
            encoder.columns()
        )),
        _ => Ok(()),
    }
}

/// The matrix with its columns in the model's order, if both name them.
pub(super) fn matched<'a>(
    encoder: &Encoder<'_>,
    source: &Source,
    matrix: &'a Matrix,
) -> Result<Cow<'a, Matrix>> {
    let Some(names) = matrix
        .names
        .as_ref()
        .filter(|_| source.has_names || !source.columns.is_empty() && encoder.has_names())
    else {
        return Ok(Cow::Borrowed(matrix));
    };
    let wanted = Vec::from_iter(columns(encoder).filter_map(|column| column.name()));
    if wanted.iter().eq(names) {
        return Ok(Cow::Borrowed(matrix));
    }
    let (own, mut places) = (
        HashMap::<&str, usize>::from_iter(names.iter().map(String::as_str).zip(0..)),
        vec![None; names.len()],
    );
    for (name, place) in wanted.iter().zip(0..) {
        let column = own.get(name).ok_or_else(|| {
            let lacking = wanted.iter().filter(|name| !own.contains_key(**name)).count();
            input!("it lacks {} of the model's columns, such as {}; add them, as NaN where they were not measured", lacking, quote(name))
        })?;
        if places[*column].replace(place).is_some() {
            return Err(input!(
                "two of the model's columns are called {}; give them in the order of training",
                quote(name)
            ));
        }
    }
    Ok(Cow::Owned(matrix.rearranged(&places, wanted.len())))
}

/// What takes a file's values to the model's scale.
fn conversion(encoder: &Encoder<'_>, source: &Source, matrix: &Matrix) -> Result<f64> {
    let Some(scaling) =
        encoder.scaling().filter(|own| !matches!(own, Scaling::Presence | Scaling::Counts))
    else {
        return Ok(1.0);
    };
    let (bulk, is_picture) = (Bulk::of(matrix, None), matrix.image.is_some());
    let is_bytes = matches!(matrix.storage, Storage::Bytes(_));
    let is_share = bulk.peak <= 1.0 && bulk.dim >= 0.0;
    let factor = match scaling {
        Scaling::Pixels if is_picture && matrix.files.is_some() && !is_bytes => NARROWING,
        // No 8-bit level is a fraction. Zeros and ones could be, so they need more to show for them.
        Scaling::Pixels
            if is_share
                && (!bulk.is_whole
                    || matrix.is_sparse()
                    || !is_bytes && matrix.rows >= FEWEST_DARK_ROWS) =>
        {
            WHITE
        }
        Scaling::Unit
            if bulk.is_pixels()
                || is_picture && is_bytes && (source.has_fractions || bulk.middle > 1.0) =>
        {
            1.0 / WHITE
        }
        _ => 1.0,
    };
    let ranges = || columns(encoder).filter_map(|column| column.range());
    let [low, high] =
        ranges().fold([f32::MAX, f32::MIN], |all, own| [all[0].min(own[0]), all[1].max(own[1])]);
    let is_shared = ranges().all(|own| own == [low, high]);
    let size = low.abs().max(high.abs());
    let top = size * if scaling.saturates() { HALVES } else { 1.0 };
    let [middle, bright, peak, dim] =
        [bulk.middle, bulk.bright, bulk.peak, bulk.dim].map(|own| own * factor as f32);
    let is_high =
        high > low && (middle > 1.5 * top || bright > 4.0 * top || low >= 0.0 && dim < -0.5 * top);
    // One row's type can show that it is on a lower scale, where its values alone cannot.
    let is_other_type = match scaling {
        Scaling::Pixels => is_share && (!is_bytes || matrix.names.is_some()),
        _ => is_picture && is_shared && (is_bytes || is_share && !bulk.is_whole),
    };
    let is_low = (scaling != Scaling::Unit || factor != 1.0 || source.reaches_one)
        && peak > 0.0
        && peak < size * LOWEST_PEAK[usize::from(!is_shared)]
        && (matrix.rows >= FEWEST_DARK_ROWS || is_other_type && factor == 1.0 && size > 100.0);
    if is_high || is_low || is_mostly_outside(encoder, scaling, matrix, factor as f32) {
        let reach = if dim < 0.0 && low >= 0.0 { bulk.dim } else { bulk.peak };
        return Err(input!(
            "its values reach {}, but the model takes values from {} to {}; scale them as the training data was",
            reach,
            low,
            if scaling.saturates() { format!("about {top}") } else { high.to_string() }
        ));
    }
    Ok(factor)
}

/// The conversion that each row would have alone, if that is the same for all.
pub(super) fn of_each_row(encoder: &Encoder<'_>, source: &Source, matrix: &Matrix) -> Result<f64> {
    let mut factors = (0..matrix.rows).map(|row| {
        let mut storage = matrix.storage.empty();
        storage.append(&matrix.storage, row..row + 1, matrix.columns);
        let alone = Matrix { image: matrix.image, ..Matrix::new(1, matrix.columns, storage) };
        conversion(encoder, source, &alone)
    });
    let first = factors.next().unwrap_or(Ok(1.0))?;
    factors.try_fold(first, |first, own| match own? == first {
        true => Ok(first),
        false => Err(Error::input("its rows are on different scales")),
    })
}

/// Whether most non-zeros lie outside their columns' ranges, where the ranges are not a single value.
fn is_mostly_outside(
    encoder: &Encoder<'_>,
    scaling: Scaling,
    matrix: &Matrix,
    factor: f32,
) -> bool {
    let (mut outside, mut all) = (0, 0);
    for row in spread(matrix.rows, FEWEST_DARK_ROWS * 2) {
        matrix.for_each_stored(row as usize, |column, value| {
            let range = (value.abs() > 0.0).then(|| encoder.column(column)?.range()).flatten();
            if let Some(range @ [low, _]) = range.filter(|[low, high]| low < high) {
                outside += usize::from(!(low..=scaling.highest(range)).contains(&(value * factor)));
                all += 1;
            }
        });
    }
    matrix.rows >= FEWEST_DARK_ROWS && 2 * outside > all
}

/// These columns of a table, for an encoder that takes a matrix.
pub(super) fn matrix_of(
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
