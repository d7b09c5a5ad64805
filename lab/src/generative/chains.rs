//! Gibbs chains along the path from independent inputs (temperature 0) to the model (1).

use nrbm_core::Kernel;

use super::{Machine, total};
use crate::base::{Error, Random, Result, Runtime};
use crate::dataset::Dataset;
use crate::fit::Observer;
use crate::metrics::voting::dot_products;
use crate::model::Model;

/// Chains run in blocks of a fixed size, each with its own stream, so threads change nothing.
const BLOCK: usize = 50;
const MOST_VALUES: usize = 1 << 29;
const MOST_STEPS: usize = 100_000_000;
/// The share of the gap in log-odds, between the chains and the training rows, that one step closes.
const TILT_RATE: f32 = 0.1;

/// How rows are drawn.
#[derive(Clone, Copy, Debug)]
pub struct Sampling {
    /// The rows to draw, each from a chain of its own.
    pub rows: usize,
    /// The Gibbs steps of each chain. The first half anneals from independent inputs to the model.
    pub steps: usize,
    /// Whether to give each input's probability in the last step, in place of its draw.
    pub probabilities: bool,
    /// The seed.
    pub seed: u64,
}

impl Default for Sampling {
    fn default() -> Self {
        Self { rows: 100, steps: 1_000, probabilities: false, seed: 0 }
    }
}

/// Draws rows of the model's inputs, one after another.
///
/// Training shapes a model only near its rows, and a long chain can drift far from them. So if the
/// model knows its inputs' means, their biases are tilted until the chains have those means too.
/// Empty and full rows could also give those, so rows' totals are held to their SD in training.
pub fn sample(
    model: &Model,
    sampling: Sampling,
    runtime: &Runtime,
    observer: &dyn Observer,
) -> Result<Vec<f32>> {
    let pick = |chains: Chains<'_>| {
        if sampling.probabilities { chains.probabilities } else { chains.visible }
    };
    let machine = Machine::of(model)?;
    Ok(machine
        .settle(sampling, runtime, observer)?
        .into_iter()
        .flat_map(pick)
        .take(sampling.rows * machine.rbm.visible())
        .collect())
}

/// As [`sample`], but the hidden states that those rows were drawn from.
pub fn sample_hidden(model: &Model, sampling: Sampling, runtime: &Runtime) -> Result<Vec<f32>> {
    let machine = Machine::of(model)?;
    Ok(machine
        .settle(sampling, runtime, &())?
        .into_iter()
        .flat_map(|own| own.hidden)
        .take(sampling.rows * machine.rbm.hidden())
        .collect())
}

/// Takes one Gibbs step from each row, and returns the inputs that are drawn.
pub fn gibbs_step(model: &Model, data: &Dataset, seed: u64, runtime: &Runtime) -> Result<Vec<f32>> {
    let machine = Machine::of(model)?;
    let mut chains = Chains::new(&machine, 1, runtime.kernel(), Random::new(seed, 0));
    chains.hidden = model.transform(data, &data.all_rows(), runtime)?;
    chains.go_down(1.0);
    Ok(chains.visible)
}

/// A block of chains.
pub(super) struct Chains<'a> {
    machine: &'a Machine<'a>,
    kernel: Kernel,
    random: Random,
    visible: Vec<f32>,
    probabilities: Vec<f32>,
    /// `b + v W` for each chain.
    evidence: Vec<f32>,
    hidden: Vec<f32>,
    /// What is added to each input's log-odds.
    tilts: Vec<f32>,
    /// How hard a chain is pulled toward the mean total, and the log-odds that this adds in each chain.
    stiffness: f32,
    pulls: Vec<f32>,
    /// Each chain's log importance weight.
    pub(super) log_weights: Vec<f64>,
}

impl Machine<'_> {
    fn settle(
        &self,
        sampling: Sampling,
        runtime: &Runtime,
        observer: &dyn Observer,
    ) -> Result<Vec<Chains<'_>>> {
        let Sampling { rows, steps, seed, .. } = sampling;
        let temperature = |step: usize| (2.0 * step as f64 / steps as f64).min(1.0) as f32;
        // The tilts follow a whole block, however few rows are wanted.
        self.run(
            rows.checked_next_multiple_of(BLOCK).unwrap_or(rows),
            steps,
            seed,
            runtime,
            observer,
            |chains, step| {
                chains.tilt();
                chains.step(temperature(step))
            },
        )
    }

    /// Starts `count` chains from independent inputs, and calls `advance` for steps 1 to `steps`.
    pub(super) fn run(
        &self,
        count: usize,
        steps: usize,
        seed: u64,
        runtime: &Runtime,
        observer: &dyn Observer,
        advance: impl Fn(&mut Chains<'_>, usize) + Sync,
    ) -> Result<Vec<Chains<'_>>> {
        let most = MOST_VALUES / (2 * (self.rbm.visible() + self.rbm.hidden()));
        if !(1..=most).contains(&count) || !(1..=MOST_STEPS).contains(&steps) {
            return Err(Error::usage(format!(
                "this model can run 1 to {most} chains, of 1 to {MOST_STEPS} steps"
            )));
        }
        let (blocks, done) = (count.div_ceil(BLOCK), std::sync::atomic::AtomicUsize::new(0));
        runtime.map(0..blocks, |block, runtime| {
            let random = Random::new(seed, block as u64);
            let mut chains =
                Chains::new(self, BLOCK.min(count - block * BLOCK), runtime.kernel(), random);
            for step in 1..=steps {
                observer.go_on()?;
                advance(&mut chains, step);
                if step % 100 == 0 {
                    let done = done.fetch_add(100, std::sync::atomic::Ordering::Relaxed) + 100;
                    observer.count("steps", done, blocks.saturating_mul(steps));
                }
            }
            Ok(chains)
        })
    }
}

impl<'a> Chains<'a> {
    fn new(machine: &'a Machine<'a>, count: usize, kernel: Kernel, random: Random) -> Self {
        let mut chains = Self {
            machine,
            kernel,
            random,
            visible: Vec::new(),
            probabilities: machine.base.repeat(count),
            evidence: Vec::new(),
            hidden: Vec::new(),
            tilts: vec![0.0; machine.base.len()],
            stiffness: 0.0,
            pulls: Vec::new(),
            log_weights: vec![0.0; count],
        };
        chains.draw_visible();
        chains
    }

    /// Draws from the log-odds in `probabilities`, and brings the evidence up to date.
    fn draw_visible(&mut self) {
        let Machine { rbm, by_unit, .. } = self.machine;
        self.kernel.sigmoid(&mut self.probabilities);
        self.visible.clone_from(&self.probabilities);
        draw(&mut self.visible, &mut self.random);
        dot_products(&self.visible, by_unit, rbm.visible(), &mut self.evidence);
        for row in self.evidence.chunks_exact_mut(rbm.hidden()) {
            row.iter_mut().zip(rbm.hidden_bias()).for_each(|(value, bias)| *value += bias);
        }
    }

    fn temper_evidence(&mut self, temperature: f32) {
        self.hidden.clear();
        self.hidden.extend(self.evidence.iter().map(|value| temperature * value));
    }

    /// Moves each input's tilt so as to bring its mean over the chains nearer to that of training.
    fn tilt(&mut self) {
        let mut sums = vec![0.0; self.machine.means.len()];
        for row in self.probabilities.chunks_exact(self.tilts.len()) {
            sums.iter_mut().zip(row).for_each(|(sum, probability)| *sum += probability);
        }
        for ((tilt, sum), mean) in self.tilts.iter_mut().zip(sums).zip(self.machine.means) {
            let found = sum / self.log_weights.len() as f32;
            // The slope of the sigmoid between the two turns their gap into log-odds.
            let middle = (mean + found) / 2.0;
            *tilt += TILT_RATE * (mean - found) / (middle * (1.0 - middle) + 0.01);
        }
        let Some(spread) = self.machine.total_sd else { return };
        let usual = total(self.machine.means);
        let gaps = self
            .probabilities
            .chunks_exact(self.tilts.len())
            .map(|row| (total(row) - usual) as f32 / spread);
        let variance =
            gaps.clone().map(|gap| gap * gap).sum::<f32>() / self.log_weights.len() as f32;
        self.stiffness =
            (self.stiffness + TILT_RATE * (variance - 1.0).min(1.0)).clamp(0.0, spread);
        self.pulls = gaps.map(|gap| -self.stiffness * gap / spread).collect();
    }

    /// One Gibbs step, which leaves the distribution at this temperature as it is.
    pub(super) fn step(&mut self, temperature: f32) {
        self.temper_evidence(temperature);
        self.kernel.sigmoid(&mut self.hidden);
        self.go_down(temperature);
    }

    /// Draws the hidden units from the probabilities in `hidden`, and then the inputs from those.
    fn go_down(&mut self, temperature: f32) {
        let Machine { rbm, by_input, base, .. } = self.machine;
        draw(&mut self.hidden, &mut self.random);
        dot_products(&self.hidden, by_input, rbm.hidden(), &mut self.probabilities);
        for (chain, row) in self.probabilities.chunks_exact_mut(rbm.visible()).enumerate() {
            let pull = self.pulls.get(chain).unwrap_or(&0.0);
            for (((value, bias), base), tilt) in
                row.iter_mut().zip(rbm.visible_bias()).zip(base).zip(&self.tilts)
            {
                *value = temperature * (*value + bias) + (1.0 - temperature) * base + tilt + pull;
            }
        }
        self.draw_visible();
    }

    /// Weights each chain by how much likelier its row becomes from one temperature to the next.
    pub(super) fn reweigh(&mut self, from: f32, to: f32) {
        let Machine { rbm, base, .. } = self.machine;
        for (temperature, sign) in [(to, 1.0), (from, -1.0)] {
            self.temper_evidence(temperature);
            self.kernel.softplus(&mut self.hidden);
            let rows = self.log_weights.iter_mut().zip(self.hidden.chunks_exact(rbm.hidden()));
            rows.for_each(|(weight, row)| *weight += sign * total(row));
        }
        for (weight, row) in
            self.log_weights.iter_mut().zip(self.visible.chunks_exact(rbm.visible()))
        {
            let gains = row.iter().zip(rbm.visible_bias()).zip(base);
            let gain: f64 = gains.map(|((on, bias), base)| f64::from(on * (bias - base))).sum();
            *weight += (f64::from(to) - f64::from(from)) * gain;
        }
    }
}

fn draw(probabilities: &mut [f32], random: &mut Random) {
    for value in probabilities {
        *value = f32::from(u8::from(random.uniform() < f64::from(*value)));
    }
}
