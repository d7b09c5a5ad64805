//! Nonnegative least squares for 64 rows side by side. A tile has one line of 64 for each factor.

use super::PANEL;
use super::register::Register;

/// One round of coordinate descent on a few consecutive factors. `residuals` starts as minus their
/// gradient, and is overwritten. `couplings` is the negated Gram matrix from the first factor's
/// diagonal entry on, with rows `stride` apart. A factor whose squared length is at most `empty` is
/// left as it is.
#[inline(always)]
fn update_factors<R: Register>(
    couplings: &[f32],
    stride: usize,
    empty: f32,
    residuals: &mut [f32],
    values: &mut [f32],
) {
    let residuals = residuals.as_chunks_mut::<PANEL>().0;
    for (factor, values) in values.as_chunks_mut::<PANEL>().0.iter_mut().enumerate() {
        let couplings = &couplings[factor * stride..][..residuals.len()];
        if -couplings[factor] <= empty {
            continue;
        }
        let reach = R::splat(-1.0 / couplings[factor]);
        for first in (0..PANEL).step_by(R::LANES) {
            let old = R::load(&values[first..]);
            let new = R::load(&residuals[factor][first..]).fma(reach, old).max(R::zero());
            new.store(&mut values[first..]);
            for (later, &coupling) in residuals.iter_mut().zip(couplings).skip(factor + 1) {
                let lanes = &mut later[first..];
                new.sub(old).fma(R::splat(coupling), R::load(lanes)).store(lanes);
            }
        }
    }
}

/// Sets `values` to `max(0, values + share * (values - previous))`, and `previous` to the old
/// `values`. Both are a whole number of groups long.
#[inline(always)]
fn extrapolate<R: Register>(share: f32, values: &mut [f32], previous: &mut [f32]) {
    for (values, previous) in
        values.chunks_exact_mut(R::LANES).zip(previous.chunks_exact_mut(R::LANES))
    {
        let now = R::load(values);
        now.sub(R::load(previous)).fma(R::splat(share), now).max(R::zero()).store(values);
        now.store(previous);
    }
}

dispatch! {
    fn update_factors(couplings: &[f32], stride: usize, empty: f32, residuals: &mut [f32], values: &mut [f32]);
    fn extrapolate(share: f32, values: &mut [f32], previous: &mut [f32]);
}
