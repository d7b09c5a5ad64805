//! Asking for memory that the system may refuse.
#![allow(unsafe_code)]

use std::alloc::{GlobalAlloc, Layout, System, alloc_zeroed};

use super::{Result, input};

/// What must be free before a thread is started. It is above the largest block that glibc would
/// keep for itself once it is freed.
const THREAD_ROOM: usize = 34 << 20;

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

/// Whether a thread can safely be started. If the system grants its stack and then refuses the few
/// pages that it asks for as it starts, the standard library aborts.
pub(crate) fn has_room_for_a_thread() -> bool {
    const ROOM: Layout = Layout::new::<[u8; THREAD_ROOM]>();
    // The system's allocator is asked directly, since a program's own may treat a refusal as fatal.
    // SAFETY: the layout is not empty, and the block is freed with the same one.
    unsafe {
        let block = std::hint::black_box(System.alloc(ROOM));
        if !block.is_null() {
            System.dealloc(block, ROOM);
        }
        !block.is_null()
    }
}

/// For a job that cannot do without a thread: no room for one is a lack of memory like any other.
pub(crate) fn need_room_for_a_thread() -> Result<()> {
    std::hint::black_box(workspace(THREAD_ROOM)).map(drop)
}
