//! What the supervised learners predict: checking it, and the loss of their scores against it.
//!
//! A learner turns each row into scores. Everything between those scores and the outcome is here,
//! so a new kind of outcome changes this module and not each learner's gradient.

use crate::error::{Error, Result, accept_nonnegative, expect_size};
use crate::kernel::Kernel;
use crate::matrix::Rows;
use crate::workspace::Arena;

/// A wild score would otherwise give its row a gradient without bound.
const MOST_EXPECTED: f32 = 8.0;

/// What a classifier learns to predict, for each row.
///
/// There is one target for every stored row, so the same `Targets` serves any
/// [selection](Rows::select) or [slice](Rows::slice) of those rows.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Targets<'a> {
    labels: &'a [u32],
    weights: Option<&'a [f32]>,
    expected: Option<&'a [f32]>,
}

impl<'a> Targets<'a> {
    /// Each row's class, numbered from 0.
    pub fn classes(labels: &'a [u32]) -> Self {
        Self { labels, weights: None, expected: None }
    }

    /// The time to an event, for a learner of two classes whose log-odds are to be a log hazard. `events` is 1 for
    /// a row whose follow-up ended in the event, and else 0. `expected` is the baseline's cumulative hazard
    /// over that follow-up. A row's loss is `expected * exp(score) - event * score`.
    ///
    /// With Breslow's baseline for the same scores, its minimum is that of Cox's partial likelihood.
    pub fn times(events: &'a [u32], expected: &'a [f32]) -> Self {
        Self { expected: Some(expected), ..Self::classes(events) }
    }

    /// The same, with each row's loss multiplied by its weight. A lasso divides them by their mean. A
    /// ClassRBM takes them as they are, in its discriminative term, so their mean should be 1.
    #[must_use]
    pub fn weighted(self, weights: &'a [f32]) -> Self {
        Self { weights: Some(weights), ..self }
    }

    /// Refuses targets that are not one for each stored row, or that give one of `rows` a class
    /// which is not below `classes`. Trainers call it themselves.
    pub fn check(&self, rows: &Rows<'_>, classes: usize) -> Result<()> {
        expect_size("labels", rows.stored_rows(), self.labels.len())?;
        if let Some(weights) = self.weights {
            expect_size("row weights", self.labels.len(), weights.len())?;
            rows.sources()
                .try_for_each(|row| accept_nonnegative("a row's weight", weights[row]))?;
        }
        if let Some(expected) = self.expected {
            expect_size("classes, for the time to an event", 2, classes)?;
            expect_size("expected events", self.labels.len(), expected.len())?;
            rows.sources()
                .try_for_each(|row| accept_nonnegative("a row's expected events", expected[row]))?;
        }
        match rows.sources().find(|&row| self.labels[row] as usize >= classes) {
            Some(row) => Err(Error::Label { row }),
            None => Ok(()),
        }
    }
}

/// A trainer's copy of the targets of the rows that it is learning from, in their order.
pub(crate) struct TargetBuffer<'w> {
    labels: &'w mut [u32],
    weights: &'w mut [f32],
    /// What [`Targets::times`] was given, if the targets `are_times`.
    expected: &'w mut [f32],
    are_times: bool,
    /// The sum of the weights.
    total: f64,
}

impl<'w> TargetBuffer<'w> {
    pub(crate) fn carve(arena: &mut Arena<'w>, most_rows: usize) -> Self {
        Self {
            labels: arena.take(&[most_rows]),
            weights: arena.take(&[most_rows]),
            expected: arena.take(&[most_rows]),
            are_times: false,
            total: 0.0,
        }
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
        self.are_times = targets.expected.is_some();
        if let Some(expected) = targets.expected {
            self.expected
                .iter_mut()
                .zip(rows.sources())
                .for_each(|(own, row)| *own = expected[row]);
        }
        let own = &mut self.weights[..rows.len()];
        own.fill(1.0);
        self.total = rows.len() as f64;
        if let Some(weights) = targets.weights {
            own.iter_mut().zip(rows.sources()).for_each(|(weight, row)| *weight = weights[row]);
            self.total = own.iter().copied().map(f64::from).sum::<f64>().max(f64::MIN_POSITIVE);
        }
        Ok(())
    }

    /// Each row's class. After a short batch, the entries past its end are left over from others.
    pub(crate) fn labels(&self) -> &[u32] {
        self.labels
    }

    /// Sets each class's count of rows, with the weights brought to a mean of 1. For times, class 0 counts
    /// the expected events, so that the best constant score is again the log of the counts' ratio.
    pub(crate) fn count(&self, counts: &mut [f64]) {
        let each = self.labels.len() as f64 / self.total;
        counts.fill(0.0);
        for (&label, &weight) in self.labels.iter().zip(self.weights.iter()) {
            counts[label as usize] += each * f64::from(weight);
        }
        if self.are_times {
            counts[0] =
                each * self.timed().map(|[_, expected, weight]| weight * expected).sum::<f64>();
        }
    }

    /// The loss of all classes at once, as the ClassRBM needs it. `scores` has `classes` for each
    /// row, and they become probabilities. Returns the mean of `-ln p(label)`.
    ///
    /// `visit` gets each row's label, weight and probabilities, from which [`softmax_slope`] gives the
    /// gradient. The learner can then scale that in the same pass.
    #[inline]
    pub(crate) fn softmax_loss(
        &self,
        kernel: Kernel,
        scores: &mut [f32],
        classes: usize,
        mut visit: impl FnMut(usize, f32, &mut [f32]),
    ) -> f32 {
        if self.are_times {
            let mut loss = 0.0;
            for (row, [event, expected, weight]) in scores.chunks_exact_mut(2).zip(self.timed()) {
                let score = row[1] - row[0];
                let mean = (expected as f32 * kernel.exp_one(score)).min(MOST_EXPECTED);
                loss += weight * (f64::from(mean) - event * f64::from(score));
                // The slopes are then those of two classes with these probabilities.
                (row[0], row[1]) = (1.0 - mean, mean);
                visit(event as usize, weight as f32, row);
            }
            return (loss / self.total) as f32;
        }
        kernel.softmax_rows(scores, classes);
        // To save logarithms, a few rows' probabilities are multiplied. None is below 1e-22.
        let (mut loss, mut product) = (0.0, 1.0);
        let targets = self.labels.iter().zip(self.weights.iter());
        for (row, (&label, &weight)) in scores.chunks_exact_mut(classes).zip(targets) {
            let probability = f64::from(row[label as usize]);
            if weight == 1.0 && product > 1e-250 {
                product *= probability;
            } else {
                loss -= f64::from(weight) * libm::log(probability);
            }
            visit(label as usize, weight, row);
        }
        ((loss - libm::log(product)) / self.total) as f32
    }

    /// The loss of one class against the rest, as the lasso needs it. `log_odds` gives a row's
    /// score. Sets `slopes` to the slope of the mean loss in each score, and returns that loss and
    /// the sum of the slopes.
    pub(crate) fn logistic_loss(
        &self,
        kernel: Kernel,
        class: u32,
        log_odds: impl Fn(usize) -> f64,
        slopes: &mut [f64],
    ) -> (f64, f64) {
        // A row's loss is `max(wrong, 0) + ln(1 + small)`. To save logarithms, the `1 + small` of rows of
        // a small whole weight are multiplied, 128 rows at a time: each is at most 2, so that cannot overflow.
        let (each, mut linear, mut product, mut total) = (1.0 / self.total, 0.0, 1.0, 0.0);
        let slopes = &mut slopes[..self.labels.len()];
        slopes.iter_mut().enumerate().for_each(|(row, slope)| *slope = log_odds(row));
        kernel.double_decays(slopes);
        if self.are_times {
            for (row, ([event, expected, weight], slope)) in self.timed().zip(slopes).enumerate() {
                let score = log_odds(row);
                let mean = if score > 0.0 { expected / *slope } else { expected * *slope };
                *slope = each * weight * (mean - event);
                (linear, total) = (linear + weight * (mean - event * score), total + *slope);
            }
            return (linear * each, total);
        }
        let is_even = self.weights.iter().fold(true, |all, &weight| all & (weight == 1.0));
        let targets = self.labels.iter().zip(self.weights.iter());
        for (row, ((&label, &weight), slope)) in targets.zip(slopes).enumerate() {
            let (score, sign) = (log_odds(row), 1.0 - 2.0 * f64::from(label == class));
            let (wrong, small) = (sign * score, *slope);
            let (weight, sum) = (f64::from(weight), 1.0 + small);
            *slope = sign * each * weight * [small, 1.0][usize::from(wrong > 0.0)] / sum;
            total += *slope;
            linear += weight * wrong.max(0.0);
            if is_even {
                product *= sum;
            } else if weight <= 7.0 && f64::from(weight as u8) == weight {
                let power = |bit: u8, own: f64| [1.0, own][usize::from(weight as u8 >> bit & 1)];
                product *=
                    power(0, sum) * power(1, sum * sum) * power(2, (sum * sum) * (sum * sum));
            } else {
                linear += weight * libm::log(sum);
            }
            if row % 128 == 127 {
                (linear, product) = (linear + libm::log(product), 1.0);
            }
        }
        ((linear + libm::log(product)) * each, total)
    }

    /// The `slopes` of [`TargetBuffer::logistic_loss`] for a model that gives every row the same
    /// `probability`.
    pub(crate) fn constant_slopes(&self, class: u32, probability: f64, slopes: &mut [f64]) {
        if self.are_times {
            let mut counts = [0.0; 2];
            self.count(&mut counts);
            let rate = counts[1] / counts[0].max(f64::MIN_POSITIVE);
            for (slope, [event, expected, weight]) in slopes.iter_mut().zip(self.timed()) {
                *slope = (rate * expected - event) * weight / self.total;
            }
            return;
        }
        for ((slope, &label), &weight) in
            slopes.iter_mut().zip(self.labels.iter()).zip(self.weights.iter())
        {
            *slope = (probability - f64::from(label == class)) * f64::from(weight) / self.total;
        }
    }

    /// Each row's second derivative of [`TargetBuffer::logistic_loss`], from its slope. None is
    /// below `least` times the row's share.
    pub(crate) fn logistic_curvatures(&self, slopes: &[f64], least: f64, curvatures: &mut [f64]) {
        for ((curvature, slope), (&label, &weight)) in
            curvatures.iter_mut().zip(slopes).zip(self.labels.iter().zip(self.weights.iter()))
        {
            let share = (f64::from(weight) / self.total).max(1e-100);
            let error = slope.abs() / share;
            let own = if self.are_times {
                slope / share + f64::from(label)
            } else {
                error * (1.0 - error)
            };
            *curvature = own.max(least) * share;
        }
    }

    /// Each row's event, expected events and weight.
    fn timed(&self) -> impl Iterator<Item = [f64; 3]> {
        let rows = self.labels.iter().zip(self.expected.iter()).zip(self.weights.iter());
        rows.map(|((&event, &expected), &weight)| [event.into(), expected.into(), weight.into()])
    }
}

/// The slope of a row's `ln p(label)` in the score of a `class` that has this `probability`.
#[inline]
pub(crate) fn softmax_slope(label: usize, class: usize, probability: f32) -> f32 {
    f32::from(class == label) - probability
}
