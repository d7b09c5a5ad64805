//! Watching a job: its progress bar, and saving its model whether or not a signal stops it.

use std::path::Path;
use std::sync::{Mutex, Once, PoisonError};

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle, WeakProgressBar};
use nrbm::fit::{Fit, Progress};
use nrbm::write::Output;
use nrbm::{Destination, Model, Observer, Result};

use crate::output;
use crate::signals::{self, Stake};

static LATEST_BAR: Mutex<Option<WeakProgressBar>> = Mutex::new(None);

/// Takes any bar off the screen, for a process that ends in the middle of a job.
pub fn clear_screen() {
    let latest = LATEST_BAR.lock().unwrap_or_else(PoisonError::into_inner).take();
    latest.and_then(|bar| bar.upgrade()).inspect(|bar| bar.finish_and_clear());
}

/// Shows a job's progress on a terminal.
pub struct Watch(ProgressBar);

impl Watch {
    pub fn new() -> Self {
        let style =
            ProgressStyle::with_template("{bar:30} {pos}/{len} {prefix}, {eta} left  {msg}")
                .unwrap_or_else(|_| ProgressStyle::default_bar());
        let bar = ProgressBar::no_length().with_style(style).with_finish(ProgressFinish::AndClear);
        *LATEST_BAR.lock().unwrap_or_else(PoisonError::into_inner) = Some(bar.downgrade());
        Self(bar)
    }
}

impl Observer for Watch {
    fn progress(&self, progress: Progress) {
        self.0.set_length(progress.total as u64);
        self.0.set_prefix(progress.unit);
        if let Some((name, value)) = progress.measure {
            self.0.set_message(format!("{} {value:.4}", name.replace('_', " ")));
        }
        self.0.set_position(progress.done as u64);
    }
}

/// Watches a fit whose model is to be saved. Once it is learning, a signal asks it to stop.
pub struct Saver<'a> {
    watch: Watch,
    path: &'a Path,
    destination: Mutex<Destination>,
    stake: Stake,
    /// The epochs between checkpoints.
    every: Option<usize>,
    went_beside: Once,
}

impl<'a> Saver<'a> {
    /// For a fit that cannot be resumed.
    pub fn new(path: &'a Path) -> Self {
        Self { stake: Stake::Little, ..Self::resumable(path, None, None) }
    }

    /// For a fit that can, which may come from an earlier model and be saved every so many epochs.
    pub fn resumable(path: &'a Path, earlier: Option<&Model>, every: Option<usize>) -> Self {
        Self {
            watch: Watch::new(),
            path,
            destination: Destination::new(path, earlier).into(),
            stake: Stake::Checkpoint,
            every,
            went_beside: Once::new(),
        }
    }

    /// Saves the model. If the fit was interrupted, the result is an error that says where.
    pub fn save(self, fit: &Fit) -> Result<()> {
        let mut destination = self.destination.into_inner().unwrap_or_else(PoisonError::into_inner);
        saving(self.path, || destination.save(fit))
    }
}

impl Observer for Saver<'_> {
    fn progress(&self, progress: Progress) {
        self.watch.progress(progress);
    }

    fn learning(&self) {
        signals::set_stake(self.stake);
    }

    fn should_stop(&self) -> bool {
        signals::are_waiting()
    }

    fn wants_checkpoint(&self, epoch: usize) -> bool {
        self.every.is_some_and(|every| epoch.is_multiple_of(every))
    }

    fn checkpoint(&self, model: &Model) -> Result<()> {
        let mut destination = self.destination.lock().unwrap_or_else(PoisonError::into_inner);
        signals::set_stake(stake_of_saving(self.path));
        let saved = destination.checkpoint(model);
        signals::set_stake(self.stake);
        let saved = saved?;
        if saved != self.path {
            let (saved, kept) = (saved.display(), self.path.display());
            let note = format!("checkpoints go to {saved}, and {kept} stays until the end");
            self.went_beside.call_once(|| self.watch.0.suspend(|| output::tell(note)));
        }
        Ok(())
    }
}

/// Saves a finished model.
pub fn save(model: &Model, file: &Output) -> Result<()> {
    saving(file.path().unwrap_or(Path::new("")), || file.save(model.bytes()))
}

fn saving(path: &Path, save: impl FnOnce() -> Result<()>) -> Result<()> {
    signals::set_stake(stake_of_saving(path));
    let saved = save();
    signals::release();
    saved
}

/// A signal waits for a disk, but a pipe may never be read.
fn stake_of_saving(path: &Path) -> Stake {
    if path.is_file() || !path.exists() { Stake::Saving } else { Stake::Little }
}
