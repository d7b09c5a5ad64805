//! The encoded rows that a Boltzmann machine learns from, in memory or on disk.

use crate::model::filling::filled;
use crate::model::inputs::Totals;
use nrbm_core::{Kernel, Representation};
use std::ops::ControlFlow;

use nrbm_core::{Capacity, Rows, Targets};

use super::Observer;
use super::large::Spill;
use crate::base::{Random, Result};

/// Rows that are shuffled already are taken so many at a time. Memory gives up a run several times
/// as fast as it does scattered rows.
const SHUFFLED_RUN: usize = 32;

#[derive(Clone, Copy)]
pub(crate) struct Examples<'a> {
    /// Every row, or with a spill, the few that models are judged on.
    pub(crate) at_hand: Rows<'a>,
    pub(super) spill: Option<&'a Spill>,
    /// Whether the rows at hand lie in a random order already.
    pub(super) is_shuffled: bool,
    /// Whether some inputs are blanks of a matrix.
    pub(super) has_blanks: bool,
}

impl<'a> From<Rows<'a>> for Examples<'a> {
    fn from(at_hand: Rows<'a>) -> Self {
        Self { at_hand, spill: None, is_shuffled: false, has_blanks: false }
    }
}

impl Examples<'_> {
    pub(super) fn rows(&self) -> usize {
        self.spill.map_or(self.at_hand.len(), |spill| spill.rows)
    }

    pub(super) fn width(&self) -> usize {
        self.at_hand.width()
    }

    pub(super) fn means(&self) -> Vec<f32> {
        self.spill.map_or_else(
            || Totals::new(self.width()).add(&self.at_hand, self.has_blanks).means(),
            |spill| spill.means.clone(),
        )
    }

    /// Some of these rows, with any blanks filled by a `model` or else with the `means`.
    pub(super) fn complete<'r>(
        &self,
        rows: Rows<'r>,
        model: Option<Representation<'_>>,
        kernel: Kernel,
        means: &[f32],
        values: &'r mut Vec<f32>,
    ) -> Result<Rows<'r>> {
        if !self.has_blanks {
            return Ok(rows);
        }
        *values = filled(&rows, model, means, kernel)?;
        Ok(Rows::dense(values, rows.width())?)
    }

    /// What a trainer needs room for. Under a budget, it has as many threads as leave room for its
    /// workspace and for `kept_bytes` of models.
    pub(super) fn capacity(
        &self,
        threads: usize,
        kept_bytes: usize,
        workspace_size: impl Fn(Capacity) -> nrbm_core::Result<usize>,
    ) -> Result<Capacity> {
        let at_hand = crate::model::inputs::capacity(&self.at_hand, threads);
        let Some(spill) = self.spill else { return Ok(at_hand) };
        let with = |threads| Capacity { threads, row_nonzeros: spill.longest_row, ..at_hand };
        let needs = |threads| Ok(workspace_size(with(threads))?.saturating_add(kept_bytes));
        spill.budget.threads(threads, needs).map(with)
    }

    /// Calls `step` with each batch of an epoch, and the targets that its rows index. Rows in
    /// memory are those at `positions`. The order depends only on the seed and the epoch, so a run
    /// can resume anywhere.
    pub(super) fn epoch(
        &self,
        (positions, targets): (&[u32], Targets<'_>),
        (seed, epoch): (u64, usize),
        batch: usize,
        observer: &dyn Observer,
        mut step: impl FnMut(Rows<'_>, Targets<'_>) -> Result<ControlFlow<()>>,
    ) -> Result<ControlFlow<()>> {
        let mut random = Random::new(seed, u64::MAX - epoch as u64);
        if let Some(spill) = self.spill {
            return spill.batches.epoch(random, batch, observer, &mut step);
        }
        let order = if self.is_shuffled {
            let mut runs = Vec::from_iter(positions.chunks(SHUFFLED_RUN));
            random.shuffle(&mut runs);
            runs.concat()
        } else {
            let mut order = positions.to_vec();
            random.shuffle(&mut order);
            order
        };
        for positions in order.chunks(batch) {
            if step(self.at_hand.select(positions)?, targets)?.is_break() {
                return Ok(ControlFlow::Break(()));
            }
        }
        Ok(ControlFlow::Continue(()))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_epoch_uses_every_row_once_even_in_a_short_last_batch() {
        let values: Vec<f32> = (0..23).map(|row| row as f32).collect();
        let examples = Examples::from(Rows::dense(&values, 1).unwrap());
        let (positions, mut seen) = (Vec::from_iter(0..23), Vec::new());
        let flow =
            examples.epoch((&positions, Targets::classes(&[])), (1, 0), 10, &(), |batch, _| {
                for position in 0..batch.len() {
                    seen.push(0.0);
                    batch.copy_row(position, seen.rchunks_mut(1).next().unwrap());
                }
                Ok(ControlFlow::Continue(()))
            });
        assert!(flow.unwrap().is_continue() && seen != values);
        seen.sort_by(f32::total_cmp);
        assert_eq!(seen, values);
    }
}
