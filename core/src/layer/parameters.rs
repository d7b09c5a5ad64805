//! Parameters that are divided and stepped together with their optimiser's moments.

use crate::compute::Divisible;
use crate::kernel::{Kernel, Rule, Update};

/// Parameters with the moments that the optimiser keeps for them. Unused moments are empty.
pub(crate) struct Parameters<'a> {
    pub(crate) values: &'a mut [f32],
    pub(crate) moments: [&'a mut [f32]; 2],
}

impl<'a> Parameters<'a> {
    /// Splits off the first `count`, or all that are left.
    pub(crate) fn take(&mut self, count: usize) -> Self {
        let front = |buffer: &mut &'a mut [f32]| {
            buffer.split_off_mut(..count.min(buffer.len())).unwrap_or_default()
        };
        let [first, second] = &mut self.moments;
        Self { values: front(&mut self.values), moments: [front(first), front(second)] }
    }

    pub(crate) fn tiles(self, size: usize) -> ParameterTiles<'a> {
        ParameterTiles { rest: self, size }
    }

    pub(super) fn update<'b>(&'b mut self, gradient: &'b [f32]) -> Update<'b> {
        let [first, second] = &mut self.moments;
        Update { values: self.values, gradient, moments: [first, second] }
    }

    /// Climbs `gradient`, and returns the summed magnitude of the result.
    pub(crate) fn step_along(&mut self, kernel: Kernel, rule: &Rule, gradient: &[f32]) -> f32 {
        kernel.update_row(rule, self.update(gradient))
    }
}

pub(crate) struct ParameterTiles<'a> {
    rest: Parameters<'a>,
    size: usize,
}

impl<'a> ParameterTiles<'a> {
    pub(crate) fn next_tile(&mut self) -> Parameters<'a> {
        self.rest.take(self.size)
    }
}

impl Divisible for ParameterTiles<'_> {
    fn split_front(&mut self, tiles: usize) -> Self {
        self.rest.take(tiles.saturating_mul(self.size)).tiles(self.size)
    }
}
