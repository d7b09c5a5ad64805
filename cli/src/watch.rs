//! The progress bar, and Ctrl-C.

use std::path::Path;
use std::sync::Once;
use std::sync::atomic::{AtomicBool, Ordering};

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use nrbm::{Model, Observer, Progress, Result};

static STOP: AtomicBool = AtomicBool::new(false);
/// Whether a job is there to notice `STOP`. Otherwise a signal ends the process at once.
static WATCHED: AtomicBool = AtomicBool::new(false);

/// Shows a job's progress on a terminal, and asks it to stop on Ctrl-C or SIGTERM.
pub struct Watch<'a> {
    bar: ProgressBar,
    checkpoints: Option<(usize, &'a Path)>,
}

impl<'a> Watch<'a> {
    pub fn new() -> Self {
        static HANDLER: Once = Once::new();
        WATCHED.store(true, Ordering::Relaxed);
        HANDLER.call_once(|| {
            // Without a handler the signal keeps its usual meaning, which is no reason to fail.
            ctrlc::set_handler(|| {
                if STOP.swap(true, Ordering::Relaxed) || !WATCHED.load(Ordering::Relaxed) {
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
        WATCHED.store(false, Ordering::Relaxed);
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
