//! Filling the blanks of a matrix's row with what its known values stand for.

use super::Representation;
use crate::error::Result;
use crate::kernel::Kernel;
use crate::layer::{Shape, padded};
use crate::slices::{front, part_mut, split};

/// The times that the blanks are rebuilt. Factors follow their inputs more slowly than hidden units do.
const RBM_ROUNDS: usize = 6;
const NMF_ROUNDS: usize = 24;

impl Representation<'_> {
    /// The length of the scratch that [`Representation::fill`] needs.
    pub fn scratch_len(&self) -> usize {
        match self {
            Self::Rbm(rbm) => rbm.hidden(),
            Self::Nmf(nmf) => nmf.factors() + padded(nmf.factors()),
        }
    }

    pub(super) fn shape(&self) -> Shape {
        match self {
            Self::Rbm(rbm) => rbm.shape,
            Self::Nmf(nmf) => nmf.shape,
        }
    }

    /// Sets the `blanks` among a row's inputs. They start at their `means`, if there are any, and
    /// then take the value of the row's reconstruction, again and again.
    pub fn fill(
        &self,
        kernel: Kernel,
        means: &[f32],
        blanks: impl Iterator<Item = usize> + Clone,
        inputs: &mut [f32],
        scratch: &mut [f32],
    ) -> Result<()> {
        let shape = self.shape();
        let (features, scratch) = split(front(scratch, self.scratch_len())?, shape.units)?;
        let blanks = blanks.filter(|&input| input < shape.inputs);
        for input in blanks.clone() {
            part_mut(inputs, input, 1).fill(means.get(input).copied().unwrap_or(0.0));
        }
        for _ in 0..if matches!(self, Self::Rbm(_)) { RBM_ROUNDS } else { NMF_ROUNDS } {
            match self {
                Self::Rbm(rbm) => rbm.transform_row(kernel, inputs, features)?,
                Self::Nmf(nmf) => nmf.transform_row(kernel, inputs, scratch, features)?,
            }
            for input in blanks.clone() {
                part_mut(inputs, input, 1).fill(self.rebuilt(kernel, features, input));
            }
        }
        Ok(())
    }

    /// The value in [0, 1] of an input that these features stand for.
    pub fn rebuilt(&self, kernel: Kernel, features: &[f32], input: usize) -> f32 {
        match self {
            Self::Rbm(rbm) => rbm.rebuilt(kernel, features, input),
            Self::Nmf(nmf) => {
                nmf.shape.weighted_sum(kernel, nmf.parameters, input, features, 0.0).min(1.0)
            }
        }
    }
}
