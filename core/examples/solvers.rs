//! Times the lasso and NMF trainers on arrays that `solvers.py` has written to a folder.
//!
//! `solvers lasso FOLDER WIDTH` fits each of `betas` in turn, writes `coefficients` and prints the
//! seconds taken. `solvers nmf FOLDER WIDTH FACTORS SEED ERROR` prints the seconds, the steps and
//! the error once the mean squared error is at most `ERROR`, and writes `weights`.

use std::error::Error;
use std::path::Path;
use std::time::Instant;

use nrbm_core::{Compute, Kernel, Rows, Targets, lasso, nmf};

type Result<T> = std::result::Result<T, Box<dyn Error>>;

const MOST_STEPS: usize = 10_000;

fn read<T>(path: &Path, convert: fn([u8; 4]) -> T) -> Result<Vec<T>> {
    Ok(std::fs::read(path)?.as_chunks().0.iter().copied().map(convert).collect())
}

fn write(path: &Path, values: impl Iterator<Item = f32>) -> Result<()> {
    Ok(std::fs::write(path, values.flat_map(f32::to_le_bytes).collect::<Vec<u8>>())?)
}

fn fit_lasso(folder: &Path, rows: Rows<'_>) -> Result<()> {
    let labels = read(&folder.join("labels"), u32::from_le_bytes)?;
    let betas = read(&folder.join("betas"), f32::from_le_bytes)?;
    let classes = labels.iter().max().map_or(0, |&last| last as usize + 1);
    let (start, compute) = (Instant::now(), Compute::new(Kernel::detect()));
    let mut settings = lasso::Settings::new(classes);
    settings.beta = betas[0];
    let mut workspace = vec![0; lasso::Trainer::workspace_size(&settings, &rows)?];
    let mut trainer =
        lasso::Trainer::new(&settings, rows, Targets::classes(&labels), &mut workspace)?;
    let mut coefficients = Vec::new();
    for beta in betas {
        trainer.set_beta(beta)?;
        let mut steps = 0;
        while !trainer.step(&compute)?.converged {
            steps += 1;
            if steps == MOST_STEPS {
                return Err("the lasso did not converge".into());
            }
        }
        for (weights, intercept) in (0..classes).filter_map(|class| trainer.model().score(class)) {
            coefficients.push(intercept);
            coefficients.extend(weights);
        }
    }
    println!("{} {}", start.elapsed().as_secs_f64(), trainer.model().steps());
    write(&folder.join("coefficients"), coefficients.into_iter())
}

fn fit_nmf(folder: &Path, rows: Rows<'_>, settings: nmf::Settings, goal: f32) -> Result<()> {
    let (start, compute) = (Instant::now(), Compute::new(Kernel::detect()));
    let mut workspace = vec![0; nmf::Trainer::workspace_size(&settings, &rows)?];
    let mut trainer = nmf::Trainer::new(&settings, rows, &mut workspace)?;
    for steps in 1..=MOST_STEPS {
        let error = trainer.step(&compute)?.error;
        if error <= goal {
            println!("{} {steps} {error}", start.elapsed().as_secs_f64());
            let (model, factors) = (trainer.model(), settings.factors);
            let weight = |at| model.weight(at / factors, at % factors);
            return write(&folder.join("weights"), (0..rows.width() * factors).map(weight));
        }
    }
    Err("the factorisation did not reach that error".into())
}

fn main() -> Result<()> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let [job, folder, width, rest @ ..] = &arguments[..] else {
        return Err("run this through benches/solvers.py".into());
    };
    let (folder, width) = (Path::new(folder), width.parse()?);
    let starts = read(&folder.join("starts"), |bytes| u32::from_le_bytes(bytes) as usize)?;
    let indices = read(&folder.join("indices"), u32::from_le_bytes)?;
    let values = read(&folder.join("values"), f32::from_le_bytes)?;
    let rows = match starts.is_empty() {
        true => Rows::dense(&values, width)?,
        false => Rows::sparse(&starts, &indices, &values, width)?,
    };
    match (job.as_str(), rest) {
        ("lasso", []) => fit_lasso(folder, rows),
        ("nmf", [factors, seed, goal]) => {
            let mut settings = nmf::Settings::new(factors.parse()?);
            settings.seed = seed.parse()?;
            fit_nmf(folder, rows, settings, goal.parse()?)
        }
        _ => Err("run this through benches/solvers.py".into()),
    }
}
