//! A layer of weights in its packed form, and the parts of a training step that learners share.

mod batch;
mod chain;
pub(crate) mod history;
mod learn;
mod parameters;
mod product;

pub(crate) use batch::BatchBuffer;
pub(crate) use chain::{Chain, visible_logits};
pub(crate) use learn::{Extras, Training};

pub(crate) use product::Operand;

use crate::error::{Error, Result, accept_count, expect_size, well_formed};
use crate::kernel::{GROUP, Kernel, PANEL};
use crate::slices::{cast, copy, part, part_mut};
use crate::workspace::Capacity;

/// No parameter is larger. With inputs in [0, 1], no sum can then overflow.
pub(crate) const PARAMETER_LIMIT: f32 = 1e12;

pub(crate) fn padded(count: usize) -> usize {
    // `next_multiple_of` and `div_ceil` can panic, as far as a build for size can tell.
    (count + GROUP - 1) & !(GROUP - 1)
}

/// The length of panel or block `index`, when `count` units or inputs are cut into runs of 64.
pub(crate) fn run_length(count: usize, index: usize) -> usize {
    (count - index * PANEL).min(PANEL)
}

pub(crate) fn check_parameters(parameters: &[f32]) -> Result<()> {
    well_formed(
        all_within(parameters, PARAMETER_LIMIT),
        "a parameter is not a finite number of a usable size",
    )
}

/// Whether no magnitude is above `limit`. Magnitudes are in the order of their bits, with NaN last.
/// Those are cheap to compare on any processor, and the loop has no exit, so it vectorises.
pub(crate) fn all_within(values: &[f32], limit: f32) -> bool {
    let (limit, mut excess) = (limit.to_bits(), 0);
    let over = |bits: &u32| limit.wrapping_sub(bits & 0x7fff_ffff);
    let mut rest: &[u32] = cast(values);
    while let [a, b, c, d, later @ ..] = rest {
        excess |= over(a) | over(b) | over(c) | over(d);
        rest = later;
    }
    rest.iter().fold(excess, |excess, bits| excess | over(bits)) >> 31 == 0
}

/// The size of a weight matrix. It is stored as panels of 64 units, each one row after another,
/// and the last panel is padded with zeros to a whole group. Inputs are taken in blocks of 64.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Shape {
    pub(crate) inputs: usize,
    pub(crate) units: usize,
}

impl Shape {
    /// Checked so that a few multiples of the weight count still fit in `usize`.
    pub(crate) fn new(inputs: usize, units: usize) -> Result<Self> {
        Capacity::new(inputs).checked()?;
        accept_count("hidden", units)?;
        let most = (u32::MAX / 8).min((usize::MAX / 64).try_into().unwrap_or(u32::MAX)) as usize;
        match padded(inputs).checked_mul(padded(units)) {
            Some(weights) if weights <= most => Ok(Self { inputs, units }),
            _ => Err(Error::TooLarge),
        }
    }

    pub(crate) fn weight_count(self) -> usize {
        self.inputs * padded(self.units)
    }

    pub(crate) fn panels(self) -> usize {
        (self.units + PANEL - 1) >> PANEL.ilog2()
    }

    pub(crate) fn blocks(self) -> usize {
        self.inputs.div_ceil(PANEL)
    }

    pub(crate) fn panel_width(self, panel: usize) -> usize {
        padded(run_length(self.units, panel))
    }

    pub(crate) fn panel(self, weights: &[f32], panel: usize) -> &[f32] {
        part(weights, panel * PANEL * self.inputs, self.inputs * self.panel_width(panel))
    }

    /// Where the weight between an input and a unit is stored.
    pub(crate) fn position(self, input: usize, unit: usize) -> usize {
        assert!(input < self.inputs && unit < self.units);
        let panel = unit / PANEL;
        panel * PANEL * self.inputs + input * self.panel_width(panel) + unit % PANEL
    }

    /// `start` plus an input's weights times the units' `values`.
    pub(crate) fn weighted_sum(
        self,
        kernel: Kernel,
        weights: &[f32],
        input: usize,
        values: &[f32],
        start: f32,
    ) -> f32 {
        values.chunks(PANEL).enumerate().fold(start, |sum, (panel, values)| {
            let run =
                part(self.panel(weights, panel), input * self.panel_width(panel), values.len());
            sum + kernel.dot(run, values)
        })
    }

    /// Packs a matrix given as one row for each input.
    pub(crate) fn pack(self, rows: &[f32], packed: &mut [f32]) -> Result<()> {
        expect_size("weights", self.inputs * self.units, rows.len())?;
        packed[..self.weight_count()].fill(0.0);
        for (input, row) in rows.chunks_exact(self.units).enumerate() {
            for (panel, run) in row.chunks(PANEL).enumerate() {
                packed[self.position(input, panel * PANEL)..][..run.len()].copy_from_slice(run);
            }
        }
        Ok(())
    }

    /// Refuses non-zero padding. It takes part in sums, so it would act as an extra hidden unit.
    pub(crate) fn check_padding(self, weights: &[f32]) -> Result<()> {
        let last = self.panels() - 1;
        let (panel, width) = (self.panel(weights, last), self.panel_width(last));
        let used = run_length(self.units, last);
        well_formed(
            (0..self.inputs)
                .all(|row| all_within(part(panel, row * width + used, width - used), 0.0)),
            "padding is not zero",
        )
    }
}

/// Packed weights and a padded bias for each unit.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Layer<'a> {
    pub(crate) shape: Shape,
    pub(crate) weights: &'a [f32],
    pub(crate) bias: &'a [f32],
}

impl<'a> Layer<'a> {
    /// Views the front of `parameters`: the weights, then the biases.
    pub(crate) fn new(shape: Shape, parameters: &'a [f32]) -> Self {
        let weights = part(parameters, 0, shape.weight_count());
        Self { shape, weights, bias: part(parameters, weights.len(), padded(shape.units)) }
    }

    pub(crate) fn panel(&self, panel: usize) -> &'a [f32] {
        self.shape.panel(self.weights, panel)
    }

    pub(crate) fn panel_bias(&self, panel: usize) -> &'a [f32] {
        part(self.bias, panel * PANEL, self.shape.panel_width(panel))
    }

    pub(crate) fn weight(&self, input: usize, unit: usize) -> f32 {
        self.weights[self.shape.position(input, unit)]
    }

    /// One panel's `bias + row * weights`, in the front of `buffer`.
    #[inline]
    pub(crate) fn panel_inputs<'b>(
        &self,
        kernel: Kernel,
        row: &[f32],
        panel: usize,
        buffer: &'b mut [f32],
    ) -> &'b mut [f32] {
        let bias = self.panel_bias(panel);
        let inputs = part_mut(buffer, 0, bias.len());
        copy(bias, inputs);
        kernel.row_product(row, self.panel(panel), inputs);
        inputs
    }

    /// Adds `weights * slopes` to some inputs' `sums`, for the slopes of one panel's units.
    pub(crate) fn add_input_slopes(
        &self,
        kernel: Kernel,
        panel: usize,
        slopes: &[f32],
        inputs: core::ops::Range<usize>,
        sums: &mut [f32],
    ) {
        let rows = self.panel(panel).chunks_exact(slopes.len()).skip(inputs.start);
        for (sum, row) in part_mut(sums, inputs.start, inputs.len()).iter_mut().zip(rows) {
            *sum += kernel.dot(row, slopes);
        }
    }
}
