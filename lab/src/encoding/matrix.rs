//! Choosing how a matrix is scaled.

use nrbm_core::encode::{Encoder, MatrixSpec, Scaling, narrow};

use super::{Encoding, Fitted, WIDE};
use crate::read::Input;
use crate::table::{Parsed, Table};
use crate::{Error, Matrix, Result, Storage};

/// Whole numbers up to 255 are taken for pixels only if some reach this.
const BRIGHT: f32 = 128.0;

/// The extremes of some rows, and whether all their values are whole.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Extent {
    pub(super) low: f32,
    pub(super) high: f32,
    pub(super) whole: bool,
}

impl Extent {
    const NONE: Self = Self { low: 0.0, high: 0.0, whole: true };

    /// That of each column of a table, or the one of a matrix.
    pub(crate) fn of_each(input: &Input) -> Vec<Self> {
        let table = match input {
            Input::Matrix(matrix) => return vec![Self::of_all(matrix)],
            Input::Table(table) => table,
        };
        let widen = |extent: Self, cell: Parsed| match cell {
            Parsed::Number(value) => extent.with(value as f32),
            _ => extent,
        };
        let of_column = |column| {
            table.parse_column(column, table.missing_tokens()).into_iter().fold(Self::NONE, widen)
        };
        (0..table.columns().len()).map(of_column).collect()
    }

    fn with(self, value: f32) -> Self {
        self.join(Self { low: value, high: value, whole: value as i32 as f32 == value })
    }

    pub(super) fn join(self, other: Self) -> Self {
        Self {
            low: self.low.min(other.low),
            high: self.high.max(other.high),
            whole: self.whole && other.whole,
        }
    }

    pub(super) fn of_all(matrix: &Matrix) -> Self {
        Self::of(matrix, &(0..matrix.rows as u32).collect::<Vec<_>>())
    }

    pub(super) fn of(matrix: &Matrix, rows: &[u32]) -> Self {
        if let Storage::Bytes(values) = &matrix.storage {
            let mut high = 0;
            for &row in rows {
                let pixels = &values[row as usize * matrix.columns..][..matrix.columns];
                high = pixels.iter().fold(high, |high, &value| value.max(high));
                if high == u8::MAX {
                    break;
                }
            }
            return Self::NONE.with(high.into());
        }
        let mut extent = Self::NONE;
        for &row in rows {
            matrix.for_each_stored(row as usize, |_, value| extent = extent.with(value));
        }
        extent
    }

    pub(super) fn is_unit(self) -> bool {
        self.low >= 0.0 && self.high <= 1.0
    }

    pub(super) fn is_pixels(self) -> bool {
        self.whole && self.low >= 0.0 && (BRIGHT..=255.0).contains(&self.high)
    }
}

/// The scaling that the values suggest.
pub(super) fn usual_scaling(matrix: &Matrix, rows: &[u32]) -> Scaling {
    let extent = Extent::of(matrix, rows);
    let is_bytes = matches!(matrix.storage, Storage::Bytes(_));
    match () {
        () if extent.is_unit() => Scaling::Unit,
        () if matrix.is_sparse() && extent.is_pixels() && extent.high == 255.0 => Scaling::Pixels,
        () if matrix.is_sparse() => {
            if extent.whole && extent.low >= 0.0 && matrix.columns >= WIDE {
                Scaling::Presence
            } else {
                Scaling::Range
            }
        }
        () if is_bytes && matrix.image.is_some() => Scaling::Pixels,
        () if extent.is_pixels()
            && (matrix.columns >= WIDE || matrix.image.is_some() || extent.high == 255.0) =>
        {
            Scaling::Pixels
        }
        () => Scaling::Range,
    }
}

/// Fits the encoder of a matrix, which may be some columns of a table.
pub(super) fn fit(
    matrix: &Matrix,
    rows: &[u32],
    encoding: &Encoding,
    origin: Option<(&Table, &[usize])>,
) -> Result<Fitted> {
    let scaling = encoding.scaling.unwrap_or_else(|| usual_scaling(matrix, rows));
    if matrix.columns > nrbm_core::Capacity::MAX_INPUTS {
        return Err(Error::input(format!(
            "it has {} columns, and a model takes at most {}",
            matrix.columns,
            nrbm_core::Capacity::MAX_INPUTS
        )));
    }
    let kept = encoding
        .words
        .filter(|&most| most < matrix.columns)
        .map(|most| heaviest_columns(matrix, rows, most))
        .unwrap_or_default();
    let mut ranges =
        if scaling == Scaling::Range { column_ranges(matrix, rows) } else { Vec::new() };
    if !kept.is_empty() && !ranges.is_empty() {
        ranges = kept.iter().map(|&column| ranges[column as usize]).collect();
    }
    let names: Vec<&str> = match origin {
        Some((table, columns)) => {
            columns.iter().map(|&column| table.columns()[column].name()).collect()
        }
        None => matrix.names.iter().flatten().map(String::as_str).collect(),
    };
    let mut spec = MatrixSpec::new(matrix.columns, scaling);
    (spec.kept, spec.ranges, spec.names) = (&kept, &ranges, &names);
    spec.image = matrix.image.filter(|_| kept.is_empty()).map(|image| (image.width, image.height));
    Fitted::pack(Encoder::packed_matrix_len(&spec), |storage| Encoder::pack_matrix(&spec, storage))
}

/// The `most` columns with the largest totals, in column order.
fn heaviest_columns(matrix: &Matrix, rows: &[u32], most: usize) -> Vec<u32> {
    let mut totals = vec![0.0; matrix.columns];
    for &row in rows {
        matrix.for_each_stored(row as usize, |column, value| {
            totals[column] += f64::from(value.abs())
        });
    }
    let mut columns: Vec<u32> = (0..matrix.columns as u32).collect();
    columns.sort_by(|&a, &b| totals[b as usize].total_cmp(&totals[a as usize]));
    columns.truncate(most);
    columns.sort_unstable();
    columns
}

/// Each column's extremes. A picture has one range for all, and a sparse one includes zero.
fn column_ranges(matrix: &Matrix, rows: &[u32]) -> Vec<[f32; 2]> {
    let widen = |[low, high]: [f32; 2], [least, most]: [f32; 2]| [low.min(least), high.max(most)];
    let mut ranges =
        vec![if matrix.is_sparse() { [0.0; 2] } else { [f32::MAX, f32::MIN] }; matrix.columns];
    for &row in rows {
        matrix.for_each_stored(row as usize, |column, value| {
            ranges[column] = widen(ranges[column], [narrow(value.into()); 2])
        });
    }
    if let Some(overall) = ranges.iter().copied().reduce(widen).filter(|_| matrix.image.is_some()) {
        ranges.fill(overall);
    }
    ranges
}
