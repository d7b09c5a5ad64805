//! Signals on Unix.
#![allow(unsafe_code)]

use std::sync::Arc;
use std::sync::atomic::AtomicUsize;
use std::{io, mem, ptr, thread};

use libc::{SIGHUP, SIGINT, SIGTERM, c_int};
use signal_hook::iterator::Signals;

pub fn listen(listener: thread::Builder, received: &Arc<AtomicUsize>) -> io::Result<()> {
    // Past `ulimit -f` a write then fails as on a full disk, and its half-written file is removed.
    // SAFETY: ignoring a signal involves no pointer and no handler.
    unsafe { libc::signal(libc::SIGXFSZ, libc::SIG_IGN) };
    let mut signals = Signals::new([0; 0])?;
    let handle = signals.handle();
    listener.spawn(move || {
        signals.forever().next();
        super::end_when_safe(|| signals.pending().count() > 0);
    })?;
    for signal in [SIGINT, SIGTERM, SIGHUP].into_iter().filter(|&signal| !is_ignored(signal)) {
        // Actions run in this order, so the listener wakes to find the signal noted.
        signal_hook::flag::register_usize(signal, Arc::clone(received), signal as usize)?;
        handle.add_signal(signal)?;
    }
    Ok(())
}

/// `nohup` ignores a hang-up, and a script ignores Ctrl-C for what it runs in the background.
fn is_ignored(signal: c_int) -> bool {
    // SAFETY: all zeros are a valid `sigaction`, and with no new action the call only fills it in.
    unsafe {
        let mut action: libc::sigaction = mem::zeroed();
        libc::sigaction(signal, ptr::null(), &mut action) == 0
            && action.sa_sigaction == libc::SIG_IGN
    }
}

pub fn end_by(signal: c_int) -> ! {
    // SAFETY: restoring the default action involves no pointer and no handler.
    unsafe { libc::signal(signal, libc::SIG_DFL) };
    signal_hook::low_level::raise(signal).ok();
    // The first process of a container cannot be ended so, and gives the status that a shell would.
    signal_hook::low_level::exit(128 + signal)
}
