//! How a factorisation is trained.

use crate::error::{Result, accept_count, accept_fraction};
use crate::layer::history;

/// The settings of an NMF [`Trainer`](super::Trainer).
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Settings {
    /// The number of factors.
    pub factors: usize,
    /// Training has converged once three steps running each change the error by at most this share.
    pub tolerance: f32,
    /// The seed of the starting weights.
    pub seed: u64,
}

impl Settings {
    /// A tolerance of 1e-4.
    pub fn new(factors: usize) -> Self {
        Self { factors, tolerance: 1e-4, seed: 0 }
    }

    /// Refuses the first setting that is out of range.
    pub(super) fn check(&self) -> Result<()> {
        accept_count("factors", self.factors)?;
        accept_fraction("tolerance", self.tolerance)
    }

    pub(super) fn record(&self, history: &mut [u32]) {
        history::set_settings(history, self.seed, [self.tolerance.to_bits()]);
    }

    pub(super) fn recorded(history: &[u32], factors: usize) -> Option<Self> {
        let (seed, [tolerance]) = history::settings(history)?;
        let settings = Self { factors, tolerance: f32::from_bits(tolerance), seed };
        settings.check().ok().map(|()| settings)
    }
}
