//! Repeating a job, and summing up its times.

use std::time::{Duration, Instant};

use nrbm::Result;

/// A job is run this often, unless it is slow.
pub const RUNS: usize = 3;
const SLOW: Duration = Duration::from_secs(10);

/// The seconds that each of one or more runs took.
pub struct Times(Vec<f64>);

impl Times {
    pub fn new(mut seconds: Vec<f64>) -> Option<Self> {
        seconds.sort_by(f64::total_cmp);
        (!seconds.is_empty()).then_some(Self(seconds))
    }

    pub fn of(runs: usize, mut job: impl FnMut(usize) -> Result<()>) -> Result<Self> {
        let (began, mut seconds) = (Instant::now(), Vec::with_capacity(runs));
        while seconds.is_empty() || seconds.len() < runs && began.elapsed() < SLOW {
            let start = Instant::now();
            job(seconds.len())?;
            seconds.push(start.elapsed().as_secs_f64());
        }
        seconds.sort_by(f64::total_cmp);
        Ok(Self(seconds))
    }

    pub fn best(&self) -> f64 {
        self.0[0]
    }

    pub fn percentile(&self, percent: usize) -> f64 {
        self.0[(self.0.len() - 1) * percent / 100]
    }

    /// How much longer the slowest run was than the best, as a share of that. One run has none.
    pub fn spread(&self) -> Option<f64> {
        (self.0.len() > 1).then(|| self.percentile(100) / self.best() - 1.0)
    }
}

/// A spread, for a sentence.
pub fn described(spread: Option<f64>) -> String {
    let slowest =
        |spread: f64| format!("the best run; the slowest took {:.0}% longer", 100.0 * spread);
    spread.map_or("one run".to_owned(), slowest)
}

/// A spread, for a table's column of that name.
pub fn shown(spread: Option<f64>) -> String {
    spread.map_or("one run".to_owned(), |spread| format!("+{:.0}%", 100.0 * spread))
}
