//! `nrbm bench`.

mod applying;
mod synthetic;
mod times;
mod training;

use std::path::{Path, PathBuf};

use nrbm::base::Backend;
use nrbm::base::figures::aligned;
use nrbm::{Error, Model, ModelKind, Result, Runtime};
use serde_json::{Value, json};

use crate::flags::{DataFlags, LearningFlags, MachineFlags};
use crate::output;
use applying::Speed;
use training::{ClassifierTiming, Timing};

const SYNTHETIC_HIDDEN: usize = 500;

/// Time training on this machine, or a saved model
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  nrbm bench
  nrbm bench train-images-idx3-ubyte.gz --hidden 500 --threads 1
  nrbm bench risk.nrbm patients.csv

Without a model, it times an NRBM's epoch and transform with each back end, and a ClassRBM's fit.
Each figure is the best of three runs, and leaves out reading the file. The spread is how much
longer the slowest run took.")]
pub struct Bench {
    /// A model, or the rows to train on [default: 20,000 synthetic rows of 784 pixels, with 500 hidden units]
    #[arg(value_name = "MODEL|DATA")]
    first: Option<PathBuf>,
    /// The rows to apply the model to [default: synthetic rows]
    data: Option<PathBuf>,
    /// The percentage of synthetic pixels that are not zero
    #[arg(long, value_name = "PERCENT", default_value_t = 19, value_parser = clap::value_parser!(u8).range(1..=100), conflicts_with = "first")]
    density: u8,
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
        let runtime = self.machine.runtime()?;
        match self.first.as_deref() {
            Some(model) if self.data.is_some() || Model::is_model_file(model) => {
                self.apply(model, &runtime)
            }
            data => self.train(data, &runtime),
        }
    }

    fn apply(&self, path: &Path, runtime: &Runtime) -> Result<()> {
        if !self.learning.is_empty() {
            return Err(Error::usage(
                "a saved model is timed as it is; leave out the settings of training",
            ));
        }
        let model = super::rows::load_model(path, self.data.as_deref().unwrap_or(path))?;
        let open = |path| self.flags.feed(Some(&model), path, None, runtime);
        let feed = self.data.as_deref().map(open).transpose()?;
        let data = feed.as_ref().map(|feed| feed.sample());
        let speed = Speed::new(&model, data, runtime)?;
        if self.json {
            return print_json(runtime, json!(speed));
        }
        output::say(format_args!("{}\n", machine(runtime)))?;
        output::say(aligned(&speed.lines(data)))
    }

    fn train(&self, path: Option<&Path>, chosen: &Runtime) -> Result<()> {
        let mut recipe = self.learning.settings()?.for_kind(ModelKind::Nrbm)?;
        recipe.epochs = recipe.epochs.or(Some(times::RUNS));
        recipe.hidden = recipe.hidden.or(path.is_none().then_some(SYNTHETIC_HIDDEN));
        let data =
            path.map_or_else(|| synthetic::pictures(self.density), |path| self.flags.open(path))?;

        let (mut timings, mut shape) = (Vec::new(), (0, 0));
        for &backend in Backend::ALL.iter().filter(|&&backend| {
            self.machine.gemm.map_or(backend.is_available(), |only| only == backend)
        }) {
            let runtime = Runtime::new(chosen.kernel(), backend, chosen.threads())?;
            let (timing, model) = Timing::new(&data, &recipe, &runtime)?;
            shape = (model.pipeline().encoder().inputs(), model.pipeline().features());
            timings.push(timing);
        }
        let classifier = match self.flags.has_labels() && data.table().is_some() {
            true => ClassifierTiming::new(&data, chosen)?,
            false => ClassifierTiming::new(&synthetic::table()?, chosen)?,
        };

        let (rows, (inputs, hidden)) = (data.rows(), shape);
        if self.json {
            let found = json!({"rows": rows, "inputs": inputs, "hidden": hidden, "backends": timings, "classrbm": classifier});
            return print_json(chosen, found);
        }
        output::say(format_args!(
            "{}; {}: {rows} rows, {inputs} inputs, {hidden} hidden units\n",
            machine(chosen),
            data.name()
        ))?;
        let mut lines = vec![Timing::HEADER.map(str::to_owned).to_vec()];
        lines.extend(timings.iter().map(|timing| timing.line(&timings[0])));
        output::say(aligned(&lines))?;
        for absent in Backend::ALL
            .iter()
            .filter(|backend| self.machine.gemm.is_none() && !backend.is_available())
        {
            output::say(format_args!(
                "{0} is not in this build; add `--features {0}`",
                absent.name()
            ))?;
        }
        output::say(format_args!("\n{classifier}"))
    }
}

fn cpu() -> String {
    #[cfg(target_arch = "x86_64")]
    if let Some(brand) = raw_cpuid::CpuId::new().get_processor_brand_string() {
        return brand.as_str().to_owned();
    }
    std::env::consts::ARCH.to_owned()
}

fn machine(runtime: &Runtime) -> String {
    format!("CPU {}\nkernel {}, threads {}", cpu(), runtime.kernel().name(), runtime.threads())
}

fn print_json(runtime: &Runtime, mut found: Value) -> Result<()> {
    let mut all =
        json!({"cpu": cpu(), "kernel": runtime.kernel().name(), "threads": runtime.threads()});
    if let (Some(all), Some(found)) = (all.as_object_mut(), found.as_object_mut()) {
        all.append(found);
    }
    output::json(&all)
}
