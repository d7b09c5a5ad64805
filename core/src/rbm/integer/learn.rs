//! The last phase of a step: the gradient, the update, and rounding the weights again.

use super::gradient::{BlockData, BlockGradient};
use super::memory::{Block, IN_BYTES, INPUT_BOUND, Layout, MAGNITUDE};
use super::shared::InputRows;
use super::{Integer, Step, scale, tiles};
use crate::compute::Compute;
use crate::kernel::integer::{BAND, Biases, Bounds, Change, Gradient, Prefetch, WIDE};
use crate::kernel::{Kernel, PANEL};
use crate::layer::{Training, padded};
use crate::rbm::Settings;
use crate::rbm::trainer::MEAN_RATE;
use crate::rng::Key;
use crate::workspace::Arena;

/// How weights are rounded for the coming step.
#[derive(Clone, Copy)]
struct Rounding {
    kernel: Kernel,
    layout: Layout,
    shift: u32,
    key: Key,
}

impl Rounding {
    fn new(kernel: Kernel, layout: Layout, shift: u32, step: Key) -> Self {
        Self { kernel, layout, shift, key: step.at(u64::MAX) }
    }

    /// Rounds a block's rows of a panel of 64 units.
    fn weights(
        self,
        [block, panel]: [usize; 2],
        weights: &[f32],
        own: &mut Block<'_>,
        of_inputs: &mut [[i16; BAND]],
    ) {
        let (layout, wide) = (self.layout, panel * PANEL / WIDE);
        let (round, words_per_unit): (fn(_, _, _, _, _), _) =
            if layout.is_paired() { (Kernel::round_pairs, 2) } else { (Kernel::round_weights, 1) };
        let first =
            layout.panel_rows(wide, 0, layout.height).start + panel * PANEL % WIDE * words_per_unit;
        round(
            self.kernel,
            (weights, layout.shape.panel_width(panel)),
            (scale(self.shift), self.key.word((block * layout.shape.panels() + panel) as u32)),
            (&mut own.weights[first..], layout.panel_width(wide)),
            Bounds {
                of_units: &mut own.unit_bounds[panel * PANEL..],
                of_inputs,
                is_first: panel == 0,
            },
        );
    }

    /// Rounds a block's visible biases, once all its weights have been, and bounds its sums.
    fn finish(
        self,
        block: usize,
        biases: &[f32],
        own: &mut Block<'_>,
        of_inputs: &mut [[i16; BAND]],
    ) {
        let inputs = self.layout.inputs_of(block).len();
        let biases =
            Biases { floats: biases, inputs, scale: scale(self.shift), words: own.visible_bias };
        own.summary[INPUT_BOUND] =
            self.kernel.finish_block(biases, of_inputs, self.layout.is_paired());
    }
}

impl Integer<'_> {
    /// Returns the biases' summed magnitude.
    pub(super) fn learn(
        &mut self,
        step: Step<'_>,
        settings: &Settings,
        training: &mut Training<'_>,
        dither: Key,
    ) -> f32 {
        let (layout, kernel, rule) = (self.layout, step.compute.kernel, settings.rule());
        let Layout { shape, height, batch, .. } = layout;
        let rounding = Rounding::new(kernel, layout, step.shift, training.later_key(2));
        let (input_means, hidden_means, mut all) = training.parts();
        let (weights, mut hidden_bias) =
            (all.take(shape.weight_count()), all.take(padded(shape.units)));
        let [velocity, _] = weights.moments;
        let buffers = (
            InputRows::new(weights.values, shape, height),
            InputRows::new(velocity, shape, height),
            all.tiles(height),
            tiles(&mut self.blocks),
        );
        let (hidden, data, marks, means) =
            (&self.hidden, &*self.data, &*self.marks, &*hidden_means);
        step.compute.divide(
            layout.blocks(),
            buffers,
            tiles(&mut self.scratch),
            |blocks, mut buffers, scratch| {
                let (weights, velocity, biases, regions) = &mut buffers;
                let mut scratch = layout.scratch(&mut Arena::new(scratch));
                for block in blocks {
                    let (mut own, inputs) = (
                        layout.block(&mut Arena::new(regions.next_tile())),
                        layout.inputs_of(block),
                    );
                    let tile = &data[block * batch * height..][..batch * height];
                    let of_data = BlockData {
                        inputs: inputs.len(),
                        tile: (own.summary[IN_BYTES] != 0).then_some(tile),
                        marks: &marks[block * 2 * batch..][..2 * batch],
                    };
                    let gradient = BlockGradient::new(
                        (step, layout, hidden),
                        of_data,
                        &own,
                        &mut scratch,
                        dither.word(block as u32),
                    );

                    for wide in 0..layout.panels() {
                        let panels = 2 * wide..shape.panels().min(2 * wide + 2);
                        // Each kernel call prefetches what a later one needs, so that loads never
                        // pause.
                        let floats = |panel| Prefetch::of(weights.place(panel, inputs.clone()));
                        let next =
                            layout.panel_rows((wide + 1) % layout.panels(), inputs.len(), height);
                        let aheads = [floats(panels.end - 1), Prefetch::of(&own.weights[next])];
                        let [factors, sums] =
                            gradient.sum(wide, &mut scratch, floats(panels.start));
                        for ((panel, first), ahead) in panels.zip([0, PANEL]).zip(aheads) {
                            let (width, weights) =
                                (shape.panel_width(panel), weights.of(panel, inputs.clone()));
                            let gradient = Gradient {
                                words: &scratch.square[first..],
                                stride: layout.panel_width(wide),
                                factors: &factors[first..],
                                carried: scratch.carried.get(first..).unwrap_or_default(),
                                sums: &sums[first..first + width],
                                input_means: &input_means[inputs.clone()],
                                hidden_means: &means[panel * PANEL..],
                            };
                            let change = Change {
                                weights,
                                velocity: velocity.of(panel, inputs.clone()),
                                visible_shifts: scratch.visible_shifts,
                                is_first: panel == 0,
                                hidden_shifts: &mut own.hidden_shifts[panel * PANEL..],
                                ahead,
                            };
                            kernel.step_weights(&rule, gradient, change);
                            rounding.weights(
                                [block, panel],
                                weights,
                                &mut own,
                                scratch.input_bounds,
                            );
                        }
                    }
                    let (mut bias, mut shifts, count) =
                        (biases.next_tile(), [0.0; WIDE], padded(inputs.len()));
                    // Padding inputs have no shift, so clear what an earlier block left there.
                    scratch.visible_shifts[inputs.len()..count].as_flattened_mut().fill(0.0);
                    kernel.join_shifts(&scratch.visible_shifts[..count], &mut shifts);
                    kernel.add_scaled(-1.0, &shifts[..count], bias.values);
                    own.summary[MAGNITUDE] = bias
                        .step_along(kernel, &rule.unpenalised(), &gradient.of_biases[..count])
                        .to_bits();
                    rounding.finish(block, bias.values, &mut own, scratch.input_bounds);
                }
            },
        );

        let mut magnitude = 0.0;
        for region in self.blocks.0.chunks_exact_mut(self.blocks.1) {
            let own = layout.block(&mut Arena::new(region));
            hidden_bias
                .values
                .iter_mut()
                .zip(&*own.hidden_shifts)
                .for_each(|(bias, shift)| *bias -= shift);
            magnitude += f32::from_bits(own.summary[MAGNITUDE]);
        }
        for ([of_data, of_model], means) in
            self.hidden.excess.iter().zip(hidden_means.chunks_mut(WIDE))
        {
            let gradient: [f32; WIDE] = core::array::from_fn(|unit| of_data[unit] + of_model[unit]);
            magnitude += hidden_bias.take(WIDE).step_along(
                kernel,
                &rule.unpenalised(),
                &gradient[..means.len()],
            );
            if settings.centred {
                kernel.add_scaled(MEAN_RATE, &of_data[..means.len()], means);
            }
        }
        self.find_bound();
        magnitude
    }

    /// Rounds every weight at this shift, with the dither that the last step used, so that a
    /// resumed run matches an unbroken one.
    pub(super) fn round_all(&mut self, compute: &Compute<'_>, training: &Training<'_>, shift: u32) {
        let (layout, shape) = (self.layout, self.layout.shape);
        let rounding = Rounding::new(compute.kernel, layout, shift, training.step_key());
        let (weights, biases) = training.parameters.split_at(shape.weight_count());
        compute.divide(
            layout.blocks(),
            tiles(&mut self.blocks),
            tiles(&mut self.scratch),
            |blocks, mut regions, scratch| {
                let bounds = layout.scratch(&mut Arena::new(scratch)).input_bounds;
                for block in blocks {
                    let (mut own, inputs) = (
                        layout.block(&mut Arena::new(regions.next_tile())),
                        layout.inputs_of(block),
                    );

                    for panel in 0..shape.panels() {
                        let width = shape.panel_width(panel);
                        let rows =
                            &shape.panel(weights, panel)[inputs.start * width..inputs.end * width];
                        rounding.weights([block, panel], rows, &mut own, bounds);
                    }
                    rounding.finish(
                        block,
                        &biases[padded(shape.units)..][inputs.start..padded(inputs.end)],
                        &mut own,
                        bounds,
                    );
                }
            },
        );
        self.find_bound();
    }

    fn find_bound(&mut self) {
        let (layout, (regions, size), mut bound) = (self.layout, &mut self.blocks, 0);
        for (block, region) in regions.chunks_exact_mut(*size).enumerate() {
            if block == 0 || layout.starts_segment(block) {
                self.segment_bounds.fill(0);
            }
            let (own, mut most) = (layout.block(&mut Arena::new(region)), 0);
            for (total, &part) in self.segment_bounds.iter_mut().zip(&*own.unit_bounds) {
                *total = total.saturating_add(part as u16);
                most = most.max(*total);
            }
            bound = bound.max(most.into()).max(own.summary[INPUT_BOUND]);
        }
        self.bound = Some(bound);
    }
}
