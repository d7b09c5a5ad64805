//! Which release made the library and a model, and what the library has.

use core::ffi::c_char;

use nrbm_core::{FORMAT_VERSION, RELEASE};

use crate::arguments::{output, sized_output};
use crate::model::{ModelHandle, nrbm_model};
use crate::status::*;

/// This header's release, as `major * 1000000 + minor * 1000 + patch`.
pub const NRBM_VERSION: u32 = 2000;
const _: () = assert!(NRBM_VERSION == RELEASE);

/// The library has handles on the heap, and loads files.
pub const NRBM_FEATURE_HOSTED: u32 = 1;
/// It has `nrbm_fit`, `nrbm_update`, `nrbm_model_describe` and reports, and cuts prose into words.
pub const NRBM_FEATURE_FIT: u32 = 2;
/// It runs `nrbm_evaluate`, `nrbm_validate` and `nrbm_stability`.
pub const NRBM_FEATURE_ANALYSIS: u32 = 4;

/// The library that is linked. Set `size` before asking.
#[repr(C)]
pub struct nrbm_library_info {
    /// `sizeof(nrbm_library_info)`.
    pub size: usize,
    /// Such as "0.2.0".
    pub version: *const c_char,
    /// The commit that it was built from, or "unknown".
    pub commit: *const c_char,
    /// Its `NRBM_FEATURE_*` together.
    pub features: u32,
    /// Zero.
    pub reserved: u32,
}

/// Where a model came from. Set `size` before asking.
#[repr(C)]
pub struct nrbm_origin {
    /// `sizeof(nrbm_origin)`.
    pub size: usize,
    /// The release that wrote it, in the form of `NRBM_VERSION`, or 0 for one before 0.2.0.
    pub release: u32,
    /// The `nrbm_model_identity` of the model that it is an update of, or "".
    pub parent: [c_char; 65],
}

/// The library's release, in the form of `NRBM_VERSION`, and the latest model format it reads.
///
/// Ownership: keeps nothing.
/// Threads: any.
/// Statuses: only the common ones.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nrbm_version(library: *mut u32, format: *mut u32) -> nrbm_status {
    guard(|| {
        // SAFETY: Pointers: both are writable, and do not overlap.
        let (library, format) = unsafe { (output(library)?, output(format)?) };
        library.write(NRBM_VERSION);
        format.write(FORMAT_VERSION);
        Ok(())
    })
}

/// Describes the library.
///
/// Ownership: the strings are static.
/// Threads: any.
/// Statuses: only the common ones.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nrbm_get_library_info(info: *mut nrbm_library_info) -> nrbm_status {
    let features = (NRBM_FEATURE_HOSTED * u32::from(cfg!(feature = "std")))
        | (NRBM_FEATURE_FIT * u32::from(cfg!(feature = "fit")))
        | (NRBM_FEATURE_ANALYSIS * u32::from(cfg!(feature = "analysis")));
    guard(|| {
        // SAFETY: Structs: `info` is as long as its `size` says.
        unsafe { sized_output(info) }?.write(nrbm_library_info {
            size: size_of::<nrbm_library_info>(),
            version: nrbm_commit::C_VERSION.as_ptr(),
            commit: nrbm_commit::C_COMMIT.as_ptr(),
            features,
            reserved: 0,
        });
        Ok(())
    })
}

/// The release that wrote a model, and the model that it was made from.
///
/// Ownership: keeps nothing.
/// Threads: any.
/// Statuses: only the common ones.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nrbm_model_get_origin(
    model: *const nrbm_model,
    origin: *mut nrbm_origin,
) -> nrbm_status {
    guard(|| {
        // SAFETY: Handles: `model` is live. Structs: `origin` is as long as its `size` says.
        let (handle, origin) = unsafe { (ModelHandle::get(model)?, sized_output(origin)?) };
        let (mut parent, digits) = ([0; _], handle.model.parent().unwrap_or_default().bytes());
        parent.iter_mut().zip(digits).for_each(|(own, digit)| *own = digit as c_char);
        let release = handle.model.release().unwrap_or(0);
        origin.write(nrbm_origin { size: size_of::<nrbm_origin>(), release, parent });
        Ok(())
    })
}
