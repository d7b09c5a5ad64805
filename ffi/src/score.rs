//! Rebuilding and scoring rows with an RBM.

use nrbm_core::Representation;
use nrbm_core::rbm::Rbm;

use crate::model::{ModelHandle, nrbm_model};
use crate::predict::{Blanks, Call};
use crate::status::*;
use crate::value::nrbm_value;

/// How usual one row is to an RBM, as `nrbm score` gives it.
#[repr(C)]
pub struct nrbm_row_score {
    /// The mean squared difference of its inputs from `nrbm_reconstruct`. It is higher for odd rows.
    pub reconstruction_error: f64,
    /// With each input rounded to 0 or 1, the sum of their log-probabilities given the others.
    pub pseudo_log_likelihood: f64,
    /// Minus the log-likelihood of the rounded row, less a constant of the model.
    pub free_energy: f64,
    /// `NRBM_FLAG_*` of all the row's values together.
    pub flags: u32,
    /// Zero.
    pub reserved: u32,
}

fn machine(handle: &ModelHandle) -> Result<Rbm<'static>> {
    match handle.pipeline().representation() {
        Some(Representation::Rbm(rbm)) => Ok(rbm),
        _ => Err(Refusal(NRBM_ERROR_UNSUPPORTED)),
    }
}

/// The inputs in [0, 1] that an RBM's features of one row or many stand for. They are laid out as
/// `nrbm_encode` gives the rows' own. A blank in a matrix gets what the rest of its row stands for.
///
/// There are `flags_len` rows. `values` holds `columns` for each, `inputs` receives `inputs` for
/// each, and `flags` receives each row's `NRBM_FLAG_*`.
///
/// Ownership: keeps nothing.
/// Threads: any, each with its own scratch.
/// Statuses: VALUE, TOO_SMALL, UNSUPPORTED (the model's representation is not an RBM).
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nrbm_reconstruct(
    model: *const nrbm_model,
    values: *const nrbm_value,
    values_len: usize,
    scratch: *mut f32,
    scratch_len: usize,
    inputs: *mut f32,
    inputs_len: usize,
    flags: *mut u32,
    flags_len: usize,
) -> nrbm_status {
    guard(|| {
        let (values, scratch) = ((values, values_len), (scratch, scratch_len));
        let (numbers, results) = ((inputs, inputs_len), (flags, flags_len));
        // SAFETY: Handles: `model` is live. Lengths: each array is as long as stated. Pointers: the
        // outputs overlap nothing. Threads: `scratch` is this call's own.
        let (call, results) = unsafe { Call::new(model, values, scratch, numbers, results) }?;
        let (rbm, kernel) = (machine(call.handle)?, call.handle.kernel);
        let (width, needed) = (rbm.visible(), call.handle.pipeline().file_scratch_len());
        call.each_row(Blanks::StandIn, width, needed, results, |inputs, flags, scratch, out| {
            rbm.reconstruct_row(kernel, inputs, scratch, out)?;
            Ok(flags)
        })
    })
}

/// Scores one row or many with an RBM. There are `scores_len` rows, and `values` holds `columns`
/// for each.
///
/// Ownership: keeps nothing.
/// Threads: any, each with its own scratch.
/// Statuses: VALUE, TOO_SMALL, UNSUPPORTED (the model's representation is not an RBM).
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nrbm_score(
    model: *const nrbm_model,
    values: *const nrbm_value,
    values_len: usize,
    scratch: *mut f32,
    scratch_len: usize,
    scores: *mut nrbm_row_score,
    scores_len: usize,
) -> nrbm_status {
    guard(|| {
        let (values, scratch) = ((values, values_len), (scratch, scratch_len));
        let (numbers, results) = ((core::ptr::dangling_mut(), 0), (scores, scores_len));
        // SAFETY: Handles: `model` is live. Lengths: each array is as long as stated. Pointers: the
        // output overlaps nothing. Threads: `scratch` is this call's own.
        let (call, results) = unsafe { Call::new(model, values, scratch, numbers, results) }?;
        let (rbm, kernel) = (machine(call.handle)?, call.handle.kernel);
        let needed = call.handle.pipeline().file_scratch_len();
        call.each_row(Blanks::StandIn, 0, needed, results, |inputs, flags, scratch, _| {
            let likelihood = rbm.likelihood(kernel, inputs, scratch)?;
            Ok(nrbm_row_score {
                reconstruction_error: rbm.reconstruction_error(kernel, inputs, scratch)?,
                pseudo_log_likelihood: likelihood.pseudo_log_likelihood,
                free_energy: likelihood.free_energy,
                flags,
                reserved: 0,
            })
        })
    })
}
