//! The caller's progress function, as the hosted library's observer.

use std::ffi::c_void;
use std::sync::{Mutex, MutexGuard, PoisonError};

use nrbm::Observer;
use nrbm::fit::Progress;

/// Called often during a fit, with the latest count of work done, of at most `total`. Both are 0
/// until they are known, and a new stage may start them again. Return 0 to go on, and anything
/// else to cancel. Calls never overlap, but with several threads they may come from any of them.
/// It must return: no `longjmp` and no exception.
pub type nrbm_progress =
    Option<unsafe extern "C" fn(context: *mut c_void, done: usize, total: usize) -> i32>;

struct State {
    context: *mut c_void,
    counts: (usize, usize),
    cancelled: bool,
}

// SAFETY: the context is only handed back to the callback, which the header says may be called
// from any of the fit's threads.
unsafe impl Send for State {}

pub(super) struct Watcher {
    callback: nrbm_progress,
    state: Mutex<State>,
}

impl Watcher {
    pub(super) fn new(callback: nrbm_progress, context: *mut c_void) -> Self {
        Self { callback, state: Mutex::new(State { context, counts: (0, 0), cancelled: false }) }
    }

    pub(super) fn cancelled(&self) -> bool {
        self.lock().cancelled
    }

    fn lock(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Returns whether the fit is cancelled. Once it is, the callback is not asked again.
    fn ask(&self, counts: Option<(usize, usize)>) -> bool {
        let Some(callback) = self.callback else { return false };
        let mut state = self.lock();
        state.counts = counts.unwrap_or(state.counts);
        let (done, total) = state.counts;
        // SAFETY: `nrbm_progress` promises a function that takes this context and returns. The lock
        // keeps calls from overlapping.
        state.cancelled = state.cancelled || unsafe { callback(state.context, done, total) } != 0;
        state.cancelled
    }
}

impl Observer for Watcher {
    fn progress(&self, progress: Progress) {
        self.ask(Some((progress.done, progress.total)));
    }

    fn should_stop(&self) -> bool {
        self.ask(None)
    }
}
