//! From a row's inputs to its probabilities. `templates/c99/integer` does the same.

use super::arithmetic::{decay, leaving, logistic, product, quotient, scaled};
use super::{Basis, CERTAIN, LINEAR, MAX_CLASSES, ONE, SOFTPLUS, Tables};
use crate::encode::Encoder;
use crate::error::{Error, Result, expect_size};
use crate::hazards::Hazards;
use crate::kernel::Kernel;
use crate::mixture::MAX_COMPONENTS;
use crate::slices::{cast_mut, copy, front, part, part_mut, rest, split};

/// A component is left out if the likeliest has over 1024 times its share.
const LEAST_SHARE: u32 = ONE as u32 / 1024;

/// The probabilities that are wanted of a row.
#[derive(Clone, Copy)]
pub(crate) enum Asked<'a> {
    /// Of each class but the first.
    Classes,
    /// Of the event by each of these times.
    Risks(Hazards<'a>, &'a [f32]),
}

impl Tables<'_> {
    /// The length of the scratch that [`Tables::answer`] needs.
    pub(crate) fn scratch_len(&self) -> usize {
        self.bias.len() + self.header.units as usize
    }

    /// Sets what was `asked` for, and says whether the row is unfamiliar. Inputs that are NaN are unknown.
    /// After an error, `out` is untouched.
    #[inline(never)]
    pub(crate) fn answer(
        &self,
        kernel: Kernel,
        encoder: &Encoder<'_>,
        inputs: &[f32],
        asked: Asked<'_>,
        scratch: &mut [f32],
        out: &mut [f32],
    ) -> Result<bool> {
        expect_size("inputs", encoder.inputs(), inputs.len())?;
        let (sums, filled) =
            split(cast_mut::<f32, i32>(front(scratch, self.scratch_len())?), self.bias.len())?;
        let unknown = self.sum_known(kernel, encoder, inputs, sums)?;
        let (units, evidence) = split(sums, filled.len())?;
        evidence.iter_mut().for_each(|own| *own >>= self.header.evidence_shift);
        let components = part(evidence, 0, self.header.components as usize);
        let mut is_unfamiliar =
            components.iter().max().is_some_and(|&best| best < self.header.familiar);

        let means: &mut [u32] = cast_mut(out);
        means.fill(0);
        if unknown == 0 {
            self.add_outputs(kernel, units, asked, CERTAIN, means);
        } else if unknown == inputs.len() {
            means
                .iter_mut()
                .enumerate()
                .for_each(|(at, mean)| *mean = self.empty_chance(asked, at));
            is_unfamiliar = self.header.is_empty_unfamiliar != 0;
        } else {
            let evidence = rest(evidence, evidence.len() - components.len());
            self.for_each_pass(evidence, &mut |mix, weight| {
                copy(units, filled);
                self.add_fills(kernel, inputs, mix, filled);
                self.add_outputs(kernel, filled, asked, weight, means);
            });
        }
        for mean in means {
            *mean = ((*mean).clamp(1, CERTAIN - 1) as f32 / CERTAIN as f32).to_bits();
        }
        Ok(is_unfamiliar)
    }

    /// One of the probabilities of a row with nothing known. Within a piece, its risk rises in a straight line.
    fn empty_chance(&self, asked: Asked<'_>, at: usize) -> u32 {
        let stored = |at: usize| self.empty_chances.get(at).copied().unwrap_or(0);
        let Asked::Risks(hazards, times) = asked else { return stored(at) as u32 };
        let (whole, share) = Self::elapsed(&hazards, times.get(at).copied().unwrap_or(0.0));
        let start = stored(whole.wrapping_sub(1));
        (start + scaled(stored(whole) - start, share)) as u32
    }

    /// Sets every lane's sum over the known columns, and counts the unknown inputs.
    fn sum_known(
        &self,
        kernel: Kernel,
        encoder: &Encoder<'_>,
        inputs: &[f32],
        sums: &mut [i32],
    ) -> Result<usize> {
        let mut unknown = 0;
        copy(self.bias, sums);
        for (index, column) in encoder.each_column().enumerate() {
            let all = column.inputs();
            let own = part(inputs, all.start, all.len());
            if !own.is_empty() && self.header.components > 0 && own.iter().all(|one| one.is_nan()) {
                let lanes =
                    part_mut(sums, self.header.units as usize, self.header.evidence as usize);
                kernel.add_row(self.header.full(), self.unknown_row(index), lanes);
                unknown += own.len();
                continue;
            }
            // Only for the inputs of some value is it proved that no sum overflows.
            let span = Basis::span(&column);
            let mut add = |input, factor| kernel.add_row(factor, self.row(input), sums);
            let is_possible = self.basis(index, &column).for_each_factor(
                self.header.full(),
                part(own, 0, span.len()),
                |at, factor| add(span.start + at, factor),
            ) && Basis::Each.for_each_factor(
                self.header.full(),
                rest(own, span.len()),
                |_, factor| add(span.end, factor),
            );
            if !is_possible {
                return Err(Error::Value { row: 0, column: index });
            }
        }
        Ok(unknown)
    }

    /// Calls `pass` with a mix of components, in parts of [`ONE`], and the probability of that mix. If there is
    /// no pass for each, neighbours are mixed in groups of about equal probability. They are in order of risk.
    fn for_each_pass(&self, evidence: &[i32], pass: &mut dyn FnMut(&[u32], u32)) {
        let (best, mut shares) = (evidence.iter().copied().max().unwrap_or(0), [0; MAX_COMPONENTS]);
        for (share, own) in shares.iter_mut().zip(evidence) {
            *share = Some(decay(best - own) >> 12).filter(|&own| own >= LEAST_SHARE).unwrap_or(0);
        }
        let (total, mut passes) = (shares.iter().sum::<u32>(), self.header.passes);
        let (mut left, mut likely) = (total, shares.iter().filter(|&&own| own > 0).count() as u32);
        while left > 0 {
            let (mut mix, mut taken) = ([0; MAX_COMPONENTS], 0);
            for (own, share) in mix.iter_mut().zip(&mut shares).filter(|pair| *pair.1 > 0) {
                if taken > 0 && (likely < passes || (2 * taken + *share) * passes > 2 * left) {
                    break;
                }
                *own = core::mem::take(share);
                (taken, likely) = (taken + *own, likely - 1);
            }
            mix.iter_mut().for_each(|own| *own = quotient(*own, taken, 12));
            pass(&mix, quotient(taken, total, 24));
            (left, passes) = (left - taken, passes - 1);
        }
    }

    /// Adds what a mix of components expects of the unknown inputs to the units' sums.
    fn add_fills(&self, kernel: Kernel, inputs: &[f32], mix: &[u32], sums: &mut [i32]) {
        for (input, _) in inputs.iter().enumerate().filter(|(_, own)| own.is_nan()) {
            let parts = self
                .fills_of(input)
                .iter()
                .zip(mix)
                .map(|(&fill, &own)| i32::from(fill) * own as i32);
            kernel.add_row(parts.sum::<i32>() >> 12, self.row(input), sums);
        }
    }

    /// Adds the probabilities for these sums of the units, times a `weight`, to their `means`.
    #[inline(never)]
    fn add_outputs(
        &self,
        kernel: Kernel,
        sums: &mut [i32],
        asked: Asked<'_>,
        weight: u32,
        means: &mut [u32],
    ) {
        let own = &self.header;
        sums.iter_mut().for_each(|sum| *sum >>= own.unit_shift);
        if own.learner == LINEAR {
            return self.add_of_scores(sums, asked, weight, means);
        }
        let mut scores = [0; MAX_CLASSES];
        for (at, (score, intercept)) in scores.iter_mut().zip(self.intercepts).enumerate() {
            let (weights, term) =
                (self.weights_of(at), |(&z, &weight)| scaled(weight, (logistic(z) >> 9) as i32));
            let sum = match own.learner {
                SOFTPLUS => kernel.softplus_gains(sums, weights),
                _ => sums.iter().zip(weights).map(term).sum(),
            };
            *score = (scaled(sum, own.scale as i32) >> own.scale_shift) + intercept;
        }
        self.add_of_scores(part(&scores, 0, self.intercepts.len()), asked, weight, means);
    }

    #[inline(never)]
    fn add_of_scores(&self, scores: &[i32], asked: Asked<'_>, weight: u32, means: &mut [u32]) {
        let top = scores.iter().fold(0, |top, &own| own.max(top));
        let total = scores.iter().fold(decay(top), |sum, own| sum + decay(top - own));
        for (at, mean) in means.iter_mut().enumerate() {
            let chance = match asked {
                Asked::Classes => scores.get(at).map(|own| quotient(decay(top - own), total, 24)),
                Asked::Risks(hazards, times) => {
                    times.get(at).map(|&time| self.risk(scores, Self::elapsed(&hazards, time)))
                }
            };
            *mean += product(chance.unwrap_or(0), weight);
        }
    }

    /// The pieces that have ended by a time, and the 32768ths of the next that have passed.
    pub fn elapsed(hazards: &Hazards<'_>, time: f32) -> (usize, i32) {
        let (whole, share) = hazards.elapsed(time);
        (whole, (share * 32768.0) as i32)
    }

    /// The event's cumulative incidence, as in [`crate::hazards`].
    fn risk(&self, scores: &[i32], (whole, last_share): (usize, i32)) -> u32 {
        let (mut risk, mut free) = (0, CERTAIN);
        for (at, piece) in self.pieces.iter().enumerate().take_while(|own| own.0 <= whole) {
            // A hazard is at most 16, and is counted in 16 times the parts of a probability.
            let hazard = |cause: usize, base: i32, slope: i32| {
                let score = scores.get(cause).map_or(0, |&own| own.clamp(-256 * ONE, 256 * ONE));
                let own = decay(-(base + scaled(8 * score, slope))) as i32;
                scaled(own, if at < whole { 32768 } else { last_share }) as u32
            };
            let own = hazard(0, piece[0], piece[1]);
            let both = own + hazard(1, piece[2], piece[3]);
            let leaves = product(free, leaving(16 * both));
            risk += product(leaves, quotient(own, both, 24));
            free -= leaves;
        }
        risk
    }
}
