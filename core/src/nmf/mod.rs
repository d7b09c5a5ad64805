//! Nonnegative matrix factorisation: rows `x` are approximated by `h W^T`, with `h` and `W` nonnegative.

mod data;
mod settings;
mod side;
#[cfg(test)]
mod tests;
mod trainer;

pub use settings::Settings;
pub use trainer::{Progress, Trainer};

use crate::error::{Result, expect_size, well_formed};
use crate::kernel::{Kernel, PANEL};
use crate::layer::{Shape, check_parameters, history, padded};
use crate::rbm::expect_inputs;
use crate::slices::{front, part, part_mut};

/// The most passes over the factors when folding a row in: finding its `h`, with `W` fixed.
const FOLD_IN_SWEEPS: usize = 100;
/// Folding in stops once no factor moves by more than this share of the largest.
const FOLD_IN_TOLERANCE: f32 = 1e-4;
/// A factor whose weights have a smaller squared length is never used.
const EMPTY_FACTOR: f32 = 1e-12;

/// A borrowed factorisation.
#[derive(Clone, Copy, Debug)]
pub struct Nmf<'a> {
    pub(crate) shape: Shape,
    /// Packed weights, then `W^T W` as padded rows.
    pub(crate) parameters: &'a [f32],
    pub(crate) history: &'a [u32],
}

impl<'a> Nmf<'a> {
    /// The length of the storage that [`Nmf::pack`] needs.
    pub fn packed_len(inputs: usize, factors: usize) -> Result<usize> {
        Ok(Shape::new(inputs, factors)?.weight_count()
            + Shape::new(factors, factors)?.weight_count())
    }

    /// Builds a model in `storage` from nonnegative weights given as one row for each input.
    pub fn pack(
        weights: &[f32],
        inputs: usize,
        factors: usize,
        storage: &'a mut [f32],
    ) -> Result<Self> {
        let (shape, needed) = (Shape::new(inputs, factors)?, Self::packed_len(inputs, factors)?);
        let parameters = front(storage, needed)?;
        shape.pack(weights, parameters)?;
        let gram = &mut parameters[shape.weight_count()..];
        gram.fill(0.0);
        for row in weights.chunks_exact(factors) {
            for (products, &weight) in gram.chunks_exact_mut(padded(factors)).zip(row) {
                products
                    .iter_mut()
                    .zip(row)
                    .for_each(|(product, other)| *product += weight * other);
            }
        }
        Self::checked(shape, parameters, &[])
    }

    pub(crate) fn checked(shape: Shape, parameters: &'a [f32], history: &'a [u32]) -> Result<Self> {
        expect_size("parameters", Self::packed_len(shape.inputs, shape.units)?, parameters.len())?;
        check_parameters(parameters)?;
        well_formed(
            parameters.iter().all(|&value| value >= 0.0),
            "a factor has a negative weight",
        )?;
        shape.check_padding(parameters)?;
        Ok(Self { shape, parameters, history })
    }

    /// The number of inputs.
    pub fn inputs(&self) -> usize {
        self.shape.inputs
    }

    /// The number of factors.
    pub fn factors(&self) -> usize {
        self.shape.units
    }

    /// The settings that it was last trained with, if it came from a trainer.
    pub fn settings(&self) -> Option<Settings> {
        Settings::recorded(self.history, self.shape.units)
    }

    /// The passes over a training set that it has had.
    pub fn steps(&self) -> u64 {
        history::steps(self.history)
    }

    /// The weight of an input in a factor.
    ///
    /// # Panics
    /// If either is out of range.
    pub fn weight(&self, input: usize, factor: usize) -> f32 {
        self.parameters[self.shape.position(input, factor)]
    }

    /// The rows of `W^T W`, as folding in reads them.
    pub fn gram(&self) -> impl Iterator<Item = &'a [f32]> + use<'a> {
        let factors = self.shape.units;
        let rows = self.parameters[self.shape.weight_count()..].chunks_exact(padded(factors));
        rows.map(move |row| &row[..factors])
    }

    /// The length of the scratch that [`Nmf::transform_row`] needs.
    pub fn scratch_len(&self) -> usize {
        padded(self.shape.units)
    }

    /// Folds in one row of inputs in [0, 1]: the nonnegative `h` that minimises `|x - h W^T|`.
    pub fn transform_row(
        &self,
        kernel: Kernel,
        inputs: &[f32],
        scratch: &mut [f32],
        factors: &mut [f32],
    ) -> Result<()> {
        expect_inputs(inputs, self.shape.inputs)?;
        expect_size("factors", self.shape.units, factors.len())?;
        let needed = self.scratch_len();
        let residual = front(scratch, needed)?;
        self.project(kernel, inputs, residual);
        factors.fill(0.0);
        for _ in 0..FOLD_IN_SWEEPS {
            let (mut largest, mut largest_change) = (0.0f32, 0.0f32);
            for (factor, value) in factors.iter_mut().enumerate() {
                let first = self.shape.weight_count() + factor * needed;
                let products = part(self.parameters, first, needed);
                if let (Some(&length), Some(&left)) = (products.get(factor), residual.get(factor))
                    && length > EMPTY_FACTOR
                {
                    let new = (*value + left / length).clamp(0.0, crate::layer::PARAMETER_LIMIT);
                    if new != *value {
                        kernel.add_scaled(*value - new, products, residual);
                    }
                    (largest, largest_change) =
                        (largest.max(new), largest_change.max((new - *value).abs()));
                    *value = new;
                }
            }
            if largest_change <= FOLD_IN_TOLERANCE * largest {
                break;
            }
        }
        Ok(())
    }

    /// Sets `out`, which is padded, to `x W`.
    pub(crate) fn project(&self, kernel: Kernel, inputs: &[f32], out: &mut [f32]) {
        out.fill(0.0);
        for panel in 0..self.shape.panels() {
            let out = part_mut(out, panel * PANEL, self.shape.panel_width(panel));
            kernel.row_product(inputs, self.shape.panel(self.parameters, panel), out);
        }
    }
}
