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

/// Gives back the pages of this program's code and constants, which are most of what a small job
/// holds. Those that are used again come from the system's cache.
pub(crate) fn release_code() {
    #[cfg(target_os = "linux")]
    for pages in unchanged_code().unwrap_or_default() {
        use std::ffi::{c_int, c_void};
        const MADV_DONTNEED: c_int = 4;
        // Otherwise one instruction can bring back two megabytes.
        const MADV_NOHUGEPAGE: c_int = 15;
        unsafe extern "C" {
            fn madvise(start: *mut c_void, length: usize, advice: c_int) -> c_int;
        }
        for advice in [MADV_NOHUGEPAGE, MADV_DONTNEED] {
            // SAFETY: the pages cannot be written and are those of a file, so they read the same afterwards.
            unsafe { madvise(pages.start as *mut c_void, pages.len(), advice) };
        }
    }
}

/// The read-only mappings of the file that this code is in. One that has been patched, as by a
/// debugger, is left out.
#[cfg(target_os = "linux")]
fn unchanged_code() -> Option<Vec<std::ops::Range<usize>>> {
    use std::io::{BufRead, BufReader};
    let (mut mappings, mut current, mut ours) = (Vec::new(), None, None);
    for line in BufReader::new(std::fs::File::open("/proc/self/smaps").ok()?).lines() {
        let line = line.ok()?;
        match Vec::from_iter(line.split_whitespace())[..] {
            ["Anonymous:", "0", _] => mappings.extend(current.take()),
            [span, access, _, device, inode, ..] if !span.ends_with(':') => {
                let (start, end) = span.split_once('-')?;
                let pages =
                    usize::from_str_radix(start, 16).ok()?..usize::from_str_radix(end, 16).ok()?;
                let file =
                    (inode != "0" && !access.contains('w')).then(|| format!("{device} {inode}"));
                if pages.contains(&(release_code as fn() as usize)) {
                    ours.clone_from(&file);
                }
                current = file.map(|file| (file, pages));
            }
            _ => {}
        }
    }
    Some(
        mappings
            .into_iter()
            .filter(|(file, _)| Some(file) == ours.as_ref())
            .map(|own| own.1)
            .collect(),
    )
}

#[cfg(target_os = "linux")]
#[test]
fn only_code_and_constants_are_released() {
    static CONSTANT: [u8; 3] = [1, 2, 3];
    static VARIABLE: std::sync::Mutex<u8> = std::sync::Mutex::new(4);
    *VARIABLE.lock().unwrap() = 5;
    let (released, on_heap) = (unchanged_code().unwrap(), Box::new(6));
    let places = [
        release_code as fn() as usize,
        CONSTANT.as_ptr().addr(),
        (&raw const VARIABLE).addr(),
        (&raw const *on_heap).addr(),
    ];
    let found = places.map(|place| released.iter().any(|pages| pages.contains(&place)));
    assert_eq!(found, [true, true, false, false]);
    release_code();
    assert_eq!(
        (std::hint::black_box(&CONSTANT)[2], *VARIABLE.lock().unwrap(), *on_heap),
        (3, 5, 6)
    );
}
