//! The last phase of a step: the gradient, the update, and rounding the weights again.

use core::ops::Range;

use super::memory::{
    Block, DENSE_GRADIENT, FORM, FRACTIONS, Hidden, INPUT_BOUND, Layout, MAGNITUDE, Scratch,
};
use super::shared::InputRows;
use super::{Integer, SEGMENT_BLOCKS, Step, scale, tiles};
use crate::compute::{Compute, Tiles};
use crate::kernel::integer::{
    Ahead, BAND, Bounds, Change, Factors, Gradient, ONE, Pairs, ROW_OF_PAIRS, WIDE,
};
use crate::kernel::{Bits, GROUP, Kernel, PANEL};
use crate::layer::{Training, padded};
use crate::plain::cast;
use crate::rbm::Settings;
use crate::rbm::trainer::MEAN_RATE;
use crate::rng::Key;
use crate::workspace::Arena;

pub(super) static ZEROS: [i16; WIDE] = [0; WIDE];

/// One block's gradient, for any wide panel.
struct BlockGradient<'a> {
    step: Step<'a>,
    layout: Layout,
    hidden: &'a Hidden<'a>,
    inputs: usize,
    form: u32,
    data: &'a [i16],
}

impl BlockGradient<'_> {
    fn is_dense(&self) -> bool {
        self.form & DENSE_GRADIENT != 0
    }

    /// The rows of one part, out of so many.
    fn part(part: usize, rows: usize) -> Range<usize> {
        rows.min(part * WIDE)..rows.min((part + 1) * WIDE)
    }

    /// Lays out the visible side, and returns the gradient of the visible biases.
    fn prepare(&self, own: &Block<'_>, scratch: &mut Scratch<'_>, dither: u32) -> [f32; WIDE] {
        let (Step { compute, rows, chains, .. }, Layout { batch, height, .. }) =
            (self.step, self.layout);
        let (kernel, width, mut gradient) =
            (compute.kernel, self.inputs.next_multiple_of(BAND), [0.0; WIDE]);
        let (sums, model) = (&mut gradient[..padded(self.inputs)], &own.model[..chains * width]);
        let shares = [1.0 / rows as f32, -1.0 / chains as f32];
        if self.form != 0 {
            kernel.add_columns(
                &self.data[..rows * height],
                height,
                shares[0] / f32::from(ONE),
                sums,
            );
        }
        if self.is_dense() {
            kernel.add_columns(model, width, shares[1] / f32::from(ONE), sums);
            kernel.pair_inputs((self.data, height), (model, width), dither, scratch.pairs);
            return gradient;
        }
        for (phase, (bits, count)) in
            [(&own.data_bits, rows), (&own.model_bits, chains)].into_iter().enumerate()
        {
            for part in 0..count.div_ceil(WIDE) {
                let (span, set, mut by_column) =
                    (Self::part(part, count), 2 * part + phase, [0; 2 * WIDE]);
                let words = span.len().div_ceil(64);
                for (bits, by_column) in bits
                    .chunks(batch)
                    .zip(by_column.chunks_mut(64 * words))
                    .take(width.div_ceil(64))
                {
                    kernel.bits_by_column(&bits[span.clone()], by_column);
                }
                let bits = Bits { words: &by_column, row_stride: words, word_stride: 1 };
                scratch.column_lists.fill(kernel, set, bits, [self.inputs, span.len()]);
                if phase == 1 || self.form == 0 {
                    let starts = &scratch.column_lists.get(set).starts[..=self.inputs];
                    for ((sum, start), end) in sums.iter_mut().zip(starts).zip(&starts[1..]) {
                        *sum += shares[phase] * (end - start) as i32 as f32;
                    }
                }
            }
        }
        gradient
    }

    /// Leaves the last part's sums in the square, and the others' in `carried`. Returns the last
    /// part's factors, and the totals of the rounded hidden values.
    fn sum(&self, panel: usize, scratch: &mut Scratch<'_>, ahead: [Ahead; 2]) -> [[f32; WIDE]; 2] {
        let (Step { compute, rows, chains, .. }, layout) = (self.step, self.layout);
        let (kernel, width, parts) =
            (compute.kernel, layout.panel_width(panel), chains.div_ceil(WIDE));
        let (out, mut result) = (&mut scratch.square[..self.inputs * width], [[0.0; WIDE]; 2]);
        scratch.carried.fill(0.0);
        for part in 0..parts {
            if part > 0 {
                kernel.add_gradient(out, &result[0][..width], scratch.carried);
            }
            let span = Self::part(part, chains);
            let first = layout.panel_rows(panel, span.start, layout.batch).end;
            if self.is_dense() {
                let pairs = Pairs {
                    left: &scratch.pairs[span.start * ROW_OF_PAIRS..],
                    strides: [1, ROW_OF_PAIRS],
                    right: cast(&self.hidden.bytes[first..]),
                    depth: span.len(),
                    width: width / 2,
                    columns: padded(layout.units_of(panel).len()) / 2,
                };
                kernel.dense_gradient(pairs, out, ahead[0]);
            } else {
                let (seen, dreamt) = self.hidden.words[2 * first..].split_at(span.len() * width);
                let lists = &scratch.column_lists;
                kernel.sum_listed(
                    lists.get(2 * part + 1),
                    None,
                    (dreamt, width),
                    Some(&ZEROS),
                    out,
                    ahead[0],
                );
                if span.start < rows {
                    let factors = Factors {
                        words: &self.data[span.start * layout.height..],
                        strides: [1, layout.height],
                    };
                    let factors = (self.form & FRACTIONS != 0).then_some(factors);
                    kernel.sum_listed(
                        lists.get(2 * part),
                        factors,
                        (seen, width),
                        None,
                        out,
                        ahead[1],
                    );
                }
            }
            let [factors, totals] =
                &self.hidden.scales[panel * layout.parts() + part][usize::from(self.is_dense())];
            result[0][..width].copy_from_slice(&factors[..width]);
            result[1].iter_mut().zip(&totals[..width]).for_each(|(all, part)| *all += part);
        }
        result
    }
}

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
        let first = layout.panel_rows(wide, 0, layout.height).start + panel * PANEL % WIDE;
        self.kernel.round_weights(
            (weights, layout.shape.panel_width(panel)),
            (scale(self.shift), self.key.word((block * layout.shape.panels() + panel) as u32)),
            (&mut own.weights[first..], layout.panel_width(wide)),
            Bounds { of_units: &mut own.unit_bounds[panel * PANEL..], of_inputs },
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
        let (inputs, mut rounded, mut bounds) =
            (self.layout.inputs_of(block).len(), [0; WIDE], [0; WIDE]);
        self.kernel.round_biases(biases, scale(self.shift), &mut rounded);
        self.kernel.join_bounds(of_inputs, &mut bounds);
        let bounds =
            bounds.iter().zip(&rounded[..inputs]).map(|(bound, bias)| bound + bias.unsigned_abs());
        own.summary[INPUT_BOUND] = bounds.fold(0, u32::max);
        // Padding inputs are never on.
        rounded[inputs..].fill(i16::MIN.into());
        own.visible_bias.iter_mut().zip(rounded).for_each(|(word, bias)| *word = bias as i16);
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
        let (hidden, data, means) = (&self.hidden, &*self.data, &*hidden_means);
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
                    let data = &data[block * batch * height..][..batch * height];
                    let gradient = BlockGradient {
                        step,
                        layout,
                        hidden,
                        inputs: inputs.len(),
                        form: own.summary[FORM],
                        data,
                    };
                    let bias_gradient =
                        gradient.prepare(&own, &mut scratch, dither.word(block as u32));
                    scratch.visible_shifts.fill([0.0; GROUP]);
                    scratch.input_bounds.fill([0; BAND]);
                    for wide in 0..layout.panels() {
                        let panels = 2 * wide..shape.panels().min(2 * wide + 2);
                        let ahead = [panels.start, panels.end - 1]
                            .map(|panel| Ahead::of(weights.place(panel, inputs.clone())));
                        let [factors, sums] = gradient.sum(wide, &mut scratch, ahead);
                        for (panel, first) in panels.zip([0, PANEL]) {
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
                                hidden_shifts: &mut own.hidden_shifts[panel * PANEL..],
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
                    kernel.join_shifts(scratch.visible_shifts, &mut shifts);
                    kernel.add_scaled(-1.0, &shifts[..count], bias.values);
                    own.summary[MAGNITUDE] =
                        bias.climb(kernel, &rule.unpenalised(), &bias_gradient[..count]).to_bits();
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
        for ([seen, dreamt], means) in self.hidden.excess.iter().zip(hidden_means.chunks_mut(WIDE))
        {
            let gradient: [f32; WIDE] = core::array::from_fn(|unit| seen[unit] + dreamt[unit]);
            magnitude +=
                hidden_bias.take(WIDE).climb(kernel, &rule.unpenalised(), &gradient[..means.len()]);
            if settings.centred {
                kernel.add_scaled(MEAN_RATE, &seen[..means.len()], means);
            }
        }
        self.find_bound();
        magnitude
    }

    /// Rounds every weight afresh, as the last step did or would have at this shift.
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
                    bounds.fill([0; BAND]);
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
        for segment in regions.chunks_mut(SEGMENT_BLOCKS * *size) {
            let mut regions = Tiles::new(segment, *size);
            let blocks: [_; SEGMENT_BLOCKS] =
                core::array::from_fn(|_| layout.block(&mut Arena::new(regions.next_tile())));
            let blocks = blocks.iter().filter(|block| !block.summary.is_empty());
            for first in (0..layout.units()).step_by(BAND) {
                let mut totals = [0u16; BAND];
                for block in blocks.clone() {
                    let parts = cast::<i16, u16>(&block.unit_bounds[first..][..BAND]);
                    totals
                        .iter_mut()
                        .zip(parts)
                        .for_each(|(total, &part)| *total = total.saturating_add(part));
                }
                bound = bound.max(totals.into_iter().fold(0, u16::max).into());
            }
            bound = blocks.map(|block| block.summary[INPUT_BOUND]).fold(bound, u32::max);
        }
        self.bound = Some(bound);
    }
}
