//! Predicting with blanks: a row's unknown inputs are marked as NaN, and its risk is averaged over
//! what they might be.

use super::{Pipeline, Prediction, contrast};
use crate::encode::{Flags, Value};
use crate::error::{Result, expect_size};
use crate::kernel::Kernel;
use crate::mixture::{Lanes, Mixture};
use crate::slices::{at, front, part_mut, split};

/// A component that is less likely than this is not worth a prediction of its own.
pub const LEAST_SHARE: f32 = 1.0 / 1024.0;

/// Marks the unknown inputs of one row, for a caller that encodes it column by column.
#[derive(Debug)]
pub struct Marker<'a> {
    pipeline: &'a Pipeline<'a>,
    blanks: usize,
    has_unknown: bool,
}

impl Marker<'_> {
    /// Takes the flags that a column's value was encoded with, once it is in `inputs`. Columns
    /// with no flags can be left out.
    #[inline]
    pub fn add(&mut self, column: usize, flags: Flags, inputs: &mut [f32]) {
        if flags != Flags::NONE {
            self.add_flagged(column, flags, inputs);
        }
    }

    fn add_flagged(&mut self, index: usize, flags: Flags, inputs: &mut [f32]) {
        if !self.pipeline.is_blank(index, flags) {
            return;
        }
        self.blanks += 1;
        let rule = self.pipeline.mixture().and_then(|mixture| mixture.rule(index));
        if rule.is_some_and(|rule| rule.is_averaged) {
            let span = self.pipeline.encoder.inputs_of(index);
            self.has_unknown = true;
            part_mut(inputs, span.start, span.len()).fill(f32::NAN);
        }
    }

    /// Ends the row, and returns [`Flags::EMPTY`] if it is.
    #[inline]
    pub fn finish(self, inputs: &mut [f32]) -> Flags {
        if self.blanks != self.pipeline.encoder.columns() {
            return Flags::NONE;
        }
        // In a row with no value at all, a blank does not mean that the test was not ordered. So
        // even the columns whose blanks were learned are unknown.
        if self.has_unknown {
            inputs.fill(f32::NAN);
        }
        if self.pipeline.flags_empty_rows { Flags::EMPTY } else { Flags::NONE }
    }
}

/// Takes a row with no unknown input, scratch, and the place for its answer.
pub(super) type Answer<'a> = &'a dyn Fn(&[f32], &mut [f32], &mut [f32]) -> Result<()>;

/// What averaging over a row's unknown inputs found.
pub(super) struct Average {
    pub(super) prediction: Prediction,
    /// The two classes that the log-odds compare.
    pub(super) pair: [usize; 2],
    pub(super) shares: Lanes,
}

impl<'a> Pipeline<'a> {
    /// Adds a model of the inputs, by which a classifier averages over blanks and knows an
    /// unfamiliar row.
    pub fn with_mixture(self, mixture: Mixture<'a>) -> Result<Self> {
        crate::error::well_formed(self.classifier.is_some(), "a mixture needs a classifier")?;
        mixture.check(&self.encoder)?;
        Ok(Self { mixture: mixture.0, ..self.in_floats() })
    }

    /// The model of the inputs, if there is one.
    #[inline]
    pub fn mixture(&self) -> Option<Mixture<'a>> {
        (!self.mixture.is_empty()).then_some(Mixture(self.mixture))
    }

    /// As [`Encoder::encode`](crate::encode::Encoder::encode), but the inputs of a blank that the
    /// mixture averages over are NaN. Such a row is for predicting and explaining only.
    #[inline]
    pub fn encode<'v>(
        &self,
        values: impl ExactSizeIterator<Item = Value<'v>>,
        inputs: &mut [f32],
    ) -> Result<Flags> {
        let mut marker = self.marker();
        let mut flags = self.encoder.encode_each(values, inputs, |column, flags, inputs| {
            marker.add(column, flags, inputs)
        })?;
        flags |= marker.finish(inputs);
        Ok(flags)
    }

    /// Whether a row is [`Flags::EMPTY`], given the flags of each of its values in turn.
    pub fn is_empty(&self, mut flags: impl Iterator<Item = Flags>) -> bool {
        let is_blank = |column| flags.next().is_some_and(|own| self.is_blank(column, own));
        self.flags_empty_rows && (0..self.encoder.columns()).all(is_blank)
    }

    /// The class of a row that was encoded with these flags, given the one that was `predicted`. An
    /// empty row gets the usual patient's risk, which may pass the threshold, but is never called positive.
    #[inline]
    pub fn decided(&self, predicted: usize, flags: Flags) -> usize {
        match &self.classifier {
            Some((_, decision)) if flags.contains(Flags::EMPTY) && self.classes() == 2 => {
                1 - decision.positive
            }
            _ => predicted,
        }
    }

    /// Whether a value with these flags says nothing of its column.
    pub(super) fn is_blank(&self, column: usize, flags: Flags) -> bool {
        self.encoder.column(column).is_some_and(|column| column.is_blank(flags))
    }

    /// Starts to mark a row as [`Pipeline::encode`] does.
    #[inline]
    pub fn marker(&self) -> Marker<'_> {
        Marker { pipeline: self, blanks: 0, has_unknown: false }
    }

    /// The [`Pipeline::mean_answer`] of the probabilities.
    #[inline(never)]
    pub(super) fn average(
        &self,
        kernel: Kernel,
        mixture: Mixture<'_>,
        inputs: &[f32],
        scratch: &mut [f32],
        probabilities: &mut [f32],
    ) -> Result<Average> {
        let decision = self.decision_for(probabilities)?;
        let (shares, unfamiliar) = self.mean_answer(
            kernel,
            mixture,
            inputs,
            scratch,
            probabilities,
            &|row, scratch, out| self.predict_known(kernel, row, scratch, out).map(drop),
        )?;
        let pair @ [class, versus] = contrast(decision, probabilities);
        let log_odds = libm::logf(at(probabilities, class) / at(probabilities, versus));
        let class = decision.choose(pair, probabilities);
        Ok(Average { prediction: Prediction { class, log_odds, unfamiliar }, pair, shares })
    }

    /// Answers once for each component, with its means in place of the unknown inputs, and averages the
    /// answers by how likely the known inputs make each component. It returns those shares, and whether
    /// the row is unfamiliar. The known inputs are left in the front of `scratch`.
    // Inlined, since a frame of its own would take a tenth of firmware's stack.
    #[inline(always)]
    pub(super) fn mean_answer(
        &self,
        kernel: Kernel,
        mixture: Mixture<'_>,
        inputs: &[f32],
        scratch: &mut [f32],
        mean: &mut [f32],
        answer: Answer<'_>,
    ) -> Result<(Lanes, bool)> {
        expect_size("inputs", self.encoder.inputs(), inputs.len())?;
        let needed = inputs.len() + mean.len() + self.stage_scratch_len();
        let (filled, rest) = split(front(scratch, needed)?, inputs.len())?;
        let (one, scratch) = split(rest, mean.len())?;
        let (shares, unfamiliar) = mixture.posterior(kernel, &self.encoder, inputs, filled)?;
        let mut total = 0.0;
        mean.fill(0.0);
        for (component, &share) in shares.iter().enumerate() {
            if share >= LEAST_SHARE {
                mixture.fill(kernel, &self.encoder, component, inputs, filled);
                answer(filled, scratch, one)?;
                mean.iter_mut().zip(&*one).for_each(|(sum, one)| *sum += share * one);
                total += share;
            }
        }
        mean.iter_mut().for_each(|sum| *sum /= total);
        Ok((shares, unfamiliar))
    }
}
