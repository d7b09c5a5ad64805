//! Seeded random choices for the hosted code, the same on every platform.

use rand_xoshiro::rand_core::{Rng, SeedableRng};
use rand_xoshiro::{SplitMix64, Xoshiro256PlusPlus};

/// One stream of random numbers.
pub(crate) struct Random(Xoshiro256PlusPlus);

impl Random {
    /// Streams of one seed are unrelated, so jobs can draw in any order and on any thread.
    pub(crate) fn new(seed: u64, stream: u64) -> Self {
        let key = SplitMix64::seed_from_u64(seed).next_u64();
        let mixed = SplitMix64::seed_from_u64(key ^ stream).next_u64();
        Self(Xoshiro256PlusPlus::seed_from_u64(mixed))
    }

    /// A whole number in `0..n`, each equally likely. `n` must be positive.
    pub(crate) fn below(&mut self, n: usize) -> usize {
        let n = n as u64;
        let biased = n.wrapping_neg() % n;
        loop {
            let product = u128::from(self.0.next_u64()) * u128::from(n);
            if product as u64 >= biased {
                return (product >> 64) as usize;
            }
        }
    }

    /// A number in `[0, 1)`.
    pub(crate) fn uniform(&mut self) -> f64 {
        (self.0.next_u64() >> 11) as f64 / (1u64 << 53) as f64
    }

    /// Puts the items in a random order, each order equally likely.
    pub(crate) fn shuffle<T>(&mut self, items: &mut [T]) {
        for last in (1..items.len()).rev() {
            items.swap(last, self.below(last + 1));
        }
    }
}

/// At most `most` positions, evenly spread over `count`.
pub(crate) fn spread(count: usize, most: usize) -> Vec<u32> {
    let taken = most.min(count).max(1);
    (0..taken).map(|index| (index * count / taken) as u32).collect()
}

#[cfg(test)]
mod tests {
    use super::Random;
    use std::collections::{BTreeMap, BTreeSet};

    #[test]
    fn seeds_and_streams_do_not_collide() {
        let first = |seed, stream| Random::new(seed, stream).uniform().to_bits();
        let draws: BTreeSet<u64> = (0..400).map(|i| first(i / 20, i % 20)).collect();
        assert_eq!(draws.len(), 400);
    }

    /// Worked out from the published definitions of SplitMix64 and xoshiro256++.
    #[test]
    fn a_seed_gives_the_same_draw_everywhere() {
        assert_eq!(Random::new(3, 4).below(1_000_000_000), 19_593_244);
    }

    #[test]
    fn every_order_is_equally_likely() {
        let mut random = Random::new(1, 0);
        let mut seen = BTreeMap::new();
        for _ in 0..12_000 {
            let mut items = [0, 1, 2];
            random.shuffle(&mut items);
            *seen.entry(items).or_insert(0) += 1;
        }
        assert_eq!(seen.len(), 6);
        assert!(seen.values().all(|count| (1850..2150).contains(count)), "{seen:?}");
    }
}
