//! `nrbm bench`.

mod applying;
mod baseline;
mod jobs;
mod synthetic;
mod training;

use std::path::{Path, PathBuf};

use nrbm::base::Backend;
use nrbm::core::Kernel;
use nrbm::{Dataset, Error, Model, ModelKind, Result, Runtime};
use serde_json::{Value, json};

use crate::flags::{DataFlags, LearningFlags, MachineFlags};
use crate::output;
use baseline::Baseline;
use jobs::{Job, Timer, all_of};

const SYNTHETIC_HIDDEN: usize = 500;

/// Time reading, training, predicting and explaining on this machine
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  nrbm bench
  nrbm bench patients.csv --label outcome --sweep
  nrbm bench risk.nrbm patients.csv --json > before.json
  nrbm bench risk.nrbm patients.csv --baseline before.json

Given data, it times reading it and training an NRBM, and with labels a ClassRBM too, which it then
loads, predicts with and explains. Given a model, it times that. Each time is the best of at least
three runs, unless they are slow; for one row it is the median. `slowest` is the slowest run in a
hundred, and the peak is of the whole process's resident memory, on Linux.")]
pub struct Bench {
    /// A model, or the rows to train on [default: 20,000 synthetic pictures of 784 pixels, with 500 hidden units, and a synthetic table]
    #[arg(value_name = "MODEL|DATA")]
    first: Option<PathBuf>,
    /// The rows to apply the model to [default: synthetic rows]
    data: Option<PathBuf>,
    /// The percentage of synthetic pixels that are not zero
    #[arg(long, value_name = "PERCENT", default_value_t = 19, value_parser = clap::value_parser!(u8).range(1..=100), conflicts_with = "first")]
    density: u8,
    /// Time every kernel that this CPU has, at 1, 2, 4, ... threads, up to --threads
    #[arg(long, conflicts_with = "kernel")]
    sweep: bool,
    /// Give each job's speed as a ratio to an earlier run's --json
    #[arg(long, value_name = "FILE")]
    baseline: Option<PathBuf>,
    /// Print JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    flags: DataFlags,
    #[command(flatten)]
    learning: LearningFlags,
    #[command(flatten)]
    machine: MachineFlags,
}

impl Bench {
    pub fn run(self) -> Result<()> {
        let (chosen, mut jobs) = (self.machine.runtime()?, Vec::new());
        let baseline = self.baseline.as_deref().map(Baseline::read).transpose()?;
        let settings = self.learning.words();
        if baseline.as_ref().is_some_and(|own| own.settings != settings) {
            return Err(Error::usage(
                "the baseline had other settings of training; give the same ones",
            ));
        }
        let figures = match self.first.as_deref() {
            Some(model) if self.data.is_some() || Model::is_model_file(model) => {
                self.apply(model, &chosen, &mut jobs)?
            }
            data => self.train(data, &chosen, &mut jobs)?,
        };
        baseline.iter().for_each(|own| own.compare(&mut jobs));
        if baseline.is_some() && jobs.iter().any(|job| job.speed_ratio.is_none()) {
            output::tell(
                "warning: a job with no ratio is not in the baseline, on the same data, kernel and threads",
            );
        }
        if !self.json {
            output::say(format_args!("nrbm {}, {}\nCPU {}", nrbm_commit::RELEASE, build(), cpu()))?;
            if let Some(Baseline { version, commit, cpu, .. }) = &baseline {
                output::say(format_args!("baseline: nrbm {version} ({commit}), CPU {cpu}"))?;
            }
            return output::say(format_args!("\n{}", jobs::table(&jobs, baseline.is_some())));
        }
        let mut all = json!({
            "version": env!("CARGO_PKG_VERSION"),
            "commit": nrbm_commit::COMMIT,
            "build": build(),
            "cpu": cpu(),
            "kernel": chosen.kernel().name(),
            "threads": chosen.threads(),
            "settings": settings,
            "peak_memory_bytes": jobs.iter().filter_map(|job| job.peak_memory_bytes).max(),
            "jobs": jobs,
        });
        figures.as_object().into_iter().flatten().for_each(|(key, value)| all[key] = value.clone());
        output::json(&all)
    }

    /// Runs `work` on the chosen runtime, or on each of a sweep. Returns the chosen one's figures.
    fn on_each(
        &self,
        chosen: &Runtime,
        jobs: &mut Vec<Job>,
        work: impl Fn(&mut Timer<'_>) -> Result<Value>,
    ) -> Result<Value> {
        if !self.sweep {
            return work(&mut Timer { runtime: chosen, jobs });
        }
        let (most, mut figures) = (chosen.threads(), Value::Null);
        for kernel in Kernel::available() {
            for threads in (0..).map(|power| 1 << power).take_while(|&own| own < most).chain([most])
            {
                output::tell(format_args!("timing {} on {threads} thread(s)", kernel.name()));
                let own = work(&mut Timer {
                    runtime: &Runtime::new(kernel, chosen.backend(), threads)?,
                    jobs,
                })?;
                figures = if kernel.name() == chosen.kernel().name() { own } else { figures };
            }
        }
        Ok(figures)
    }

    /// Reads a file, and times that too unless it is a pipe, which can be read only once.
    fn read(&self, path: &Path, model: Option<&Model>, timer: &mut Timer<'_>) -> Result<Dataset> {
        let mut options = self.flags.read.options();
        options.threads = timer.runtime.threads();
        let (options, roles) =
            (model.map_or(options.clone(), |own| own.read_options(&options)), self.flags.roles()?);
        let open = || Dataset::open(path, &options, &roles);
        if !(path.is_file() || path.is_dir()) {
            return open();
        }
        let (name, rows) = open().map(|data| (data.name().to_owned(), data.rows()))?;
        timer.time("read", (&name, rows), |_| open().map(drop)).and_then(|_| open())
    }

    fn apply(&self, path: &Path, runtime: &Runtime, jobs: &mut Vec<Job>) -> Result<Value> {
        if !self.learning.words().is_empty() {
            return Err(Error::usage(
                "a saved model is timed as it is; leave out the settings of training",
            ));
        }
        let model = super::rows::load_model(path, self.data.as_deref().unwrap_or(path))?;
        let read = |path| self.read(path, Some(&model), &mut Timer { runtime, jobs });
        let data = self.data.as_deref().map(read).transpose()?;
        self.on_each(runtime, jobs, |timer| applying::time(&model, data.as_ref(), timer))
    }

    fn train(&self, path: Option<&Path>, runtime: &Runtime, jobs: &mut Vec<Job>) -> Result<Value> {
        let (settings, timer) = (self.learning.settings()?, &mut Timer { runtime, jobs });
        let mut recipes = settings.for_kinds(&[ModelKind::Nrbm, ModelKind::ClassRbm])?;
        let (data, table) = if let Some(path) = path {
            (self.read(path, None, timer)?, None)
        } else {
            let csv = synthetic::csv();
            let table = synthetic::table(&csv)?;
            timer.time("read", all_of(&table), |_| synthetic::table(&csv).map(drop))?;
            recipes[0].hidden = recipes[0].hidden.or(Some(SYNTHETIC_HIDDEN));
            recipes[1] = nrbm::Recipe::new(ModelKind::ClassRbm);
            (synthetic::pictures(self.density)?, Some(table))
        };
        let labelled = table.as_ref().or(data.labels().map(|_| &data));
        if labelled.is_none() {
            output::tell("note: with --label or --labels, a classifier is timed too");
        }
        // The other back ends choose their own instructions, so a sweep leaves them out.
        let only = self.machine.gemm.or(self.sweep.then_some(Backend::Builtin));
        let is_timed =
            |backend: &Backend| only.map_or(backend.is_available(), |only| only == *backend);
        let backends = Vec::from_iter(Backend::ALL.iter().copied().filter(is_timed));
        self.on_each(runtime, jobs, |timer| {
            let classifier =
                labelled.map(|data| training::classifier(data, &recipes[1], timer)).transpose()?;
            let mut figures = match data.roles().row_weights {
                None => training::parts(&data, &recipes[0], &backends, timer)?,
                Some(_) => json!({}),
            };
            figures["classrbm"] = classifier.into();
            Ok(figures)
        })
    }
}

fn cpu() -> String {
    #[cfg(target_arch = "x86_64")]
    if let Some(brand) = raw_cpuid::CpuId::new().get_processor_brand_string() {
        return brand.as_str().to_owned();
    }
    std::env::consts::ARCH.to_owned()
}

fn build() -> String {
    let profile = if cfg!(debug_assertions) { "debug" } else { "release" };
    let linking = if cfg!(target_feature = "crt-static") { ", static" } else { "" };
    let backends = Backend::ALL.iter().filter(|own| own.is_available()).map(|own| own.name());
    let (arch, os) = (std::env::consts::ARCH, std::env::consts::OS);
    format!(
        "{profile} build for {arch} {os}{linking}, with {}",
        Vec::from_iter(backends).join(", ")
    )
}
