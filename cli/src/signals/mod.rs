//! Ending on a signal: at once, unless a model can first be saved.
//!
//! A thread of its own does the ending, so it does not matter what the job is doing or waiting for.

#[cfg_attr(unix, path = "unix.rs")]
#[cfg_attr(windows, path = "windows.rs")]
mod system;

use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::sync::{Arc, LazyLock, Mutex, MutexGuard, PoisonError, mpsc};
use std::thread;
use std::time::{Duration, Instant};

use nrbm::{Error, ErrorKind, Result};

/// The time that a job has to wind up, which leaves some of a second for ending the process.
const GRACE: Duration = Duration::from_millis(800);
/// `timeout`, service managers and closing terminals send signals in pairs. One that comes this
/// much later is a person's.
const INSISTENCE: Duration = Duration::from_secs(1);
/// How long to wait for a standard error that nobody is reading.
const LAST_WORDS: Duration = Duration::from_millis(100);
const POLL: Duration = Duration::from_millis(5);
/// These threads call little, and address space may be short.
const STACK_BYTES: usize = 128 << 10;
const STOPPED: &str = "stopped before the end";

/// The latest signal, or 0. The handler itself sets it, so it is known before anything that the
/// same Ctrl-C causes, such as the early end of a pipe.
static RECEIVED: LazyLock<Arc<AtomicUsize>> = LazyLock::new(Arc::default);
/// What is at stake, and since when.
static STAKE: Mutex<(Stake, Option<Instant>)> = Mutex::new((Stake::Nothing, None));
static HAS_SPOKEN: AtomicBool = AtomicBool::new(false);

/// What ending now would lose, and so how long a signal waits.
#[derive(Clone, Copy, PartialEq)]
pub enum Stake {
    /// It does not wait.
    Nothing,
    /// A fit that cannot be resumed, or words or a model on their way to a pipe: [`GRACE`].
    Little,
    /// A fit that can be resumed: until its step ends, unless the user insists.
    Checkpoint,
    /// A model on its way to disk: until it is there.
    Saving,
}

/// Takes over the signals that ask a process to end. If no thread can be had for that, they keep
/// their usual meaning, which is no reason to fail.
pub fn listen() {
    system::listen(thread::Builder::new().stack_size(STACK_BYTES), &RECEIVED).ok();
}

pub fn received() -> bool {
    RECEIVED.load(Ordering::SeqCst) != 0
}

/// Whether the job should wind up, because a signal is waiting for it.
pub fn are_waiting() -> bool {
    received() && stake().0 != Stake::Nothing
}

/// Fails after a signal, so that no result replaces a file: its input may have been cut short.
pub fn check() -> Result<()> {
    if received() { Err(Error::new(ErrorKind::Cancelled, STOPPED)) } else { Ok(()) }
}

/// Says what is at stake from now on. A job that had nothing to lose when the
/// signal came does not get to start on something.
pub fn set_stake(next: Stake) {
    let mut stake = stake();
    if stake.0 == Stake::Nothing && received() {
        drop(stake);
        loop {
            thread::park();
        }
    }
    if stake.0 != next {
        *stake = (next, Some(Instant::now()));
    }
}

/// After a save. If a signal is waiting, there is still time to say where the model went.
pub fn release() {
    let mut stake = stake();
    *stake = (if received() { Stake::Little } else { Stake::Nothing }, Some(Instant::now()));
}

/// Whether the caller is the first to explain why the process ends. One explanation is enough.
pub fn is_first_to_speak() -> bool {
    !HAS_SPOKEN.swap(true, Ordering::SeqCst)
}

/// If a signal has come, removes half-written files and ends the process by it. A shell stops its
/// loop or script only for a command that the signal ended.
pub fn obey() {
    if received() {
        nrbm::write::abandon();
        system::end_by(RECEIVED.load(Ordering::SeqCst) as i32)
    }
}

fn stake() -> MutexGuard<'static, (Stake, Option<Instant>)> {
    STAKE.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Runs on the listening thread after the first signal. `another` says whether one more has come.
fn end_when_safe(mut another: impl FnMut() -> bool) {
    let first = Instant::now();
    // The lock is kept from here on, so that the job cannot begin a save.
    let _kept = loop {
        let (insists, stake) = (another() && first.elapsed() > INSISTENCE, stake());
        let since = stake.1.map_or(first, |changed| changed.max(first));
        match stake.0 {
            Stake::Nothing => break stake,
            Stake::Little if since.elapsed() > GRACE => break stake,
            Stake::Checkpoint if insists => break stake,
            _ => drop(stake),
        }
        thread::sleep(POLL);
    };
    let (spoken, wait) = mpsc::channel::<()>();
    let speak = move || {
        crate::watch::clear_screen();
        if is_first_to_speak() {
            crate::output::tell(format_args!("error: {STOPPED}"));
        }
        drop(spoken);
    };
    thread::Builder::new().stack_size(STACK_BYTES).spawn(speak).ok();
    wait.recv_timeout(LAST_WORDS).ok();
    obey();
}
