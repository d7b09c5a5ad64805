//! Logistic regression with an L1 penalty.
//!
//! Training is by proximal Newton steps on a working set of inputs, in double precision. The
//! objective is glmnet's with `standardize = FALSE`, where `lambda = beta + ridge` and
//! `alpha = beta / lambda`.
//!
//! ```
//! use nrbm_core::{Compute, Kernel, Rows, Targets, lasso};
//!
//! let rows = Rows::dense(&[0.0, 5.0, 1.0, 5.0, 2.0, 5.0, 3.0, 5.0], 2)?;
//! let targets = Targets::classes(&[0, 1, 0, 1]);
//! let settings = lasso::Settings::new(2);
//! let mut workspace = vec![0; lasso::Trainer::workspace_size(&settings, &rows)?];
//! let mut trainer = lasso::Trainer::new(&settings, rows, targets, &mut workspace)?;
//! for _ in 0..100 {
//!     if trainer.step(&Compute::new(Kernel::detect()))?.converged {
//!         break;
//!     }
//! }
//! let (weights, _intercept) = trainer.model().score(1).unwrap();
//! assert!(weights[0] > 0.0 && weights[1] == 0.0);
//! # Ok::<(), nrbm_core::Error>(())
//! ```

mod columns;
mod covariance;
mod gram;
mod newton;
mod quadratic;
mod settings;
#[cfg(test)]
mod tests;
mod trainer;

pub use settings::{Settings, Sign};
pub use trainer::{Progress, Trainer};

use crate::class_rbm::check_classes;
use crate::error::{Result, expect_size};
use crate::kernel::Kernel;
use crate::layer::{check_parameters, history};
use crate::workspace::Capacity;

/// A borrowed linear classifier.
///
/// For two classes it has one row of weights, giving the log-odds of class 1. For more it has a
/// row for each class, and the probabilities are the softmax of their scores.
#[derive(Clone, Copy, Debug)]
pub struct Linear<'a> {
    pub(crate) inputs: usize,
    pub(crate) classes: usize,
    pub(crate) parameters: &'a [f32],
    pub(crate) history: &'a [u32],
}

fn weight_rows(classes: usize) -> usize {
    if classes == 2 { 1 } else { classes }
}

impl<'a> Linear<'a> {
    /// Views `parameters`: for each row, its weights and then its intercept.
    pub fn new(inputs: usize, classes: usize, parameters: &'a [f32]) -> Result<Self> {
        Capacity::new(inputs).checked()?;
        check_classes(classes)?;
        let rows = weight_rows(classes);
        expect_size("parameters", rows.saturating_mul(inputs + 1), parameters.len())?;
        check_parameters(parameters)?;
        Ok(Self { inputs, classes, parameters, history: &[] })
    }

    /// The number of inputs.
    pub fn inputs(&self) -> usize {
        self.inputs
    }

    /// The number of classes.
    pub fn classes(&self) -> usize {
        self.classes
    }

    /// The settings that it was last trained with, if it came from a trainer.
    pub fn settings(&self) -> Option<Settings> {
        Settings::recorded(self.history, self.classes)
    }

    /// The passes over a training set that it has had.
    pub fn steps(&self) -> u64 {
        history::steps(self.history)
    }

    /// The weights and intercept of a class's score. Of two classes, class 0 has none: it scores 0.
    pub fn score(&self, class: usize) -> Option<(&'a [f32], f32)> {
        let row = if self.classes == 2 { class.checked_sub(1)? } else { class };
        let from_row = self.parameters.get(row.checked_mul(self.inputs + 1)?..)?;
        let (weights, intercept) = (from_row.get(..self.inputs)?, from_row.get(self.inputs)?);
        Some((weights, *intercept))
    }

    /// Each class's log-probability, up to a common constant, for one row of inputs.
    pub fn logits(&self, kernel: Kernel, inputs: &[f32], logits: &mut [f32]) -> Result<()> {
        expect_size("inputs", self.inputs, inputs.len())?;
        expect_size("classes", self.classes, logits.len())?;
        for (class, logit) in logits.iter_mut().enumerate() {
            *logit = self
                .score(class)
                .map_or(0.0, |(weights, intercept)| kernel.dot(weights, inputs) + intercept);
        }
        Ok(())
    }
}
