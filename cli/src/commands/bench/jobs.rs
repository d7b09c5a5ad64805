//! Repeating a job, and keeping its time and memory.

use std::time::{Duration, Instant};

use nrbm::base::figures::aligned;
use nrbm::{Dataset, Result, Runtime};
use serde::{Deserialize, Serialize};

/// A job is run this often, and for at least `LEAST`, unless it passes `MOST`.
pub const RUNS: usize = 3;
const LEAST: Duration = Duration::from_millis(100);
const MOST: Duration = Duration::from_secs(5);
/// Each run's time is kept, so the quickest jobs stop here.
const MOST_RUNS: usize = 20_000;

/// One job's figures on one kernel and count of threads.
#[derive(Clone, Serialize, Deserialize)]
pub struct Job {
    pub job: String,
    /// The data's own name, without its folders.
    pub data: String,
    /// The rows of one run, or 0.
    pub rows: usize,
    pub kernel: String,
    pub threads: usize,
    /// Of the best run, or for a single row, of the median one.
    pub seconds: f64,
    /// How much longer the slowest run in a hundred took, as a share of that. One run has none.
    pub spread: Option<f64>,
    /// The most that the process held while it ran, where the system says.
    pub peak_memory_bytes: Option<u64>,
    /// How many times as fast as in an earlier run.
    #[serde(default)]
    pub speed_ratio: Option<f64>,
}

/// Times jobs on one runtime, and adds them to a list.
pub struct Timer<'a> {
    pub runtime: &'a Runtime,
    pub jobs: &'a mut Vec<Job>,
}

impl Timer<'_> {
    /// Times a job on so many rows of some data. `work` is given the number of the run.
    pub fn time(
        &mut self,
        name: &str,
        (data, rows): (&str, usize),
        mut work: impl FnMut(usize) -> Result<()>,
    ) -> Result<Job> {
        self.collect(name, (data, rows), || {
            let (began, mut seconds) = (Instant::now(), Vec::new());
            let is_enough = |runs| {
                runs >= RUNS && began.elapsed() > LEAST
                    || runs == MOST_RUNS
                    || began.elapsed() > MOST
            };
            while !is_enough(seconds.len()) {
                let start = Instant::now();
                work(seconds.len())?;
                seconds.push(start.elapsed().as_secs_f64());
            }
            Ok(seconds)
        })
    }

    /// Adds a job whose `runs` time themselves. There must be at least one.
    pub fn collect(
        &mut self,
        name: &str,
        (data, rows): (&str, usize),
        runs: impl FnOnce() -> Result<Vec<f64>>,
    ) -> Result<Job> {
        // Linux then counts the peak from here on.
        std::fs::write("/proc/self/clear_refs", "5").ok();
        let mut all = runs()?;
        all.sort_by(f64::total_cmp);
        // Single rows differ, so the best of them would only be the easiest.
        let seconds = all[if rows == 1 { all.len() / 2 } else { 0 }];
        let job = Job {
            job: name.to_owned(),
            data: nrbm::base::file_name(data).to_owned(),
            rows,
            kernel: self.runtime.kernel().name().to_owned(),
            threads: self.runtime.threads(),
            seconds,
            spread: (all.len() > 1).then(|| all[all.len() * 99 / 100] / seconds - 1.0),
            peak_memory_bytes: peak_memory(),
            speed_ratio: None,
        };
        self.jobs.push(job.clone());
        Ok(job)
    }
}

/// The name and rows of a job on all of some data.
pub fn all_of(data: &Dataset) -> (&str, usize) {
    (data.name(), data.rows())
}

fn peak_memory() -> Option<u64> {
    let status = std::fs::read_to_string("/proc/self/status").ok()?;
    let kibibytes = status.split_once("VmHWM:")?.1.split_whitespace().next()?;
    Some(1024 * kibibytes.parse::<u64>().ok()?)
}

impl Job {
    pub fn rows_per_second(&self) -> f64 {
        self.rows as f64 / self.seconds
    }
}

fn duration(seconds: f64) -> String {
    let units = [(1.0, "s"), (1e-3, "ms"), (1e-6, "us")];
    let (size, unit) = units.into_iter().find(|unit| seconds >= unit.0).unwrap_or(units[2]);
    format!("{:.2} {unit}", seconds / size)
}

/// The jobs as a table.
pub fn table(jobs: &[Job], has_baseline: bool) -> String {
    let header = [
        "job",
        "data",
        "kernel",
        "threads",
        "time",
        "slowest",
        "rows/s",
        "peak memory",
        "speed, to baseline",
    ];
    let or_dash = |cell: Option<String>| cell.unwrap_or_else(|| "-".to_owned());
    let line = |job: &Job| {
        vec![
            job.job.clone(),
            job.data.clone(),
            job.kernel.clone(),
            job.threads.to_string(),
            duration(job.seconds),
            or_dash(job.spread.map(|spread| format!("{:.0}% longer", 100.0 * spread))),
            or_dash((job.rows > 0).then(|| format!("{:.0}", job.rows_per_second()))),
            or_dash(job.peak_memory_bytes.map(|bytes| format!("{:.0} MB", bytes as f64 / 1e6))),
            or_dash(job.speed_ratio.map(|ratio| format!("{ratio:.2}x"))),
        ]
    };
    let mut lines = Vec::from_iter(
        [header.map(str::to_owned).to_vec()].into_iter().chain(jobs.iter().map(line)),
    );
    lines.iter_mut().for_each(|line| line.truncate(header.len() - usize::from(!has_baseline)));
    aligned(&lines)
}
