//! Seeded synthetic data.

use rand_xoshiro::Xoshiro256PlusPlus;
use rand_xoshiro::rand_core::{Rng, SeedableRng};

/// A seeded source of test values.
pub struct Random(Xoshiro256PlusPlus);

impl Random {
    /// The same seed gives the same values everywhere.
    pub fn new(seed: u64) -> Self {
        Self(Xoshiro256PlusPlus::seed_from_u64(seed))
    }

    /// Any 64 bits.
    pub fn bits(&mut self) -> u64 {
        self.0.next_u64()
    }

    /// An integer below `limit`.
    pub fn below(&mut self, limit: usize) -> usize {
        (self.bits() % limit as u64) as usize
    }

    /// Uniform in [0, 1).
    pub fn unit(&mut self) -> f32 {
        (self.bits() >> 40) as f32 / (1 << 24) as f32
    }

    /// `count` values, uniform in `low..high`.
    pub fn uniform(&mut self, count: usize, low: f32, high: f32) -> Vec<f32> {
        (0..count).map(|_| low + (high - low) * self.unit()).collect()
    }

    /// `count` values in [0, 1], of which about the share `density` are not zero.
    pub fn sparse(&mut self, count: usize, density: f32) -> Vec<f32> {
        (0..count).map(|_| if self.unit() < density { 1.0 - self.unit() } else { 0.0 }).collect()
    }
}
