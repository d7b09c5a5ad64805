//! A pipeline that predicts in whole numbers. Its stages in floats stay, to explain rows and to be updated.

use super::{Pipeline, Prediction, contrast};
use crate::encode::Scaling;
use crate::error::{Result, malformed, well_formed};
use crate::integer::{Asked, CERTAIN, Tables};
use crate::kernel::Kernel;
use crate::slices::{at, split};

/// A smaller probability has too few digits for its log-odds to be better than those in floats.
const COARSE: f32 = 1e-4;

impl<'a> Pipeline<'a> {
    /// The same classifier, predicting from these tables, packed in `storage`. They are refused unless
    /// no sum of theirs can overflow. Add any mixture first.
    pub fn with_integers(mut self, tables: &Tables<'_>, storage: &'a mut [u32]) -> Result<Self> {
        self.set_integers(tables.pack(storage)?).map(|()| self)
    }

    /// In place, since each copy of a pipeline would take room on firmware's stack.
    #[inline(never)]
    pub(crate) fn set_integers(&mut self, words: &'a [u32]) -> Result<()> {
        let tables = Tables::of(words, &self.encoder)
            .ok_or(malformed("the integer tables are cut short"))?;
        let own = &tables.header;
        well_formed(
            self.classifier().is_some_and(|stage| stage.classes() - 1 == own.scores as usize)
                && self.mixture().map_or(0, |mixture| mixture.components())
                    == own.components as usize
                && self.hazards().map_or(0, |hazards| hazards.pieces().len())
                    == own.pieces as usize
                && self.encoder.scaling() != Some(Scaling::Counts),
            "the integer tables do not fit the classifier",
        )?;
        tables.check(&self.encoder)?;
        (self.integers, self.encoder.is_integer) = (words, true);
        Ok(())
    }

    /// The same model, predicting in floats.
    #[must_use]
    pub fn in_floats(mut self) -> Self {
        (self.integers, self.encoder.is_integer) = (&[], false);
        self
    }

    /// The tables that it predicts from, if it does so in whole numbers.
    #[inline(always)]
    pub fn integers(&self) -> Option<Tables<'a>> {
        self.encoder.is_integer().then(|| Tables::of(self.integers, &self.encoder))?
    }

    #[inline(never)]
    pub(super) fn predict_in_integers(
        &self,
        kernel: Kernel,
        inputs: &[f32],
        scratch: &mut [f32],
        probabilities: &mut [f32],
    ) -> Result<Prediction> {
        let decision = self.decision_for(probabilities)?;
        let asked = self.hazards().map_or(Asked::Classes, |own| Asked::Risks(own, own.horizons()));
        let (first, others) = split(probabilities, 1)?;
        let unfamiliar = self.answer_in_integers(kernel, inputs, asked, scratch, others)?;
        // Each is a whole number of parts, so these differences are exact.
        first.fill(others.iter().fold(1.0, |left, own| left - own).max(1.0 / CERTAIN as f32));
        let pair @ [class, versus] = contrast(decision, probabilities);
        let log_odds = libm::logf(at(probabilities, class) / at(probabilities, versus));
        Ok(Prediction { class: decision.choose(pair, probabilities), log_odds, unfamiliar })
    }

    pub(super) fn answer_in_integers(
        &self,
        kernel: Kernel,
        inputs: &[f32],
        asked: Asked<'_>,
        scratch: &mut [f32],
        out: &mut [f32],
    ) -> Result<bool> {
        let tables = self.integers().ok_or(malformed("the integer tables are cut short"))?;
        tables.answer(kernel, &self.encoder, inputs, asked, scratch, out)
    }

    /// Makes an explanation in floats add up to the log-odds that are predicted. Each column takes its part
    /// of the difference by the size of its contribution.
    pub(super) fn explain_rounding(
        &self,
        kernel: Kernel,
        inputs: &[f32],
        scratch: &mut [f32],
        found: &mut super::Explanation,
        contributions: &mut [f32],
    ) -> Result<()> {
        let (probabilities, scratch) = split(scratch, self.classes())?;
        found.unfamiliar = self.predict(kernel, inputs, scratch, probabilities)?.unfamiliar;
        let [own, other] = [found.class, found.versus].map(|class| at(probabilities, class));
        if own.min(other) < COARSE {
            return Ok(());
        }
        let log_odds = libm::logf(own / other);
        let change = log_odds - core::mem::replace(&mut found.log_odds, log_odds);
        match contributions.iter().map(|own| own.abs()).sum::<f32>() {
            0.0 => found.baseline += change,
            total => contributions.iter_mut().for_each(|own| *own += change * (own.abs() / total)),
        }
        Ok(())
    }
}
