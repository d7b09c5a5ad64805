//! Opening a model, and what it says of itself.

use core::ffi::{c_char, c_void};

use nrbm_core::{Classifier, Kernel, Model, Pipeline, Representation};

use crate::arguments::{self, array, array_mut, check_handle, output, place, sized_output};
use crate::status::*;

/// The first word of a live model, which tells it from a trainer or from other memory.
const OPEN: u32 = u32::from_le_bytes(*b"modl");

/// An open model. It never changes, so any number of threads can use it at once.
pub struct nrbm_model {
    _opaque: [u8; 0],
}

/// What an `nrbm_model` pointer leads to.
#[repr(C)]
pub(crate) struct ModelHandle {
    tag: u32,
    pub(crate) kernel: Kernel,
    /// The length of the heap block that starts with this handle, or 0 in the caller's memory.
    pub(crate) allocated: usize,
    pub(crate) model: Model<'static>,
}

// It must fit in `NRBM_MODEL_WORDS`, which header/inline.h defines.
const _: () = assert!(size_of::<ModelHandle>() <= 8 * 8 * size_of::<usize>());

impl ModelHandle {
    pub(crate) fn new(model: Model<'static>, kernel: Kernel, allocated: usize) -> Self {
        Self { tag: OPEN, kernel, allocated, model }
    }

    /// # Safety
    /// Handles: `model` is live for `'a`, with the bytes that it borrows.
    #[inline(always)]
    pub(crate) unsafe fn get<'a>(model: *const nrbm_model) -> Result<&'a Self> {
        let handle = model.cast::<Self>();
        // SAFETY: Handles: it is live, and the tag shows that it is a model, which never changes.
        unsafe { check_handle(handle, OPEN).map(|()| &*handle) }
    }

    #[inline(always)]
    pub(crate) fn pipeline(&self) -> &Pipeline<'static> {
        self.model.pipeline()
    }
}

/// What a model holds and needs. Set `size` before asking.
#[repr(C)]
pub struct nrbm_model_info {
    /// `sizeof(nrbm_model_info)`.
    pub size: usize,
    /// The raw values in a row.
    pub columns: usize,
    /// The numbers in [0, 1] that they are encoded as.
    pub inputs: usize,
    /// The probabilities of a row, or 0 if the model cannot predict.
    pub classes: usize,
    /// The features of a row, or 0 if the model cannot transform.
    pub features: usize,
    /// Of two classes, the one that `threshold` and the log-odds are about.
    pub positive_class: usize,
    /// The floats of scratch for any call but `nrbm_explain` and `nrbm_predict_range`.
    pub scratch_len: usize,
    /// The floats of scratch for those two, which is enough for any call.
    pub explain_scratch_len: usize,
    /// The model file, to store or send.
    pub bytes: *const c_void,
    /// Its length.
    pub bytes_len: usize,
    /// "rbm" (with or without the nonnegative penalty), "nmf", or "" for none.
    pub representation: *const c_char,
    /// "classrbm", "lasso", or "" for none.
    pub classifier: *const c_char,
    /// The kernel that runs: "avx512", "avx2", "sse", "neon" or "portable".
    pub kernel: *const c_char,
    /// The version of the file's format.
    pub format_version: u32,
    /// The file's CRC-32, which identifies the model. It guards against accidents, not forgery.
    pub checksum: u32,
    /// Of two classes, the positive one is predicted from this probability up.
    pub threshold: f32,
    /// Zero.
    pub reserved: u32,
}

/// The bytes of memory that `nrbm_model_open` needs, whatever the model.
///
/// Ownership: keeps nothing.
/// Threads: any.
/// Statuses: only the common ones.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nrbm_model_size(memory_len: *mut usize) -> nrbm_status {
    guard(|| {
        // SAFETY: Pointers: `memory_len` is writable.
        unsafe { output(memory_len) }?.write(size_of::<ModelHandle>());
        Ok(())
    })
}

/// Checks a whole model file and uses it in place, in flash or RAM.
///
/// `bytes` starts at a multiple of 4 (64 is fastest), and may run on past the file's end.
/// `kernel` names an instruction set, or is null for the fastest. All give the same bits.
///
/// Ownership: the model lives in `memory` and borrows `bytes`. Keep both in place and unchanged
/// while it is in use. There is nothing to close.
/// Threads: any.
/// Statuses: NOT_A_MODEL, TRUNCATED, CHECKSUM, FUTURE_VERSION, MALFORMED, KERNEL, TOO_SMALL.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nrbm_model_open(
    bytes: *const c_void,
    bytes_len: usize,
    kernel: *const c_char,
    memory: *mut c_void,
    memory_len: usize,
    model: *mut *mut nrbm_model,
) -> nrbm_status {
    guard(|| {
        // SAFETY: Lengths: `bytes` and `memory` are as long as stated. Ownership: both outlast the
        // handle, which borrows them as `'static`. Strings: `kernel` is null or terminated.
        // Pointers: `memory` and `model` are writable, and overlap nothing.
        let (bytes, kernel, (handle, _), model) = unsafe {
            (
                array(bytes.cast::<u8>(), bytes_len)?,
                arguments::kernel(kernel)?,
                place(memory, memory_len, size_of::<ModelHandle>())?,
                output(model)?,
            )
        };
        handle.write(ModelHandle::new(Model::open(bytes)?, kernel, 0));
        model.write(memory.cast());
        Ok(())
    })
}

/// Describes a model.
///
/// Ownership: the strings are static, and `bytes` lasts as long as the model.
/// Threads: any.
/// Statuses: only the common ones.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nrbm_model_get_info(
    model: *const nrbm_model,
    info: *mut nrbm_model_info,
) -> nrbm_status {
    guard(|| {
        // SAFETY: Handles: `model` is live. Structs: `info` is as long as its `size` says.
        let (handle, info) = unsafe { (ModelHandle::get(model)?, sized_output(info)?) };
        let (pipeline, bytes) = (handle.pipeline(), handle.model.bytes());
        let (inputs, decision) = (pipeline.encoder().inputs(), pipeline.decision());
        let representation = match pipeline.representation() {
            Some(Representation::Rbm(_)) => c"rbm",
            Some(Representation::Nmf(_)) => c"nmf",
            None => c"",
        };
        let classifier = match pipeline.classifier() {
            Some(Classifier::ClassRbm(_)) => c"classrbm",
            Some(Classifier::Linear(_)) => c"lasso",
            None => c"",
        };
        let scratch_len = pipeline.file_scratch_len();
        info.write(nrbm_model_info {
            size: size_of::<nrbm_model_info>(),
            columns: pipeline.encoder().columns(),
            inputs,
            classes: pipeline.classes(),
            features: pipeline.features(),
            positive_class: decision.map_or(0, |decision| decision.positive),
            scratch_len,
            explain_scratch_len: scratch_len.max(inputs + pipeline.explain_scratch_len()),
            bytes: bytes.as_ptr().cast(),
            bytes_len: bytes.len(),
            representation: representation.as_ptr(),
            classifier: classifier.as_ptr(),
            kernel: arguments::kernel_name(handle.kernel),
            format_version: handle.model.version(),
            checksum: handle.model.checksum(),
            threshold: decision.map_or(0.0, |decision| decision.threshold),
            reserved: 0,
        });
        Ok(())
    })
}

/// Runs the file's synthetic row through every stage, and checks that the answer has the same
/// bits as on the machine that saved it. Call it at start-up.
///
/// Ownership: keeps nothing.
/// Threads: any, each with its own scratch.
/// Statuses: SELF_TEST, TOO_SMALL.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nrbm_self_test(
    model: *const nrbm_model,
    scratch: *mut f32,
    scratch_len: usize,
) -> nrbm_status {
    guard(|| {
        // SAFETY: Handles: `model` is live. Lengths: `scratch` is as long as stated. Threads: no
        // other call is using it.
        let (handle, scratch) =
            unsafe { (ModelHandle::get(model)?, array_mut(scratch, scratch_len)?) };
        Ok(handle.model.self_test(handle.kernel, scratch)?)
    })
}
