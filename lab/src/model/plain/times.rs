//! The baseline hazard in plain C, as far as the model's horizons.

use nrbm_core::Pipeline;
use nrbm_core::hazards::Piece;
use serde::Serialize;

use super::layout::FLOAT;

#[derive(Serialize)]
pub(super) struct PlainTimes {
    /// Each piece's base and slope of each cause.
    pieces: Vec<Vec<f32>>,
    /// For each horizon, the pieces that have ended, and the share of the next that has passed.
    elapsed: Vec<(usize, f32)>,
}

impl PlainTimes {
    pub(super) fn of(pipeline: &Pipeline<'_>) -> Option<Self> {
        let hazards = pipeline.hazards()?;
        let elapsed = Vec::from_iter(hazards.horizons().iter().map(|&time| hazards.elapsed(time)));
        let used =
            elapsed.iter().map(|&(whole, share)| whole + usize::from(share > 0.0)).max()?.max(1);
        let pieces =
            hazards.pieces()[..used].iter().map(|piece: &Piece| piece[1..].to_vec()).collect();
        Some(Self { pieces, elapsed })
    }

    pub(super) fn bytes(&self) -> usize {
        FLOAT * (4 * self.pieces.len() + 2 * self.elapsed.len())
    }
}
