//! Gibbs chains along the path from independent inputs (temperature 0) to the model (1).

use nrbm_core::Kernel;
use nrbm_core::rbm::Rbm;

use super::Machine;
use super::layer::{Aligned, Layer, sum};
use crate::base::{Error, Result, Runtime};
use crate::dataset::Dataset;
use crate::fit::Observer;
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
    let pick = |mut chains: Chains<'_>| {
        if sampling.probabilities { chains.visible.values() } else { chains.visible.states() }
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
        .flat_map(|own| own.hidden.states())
        .take(sampling.rows * machine.rbm.hidden())
        .collect())
}

/// Takes one Gibbs step from each row, and returns the inputs that are drawn.
pub fn gibbs_step(model: &Model, data: &Dataset, seed: u64, runtime: &Runtime) -> Result<Vec<f32>> {
    let machine = Machine::of(model)?;
    let (mut storage, units) = (Aligned::default(), machine.rbm.hidden());
    let exchanged = machine.exchanged(&mut storage)?;
    let (probabilities, mut drawn) =
        (model.transform(data, &data.all_rows(), runtime)?, Vec::new());
    for (block, rows) in (0..).zip(probabilities.chunks(BLOCK * units)) {
        let mut chains =
            Chains::new(&machine, rows.len() / units, runtime.kernel(), [seed, block])?;
        chains.hidden.for_each_run(|chain, first, run| {
            let pairs = run.iter_mut().zip(&rows[chain * units + first..]);
            pairs.for_each(|(log_odds, p)| *log_odds = libm::logf(p / (1.0 - p)));
        });
        chains.evidence.copy_from_slice(&chains.hidden.tiles);
        chains.step(&exchanged, 1.0)?;
        drawn.extend(chains.visible.states());
    }
    Ok(drawn)
}

/// A block of chains.
pub(super) struct Chains<'a> {
    machine: &'a Machine<'a>,
    kernel: Kernel,
    /// The seed, the block and the count of its draws.
    stream: [u64; 3],
    visible: Layer,
    hidden: Layer,
    /// `b + v W`, as the hidden layer's tiles.
    evidence: Aligned,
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
                temperature(step)
            },
        )
    }

    /// Starts `count` chains from independent inputs, and takes steps 1 to `steps`. Before each, `prepare`
    /// gives its temperature.
    pub(super) fn run(
        &self,
        count: usize,
        steps: usize,
        seed: u64,
        runtime: &Runtime,
        observer: &dyn Observer,
        prepare: impl Fn(&mut Chains<'_>, usize) -> f32 + Sync,
    ) -> Result<Vec<Chains<'_>>> {
        let most = MOST_VALUES / (2 * (self.rbm.visible() + self.rbm.hidden()));
        if !(1..=most).contains(&count) || !(1..=MOST_STEPS).contains(&steps) {
            return Err(Error::usage(format!(
                "this model can run 1 to {most} chains, of 1 to {MOST_STEPS} steps"
            )));
        }
        let (blocks, done) = (count.div_ceil(BLOCK), std::sync::atomic::AtomicUsize::new(0));
        let mut storage = Aligned::default();
        let exchanged = self.exchanged(&mut storage)?;
        runtime.map(0..blocks, |block, runtime| {
            let count = BLOCK.min(count - block * BLOCK);
            let mut chains = Chains::new(self, count, runtime.kernel(), [seed, block as u64])?;
            for step in 1..=steps {
                observer.go_on()?;
                let temperature = prepare(&mut chains, step);
                chains.step(&exchanged, temperature)?;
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
    fn new(
        machine: &'a Machine<'a>,
        count: usize,
        kernel: Kernel,
        stream: [u64; 2],
    ) -> Result<Self> {
        let hidden = Layer::new(machine.rbm.hidden(), count);
        let mut chains = Self {
            machine,
            kernel,
            stream: [stream[0], stream[1], 0],
            visible: Layer::new(machine.rbm.visible(), count),
            evidence: Aligned::zeros(hidden.tiles.len()),
            hidden,
            tilts: vec![0.0; machine.base.len()],
            stiffness: 0.0,
            pulls: vec![0.0; count],
            log_weights: vec![0.0; count],
        };
        chains
            .visible
            .for_each_run(|_, first, run| run.copy_from_slice(&machine.base[first..][..run.len()]));
        chains.draw_visible().map(|()| chains)
    }

    /// Draws from the visible log-odds, and brings the evidence up to date.
    fn draw_visible(&mut self) -> Result<()> {
        let (mut samples, tiles) = self.visible.parts();
        self.stream[2] += 1;
        samples.draw(self.kernel, self.stream, tiles)?;
        Ok(self.machine.rbm.hidden_log_odds(self.kernel, &samples, &mut self.evidence)?)
    }

    fn temper_evidence(&mut self, temperature: f32) {
        let pairs = self.hidden.tiles.iter_mut().zip(&*self.evidence);
        pairs.for_each(|(log_odds, evidence)| *log_odds = temperature * evidence);
    }

    /// Moves each input's tilt so as to bring its mean over the chains nearer to that of training.
    fn tilt(&mut self) {
        let count = self.pulls.len();
        let (mut sums, mut totals) = (vec![0.0; self.tilts.len()], vec![0.0; count]);
        self.visible.for_each_run(|chain, first, run| {
            sums[first..].iter_mut().zip(&*run).for_each(|(sum, probability)| *sum += probability);
            totals[chain] += sum(run);
        });
        for ((tilt, sum), mean) in self.tilts.iter_mut().zip(sums).zip(self.machine.means) {
            let found = sum / count as f32;
            // The slope of the sigmoid between the two turns their gap into log-odds.
            let middle = (mean + found) / 2.0;
            *tilt += TILT_RATE * (mean - found) / (middle * (1.0 - middle) + 0.01);
        }
        let Some(spread) = self.machine.total_sd else { return };
        let usual = sum(self.machine.means);
        let gaps = totals.iter().map(|total| (total - usual) / spread);
        let variance = gaps.clone().map(|gap| gap * gap).sum::<f32>() / count as f32;
        self.stiffness =
            (self.stiffness + TILT_RATE * (variance - 1.0).min(1.0)).clamp(0.0, spread);
        self.pulls = gaps.map(|gap| -self.stiffness * gap / spread).collect();
    }

    /// One Gibbs step, which leaves the distribution at this temperature as it is.
    pub(super) fn step(&mut self, exchanged: &Rbm<'_>, temperature: f32) -> Result<()> {
        self.temper_evidence(temperature);
        let (mut samples, tiles) = self.hidden.parts();
        self.stream[2] += 1;
        samples.draw(self.kernel, self.stream, tiles)?;
        exchanged.hidden_log_odds(self.kernel, &samples, &mut self.visible.tiles)?;
        let offset = |(base, tilt): (&f32, &f32)| (1.0 - temperature) * base + tilt;
        let offsets = Vec::from_iter(self.machine.base.iter().zip(&self.tilts).map(offset));
        self.visible.for_each_run(|chain, first, run| {
            let pull = self.pulls[chain];
            for (value, offset) in run.iter_mut().zip(&offsets[first..]) {
                *value = temperature * *value + offset + pull;
            }
        });
        self.draw_visible()
    }

    /// Weights each chain by how much likelier its row becomes from one temperature to the next.
    pub(super) fn reweigh(&mut self, from: f32, to: f32) {
        let [before, _] = [from, to].map(|temperature| {
            self.temper_evidence(temperature);
            self.kernel.softplus(&mut self.hidden.tiles);
            self.hidden.tiles.to_vec()
        });
        self.hidden.tiles.iter_mut().zip(&before).for_each(|(after, before)| *after -= before);
        self.hidden.for_each_run(|chain, _, run| self.log_weights[chain] += f64::from(sum(run)));
        let (biases, base) = (self.machine.rbm.visible_bias(), &self.machine.base);
        for (chain, weight) in self.log_weights.iter_mut().enumerate() {
            let gains = self.visible.on(chain).map(|input| f64::from(biases[input] - base[input]));
            *weight += (f64::from(to) - f64::from(from)) * gains.sum::<f64>();
        }
    }
}
