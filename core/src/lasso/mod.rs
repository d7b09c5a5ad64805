//! Logistic regression with an L1 penalty.

use crate::class_rbm::check_classes;
use crate::error::{Result, expect_size};
use crate::kernel::Kernel;
use crate::layer::check_parameters;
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

impl<'a> Linear<'a> {
    /// Views `parameters`: for each row, its weights and then its intercept.
    pub fn new(inputs: usize, classes: usize, parameters: &'a [f32]) -> Result<Self> {
        Capacity::new(inputs).checked()?;
        check_classes(classes)?;
        let rows = if classes == 2 { 1 } else { classes };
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

    /// The weights and intercept of a class's score. Of two classes, class 0 has none: it scores 0.
    pub fn score(&self, class: usize) -> Option<(&'a [f32], f32)> {
        let row = if self.classes == 2 { class.checked_sub(1)? } else { class };
        let (intercept, weights) =
            self.parameters.chunks_exact(self.inputs + 1).nth(row)?.split_last()?;
        Some((weights, *intercept))
    }

    pub(crate) fn logits(&self, kernel: Kernel, inputs: &[f32], logits: &mut [f32]) {
        for (class, logit) in logits.iter_mut().enumerate() {
            *logit = self
                .score(class)
                .map_or(0.0, |(weights, intercept)| kernel.dot(weights, inputs) + intercept);
        }
    }
}
