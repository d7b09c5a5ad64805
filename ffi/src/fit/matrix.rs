//! The caller's rows of floats as the hosted library's matrix.

use nrbm::base::{Lent, Matrix, Storage};

use super::Fitted;
use super::options::nrbm_fit_options;
use crate::arguments::texts;
use crate::status::*;
use crate::train::batch::Arrays;

/// # Safety
/// The pointers in `options` follow the header's rules for Structs, Pointers, Lengths and Strings.
/// Dense values are borrowed, so the matrix must be dropped before the C call returns.
pub(super) unsafe fn matrix(options: &nrbm_fit_options) -> Fitted<Matrix> {
    // SAFETY: Structs and Lengths: each array has its stated length. Strings: each name ends in a zero byte.
    let (Arrays { values, starts, indices, labels }, names, classes) = unsafe {
        let names = texts(options.names, options.names_len)?;
        (Arrays::new(options.rows)?, names, texts(options.class_names, options.class_names_len)?)
    };
    let width = if options.inputs == 0 { names.len() } else { options.inputs };
    require(
        width != 0 && options.values_len == 0 && [0, width].contains(&names.len()),
        NRBM_ERROR_LENGTH,
    )?;
    let (rows, storage) = if starts.is_empty() {
        if !values.len().is_multiple_of(width) {
            return Err(super::Failure(
                NRBM_ERROR_LENGTH,
                format!("{} values are no whole number of rows of {width}", values.len()),
            ));
        }
        (values.len() / width, Storage::Lent(Lent::new(values)))
    } else {
        let rows = nrbm_core::Rows::sparse(starts, indices, values, width)?.len();
        (
            rows,
            Storage::Sparse {
                starts: starts.to_vec(),
                indices: indices.to_vec(),
                values: values.to_vec(),
            },
        )
    };
    require([0, rows].contains(&labels.len()), NRBM_ERROR_LENGTH)?;
    let name = |&label: &u32| match classes.get(label as usize) {
        None if classes.is_empty() => Ok(label.to_string()),
        name => name.map(|&name| name.to_owned()).ok_or(Refusal(NRBM_ERROR_LABEL)),
    };
    let mut matrix = Matrix::new(rows, width, storage);
    matrix.labels =
        (!labels.is_empty()).then(|| labels.iter().map(name).collect::<Result<_>>()).transpose()?;
    matrix.names = (!names.is_empty()).then(|| names.into_iter().map(str::to_owned).collect());
    Ok(matrix)
}
