//! The statuses. Numbers are only ever added, and keep their meaning.

use core::ffi::{CStr, c_char};

use nrbm_core::Error;

/// `NRBM_OK`, or why a call was refused. Later releases may add statuses.
pub type nrbm_status = i32;

/// Success.
pub const NRBM_OK: nrbm_status = 0;
/// A required pointer is null.
pub const NRBM_ERROR_NULL: nrbm_status = 1;
/// A pointer is not aligned as it must be.
pub const NRBM_ERROR_ALIGNMENT: nrbm_status = 2;
/// A length or count is not the one that the model or trainer needs.
pub const NRBM_ERROR_LENGTH: nrbm_status = 3;
/// Memory, scratch or a file buffer is shorter than the size that was asked for.
pub const NRBM_ERROR_TOO_SMALL: nrbm_status = 4;
/// A struct's `size` is not one that this release knows.
pub const NRBM_ERROR_STRUCT_SIZE: nrbm_status = 5;
/// The pointer is not an open handle of the right kind.
pub const NRBM_ERROR_HANDLE: nrbm_status = 6;
/// The bytes do not begin as a model file does.
pub const NRBM_ERROR_NOT_A_MODEL: nrbm_status = 7;
/// The model file is shorter than its header says.
pub const NRBM_ERROR_TRUNCATED: nrbm_status = 8;
/// The model file's checksum does not match its contents.
pub const NRBM_ERROR_CHECKSUM: nrbm_status = 9;
/// The model file needs a later release.
pub const NRBM_ERROR_FUTURE_VERSION: nrbm_status = 10;
/// The model's parts contradict each other, or hold unusable numbers.
pub const NRBM_ERROR_MALFORMED: nrbm_status = 11;
/// The model's known-answer row gave another answer here.
pub const NRBM_ERROR_SELF_TEST: nrbm_status = 12;
/// No column, level, class or learner has that name or position.
pub const NRBM_ERROR_NOT_FOUND: nrbm_status = 13;
/// A value is of the wrong kind for its column, or is a training input outside [0, 1].
pub const NRBM_ERROR_VALUE: nrbm_status = 14;
/// The model or learner cannot do what was asked.
pub const NRBM_ERROR_UNSUPPORTED: nrbm_status = 15;
/// The kernel is unknown, or this processor cannot run it.
pub const NRBM_ERROR_KERNEL: nrbm_status = 16;
/// A setting is unknown to the learner, or out of range.
pub const NRBM_ERROR_SETTING: nrbm_status = 17;
/// A sparse row's indices do not rise, or pass the width.
pub const NRBM_ERROR_INDICES: nrbm_status = 18;
/// A label is not one of the classes.
pub const NRBM_ERROR_LABEL: nrbm_status = 19;
/// Training drove a parameter past any usable size. Start again with a lower rate.
pub const NRBM_ERROR_DIVERGED: nrbm_status = 20;
/// The sizes asked for do not fit in memory or in a model file.
pub const NRBM_ERROR_TOO_LARGE: nrbm_status = 21;
/// A string is not UTF-8.
pub const NRBM_ERROR_UTF8: nrbm_status = 22;
/// A file cannot be read.
pub const NRBM_ERROR_FILE: nrbm_status = 23;
/// The table cannot be fitted as it is.
pub const NRBM_ERROR_DATA: nrbm_status = 24;
/// The progress callback asked to stop.
pub const NRBM_ERROR_CANCELLED: nrbm_status = 25;
/// A defect in the library. Please report it.
pub const NRBM_ERROR_INTERNAL: nrbm_status = 26;
/// The training table had a column of that name, but the model does not take it.
pub const NRBM_ERROR_UNUSED: nrbm_status = 27;

/// A status other than `NRBM_OK`.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Refusal(pub(crate) nrbm_status);

pub(crate) type Result<T> = core::result::Result<T, Refusal>;

impl From<Error> for Refusal {
    fn from(error: Error) -> Self {
        Self(match error {
            Error::Setting { .. } => NRBM_ERROR_SETTING,
            Error::Size { .. } => NRBM_ERROR_LENGTH,
            Error::BufferTooSmall { .. } => NRBM_ERROR_TOO_SMALL,
            Error::TooLarge => NRBM_ERROR_TOO_LARGE,
            Error::Value { .. } => NRBM_ERROR_VALUE,
            Error::Indices { .. } => NRBM_ERROR_INDICES,
            Error::Label { .. } => NRBM_ERROR_LABEL,
            Error::Diverged => NRBM_ERROR_DIVERGED,
            Error::Unsupported(_) => NRBM_ERROR_UNSUPPORTED,
            Error::Misaligned => NRBM_ERROR_ALIGNMENT,
            Error::NotAModel => NRBM_ERROR_NOT_A_MODEL,
            Error::Truncated => NRBM_ERROR_TRUNCATED,
            Error::Checksum => NRBM_ERROR_CHECKSUM,
            Error::FutureVersion => NRBM_ERROR_FUTURE_VERSION,
            Error::Malformed(_) => NRBM_ERROR_MALFORMED,
            Error::SelfTest => NRBM_ERROR_SELF_TEST,
            _ => NRBM_ERROR_INTERNAL,
        })
    }
}

#[inline(always)]
pub(crate) fn require(holds: bool, otherwise: nrbm_status) -> Result<()> {
    if holds { Ok(()) } else { Err(Refusal(otherwise)) }
}

/// Runs the body of a C function, so that no panic leaves it.
#[inline(always)]
pub(crate) fn guard(body: impl FnOnce() -> Result<()>) -> nrbm_status {
    let run = || body().map_or_else(|Refusal(status)| status, |()| NRBM_OK);
    #[cfg(feature = "std")]
    return std::panic::catch_unwind(std::panic::AssertUnwindSafe(run))
        .unwrap_or(NRBM_ERROR_INTERNAL);
    #[cfg(not(feature = "std"))]
    run()
}

pub(crate) fn message(status: nrbm_status) -> &'static CStr {
    match status {
        NRBM_OK => c"success",
        NRBM_ERROR_NULL => c"a required pointer is null",
        NRBM_ERROR_ALIGNMENT => c"a pointer is not aligned",
        NRBM_ERROR_LENGTH => c"a length is not the one that the model or trainer needs",
        NRBM_ERROR_TOO_SMALL => c"a buffer is too small",
        NRBM_ERROR_STRUCT_SIZE => c"a struct's size member is not one that this release knows",
        NRBM_ERROR_HANDLE => c"not an open handle of the right kind",
        NRBM_ERROR_NOT_A_MODEL => c"not an nrbm model file",
        NRBM_ERROR_TRUNCATED => c"the model file is truncated",
        NRBM_ERROR_CHECKSUM => c"the model file is damaged: its checksum does not match",
        NRBM_ERROR_FUTURE_VERSION => c"the model file is from a later version of nrbm",
        NRBM_ERROR_MALFORMED => c"the model is malformed",
        NRBM_ERROR_SELF_TEST => c"the model failed its self-test on this machine",
        NRBM_ERROR_NOT_FOUND => c"nothing has that name or position",
        NRBM_ERROR_VALUE => c"a value is not one that its column accepts",
        NRBM_ERROR_UNSUPPORTED => c"the model or learner cannot do that",
        NRBM_ERROR_KERNEL => c"the kernel is unknown or does not run on this processor",
        NRBM_ERROR_SETTING => c"a setting is unknown or out of range",
        NRBM_ERROR_INDICES => c"a sparse row's indices must rise and stay below the width",
        NRBM_ERROR_LABEL => c"a label is not one of the classes",
        NRBM_ERROR_DIVERGED => c"training diverged: lower the rate",
        NRBM_ERROR_TOO_LARGE => c"the sizes asked for do not fit in memory",
        NRBM_ERROR_UTF8 => c"a string is not UTF-8",
        NRBM_ERROR_FILE => c"the file cannot be read",
        NRBM_ERROR_DATA => c"the table cannot be fitted",
        NRBM_ERROR_CANCELLED => c"cancelled",
        NRBM_ERROR_INTERNAL => c"a defect in nrbm: please report it",
        NRBM_ERROR_UNUSED => c"training left that column out",
        _ => c"unknown status",
    }
}

/// A status in words. It is the one function that returns no status, since it cannot fail.
///
/// Ownership: the string is static, and never null.
/// Threads: any.
#[unsafe(no_mangle)]
pub extern "C" fn nrbm_status_message(status: nrbm_status) -> *const c_char {
    message(status).as_ptr()
}

#[cfg(feature = "std")]
#[test]
fn a_panic_becomes_a_status() {
    assert_eq!(guard(|| panic!("a planted defect")), NRBM_ERROR_INTERNAL);
}
