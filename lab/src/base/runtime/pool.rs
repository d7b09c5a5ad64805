//! Threads for the phases of a training step.
//!
//! A phase lasts tens of microseconds, which is about what waking a sleeping thread costs, so
//! workers spin for a while before they park. Worker `n` takes job `n`, which keeps its weights in
//! its own cache. The caller takes any job that is still unclaimed when it finishes its own, so a
//! worker that is descheduled, or lost in a `fork`, delays nothing.
#![allow(unsafe_code)]

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::{AtomicBool, AtomicPtr, AtomicU8, Ordering};
use std::sync::{Arc, Mutex};
use std::thread::{self, JoinHandle};

use crate::base::memory::has_room_for_a_thread;

/// Looks at the mailbox before a worker starts yielding its core, and before it parks.
const SPINS: u32 = 4_000;
const YIELDS: u32 = 400;

const IDLE: u8 = 0;
const OFFERED: u8 = 1;
const RUNNING: u8 = 2;
const CLOSED: u8 = 3;

type Job<'a> = &'a (dyn Fn(usize) + Sync);

/// On a cache line of its own, so that spinning on it disturbs no other worker.
#[derive(Default)]
#[repr(align(128))]
struct Mailbox {
    state: AtomicU8,
    job: AtomicPtr<()>,
    panicked: AtomicBool,
}

impl Mailbox {
    fn claim(&self) -> bool {
        self.state.compare_exchange(OFFERED, RUNNING, Ordering::Acquire, Ordering::Relaxed).is_ok()
    }

    fn perform(&self, job: Job<'_>, index: usize) {
        if catch_unwind(AssertUnwindSafe(|| job(index))).is_err() {
            self.panicked.store(true, Ordering::Relaxed);
        }
        self.state.store(IDLE, Ordering::Release);
    }

    fn serve(&self, index: usize) {
        let mut looks = 0;
        loop {
            match self.state.load(Ordering::Relaxed) {
                CLOSED => return,
                OFFERED if self.claim() => {
                    // SAFETY: `run` stored a pointer to its job before offering it, and does not
                    // return or unwind until this mailbox is idle again, so the job outlives this use.
                    let job = unsafe { *self.job.load(Ordering::Relaxed).cast::<Job<'_>>() };
                    self.perform(job, index);
                    looks = 0;
                }
                _ if looks >= SPINS + YIELDS => {
                    thread::park();
                    looks = 0;
                }
                _ => pause(&mut looks),
            }
        }
    }
}

fn pause(looks: &mut u32) {
    if *looks < SPINS {
        std::hint::spin_loop()
    } else {
        thread::yield_now()
    }
    *looks = looks.saturating_add(1);
}

struct Worker {
    mailbox: Arc<Mailbox>,
    thread: JoinHandle<()>,
}

pub(super) struct Pool {
    threads: usize,
    /// Locked for the length of a run.
    workers: Mutex<Vec<Worker>>,
    /// Whether the system has refused a thread. Asking again at every phase would cost more than it.
    was_refused: AtomicBool,
    /// The process that the workers live in.
    process: u32,
}

impl Pool {
    pub(super) fn new(threads: usize) -> Self {
        Self {
            threads,
            workers: Mutex::new(Vec::new()),
            was_refused: AtomicBool::new(false),
            process: if threads > 1 { std::process::id() } else { 0 },
        }
    }
}

impl nrbm_core::Threads for Pool {
    fn count(&self) -> usize {
        self.threads
    }

    fn run(&self, jobs: usize, job: Job<'_>) {
        // A second caller at the same moment does its own work.
        let Ok(mut workers) = self.workers.try_lock() else { return (0..jobs).for_each(job) };
        while workers.len() + 1 < jobs.min(self.threads)
            && !self.was_refused.load(Ordering::Relaxed)
        {
            let (mailbox, index) = (Arc::new(Mailbox::default()), workers.len() + 1);
            let served = Arc::clone(&mailbox);
            let spawn = || thread::Builder::new().spawn(move || served.serve(index)).ok();
            match has_room_for_a_thread().then(spawn).flatten() {
                Some(thread) => workers.push(Worker { mailbox, thread }),
                None => self.was_refused.store(true, Ordering::Relaxed),
            }
        }
        let helpers = &workers[..workers.len().min(jobs.saturating_sub(1))];
        for Worker { mailbox, thread } in helpers {
            mailbox.job.store((&raw const job).cast_mut().cast(), Ordering::Relaxed);
            mailbox.state.store(OFFERED, Ordering::Release);
            thread.thread().unpark();
        }
        let own = catch_unwind(AssertUnwindSafe(|| {
            (0..jobs.min(1)).chain(helpers.len() + 1..jobs).for_each(job)
        }));
        for (index, Worker { mailbox, .. }) in helpers.iter().enumerate() {
            if mailbox.claim() {
                mailbox.perform(job, index + 1);
            }
        }
        let mut failed = false;
        for Worker { mailbox, .. } in helpers {
            let mut looks = 0;
            while mailbox.state.load(Ordering::Acquire) != IDLE {
                pause(&mut looks);
            }
            failed |= mailbox.panicked.swap(false, Ordering::Relaxed);
        }
        drop(workers);
        own.unwrap_or_else(|panic| std::panic::resume_unwind(panic));
        assert!(!failed, "a worker thread panicked");
    }
}

impl Drop for Pool {
    fn drop(&mut self) {
        let workers = std::mem::take(
            self.workers.get_mut().unwrap_or_else(std::sync::PoisonError::into_inner),
        );
        if !workers.is_empty() && self.process != std::process::id() {
            // After a fork the threads do not exist here, and joining them would never end.
            return std::mem::forget(workers);
        }
        for Worker { mailbox, thread } in workers {
            mailbox.state.store(CLOSED, Ordering::Relaxed);
            thread.thread().unpark();
            // A worker catches its jobs' panics, so there is no failure to report.
            thread.join().ok();
        }
    }
}
