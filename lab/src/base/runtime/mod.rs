//! The machinery that jobs run on: a kernel, a dense product and threads.

mod backend;
mod pool;
#[cfg(test)]
mod tests;

use std::sync::Mutex;

use nrbm_core::{Compute, Kernel};

use crate::base::memory::has_room_for_a_thread;
use crate::base::{Result, usage};
use pool::Pool;

pub use backend::Backend;

/// More threads than this are a mistake, not a machine.
const MOST_THREADS: usize = 1024;

/// A kernel, a dense product and a number of threads. With the built-in product, none of them
/// changes any result. Threads start when first needed and end when this is dropped.
pub struct Runtime {
    kernel: Kernel,
    backend: Backend,
    pool: Pool,
}

impl Default for Runtime {
    /// The fastest kernel, the built-in product, and the cores that this process may use.
    fn default() -> Self {
        Self::of_threads(Self::allowed_threads())
    }
}

impl Runtime {
    /// Fails if this build lacks the back end, or `threads` is not from 1 to 1024.
    pub fn new(kernel: Kernel, backend: Backend, threads: usize) -> Result<Self> {
        if !(1..=MOST_THREADS).contains(&threads) {
            return Err(usage!("threads is {}, but must be from 1 to {}", threads, MOST_THREADS));
        }
        backend.prepare()?;
        Ok(Self { kernel, backend, pool: Pool::new(threads) })
    }

    /// The calling thread alone, with the built-in product.
    pub fn serial(kernel: Kernel) -> Self {
        Self { kernel, backend: Backend::Builtin, pool: Pool::new(1) }
    }

    /// As the default, but with about so many threads.
    pub(crate) fn of_threads(threads: usize) -> Self {
        Self { pool: Pool::new(threads.clamp(1, MOST_THREADS)), ..Self::serial(Kernel::detect()) }
    }

    /// The cores that this process may use, within its affinity mask and container limits.
    pub fn allowed_threads() -> usize {
        std::thread::available_parallelism().map_or(1, usize::from).min(MOST_THREADS)
    }

    /// The instruction set in use.
    pub fn kernel(&self) -> Kernel {
        self.kernel
    }

    /// The dense product in use.
    pub fn backend(&self) -> Backend {
        self.backend
    }

    /// The number of threads.
    pub fn threads(&self) -> usize {
        nrbm_core::Threads::count(&self.pool)
    }

    /// What a trainer's `step` takes.
    pub fn compute(&self) -> Compute<'_> {
        Compute { gemm: self.backend.gemm(), threads: Some(&self.pool), kernel: self.kernel }
    }

    /// As [`Runtime::compute`], but on one thread if a step of this many multiplications is too
    /// short to be worth dividing.
    pub(crate) fn compute_for(&self, multiplications: usize) -> Compute<'_> {
        let mut compute = self.compute();
        compute.threads = compute.threads.filter(|_| multiplications >= 1 << 20);
        compute
    }

    /// Runs independent jobs side by side, and returns their results in order. Each job gets a
    /// runtime with its share of the threads. After a failure no further job starts.
    pub(crate) fn map<T: Send, R: Send>(
        &self,
        items: impl IntoIterator<Item = T>,
        job: impl Fn(T, &Runtime) -> Result<R> + Sync,
    ) -> Result<Vec<R>> {
        let items: Vec<T> = items.into_iter().collect();
        let workers = self.threads().min(items.len());
        if workers <= 1 {
            return items.into_iter().map(|item| job(item, self)).collect();
        }
        let queue = Mutex::new(items.into_iter().enumerate());
        let waiting = || queue.lock().unwrap_or_else(std::sync::PoisonError::into_inner);
        let work = || {
            let share = Self { pool: Pool::new(self.threads() / workers), ..*self };
            let mut results = Vec::new();
            loop {
                let Some((index, item)) = waiting().next() else { return results };
                let result = job(item, &share);
                if result.is_err() {
                    waiting().by_ref().for_each(drop);
                }
                results.push((index, result));
            }
        };
        let mut results = std::thread::scope(|scope| {
            // If the system refuses a thread, the others do its share.
            let others: Vec<_> = (1..workers)
                .take_while(|_| has_room_for_a_thread())
                .filter_map(|_| std::thread::Builder::new().spawn_scoped(scope, work).ok())
                .collect();
            let mut results = work();
            for other in others {
                results
                    .extend(other.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)));
            }
            results
        });
        results.sort_by_key(|(index, _)| *index);
        results.into_iter().map(|(_, result)| result).collect()
    }
}
