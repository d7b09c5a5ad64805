//! Random streams named by a seed and a position in the work (step, phase, panel). No result then
//! depends on which thread does that work.

use rand_xoshiro::rand_core::{Rng, SeedableRng};
use rand_xoshiro::{SplitMix64, Xoshiro128Plus};

/// The number of generators that run side by side, on every instruction set.
pub(crate) const STREAM_LANES: usize = 16;

/// Names a stream: a seed, narrowed by any number of positions.
#[derive(Clone, Copy)]
pub(crate) struct Key(u64);

impl Key {
    pub(crate) fn new(seed: u64) -> Self {
        Self(SplitMix64::seed_from_u64(seed).next_u64())
    }

    /// The stream for one step, phase or tile within this one.
    pub(crate) fn at(self, position: u64) -> Self {
        Self::new(self.0 ^ position)
    }

    /// One random word for a position, for choices that are not made in order.
    pub(crate) fn word(self, position: u32) -> u32 {
        (SplitMix64::seed_from_u64(self.0 ^ u64::from(position)).next_u64() >> 32) as u32
    }

    pub(crate) fn stream(self) -> Stream {
        Stream(Xoshiro128Plus::seed_from_u64(self.0))
    }

    pub(crate) fn lanes(self) -> Lanes {
        let mut source = SplitMix64::seed_from_u64(self.0);
        let mut words = [[0; STREAM_LANES]; 4];
        for pair in words.as_flattened_mut().chunks_exact_mut(2) {
            let bits = source.next_u64();
            (pair[0], pair[1]) = (bits as u32, (bits >> 32) as u32);
        }
        Lanes(words)
    }
}

/// Sixteen xoshiro128+ states, word by word, for the vector kernels.
#[derive(Clone)]
pub(crate) struct Lanes(pub(crate) [[u32; STREAM_LANES]; 4]);

/// One scalar xoshiro128+ stream.
pub(crate) struct Stream(Xoshiro128Plus);

impl Stream {
    /// Uniform in [0, 1), from the top 24 bits, which are xoshiro128+'s best.
    pub(crate) fn uniform(&mut self) -> f32 {
        (self.0.next_u32() >> 8) as f32 / (1 << 24) as f32
    }

    /// Uniform in [-1, 1).
    pub(crate) fn symmetric(&mut self) -> f32 {
        2.0 * self.uniform() - 1.0
    }
}
