//! The memory of a Boltzmann machine in training, and the step that updates it panel by panel.

use super::history::{self, HEADER};
use super::parameters::Parameters;
use super::{BatchBuffer, Layer, Operand, PARAMETER_LIMIT, Shape, padded, run_length};
use crate::compute::{Compute, Divisible, Tiles};
use crate::error::{Error, Result, expect_size};
use crate::kernel::{Centring, Kernel, PANEL, Rule};
use crate::matrix::first_outside_unit;
use crate::rng::Key;
use crate::slices::cast_mut;
use crate::workspace::{Arena, Capacity};

/// Input means are held this far from 0 and 1, so that their logits are moderate.
const MEAN_MARGIN: f32 = 1e-3;

/// A gradient of up to this many weights (512 KiB) stays in a core's own cache.
const MOST_KEPT: usize = 1 << 17;

/// The sizes that fix one thread's scratch.
#[derive(Clone, Copy)]
pub(crate) struct Layout {
    pub(crate) capacity: Capacity,
    pub(crate) batch: usize,
    width: usize,
    /// The most rows in one block of weights.
    height: usize,
    /// Whether the whole gradient is kept, which is faster for one narrow panel.
    keeps_gradient: bool,
}

/// One thread's working memory.
pub(crate) struct Scratch<'a> {
    pub(crate) batch: BatchBuffer<'a>,
    /// A batch high and a panel wide.
    pub(crate) tile: &'a mut [f32],
    /// A block of gradient, or of transposed weights.
    pub(crate) square: &'a mut [f32],
}

impl Layout {
    pub(crate) fn carve<'a>(self, arena: &mut Arena<'a>) -> Scratch<'a> {
        let whole = if self.keeps_gradient { self.capacity.inputs } else { 0 };
        Scratch {
            batch: BatchBuffer::carve(arena, self.capacity, self.batch, !self.keeps_gradient),
            tile: arena.take(&[self.batch, self.width.max(self.height)]),
            square: arena.take(&[self.height.max(whole), self.width]),
        }
    }
}

/// What every Boltzmann trainer keeps.
pub(crate) struct Training<'a> {
    pub(crate) shape: Shape,
    pub(crate) layout: Layout,
    /// Weights, hidden biases, visible biases, then the learner's own.
    pub(crate) parameters: &'a mut [f32],
    /// The header, input means, hidden means, moments, then the learner's own.
    pub(crate) history: &'a mut [u32],
    moments: usize,
    /// For each panel, the data's hidden values, a batch high.
    pub(crate) positive: &'a mut [f32],
    /// For each panel: what to subtract from each visible bias for centring (see `Centring`), then
    /// the summed magnitude of its parameters, by which divergence is noticed.
    shifts: &'a mut [f32],
    pub(crate) data_sums: &'a mut [f32],
    pub(crate) scratch: &'a mut [u8],
    pub(crate) scratch_size: usize,
}

/// The sizes of what a learner adds to [`Training`]. These are its "own" parameters and history: a
/// classifier's class weights and biases, or an RBM's persistent chains.
pub(crate) struct Extras {
    pub(crate) parameters: usize,
    pub(crate) moments: usize,
    pub(crate) history: usize,
    /// Rows of the learner's own weights, one for each class. The scratch holds a block of them.
    pub(crate) rows: usize,
}

impl<'a> Training<'a> {
    pub(crate) fn carve(
        arena: &mut Arena<'a>,
        shape: Shape,
        capacity: Capacity,
        batch: usize,
        extras: Extras,
    ) -> Self {
        let (inputs, units) = (padded(shape.inputs), padded(shape.units));
        let layout = Layout {
            capacity,
            batch,
            width: units.min(PANEL),
            height: inputs.max(padded(extras.rows)).min(PANEL),
            // It then takes at most twice the memory of the lists that it replaces.
            keeps_gradient: shape.panels() == 1
                && shape.weight_count()
                    <= MOST_KEPT.min(batch.saturating_mul(4 * capacity.row_nonzeros)),
        };
        let parameters = shape.weight_count() + units + inputs + extras.parameters;
        let history =
            (HEADER + inputs + units + extras.moments * parameters).saturating_add(extras.history);
        let threads = capacity.threads.min(shape.panels().max(shape.blocks()));
        let (scratch, scratch_size) = arena.regions(threads, |arena| layout.carve(arena));
        Self {
            shape,
            layout,
            parameters: arena.zeros(&[parameters]),
            history: arena.zeros(&[history]),
            moments: extras.moments,
            positive: arena.take(&[units, batch]),
            shifts: arena.zeros(&[shape.panels(), inputs + PANEL]),
            data_sums: arena.zeros(&[inputs]),
            scratch,
            scratch_size,
        }
    }

    /// The running means of the inputs and of the hidden units. Both are zero without centring.
    pub(crate) fn means(&mut self) -> (&mut [f32], &mut [f32]) {
        let (inputs, rest) =
            cast_mut(&mut self.history[HEADER..]).split_at_mut(padded(self.shape.inputs));
        (inputs, &mut rest[..padded(self.shape.units)])
    }

    /// Draws the weights, and sets the biases so that an average row gives each unit the input
    /// `hidden_bias`, and average units give each input its mean.
    pub(crate) fn start(
        &mut self,
        input_means: &[f32],
        centres: Option<f32>,
        hidden_bias: f32,
        mut weight: impl FnMut() -> f32,
    ) -> Result<()> {
        let shape = self.shape;
        expect_size("input means", shape.inputs, input_means.len())?;
        if let Some(column) = first_outside_unit(input_means) {
            return Err(Error::Value { row: 0, column });
        }
        if let Some(hidden_mean) = centres {
            let (inputs, units) = self.means();
            inputs[..shape.inputs].copy_from_slice(input_means);
            units[..shape.units].fill(hidden_mean);
        }
        let (weights, biases) = self.parameters.split_at_mut(shape.weight_count());
        let (hidden_biases, visible_biases) = biases.split_at_mut(padded(shape.units));
        hidden_biases[..shape.units].fill(hidden_bias);
        for (input, (&mean, visible_bias)) in input_means.iter().zip(visible_biases).enumerate() {
            let share = mean.clamp(MEAN_MARGIN, 1.0 - MEAN_MARGIN);
            *visible_bias = libm::logf(share / (1.0 - share));
            for (unit, hidden_bias) in hidden_biases[..shape.units].iter_mut().enumerate() {
                let weight = weight();
                weights[shape.position(input, unit)] = weight;
                if let Some(hidden_mean) = centres {
                    *hidden_bias -= mean * weight;
                    *visible_bias -= weight * hidden_mean;
                }
            }
        }
        Ok(())
    }

    /// Takes over saved parameters, and the saved running state if it is `compatible` and whole.
    /// Returns whether it was. `own` is the shape of the learner's own weights, if it has any.
    pub(crate) fn restore(
        &mut self,
        parameters: &[f32],
        saved: &[u32],
        compatible: bool,
        own: Option<Shape>,
    ) -> Result<bool> {
        expect_size("parameters", self.parameters.len(), parameters.len())?;
        self.parameters.copy_from_slice(parameters);
        let exact = compatible && saved.len() == self.history.len();
        if exact {
            self.history.copy_from_slice(saved);
        }
        // A file could hold momentum for padding units. That would grow weights there, and the next
        // saved model would be refused as malformed.
        let [velocity, _] =
            split(self.shape, self.parameters, self.history, self.moments).2.moments;
        if !velocity.is_empty() {
            self.shape.check_padding(velocity)?;
            let rest = &velocity[crate::rbm::parameter_count(self.shape)..];
            own.map_or(Ok(()), |own| own.check_padding(rest))?;
        }
        history::set_long(self.history, history::STEPS, history::steps(saved));
        Ok(exact)
    }

    /// The random stream of the coming step.
    pub(crate) fn step_key(&self) -> Key {
        self.later_key(1)
    }

    /// The random stream of a later step. 1 is the coming step.
    pub(crate) fn later_key(&self, steps: u64) -> Key {
        Key::new(history::long(self.history, history::SEED))
            .at(history::steps(self.history).wrapping_add(steps))
    }

    pub(crate) fn warm_steps(&self) -> u64 {
        history::long(self.history, history::WARM_STEPS)
    }

    /// Divides the panels among the threads for a phase that only reads the parameters.
    /// `job` gets the layer, the learner's own parameters, the panel, and its tile of `positive`.
    pub(crate) fn for_each_panel<B: Divisible + Send>(
        &mut self,
        compute: &Compute<'_>,
        rows: usize,
        buffers: B,
        prepare: impl Fn(&mut Scratch<'_>) + Sync,
        job: impl Fn(Layer<'_>, &[f32], usize, &mut [f32], &mut B, &mut Scratch<'_>) + Sync,
    ) {
        let (shape, layout) = (self.shape, self.layout);
        let layer = Layer::new(shape, self.parameters);
        let own =
            &self.parameters[shape.weight_count() + padded(shape.units) + padded(shape.inputs)..];
        let buffers = (Tiles::new(self.positive, PANEL * rows), buffers);
        compute.divide(
            shape.panels(),
            buffers,
            Tiles::new(self.scratch, self.scratch_size),
            |panels, (mut positive, mut buffers), scratch| {
                let mut scratch = layout.carve(&mut Arena::new(scratch));
                prepare(&mut scratch);
                for panel in panels {
                    let tile = &mut positive.next_tile()[..rows * shape.panel_width(panel)];
                    job(layer, own, panel, tile, &mut buffers, &mut scratch);
                }
            },
        );
    }

    /// The last phase of a step. `job` must call [`PanelBuffers::learn`]. The learner's own
    /// parameters start with `own_rows` rows packed like the weights, of which `job` gets a panel.
    pub(crate) fn update_panels<B: Divisible + Send>(
        &mut self,
        compute: &Compute<'_>,
        rows: usize,
        own_rows: usize,
        buffers: B,
        job: impl Fn(PanelBuffers<'_>, &mut B, &mut Scratch<'_>) + Sync,
    ) {
        let (shape, layout, inputs) = (self.shape, self.layout, padded(self.shape.inputs));
        let (input_means, hidden_means, mut all) =
            split(shape, self.parameters, self.history, self.moments);
        let (weights, biases) = (all.take(shape.weight_count()), all.take(padded(shape.units)));
        all.take(inputs);
        let own = all.take(own_rows * padded(shape.units));
        let parameters =
            (weights.tiles(PANEL * shape.inputs), biases.tiles(PANEL), own.tiles(PANEL * own_rows));
        let outputs = (
            Tiles::new(hidden_means, PANEL),
            Tiles::new(self.positive, PANEL * rows),
            Tiles::new(self.shifts, inputs + PANEL),
        );
        let (input_means, scratch) =
            (&input_means[..shape.inputs], Tiles::new(self.scratch, self.scratch_size));
        compute.divide(
            shape.panels(),
            (parameters, outputs, buffers),
            scratch,
            |panels, mut all, scratch| {
                let ((weights, biases, own), (hidden_means, positive, shifts), buffers) = &mut all;
                let mut scratch = layout.carve(&mut Arena::new(scratch));
                scratch.batch.index_columns(rows);
                for index in panels {
                    let panel = PanelBuffers {
                        index,
                        units: run_length(shape.units, index),
                        weights: weights.next_tile(),
                        bias: biases.next_tile(),
                        own: own.next_tile(),
                        input_means,
                        hidden_means: hidden_means.next_tile(),
                        positive: &mut positive.next_tile()[..rows * shape.panel_width(index)],
                        shifts: shifts.next_tile(),
                    };
                    job(panel, buffers, &mut scratch);
                }
            },
        );
    }

    /// The means of the inputs and of the hidden units, and all the parameters.
    pub(crate) fn parts(&mut self) -> (&[f32], &mut [f32], Parameters<'_>) {
        split(self.shape, self.parameters, self.history, self.moments)
    }

    /// The parameters after the visible biases.
    pub(crate) fn own_parameters(&mut self) -> Parameters<'_> {
        let (_, _, mut all) = split(self.shape, self.parameters, self.history, self.moments);
        all.take(self.shape.weight_count() + padded(self.shape.units) + padded(self.shape.inputs));
        all
    }

    /// Steps the visible biases along `weights[0] * data sums - weights[1] * model_sums`, and
    /// subtracts the panels' centring shifts. Returns the biases' summed magnitude.
    pub(crate) fn update_visible_bias(
        &mut self,
        kernel: Kernel,
        rule: &Rule,
        rows: usize,
        weights: [f32; 2],
        model_sums: &[f32],
    ) -> f32 {
        let (shape, inputs) = (self.shape, padded(self.shape.inputs));
        self.layout.carve(&mut Arena::new(self.scratch)).batch.column_sums(
            kernel,
            rows,
            self.data_sums,
        );
        for (sum, &model) in self.data_sums[..shape.inputs].iter_mut().zip(model_sums) {
            *sum = weights[0] * *sum - weights[1] * model;
        }
        let (_, _, mut all) = split(shape, self.parameters, self.history, self.moments);
        all.take(shape.weight_count() + padded(shape.units));
        let mut bias = all.take(inputs);
        for shifts in self.shifts.chunks_exact(inputs + PANEL) {
            kernel.add_scaled(-1.0, &shifts[..inputs], bias.values);
        }
        bias.step_along(kernel, &rule.unpenalised(), self.data_sums)
    }

    /// Counts the step, and fails if it left the parameters unusable.
    pub(crate) fn finish_step(&mut self, bias_magnitude: f32) -> Result<()> {
        for counter in [history::STEPS, history::WARM_STEPS] {
            history::set_long(
                self.history,
                counter,
                history::long(self.history, counter).wrapping_add(1),
            );
        }
        let inputs = padded(self.shape.inputs);
        let magnitudes = self.shifts.chunks_exact(inputs + PANEL).map(|shifts| shifts[inputs]);
        if magnitudes.chain([bias_magnitude]).all(|magnitude| magnitude <= PARAMETER_LIMIT) {
            Ok(())
        } else {
            Err(Error::Diverged)
        }
    }
}

fn split<'a>(
    shape: Shape,
    values: &'a mut [f32],
    history: &'a mut [u32],
    moments: usize,
) -> (&'a [f32], &'a mut [f32], Parameters<'a>) {
    let (input_means, rest) =
        cast_mut::<u32, f32>(&mut history[HEADER..]).split_at_mut(padded(shape.inputs));
    let (hidden_means, rest) = rest.split_at_mut(padded(shape.units));
    let (first, second) =
        rest[..moments * values.len()].split_at_mut(moments.min(1) * values.len());
    (input_means, hidden_means, Parameters { values, moments: [first, second] })
}

/// Everything that the update of one panel may touch.
pub(crate) struct PanelBuffers<'a> {
    pub(crate) index: usize,
    /// The units that are not padding.
    pub(crate) units: usize,
    pub(crate) weights: Parameters<'a>,
    pub(crate) bias: Parameters<'a>,
    pub(crate) own: Parameters<'a>,
    input_means: &'a [f32],
    pub(crate) hidden_means: &'a mut [f32],
    pub(crate) positive: &'a mut [f32],
    shifts: &'a mut [f32],
}

impl PanelBuffers<'_> {
    /// Steps the weights along `data^T * positive + model^T * negative`, less the centring term,
    /// and the biases along `sums`, the total of the rows of both tiles. The gradient usually exists
    /// only a block at a time.
    pub(crate) fn learn(
        &mut self,
        compute: &Compute<'_>,
        rule: &Rule,
        data: Operand<'_>,
        model: Option<(Operand<'_>, &[f32])>,
        sums: &[f32],
        square: &mut [f32],
    ) {
        let (kernel, width) = (compute.kernel, sums.len());
        let (zeros, mut hidden_shift, mut magnitude) = ([0.0; PANEL], [0.0; PANEL], 0.0);
        let (visible_shifts, magnitude_slot) =
            self.shifts.split_at_mut(padded(self.input_means.len()));
        let is_whole = data.scatter(kernel, self.positive, width, square);
        for (block, (input_means, visible_shift)) in
            self.input_means.chunks(PANEL).zip(visible_shifts.chunks_mut(PANEL)).enumerate()
        {
            let first = if is_whole { block * PANEL * width } else { 0 };
            let gradient = &mut square[first..][..input_means.len() * width];
            if !is_whole {
                data.multiply_columns(
                    compute,
                    block,
                    self.positive,
                    width,
                    Some(&zeros[..width]),
                    gradient,
                );
            }
            if let Some((model, negative)) = model {
                model.multiply_columns(compute, block, negative, width, None, gradient);
            }
            let centring = Centring {
                input_means,
                gradient_sums: sums,
                hidden_means: self.hidden_means,
                visible_shift,
                hidden_shift: &mut hidden_shift,
            };
            magnitude += kernel.update_weights(
                rule,
                self.weights.take(gradient.len()).update(gradient),
                centring,
            );
        }
        kernel.add_scaled(-1.0, &hidden_shift[..width], self.bias.values);
        magnitude_slot[0] = magnitude + self.bias.step_along(kernel, &rule.unpenalised(), sums);
    }

    /// Counts more parameters in the check for divergence. Call it after [`PanelBuffers::learn`].
    pub(crate) fn add_magnitude(&mut self, magnitude: f32) {
        self.shifts[padded(self.input_means.len())] += magnitude;
    }
}
