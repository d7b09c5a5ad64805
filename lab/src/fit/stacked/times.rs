//! What a lasso or net of the time to an event needs besides its score: one for what competes, and the baseline.

use nrbm_core::hazards::Hazards;
use nrbm_core::lasso::Sign;

use crate::base::{Result, usage};
use crate::fit::Job;
use crate::fit::baseline::{self, CAUSES};
use crate::fit::basis::Basis;
use crate::fit::decision::Labelled;
use crate::fit::lasso::{self, Problem};
use crate::metrics::cox::Slope;

pub(crate) struct Timed<'s> {
    pub(crate) hazards: Hazards<'s>,
    /// Each training row's, for each cause that has one.
    scores: Vec<Vec<f32>>,
    /// The weights and intercept of what competes, as a model saves them, or none.
    competing: Vec<f32>,
}

impl<'s> Timed<'s> {
    /// Given the event's problem, and each row's score for it.
    pub(crate) fn new(
        job: &Job<'_>,
        labelled: &Labelled<'_>,
        (problem, basis): (Problem<'_>, &Basis),
        scores: Vec<f32>,
        storage: &'s mut Vec<u32>,
    ) -> Result<Self> {
        let mut baseline = labelled.baseline().ok_or_else(|| usage!("these rows have no times"))?;
        let (mut scores, mut competing) = (vec![scores], Vec::new());
        if let Some(labelled) = labelled.competing() {
            // The risk follows a direction only if what competes moves the other way.
            let opposite = |sign: &Sign| match sign {
                Sign::Nonnegative => Sign::Nonpositive,
                Sign::Nonpositive => Sign::Nonnegative,
                Sign::Any => Sign::Any,
            };
            let mut problem =
                Problem { signs: &Vec::from_iter(problem.signs.iter().map(opposite)), ..problem };
            problem.settings = lasso::choose(job, &labelled, problem)?.settings;
            problem.solve(job, &labelled, |linear, _| {
                let (weights, intercept) = linear.score(1).unwrap_or_default();
                competing = [basis.saved_weights(weights), vec![intercept]].concat();
                scores.push(lasso::scores(&linear, &problem.features, &labelled.positions()));
                Ok(())
            })?;
        }
        scores
            .iter()
            .zip(CAUSES)
            .for_each(|(own, cause)| baseline.fit(cause, own, Slope::ONE, 1.0));
        Ok(Self { hazards: baseline.pack(storage)?, scores, competing })
    }

    /// The risk by the first horizon at some positions, given other scores of the event there.
    pub(crate) fn risks(&mut self, job: &Job<'_>, positions: &[u32], scores: &[f32]) -> Vec<f32> {
        positions.iter().zip(scores).for_each(|(&at, &score)| self.scores[0][at as usize] = score);
        baseline::risks(&self.hazards, job.runtime.kernel(), &self.scores, positions)
    }

    /// Makes the event's parameters those of the whole model, and returns its classes.
    pub(crate) fn add_competing(&self, parameters: &mut Vec<f32>) -> usize {
        if self.competing.is_empty() {
            return 2;
        }
        *parameters = [&vec![0.0; parameters.len()], &*parameters, &self.competing]
            .map(Vec::as_slice)
            .concat();
        3
    }
}
