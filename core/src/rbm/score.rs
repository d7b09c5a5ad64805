//! How well an RBM rebuilds rows.

use super::Rbm;
use crate::error::{Result, expect_size};
use crate::kernel::{Kernel, PANEL};
use crate::layer::padded;
use crate::matrix::{Row, Rows, pixel_value};
use crate::slices::front;
use crate::workspace::Arena;

const SAMPLED_ROWS: usize = 4;
/// The inputs that are rebuilt at a time for many rows, which bounds the workspace.
const STRETCH: usize = 4096;

impl<'a> Rbm<'a> {
    /// The inputs that a row's hidden posteriors stand for. `scratch` is [`Rbm::hidden`] long.
    pub fn reconstruct_row(
        &self,
        kernel: Kernel,
        inputs: &[f32],
        scratch: &mut [f32],
        reconstruction: &mut [f32],
    ) -> Result<()> {
        expect_size("reconstructed inputs", self.visible(), reconstruction.len())?;
        let hidden = front(scratch, self.hidden())?;
        self.transform_row(kernel, inputs, hidden)?;
        for (input, value) in reconstruction.iter_mut().enumerate() {
            *value = self.rebuilt(kernel, hidden, input);
        }
        Ok(())
    }

    /// The mean squared difference of a row from [`Rbm::reconstruct_row`].
    pub fn reconstruction_error(
        &self,
        kernel: Kernel,
        inputs: &[f32],
        scratch: &mut [f32],
    ) -> Result<f64> {
        let hidden = front(scratch, self.hidden())?;
        self.transform_row(kernel, inputs, hidden)?;
        Ok(self.error_given(kernel, inputs, hidden))
    }

    /// The bytes of workspace that [`Rbm::reconstruction_errors`] needs.
    pub fn errors_workspace_size(&self) -> Result<usize> {
        Arena::measure(|arena| self.carve_errors(arena))
    }

    /// The [`Rbm::reconstruction_error`] of many rows, with the same bits, but faster. `hidden` is what
    /// [`Rbm::transform`] gives for them.
    pub fn reconstruction_errors(
        &self,
        kernel: Kernel,
        rows: &Rows<'_>,
        hidden: &[f32],
        workspace: &mut [u8],
        errors: &mut [f64],
    ) -> Result<()> {
        let (shape, weights) = (self.shape, self.layer().weights);
        rows.expect_inputs(shape.inputs)?;
        expect_size("hidden values", rows.len().saturating_mul(shape.units), hidden.len())?;
        expect_size("errors", rows.len(), errors.len())?;
        let (by_unit, by_input) = Arena::carve(workspace, |arena| self.carve_errors(arena))?;
        by_unit.fill([0.0; PANEL]);
        for (block, (hidden, errors)) in
            hidden.chunks(PANEL * shape.units).zip(errors.chunks_mut(PANEL)).enumerate()
        {
            for (row, hidden) in hidden.chunks(shape.units).enumerate() {
                by_unit.iter_mut().zip(hidden).for_each(|(unit, &value)| unit[row] = value);
            }
            let mut totals = [0.0; PANEL];
            for (first, biases) in (0..).step_by(STRETCH).zip(self.visible_bias().chunks(STRETCH)) {
                let values = &mut by_input[..biases.len()];
                values.iter_mut().zip(biases).for_each(|(values, &bias)| values.fill(bias));
                for (panel, square) in by_unit.chunks(PANEL).enumerate() {
                    let runs = &shape.panel(weights, panel)[first * square.len()..];
                    kernel.add_column_dots(&runs[..values.len() * square.len()], square, values);
                }
                kernel.sigmoid(values.as_flattened_mut());
                for row in 0..errors.len() {
                    subtract(rows.row(block * PANEL + row), first, values, row);
                }
                for differences in values {
                    totals
                        .iter_mut()
                        .zip(*differences)
                        .for_each(|(sum, off)| *sum += f64::from(off * off));
                }
            }
            errors
                .iter_mut()
                .zip(totals)
                .for_each(|(error, sum)| *error = sum / shape.inputs as f64);
        }
        Ok(())
    }

    /// A block of rows, one in each column: their hidden posteriors, and a stretch of their inputs.
    fn carve_errors<'w>(
        &self,
        arena: &mut Arena<'w>,
    ) -> (&'w mut [[f32; PANEL]], &'w mut [[f32; PANEL]]) {
        (arena.take(&[padded(self.hidden())]), arena.take(&[self.visible().min(STRETCH)]))
    }

    /// The floats that [`Rbm::keep_rows`] needs, for a model of this shape.
    pub fn kept_len(visible: usize, hidden: usize) -> usize {
        SAMPLED_ROWS * (visible + hidden)
    }

    /// Copies a few rows spread through a batch, each with its hidden posteriors, and returns the floats used.
    /// Rebuilding them would add half to a step, so that waits until someone asks for [`Rbm::kept_error`].
    pub fn keep_rows(&self, kernel: Kernel, rows: &Rows<'_>, kept: &mut [f32]) -> Result<usize> {
        rows.expect_inputs(self.visible())?;
        let (count, each) = (rows.len().min(SAMPLED_ROWS), self.visible() + self.hidden());
        for (turn, own) in front(kept, count * each)?.chunks_mut(each).enumerate() {
            let (row, hidden) = own.split_at_mut(self.visible());
            rows.copy_row(turn * (rows.len() / count), row);
            self.transform_row(kernel, row, hidden)?;
        }
        Ok(count * each)
    }

    /// The mean [`Rbm::reconstruction_error`] of the rows that [`Rbm::keep_rows`] kept: a loss to watch.
    pub fn kept_error(&self, kernel: Kernel, kept: &[f32]) -> f32 {
        let rows = kept.chunks_exact(self.visible() + self.hidden());
        let count = rows.len() as f32;
        let error = |own: &[f32]| {
            let (row, hidden) = own.split_at(self.visible());
            self.error_given(kernel, row, hidden) as f32
        };
        rows.map(error).sum::<f32>() / count
    }

    fn error_given(&self, kernel: Kernel, inputs: &[f32], hidden: &[f32]) -> f64 {
        let off =
            inputs.iter().enumerate().map(|(at, input)| self.rebuilt(kernel, hidden, at) - input);
        off.map(|off| f64::from(off * off)).sum::<f64>() / inputs.len() as f64
    }

    /// The probability of an input, given the hidden posteriors.
    pub(crate) fn rebuilt(&self, kernel: Kernel, hidden: &[f32], input: usize) -> f32 {
        let bias = crate::slices::at(
            self.parameters,
            self.shape.weight_count() + padded(self.shape.units) + input,
        );
        kernel.sigmoid_one(self.shape.weighted_sum(kernel, self.parameters, input, hidden, bias))
    }
}

/// Takes a row's inputs, from `first` on, from one column of `values`.
fn subtract(row: Row<'_>, first: usize, values: &mut [[f32; PANEL]], column: usize) {
    let take = |(values, given): (&mut [f32; PANEL], f32)| values[column] -= given;
    match row {
        Row::Floats(given) => values.iter_mut().zip(given[first..].iter().copied()).for_each(take),
        Row::Pixels(given) => {
            values.iter_mut().zip(given[first..].iter().copied().map(pixel_value)).for_each(take)
        }
        Row::Sparse(indices, given) => {
            for (&input, given) in indices.iter().zip(given) {
                if let Some(values) = values.get_mut((input as usize).wrapping_sub(first)) {
                    values[column] -= given;
                }
            }
        }
    }
}
