//! The errors for a damaged Parquet file.

use std::panic::{AssertUnwindSafe, catch_unwind};

use crate::base::{Error, Result, input};

/// Turns a panic into an error, since the `parquet` crate panics on some damaged files.
pub(super) fn guarded<T>(read: impl FnOnce() -> Result<T>) -> Result<T> {
    catch_unwind(AssertUnwindSafe(read)).map_err(|_| damaged("its pages are inconsistent"))?
}

pub(super) fn damaged(why: impl std::fmt::Display) -> Error {
    input!("it cannot be read as Parquet ({}); copy it again, or export it as CSV", why)
}
