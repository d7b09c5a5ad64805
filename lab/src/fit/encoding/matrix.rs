//! Fitting the encoder of a matrix.

use super::preference::Preference;
use super::scale::Survey;
use nrbm_core::encode::{Encoder, MatrixSpec};

use super::Fitted;
use super::preference::WIDE;
use crate::base::{Error, Extent, Matrix, Result};
use crate::fit::Encoding;
use crate::table::Table;

/// Narrower matrices keep their empty columns, which cost little.
const VERY_WIDE: usize = 4096;

/// Whether range scaling would flatten many of the columns, judged by the first few.
pub(super) fn is_skewed(matrix: &Matrix, rows: &[u32]) -> bool {
    let mut columns = vec![Vec::new(); matrix.columns.min(WIDE)];
    for &row in rows {
        matrix.for_each_stored(row as usize, |at, value| {
            columns
                .get_mut(at)
                .into_iter()
                .filter(|_| !value.is_nan())
                .for_each(|column| column.push(value))
        });
    }
    columns.iter_mut().for_each(|column| column.sort_by(f32::total_cmp));
    4 * columns.iter().filter(|column| !column.is_empty() && super::cuts::is_skewed(column)).count()
        > columns.len()
}

/// Fits the encoder of a matrix, which may be some columns of a table.
pub(super) fn fit(
    matrix: &Matrix,
    rows: &[u32],
    (encoding, preference): (&Encoding, Preference<'_>),
    origin: Option<(&Table, &[usize])>,
    file: Option<&[Extent]>,
) -> Result<Fitted> {
    if matrix.columns > nrbm_core::Capacity::MAX_INPUTS {
        return Err(Error::input(format!(
            "it has {} columns, and a model takes at most {}",
            matrix.columns,
            nrbm_core::Capacity::MAX_INPUTS
        )));
    }
    let survey = Survey::new(matrix, rows, file);
    let scaling = encoding.scaling.unwrap_or_else(|| survey.scaling(preference.curves));
    let kept = match encoding.words {
        Some(most) if most < matrix.columns => heaviest_columns(matrix, rows, most),
        None if matrix.columns >= VERY_WIDE
            && matrix.image.is_none()
            && !preference.has_more_rows =>
        {
            survey.filled_columns().unwrap_or_default()
        }
        _ => Vec::new(),
    };
    let (mut ranges, depth) = survey.numbers(scaling, &kept, preference);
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
    (spec.kept, spec.ranges, spec.depth, spec.names) = (&kept, &ranges, depth, &names);
    spec.image = matrix.image.filter(|_| kept.is_empty()).map(|image| (image.width, image.height));
    let commas = origin.map_or_else(Vec::new, |(table, columns)| {
        columns.iter().map(|&column| table.columns()[column].has_decimal_comma()).collect()
    });
    Fitted::pack(Encoder::packed_matrix_len(&spec), &commas, |storage| {
        Encoder::pack_matrix(&spec, storage)
    })
}

/// The `most` columns with the largest totals, in column order.
fn heaviest_columns(matrix: &Matrix, rows: &[u32], most: usize) -> Vec<u32> {
    let mut totals = vec![0.0; matrix.columns];
    for &row in rows {
        matrix.for_each_stored(row as usize, |column, value| {
            totals[column] += f64::from(value.abs().max(0.0))
        });
    }
    let mut columns: Vec<u32> = (0..matrix.columns as u32).collect();
    columns.sort_by(|&a, &b| totals[b as usize].total_cmp(&totals[a as usize]));
    columns.truncate(most);
    columns.sort_unstable();
    columns
}

#[cfg(test)]
mod tests {

    use super::*;
    use crate::base::Storage;
    use crate::dataset::Roles;
    use crate::dataset::{Dataset, Input};
    use nrbm_core::encode::Scaling;

    /// Encodes the sparse rows `[0, 9, 0, 4]` and `[2, 0, 7, 0]`, keeping the first and last column.
    fn encode_kept(ranges: &[[f32; 2]]) -> Vec<Vec<(usize, f32)>> {
        let storage = Storage::Sparse {
            starts: vec![0, 2, 4],
            indices: vec![1, 3, 0, 2],
            values: vec![9.0, 4.0, 2.0, 7.0],
        };
        let input = Input::Matrix(Matrix::new(2, 4, storage));
        let data = Dataset::new("counts", input, &Roles::default()).unwrap();
        let mut spec = MatrixSpec::new(4, Scaling::Range);
        (spec.kept, spec.ranges) = (&[0, 3], ranges);
        let length = Encoder::packed_matrix_len(&spec);
        let fitted =
            Fitted::pack(length, &[], |storage| Encoder::pack_matrix(&spec, storage)).unwrap();
        let inputs = fitted.encode(&data, &[0, 1]).unwrap();
        assert!(inputs.flags.is_empty());
        let encoded = Matrix::new(2, 2, inputs.storage.into_owned());
        let mut rows = vec![Vec::new(); 2];
        for (index, row) in rows.iter_mut().enumerate() {
            encoded.for_each_stored(index, |input, value| row.push((input, value)));
        }
        rows
    }

    #[test]
    fn columns_that_were_left_out_set_no_input() {
        assert_eq!(encode_kept(&[[0.0, 8.0], [0.0, 8.0]]), [[(1, 0.5)], [(0, 0.25)]]);
    }

    #[test]
    fn gaps_are_encoded_where_zero_is_not_the_lowest_value() {
        assert_eq!(
            encode_kept(&[[-4.0, 4.0], [0.0, 8.0]]),
            [vec![(0, 0.5), (1, 0.5)], vec![(0, 0.75)]]
        );
    }
}
