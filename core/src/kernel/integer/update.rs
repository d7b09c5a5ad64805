//! Stepping the float weights along a gradient of words.
//!
//! The floats stay the model, so steps that are far below one word still add up.

use super::words::Words;
use super::{Aligned, Prefetch};

use crate::kernel::{GROUP, Method, PANEL, Rule};

/// The barrier stops raising a negative weight at minus this. Any closer to zero, the weight would
/// become subnormal, which is very slow.
const NEARLY_ZERO: f32 = 1e-12;

/// The gradient of one panel's rows of a block. Each slice starts at the panel's first unit.
#[derive(Clone, Copy)]
pub(crate) struct Gradient<'a> {
    pub(crate) words: &'a [i16],
    /// The distance between rows of `words` and `carried`.
    pub(crate) stride: usize,
    /// What each unit's words are multiplied by.
    pub(crate) factors: &'a [f32],
    /// What earlier parts of a large batch add, or nothing.
    pub(crate) carried: &'a [f32],
    /// Row `i` loses `input_means[i]` times these. This is as long as a row of the panel.
    pub(crate) sums: &'a [f32],
    pub(crate) input_means: &'a [f32],
    pub(crate) hidden_means: &'a [f32],
}

/// What a step changes. The shifts are those of [`Centring`](crate::kernel::Centring).
pub(crate) struct Change<'a> {
    pub(crate) weights: &'a mut [f32],
    pub(crate) velocity: &'a mut [f32],
    /// The shift of each input's bias, as sixteen partial sums that the step adds to.
    pub(crate) visible_shifts: &'a mut [[f32; GROUP]],
    /// Whether this is the first panel, which overwrites `visible_shifts` and does not add to it.
    pub(crate) is_first: bool,
    pub(crate) hidden_shifts: &'a mut [f32],
    pub(crate) ahead: Prefetch,
}

#[inline(always)]
fn step_weights<R: Words>(rule: &Rule, gradient: Gradient<'_>, change: Change<'_>) {
    let is_usual = rule.decay == 0.0 && !rule.project && gradient.carried.is_empty();
    match (rule.method, is_usual, gradient.sums.len()) {
        (Method::Plain, true, PANEL) => step_rows::<R, PLAIN>(rule, gradient, change, PANEL),
        (Method::Plain, true, width) => step_rows::<R, PLAIN>(rule, gradient, change, width),
        (_, true, PANEL) => step_rows::<R, MOMENTUM>(rule, gradient, change, PANEL),
        (_, true, width) => step_rows::<R, MOMENTUM>(rule, gradient, change, width),
        (_, false, width) => step_rows::<R, ANY>(rule, gradient, change, width),
    }
}

// The two commonest kinds of step are compiled without branches.
const PLAIN: u8 = 0;
const MOMENTUM: u8 = 1;
const ANY: u8 = 2;

#[inline(always)]
fn flush<R: Words>(value: R) -> R {
    value.abs().if_less(R::splat(NEARLY_ZERO), R::zero(), value)
}

/// A plain step has its rate folded into the rest.
#[inline(always)]
fn step_rows<R: Words, const KIND: u8>(
    rule: &Rule,
    gradient: Gradient<'_>,
    change: Change<'_>,
    width: usize,
) {
    let rule = *rule;
    let before = if KIND == PLAIN { rule.rate } else { 1.0 };
    // Local copies cannot alias the weights, so the compiler can keep them in registers.
    let [factors, sums, hidden_means, hidden_shifts] = &mut Aligned([[0.0; PANEL]; 4]).0;
    for unit in 0..width {
        (factors[unit], sums[unit]) =
            (before * gradient.factors[unit], before * gradient.sums[unit]);
    }
    hidden_means[..width].copy_from_slice(&gradient.hidden_means[..width]);
    assert!(
        width.is_multiple_of(GROUP)
            && width <= PANEL
            && change.weights.len() == gradient.input_means.len() * width
    );
    let mut ahead = change.ahead.spread(gradient.input_means.len());
    let barrier = R::splat(before * rule.barrier);
    let keep = if let Method::Momentum(keep) = rule.method { keep } else { 0.0 };
    let rows =
        change.weights.chunks_exact_mut(width).zip(gradient.input_means).zip(change.visible_shifts);
    for (row, ((weights, &mean), visible_shifts)) in rows.enumerate() {
        ahead.fetch::<R>();
        let (words, mean) = (&gradient.words[row * gradient.stride..][..width], R::splat(mean));
        let has_velocity = KIND == MOMENTUM || KIND == ANY && keep != 0.0;
        let velocity =
            if has_velocity { &mut change.velocity[row * width..][..width] } else { &mut [] };
        for first in (0..GROUP).step_by(R::LANES) {
            let mut shift =
                if change.is_first { R::zero() } else { R::load(&visible_shifts[first..]) };
            for group in 0..width / GROUP {
                let at = group * GROUP + first;
                let old = R::load(&weights[at..]);
                let mut step =
                    R::load_widened(&words[at..]).integer_to_float().mul(R::load(&factors[at..]));
                step = step.sub(mean.mul(R::load(&sums[at..])));
                step = step.sub(barrier.mul(old.add(R::splat(NEARLY_ZERO)).min(R::zero())));
                let mut new = old.add(step);
                if KIND == ANY {
                    step = step.sub(R::splat(rule.decay).mul(old));
                    if !gradient.carried.is_empty() {
                        step = step.add(R::load(&gradient.carried[row * gradient.stride + at..]));
                    }
                }
                if has_velocity {
                    step = flush(R::splat(keep).mul(R::load(&velocity[at..])).add(step));
                    step.store(&mut velocity[at..]);
                }
                if KIND != PLAIN {
                    new = flush(old.add(R::splat(rule.rate).mul(step)));
                    new = if KIND == ANY && rule.project { R::zero().max(new) } else { new };
                    step = new.sub(old);
                }
                new.store(&mut weights[at..]);
                shift = shift.add(step.mul(R::load(&hidden_means[at..])));
                R::load(&hidden_shifts[at..]).add(mean.mul(step)).store(&mut hidden_shifts[at..]);
            }
            shift.store(&mut visible_shifts[first..]);
        }
    }
    change.hidden_shifts[..width].copy_from_slice(&hidden_shifts[..width]);
}

/// Adds up the parts of each input's shift, by halving. There are whole groups of inputs.
#[inline(always)]
fn join_shifts<R: Words>(parts: &[[f32; GROUP]], shifts: &mut [f32]) {
    let by_part = &mut Aligned([0.0; GROUP * GROUP]).0;
    for (parts, shifts) in parts.chunks_exact(R::LANES).zip(shifts.chunks_exact_mut(R::LANES)) {
        for first in (0..GROUP).step_by(R::LANES) {
            let (from, to) = (&parts.as_flattened()[first..], &mut by_part[first * R::LANES..]);
            // SAFETY: `from` has `LANES` rows of the parts from `first` on, and `to` has room for them.
            unsafe { R::transpose(from.as_ptr(), GROUP, to.as_mut_ptr(), R::LANES) };
        }
        for half in [8 * R::LANES, 4 * R::LANES, 2 * R::LANES, R::LANES] {
            for at in (0..half).step_by(R::LANES) {
                R::load(&by_part[at..])
                    .add(R::load(&by_part[half + at..]))
                    .store(&mut by_part[at..]);
            }
        }
        R::load(by_part).store(shifts);
    }
}

dispatch! {
    fn step_weights(rule: &Rule, gradient: Gradient<'_>, change: Change<'_>);
    fn join_shifts(parts: &[[f32; GROUP]], shifts: &mut [f32]);
}
