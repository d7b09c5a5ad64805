//! One pass over the weights that centres, penalises, steps, projects and flushes them.

use super::GROUP;
use super::reduce::join;
use super::register::Register;

/// Smaller magnitudes become zero. The penalties shrink idle weights geometrically, and they
/// would otherwise end as subnormals, which are very slow on many CPUs.
const FLUSH_BELOW: f32 = 1e-15;
/// Within this of zero, the L1 penalty's slope falls linearly to 0, so that a small weight settles
/// and does not jump from side to side.
const L1_ROUNDING: f32 = 1e-3;
/// Adam's epsilon, squared.
const VARIANCE_FLOOR: f32 = 1e-16;

/// How a gradient becomes a step.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Method {
    Plain,
    Momentum(f32),
    Nesterov(f32),
    /// The decay of each moment. The caller folds the bias correction into the rate.
    Adam(f32, f32),
}

/// The step `rate * (gradient - barrier * min(w, 0) - decay * w - l1 * sign(w))`.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Rule {
    pub(crate) method: Method,
    pub(crate) rate: f32,
    pub(crate) barrier: f32,
    pub(crate) decay: f32,
    pub(crate) l1: f32,
    /// Whether negative results become zero.
    pub(crate) project: bool,
}

impl Rule {
    pub(crate) fn new(
        method: Method,
        rate: f32,
        barrier: f32,
        decay: f32,
        l1: f32,
        project: bool,
    ) -> Self {
        // A stronger barrier would throw a negative weight past zero. Adam rescales its steps.
        let barrier =
            if matches!(method, Method::Adam(..)) { barrier } else { barrier.min(1.0 / rate) };
        Self { method, rate, barrier, decay, l1, project }
    }

    /// The same method and rate with no penalty, as biases want.
    pub(crate) fn unpenalised(self) -> Self {
        Self { barrier: 0.0, decay: 0.0, l1: 0.0, project: false, ..self }
    }
}

/// Some rows of parameters, the gradient to climb, and the moments that the method keeps.
pub(crate) struct Update<'a> {
    pub(crate) values: &'a mut [f32],
    pub(crate) gradient: &'a [f32],
    pub(crate) moments: [&'a mut [f32]; 2],
}

/// The terms of the centred gradient. Centring treats the weights as acting on inputs and hidden
/// units less their means. The stored biases are those of the uncentred model, so each change of
/// the weights must be offset in them: the two shifts are what the caller then subtracts.
pub(crate) struct Centring<'a> {
    /// The gradient of row `i` loses `input_means[i] * gradient_sums`.
    pub(crate) input_means: &'a [f32],
    pub(crate) gradient_sums: &'a [f32],
    pub(crate) hidden_means: &'a [f32],
    /// Set to each row's change times `hidden_means`.
    pub(crate) visible_shift: &'a mut [f32],
    /// Gains `input_means` times each column's change.
    pub(crate) hidden_shift: &'a mut [f32],
}

#[inline(always)]
fn flush<R: Register>(value: R) -> R {
    value.abs().if_less(R::splat(FLUSH_BELOW), R::zero(), value)
}

/// One step of the parameters in `value`, whose moments start at `at`. `PLAIN` compiles the
/// commonest case without branches: no momentum, L1 penalty or projection.
#[inline(always)]
fn stepped<R: Register, const PLAIN: bool>(
    rule: &Rule,
    value: R,
    gradient: R,
    moments: &mut [&mut [f32]; 2],
    at: usize,
) -> R {
    let mut ascent = R::splat(-rule.barrier)
        .fma(value.min(R::zero()), R::splat(-rule.decay).fma(value, gradient));
    if !PLAIN {
        if rule.l1 != 0.0 {
            let sign =
                value.mul(R::splat(1.0 / L1_ROUNDING)).min(R::splat(1.0)).max(R::splat(-1.0));
            ascent = R::splat(-rule.l1).fma(sign, ascent);
        }
        let [first, second] = moments;
        ascent = match rule.method {
            Method::Plain => ascent,
            Method::Momentum(keep) | Method::Nesterov(keep) => {
                let velocity = flush(R::splat(keep).fma(R::load(&first[at..]), ascent));
                velocity.store(&mut first[at..]);
                if matches!(rule.method, Method::Nesterov(_)) {
                    R::splat(keep).fma(velocity, ascent)
                } else {
                    velocity
                }
            }
            Method::Adam(keep_mean, keep_square) => {
                let mean =
                    flush(R::splat(keep_mean).fma(R::load(&first[at..]).sub(ascent), ascent));
                let square = ascent.fma(ascent, R::splat(VARIANCE_FLOOR));
                let square = R::splat(keep_square).fma(R::load(&second[at..]).sub(square), square);
                mean.store(&mut first[at..]);
                square.store(&mut second[at..]);
                mean.div(square.sqrt())
            }
        };
    }
    let moved = R::splat(rule.rate).fma(ascent, value);
    flush(if !PLAIN && rule.project { R::zero().max(moved) } else { moved })
}

/// Steps a row of biases, a whole number of groups long. Returns their summed magnitude, which
/// is how a diverging run is noticed.
#[inline(always)]
fn update_row<R: Register>(rule: &Rule, mut update: Update<'_>) -> f32 {
    assert!(
        update.values.len() == update.gradient.len() && update.values.len().is_multiple_of(GROUP)
    );
    let mut magnitudes = [0.0; GROUP];
    for (index, values) in update.values.chunks_exact_mut(R::LANES).enumerate() {
        let at = index * R::LANES;
        let value = stepped::<R, false>(
            rule,
            R::load(values),
            R::load(&update.gradient[at..]),
            &mut update.moments,
            at,
        );
        value.store(values);
        R::load(&magnitudes[at % GROUP..]).add(value.abs()).store(&mut magnitudes[at % GROUP..]);
    }
    join(magnitudes)
}

/// Steps some rows of a panel, and returns their summed magnitude.
#[inline(always)]
fn update_weights<R: Register>(rule: &Rule, update: Update<'_>, centring: Centring<'_>) -> f32 {
    let plain = matches!(rule.method, Method::Plain) && rule.l1 == 0.0 && !rule.project;
    match (plain && R::LANES > 1, centring.gradient_sums.len()) {
        (true, super::PANEL) => weight_rows::<R, true>(rule, update, centring, super::PANEL),
        (true, width) => weight_rows::<R, true>(rule, update, centring, width),
        (false, width) => weight_rows::<R, false>(rule, update, centring, width),
    }
}

#[inline(always)]
fn weight_rows<R: Register, const PLAIN: bool>(
    rule: &Rule,
    update: Update<'_>,
    centring: Centring<'_>,
    width: usize,
) -> f32 {
    let Update { values, gradient, mut moments } = update;
    let Centring { input_means, gradient_sums, hidden_means, visible_shift, hidden_shift: shifted } =
        centring;
    // Local copies cannot alias the weights, so the compiler can keep them in registers.
    let mut columns = [[0.0; super::PANEL]; 3];
    for (copy, values) in columns.iter_mut().zip([gradient_sums, hidden_means, &*shifted]) {
        copy[..width].copy_from_slice(&values[..width]);
    }
    let [gradient_sums, hidden_means, mut hidden_shift] = columns;
    assert!(
        width.is_multiple_of(GROUP)
            && values.len() == input_means.len() * width
            && gradient.len() == values.len()
    );
    let rule = *rule;
    let mut magnitudes = [0.0; GROUP];
    let rows = values.chunks_exact_mut(width).zip(gradient.chunks_exact(width));
    for (row, ((values, gradient), (&mean, visible_shift))) in
        rows.zip(input_means.iter().zip(visible_shift)).enumerate()
    {
        let mut shifts = [0.0; GROUP];
        for first in (0..GROUP).step_by(R::LANES) {
            let (mut shift, mut magnitude) = (R::zero(), R::zero());
            for group in 0..width / GROUP {
                let at = group * GROUP + first;
                let old = R::load(&values[at..]);
                let centred =
                    R::splat(-mean).fma(R::load(&gradient_sums[at..]), R::load(&gradient[at..]));
                let new = stepped::<R, PLAIN>(&rule, old, centred, &mut moments, row * width + at);
                new.store(&mut values[at..]);
                let change = new.sub(old);
                shift = change.fma(R::load(&hidden_means[at..]), shift);
                R::splat(mean)
                    .fma(change, R::load(&hidden_shift[at..]))
                    .store(&mut hidden_shift[at..]);
                magnitude = magnitude.add(new.abs());
            }
            shift.store(&mut shifts[first..]);
            R::load(&magnitudes[first..]).add(magnitude).store(&mut magnitudes[first..]);
        }
        *visible_shift = join(shifts);
    }
    shifted[..width].copy_from_slice(&hidden_shift[..width]);
    join(magnitudes)
}

dispatch! {
    fn update_row(rule: &Rule, update: Update<'_>) -> f32;
    fn update_weights(rule: &Rule, update: Update<'_>, centring: Centring<'_>) -> f32;
}
