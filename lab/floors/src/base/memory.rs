//! Buffers whose size follows from the user's settings.
#![allow(unsafe_code)]

use std::alloc::{Layout, alloc_zeroed};

use crate::base::{Result, input};

/// Zeroed bytes, or an error in place of the abort that `vec!` gives when memory is short.
/// Pages that are never touched cost nothing, which a workspace sized for the worst case relies on.
pub(crate) fn workspace(bytes: usize) -> Result<Vec<u8>> {
    let refused = || {
        input!(
            "the job needs {} MB of memory, which the system refused; use fewer hidden units, inputs or threads, or a smaller batch",
            bytes >> 20
        )
    };
    let layout = Layout::array::<u8>(bytes.max(1)).map_err(|_| refused())?;
    // SAFETY: the layout is not empty.
    let start = unsafe { alloc_zeroed(layout) };
    if start.is_null() {
        return Err(refused());
    }
    // SAFETY: the global allocator gave `start` for this capacity of `u8`, and zeroed all of it.
    Ok(unsafe { Vec::from_raw_parts(start, bytes, layout.size()) })
}
