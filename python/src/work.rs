//! Running a job without the GIL, while Python stays able to hear Ctrl-C and to draw a bar.
//!
//! No thread outlives its job, so a process that forks between calls inherits none.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

use nrbm::base::Backend;
use nrbm::core::Kernel;
use nrbm::fit::Progress;
use nrbm::{Observer, Result, Runtime};
use pyo3::prelude::*;

use crate::messages::raise;

const POLL: Duration = Duration::from_millis(50);
/// A job that takes longer than this to stop is left to do so by itself.
const GRACE: Duration = Duration::from_millis(500);
/// That of a program's main thread, on which the command line runs the same jobs.
const STACK_BYTES: usize = 8 << 20;
/// Work on fewer values than this is over before a thread would have paid for itself.
const BRIEF: usize = 1 << 14;

/// The threads to use, where not all that are allowed, and what to call with a job's progress.
#[derive(Default, FromPyObject)]
pub(crate) struct Machine(Option<usize>, Option<Py<PyAny>>);

#[derive(Default)]
struct Watch {
    stop: AtomicBool,
    latest: Mutex<Option<Progress>>,
}

impl Observer for Watch {
    fn progress(&self, progress: Progress) {
        *self.latest.lock().unwrap_or_else(PoisonError::into_inner) = Some(progress);
    }

    fn should_stop(&self) -> bool {
        self.stop.load(Ordering::Relaxed)
    }
}

impl Machine {
    /// Runs a job on a thread of its own. An exception from a signal handler or the bar stops it.
    pub(crate) fn run<T: Send + 'static>(
        &self,
        py: Python<'_>,
        job: impl FnOnce(&Runtime, &dyn Observer) -> Result<T> + Send + 'static,
    ) -> PyResult<T> {
        let (watch, (sender, receiver)) = (Arc::new(Watch::default()), mpsc::channel());
        let (observer, threads) = (Arc::clone(&watch), self.0);
        let worker = std::thread::Builder::new().stack_size(STACK_BYTES).spawn(move || {
            let threads = threads.unwrap_or_else(Runtime::allowed_threads);
            let runtime = Runtime::new(Kernel::detect(), Backend::default(), threads);
            sender.send(runtime.and_then(|runtime| job(&runtime, &*observer))).ok();
        })?;
        let receiver = Mutex::new(receiver);
        let wait = |time| {
            py.detach(|| receiver.lock().unwrap_or_else(PoisonError::into_inner).recv_timeout(time))
        };
        loop {
            match wait(POLL) {
                Ok(result) => {
                    py.detach(|| worker.join().ok());
                    return result.map_err(raise);
                }
                Err(RecvTimeoutError::Disconnected) => std::panic::resume_unwind(
                    worker.join().expect_err("only a panic sends nothing"),
                ),
                Err(RecvTimeoutError::Timeout) => {}
            }
            if let Err(exception) = py.check_signals().and_then(|()| self.show(py, &watch)) {
                watch.stop.store(true, Ordering::Relaxed);
                if wait(GRACE).is_ok() {
                    py.detach(|| worker.join().ok());
                }
                return Err(exception);
            }
        }
    }

    /// As [`Machine::run`], but on the calling thread if there are few `values` to work on.
    pub(crate) fn run_sized<T: Send + 'static>(
        &self,
        py: Python<'_>,
        values: usize,
        job: impl FnOnce(&Runtime, &dyn Observer) -> Result<T> + Send + 'static,
    ) -> PyResult<T> {
        match values < BRIEF {
            true => py.detach(|| job(&Runtime::serial(Kernel::detect()), &())).map_err(raise),
            false => self.run(py, job),
        }
    }

    fn show(&self, py: Python<'_>, watch: &Watch) -> PyResult<()> {
        let latest = watch.latest.lock().unwrap_or_else(PoisonError::into_inner).take();
        let Some((bar, progress)) = self.1.as_ref().zip(latest) else { return Ok(()) };
        bar.call1(py, (progress.unit, progress.done, progress.total)).map(drop)
    }
}
