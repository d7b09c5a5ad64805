//! The commit that a build came from. It is a crate of its own, so that a new commit rebuilds only
//! the front ends.
#![no_std]

use core::ffi::CStr;

const fn c_text(terminated: &str) -> &CStr {
    let Ok(text) = CStr::from_bytes_with_nul(terminated.as_bytes()) else { panic!("a zero byte") };
    text
}

/// Its hash, or `unknown` if the source had none.
pub const COMMIT: &str = env!("NRBM_COMMIT");
/// The version and the commit, as `nrbm --version` prints them.
pub const RELEASE: &str = concat!(env!("CARGO_PKG_VERSION"), " (", env!("NRBM_COMMIT"), ")");
/// [`COMMIT`], for C.
pub const C_COMMIT: &CStr = c_text(concat!(env!("NRBM_COMMIT"), "\0"));
/// The version, for C.
pub const C_VERSION: &CStr = c_text(concat!(env!("CARGO_PKG_VERSION"), "\0"));
