//! From rows' scores and follow-ups to a baseline hazard, in pieces.

use nrbm_core::Kernel;
use nrbm_core::hazards::{CauseScores, Hazards, Piece};

use crate::base::{LEAST_PATIENTS, Result};
use crate::dataset::Horizons;
use crate::metrics::cox::Slope;
use crate::metrics::{End, Timeline};

/// Each piece has about the same number of events.
const MOST_PIECES: usize = 24;
/// A slope that changes does so in at most this many steps.
const STAGES: usize = 8;
/// Noise in a few rows can neither reverse the ranking nor make the model much surer than it was.
const SLOPES: [f64; 2] = [0.1, 2.0];

/// The causes, in the order of their scores.
pub(crate) const CAUSES: [End; 2] = [End::Event, End::Competing];

/// A baseline hazard as it is fitted, one cause after another.
pub(crate) struct Baseline<'a> {
    timeline: Timeline<'a>,
    horizons: Vec<f32>,
    pieces: Vec<Piece>,
    /// The piece that each moment of the timeline falls in.
    piece_of: Vec<usize>,
}

impl<'a> Baseline<'a> {
    /// Cuts the follow-up into pieces. One ends at each horizon where it can, so that the risk there needs no interpolation.
    /// Each rests on the events of several patients. `patients` has each row's.
    pub(crate) fn new(timeline: Timeline<'a>, patients: &[u32], horizons: &Horizons) -> Self {
        let failing = |moment| {
            timeline.rows_at(moment).filter(|own| own.1 != End::Censored).map(|own| patients[own.0])
        };
        let mut left = timeline.moments.iter().flat_map(failing).count();
        let quota = left.div_ceil(MOST_PIECES);
        let (mut ends, mut events, mut support) = (Vec::new(), 0, crate::base::Support::default());
        for pair in timeline.moments.windows(2) {
            for patient in failing(&pair[0]) {
                (events, left) = (events + 1, left - 1);
                support.add(patient);
            }
            let horizon = horizons
                .times
                .iter()
                .copied()
                .filter(|time| (pair[0].time..pair[1].time).contains(time))
                .reduce(f32::min);
            let end = horizon.or((events >= quota).then_some(pair[0].time));
            if let Some(end) =
                end.filter(|_| support.count() >= LEAST_PATIENTS && left >= LEAST_PATIENTS)
            {
                ends.push(end);
                (events, support) = Default::default();
            }
        }
        // Events often stop well before the longest follow-up, and spreading them to its end would understate the risk.
        let last = timeline.moments.iter().rev().find(|moment| failing(moment).next().is_some());
        ends.extend(last.map(|moment| moment.time));
        ends.push(horizons.times.iter().copied().fold(timeline.end(), f32::max));
        ends.dedup();
        let piece_of = timeline
            .moments
            .iter()
            .map(|moment| ends.partition_point(|&end| end < moment.time))
            .collect();
        let pieces = ends.into_iter().map(|end| [end, 0.0, 1.0, 0.0, 1.0]).collect();
        Self { timeline, horizons: horizons.times.clone(), pieces, piece_of }
    }

    /// How far through the events a piece is, from -0.5 to 0.5.
    fn stage(&self, piece: usize) -> f64 {
        let stages = STAGES.min(self.pieces.len());
        ((piece * stages / self.pieces.len()) as f64 + 0.5) / stages as f64 - 0.5
    }

    /// The slope that suits the `scores` of the rows in a `timeline`, which were not trained on. If it `may_change`, effects can fade or grow with time.
    pub(crate) fn slope(
        &self,
        cause: End,
        timeline: &Timeline<'_>,
        scores: &[f32],
        may_change: bool,
    ) -> Slope {
        let stage = |moment: &crate::metrics::Moment| {
            self.stage(self.pieces.partition_point(|piece| piece[0] < moment.time))
        };
        let stages = Vec::from_iter(timeline.moments.iter().map(stage));
        timeline
            .best_slope(cause, scores, SLOPES, &|place| {
                if may_change { stages[place] } else { 0.0 }
            })
            .0
    }

    /// Fits one cause's hazard to each row's score. The model will give scores that are `shrunk` times as large.
    pub(crate) fn fit(&mut self, cause: End, scores: &[f32], slope: Slope, shrunk: f64) {
        let at = if cause == End::Event { 1 } else { 3 };
        let steps = self
            .timeline
            .baseline(cause, scores, |place| slope.at(self.stage(self.piece_of[place])));
        let mut bases = vec![0.0; self.pieces.len()];
        steps.into_iter().zip(&self.piece_of).for_each(|(step, &piece)| bases[piece] += step);
        for (piece, base) in bases.into_iter().enumerate() {
            let own = (slope.at(self.stage(piece)) / shrunk).min(100.0);
            self.pieces[piece][at..at + 2].copy_from_slice(&[base.min(1e12) as f32, own as f32]);
        }
    }

    /// Fits a cause that has no score, and so is the same for every row.
    pub(crate) fn fit_constant(&mut self, cause: End) {
        self.fit(cause, &vec![0.0; self.timeline.rows()], Slope::ONE, 1.0);
    }

    pub(crate) fn pack<'s>(&self, storage: &'s mut Vec<u32>) -> Result<Hazards<'s>> {
        storage.resize(Hazards::packed_len(self.horizons.len(), self.pieces.len()), 0);
        Ok(Hazards::pack(&self.horizons, &self.pieces, storage)?)
    }
}

/// The risk by the first horizon at these positions, given every row's score for each cause that has one.
pub(crate) fn risks(
    hazards: &Hazards<'_>,
    kernel: Kernel,
    scores: &[Vec<f32>],
    positions: &[u32],
) -> Vec<f32> {
    let own = |at: usize| -> CauseScores {
        [0, 1].map(|cause| scores.get(cause).map_or(0.0, |all| all[at]))
    };
    positions.iter().map(|&at| hazards.risk(kernel, own(at as usize))).collect()
}
