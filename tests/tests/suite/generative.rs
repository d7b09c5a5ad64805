//! Likelihoods and samples, against sums over every joint state.

use nrbm::base::Backend;
use nrbm::generative::{self, Annealing, Sampling};
use nrbm::{Dataset, Model, Runtime};
use nrbm_tests::Random;
use nrbm_tests::hosted::{dataset, rbm_model, runtime};

fn bit(state: usize, unit: usize) -> f32 {
    (state >> unit & 1) as f32
}

fn every_row(inputs: usize) -> Dataset {
    dataset((0..inputs << inputs).map(|at| bit(at / inputs, at % inputs)).collect(), inputs, None)
}

/// A random model, and the probability of each of its rows.
fn random_model(inputs: usize, hidden: usize) -> (Model, Vec<f64>) {
    let mut random = Random::new(inputs as u64);
    let [w, a, b] = [inputs * hidden, inputs, hidden].map(|count| random.uniform(count, -1.5, 1.5));
    let weight = |v: usize, h: usize| {
        let pairs = (0..w.len()).map(|at| w[at] * bit(v, at / hidden) * bit(h, at % hidden));
        let biases =
            (0..inputs).map(|i| a[i] * bit(v, i)).chain((0..hidden).map(|j| b[j] * bit(h, j)));
        pairs.chain(biases).map(f64::from).sum::<f64>().exp()
    };
    let weights: Vec<f64> =
        (0..1 << inputs).map(|v| (0..1 << hidden).map(|h| weight(v, h)).sum()).collect();
    let total: f64 = weights.iter().sum();
    (rbm_model(&w, &a, &b), weights.iter().map(|weight| weight / total).collect())
}

fn scores(model: &Model, data: &Dataset) -> generative::Scores {
    generative::score(model, data, &data.all_rows(), &runtime(), &()).unwrap()
}

#[test]
fn likelihoods_match_the_joint_distribution() {
    for (inputs, hidden) in [(1, 1), (3, 2), (4, 7), (7, 4)] {
        let (model, exact) = random_model(inputs, hidden);
        let log_partition = generative::enumerate(&model).unwrap().unwrap().log_partition;
        let scores = scores(&model, &every_row(inputs));
        for (row, p) in exact.iter().enumerate() {
            assert!((scores.free_energies[row] + log_partition + p.ln()).abs() < 1e-9);
            let pseudo: f64 = (0..inputs).map(|i| (p / (p + exact[row ^ 1 << i])).ln()).sum();
            assert!((scores.pseudo_log_likelihoods[row] - pseudo).abs() < 2e-5);
        }
    }
}

#[test]
fn a_model_of_zeros_gives_each_input_even_odds() {
    let scores = scores(&rbm_model(&[0.0; 6], &[0.0; 3], &[0.0; 2]), &every_row(3));
    assert_eq!(scores.pseudo_log_likelihoods, [3.0 * 0.5f64.ln(); 8]);
}

#[test]
fn huge_weights_stay_finite_and_grey_values_are_rounded() {
    let model = rbm_model(&[1000.0, -1000.0, 1000.0, -1000.0], &[0.0; 2], &[0.0; 2]);
    let scores = scores(&model, &dataset(vec![1.0, 1.0, 0.5, 0.9, 0.0, 0.4], 2, None));
    assert_eq!((scores.rounded, &scores.free_energies[..2]), (3, &[-2000.0; 2][..]));
    assert!(scores.pseudo_log_likelihoods.iter().all(|score| score.is_finite()));
    assert_eq!(generative::enumerate(&model).unwrap().unwrap().log_partition, 2000.0);
}

#[test]
fn samples_match_the_exact_probabilities_at_any_thread_count() {
    let (model, exact) = random_model(3, 2);
    let sampling = Sampling { rows: 10_010, steps: 20, ..Sampling::default() };
    let rows = generative::sample(&model, sampling, &runtime(), &()).unwrap();
    for (state, p) in exact.iter().enumerate() {
        let count = rows.chunks(3).filter(|row| *row == [0, 1, 2].map(|i| bit(state, i))).count();
        assert!((count as f64 / 10_010.0 - p).abs() < 4.0 * (p * (1.0 - p) / 10_010.0).sqrt());
    }
    let threads = Runtime::new(runtime().kernel(), Backend::default(), 3).unwrap();
    assert_eq!(generative::sample(&model, sampling, &threads, &()).unwrap(), rows);
}

#[test]
fn annealing_agrees_with_the_exact_sum_within_its_error_bar() {
    let mut random = Random::new(1);
    let [w, a, b] = [30 * 10, 30, 10].map(|count| random.uniform(count, -1.5, 1.5));
    let model = rbm_model(&w, &a, &b);
    let exact = generative::enumerate(&model).unwrap().unwrap().log_partition;
    let squares = (0..8).map(|seed| {
        let annealing = Annealing { steps: 200, seed, ..Annealing::default() };
        let found = generative::anneal(&model, annealing, &runtime(), &()).unwrap();
        assert!((found.log_partition - exact).abs() < 0.3, "{found:?} against {exact}");
        ((found.log_partition - exact) / found.standard_error.unwrap()).powi(2)
    });
    let mean_square = squares.sum::<f64>() / 8.0;
    assert!((0.15..3.5).contains(&mean_square), "the error bar is out by {mean_square}");
    let large = rbm_model(&[0.0; 1600], &[0.0; 40], &[0.0; 40]);
    assert!(generative::enumerate(&large).unwrap().is_none());
}
