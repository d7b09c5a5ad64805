//! Watching the rows that a host scores for shifted columns, in the host's memory.

use core::ffi::c_void;

use nrbm_core::shift::{InputSum, Tally};

use crate::arguments::{array, check_handle, output, place, sized_output, take};
use crate::model::{ModelHandle, nrbm_model};
use crate::status::*;
use crate::value::nrbm_value;

/// The first word of a live monitor.
const OPEN: u32 = u32::from_le_bytes(*b"mntr");

/// A column's values differ from those in training, widely and beyond chance.
pub const NRBM_SHIFT_VALUES: u32 = 1;
/// So does the share of them that is missing.
pub const NRBM_SHIFT_MISSING: u32 = 2;

/// Running sums of the rows that it was given. It keeps no row.
pub struct nrbm_monitor {
    _opaque: [u8; 0],
}

#[repr(C, align(8))]
struct MonitorHandle {
    tag: u32,
    model: &'static ModelHandle,
    /// One for each column, and one for each input.
    tallies: &'static mut [Tally],
    sums: &'static mut [InputSum],
}

/// How a column differs from training, as `nrbm validate` has it. A figure is NaN if it is not known,
/// or would rest on under five values. Set `size` before asking.
#[repr(C)]
pub struct nrbm_shift {
    /// `sizeof(nrbm_shift)`.
    pub size: usize,
    /// The rows that were added.
    pub rows: u64,
    /// The share of them with no usable value.
    pub missing: f64,
    /// The same in training.
    pub training_missing: f64,
    /// The share of its values outside the training range, or with a level that training lacked.
    pub outside: f64,
    /// The mean of its numbers.
    pub mean: f64,
    /// The mean in training.
    pub training_mean: f64,
    /// The chance that one of its numbers exceeds one from training: a half if they are alike.
    pub above_training: f64,
    /// Its `NRBM_SHIFT_*` together, or 0. Of samples like the training rows, at most 1 in 1,000 has any.
    pub shifted: u32,
    /// Zero.
    pub reserved: u32,
}

impl MonitorHandle {
    fn size(model: &ModelHandle) -> Result<usize> {
        require(model.model.baselines().next().is_some(), NRBM_ERROR_UNSUPPORTED)?;
        let encoder = model.pipeline().encoder();
        let sums =
            encoder.columns() * size_of::<Tally>() + encoder.inputs() * size_of::<InputSum>();
        Ok(size_of::<Self>() + sums)
    }
}

/// The bytes of memory that `nrbm_monitor_init` needs for a model.
///
/// Ownership: keeps nothing.
/// Threads: any.
/// Statuses: UNSUPPORTED (pictures, counts and texts have no columns to compare).
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nrbm_monitor_size(
    model: *const nrbm_model,
    memory_len: *mut usize,
) -> nrbm_status {
    guard(|| {
        // SAFETY: Handles: `model` is live. Pointers: `memory_len` is writable.
        let (model, memory_len) = unsafe { (ModelHandle::get(model)?, output(memory_len)?) };
        memory_len.write(MonitorHandle::size(model)?);
        Ok(())
    })
}

/// Starts an empty monitor in the caller's memory. Call it again to start a new period.
///
/// Ownership: the monitor lives in `memory`, which must stay in place, and borrows the model. There
/// is nothing to close.
/// Threads: any.
/// Statuses: TOO_SMALL, and those of `nrbm_monitor_size`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nrbm_monitor_init(
    model: *const nrbm_model,
    memory: *mut c_void,
    memory_len: usize,
    monitor: *mut *mut nrbm_monitor,
) -> nrbm_status {
    guard(|| {
        // SAFETY: Handles and Ownership: `model` and `memory` outlast the monitor. Lengths: `memory`
        // is as long as stated. Pointers: `monitor` is writable. The sums are only floats, for which
        // zeros are valid and mean empty.
        unsafe {
            let (model, monitor) = (ModelHandle::get(model)?, output(monitor)?);
            let (handle, mut rest) = place(memory, memory_len, MonitorHandle::size(model)?)?;
            rest.fill(0);
            let encoder = model.pipeline().encoder();
            let (tallies, sums) =
                (take(&mut rest, encoder.columns())?, take(&mut rest, encoder.inputs())?);
            handle.write(MonitorHandle { tag: OPEN, model, tallies, sums });
            monitor.write(memory.cast());
        }
        Ok(())
    })
}

/// Adds one row or many, as `nrbm_predict` takes them.
///
/// Ownership: keeps nothing of the values.
/// Threads: one at a time for each monitor.
/// Statuses: VALUE.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nrbm_monitor_add(
    monitor: *mut nrbm_monitor,
    values: *const nrbm_value,
    values_len: usize,
) -> nrbm_status {
    guard(|| {
        let handle = monitor.cast::<MonitorHandle>();
        // SAFETY: Handles: `monitor` is live, and the tag shows its kind. Threads: no other call is
        // using it. Lengths: `values` is as long as stated.
        let (MonitorHandle { model, tallies, sums, .. }, values) = unsafe {
            (check_handle(handle, OPEN).map(|()| &mut *handle)?, array(values, values_len)?)
        };
        let columns = tallies.len();
        require(values.len().is_multiple_of(columns), NRBM_ERROR_LENGTH)?;
        let own = |column| values.iter().skip(column).step_by(columns).map(nrbm_value::get);
        // A refused batch must change nothing.
        for index in 0..columns {
            let column = model.column(index)?;
            own(index).try_for_each(|value| column.encode(value, |_, _| ()).map(drop))?;
        }
        for ((index, baseline), tally) in model.model.baselines().enumerate().zip(&mut **tallies) {
            let sums = &mut sums[baseline.column.inputs()];
            own(index).try_for_each(|value| baseline.add(tally, sums, value, 1.0))?;
        }
        Ok(())
    })
}

/// Sets one column of the rows so far beside the model's training rows.
///
/// Ownership: keeps nothing.
/// Threads: one at a time for each monitor.
/// Statuses: NOT_FOUND.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nrbm_monitor_get_shift(
    monitor: *const nrbm_monitor,
    column: usize,
    shift: *mut nrbm_shift,
) -> nrbm_status {
    guard(|| {
        let handle = monitor.cast::<MonitorHandle>();
        // SAFETY: Handles: `monitor` is live, and the tag shows its kind. Threads: no other call is
        // changing it. Structs: `shift` is as long as its `size` says.
        let (handle, shift) =
            unsafe { (check_handle(handle, OPEN).map(|()| &*handle)?, sized_output(shift)?) };
        let baseline =
            handle.model.model.baselines().nth(column).ok_or(Refusal(NRBM_ERROR_NOT_FOUND))?;
        let found =
            baseline.compare(&handle.tallies[column], &handle.sums[baseline.column.inputs()]);
        let known = |figure: Option<f64>| figure.unwrap_or(f64::NAN);
        shift.write(nrbm_shift {
            size: size_of::<nrbm_shift>(),
            rows: found.rows as u64,
            missing: found.missing,
            training_missing: known(found.training_missing),
            outside: known(found.outside),
            mean: known(found.moments.map(|[mean, _]| mean)),
            training_mean: known(found.training_mean.map(f64::from)),
            above_training: known(found.above_training),
            shifted: (NRBM_SHIFT_VALUES * u32::from(found.of_values.is_some()))
                | (NRBM_SHIFT_MISSING * u32::from(found.of_missing)),
            reserved: 0,
        });
        Ok(())
    })
}
