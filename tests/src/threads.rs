//! The simplest threads that a host could lend.

use nrbm_core::Threads;

/// Claims this many threads, and starts a new one for each job, last job first.
pub struct ScopedThreads(pub usize);

impl Threads for ScopedThreads {
    fn count(&self) -> usize {
        self.0
    }

    fn run(&self, jobs: usize, job: &(dyn Fn(usize) + Sync)) {
        std::thread::scope(|scope| {
            for index in (0..jobs).rev() {
                scope.spawn(move || job(index));
            }
        });
    }
}
