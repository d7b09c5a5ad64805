//! Handles that the library allocates. Each is one allocation, laid out as in the caller's memory.

use std::alloc::{self, Layout};
use std::ffi::{c_char, c_void};
use std::fs::File;
use std::io::Read;

use nrbm_core::{Kernel, Model};

use crate::arguments::{self, array, check, output, text};
use crate::model::{ModelHandle, nrbm_model};
use crate::status::*;
use crate::train::{
    TrainerHandle, nrbm_trainer, nrbm_trainer_init, nrbm_trainer_options, nrbm_trainer_size,
};

const CACHE_LINE: usize = 64;

/// Zeroed memory that is freed on drop.
struct Block {
    start: *mut u8,
    len: usize,
}

impl Block {
    fn new(len: usize) -> Result<Self> {
        let layout = Layout::from_size_align(len.max(1), CACHE_LINE)
            .map_err(|_| Refusal(NRBM_ERROR_TOO_LARGE))?;
        // SAFETY: the size is not zero. This needs no promise from C.
        let start = unsafe { alloc::alloc_zeroed(layout) };
        require(!start.is_null(), NRBM_ERROR_TOO_LARGE)?;
        Ok(Self { start, len: layout.size() })
    }

    fn leak<T>(self) -> *mut T {
        std::mem::ManuallyDrop::new(self).start.cast()
    }
}

impl Drop for Block {
    fn drop(&mut self) {
        // SAFETY: `new` allocated it with this layout. A block that `free` rebuilds has not been
        // freed before, by Handles.
        unsafe {
            alloc::dealloc(self.start, Layout::from_size_align_unchecked(self.len, CACHE_LINE));
        }
    }
}

/// A model that owns a copy of `bytes`.
pub(crate) fn copy_model(bytes: &[u8], kernel: Kernel) -> Result<*mut nrbm_model> {
    let offset = size_of::<ModelHandle>().next_multiple_of(CACHE_LINE);
    let block = Block::new(offset + bytes.len())?;
    // SAFETY: the new block has room for the handle and then the copy. The handle's borrow of the
    // copy is not really `'static`, but Handles forbids any use after `nrbm_model_free`.
    unsafe {
        let copy = std::slice::from_raw_parts_mut(block.start.add(offset), bytes.len());
        copy.copy_from_slice(bytes);
        let handle = ModelHandle::new(Model::open(copy)?, kernel, block.len);
        block.start.cast::<ModelHandle>().write(handle);
    }
    Ok(block.leak())
}

/// Reads a model file. Anything else is given up after 8 bytes, since a device may never end.
fn read_model_file(path: &str) -> std::io::Result<Vec<u8>> {
    let (file, mut bytes) = (File::open(path)?, Vec::new());
    (&file).take(8).read_to_end(&mut bytes)?;
    if Model::has_magic(&bytes) {
        file.take(u32::MAX.into()).read_to_end(&mut bytes)?;
    }
    Ok(bytes)
}

/// Hosted builds only. As `nrbm_model_open`, but it copies the bytes, from any alignment.
///
/// Ownership: the caller frees the model with `nrbm_model_free`.
/// Threads: any.
/// Statuses: NOT_A_MODEL, TRUNCATED, CHECKSUM, FUTURE_VERSION, MALFORMED, KERNEL, TOO_LARGE.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nrbm_model_new(
    bytes: *const c_void,
    bytes_len: usize,
    kernel: *const c_char,
    model: *mut *mut nrbm_model,
) -> nrbm_status {
    guard(|| {
        // SAFETY: Lengths: `bytes` has `bytes_len` bytes. Strings: `kernel` is null or terminated.
        // Pointers: `model` is writable.
        let (bytes, kernel, model) = unsafe {
            (array(bytes.cast(), bytes_len)?, arguments::kernel(kernel)?, output(model)?)
        };
        model.write(copy_model(bytes, kernel)?);
        Ok(())
    })
}

/// Hosted builds only. As `nrbm_model_new`, from a file. The path is UTF-8, on Windows too.
///
/// Ownership: the caller frees the model with `nrbm_model_free`.
/// Threads: any.
/// Statuses: FILE, and those of `nrbm_model_new`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nrbm_model_load(
    path: *const c_char,
    kernel: *const c_char,
    model: *mut *mut nrbm_model,
) -> nrbm_status {
    guard(|| {
        // SAFETY: Strings: `path` and any `kernel` are terminated. Pointers: `model` is writable.
        let (path, kernel, model) =
            unsafe { (text(path)?, arguments::kernel(kernel)?, output(model)?) };
        let bytes = read_model_file(path).map_err(|_| Refusal(NRBM_ERROR_FILE))?;
        model.write(copy_model(&bytes, kernel)?);
        Ok(())
    })
}

/// Hosted builds only. Frees a model that the library allocated. Null is accepted.
///
/// Ownership: ends the model, and every name that it gave out.
/// Threads: no other call may be using the model.
/// Statuses: HANDLE, also for a model in the caller's memory.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nrbm_model_free(model: *mut nrbm_model) -> nrbm_status {
    // SAFETY: Handles: `model` is live, so `allocated` is its block's length. Threads: no other
    // call is using it. Ownership: none will.
    guard(|| unsafe { free(model, |model| Ok(ModelHandle::get(model)?.allocated)) })
}

/// Hosted builds only. As `nrbm_trainer_init`, in memory that the library allocates.
///
/// Ownership: the caller frees the trainer with `nrbm_trainer_free`. It borrows `options->model`.
/// Threads: any.
/// Statuses: those of `nrbm_trainer_init`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nrbm_trainer_new(
    options: *const nrbm_trainer_options,
    trainer: *mut *mut nrbm_trainer,
) -> nrbm_status {
    guard(|| {
        let succeeded = |status| require(status == NRBM_OK, status);
        check(trainer, 1)?;
        let mut len = 0;
        // SAFETY: `options` and `trainer` go on to two C functions, under the same Structs and
        // Pointers. The block keeps Lengths and Handles for them: it has `len` bytes, and stays in
        // place until `nrbm_trainer_free`. After `nrbm_trainer_init`, it starts with a handle.
        unsafe {
            succeeded(nrbm_trainer_size(options, &mut len))?;
            let block = Block::new(len)?;
            succeeded(nrbm_trainer_init(options, block.start.cast(), len, trainer))?;
            (*block.leak::<TrainerHandle>()).allocated = len;
        }
        Ok(())
    })
}

/// Hosted builds only. Frees a trainer from `nrbm_trainer_new`. Null is accepted.
///
/// Ownership: ends the trainer.
/// Threads: no other call may be using the trainer.
/// Statuses: HANDLE, also for a trainer in the caller's memory.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nrbm_trainer_free(trainer: *mut nrbm_trainer) -> nrbm_status {
    // SAFETY: Handles: `trainer` is live, so `allocated` is its block's length. Threads: no other
    // call is using it. Ownership: none will.
    guard(|| unsafe { free(trainer, |trainer| Ok(TrainerHandle::get(trainer)?.allocated)) })
}

/// # Safety
/// `allocated` gives the length of the leaked [`Block`] that starts at `handle`, or 0 for none.
/// Handles: it has not been freed, and is not used again.
unsafe fn free<T>(handle: *mut T, allocated: impl Fn(*mut T) -> Result<usize>) -> Result<()> {
    if !handle.is_null() {
        let len = allocated(handle)?;
        require(len != 0, NRBM_ERROR_HANDLE)?;
        drop(Block { start: handle.cast(), len });
    }
    Ok(())
}
