//! From scores to the risk of an event by a time.
//!
//! Follow-up is cut into pieces. Over a piece, a cause has the hazard `base * exp(slope * score)`, spread
//! evenly. There are two causes: the event, and whatever competes with it. The risk is the event's
//! cumulative incidence, so the risks of the two never add up to more than 1.

use crate::error::{Error, Result, well_formed};
use crate::kernel::Kernel;
use crate::slices::{cast, front, part};

/// A row's log hazard of the event, and of what competes with it, each up to a constant.
pub type CauseScores = [f32; 2];

/// The end of a piece in time, then the base and the slope of the event, then those of what competes.
pub type Piece = [f32; 5];

/// No risk is nearer to 0 or to 1 than these, so that its log-odds are finite.
const RISK_LIMITS: [f32; 2] = [1e-12, 1.0 - f32::EPSILON];
/// Below this hazard, `1 - exp(-hazard)` would lose its digits, so a series is used.
const SMALL_HAZARD: f32 = 0.25;

/// A borrowed, checked baseline hazard, with the times that the model was made to predict for.
#[derive(Clone, Copy, Debug)]
pub struct Hazards<'a>(pub(crate) &'a [u32]);

impl<'a> Hazards<'a> {
    /// The length of the storage that [`Hazards::pack`] needs.
    pub fn packed_len(horizons: usize, pieces: usize) -> usize {
        1 + horizons + size_of::<Piece>() / 4 * pieces
    }

    /// Packs the `horizons`, of which the first decides the prediction, and the `pieces` in order of time.
    pub fn pack(horizons: &[f32], pieces: &[Piece], storage: &'a mut [u32]) -> Result<Self> {
        let words = front(storage, Self::packed_len(horizons.len(), pieces.len()))?;
        let numbers = horizons.iter().chain(pieces.as_flattened()).map(|number| number.to_bits());
        let all = [horizons.len() as u32].into_iter().chain(numbers);
        words.iter_mut().zip(all).for_each(|(word, value)| *word = value);
        let hazards = Self(words);
        hazards.check().map(|()| hazards)
    }

    pub(crate) fn check(&self) -> Result<()> {
        let (mut start, horizons, pieces) = (0.0, self.horizons(), self.pieces());
        let is_sound = |&[end, base, slope, other_base, other_slope]: &Piece| {
            (core::mem::replace(&mut start, end)..=f32::MAX).contains(&end)
                && [base, other_base].iter().all(|base| (0.0..=1e12).contains(base))
                && [slope, other_slope].iter().all(|slope| (0.0..=100.0).contains(slope))
        };
        well_formed(
            self.0.len() == Self::packed_len(horizons.len(), pieces.len())
                && !horizons.is_empty()
                && !pieces.is_empty()
                && pieces.iter().all(is_sound)
                && horizons.iter().all(|&time| self.covers(time)),
            "the baseline hazard is not valid",
        )
    }

    /// The times that the model was made to predict for. Its threshold is about the first.
    pub fn horizons(&self) -> &'a [f32] {
        let own = self.0.split_first().and_then(|(&count, rest)| rest.get(..count as usize));
        cast(own.unwrap_or_default())
    }

    /// The pieces of follow-up, in order. The first starts at 0.
    pub fn pieces(&self) -> &'a [Piece] {
        cast(self.0.get(1 + self.horizons().len()..).unwrap_or_default())
    }

    /// The end of the follow-up that the model was fitted to. It gives no risk for a later time.
    pub fn end(&self) -> f32 {
        self.pieces().last().map_or(0.0, |piece| piece[0])
    }

    /// Whether it gives a risk for this time.
    pub fn covers(&self, time: f32) -> bool {
        (0.0..=self.end()).contains(&time)
    }

    pub(crate) fn check_times(&self, times: &[f32]) -> Result<()> {
        match times.iter().find(|&&time| !self.covers(time)) {
            Some(&value) => Err(Error::Setting {
                name: "a time",
                value,
                accepted: "within the model's follow-up",
            }),
            None => Ok(()),
        }
    }

    /// The pieces that have ended by a time, and the share of the next that has passed.
    pub fn elapsed(&self, time: f32) -> (usize, f32) {
        let mut start = 0.0;
        for (whole, &[end, ..]) in self.pieces().iter().enumerate() {
            if time < end {
                return (whole, (time - start) / (end - start));
            }
            start = end;
        }
        (self.pieces().len(), 0.0)
    }

    /// The risk by each of some times, which it [covers](Hazards::covers). Rising times are the quickest.
    #[inline(never)]
    pub fn risks(&self, kernel: Kernel, scores: CauseScores, times: &[f32], risks: &mut [f32]) {
        let mut course = Course::START;
        for (&time, risk) in times.iter().zip(risks) {
            let (whole, share) = self.elapsed(time);
            if whole < course.pieces {
                course = Course::START;
            }
            for piece in part(self.pieces(), course.pieces, whole - course.pieces) {
                course = course.after(kernel, piece, 1.0, scores);
            }
            let next = self.pieces().get(whole).filter(|_| share > 0.0);
            let reached = next.map_or(course, |piece| course.after(kernel, piece, share, scores));
            *risk = reached.risk.clamp(RISK_LIMITS[0], RISK_LIMITS[1]);
        }
    }

    /// The risk by the first horizon.
    pub fn risk(&self, kernel: Kernel, scores: CauseScores) -> f32 {
        let mut risk = [0.0];
        self.risks(kernel, scores, self.horizons(), &mut risk);
        risk[0]
    }

    /// What each score's change is multiplied by, for the two products to add up to the change in the
    /// log-odds of that risk. Where both change, each is credited with its mean effect over the two orders.
    pub(crate) fn gains(&self, kernel: Kernel, from: CauseScores, to: CauseScores) -> [f32; 2] {
        // Over a shorter step the slope would be mostly rounding error.
        const SHORT: f32 = 0.005;
        let ends = |cause: usize| match (to[cause] - from[cause]).abs() < SHORT {
            true => [from[cause] - SHORT, from[cause] + SHORT],
            false => [from[cause], to[cause]],
        };
        let ([a, b], [c, d]) = (ends(0), ends(1));
        let at = |scores| log_odds(self.risk(kernel, scores));
        let (ac, ad, bc, bd) = (at([a, c]), at([a, d]), at([b, c]), at([b, d]));
        [0.5 * ((bc - ac) + (bd - ad)) / (b - a), 0.5 * ((ad - ac) + (bd - bc)) / (d - c)]
    }
}

pub(crate) fn log_odds(risk: f32) -> f32 {
    libm::logf(risk / (1.0 - risk))
}

/// What has become of a row after so many pieces.
#[derive(Clone, Copy)]
struct Course {
    pieces: usize,
    /// The chance that the event has happened, and the chance that nothing has.
    risk: f32,
    free: f32,
}

impl Course {
    const START: Self = Self { pieces: 0, risk: 0.0, free: 1.0 };

    /// After a `share` of one more piece. `templates/c99/times.c` repeats this, operation for operation.
    fn after(self, kernel: Kernel, piece: &Piece, share: f32, scores: CauseScores) -> Self {
        let hazard = |base: f32, exponent: f32| {
            if base > 0.0 { share * base * kernel.exp_one(exponent) } else { 0.0 }
        };
        let own = hazard(piece[1], piece[2] * scores[0]);
        let both = own + hazard(piece[3], piece[4] * scores[1]);
        // The share of the piece that a row is expected to stay for: (1 - exp(-both)) / both.
        let stay = match both < SMALL_HAZARD {
            true => {
                [0.2, 0.25, 1.0 / 3.0, 0.5].iter().fold(1.0, |sum, step| 1.0 - step * both * sum)
            }
            false => (1.0 - kernel.exp_one(-both)) / both,
        };
        Self {
            pieces: self.pieces + 1,
            risk: self.risk + self.free * (own * stay),
            free: (self.free - self.free * (both * stay)).max(0.0),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const PIECES: [Piece; 3] =
        [[0.0, 0.01, 1.2, 0.0, 1.0], [2.0, 0.1, 1.0, 0.3, 1.0], [7.0, 0.9, 0.6, 0.2, 0.5]];

    /// The cumulative incidence, in many small steps.
    fn integrated(scores: CauseScores, time: f64) -> f64 {
        let (mut risk, mut free, mut start) = (0.0, 1.0, 0.0);
        for piece in PIECES.map(|piece| piece.map(f64::from)) {
            let share =
                if time >= piece[0] { 1.0 } else { ((time - start) / (piece[0] - start)).max(0.0) };
            let [own, other] = [0, 1]
                .map(|at| piece[1 + 2 * at] * (piece[2 + 2 * at] * f64::from(scores[at])).exp());
            for _ in 0..20_000 {
                let left = (-(own + other) * share / 40_000.0).exp();
                risk += free * left * own * share / 20_000.0;
                free *= left * left;
            }
            start = piece[0];
        }
        risk
    }

    #[test]
    fn risks_are_the_cumulative_incidence_in_any_order_of_times() {
        let (mut storage, times, mut risks) = ([0; 32], [0.0, 0.5, 7.0, 2.0, 3.0], [0.0; 5]);
        let hazards = Hazards::pack(&[3.0], &PIECES, &mut storage).unwrap();
        for scores in [[0.0, 0.0], [-9.0, 1.0], [2.5, -1.0], [1.0, 3.0]] {
            hazards.risks(Kernel::detect(), scores, &times, &mut risks);
            for (risk, time) in risks.iter().zip(times) {
                let off = f64::from(*risk) / integrated(scores, time.into()) - 1.0;
                assert!(off.abs() < 2e-5, "{scores:?} at {time}: {off}");
            }
            assert_eq!(hazards.risk(Kernel::PORTABLE, scores), risks[4]);
        }
    }

    #[test]
    fn a_baseline_that_makes_no_sense_is_refused() {
        let with = |horizon: f32, at: usize, value: f32| {
            let mut pieces = PIECES;
            pieces.as_flattened_mut()[at] = value;
            Hazards::pack(&[horizon], &pieces, &mut [0; 32]).is_ok()
        };
        assert!(with(7.0, 0, 1.0));
        assert!(
            !with(7.1, 0, 1.0)
                && !with(1.0, 0, 3.0)
                && !with(1.0, 6, -0.1)
                && !with(1.0, 7, f32::NAN)
        );
    }
}
