//! `nrbm bench`.

use std::path::PathBuf;
use std::sync::Mutex;
use std::time::Instant;

use nrbm::read::Input;
use nrbm::{
    Backend, Dataset, Error, Matrix, Model, ModelKind, Observer, Progress, Recipe, Result, Roles,
    Runtime, Storage,
};
use serde::Serialize;

use crate::flags::{DataFlags, LearningFlags, MachineFlags};
use crate::output;

/// Each figure is the best of this many runs, unless `--epochs` says otherwise.
const RUNS: usize = 3;
const GENERATED_SHAPE: (usize, usize) = (20_000, 784);
const GENERATED_HIDDEN: usize = 500;

/// Time an NRBM's epoch and transform with each back end
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  nrbm bench
  nrbm bench train-images-idx3-ubyte.gz --hidden 500 --threads 1

Each figure is the best of three runs, and leaves out reading the file.")]
pub struct Bench {
    /// The rows to time [default: 20,000 synthetic rows of 784 pixels, with 500 hidden units]
    data: Option<PathBuf>,
    /// The percentage of synthetic pixels that are not zero
    #[arg(long, value_name = "PERCENT", default_value_t = 19, value_parser = clap::value_parser!(u8).range(1..=100), conflicts_with = "data")]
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

#[derive(Serialize)]
struct Timing {
    gemm: &'static str,
    epoch_seconds: f64,
    train_rows_per_second: f64,
    transform_seconds: f64,
    transform_rows_per_second: f64,
}

impl Bench {
    pub fn run(self) -> Result<()> {
        let (mut recipe, chosen) =
            (self.learning.recipe(ModelKind::Nrbm)?, self.machine.runtime()?);
        recipe.epochs = recipe.epochs.or(Some(RUNS));
        recipe.hidden = recipe.hidden.or(self.data.is_none().then_some(GENERATED_HIDDEN));
        let data = self
            .data
            .as_deref()
            .map_or_else(|| synthetic(self.density), |path| self.flags.open(path))?;
        let (mut timings, mut shape) = (Vec::new(), (0, 0));
        for &backend in Backend::ALL.iter().filter(|&&backend| {
            self.machine.gemm.map_or(backend.is_available(), |only| only == backend)
        }) {
            let (timing, model) =
                time(&data, &recipe, &Runtime::new(chosen.kernel(), backend, chosen.threads())?)?;
            shape = (model.pipeline().encoder().inputs(), model.pipeline().features());
            timings.push(timing);
        }
        let (kernel, threads, rows, (inputs, hidden)) =
            (chosen.kernel().name(), chosen.threads(), data.rows(), shape);
        if self.json {
            return output::json(
                &serde_json::json!({"kernel": kernel, "threads": threads, "rows": rows, "inputs": inputs, "hidden": hidden, "backends": timings}),
            );
        }
        output::say(format_args!(
            "kernel {kernel}, threads {threads}; {}: {rows} rows, {inputs} inputs, {hidden} hidden units\n",
            data.name()
        ))?;
        let mut lines = vec![
            ["back end", "epoch (s)", "train rows/s", "transform rows/s", "epoch, relative"]
                .map(str::to_owned)
                .to_vec(),
        ];
        lines.extend(timings.iter().map(|timing| {
            let Timing {
                gemm,
                epoch_seconds,
                train_rows_per_second: train,
                transform_rows_per_second: transform,
                ..
            } = timing;
            vec![
                (*gemm).to_owned(),
                format!("{epoch_seconds:.4}"),
                format!("{train:.0}"),
                format!("{transform:.0}"),
                format!("{:.2}", epoch_seconds / timings[0].epoch_seconds),
            ]
        }));
        let absent = Backend::ALL
            .iter()
            .filter(|backend| self.machine.gemm.is_none() && !backend.is_available());
        lines.extend(absent.map(|backend| {
            vec![
                backend.name().to_owned(),
                format!("not in this build; add `--features {}`", backend.name()),
            ]
        }));
        output::table(&lines)
    }
}

/// Notes when each epoch begins and ends.
#[derive(Default)]
struct Stopwatch(Mutex<Vec<Instant>>);

impl Observer for Stopwatch {
    fn progress(&self, _: Progress) {
        self.0.lock().unwrap_or_else(std::sync::PoisonError::into_inner).push(Instant::now());
    }
}

fn time(data: &Dataset, recipe: &Recipe, runtime: &Runtime) -> Result<(Timing, Model)> {
    let (stopwatch, rows) = (Stopwatch::default(), data.all_rows());
    let model = nrbm::fit(data, &rows, recipe, runtime, &stopwatch)?.finished()?;
    let marks = stopwatch.0.into_inner().unwrap_or_else(std::sync::PoisonError::into_inner);
    let epoch = marks
        .windows(2)
        .map(|marks| marks[1] - marks[0])
        .min()
        .ok_or_else(|| Error::usage("no epoch was run"))?
        .as_secs_f64();
    let mut transform = f64::INFINITY;
    for _ in 0..RUNS {
        let start = Instant::now();
        // In blocks, as `nrbm transform` does it, so that any number of rows fits in memory.
        model.transform_blocks(data, &rows, runtime, |features| {
            std::hint::black_box(features);
            Ok(())
        })?;
        transform = transform.min(start.elapsed().as_secs_f64());
    }
    let rate = |seconds: f64| rows.len() as f64 / seconds;
    let gemm = runtime.backend().name();
    Ok((
        Timing {
            gemm,
            epoch_seconds: epoch,
            train_rows_per_second: rate(epoch),
            transform_seconds: transform,
            transform_rows_per_second: rate(transform),
        },
        model,
    ))
}

/// Rows made of bright runs of eight pixels, so that there is something to learn.
fn synthetic(density: u8) -> Result<Dataset> {
    let (rows, columns) = GENERATED_SHAPE;
    let scramble = |seed: usize| {
        let mixed = (seed as u64 + 1).wrapping_mul(0x9e37_79b9_7f4a_7c15);
        (mixed ^ mixed >> 29).wrapping_mul(0xbf58_476d_1ce4_e5b9) >> 32
    };
    let pixel = |at: usize| {
        if scramble(at / 8) % 100 < u64::from(density) {
            255 - (scramble(at) % 64) as u8
        } else {
            0
        }
    };
    let matrix =
        Matrix::new(rows, columns, Storage::Bytes((0..rows * columns).map(pixel).collect()));
    Dataset::new("synthetic data", Input::Matrix(matrix), &Roles::default())
}
