//! The classification RBM's work on one panel: each class's evidence, and its gradient.
//!
//! `class_weights` is one row for each class, as wide as the panel.

use super::GROUP;
use super::activation::{sigmoid, softplus};
use super::reduce::join;
use super::register::Register;
use super::unrolled::Unrolled;

/// One register from each group of a row, at the same lane of each.
#[inline(always)]
fn load_each<R: Register, const G: usize>(row: &[f32], lane: usize) -> [R; G] {
    let mut registers = [R::zero(); G];
    for (group, register) in registers.iter_mut().enumerate() {
        *register = R::load(&row[group * GROUP + lane..]);
    }
    registers
}

#[inline(always)]
fn store_each<R: Register, const G: usize>(registers: [R; G], row: &mut [f32], lane: usize) {
    for (group, register) in registers.iter().enumerate() {
        register.store(&mut row[group * GROUP + lane..]);
    }
}

/// For each row `z` of a tile and each class `y`, adds `sum_j softplus(z_j + U_yj) - softplus(z_j + U_0j)`
/// to `evidence`. Taking the difference unit by unit keeps large, equal terms from cancelling later.
#[inline(always)]
fn add_class_evidence<R: Register>(
    tile: &[f32],
    width: usize,
    class_weights: &[f32],
    evidence: &mut [f32],
) {
    if R::LANES == 1 {
        return super::scalar::add_class_evidence(tile, width, class_weights, evidence);
    }
    by_groups!(width, add_evidence::<R>(tile, class_weights, evidence));
}

#[inline(always)]
fn add_evidence<R: Register, const G: usize>(
    tile: &[f32],
    class_weights: &[f32],
    evidence: &mut [f32],
) {
    let (reference, others) = class_weights.split_at(G * GROUP);
    // No vector has fewer than four lanes.
    let mut baselines = [[R::zero(); G]; GROUP / 4];
    let rows = tile
        .chunks_exact(G * GROUP)
        .zip(evidence.chunks_exact_mut(class_weights.len() / (G * GROUP)));
    for (inputs, evidence) in rows {
        for (lane, baseline) in (0..GROUP).step_by(R::LANES).zip(&mut baselines) {
            *baseline = softplus(load_each::<R, G>(inputs, lane).add(load_each(reference, lane)));
        }
        for (weights, evidence) in others.chunks_exact(G * GROUP).zip(&mut evidence[1..]) {
            let mut parts = [0.0; GROUP];
            for (lane, &baseline) in (0..GROUP).step_by(R::LANES).zip(&baselines) {
                let own = softplus(load_each::<R, G>(inputs, lane).add(load_each(weights, lane)));
                let mut sum = R::zero();
                for &difference in &own.sub(baseline) {
                    sum = sum.add(difference);
                }
                sum.store(&mut parts[lane..]);
            }
            *evidence += join(parts);
        }
    }
}

/// One row's gradient with respect to each class's hidden inputs `z + U_y`, as coefficients of the
/// hidden probabilities `s_y = sigmoid(z + U_y)`.
pub(crate) struct RowGradient<'a> {
    /// The gradient with respect to `z + U_y` is `factors[y] * s_y`.
    pub(crate) factors: &'a [f32],
    pub(crate) label: usize,
    /// For the label it also has `sparsity * 2 (target - s) s (1 - s)`.
    pub(crate) sparsity: f32,
    pub(crate) target: f32,
}

/// Replaces a row of inputs `z` by the gradient with respect to it, and adds to that of `U`.
#[inline(always)]
fn class_gradient<R: Register>(
    inputs: &mut [f32],
    class_weights: &[f32],
    row: &RowGradient<'_>,
    class_gradients: &mut [f32],
) {
    by_groups!(inputs.len(), gradient::<R>(inputs, class_weights, row, class_gradients));
}

#[inline(always)]
fn gradient<R: Register, const G: usize>(
    inputs: &mut [f32],
    class_weights: &[f32],
    row: &RowGradient<'_>,
    class_gradients: &mut [f32],
) {
    for lane in (0..GROUP).step_by(R::LANES) {
        let (input, mut total) = (load_each::<R, G>(inputs, lane), [R::zero(); G]);
        let classes =
            class_weights.chunks_exact(G * GROUP).zip(class_gradients.chunks_exact_mut(G * GROUP));
        for (class, (&factor, (weights, gradients))) in row.factors.iter().zip(classes).enumerate()
        {
            let active = sigmoid(input.add(load_each(weights, lane)));
            let mut factor = [R::splat(factor); G];
            if class == row.label && row.sparsity != 0.0 {
                let slope =
                    [R::splat(row.target); G].sub(active).mul([R::splat(1.0); G].sub(active));
                factor = [R::splat(2.0 * row.sparsity); G].fma(slope, factor);
            }
            total = factor.fma(active, total);
            store_each(factor.fma(active, load_each(gradients, lane)), gradients, lane);
        }
        store_each(total, inputs, lane);
    }
}

dispatch! {
    fn add_class_evidence(tile: &[f32], width: usize, class_weights: &[f32], evidence: &mut [f32]);
    fn class_gradient(inputs: &mut [f32], class_weights: &[f32], row: &RowGradient<'_>, class_gradients: &mut [f32]);
}
