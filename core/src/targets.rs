//! What the supervised learners predict: checking it, and the loss of their scores against it.
//!
//! A learner turns each row into scores. Everything between those scores and the outcome is here,
//! so a new kind of outcome changes this module and not each learner's gradient.

use crate::error::{Error, Result, expect_size};
use crate::kernel::Kernel;
use crate::matrix::Rows;
use crate::workspace::Arena;

/// What a classifier learns to predict, for each row.
///
/// There is one target for every stored row, so the same `Targets` serves any
/// [selection](Rows::select) or [slice](Rows::slice) of those rows.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Targets<'a> {
    labels: &'a [u32],
}

impl<'a> Targets<'a> {
    /// Each row's class, numbered from 0.
    pub fn classes(labels: &'a [u32]) -> Self {
        Self { labels }
    }

    /// Refuses targets that are not one for each stored row, or that give one of `rows` a class
    /// which is not below `classes`. Trainers call it themselves.
    pub fn check(&self, rows: &Rows<'_>, classes: usize) -> Result<()> {
        expect_size("labels", rows.stored_rows(), self.labels.len())?;
        match rows.sources().find(|&row| self.labels[row] as usize >= classes) {
            Some(row) => Err(Error::Label { row }),
            None => Ok(()),
        }
    }
}

/// A trainer's copy of the targets of the rows that it is learning from, in their order.
pub(crate) struct TargetBuffer<'w> {
    labels: &'w mut [u32],
}

impl<'w> TargetBuffer<'w> {
    pub(crate) fn carve(arena: &mut Arena<'w>, most_rows: usize) -> Self {
        Self { labels: arena.take(&[most_rows]) }
    }

    /// Copies the targets of `rows`. If they are refused, nothing changes.
    pub(crate) fn load(
        &mut self,
        targets: Targets<'_>,
        rows: &Rows<'_>,
        classes: usize,
    ) -> Result<()> {
        targets.check(rows, classes)?;
        for (label, row) in self.labels[..rows.len()].iter_mut().zip(rows.sources()) {
            *label = targets.labels[row];
        }
        Ok(())
    }

    /// Each row's class. After a short batch, the entries past its end are left over from others.
    pub(crate) fn labels(&self) -> &[u32] {
        self.labels
    }

    /// The loss of all classes at once, as the ClassRBM needs it. `scores` has `classes` for each
    /// row, and they become probabilities. Returns the mean of `-ln p(label)`.
    ///
    /// `visit` gets each row's label and probabilities, from which [`softmax_slope`] gives the
    /// gradient. The learner can then scale that in the same pass.
    #[inline]
    pub(crate) fn softmax_loss(
        &self,
        kernel: Kernel,
        scores: &mut [f32],
        classes: usize,
        mut visit: impl FnMut(usize, &mut [f32]),
    ) -> f32 {
        kernel.softmax_rows(scores, classes);
        let mut loss = 0.0;
        for (row, &label) in scores.chunks_exact_mut(classes).zip(self.labels.iter()) {
            loss -= libm::logf(row[label as usize]);
            visit(label as usize, row);
        }
        loss / (scores.len() / classes) as f32
    }

    /// The loss of one class against the rest, as the lasso needs it. `log_odds` gives a row's
    /// score. Sets `slopes` to the slope of the mean loss in each score, and returns that loss and
    /// the sum of the slopes.
    pub(crate) fn logistic_loss(
        &self,
        class: u32,
        log_odds: impl Fn(usize) -> f64,
        slopes: &mut [f64],
    ) -> (f64, f64) {
        let each = 1.0 / self.labels.len() as f64;
        // A row's loss is `max(wrong, 0) + ln(1 + small)`. To save logarithms, the `1 + small` are
        // multiplied, 512 at a time: each is at most 2, so the product cannot overflow.
        let (mut linear, mut product, mut total) = (0.0, 1.0, 0.0);
        for (row, (&label, slope)) in self.labels.iter().zip(slopes).enumerate() {
            let (score, sign) = (log_odds(row), if label == class { -1.0 } else { 1.0 });
            let (wrong, small) = (sign * score, libm::exp(-score.abs().min(100.0)));
            *slope = sign * each * if wrong > 0.0 { 1.0 } else { small } / (1.0 + small);
            total += *slope;
            (linear, product) = (linear + wrong.max(0.0), product * (1.0 + small));
            if row % 512 == 511 {
                (linear, product) = (linear + libm::log(product), 1.0);
            }
        }
        ((linear + libm::log(product)) * each, total)
    }

    /// The `slopes` of [`TargetBuffer::logistic_loss`] for a model that gives every row the same
    /// `probability`.
    pub(crate) fn constant_slopes(&self, class: u32, probability: f64, slopes: &mut [f64]) {
        for (slope, &label) in slopes.iter_mut().zip(self.labels.iter()) {
            *slope = (probability - f64::from(label == class)) / self.labels.len() as f64;
        }
    }

    /// Each row's second derivative of [`TargetBuffer::logistic_loss`], from its slope. None is
    /// below `least / rows`.
    pub(crate) fn logistic_curvatures(&self, slopes: &[f64], least: f64, curvatures: &mut [f64]) {
        let rows = self.labels.len() as f64;
        for (curvature, slope) in curvatures[..self.labels.len()].iter_mut().zip(slopes) {
            let error = slope.abs() * rows;
            *curvature = (error * (1.0 - error)).max(least) / rows;
        }
    }
}

/// The slope of a row's `ln p(label)` in the score of a `class` that has this `probability`.
#[inline]
pub(crate) fn softmax_slope(label: usize, class: usize, probability: f32) -> f32 {
    f32::from(class == label) - probability
}
