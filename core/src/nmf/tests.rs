//! The factorisation on rows with planted parts, and its repeatability.

use super::*;
use crate::rng::Key;
use crate::{Compute, Error, Rows, Threads};

/// Runs the jobs last first, as if on this many threads.
struct Backwards(usize);

impl Threads for Backwards {
    fn count(&self) -> usize {
        self.0
    }

    fn run(&self, jobs: usize, job: &(dyn Fn(usize) + Sync)) {
        (0..jobs).rev().for_each(job);
    }
}

/// Synthetic rows made of parts that each cover four columns.
fn synthetic(rows: usize, parts: usize, density: f32) -> Vec<f32> {
    let mut random = Key::new(2).stream();
    let part = |_| {
        let strength = f32::from(random.uniform() < density) * random.uniform();
        [0.25, 0.5, 0.75, 1.0].map(|weight| weight * strength)
    };
    (0..rows * parts).flat_map(part).collect()
}

fn workspace(settings: &Settings, rows: &Rows<'_>) -> Vec<u8> {
    vec![0xa5; Trainer::workspace_size(settings, rows).unwrap()]
}

fn trainer(settings: &Settings, rows: Rows<'_>) -> Trainer<'static> {
    Trainer::new(settings, rows, workspace(settings, &rows).leak()).unwrap()
}

/// The mean squared error of folding each row in, worked out plainly.
fn folded_error(model: &Nmf<'_>, values: &[f32]) -> f32 {
    let (mut scratch, mut factors) = (vec![0.0; model.scratch_len()], vec![0.0; model.factors()]);
    let mut total = 0.0;
    for row in values.chunks(model.inputs()) {
        model.transform_row(Kernel::detect(), row, &mut scratch, &mut factors).unwrap();
        for (input, value) in row.iter().enumerate() {
            let terms = factors.iter().enumerate().map(|(k, h)| h * model.weight(input, k));
            total += f64::from(value - terms.sum::<f32>()).powi(2);
        }
    }
    (total * model.inputs() as f64 / values.len() as f64) as f32
}

fn converge(trainer: &mut Trainer<'_>) -> f32 {
    let steps = (0..500).map(|_| trainer.step(&Compute::new(Kernel::detect())).unwrap());
    steps.into_iter().find(|progress| progress.converged).unwrap().error
}

#[test]
fn planted_parts_are_found_with_length_one() {
    for density in [0.25, 0.7] {
        let (values, settings) = (synthetic(300, 8, density), Settings::new(8));
        let mut trainer = trainer(&settings, Rows::dense(&values, 32).unwrap());
        assert!(converge(&mut trainer) < 1e-3);
        let model = trainer.model();
        assert!(folded_error(&model, &values) < 1e-3);
        for part in 0..8 {
            let mass = |k| (0..4).map(|at| model.weight(4 * part + at, k).powi(2)).sum::<f32>();
            assert!((0..8).any(|k| (mass(k) - 1.0).abs() < 0.01), "part {part} at {density}");
        }
    }
}

#[test]
fn the_reported_error_is_that_of_folding_in_and_survives_a_resume() {
    for density in [0.2, 0.8] {
        let (values, settings) = (synthetic(1100, 90, density), Settings::new(70));
        let rows = Rows::dense(&values, 360).unwrap();
        let (mut trainer, mut second) = (trainer(&settings, rows), workspace(&settings, &rows));
        let (error, model) = (converge(&mut trainer), trainer.model());
        Nmf::checked(model.shape, model.parameters, model.history).unwrap();
        assert_eq!(model.settings(), Some(settings));
        assert!((folded_error(&model, &values) / error - 1.0).abs() < 0.01);
        let mut resumed = Trainer::resume(&settings, &model, rows, &mut second).unwrap();
        assert!(resumed.step(&Compute::new(Kernel::detect())).unwrap().error < 1.01 * error);
        assert_eq!(resumed.model().steps(), model.steps() + 1);
    }
}

#[test]
fn every_kernel_and_thread_count_gives_the_same_bits() {
    for density in [0.2, 0.8] {
        let (values, settings) = (synthetic(1030, 19, density), Settings::new(67));
        let rows = Rows::dense(&values, 76).unwrap();
        let train = |kernel: Kernel, threads: usize| {
            let (mut trainer, threads) = (trainer(&settings, rows), Backwards(threads));
            let compute = Compute { threads: Some(&threads), ..Compute::new(kernel) };
            let errors = [(); 4].map(|()| trainer.step(&compute).unwrap().error);
            (errors, trainer.model().parameters.iter().map(|x| x.to_bits()).collect::<Vec<_>>())
        };
        let expected = train(Kernel::PORTABLE, 1);
        for (kernel, threads) in Kernel::available().zip([3, 2, 40]) {
            assert!(train(kernel, threads) == expected, "{} on {threads}", kernel.name());
        }
    }
}

#[test]
fn more_factors_than_the_rows_can_use_stay_finite() {
    for values in
        [[0.0; 6], [1.0; 6], [1e-30, 0.0, 0.0, 0.0, 0.0, 0.0], [0.0, 0.3, 0.0, 1.0, 0.0, 0.0]]
    {
        let mut trainer = trainer(&Settings::new(20), Rows::dense(&values, 3).unwrap());
        for _ in 0..50 {
            converge(&mut trainer);
        }
        assert!(folded_error(&trainer.model(), &values) < 1e-3);
    }
}

#[test]
fn bad_calls_are_refused() {
    let size = |factors, values: &[f32]| {
        Trainer::workspace_size(&Settings::new(factors), &Rows::dense(values, 2).unwrap())
    };
    assert_eq!(size(1, &[0.0, -1.0]), Err(Error::Value { row: 0, column: 1 }));
    assert!(matches!(size(1, &[]), Err(Error::Size { .. })));
    assert!(matches!(size(0, &[0.0, 1.0]), Err(Error::Setting { name: "factors", .. })));
}
