//! The nonnegative restricted Boltzmann machine of Nguyen et al. With `alpha` 0 it is the plain RBM.
//!
//! The hidden posterior is `sigmoid(b + v W)` (their Eq. 5). Training climbs the mean
//! log-likelihood less `alpha / 2` times the squared negative weights (Eq. 7 and 8), estimating
//! the gradient by contrastive divergence.
//!
//! It departs from the paper in one default. The gradient is centred on the means of the inputs
//! and of the hidden units, because the literal recipe leaves almost no unit alive on wide, dense
//! data. [`Settings::paper`] is the literal recipe.

mod gibbs;
mod integer;
mod likelihood;
mod score;
mod settings;
mod trainer;

pub use gibbs::Samples;
pub use likelihood::Likelihood;
pub use settings::{Arithmetic, Settings};
pub use trainer::Trainer;

use crate::compute::Compute;
use crate::error::{Error, Result, expect_size};
use crate::kernel::{Kernel, PANEL};
use crate::layer::{BatchBuffer, Layer, Shape, check_parameters, history, padded, run_length};
use crate::matrix::{Rows, first_outside_unit};
use crate::slices::{copy, front, part, part_mut};
use crate::workspace::{Arena, Capacity};

/// Rows transformed together, so that each panel of weights is fetched once for all of them.
const TRANSFORM_ROWS: usize = 256;

/// A borrowed RBM.
#[derive(Clone, Copy, Debug)]
pub struct Rbm<'a> {
    pub(crate) shape: Shape,
    /// Packed weights, hidden biases, visible biases.
    pub(crate) parameters: &'a [f32],
    pub(crate) history: &'a [u32],
}

pub(crate) fn parameter_count(shape: Shape) -> usize {
    shape.weight_count() + padded(shape.units) + padded(shape.inputs)
}

impl<'a> Rbm<'a> {
    /// The length of the storage that [`Rbm::pack`] needs.
    pub fn packed_len(visible: usize, hidden: usize) -> Result<usize> {
        Shape::new(visible, hidden).map(parameter_count)
    }

    /// Builds a model in `storage` from weights given as one row for each visible unit.
    pub fn pack(
        weights: &[f32],
        visible_bias: &[f32],
        hidden_bias: &[f32],
        storage: &'a mut [f32],
    ) -> Result<Self> {
        let shape = Shape::new(visible_bias.len(), hidden_bias.len())?;
        let needed = parameter_count(shape);
        let parameters = front(storage, needed)?;
        parameters.fill(0.0);
        shape.pack(weights, parameters)?;
        let biases = &mut parameters[shape.weight_count()..];
        biases[..shape.units].copy_from_slice(hidden_bias);
        biases[padded(shape.units)..][..shape.inputs].copy_from_slice(visible_bias);
        Self::checked(shape, parameters, &[])
    }

    pub(crate) fn checked(shape: Shape, parameters: &'a [f32], history: &'a [u32]) -> Result<Self> {
        expect_size("parameters", parameter_count(shape), parameters.len())?;
        check_parameters(parameters)?;
        shape.check_padding(parameters)?;
        Ok(Self { shape, parameters, history })
    }

    /// The number of visible units.
    pub fn visible(&self) -> usize {
        self.shape.inputs
    }

    /// The number of hidden units.
    pub fn hidden(&self) -> usize {
        self.shape.units
    }

    /// The weight between two units.
    ///
    /// # Panics
    /// If either is out of range.
    pub fn weight(&self, visible: usize, hidden: usize) -> f32 {
        self.layer().weight(visible, hidden)
    }

    /// The bias of each visible unit.
    pub fn visible_bias(&self) -> &'a [f32] {
        &self.parameters[self.shape.weight_count() + padded(self.shape.units)..]
            [..self.shape.inputs]
    }

    /// The bias of each hidden unit.
    pub fn hidden_bias(&self) -> &'a [f32] {
        &self.layer().bias[..self.shape.units]
    }

    /// The settings that it was last trained with, if it came from a trainer.
    pub fn settings(&self) -> Option<Settings> {
        Settings::recorded(self.history, self.shape.units)
    }

    /// The batches that it has been trained on.
    pub fn steps(&self) -> u64 {
        history::steps(self.history)
    }

    /// The same model without the running state that an exact resume needs, for a smaller file.
    #[must_use]
    pub fn without_state(self) -> Self {
        Self { history: history::header_only(self.history), ..self }
    }

    pub(crate) fn layer(&self) -> Layer<'a> {
        Layer::new(self.shape, self.parameters)
    }

    /// The hidden posteriors of one row of inputs in [0, 1].
    pub fn transform_row(&self, kernel: Kernel, inputs: &[f32], hidden: &mut [f32]) -> Result<()> {
        expect_inputs(inputs, self.shape.inputs)?;
        expect_size("hidden units", self.shape.units, hidden.len())?;
        let mut buffer = [0.0; PANEL];
        for panel in 0..self.shape.panels() {
            let units = run_length(self.shape.units, panel);
            let posteriors = self.layer().panel_inputs(kernel, inputs, panel, &mut buffer);
            kernel.sigmoid(posteriors);
            copy(part(posteriors, 0, units), part_mut(hidden, panel * PANEL, units));
        }
        Ok(())
    }

    /// The bytes of workspace that [`Rbm::transform`] needs for rows like these.
    pub fn transform_workspace_size(rows: &Rows<'_>) -> Result<usize> {
        Arena::measure(|arena| carve_transform(arena, rows))
    }

    /// The hidden posteriors of many rows, one after another. It gives the same bits as
    /// [`Rbm::transform_row`], faster. To use threads, give each a slice of the rows.
    pub fn transform(
        &self,
        compute: &Compute<'_>,
        rows: Rows<'_>,
        workspace: &mut [u8],
        hidden: &mut [f32],
    ) -> Result<()> {
        let (layer, units) = (self.layer(), self.shape.units);
        rows.expect_inputs(self.shape.inputs)?;
        expect_size("hidden values", rows.len().saturating_mul(units), hidden.len())?;
        let (mut buffer, tile, height) =
            Arena::carve(workspace, |arena| carve_transform(arena, &rows))?;
        for (index, hidden) in hidden.chunks_mut(height * units).enumerate() {
            let batch = rows.slice(index * height..(index + 1) * height);
            buffer.load(compute, &batch);
            for panel in 0..self.shape.panels() {
                let (width, real) = (self.shape.panel_width(panel), run_length(units, panel));
                let tile = &mut tile[..batch.len() * width];
                buffer.operand().multiply(
                    compute,
                    layer.panel(panel),
                    layer.panel_bias(panel),
                    tile,
                );
                compute.kernel.sigmoid(tile);
                for (row, posteriors) in
                    hidden.chunks_exact_mut(units).zip(tile.chunks_exact(width))
                {
                    let row = &mut row[panel * PANEL..][..real];
                    // A whole panel's length is a constant, so its copy needs no call to `memcpy`.
                    match <&mut [f32; PANEL]>::try_from(&mut *row) {
                        Ok(whole) => whole.copy_from_slice(&posteriors[..PANEL]),
                        Err(_) => row.copy_from_slice(&posteriors[..real]),
                    }
                }
            }
        }
        Ok(())
    }
}

fn carve_transform<'a>(
    arena: &mut Arena<'a>,
    rows: &Rows<'_>,
) -> (BatchBuffer<'a>, &'a mut [f32], usize) {
    let capacity = Capacity { row_nonzeros: rows.longest_row(), ..Capacity::new(rows.width()) };
    // Very wide rows go a few at a time, which bounds the workspace and keeps list offsets in `u32`.
    let height =
        ((1 << 22) / capacity.row_nonzeros.max(1)).min(TRANSFORM_ROWS).min(rows.len()).max(1);
    (BatchBuffer::carve(arena, capacity, height, false), arena.take(&[height, PANEL]), height)
}

/// Refuses a row of another width, or with a value outside [0, 1].
#[inline]
pub(crate) fn expect_inputs(inputs: &[f32], width: usize) -> Result<()> {
    expect_size("inputs", width, inputs.len())?;
    first_outside_unit(inputs).map_or(Ok(()), |column| Err(Error::Value { row: 0, column }))
}
