//! What only a model of the time to an event can say of a row.

use super::{Classifier, Pipeline};
use crate::error::{Error, Result, expect_size};
use crate::hazards::{CauseScores, Hazards};
use crate::integer::Asked;
use crate::kernel::Kernel;
use crate::slices::{copy, front};

const UNTIMED: Error = Error::Unsupported("the model is not of the time to an event");

impl<'a> Pipeline<'a> {
    /// The baseline hazard, if it is a model of the time to an event.
    #[inline(always)]
    pub fn hazards(&self) -> Option<Hazards<'a>> {
        (!crate::IS_LEAN && !self.hazards.is_empty()).then_some(Hazards(self.hazards))
    }

    /// The same model of the time to an event, with another baseline. It predicts in floats.
    pub fn with_hazards(self, hazards: Hazards<'a>) -> Result<Self> {
        self.hazards().ok_or(UNTIMED)?;
        Ok(Self { hazards: hazards.0, ..self.in_floats() })
    }

    /// The risk of the event by each of some times, for one row from [`Pipeline::encode`]. At the first
    /// horizon it is the one that [`Pipeline::predict`] gives. `scratch` is [`Pipeline::scratch_len`] long, plus
    /// one for each time.
    pub fn risks(
        &self,
        kernel: Kernel,
        inputs: &[f32],
        times: &[f32],
        scratch: &mut [f32],
        risks: &mut [f32],
    ) -> Result<()> {
        let hazards = self.hazards().ok_or(UNTIMED)?;
        expect_size("risks", times.len(), risks.len())?;
        hazards.check_times(times)?;
        if self.encoder.is_integer() {
            return self
                .answer_in_integers(kernel, inputs, Asked::Risks(hazards, times), scratch, risks)
                .map(drop);
        }
        self.answer(kernel, inputs, scratch, risks, &|row, scratch, risks| {
            hazards.risks(kernel, self.known_scores(kernel, row, scratch)?, times, risks);
            Ok(())
        })
    }

    /// The scores of one row from [`Pipeline::encode`], averaged over what is unknown.
    pub fn scores(
        &self,
        kernel: Kernel,
        inputs: &[f32],
        scratch: &mut [f32],
    ) -> Result<CauseScores> {
        let mut scores = self.hazards().map(|_| [0.0; 2]).ok_or(UNTIMED)?;
        self.answer(kernel, inputs, scratch, &mut scores, &|row, scratch, out| {
            self.known_scores(kernel, row, scratch).map(|own| copy(&own, out))
        })?;
        Ok(scores)
    }

    /// What `answer` gives for a row, or its mean over the ways to fill the row.
    fn answer(
        &self,
        kernel: Kernel,
        inputs: &[f32],
        scratch: &mut [f32],
        out: &mut [f32],
        answer: super::blanks::Answer<'_>,
    ) -> Result<()> {
        match (answer(inputs, scratch, out), self.mixture()) {
            (Err(Error::Value { .. }), Some(mixture)) => {
                self.mean_answer(kernel, mixture, inputs, scratch, out, answer).map(drop)
            }
            (outcome, _) => outcome,
        }
    }

    /// The scores of a row with no unknown input. Without a third class, what competes has the score 0.
    pub(super) fn known_scores(
        &self,
        kernel: Kernel,
        inputs: &[f32],
        scratch: &mut [f32],
    ) -> Result<CauseScores> {
        let (mut all, classes) =
            ([0.0; 3], self.classifier().as_ref().map_or(0, Classifier::classes));
        self.learner_logits(kernel, inputs, scratch, front(&mut all, classes)?)?;
        Ok([all[1] - all[0], if classes > 2 { all[2] - all[0] } else { 0.0 }])
    }
}
