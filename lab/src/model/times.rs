//! What a model of the time to an event says of rows.

use nrbm_core::hazards::{CauseScores, Hazards};

use super::{Binding, Inputs, Model, for_each_row};
use crate::base::{Result, Runtime, input, share, usage};
use crate::dataset::{Dataset, Horizons};

/// The blocks that each thread answers before they are handed over.
const AHEAD: usize = 32;

impl Model {
    /// For the time to an event, the times by which it gives risks: its own, unless others were asked for.
    pub fn horizons(&self) -> Option<&Horizons> {
        self.horizons.as_ref()
    }

    /// The name of the column of follow-up times that it was trained on, if any.
    pub fn time(&self) -> Option<&str> {
        self.notes().source.time.as_deref()
    }

    /// The same model, asked about other times. Its file is unchanged, and its predicted class
    /// is still about the first of its own horizons, for which its threshold was chosen.
    pub fn at_horizons(mut self, horizons: Horizons) -> Result<Self> {
        horizons.check_within(self.hazards()?.end(), "the model's")?;
        self.horizons = Some(horizons);
        Ok(self)
    }

    pub(crate) fn hazards(&self) -> Result<Hazards<'_>> {
        self.pipeline().hazards().ok_or_else(|| {
            usage!("this model predicts no time, so it takes no [horizon]; train one with [time]")
        })
    }

    /// Refuses rows whose times seem to be in a smaller unit than those of training: most are past the model's
    /// follow-up, and far too few events come by its horizon.
    pub(crate) fn check_unit_of_time(
        &self,
        data: &Dataset,
        rows: &[u32],
        runtime: &Runtime,
    ) -> Result<()> {
        let Some((times, hazards)) = data.times().zip(self.pipeline().hazards()) else {
            return Ok(());
        };
        if 2 * times.followed_past(hazards.end()) <= rows.len() {
            return Ok(());
        }
        let first = &hazards.horizons()[..1];
        let risks = self.risks(data, &data.representative(rows), first, runtime)?;
        let expected = crate::metrics::mean(risks.into_iter().map(f64::from)).unwrap_or(0.0);
        match times.timeline(data.weights(), rows).incidence(first[0]) {
            Some(observed) if 3.0 * observed < expected => Err(input!(
                "its times seem to be in a smaller unit than the model's: most are past {}, where training's ended, and {} have the event by {}, where {} are expected; give them in the unit of training; if they are so already, censor them at {}",
                hazards.end(), share(observed), first[0], share(expected), hazards.end()
            ).in_file(data.name())),
            _ => Ok(()),
        }
    }

    /// Each row's risk of the event by each of some times, row after row.
    pub fn risks(
        &self,
        data: &Dataset,
        rows: &[u32],
        times: &[f32],
        runtime: &Runtime,
    ) -> Result<Vec<f32>> {
        Horizons::of(times).check_within(self.hazards()?.end(), "the model's")?;
        self.risks_bound(&self.bind(data, rows)?, rows, times, runtime)
    }

    pub(super) fn risks_bound(
        &self,
        binding: &Binding<'_, '_>,
        rows: &[u32],
        times: &[f32],
        runtime: &Runtime,
    ) -> Result<Vec<f32>> {
        self.numbers_of(binding, rows, times.len(), runtime, |row, scratch, risks| {
            self.pipeline().risks(runtime.kernel(), row, times, scratch, risks)
        })
    }

    /// Each row's log hazards, up to a constant.
    pub(crate) fn scores(
        &self,
        data: &Dataset,
        rows: &[u32],
        runtime: &Runtime,
    ) -> Result<Vec<CauseScores>> {
        let all =
            self.numbers_of(&self.bind(data, rows)?, rows, 2, runtime, |row, scratch, out| {
                self.pipeline()
                    .scores(runtime.kernel(), row, scratch)
                    .map(|own| out.copy_from_slice(&own))
            })?;
        Ok(all.as_chunks().0.to_vec())
    }

    /// The `width` numbers that `answer` gives for each row, given its inputs and scratch.
    fn numbers_of(
        &self,
        binding: &Binding<'_, '_>,
        rows: &[u32],
        width: usize,
        runtime: &Runtime,
        answer: impl Fn(&[f32], &mut [f32], &mut [f32]) -> nrbm_core::Result<()> + Sync,
    ) -> Result<Vec<f32>> {
        let (pipeline, mut all) = (self.pipeline(), Vec::with_capacity(rows.len() * width));
        let block = |inputs: &Inputs<'_>, _: &Runtime| {
            let (rows, mut scratch) = (inputs.rows()?, vec![0.0; pipeline.scratch_len() + width]);
            let mut found = vec![0.0; rows.len() * width];
            for_each_row(pipeline, &rows, &inputs.flags, false, |at, row| {
                Ok(answer(row, &mut scratch, &mut found[at * width..][..width])?)
            })?;
            Ok(found)
        };
        self.for_each_encoded(binding, rows, AHEAD, runtime, block, |found| {
            all.extend(found);
            Ok(())
        })?;
        Ok(all)
    }
}
