//! Ctrl-C and Ctrl-Break on Windows.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, mpsc};
use std::{io, thread};

const SIGINT: usize = 2;

pub fn listen(listener: thread::Builder, received: &Arc<AtomicUsize>) -> io::Result<()> {
    let (received, (sender, signals)) = (Arc::clone(received), mpsc::channel());
    listener.spawn(move || {
        if signals.recv().is_ok() {
            super::end_when_safe(|| signals.try_recv().is_ok());
        }
    })?;
    let handler = move || {
        received.store(SIGINT, Ordering::SeqCst);
        sender.send(()).ok();
    };
    ctrlc::set_handler(handler).map_err(io::Error::other)
}

pub fn end_by(signal: i32) -> ! {
    std::process::exit(128 + signal)
}
