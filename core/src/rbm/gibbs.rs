//! The halves of a Gibbs step, on training's kernels, for a caller that runs its own chains.
//!
//! A layer's values lie in *tiles*. Each has up to 64 units, padded to a multiple of 16, with a row for
//! each chain. The way down is the way up in the machine whose layers are exchanged.

use super::Rbm;
use crate::compute::Compute;
use crate::error::{Result, expect_size};
use crate::kernel::{Bits, Kernel, PANEL};
use crate::layer::{Operand, padded, run_length};
use crate::rng::Key;

/// The states of one layer in some chains.
#[derive(Debug)]
pub struct Samples<'a> {
    /// For each tile and then each chain, a bit for each unit.
    pub words: &'a mut [u64],
    /// The units of the layer.
    pub units: usize,
}

impl Samples<'_> {
    /// The most units in a tile.
    pub const TILE: usize = PANEL;

    /// The length of the tiles of so many units, in so many chains.
    pub fn tiles_len(units: usize, chains: usize) -> usize {
        padded(units) * chains
    }

    fn chains(&self) -> Result<usize> {
        let tiles = self.units.div_ceil(PANEL).max(1);
        let chains = (self.words.len() / tiles).max(1);
        expect_size("words of samples", chains * tiles, self.words.len()).map(|()| chains)
    }

    /// Turns tiles of log-odds into probabilities, and draws from those. One `stream` always gives the same draws.
    pub fn draw(&mut self, kernel: Kernel, stream: [u64; 3], tiles: &mut [f32]) -> Result<()> {
        let (chains, key) = (self.chains()?, Key::new(stream[0]).at(stream[1]).at(stream[2]));
        expect_size("values in tiles", Self::tiles_len(self.units, chains), tiles.len())?;
        let pairs = tiles.chunks_mut(PANEL * chains).zip(self.words.chunks_mut(chains));
        for (index, (tile, words)) in pairs.enumerate() {
            let (units, lanes) = (run_length(self.units, index), key.at(index as u64).lanes());
            kernel.sigmoid_and_draw(tile, padded(units), units, &lanes, words);
        }
        Ok(())
    }
}

impl Rbm<'_> {
    /// Sets `tiles` to the hidden units' log-odds, `b + v W`, in each chain.
    ///
    /// # Panics
    /// If a bit is set past the last visible unit.
    pub fn hidden_log_odds(
        &self,
        kernel: Kernel,
        visible: &Samples<'_>,
        tiles: &mut [f32],
    ) -> Result<()> {
        let (chains, layer) = (visible.chains()?, self.layer());
        expect_size("inputs", self.visible(), visible.units)?;
        expect_size("values in tiles", Samples::tiles_len(self.hidden(), chains), tiles.len())?;
        let by_row = Bits { words: visible.words, row_stride: 1, word_stride: chains };
        for (panel, tile) in tiles.chunks_mut(PANEL * chains).enumerate() {
            let (weights, bias) = (layer.panel(panel), layer.panel_bias(panel));
            Operand::Bits { by_row, by_column: &[] }.multiply(
                &Compute::new(kernel),
                weights,
                bias,
                tile,
            );
        }
        Ok(())
    }
}
