//! Ending with a message, and not an abort, when memory runs out.
#![allow(unsafe_code)]

mod container;

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;
use std::io::Write;
use std::sync::OnceLock;

use nrbm::Stream;

/// Written beforehand, since nothing can be allocated when it is needed.
static ADVICE: OnceLock<String> = OnceLock::new();

const LOW_LIMIT: &str = "raise the limit, which leaves little room for any --memory";

/// What a command knows of `--memory`.
pub enum Flag {
    Lacking,
    Unset,
    Given(usize),
}

/// Readies the process, and the advice, for the limits that it runs under.
pub fn prepare(flag: Flag) {
    let (address_space, container) = (system::limit(), container::limit("/".as_ref()));
    if address_space.is_some() {
        system::spare_address_space();
    }
    let limit = address_space.into_iter().chain(container).min();
    let safe = limit.and_then(Stream::budget_within);
    // A ceiling, and not a suggestion: whether the job fits below it is not known yet.
    let room =
        safe.map(|bytes| format!(", for which the limit has room up to {}M", bytes / 1_000_000));
    let room = room.unwrap_or_default();
    let budget = match flag {
        Flag::Lacking => {
            "this command has no --memory to read in blocks, so give it less data".to_owned()
        }
        _ if limit.is_some() && safe.is_none() => LOW_LIMIT.to_owned(),
        Flag::Unset => format!("read the file in blocks with --memory{room}"),
        Flag::Given(bytes) if safe.is_some_and(|safe| bytes <= safe) => {
            "--memory cannot keep this job within the limit, so raise that".to_owned()
        }
        Flag::Given(_) => format!("give a smaller --memory{room}"),
    };
    ADVICE.get_or_init(|| {
        format!("{budget}; or use fewer hidden units, inputs or threads, or a smaller batch")
    });
    if let Some(bytes) = container.filter(|_| limit == container) {
        let watch = move || {
            if container::wait_until_near(bytes) {
                give_up(format_args!(
                    "more than the {} MB of memory that its container allows",
                    bytes / 1_000_000
                ))
            }
        };
        // Without the watcher, the job still runs if it fits.
        std::thread::Builder::new().spawn(watch).ok();
    }
}

/// The system's allocator, except that it ends the process in place of returning a refusal.
pub enum ExitingAllocator {
    /// In a process that is the command's own.
    Always,
    /// In a process that may be someone else's.
    OnceTheCommandRuns,
}

// SAFETY: each method passes its caller's promises on to `System`, and returns what that gave.
// `granted` does not unwind.
unsafe impl GlobalAlloc for ExitingAllocator {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        // SAFETY: as above.
        self.granted(unsafe { System.alloc(layout) }, layout.size())
    }

    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        // SAFETY: as above.
        self.granted(unsafe { System.alloc_zeroed(layout) }, layout.size())
    }

    unsafe fn realloc(&self, block: *mut u8, layout: Layout, bytes: usize) -> *mut u8 {
        // SAFETY: as above.
        self.granted(unsafe { System.realloc(block, layout, bytes) }, bytes)
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        // SAFETY: as above.
        unsafe { System.dealloc(block, layout) }
    }
}

impl ExitingAllocator {
    #[inline]
    fn granted(&self, block: *mut u8, bytes: usize) -> *mut u8 {
        let may_end = || matches!(self, Self::Always) || ADVICE.get().is_some();
        if block.is_null() && may_end() { refused(bytes) } else { block }
    }
}

#[cold]
fn refused(bytes: usize) -> ! {
    let megabytes = bytes.div_ceil(1_000_000);
    give_up(format_args!("another {megabytes} MB of memory, which the system refused"))
}

fn give_up(need: std::fmt::Arguments<'_>) -> ! {
    thread_local!(static IS_GIVING_UP: Cell<bool> = const { Cell::new(false) });
    // Removing a file with a very long name allocates. Other threads that get here wait in `abandon`.
    if !IS_GIVING_UP.replace(true) {
        nrbm::write::abandon();
    }
    let advice = ADVICE.get().map_or(LOW_LIMIT, String::as_str);
    writeln!(std::io::stderr(), "error: the job needs {need}; {advice}").ok();
    system::exit(1)
}

#[cfg(unix)]
mod system {
    /// Without running the exit handlers of libraries, whose threads may be waiting for memory.
    pub use signal_hook::low_level::exit;

    /// The lower of `ulimit -v` and `ulimit -d`, if either is set.
    pub fn limit() -> Option<usize> {
        let of = |resource| {
            let mut limit = libc::rlimit { rlim_cur: 0, rlim_max: 0 };
            // SAFETY: the call only fills in `limit`.
            let is_known = unsafe { libc::getrlimit(resource, &mut limit) } == 0;
            let is_set = is_known && limit.rlim_cur != libc::RLIM_INFINITY;
            usize::try_from(limit.rlim_cur).ok().filter(|_| is_set)
        };
        [libc::RLIMIT_AS, libc::RLIMIT_DATA].into_iter().filter_map(of).min()
    }

    /// glibc would reserve 64 MiB for the heap of each thread, so they all share one.
    pub fn spare_address_space() {
        // SAFETY: it sets a number in the allocator, before there is a second thread.
        #[cfg(all(target_os = "linux", target_env = "gnu"))]
        unsafe {
            libc::mallopt(libc::M_ARENA_MAX, 1);
        }
    }
}

#[cfg(windows)]
mod system {
    pub use std::process::exit;

    pub fn limit() -> Option<usize> {
        None
    }

    pub fn spare_address_space() {}
}
