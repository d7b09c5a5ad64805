//! A model's parameters.

use core::ffi::c_char;

use crate::arguments::{array_mut, output, text};
use crate::model::{ModelHandle, nrbm_model};
use crate::status::*;

/// An array of `nrbm export --format npz`, by the same name and in the same order: row after row.
/// `needed` receives its length. With `values` null, that is all. `values` may be longer than needed.
///
/// - RBM: "weights" (inputs x features), "visible_bias", "hidden_bias"
/// - "classrbm": those, "class_weights" (classes x features), "class_bias", "scale"
/// - NMF: "weights" (inputs x features)
/// - A lasso or net: "coefficients" (one row for two classes, else one for each), "intercept"
/// - The time to an event: also "horizons", and "baseline" (pieces x 5), which docs/format.md describes
///
/// A part is a column of "weights". The one row of "coefficients" gives the log-odds of class 1.
/// `nrbm_model_describe` names the inputs, and has the units in use and the odds ratios.
///
/// Ownership: keeps nothing.
/// Threads: any.
/// Statuses: NOT_FOUND, TOO_SMALL.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nrbm_model_get_array(
    model: *const nrbm_model,
    name: *const c_char,
    values: *mut f32,
    values_len: usize,
    needed: *mut usize,
) -> nrbm_status {
    guard(|| {
        // SAFETY: Handles: `model` is live. Strings: `name` is terminated. Lengths: `values` is as
        // long as stated. Pointers: it and `needed` are writable, and overlap nothing.
        let (handle, name, mut values, needed) = unsafe {
            let values = (!values.is_null()).then(|| array_mut(values, values_len)).transpose()?;
            (ModelHandle::get(model)?, text(name)?, values, output(needed)?)
        };
        let mut found = Err(Refusal(NRBM_ERROR_NOT_FOUND));
        handle.pipeline().for_each_array(&mut |array| {
            if array.name == name {
                let length = array.values().len();
                found = values.as_mut().map_or(Ok(length), |values| {
                    require(values.len() >= length, NRBM_ERROR_TOO_SMALL)?;
                    values.iter_mut().zip(array.values()).for_each(|(own, value)| *own = value);
                    Ok(length)
                });
            }
        });
        needed.write(found?);
        Ok(())
    })
}
