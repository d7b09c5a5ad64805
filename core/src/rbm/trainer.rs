//! Contrastive divergence, one batch at a time.

use super::integer::Integer;
use super::{Arithmetic, Rbm, Settings};
use crate::compute::{Compute, Tiles};
use crate::error::{Error, Result, expect_size};
use crate::kernel::{Kernel, PANEL};
use crate::layer::{BatchBuffer, Chain, Extras, Shape, Training, check_parameters, run_length};
use crate::matrix::Rows;
use crate::rng::Key;
use crate::slices::{cast, cast_mut};
use crate::workspace::{Arena, Capacity};

/// Weights start uniform between zero and this, as in the paper.
const INITIAL_WEIGHT: f32 = 0.01;
/// The share of each batch in the running mean of the hidden units.
pub(super) const MEAN_RATE: f32 = 0.01;

/// Trains an RBM in the caller's memory.
pub struct Trainer<'w> {
    settings: Settings,
    training: Training<'w>,
    chain: Chain<'w>,
    /// The state of training in 16 bits. It is `None` when training is in floats.
    integer: Option<Integer<'w>>,
}

impl<'w> Trainer<'w> {
    /// The bytes of workspace that a trainer needs, at any alignment.
    pub fn workspace_size(settings: &Settings, capacity: Capacity) -> Result<usize> {
        let (shape, capacity) = checked(settings, capacity)?;
        Arena::measure(|arena| Trainer::carve(arena, settings, shape, capacity))
    }

    /// Starts from random weights. `input_means` is each input's mean over the training rows.
    pub fn new(
        settings: &Settings,
        capacity: Capacity,
        input_means: &[f32],
        workspace: &'w mut [u8],
    ) -> Result<Self> {
        let mut trainer = Self::empty(settings, capacity, workspace)?;
        let centres = settings.centred.then(|| Kernel::PORTABLE.sigmoid_one(settings.hidden_bias));
        let mut random = Key::new(settings.seed).at(0).stream();
        trainer.training.start(input_means, centres, settings.hidden_bias, || {
            INITIAL_WEIGHT * random.uniform()
        })?;
        settings.record(trainer.training.history);
        Ok(trainer)
    }

    /// Carries on from a model. With its own settings and running state, the result is the same,
    /// bit for bit, as if training had never stopped. Otherwise momentum and chains start afresh,
    /// and `input_means` is used for centring.
    pub fn resume(
        settings: &Settings,
        capacity: Capacity,
        model: &Rbm<'_>,
        input_means: &[f32],
        workspace: &'w mut [u8],
    ) -> Result<Self> {
        expect_size("inputs", model.visible(), capacity.inputs)?;
        expect_size("hidden units", model.hidden(), settings.hidden)?;
        let mut trainer = Self::new(settings, capacity, input_means, workspace)?;
        let state_of = |Settings { centred, momentum, persistent, batch, .. }| {
            (centred, momentum != 0.0, persistent.then_some(batch))
        };
        let compatible = model.settings().map(state_of) == Some(state_of(*settings));
        if trainer.training.restore(model.parameters, model.history, compatible, None)? {
            if settings.persistent {
                trainer.restore_chains();
            }
        } else if settings.centred {
            let hidden_means = &mut trainer.training.means().1[..settings.hidden];
            model.transform_row(Kernel::PORTABLE, input_means, hidden_means)?;
        }
        settings.record(trainer.training.history);
        Ok(trainer)
    }

    fn empty(settings: &Settings, capacity: Capacity, workspace: &'w mut [u8]) -> Result<Self> {
        let (shape, capacity) = checked(settings, capacity)?;
        Arena::carve(workspace, |arena| Self::carve(arena, settings, shape, capacity))
    }

    fn carve(arena: &mut Arena<'w>, settings: &Settings, shape: Shape, capacity: Capacity) -> Self {
        let history = if settings.persistent { 2 * shape.panels() * settings.batch } else { 0 };
        let extras = Extras {
            parameters: 0,
            moments: usize::from(settings.momentum != 0.0),
            history,
            rows: 0,
        };
        Self {
            settings: *settings,
            training: Training::carve(arena, shape, capacity, settings.batch, extras),
            chain: Chain::carve(arena, shape, settings.batch, settings.sample_visible),
            integer: (settings.arithmetic == Arithmetic::Int16)
                .then(|| Integer::carve(arena, settings, shape, capacity.threads)),
        }
    }

    /// The model so far, with the running state that makes it a checkpoint.
    pub fn model(&self) -> Rbm<'_> {
        Rbm {
            shape: self.training.shape,
            parameters: self.training.parameters,
            history: self.training.history,
        }
    }

    /// Changes the learning rate of later steps.
    pub fn set_rate(&mut self, rate: f32) -> Result<()> {
        let settings = Settings { rate, ..self.settings };
        settings.check()?;
        settings.record(self.training.history);
        self.settings = settings;
        Ok(())
    }

    /// Learns from one batch of inputs in [0, 1]. A refused batch changes nothing.
    pub fn step(&mut self, compute: &Compute<'_>, batch: Rows<'_>) -> Result<()> {
        BatchBuffer::admit(self.training.layout.capacity, self.settings.batch, &batch)?;
        self.fit_scale(compute)?;
        let magnitude = match &mut self.integer {
            Some(integer) => {
                integer.step(compute, &self.settings, &mut self.training, self.chain.hidden, &batch)
            }
            None => self.step_in_floats(compute, &batch),
        };
        if self.settings.persistent {
            let chains: &[u32] = cast(self.chain.hidden);
            let start = self.training.history.len() - chains.len();
            self.training.history[start..].copy_from_slice(chains);
        }
        self.training.finish_step(magnitude)?;
        self.fit_scale(compute)
    }

    /// Makes sure that no sum of 16-bit weights can overflow, or else changes to floats.
    fn fit_scale(&mut self, compute: &Compute<'_>) -> Result<()> {
        if self
            .integer
            .as_mut()
            .is_none_or(|integer| integer.fit_scale(compute, &mut self.training))
        {
            return Ok(());
        }
        (self.integer, self.settings.arithmetic) = (None, Arithmetic::F32);
        self.settings.record(self.training.history);
        check_parameters(self.training.parameters).map_err(|_| Error::Diverged)
    }

    /// Returns the summed magnitude of the visible biases.
    fn step_in_floats(&mut self, compute: &Compute<'_>, batch: &Rows<'_>) -> f32 {
        let key = self.training.step_key();
        let chains = if self.settings.persistent { self.settings.batch } else { batch.len() };

        self.positive_phase(compute, batch, key.at(0));
        for gibbs_step in 1..=self.settings.gibbs_steps as u64 {
            let (down, up) = (key.at(2 * gibbs_step - 1), key.at(2 * gibbs_step));
            self.chain.hidden_to_visible(compute, &mut self.training, chains, down);
            if gibbs_step < self.settings.gibbs_steps as u64 {
                self.visible_to_hidden(compute, batch.len(), chains, up);
            } else {
                self.learn(compute, batch.len(), chains, up);
            }
        }
        let weights = [1.0 / batch.len() as f32, 1.0 / chains as f32];
        let (rule, sums) = (self.settings.rule(), &*self.chain.visible_sums);
        self.training.update_visible_bias(compute.kernel, &rule, batch.len(), weights, sums)
    }

    fn restore_chains(&mut self) {
        let chains: &mut [u32] = cast_mut(self.chain.hidden);
        chains
            .copy_from_slice(&self.training.history[self.training.history.len() - chains.len()..]);
        // A file could set the bits of padding units, which have no weights to look up.
        for (panel, words) in self.chain.hidden.chunks_mut(self.settings.batch).enumerate() {
            let real = u64::MAX >> (64 - run_length(self.settings.hidden, panel));
            words.iter_mut().for_each(|word| *word &= real);
        }
    }

    /// The positive phase: the hidden posteriors of the data, and the chains' start.
    fn positive_phase(&mut self, compute: &Compute<'_>, batch: &Rows<'_>, key: Key) {
        let start_chains = !self.settings.persistent || self.training.warm_steps() == 0;
        let (rows, hidden) = (batch.len(), Tiles::new(self.chain.hidden, self.chain.capacity));
        self.training.for_each_panel(
            compute,
            rows,
            hidden,
            |scratch| scratch.batch.load(compute, batch),
            |layer, _, panel, positive, hidden, scratch| {
                let (bias, samples) = (layer.panel_bias(panel), hidden.next_tile());
                scratch.batch.operand().multiply(compute, layer.panel(panel), bias, positive);
                if start_chains {
                    let units = run_length(layer.shape.units, panel);
                    let (lanes, drawn) = (key.at(panel as u64).lanes(), &mut samples[..rows]);
                    compute.kernel.sigmoid_and_draw(positive, bias.len(), units, &lanes, drawn);
                    // Persistent chains can outnumber a short first batch.
                    (rows..samples.len()).for_each(|chain| samples[chain] = samples[chain - rows]);
                } else {
                    compute.kernel.sigmoid(positive);
                }
            },
        );
    }

    /// The upward half of a Gibbs step that is not the last.
    fn visible_to_hidden(&mut self, compute: &Compute<'_>, rows: usize, chains: usize, key: Key) {
        let (visible, hidden) = self.chain.states(self.training.shape.inputs);
        self.training.for_each_panel(
            compute,
            rows,
            hidden,
            |_| (),
            |layer, _, panel, _, hidden, scratch| {
                let (bias, units) = (layer.panel_bias(panel), run_length(layer.shape.units, panel));
                let tile = &mut scratch.tile[..chains * bias.len()];
                visible.multiply(compute, layer.panel(panel), bias, tile);
                let (lanes, drawn) =
                    (key.at(panel as u64).lanes(), &mut hidden.next_tile()[..chains]);
                compute.kernel.sigmoid_and_draw(tile, bias.len(), units, &lanes, drawn);
            },
        );
    }

    /// The last upward half-step and the update, done together while each panel is in cache.
    fn learn(&mut self, compute: &Compute<'_>, rows: usize, chains: usize, key: Key) {
        let (kernel, settings, rule) = (compute.kernel, self.settings, self.settings.rule());
        let (visible, hidden) = self.chain.states(self.training.shape.inputs);
        self.training.update_panels(compute, rows, 0, hidden, |mut panel, hidden, scratch| {
            let width = panel.hidden_means.len();
            let negative = &mut scratch.tile[..chains * width];
            visible.multiply(compute, panel.weights.values, panel.bias.values, negative);
            if settings.persistent {
                let lanes = key.at(panel.index as u64).lanes();
                kernel.sigmoid_and_draw(negative, width, panel.units, &lanes, hidden.next_tile());
            } else {
                kernel.sigmoid(negative);
            }
            // Each phase is averaged over its own count. Padding gets a factor of zero.
            let (mut factors, mut sums) = ([0.0; PANEL], [0.0; PANEL]);
            factors[..panel.units].fill(1.0 / rows as f32);
            kernel.centre_rows(panel.positive, panel.hidden_means, &factors, &mut sums[..width]);
            let mean_excess = sums;
            factors[..panel.units].fill(-1.0 / chains as f32);
            kernel.centre_rows(negative, panel.hidden_means, &factors, &mut sums[..width]);
            let (data, model) = (scratch.batch.operand(), Some((visible, &*negative)));
            panel.learn(compute, &rule, data, model, &sums[..width], scratch.square);
            if settings.centred {
                kernel.add_scaled(MEAN_RATE, &mean_excess[..width], panel.hidden_means);
            }
        });
    }
}

fn checked(settings: &Settings, capacity: Capacity) -> Result<(Shape, Capacity)> {
    settings.check()?;
    Ok((Shape::new(capacity.inputs, settings.hidden)?, capacity.checked()?))
}
