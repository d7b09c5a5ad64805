//! Contrastive divergence with the weights rounded to 16 bits. [`crate::kernel::integer`] has the terms.
//!
//! Each thread owns some blocks of inputs: their weights, their part of the batch and their part of
//! the gradient. So no weight ever moves between cores, and only the hidden units' sums are shared.

mod gradient;
mod hidden;
mod learn;
mod memory;
mod shared;
mod visible;

use memory::{Hidden, Layout};

use super::Settings;
use crate::compute::{Compute, Tiles};
use crate::kernel::integer::UNIT;
use crate::layer::{Shape, Training, history};
use crate::matrix::Rows;
use crate::workspace::Arena;

/// The limit on any possible sum of rounded weights. If all sums are below two fifths of it, the
/// scale can be doubled.
const SUM_LIMIT: u32 = 32_000;
/// At this shift a weight is rounded to 1/46. Any coarser, and the rounding would blur the sigmoid.
const MOST_SHIFT: u32 = 6;

pub(super) struct Integer<'w> {
    layout: Layout,
    /// Each block's part of the batch.
    data: &'w mut [i16],
    /// Where that is not zero, if visible states are sampled.
    marks: &'w mut [u64],
    /// A region for each block, and one for each thread.
    blocks: (&'w mut [u8], usize),
    scratch: (&'w mut [u8], usize),
    hidden: Hidden<'w>,
    /// Room to add up each unit's bounds over a segment.
    segment_bounds: &'w mut [u16],
    /// The largest possible sum of the rounded weights, or `None` before they are first rounded.
    bound: Option<u32>,
}

/// What the phases of one step share.
#[derive(Clone, Copy)]
struct Step<'a> {
    compute: &'a Compute<'a>,
    rows: usize,
    /// At least `rows`.
    chains: usize,
    shift: u32,
}

impl Step<'_> {
    fn scale(self) -> f32 {
        scale(self.shift)
    }
}

/// The word that stands for a weight of 1.
fn scale(shift: u32) -> f32 {
    UNIT / (1 << shift) as f32
}

fn tiles<'a>((regions, size): &'a mut (&mut [u8], usize)) -> Tiles<'a, u8> {
    Tiles::new(regions, *size)
}

impl<'w> Integer<'w> {
    pub(super) fn carve(
        arena: &mut Arena<'w>,
        settings: &Settings,
        shape: Shape,
        threads: usize,
    ) -> Self {
        let layout = Layout::new(shape, settings.batch, settings.sample_visible);
        let blocks = arena.regions(layout.blocks(), |arena| layout.block(arena));
        let scratch = arena.regions(threads.min(layout.blocks()), |arena| layout.scratch(arena));
        // The products leave padding as they find it.
        blocks.0.fill(0);
        scratch.0.fill(0);
        Self {
            layout,
            data: arena.zeros(&[layout.blocks(), layout.batch, layout.height]),
            marks: arena.zeros(&[layout.blocks(), 2, layout.batch]),
            blocks,
            scratch,
            hidden: Hidden::carve(arena, layout),
            segment_bounds: arena.take(&[layout.units()]),
            bound: None,
        }
    }

    /// Learns from a batch. Call [`Integer::fit_scale`] first. Returns the biases' summed
    /// magnitude.
    pub(super) fn step(
        &mut self,
        compute: &Compute<'_>,
        settings: &Settings,
        training: &mut Training<'_>,
        samples: &mut [u64],
        batch: &Rows<'_>,
    ) -> f32 {
        let (key, rows, last) = (training.step_key(), batch.len(), settings.gibbs_steps as u64);
        let chains = if settings.persistent { settings.batch } else { rows };
        let step = Step { compute, rows, chains, shift: training.history[history::SHIFT] };

        self.sum_data(step, batch);
        let starts_chains = !settings.persistent || training.warm_steps() == 0;
        self.positive_phase(step, training, samples, starts_chains.then(|| key.at(0)));
        for gibbs_step in 1..=last {
            self.hidden_to_visible(step, samples, key.at(2 * gibbs_step - 1));
            let draws = (gibbs_step < last || settings.persistent).then(|| key.at(2 * gibbs_step));
            let dither = (gibbs_step == last).then(|| key.at(2 * last + 1));
            self.negative_phase(step, training, samples, draws, dither);
        }
        self.learn(step, settings, training, key.at(2 * last + 2))
    }

    /// Finds a scale at which the rounded weights are fine enough, and no sum of them overflows.
    /// Returns false if there is none.
    pub(super) fn fit_scale(&mut self, compute: &Compute<'_>, training: &mut Training<'_>) -> bool {
        let (mut shift, mut has_grown) = (training.history[history::SHIFT].min(MOST_SHIFT), false);
        loop {
            match self.bound {
                None => {}
                Some(bound) if bound > SUM_LIMIT && shift == MOST_SHIFT => return false,
                Some(bound) if bound > SUM_LIMIT => (shift, has_grown) = (shift + 1, true),
                Some(bound) if bound < SUM_LIMIT / 5 * 2 && shift > 0 && !has_grown => shift -= 1,
                Some(_) => {
                    training.history[history::SHIFT] = shift;
                    return true;
                }
            }
            self.round_all(compute, training, shift);
        }
    }
}
