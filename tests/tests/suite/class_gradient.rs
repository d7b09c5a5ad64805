//! The classification RBM's probabilities and steps against the reference.

use nrbm_core::class_rbm::{Optimiser, Settings};
use nrbm_core::{Kernel, Rows, Targets};
use nrbm_tests::reference::{Machine, softmax};
use nrbm_tests::{Random, Stored, assert_close, class_trainer, compute, predict, transform, widen};

#[test]
fn probabilities_and_features_are_those_of_enumeration() {
    let mut random = Random::new(1);
    for classes in 2..=70 {
        let machine = Machine::random(5, 1 + classes % 4, classes, 2.0, classes as u64);
        let row = random.sparse(5, 0.7);
        let weights: Vec<_> =
            (0..classes).map(|y| machine.weight_of(&widen(&row), Some(y))).collect();
        let exact: Vec<_> =
            weights.iter().map(|weight| weight / weights.iter().sum::<f64>()).collect();
        check_prediction(&machine, &row, &exact, 1e-6);
    }
}

#[test]
fn wide_and_scaled_models_follow_the_closed_form() {
    let mut random = Random::new(2);
    for (visible, hidden, classes, scale) in
        [(65, 64, 2, 1.0), (130, 65, 3, 0.25), (17, 200, 70, -0.5)]
    {
        let machine = Machine { scale, ..Machine::random(visible, hidden, classes, 0.3, 3) };
        let row = random.sparse(visible, 0.5);
        check_prediction(&machine, &row, &softmax(&machine.logits(&widen(&row))), 5e-6);
    }
}

fn check_prediction(machine: &Machine, row: &[f32], exact: &[f64], tolerance: f64) {
    let mut posteriors = vec![0.0; machine.hidden];
    for (y, share) in exact.iter().enumerate() {
        let given = machine.up(&widen(row), Some(y));
        posteriors.iter_mut().zip(given).for_each(|(sum, p)| *sum += share * p);
    }
    let file = Stored::of_machine(machine);
    for kernel in Kernel::available() {
        let (prediction, probabilities) = predict(&file.pipeline(), kernel, row);
        assert_close(&widen(&probabilities), exact, tolerance, machine.classes);
        assert!(exact.iter().all(|&other| other <= exact[prediction.class]));
        let features = transform(&file.pipeline(), kernel, row);
        assert_close(&widen(&features), &posteriors, tolerance, machine.classes);
    }
}

struct Problem {
    machine: Machine,
    rows: Vec<f32>,
    labels: Vec<u32>,
    means: Vec<f32>,
    class_weights: Vec<f32>,
    /// The weight of every row of each class.
    row_weights: Vec<f32>,
}

impl Problem {
    fn new(visible: usize, hidden: usize, classes: usize, rows: usize) -> Self {
        let mut random = Random::new(4);
        Self {
            machine: Machine::random(visible, hidden, classes, 1.5 / (hidden as f32).sqrt(), 5),
            rows: random.sparse(rows * visible, if visible > 64 { 0.2 } else { 0.8 }),
            labels: (0..rows).map(|row| ((classes - 1 + 5 * row) % classes) as u32).collect(),
            means: random.uniform(visible, 0.0, 1.0),
            class_weights: vec![1.0; classes],
            row_weights: vec![1.0; classes],
        }
    }

    /// Plain ascent at rate 1 on the mean gradient, with room for a longer batch.
    fn settings(&self) -> Settings {
        let mut settings = Settings::paper(self.machine.hidden);
        (settings.batch, settings.rate, settings.momentum, settings.sum_gradient) =
            (self.labels.len() + 3, 1.0, 0.0, false);
        settings
    }

    fn examples(&self) -> impl Iterator<Item = (Vec<f64>, usize)> {
        let rows = self.rows.chunks(self.machine.visible).map(widen);
        rows.zip(self.labels.iter().map(|&label| label as usize))
    }

    /// Everything that is climbed, except the generative term.
    fn objective(&self, machine: &Machine, settings: &Settings) -> f64 {
        let mut total = 0.0;
        for (v, t) in self.examples() {
            total +=
                f64::from(settings.discriminative * self.class_weights[t] * self.row_weights[t])
                    * softmax(&machine.logits(&v))[t].ln();
            let target = f64::from(settings.sparsity_target);
            let misses = machine.up(&v, Some(t)).into_iter().map(|p| (target - p).powi(2));
            total -= f64::from(settings.sparsity) * misses.sum::<f64>();
        }
        total /= if settings.sum_gradient { 1.0 } else { self.labels.len() as f64 };
        for (at, &w) in machine.values[..machine.a(0)].iter().enumerate() {
            total -= f64::from(settings.decay) * w * w / 2.0;
            if at < machine.u(0, 0) {
                let rounded = if w.abs() < 1e-3 { w * w / 2e-3 + 5e-4 } else { w.abs() };
                total -= f64::from(settings.alpha) * w.min(0.0).powi(2) / 2.0
                    + f64::from(settings.l1) * rounded;
            }
        }
        total
    }

    fn centres(&self, settings: &Settings) -> (Vec<f64>, Vec<f64>) {
        let mu = if settings.centred { widen(&self.means) } else { Vec::new() };
        (mu, vec![0.0; self.machine.hidden])
    }

    /// The product's model and reported loss after each step, on `copies` of the rows.
    fn train(&self, settings: &Settings, steps: usize, copies: usize) -> Vec<(Machine, f32)> {
        let (file, weights) = (Stored::of_machine(&self.machine), &self.class_weights);
        let mut trainer = class_trainer(settings, Some(file.class_rbm()), &self.means, weights);
        trainer.set_class_weights(&self.class_weights).unwrap();
        // A reversed selection shows that labels go by stored row.
        let order: Vec<_> = (0..self.labels.len() as u32).rev().collect::<Vec<_>>().repeat(copies);
        let rows = Rows::dense(&self.rows, self.means.len()).unwrap().select(&order).unwrap();
        let weights =
            Vec::from_iter(self.labels.iter().map(|&label| self.row_weights[label as usize]));
        let step = |_| {
            let loss = trainer
                .step(&compute(), rows, Targets::classes(&self.labels).weighted(&weights))
                .unwrap();
            (trainer.model().into(), loss)
        };
        (0..steps).map(step).collect()
    }

    /// Checks some steps against the optimiser's textbook form, on finite differences.
    fn check(&self, settings: &Settings, steps: usize) {
        let (mut machine, (mu, lambda)) = (self.machine.clone(), self.centres(settings));
        let (mut first, mut second, keep) =
            (machine.zeros().values, machine.zeros().values, f64::from(settings.momentum));
        let weight = |class: usize| f64::from(self.row_weights[class]);
        for ((found, loss), time) in self.train(settings, steps, 1).into_iter().zip(1..) {
            let losses =
                self.examples().map(|(v, t)| -weight(t) * softmax(&machine.logits(&v))[t].ln());
            let mean = losses.sum::<f64>() / self.examples().map(|(_, t)| weight(t)).sum::<f64>();
            assert_close(&[loss.into()], &[mean], 2e-5, settings);
            let mut change =
                machine.finite_differences(|machine| self.objective(machine, settings));
            change.centre(&mu, &lambda);
            for ((g, m), v) in change.values.iter_mut().zip(&mut first).zip(&mut second) {
                *g = f64::from(settings.rate)
                    * if settings.optimiser == Optimiser::Adam {
                        (*m, *v) = (keep * *m + (1.0 - keep) * *g, 0.999 * *v + 0.001 * *g * *g);
                        *m / (1.0 - keep.powi(time))
                            / ((*v / (1.0 - 0.999f64.powi(time))).sqrt() + 1e-8)
                    } else {
                        *m = keep * *m + *g;
                        keep * *m + *g
                    };
            }
            change.uncentre(&mu, &lambda);
            machine.add(1.0, &change);
            assert_close(&found.values, &machine.values, 1e-5, settings);
        }
    }
}

type Variant = fn(&mut Settings, &mut Problem);

const VARIANTS: [Variant; 11] = [
    |_, _| (),
    |s, _| s.discriminative = 0.5,
    |s, _| s.sum_gradient = true,
    |_, p| p.class_weights[..2].copy_from_slice(&[0.25, 3.0]),
    |s, _| (s.sparsity, s.sparsity_target) = (0.7, 0.2),
    |_, p| p.row_weights[..2].copy_from_slice(&[1.5, 0.4]),
    |s, _| s.alpha = 0.6,
    |s, _| s.decay = 0.3,
    |s, p| (s.l1, p.machine.values[0]) = (0.1, 1.0 / 4096.0),
    |_, p| p.machine.scale = 0.375,
    |s, _| s.centred = true,
];

#[test]
fn each_term_has_the_gradient_of_finite_differences() {
    for variant in VARIANTS {
        for (visible, hidden, classes, rows) in [(4, 3, 2, 5), (3, 2, 4, 6), (1, 1, 2, 1)] {
            let mut problem = Problem::new(visible, hidden, classes, rows);
            let mut settings = problem.settings();
            variant(&mut settings, &mut problem);
            problem.check(&settings, 1);
        }
    }
}

#[test]
fn all_terms_together_are_right_across_panels_and_blocks() {
    for (visible, hidden, classes) in [(2, 66, 3), (66, 3, 2), (2, 2, 66)] {
        let mut problem = Problem::new(visible, hidden, classes, 3);
        let mut settings = problem.settings();
        VARIANTS.iter().for_each(|variant| variant(&mut settings, &mut problem));
        problem.check(&settings, 1);
    }
}

#[test]
fn nesterov_and_adam_follow_their_papers() {
    let problem = Problem::new(4, 3, 3, 7);
    for (optimiser, momentum) in
        [(Optimiser::Nesterov, 0.5), (Optimiser::Adam, 0.9), (Optimiser::Adam, 0.0)]
    {
        for centred in [false, true] {
            let mut settings = problem.settings();
            (settings.optimiser, settings.momentum, settings.centred) =
                (optimiser, momentum, centred);
            (settings.rate, settings.decay, settings.alpha) = (0.02, 0.1, 0.2);
            problem.check(&settings, 6);
        }
    }
}

#[test]
fn the_mean_generative_and_hybrid_gradients_are_those_of_enumeration() {
    for (classes, discriminative, generative, centred) in
        [(2, 0.0, 1.0, false), (3, 1.0, 0.5, false), (3, 1.0, 1.0, true), (66, 0.0, 1.0, false)]
    {
        let mut problem = Problem::new(3, 2, classes, 4);
        problem.machine = Machine::random(3, 2, classes, 2.0, 6);
        // The last class, in the second block of the largest case, must be drawn often enough to tell.
        *problem.machine.values.last_mut().unwrap() = (classes as f32).ln().into();
        let (mut settings, machine) = (problem.settings(), &problem.machine);
        (settings.discriminative, settings.generative, settings.centred, settings.batch) =
            (discriminative, generative, centred, 32_003);
        let mut expected =
            machine.finite_differences(|machine| problem.objective(machine, &settings));
        for (v, t) in problem.examples() {
            let share = f64::from(generative) / 4.0;
            expected.add(share, &machine.statistics(&v, Some(t), &machine.up(&v, Some(t))));
            expected.add(-share, &machine.chain_statistics(&v, Some(t), 1, true));
        }
        let (mu, lambda) = problem.centres(&settings);
        expected.centre(&mu, &lambda);
        expected.uncentre(&mu, &lambda);
        let (mut found, _) = problem.train(&settings, 1, 8000).remove(0);
        found.add(-1.0, machine);
        // Four standard errors of a mean of 32,000 values in [0, 1].
        assert_close(&found.values, &expected.values, 0.011, settings);
    }
}

#[test]
fn centred_training_starts_at_the_class_shares() {
    let (mut settings, means) = (Settings::new(70), [0.2, 0.5, 0.9]);
    settings.centred = true;
    let trainer = class_trainer(&settings, None, &means, &[10.0, 30.0, 60.0]);
    let logits = Machine::from(trainer.model()).logits(&widen(&means));
    assert_close(&softmax(&logits), &[0.1, 0.3, 0.6], 1e-5, "shares");
}

#[test]
fn dropout_leaves_out_its_share_of_inputs_and_keeps_their_mean() {
    const INPUTS: usize = 4000;
    // With one row and no first weights, an input's step is proportional to its value.
    let steps = |dropout: f32| {
        let mut settings = Settings::paper(1);
        (settings.dropout, settings.initial_weight) = (dropout, 0.0);
        let mut trainer = class_trainer(&settings, None, &[0.5; INPUTS], &[1.0; 2]);
        let row = Rows::dense(&[1.0; INPUTS], INPUTS).unwrap();
        trainer.step(&compute(), row, Targets::classes(&[1])).unwrap();
        (0..INPUTS).map(|input| trainer.model().rbm().weight(input, 0)).collect::<Vec<f32>>()
    };
    let whole = steps(0.0)[0];
    let kept: Vec<f32> = steps(0.25).into_iter().filter(|&step| step != 0.0).collect();
    assert!((2880..3120).contains(&kept.len()), "{}", kept.len());
    assert!(kept.iter().all(|step| (step * 0.75 / whole - 1.0).abs() < 1e-5));
}
