//! Setting a run beside an earlier one.

use std::path::Path;

use nrbm::{Error, Result};
use serde::Deserialize;

use super::jobs::Job;

/// What an earlier `nrbm bench --json` printed.
#[derive(Deserialize)]
pub struct Baseline {
    pub version: String,
    pub commit: String,
    pub cpu: String,
    /// The settings of training that were given.
    pub settings: Vec<String>,
    jobs: Vec<Job>,
}

impl Baseline {
    pub fn read(path: &Path) -> Result<Self> {
        serde_json::from_str(&nrbm::read::text(path)?).map_err(|error| {
            Error::input(format!(
                "this is not the output of `nrbm bench --json` from 0.2.0 on: {error}"
            ))
            .in_file(path.display())
        })
    }

    /// Gives each job its ratio to the same work there. The kernel and threads must agree too, unless
    /// each run had only one choice of them, as when two servers are compared.
    pub fn compare(&self, jobs: &mut [Job]) {
        let setting = |job: &Job| (job.kernel.clone(), job.threads);
        let has_one = |jobs: &[Job]| jobs.iter().all(|job| setting(job) == setting(&jobs[0]));
        let are_single = has_one(jobs) && has_one(&self.jobs);
        for job in jobs {
            let is_same = |old: &&Job| {
                (&old.job, &old.data, old.rows) == (&job.job, &job.data, job.rows)
                    && (are_single || setting(old) == setting(job))
            };
            job.speed_ratio = self.jobs.iter().find(is_same).map(|old| old.seconds / job.seconds);
        }
    }
}
