//! Training step by step, in the caller's memory. Every learner goes through the same calls.

pub(crate) mod batch;
mod choice;
mod handle;
mod learner;
mod options;
pub(crate) mod settings;

#[cfg(feature = "fit")]
pub(crate) use options::Fault;
pub(crate) use {handle::TrainerHandle, options::nrbm_trainer_options};

use core::ffi::{c_char, c_void};

use crate::arguments::{array_mut, kernel_name, output, sized_output, write_message};
use crate::status::*;
use batch::{Batch, nrbm_batch};
use options::Plan;

/// Save the model alone, which is the smaller file.
pub const NRBM_SAVE_MODEL: u32 = 0;
/// Save the optimiser's state too, so that training can carry on as if it had never stopped.
pub const NRBM_SAVE_CHECKPOINT: u32 = 1;

/// A learner in training. One thread at a time may use it.
pub struct nrbm_trainer {
    _opaque: [u8; 0],
}

/// Where training stands. Set `size` before asking.
#[repr(C)]
pub struct nrbm_trainer_info {
    /// `sizeof(nrbm_trainer_info)`.
    pub size: usize,
    /// The width of a row.
    pub inputs: usize,
    /// The number of classes, or 0.
    pub classes: usize,
    /// The most rows in one step, or 0 for a learner that took them all at the start.
    pub batch: usize,
    /// The bytes of a file saved with `NRBM_SAVE_MODEL`. Steps do not change it.
    pub model_len: usize,
    /// The same for `NRBM_SAVE_CHECKPOINT`.
    pub checkpoint_len: usize,
    /// The kernel that runs.
    pub kernel: *const c_char,
    /// The steps taken, with those of a model that was carried on from.
    pub steps: u64,
    /// From the last step. For "classrbm", the batch's mean `-ln p(y | x)`; for "nmf", a row's
    /// mean squared error; for "lasso", the steepest descent that was left; for "rbm" and "nrbm",
    /// the mean squared error of reconstruction of up to four of the batch's rows. NaN before any.
    pub loss: f32,
    /// 1 if the last step found "nmf" or "lasso" to be within its tolerance. Otherwise 0.
    pub converged: u32,
}

/// The bytes of memory that `nrbm_trainer_init` needs for these options.
///
/// Ownership: keeps nothing.
/// Threads: any.
/// Statuses: NOT_FOUND (the learner), SETTING, KERNEL, VALUE, INDICES, LABEL (also for a class
/// name that is repeated), UNSUPPORTED (`rows` for a Boltzmann machine), TOO_LARGE.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nrbm_trainer_size(
    options: *const nrbm_trainer_options,
    memory_len: *mut usize,
) -> nrbm_status {
    guard(|| {
        // SAFETY: Structs, Lengths, Strings and Handles hold for `options` and all that it points
        // to. Pointers: `memory_len` is writable.
        let (plan, memory_len) = unsafe { (Plan::new(options)?, output(memory_len)?) };
        memory_len.write(TrainerHandle::size(&plan)?);
        Ok(())
    })
}

/// Says in words why `nrbm_trainer_size` refuses these options, such as which setting is at
/// fault. The message is cut to fit, and is empty if they are accepted.
///
/// Ownership: keeps nothing.
/// Threads: any.
/// Statuses: those of `nrbm_trainer_size`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nrbm_trainer_diagnose(
    options: *const nrbm_trainer_options,
    message: *mut c_char,
    message_len: usize,
) -> nrbm_status {
    guard(|| {
        // SAFETY: Structs, Lengths, Strings and Handles hold for `options` and all that it points
        // to. Lengths: `message` is as long as stated. Pointers: it overlaps nothing.
        let (plan, message) =
            unsafe { (Plan::new(options), array_mut(message.cast(), message_len)?) };
        write_message(message, plan.as_ref().map_or_else(|fault| fault as _, |_| &"" as _));
        Ok(plan.map(drop)?)
    })
}

/// Starts a trainer in the caller's memory. Neither this nor any later call allocates.
///
/// Ownership: the trainer lives in `memory`, which must stay in place, and borrows
/// `options->model`. It keeps nothing else of the options. There is nothing to close.
/// Threads: any.
/// Statuses: TOO_SMALL, and those of `nrbm_trainer_size`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nrbm_trainer_init(
    options: *const nrbm_trainer_options,
    memory: *mut c_void,
    memory_len: usize,
    trainer: *mut *mut nrbm_trainer,
) -> nrbm_status {
    guard(|| {
        // SAFETY: Structs, Lengths, Strings and Handles hold for `options` and all that it points
        // to. Lengths: `memory` is as long as stated. Ownership: it and `options->model` outlast
        // the trainer. Pointers: `memory` and `trainer` are writable, and overlap nothing.
        unsafe {
            let (plan, trainer) = (Plan::new(options)?, output(trainer)?);
            TrainerHandle::init(&plan, memory, memory_len)?;
            trainer.write(memory.cast());
        }
        Ok(())
    })
}

/// Takes one step. A Boltzmann machine learns from `batch`. For "nmf" and "lasso", `batch` is
/// null: step until `converged`. The caller owns the loop, and so the shuffling and progress.
///
/// A refused batch changes nothing, except that after DIVERGED the trainer is of no further use.
///
/// Ownership: keeps nothing of the batch.
/// Threads: one at a time for each trainer. It starts none.
/// Statuses: VALUE, INDICES, LABEL, DIVERGED, UNSUPPORTED (the learner takes no batch).
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nrbm_trainer_step(
    trainer: *mut nrbm_trainer,
    batch: *const nrbm_batch,
) -> nrbm_status {
    guard(|| {
        // SAFETY: Handles: `trainer` is live. Threads: no other call is using it.
        let handle = unsafe { TrainerHandle::get_mut(trainer) }?;
        // SAFETY: Structs and Lengths: `batch` and its arrays are as long as stated. The step keeps
        // nothing of them.
        let batch =
            unsafe { Batch::new(batch, handle.width, handle.stages.decision.classes.len()) }?;
        handle.progress = handle.stages.learner.step(handle.kernel, batch, handle.kept)?;
        Ok(())
    })
}

/// Changes the learning rate of later steps.
///
/// Ownership: keeps nothing.
/// Threads: one at a time for each trainer.
/// Statuses: SETTING, UNSUPPORTED (the learner has no rate).
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nrbm_trainer_set_rate(
    trainer: *mut nrbm_trainer,
    rate: f32,
) -> nrbm_status {
    // SAFETY: Handles: `trainer` is live. Threads: no other call is using it.
    guard(|| unsafe { TrainerHandle::get_mut(trainer) }?.stages.learner.set_rate(rate))
}

/// Describes a trainer.
///
/// Ownership: the string is static.
/// Threads: one at a time for each trainer.
/// Statuses: TOO_LARGE.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nrbm_trainer_get_info(
    trainer: *const nrbm_trainer,
    info: *mut nrbm_trainer_info,
) -> nrbm_status {
    guard(|| {
        // SAFETY: Handles: `trainer` is live. Threads: no other call is using it. Structs: `info`
        // is as long as its `size` says.
        let (handle, info) = unsafe { (TrainerHandle::get(trainer)?, sized_output(info)?) };
        let stages = &handle.stages;
        info.write(nrbm_trainer_info {
            size: size_of::<nrbm_trainer_info>(),
            inputs: handle.width,
            classes: stages.decision.classes.len(),
            batch: handle.batch,
            model_len: stages.pipeline(false)?.file_len()?,
            checkpoint_len: stages.pipeline(true)?.file_len()?,
            kernel: kernel_name(handle.kernel),
            steps: stages.learner.steps(),
            loss: stages.learner.loss(handle.kernel, &handle.progress, handle.kept),
            converged: handle.progress.converged.into(),
        });
        Ok(())
    })
}

/// Writes the model so far as a model file, and its length to `written`. Training may go on.
/// `mode` is one of `NRBM_SAVE_*`.
///
/// Ownership: keeps nothing. The file does not depend on the trainer.
/// Threads: one at a time for each trainer.
/// Statuses: TOO_SMALL, DIVERGED, TOO_LARGE, UNSUPPORTED (the mode).
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nrbm_trainer_save(
    trainer: *mut nrbm_trainer,
    mode: u32,
    bytes: *mut c_void,
    bytes_len: usize,
    written: *mut usize,
) -> nrbm_status {
    guard(|| {
        // SAFETY: Handles: `trainer` is live. Threads: no other call is using it. Lengths: `bytes`
        // is as long as stated. Pointers: it and `written` are writable, and overlap nothing.
        let (handle, bytes, written) = unsafe {
            (
                TrainerHandle::get_mut(trainer)?,
                array_mut(bytes.cast(), bytes_len)?,
                output(written)?,
            )
        };
        require(matches!(mode, NRBM_SAVE_MODEL | NRBM_SAVE_CHECKPOINT), NRBM_ERROR_UNSUPPORTED)?;
        let pipeline = handle.stages.pipeline(mode == NRBM_SAVE_CHECKPOINT)?;
        written.write(pipeline.write(handle.kernel, handle.scratch, bytes)?);
        Ok(())
    })
}
