//! One layer of a block of Gibbs chains, laid out as `core` takes it.

use std::ops::{Deref, DerefMut};

use nrbm_core::rbm::Samples;

const TILE: usize = Samples::TILE;

/// Floats that start on a cache line. A register that straddles two takes twice as long to load.
#[derive(Default)]
pub(super) struct Aligned {
    values: Vec<f32>,
    start: usize,
}

impl Aligned {
    pub(super) fn zeros(length: usize) -> Self {
        let mut values = vec![0.0; length + 16];
        let start = values.as_ptr().align_offset(64).min(16);
        values.truncate(start + length);
        Self { values, start }
    }
}

impl Deref for Aligned {
    type Target = [f32];

    fn deref(&self) -> &[f32] {
        &self.values[self.start..]
    }
}

impl DerefMut for Aligned {
    fn deref_mut(&mut self) -> &mut [f32] {
        &mut self.values[self.start..]
    }
}

/// Each unit's value and state, in each chain.
pub(super) struct Layer {
    units: usize,
    chains: usize,
    /// Log-odds, which a draw turns into probabilities.
    pub(super) tiles: Aligned,
    words: Vec<u64>,
}

impl Layer {
    pub(super) fn new(units: usize, chains: usize) -> Self {
        let tiles = Aligned::zeros(Samples::tiles_len(units, chains));
        Self { units, chains, tiles, words: vec![0; units.div_ceil(TILE) * chains] }
    }

    /// The states, and the values beside them.
    pub(super) fn parts(&mut self) -> (Samples<'_>, &mut [f32]) {
        (Samples { words: &mut self.words, units: self.units }, &mut self.tiles)
    }

    /// Calls `visit` with each chain's values in each tile, after the chain and the first of the units.
    #[inline]
    pub(super) fn for_each_run(&mut self, mut visit: impl FnMut(usize, usize, &mut [f32])) {
        for (first, tile) in (0..).step_by(TILE).zip(self.tiles.chunks_mut(TILE * self.chains)) {
            let (width, units) = (tile.len() / self.chains, TILE.min(self.units - first));
            for (chain, run) in tile.chunks_exact_mut(width).enumerate() {
                visit(chain, first, &mut run[..units]);
            }
        }
    }

    /// The units that are on in a chain.
    pub(super) fn on(&self, chain: usize) -> impl Iterator<Item = usize> {
        let words = self.words[chain..].iter().step_by(self.chains);
        (0..).step_by(TILE).zip(words).flat_map(|(first, &word)| {
            let rests = std::iter::successors(Some(word), |rest| Some(rest & rest.wrapping_sub(1)));
            rests
                .take_while(|&rest| rest != 0)
                .map(move |rest| first + rest.trailing_zeros() as usize)
        })
    }

    /// The values, one chain after another.
    pub(super) fn values(&mut self) -> Vec<f32> {
        let (units, mut rows) = (self.units, vec![0.0; self.units * self.chains]);
        self.for_each_run(|chain, first, run| {
            rows[chain * units + first..][..run.len()].copy_from_slice(run)
        });
        rows
    }

    /// The states as zeros and ones, one chain after another.
    pub(super) fn states(&self) -> Vec<f32> {
        let mut rows = vec![0.0; self.units * self.chains];
        for (chain, row) in rows.chunks_exact_mut(self.units).enumerate() {
            self.on(chain).for_each(|unit| row[unit] = 1.0);
        }
        rows
    }
}

/// The sum of a run, in interleaved parts so that it vectorises.
pub(super) fn sum(run: &[f32]) -> f32 {
    let ((eights, rest), mut parts) = (run.as_chunks::<8>(), [0.0; 8]);
    for values in eights {
        parts.iter_mut().zip(values).for_each(|(part, value)| *part += value);
    }
    rest.iter().chain(&parts).sum()
}
