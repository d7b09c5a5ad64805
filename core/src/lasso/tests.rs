//! The lasso against glmnet's coefficients and the conditions for a minimum.

use super::*;
use crate::rng::Key;
use crate::{Compute, Error, Rows, Targets};

fn converge(trainer: &mut Trainer<'_>, kernel: Kernel) -> Vec<f32> {
    assert!((0..2000).any(|_| trainer.step(&Compute::new(kernel)).unwrap().converged));
    trainer.model().parameters.to_vec()
}

fn workspace(settings: &Settings, rows: &Rows<'_>) -> Vec<u8> {
    vec![0xa5; Trainer::workspace_size(settings, rows).unwrap()]
}

fn trainer(settings: &Settings, rows: Rows<'_>, labels: &[u32]) -> Trainer<'static> {
    Trainer::new(settings, rows, Targets::classes(labels), workspace(settings, &rows).leak())
        .unwrap()
}

fn fit_with(kernel: Kernel, settings: &Settings, rows: Rows<'_>, labels: &[u32]) -> Vec<f32> {
    converge(&mut trainer(settings, rows, labels), kernel)
}

/// Asserts the conditions for a minimum: no weight could lower the penalised loss and keep its sign.
fn assert_optimal(
    found: &[f32],
    settings: &Settings,
    values: &[f32],
    labels: &[u32],
    signs: &[Sign],
) {
    let width = signs.len();
    let mut slopes: Vec<f32> =
        found[..width].iter().map(|weight| settings.ridge * weight).collect();
    for (row, &label) in values.chunks(width).zip(labels) {
        let score = row.iter().zip(found).map(|(x, w)| x * w).sum::<f32>() + found[width];
        let residual = (1.0 / (1.0 + (-score).exp()) - label as f32) / labels.len() as f32;
        slopes.iter_mut().zip(row).for_each(|(slope, x)| *slope += residual * x);
    }
    for ((slope, &weight), sign) in slopes.iter().zip(found).zip(signs) {
        let excess = match sign {
            _ if weight != 0.0 => (slope + settings.beta.copysign(weight)).abs(),
            Sign::Any => slope.abs() - settings.beta,
            Sign::Nonnegative => -slope - settings.beta,
            Sign::Nonpositive => slope - settings.beta,
        };
        assert!(weight * sign.side() >= 0.0 && excess < 1e-6, "{slope} at {weight}, {sign:?}");
    }
}

fn fit(settings: &Settings, rows: Rows<'_>, labels: &[u32]) -> Vec<f32> {
    fit_with(Kernel::detect(), settings, rows, labels)
}

#[track_caller]
fn assert_near(found: &[f32], expected: &[f32], tolerance: f32) {
    assert_eq!(found.len(), expected.len());
    let gap = found.iter().zip(expected).map(|(a, b)| (a - b).abs()).fold(0.0, f32::max);
    assert!(gap <= tolerance, "off by {gap}:\n{found:?}\n{expected:?}");
}

/// Synthetic binary rows whose label leans on the first few columns.
fn synthetic(rows: usize, width: usize, density: f32) -> (Vec<f32>, Vec<u32>) {
    let mut random = Key::new(1).stream();
    let values: Vec<f32> =
        (0..rows * width).map(|_| f32::from(random.uniform() < density)).collect();
    let label = |row: &[f32]| u32::from(row[0] + row[1] - row[2] + 2.0 * random.symmetric() > 0.0);
    let labels = values.chunks(width).map(label).collect();
    (values, labels)
}

#[test]
fn coefficients_are_glmnets_on_every_kernel_and_for_doubled_rows() {
    let (mut values, mut width, mut labels, mut fits) = (vec![], 0, vec![], 0);
    for line in include_str!("../../fixtures/lasso.txt").lines() {
        let (word, numbers) = line.split_once(' ').unwrap();
        let numbers: Vec<f32> = numbers.split(' ').map(|word| word.parse().unwrap()).collect();
        match word {
            "rows" => (width, values) = (numbers[0] as usize, numbers[1..].to_vec()),
            "labels" => labels = numbers.iter().map(|&label| label as u32).collect(),
            _ => {
                let classes = *labels.iter().max().unwrap() as usize + 1;
                let settings =
                    Settings { beta: numbers[0], ridge: numbers[1], ..Settings::new(classes) };
                let rows = Rows::dense(&values, width).unwrap();
                let found = fit(&settings, rows, &labels);
                assert_near(&found, &numbers[2..], 1e-4);
                for kernel in Kernel::available() {
                    assert_eq!(fit_with(kernel, &settings, rows, &labels), found);
                }
                let twice: Vec<u32> = (0..2 * rows.len() as u32).map(|row| row / 2).collect();
                assert_near(&fit(&settings, rows.select(&twice).unwrap(), &labels), &found, 1e-4);
                fits += 1;
            }
        }
    }
    assert_eq!(fits, 15);
}

#[test]
fn sparse_rows_give_the_bits_of_dense_ones_and_meet_the_optimality_conditions() {
    // Sparse enough to be solved on the columns, then on a Gram matrix of several panels.
    for (count, width, density) in [(1500, 300, 0.01), (700, 150, 0.3)] {
        let (values, labels) = synthetic(count, width, density);
        let (mut starts, mut indices) = (vec![0], vec![]);
        for row in values.chunks(width) {
            indices.extend((0..width as u32).filter(|&input| row[input as usize] != 0.0));
            starts.push(indices.len());
        }
        let (ones, settings) = (vec![1.0; indices.len()], Settings::new(2));
        let found = fit(&settings, Rows::sparse(&starts, &indices, &ones, width).unwrap(), &labels);
        let dense = Rows::dense(&values, width).unwrap();
        assert_eq!(fit_with(Kernel::PORTABLE, &settings, dense, &labels), found);

        assert!(found.iter().filter(|&&weight| weight != 0.0).count() > 100);
        assert_optimal(&found, &settings, &values, &labels, &vec![Sign::Any; width]);
    }
}

#[test]
fn a_long_table_with_many_weights_meets_the_optimality_conditions() {
    // There are more weights than the Gram matrix of a shorter table has room for.
    let (count, width) = (4000, 850);
    let (values, labels) = synthetic(count, width, 0.5);
    let settings = Settings { beta: 1e-4, ..Settings::new(2) };
    let found = fit(&settings, Rows::dense(&values, width).unwrap(), &labels);
    assert!(found.iter().filter(|&&weight| weight != 0.0).count() > 800);
    assert_optimal(&found, &settings, &values, &labels, &vec![Sign::Any; width]);
}

#[test]
fn inputs_of_any_size_give_weights_to_scale() {
    let (values, labels) = synthetic(200, 5, 0.4);
    let settings = Settings::new(2);
    let expected = fit(&settings, Rows::dense(&values, 5).unwrap(), &labels);
    for scale in [1e-9, -1e6, 3e37] {
        let scaled: Vec<f32> = values.iter().map(|value| value * scale).collect();
        let settings = Settings { beta: settings.beta * f32::abs(scale), ..settings };
        let mut found = fit(&settings, Rows::dense(&scaled, 5).unwrap(), &labels);
        found[..5].iter_mut().for_each(|weight| *weight *= scale);
        assert_near(&found, &expected, 1e-4);
    }
    let shifted: Vec<f32> = values.iter().map(|value| value + 1e5).collect();
    let found = fit(&settings, Rows::dense(&shifted, 5).unwrap(), &labels);
    assert_near(&found[..5], &expected[..5], 1e-4);
}

#[test]
fn duplicates_and_constants_get_no_weight() {
    let (values, labels) = synthetic(200, 3, 0.4);
    let widen = |row: &[f32]| [row[0], row[1], row[2], 1.0 - row[0], row[1], 0.1, 0.0];
    let wide: Vec<f32> = values.chunks(3).flat_map(widen).collect();
    let found = fit(&Settings::new(2), Rows::dense(&wide, 7).unwrap(), &labels);
    let narrow = fit(&Settings::new(2), Rows::dense(&values, 3).unwrap(), &labels);
    assert_eq!(found[3..7], [0.0; 4]);
    assert_near(&found[..3], &narrow[..3], 1e-5);
}

#[test]
fn a_path_and_a_resumed_model_reach_the_same_minimum() {
    let (values, labels) = synthetic(300, 40, 0.3);
    let (rows, settings) = (Rows::dense(&values, 40).unwrap(), Settings::new(2));
    let (kernel, expected) = (Kernel::detect(), fit(&settings, rows, &labels));
    let (mut trainer, mut second) =
        (trainer(&settings, rows, &labels), workspace(&settings, &rows));
    let largest = trainer.largest_beta(&Compute::new(kernel));
    let mut used = |beta: f32| {
        trainer.set_beta(beta).unwrap();
        converge(&mut trainer, kernel)[..40].iter().filter(|&&weight| weight != 0.0).count()
    };
    assert_eq!([used(largest), used(0.999 * largest)], [0, 1]);
    assert!(used(0.1 * largest) > 3);
    let model = trainer.model();
    assert_eq!(model.settings(), Some(Settings { beta: 0.1 * largest, ..settings }));
    let mut resumed =
        Trainer::resume(&settings, &model, rows, Targets::classes(&labels), &mut second).unwrap();
    assert_eq!(resumed.model().parameters, model.parameters);
    assert_eq!(resumed.model().steps(), model.steps());
    assert_near(&converge(&mut resumed, kernel), &expected, 1e-4);
    trainer.set_beta(settings.beta).unwrap();
    assert_near(&converge(&mut trainer, kernel), &expected, 1e-4);
}

#[test]
fn weights_keep_their_signs_and_are_the_best_that_do() {
    // Solved on a Gram matrix, on lists, and on columns that outnumber the rows.
    for (count, width, density, ridge) in
        [(400, 30, 0.4, 0.0), (1500, 300, 0.01, 0.0), (40, 200, 0.4, 0.1)]
    {
        let (values, labels) = synthetic(count, width, density);
        let (rows, settings) =
            (Rows::dense(&values, width).unwrap(), Settings { ridge, ..Settings::new(2) });
        let cycle = [Sign::Nonpositive, Sign::Nonnegative, Sign::Any];
        let signs: Vec<Sign> = (0..width).map(|at| cycle[at % 3]).collect();
        let mut trainer = trainer(&settings, rows, &labels);
        let free = converge(&mut trainer, Kernel::detect());
        assert!(free.iter().zip(&signs).any(|(weight, sign)| weight * sign.side() < 0.0));
        trainer.set_signs(&signs).unwrap();
        let found = converge(&mut trainer, Kernel::detect());

        assert_optimal(&found, &settings, &values, &labels, &signs);
        assert!(trainer.set_signs(&signs[1..]).is_err());
    }
}

#[test]
fn a_restart_gives_the_bits_of_a_new_trainer() {
    let (values, labels) = synthetic(300, 40, 0.3);
    let drawn: Vec<u32> = (0..250).map(|row| row * 7 % 190).collect();
    let rows = Rows::dense(&values, 40).unwrap().select(&drawn).unwrap();
    let (settings, others) = (Settings::new(2), Vec::from_iter(labels.iter().rev().copied()));
    let mut trainer = trainer(&settings, rows, &labels);
    converge(&mut trainer, Kernel::detect());
    assert_eq!(trainer.restart(&rows, Targets::classes(&[2; 300])), Err(Error::Label { row: 0 }));
    trainer.restart(&rows, Targets::classes(&others)).unwrap();
    assert_eq!(converge(&mut trainer, Kernel::detect()), fit(&settings, rows, &others));
}

#[test]
fn separable_rows_and_missing_classes_stay_finite() {
    let rows = Rows::dense(&[0.0, 1.0, 2.0, 3.0], 1).unwrap();
    let free = Settings { beta: 0.0, ..Settings::new(2) };
    assert!(fit(&free, rows, &[0, 0, 1, 1])[0] > 10.0);
    assert!(fit(&free, rows, &[0; 4])[1] < -10.0);
    let found = fit(&Settings::new(3), rows, &[0, 2, 0, 2]);
    assert!(found[3] < found[1] - 10.0);
}

#[test]
fn bad_calls_are_refused() {
    let (rows, settings) = (Rows::dense(&[0.0, 1.0], 1).unwrap(), Settings::new(2));
    let mut workspace = workspace(&settings, &rows);
    let needed = workspace.len();
    let mut refusal = |settings: &Settings, rows, labels: &[u32], length: usize| {
        Trainer::new(settings, rows, Targets::classes(labels), &mut workspace[..length])
            .err()
            .unwrap()
    };
    assert_eq!(refusal(&settings, rows, &[0, 2], needed), Error::Label { row: 1 });
    assert_eq!(refusal(&settings, rows, &[0, 1], needed - 1), Error::BufferTooSmall { needed });
    assert!(matches!(refusal(&settings, rows, &[0], needed), Error::Size { .. }));
    assert!(matches!(refusal(&settings, rows.slice(0..0), &[0, 1], needed), Error::Size { .. }));
    let bad = Settings { beta: f32::NAN, ..settings };
    assert!(matches!(refusal(&bad, rows, &[0, 1], needed), Error::Setting { name: "beta", .. }));
}

#[test]
fn whole_weights_give_the_fit_of_repeated_rows() {
    // Most values are 1 in the second, so its columns are stored by their exceptions.
    for density in [0.05, 0.9] {
        let (values, labels) = synthetic(900, 40, density);
        let (rows, settings) = (Rows::dense(&values, 40).unwrap(), Settings::new(2));
        let times = |row: usize| (row * 7 + labels[row] as usize) % 10;
        let repeated: Vec<u32> = (0..900).flat_map(|row| vec![row as u32; times(row)]).collect();
        let expected = fit(&settings, rows.select(&repeated).unwrap(), &labels);
        let mut trainer = trainer(&settings, rows, &labels);
        converge(&mut trainer, Kernel::detect());
        for scale in [1.0, 0.3] {
            let weights: Vec<f32> = (0..900).map(|row| scale * times(row) as f32).collect();
            trainer.set_targets(&rows, Targets::classes(&labels).weighted(&weights)).unwrap();
            assert_near(&converge(&mut trainer, Kernel::detect()), &expected, 2e-4);
        }
    }
}
