//! Stepping the float weights along a gradient of words, and rounding them to words again.
//!
//! The floats stay the model, so steps that are far below one word still add up.

use super::words::Words;
use super::{BAND, dither};

use crate::kernel::{GROUP, Method, PANEL, Rule};

/// The barrier lifts a weight to minus this, and not ever closer to zero, where it would become a
/// subnormal and be very slow.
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
    /// Each row's is added to, in sixteen parts.
    pub(crate) visible_shifts: &'a mut [[f32; GROUP]],
    pub(crate) hidden_shifts: &'a mut [f32],
}

#[inline(always)]
fn step_weights<R: Words>(rule: &Rule, gradient: Gradient<'_>, change: Change<'_>) {
    let is_plain = matches!(rule.method, Method::Plain)
        && (rule.decay == 0.0 && !rule.project && gradient.carried.is_empty());
    match (is_plain, gradient.sums.len()) {
        (true, PANEL) => step_rows::<R, true>(rule, gradient, change, PANEL),
        (true, width) => step_rows::<R, true>(rule, gradient, change, width),
        (false, width) => step_rows::<R, false>(rule, gradient, change, width),
    }
}

#[inline(always)]
fn flush<R: Words>(value: R) -> R {
    value.abs().if_less(R::splat(NEARLY_ZERO), R::zero(), value)
}

/// `PLAIN` compiles the commonest case without branches, and with the rate folded into the rest.
#[inline(always)]
fn step_rows<R: Words, const PLAIN: bool>(
    rule: &Rule,
    gradient: Gradient<'_>,
    change: Change<'_>,
    width: usize,
) {
    let rule = *rule;
    let before = if PLAIN { rule.rate } else { 1.0 };
    // Local copies cannot alias the weights, so the compiler can keep them in registers.
    let [mut factors, mut sums, mut hidden_means, mut hidden_shifts] = [[0.0; PANEL]; 4];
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
    let barrier = R::splat(before * rule.barrier);
    let rows =
        change.weights.chunks_exact_mut(width).zip(gradient.input_means).zip(change.visible_shifts);
    for (row, ((weights, &mean), visible_shifts)) in rows.enumerate() {
        let (words, mean) = (&gradient.words[row * gradient.stride..][..width], R::splat(mean));
        for first in (0..GROUP).step_by(R::LANES) {
            let mut shift = R::load(&visible_shifts[first..]);
            for group in 0..width / GROUP {
                let at = group * GROUP + first;
                let old = R::load(&weights[at..]);
                let mut step =
                    R::load_widened(&words[at..]).integer_to_float().mul(R::load(&factors[at..]));
                step = step.sub(mean.mul(R::load(&sums[at..])));
                step = step.sub(barrier.mul(old.add(R::splat(NEARLY_ZERO)).min(R::zero())));
                let mut new = old.add(step);
                if !PLAIN {
                    step = step.sub(R::splat(rule.decay).mul(old));
                    if !gradient.carried.is_empty() {
                        step = step.add(R::load(&gradient.carried[row * gradient.stride + at..]));
                    }
                    if let Method::Momentum(keep) = rule.method {
                        let velocity = &mut change.velocity[row * width + at..];
                        step = flush(R::splat(keep).mul(R::load(velocity)).add(step));
                        step.store(velocity);
                    }
                    new = flush(old.add(R::splat(rule.rate).mul(step)));
                    new = if rule.project { R::zero().max(new) } else { new };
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

/// The summed sizes of rounded weights, which bound every sum of them. They saturate.
pub(crate) struct Bounds<'a> {
    /// Each unit's is set.
    pub(crate) of_units: &'a mut [i16],
    /// Each input's is added to, in parts.
    pub(crate) of_inputs: &'a mut [[i16; BAND]],
}

/// Rounds a panel's rows of a block into rows of words that start `stride` apart.
#[inline(always)]
fn round_weights<R: Words>(
    (weights, width): (&[f32], usize),
    (scale, start): (f32, u32),
    (words, stride): (&mut [i16], usize),
    bounds: Bounds<'_>,
) {
    if width == PANEL {
        round_rows::<R>((weights, PANEL), (scale, start), (words, stride), bounds);
    } else {
        round_rows::<R>((weights, width), (scale, start), (words, stride), bounds);
    }
}

#[inline(always)]
fn round_rows<R: Words>(
    (weights, width): (&[f32], usize),
    (scale, start): (f32, u32),
    (words, stride): (&mut [i16], usize),
    bounds: Bounds<'_>,
) {
    assert!(width.is_multiple_of(GROUP) && width <= PANEL);
    let (padded, mut of_units) = (width.next_multiple_of(R::WORDS), [0; PANEL]);
    for (row, (weights, of_input)) in weights.chunks_exact(width).zip(bounds.of_inputs).enumerate()
    {
        let (words, dither) = (&mut words[row * stride..][..padded], dither(start, row));
        let mut sizes = R::load_words(of_input);
        for at in (0..padded).step_by(R::WORDS) {
            let mut halves = [R::zero(); 2];
            for (half, rounded) in halves.iter_mut().enumerate() {
                let at = at + half * R::LANES;
                if at < width {
                    *rounded = R::load(&weights[at..])
                        .mul(R::splat(scale))
                        .add(R::load(&dither[at..]))
                        .round();
                }
            }
            let rounded = halves[0].narrow(halves[1]);
            rounded.store_words(&mut words[at..]);
            sizes = sizes.saturating_add(rounded.abs_words());
            R::load_words(&of_units[at..])
                .saturating_add(rounded.abs_words())
                .store_words(&mut of_units[at..]);
        }
        sizes.store_words(of_input);
    }
    bounds.of_units[..width].copy_from_slice(&of_units[..width]);
}

/// Adds up the parts of each input's shift, by halving. There are whole groups of inputs.
#[inline(always)]
fn join_shifts<R: Words>(parts: &[[f32; GROUP]], shifts: &mut [f32]) {
    let mut by_part = [0.0; GROUP * GROUP];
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
        R::load(&by_part).store(shifts);
    }
}

/// Adds up the parts of each input's bound. A part that saturated passes any limit by itself.
#[inline(always)]
fn join_bounds<R: Words>(parts: &[[i16; BAND]], bounds: &mut [u32]) {
    for (bound, parts) in bounds.iter_mut().zip(parts) {
        let total: u32 = parts[..R::WORDS].iter().map(|&part| u32::from(part as u16)).sum();
        *bound = total.min(u16::MAX.into());
    }
}

dispatch! {
    fn step_weights(rule: &Rule, gradient: Gradient<'_>, change: Change<'_>);
    fn round_weights(weights_and_width: (&[f32], usize), scale_and_dither: (f32, u32), words_and_stride: (&mut [i16], usize), bounds: Bounds<'_>);
    fn join_shifts(parts: &[[f32; GROUP]], shifts: &mut [f32]);
    fn join_bounds(parts: &[[i16; BAND]], bounds: &mut [u32]);
}
