//! The RBM's steps against the reference.

use nrbm_core::Rows;
use nrbm_core::rbm::{Arithmetic, Settings};
use nrbm_tests::reference::{Machine, states};
use nrbm_tests::{Random, Stored, assert_close, compute, rbm_trainer, widen};

/// The machine after each step, when it is trained from `start` on each batch in turn.
fn train(start: &Machine, settings: &Settings, means: &[f32], batches: &[&[f32]]) -> Vec<Machine> {
    let mut trainer = rbm_trainer(settings, Some(Stored::of_machine(start).rbm()), means);
    let step = |batch: &&[f32]| {
        trainer.step(&compute(), Rows::dense(batch, means.len()).unwrap()).unwrap();
        assert_eq!(trainer.model().settings().unwrap().arithmetic, settings.arithmetic);
        trainer.model().into()
    };
    batches.iter().map(step).collect()
}

/// What one step adds to each parameter.
fn change(start: &Machine, settings: &Settings, means: &[f32], batch: &[f32]) -> Vec<f64> {
    let mut found = train(start, settings, means, &[batch]).remove(0);
    found.add(-1.0, start);
    found.values
}

/// The paper's settings in each variant, centred or not, and with visibles sampled or not.
fn cases(variants: &[fn(&mut Settings)], hidden: usize, batch: usize) -> Vec<Settings> {
    let case = |at: usize| {
        let mut settings = Settings::paper(hidden);
        (settings.batch, settings.centred, settings.sample_visible) =
            (batch, at % 2 == 1, at % 4 < 2);
        variants[at / 4](&mut settings);
        settings
    };
    (0..4 * variants.len()).map(case).collect()
}

/// Dense and sparse batches take turns, and which comes first depends on the case.
fn density(settings: &Settings, step: usize) -> f32 {
    [0.9, 0.2][(step + usize::from(!settings.sample_visible)) % 2]
}

const BOTH: [Arithmetic; 2] = [Arithmetic::F32, Arithmetic::Int16];

fn mean_over(machine: &Machine, rows: &[Vec<f64>], of: impl Fn(&[f64]) -> Machine) -> Machine {
    let mut mean = machine.zeros();
    rows.iter().for_each(|row| mean.add(1.0 / rows.len() as f64, &of(row)));
    mean
}

fn split(batch: &[f32], width: usize) -> Vec<Vec<f64>> {
    batch.chunks(width).map(widen).collect()
}

/// Contrastive divergence where every draw is a foregone conclusion.
struct Certain {
    machine: Machine,
    settings: Settings,
    velocity: Machine,
    mu: Vec<f64>,
    lambda: Vec<f64>,
    chains: Vec<Vec<f64>>,
}

fn draw(probabilities: Vec<f64>) -> Vec<f64> {
    assert!(probabilities.iter().all(|p| (p - p.round()).abs() < 1e-7), "a draw is in doubt");
    probabilities.into_iter().map(f64::round).collect()
}

impl Certain {
    fn new(machine: Machine, settings: Settings, means: &[f32]) -> Self {
        let centres = |means: Vec<f64>| if settings.centred { means } else { Vec::new() };
        let (mu, lambda) = (centres(widen(means)), centres(machine.up(&widen(means), None)));
        Self { velocity: machine.zeros(), machine, settings, mu, lambda, chains: Vec::new() }
    }

    fn step(&mut self, batch: &[f32]) {
        let Self { machine, settings, velocity, mu, lambda, chains } = self;
        let rows = split(batch, machine.visible);
        if !settings.persistent || chains.is_empty() {
            let count = if settings.persistent { settings.batch } else { rows.len() };
            *chains = rows.iter().cycle().take(count).map(|v| draw(machine.up(v, None))).collect();
        }
        let mut visible = Vec::new();
        for _ in 0..settings.gibbs_steps {
            let down = |h: &Vec<f64>| {
                if settings.sample_visible { draw(machine.down(h)) } else { machine.down(h) }
            };
            visible = chains.iter().map(down).collect();
            if settings.persistent || settings.gibbs_steps > 1 {
                *chains = visible.iter().map(|v| draw(machine.up(v, None))).collect();
            }
        }
        let statistics = |v: &[f64]| machine.statistics(v, None, &machine.up(v, None));
        let positive = mean_over(machine, &rows, statistics);
        let mut gradient = positive.clone();
        gradient.add(-1.0, &mean_over(machine, &visible, statistics));
        gradient.centre(mu, lambda);

        let mut change = machine.zeros();
        for (at, &value) in machine.values.iter().enumerate() {
            let is_weight = at < machine.a(0);
            let penalty =
                f64::from(settings.alpha) * value.min(0.0) + f64::from(settings.decay) * value;
            velocity.values[at] *= f64::from(settings.momentum);
            velocity.values[at] += gradient.values[at] - if is_weight { penalty } else { 0.0 };
            let step = f64::from(settings.rate) * velocity.values[at];
            change.values[at] = if is_weight && settings.project { step.max(-value) } else { step };
        }
        change.uncentre(mu, lambda);
        machine.add(1.0, &change);
        for (j, lambda) in lambda.iter_mut().enumerate() {
            *lambda += 0.01 * (positive.values[machine.b(j)] - *lambda);
        }
    }
}

/// Small weights, except that each unit follows one of the first four visible units, which are
/// binary, and that each of those is switched off by one unit. So the chains move, but not by chance.
fn saturated(visible: usize, hidden: usize, settings: &Settings) -> Machine {
    let mut machine = Machine::random(visible, hidden, 0, 0.1, 1);
    let mut add = |at: fn(&Machine, usize, usize) -> usize, i, j, value: f64| {
        let at = at(&machine, i, j);
        machine.values[at] = f64::from((machine.values[at] + value) as f32);
    };
    for j in 0..hidden {
        add(Machine::w, j % 4, j, 200.0);
        add(|machine, _, j| machine.b(j), 0, j, -100.0);
    }
    for i in 0..visible {
        // Visible 0 is always off in the chains and visible 1 always on; 2 and 3 keep their values.
        let free = if settings.sample_visible { [-100.0, 100.0][i % 2] } else { 0.0 };
        let bias = *[-1e4, 100.0, -100.0, -100.0].get(i).unwrap_or(&free);
        add(|machine, i, _| machine.a(i), i, 0, bias);
    }
    machine
}

#[test]
fn steps_match_the_reference() {
    let variants: [fn(&mut Settings); 9] = [
        |s| s.alpha = 0.0,
        |s| s.alpha = 2.0,
        |s| s.project = true,
        |s| s.momentum = 0.5,
        |s| s.decay = 0.05,
        |s| s.gibbs_steps = 3,
        |s| s.persistent = true,
        |s| (s.persistent, s.gibbs_steps) = (true, 2),
        |s| (s.persistent, s.momentum, s.decay, s.project) = (true, 0.9, 0.05, true),
    ];
    let mut random = Random::new(2);
    // The first and last batches are short.
    for (visible, hidden, sizes) in [(7, 5, [3, 8, 1]), (70, 67, [5, 66, 2])] {
        for settings in cases(&variants, hidden, sizes[1]) {
            let batches = [0, 1, 2].map(|step| {
                let mut batch = random.sparse(sizes[step] * visible, density(&settings, step));
                for row in batch.chunks_mut(visible) {
                    row[..4].fill_with(|| random.below(2) as f32);
                }
                batch
            });
            let mut means = random.uniform(visible, 0.0, 0.5);
            means[..4].copy_from_slice(&[0.25, 0.75, 0.5, 0.25]);
            let start = saturated(visible, hidden, &settings);
            let mut reference = Certain::new(start.clone(), settings, &means);
            let batches = batches.each_ref().map(Vec::as_slice);
            for (found, batch) in train(&start, &settings, &means, &batches).iter().zip(batches) {
                reference.step(batch);
                assert_close(&found.values, &reference.machine.values, 5e-5, settings);
            }
        }
    }
}

/// As `saturated`, with weights that 16 bits can hold. Each unit follows one of the first half of
/// the inputs, its leader, which is binary.
fn decided(visible: usize, hidden: usize, settings: &Settings) -> Machine {
    let mut machine = Machine::random(visible, hidden, 0, 0.02, 1);
    let leaders = visible / 2;
    for j in 0..hidden {
        let (w, b) = (machine.w(j % leaders, j), machine.b(j));
        (machine.values[w], machine.values[b]) = (50.0, -25.0);
    }
    for i in 0..visible {
        let free = if settings.sample_visible { [-25.0, 25.0][i % 2] } else { 0.0 };
        // Every third leader is off in the chains, whatever the data says.
        let (a, followers) = (machine.a(i), (hidden + leaders - 1 - i % leaders) / leaders);
        let leader = if i % 3 == 0 { -25.0 - 50.0 * followers as f64 } else { -25.0 };
        machine.values[a] = if i < leaders { leader } else { free };
    }
    machine
}

#[test]
fn integer_steps_are_close_to_the_reference() {
    let variants: [fn(&mut Settings); 5] = [
        |s| s.alpha = 2.0,
        |s| s.project = true,
        |s| (s.momentum, s.decay) = (0.5, 0.05),
        |s| s.gibbs_steps = 3,
        |s| s.persistent = true,
    ];
    let mut random = Random::new(2);
    for (visible, hidden, sizes) in [(7, 5, [3, 8]), (230, 150, [5, 140]), (600, 20, [30, 30])] {
        for mut settings in cases(&variants, hidden, sizes[1]) {
            (settings.arithmetic, settings.rate) = (Arithmetic::Int16, 0.001);
            let batches = [0, 1].map(|step| {
                let mut batch = random.sparse(sizes[step] * visible, density(&settings, step));
                for row in batch.chunks_mut(visible) {
                    row[..visible / 2].fill_with(|| f32::from(random.below(4) == 0));
                }
                batch
            });
            let means = random.uniform(visible, 0.0, 0.3);
            let start =
                Machine::from(Stored::of_machine(&decided(visible, hidden, &settings)).rbm());
            let mut reference = Certain::new(start.clone(), settings, &means);
            let batches = batches.each_ref().map(Vec::as_slice);
            for (found, batch) in train(&start, &settings, &means, &batches).iter().zip(batches) {
                reference.step(batch);
                let distance = |from: &Machine| {
                    let pairs = from.values.iter().zip(&reference.machine.values);
                    pairs.map(|(a, b)| (a - b).powi(2)).sum::<f64>().sqrt()
                };
                let error = distance(found) / distance(&start);
                assert!(error < 0.06, "{error} with {visible} inputs and {settings:?}");
            }
        }
    }
}

#[test]
fn weights_too_large_for_words_change_the_arithmetic_and_not_the_step() {
    let mut settings = Settings::paper(67);
    let start = Stored::of_machine(&saturated(70, 67, &settings));
    let data = Random::new(1).sparse(20 * 70, 0.3);
    let models = BOTH.map(|arithmetic| {
        settings.arithmetic = arithmetic;
        let mut trainer = rbm_trainer(&settings, Some(start.rbm()), &[0.2; 70]);
        trainer.step(&compute(), Rows::dense(&data, 70).unwrap()).unwrap();
        assert_eq!(trainer.model().settings().unwrap().arithmetic, Arithmetic::F32);
        Machine::from(trainer.model()).values
    });
    assert_eq!(models[0], models[1]);
}

const DATA: [f32; 12] = [1.0, 0.0, 1.0, 0.0, 1.0, 1.0, 0.0, 0.0, 0.5, 1.0, 0.0, 0.0];

fn data_statistics(machine: &Machine) -> Machine {
    mean_over(machine, &split(&DATA, 3), |v| machine.statistics(v, None, &machine.up(v, None)))
}

#[test]
fn the_mean_cd_gradient_is_that_of_exact_enumeration() {
    let (machine, batch, means) =
        (Machine::random(3, 2, 0, 2.5, 3), DATA.repeat(16_000), [0.5, 0.25, 0.6]);
    let cases =
        [(1, true, false), (2, true, false), (1, false, false), (3, false, true), (1, true, true)];
    for (arithmetic, (gibbs_steps, sampled, centred)) in
        BOTH.into_iter().flat_map(|each| cases.map(|case| (each, case)))
    {
        let mut settings = Settings::paper(2);
        settings.arithmetic = arithmetic;
        (settings.batch, settings.rate, settings.alpha) = (64_000, 1.0, 0.0);
        (settings.gibbs_steps, settings.sample_visible, settings.centred) =
            (gibbs_steps, sampled, centred);
        let mut expected = data_statistics(&machine);
        let chain = |v: &[f64]| machine.chain_statistics(v, None, gibbs_steps, sampled);
        expected.add(-1.0, &mean_over(&machine, &split(&DATA, 3), chain));
        if centred {
            let (mu, lambda) = (widen(&means), machine.up(&widen(&means), None));
            expected.centre(&mu, &lambda);
            expected.uncentre(&mu, &lambda);
        }
        // Four standard errors of a mean of 64,000 values in [0, 1].
        let found = change(&machine, &settings, &means, &batch);
        assert_close(&found, &expected.values, 0.008, settings);
    }
}

#[test]
fn long_and_persistent_chains_give_the_gradient_of_the_likelihood() {
    BOTH.into_iter().for_each(check_long_chains);
}

fn check_long_chains(arithmetic: Arithmetic) {
    let machine = Machine::random(3, 2, 0, 2.5, 4);
    let expected = machine.finite_differences(|machine| {
        let total: f64 = states(3).iter().map(|v| machine.weight_of(v, None)).sum();
        split(&DATA, 3).iter().map(|v| (machine.weight_of(v, None) / total).ln() / 4.0).sum()
    });
    let mut settings = Settings::paper(2);
    settings.arithmetic = arithmetic;
    (settings.batch, settings.rate, settings.alpha, settings.gibbs_steps) = (32_000, 1.0, 0.0, 25);
    let found = change(&machine, &settings, &[0.5; 3], &DATA.repeat(8000));
    assert_close(&found, &expected.values, 0.011, "CD-25");

    // The rate is so low that the chains keep up. Four rows feed 4,000 chains.
    (settings.batch, settings.rate, settings.gibbs_steps, settings.persistent) =
        (4000, 0.002, 1, true);
    let path = train(&machine, &settings, &[0.5; 3], &[&DATA[..]; 80]);
    let mut excess = machine.zeros();
    for pair in path[19..].windows(2) {
        excess.add(500.0 / 60.0, &pair[1]);
        excess.add(-500.0 / 60.0, &pair[0]);
        excess.add(-1.0 / 60.0, &data_statistics(&pair[0]));
        excess.add(1.0 / 60.0, &pair[0].model_statistics());
    }
    assert_close(&excess.values, &machine.zeros().values, 0.006, "PCD");
}

#[test]
fn a_long_chain_visits_each_state_as_often_as_it_should() {
    BOTH.into_iter().for_each(check_visits);
}

fn check_visits(arithmetic: Arithmetic) {
    // With a row of zeros and a single chain, a step lowers the bias of each visible unit that is
    // on. Only these biases are zero, so only they can register so small a rate.
    let mut machine = Machine::random(3, 2, 0, 2.0, 5);
    let biases = machine.a(0)..machine.b(0);
    machine.values[biases.clone()].fill(0.0);
    let mut settings = Settings::paper(2);
    settings.arithmetic = arithmetic;
    (settings.batch, settings.rate, settings.alpha, settings.persistent) = (1, 1e-12, 0.0, true);
    let (mut frequencies, mut before) = ([0.0; 8], vec![0.0; 3]);
    for found in train(&machine, &settings, &[0.5; 3], &vec![&[0.0; 3][..]; 60_000]) {
        let now = found.values[biases.clone()].to_vec();
        let state: usize = (0..3).map(|i| usize::from(now[i] < before[i]) << i).sum();
        frequencies[state] += 1.0 / 60_000.0;
        before = now;
    }
    let weights: Vec<_> = states(3).iter().map(|v| machine.weight_of(v, None)).collect();
    let exact: Vec<_> = weights.iter().map(|weight| weight / weights.iter().sum::<f64>()).collect();
    assert_close(&frequencies, &exact, 0.008, "frequencies");
}

#[test]
fn training_starts_as_the_method_says() {
    let means = [0.0, 0.2, 0.9, 1.0];
    for settings in [Settings::paper(70), Settings::new(70)] {
        let start = Machine::from(rbm_trainer(&settings, None, &means).model());
        let weights = &start.values[..start.a(0)];
        assert!(weights.iter().all(|weight| (0.0..0.01).contains(weight)));
        assert_close(&[weights.iter().sum::<f64>() / 280.0], &[0.005], 7e-4, "mean weight");
        let (mu, lambda) = if settings.centred {
            (widen(&means), 1.0 / (1.0 + 2f64.exp()))
        } else {
            (vec![0.0; 4], 0.0)
        };
        assert_close(&start.hidden_inputs(&mu, None), &[-2.0; 70], 1e-6, settings);
        assert_close(&start.down(&[lambda; 70]), &[0.001, 0.2, 0.9, 0.999], 1e-5, settings);
    }
}
