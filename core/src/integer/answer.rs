//! From a row's inputs to its probabilities. `templates/c99/integer` does the same.

use super::arithmetic::{bend, decay, leaving, logistic, product, quotient, scaled};
use super::{Basis, CERTAIN, LINEAR, MAX_CLASSES, ONE, SOFTPLUS, Tables};
use crate::encode::{Column, Encoder};
use crate::error::{Error, Result, expect_size};
use crate::hazards::Hazards;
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
        encoder: &Encoder<'_>,
        inputs: &[f32],
        asked: Asked<'_>,
        scratch: &mut [f32],
        out: &mut [f32],
    ) -> Result<bool> {
        expect_size("inputs", encoder.inputs(), inputs.len())?;
        let (sums, filled) =
            split(cast_mut::<f32, i32>(front(scratch, self.scratch_len())?), self.bias.len())?;
        let unknown = self.sum_known(encoder, inputs, sums)?;
        let (units, evidence) = split(sums, filled.len())?;
        evidence.iter_mut().for_each(|own| *own >>= self.header.evidence_shift);
        let components = part(evidence, 0, self.header.components as usize);
        let mut is_unfamiliar =
            components.iter().max().is_some_and(|&best| best < self.header.familiar);

        let means: &mut [u32] = cast_mut(out);
        means.fill(0);
        if unknown == 0 {
            self.add_outputs(units, asked, CERTAIN, means);
        } else if unknown == inputs.len() {
            self.add_of_scores(self.empty_scores, asked, CERTAIN, means);
            is_unfamiliar = self.header.is_empty_unfamiliar != 0;
        } else {
            let evidence = rest(evidence, evidence.len() - components.len());
            self.for_each_pass(evidence, unknown, &mut |mix, weight| {
                copy(units, filled);
                self.add_fills(inputs, mix, filled);
                self.add_outputs(filled, asked, weight, means);
            });
        }
        for mean in means {
            *mean = ((*mean).clamp(1, CERTAIN - 1) as f32 / CERTAIN as f32).to_bits();
        }
        Ok(is_unfamiliar)
    }

    /// Sets every lane's sum over the known columns, and counts the unknown inputs.
    fn sum_known(&self, encoder: &Encoder<'_>, inputs: &[f32], sums: &mut [i32]) -> Result<usize> {
        let mut unknown = 0;
        copy(self.bias, sums);
        for (index, column) in encoder.each_column().enumerate() {
            let all = column.inputs();
            let own = part(inputs, all.start, all.len());
            if !own.is_empty() && self.header.components > 0 && own.iter().all(|one| one.is_nan()) {
                let lanes =
                    part_mut(sums, self.header.units as usize, self.header.evidence as usize);
                add(ONE, self.unknown_row(index), lanes);
                unknown += own.len();
            } else if !self.add_column(self.basis(index, &column), &column, own, sums) {
                return Err(Error::Value { row: 0, column: index });
            }
        }
        Ok(unknown)
    }

    /// Says whether some value has these inputs. Only for those is it proved that no sum overflows.
    #[inline]
    fn add_column(&self, basis: Basis, column: &Column<'_>, own: &[f32], sums: &mut [i32]) -> bool {
        if !own.iter().all(|input| (0.0..=1.0).contains(input)) {
            return false;
        }
        let span = Basis::span(column);
        let mut add_row = |at: usize, factor: i32| {
            if (1..=ONE).contains(&factor) {
                add(factor, self.row(span.start + at), sums);
            }
            factor
        };
        let (values, missing) = (part(own, 0, span.len()), rest(own, span.len()));
        add_row(span.len(), Basis::Each.factor(missing, 0));
        basis.allows((0..values.len()).map(|at| add_row(at, basis.factor(values, at))))
    }

    /// Calls `pass` with a mix of components, in parts of [`ONE`], and the probability of that mix. The likeliest
    /// components get a pass each. When the budget has room for only one more, it takes all the rest.
    fn for_each_pass(&self, evidence: &[i32], unknown: usize, pass: &mut dyn FnMut(&[u32], u32)) {
        let (best, mut shares) = (evidence.iter().copied().max().unwrap_or(0), [0; MAX_COMPONENTS]);
        for (share, own) in shares.iter_mut().zip(evidence) {
            *share = Some(decay(best - own) >> 12).filter(|&own| own >= LEAST_SHARE).unwrap_or(0);
        }
        let (total, cost) = (shares.iter().sum::<u32>(), self.header.pass_cost + unknown as u32);
        let (mut left, mut budget) = (total, self.header.budget);
        while left > 0 {
            budget = budget.saturating_sub(cost);
            let (mut mix, mut taken) = ([0; MAX_COMPONENTS], left);
            let mut pairs = mix.iter_mut().zip(&mut shares);
            if budget < cost {
                pairs.for_each(|(own, share)| *own = quotient(*share, left, 12));
            } else if let Some((own, share)) =
                pairs.by_ref().reduce(|best, own| if own.1 > best.1 { own } else { best })
            {
                (*own, taken) = (ONE as u32, core::mem::take(share));
            }
            pass(&mix, quotient(taken, total, 24));
            left -= taken;
        }
    }

    /// Adds what a mix of components expects of the unknown inputs to the units' sums.
    fn add_fills(&self, inputs: &[f32], mix: &[u32], sums: &mut [i32]) {
        for (input, _) in inputs.iter().enumerate().filter(|(_, own)| own.is_nan()) {
            let parts = self
                .fills_of(input)
                .iter()
                .zip(mix)
                .map(|(&fill, &own)| i32::from(fill) * own as i32);
            add(parts.sum::<i32>() >> 12, self.row(input), sums);
        }
    }

    /// Adds the probabilities for these sums of the units, times a `weight`, to their `means`.
    #[inline(never)]
    fn add_outputs(&self, sums: &mut [i32], asked: Asked<'_>, weight: u32, means: &mut [u32]) {
        let own = &self.header;
        sums.iter_mut().for_each(|sum| *sum >>= own.unit_shift);
        if own.learner == LINEAR {
            return self.add_of_scores(sums, asked, weight, means);
        }
        let mut scores = [0; MAX_CLASSES];
        for (at, (score, intercept)) in scores.iter_mut().zip(self.intercepts).enumerate() {
            let term = |(&z, &weight): (&i32, &i32)| match own.learner {
                SOFTPLUS => {
                    16 * ((z + weight).max(0) - z.max(0)) + ((bend(z + weight) - bend(z)) >> 8)
                }
                _ => scaled(weight, (logistic(z) >> 9) as i32),
            };
            let sum = sums.iter().zip(self.weights_of(at)).map(term).sum();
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

/// The factor has 16 bits, so that the compiler can multiply many lanes at once.
#[inline(never)]
fn add(factor: i32, row: &[i16], sums: &mut [i32]) {
    for (sum, &weight) in sums.iter_mut().zip(row) {
        *sum += i32::from(factor as i16) * i32::from(weight);
    }
}
