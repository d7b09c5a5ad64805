//! The progress bar, and Ctrl-C.

use std::io::{self, Write};
use std::path::Path;
use std::sync::Once;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use nrbm::{Error, ErrorKind, Model, Observer, Progress, Result};

static STOP: AtomicBool = AtomicBool::new(false);
/// The jobs that are there to notice `STOP`. Without one, a signal ends the process at once.
static WATCHERS: AtomicUsize = AtomicUsize::new(0);

/// Shows a job's progress on a terminal, and asks it to stop on Ctrl-C or SIGTERM.
pub struct Watch<'a> {
    bar: ProgressBar,
    checkpoints: Option<(usize, &'a Path)>,
}

impl<'a> Watch<'a> {
    pub fn new() -> Self {
        static HANDLER: Once = Once::new();
        WATCHERS.fetch_add(1, Ordering::Relaxed);
        HANDLER.call_once(|| {
            // Without a handler the signal keeps its usual meaning, which is no reason to fail.
            ctrlc::set_handler(|| {
                if STOP.swap(true, Ordering::Relaxed) || WATCHERS.load(Ordering::Relaxed) == 0 {
                    std::process::exit(130);
                }
            })
            .ok();
        });
        let style =
            ProgressStyle::with_template("{bar:30} {pos}/{len} {prefix}, {eta} left  {msg}")
                .unwrap_or_else(|_| ProgressStyle::default_bar());
        Self {
            bar: ProgressBar::no_length().with_style(style).with_finish(ProgressFinish::AndClear),
            checkpoints: None,
        }
    }

    /// Also saves the model to `path` after every so many epochs.
    pub fn saving(mut self, every: Option<usize>, path: &'a Path) -> Self {
        self.checkpoints = every.map(|every| (every, path));
        self
    }

    /// Takes the bar off the screen, so that results can be printed.
    pub fn clear(&self) {
        self.bar.finish_and_clear();
    }
}

impl Drop for Watch<'_> {
    fn drop(&mut self) {
        WATCHERS.fetch_sub(1, Ordering::Relaxed);
    }
}

impl Observer for Watch<'_> {
    fn progress(&self, progress: Progress) {
        self.bar.set_length(progress.total as u64);
        self.bar.set_prefix(progress.unit);
        if let Some((name, value)) = progress.measure {
            self.bar.set_message(format!("{} {value:.4}", name.replace('_', " ")));
        }
        self.bar.set_position(progress.done as u64);
    }

    fn should_stop(&self) -> bool {
        STOP.load(Ordering::Relaxed)
    }

    fn wants_checkpoint(&self, epoch: usize) -> bool {
        self.checkpoints.is_some_and(|(every, _)| epoch.is_multiple_of(every))
    }

    fn checkpoint(&self, model: &Model) -> Result<()> {
        self.checkpoints.map_or(Ok(()), |(_, path)| model.save(path))
    }
}

/// Runs `fill`, whose writes fail after a signal, so that a half-written file is cleaned up.
pub fn stoppably(
    out: &mut dyn Write,
    fill: impl FnOnce(&mut dyn Write) -> Result<()>,
) -> Result<()> {
    struct Stoppable<'a>(&'a mut dyn Write);

    impl Write for Stoppable<'_> {
        fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
            if STOP.load(Ordering::Relaxed) {
                Err(io::Error::other("stopped"))
            } else {
                self.0.write(bytes)
            }
        }

        fn flush(&mut self) -> io::Result<()> {
            self.0.flush()
        }
    }

    let watch = Watch::new();
    let filled = fill(&mut Stoppable(out));
    if watch.should_stop() {
        Err(Error::new(ErrorKind::Cancelled, "stopped before the end"))
    } else {
        filled
    }
}
