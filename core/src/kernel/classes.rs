//! The classification RBM's work on one panel: each class's evidence, and its gradient.
//!
//! `class_weights` is one row for each class, as wide as the panel.

use super::GROUP;
use super::activation::{sigmoid, softplus};
use super::reduce::join;
use super::register::Register;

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
    let (reference, others) = class_weights.split_at(width);
    let mut baseline = [0.0; super::PANEL];
    for (inputs, evidence) in
        tile.chunks_exact(width).zip(evidence.chunks_exact_mut(class_weights.len() / width))
    {
        for at in (0..width).step_by(R::LANES) {
            softplus(R::load(&inputs[at..]).add(R::load(&reference[at..])))
                .store(&mut baseline[at..]);
        }
        for (weights, evidence) in others.chunks_exact(width).zip(&mut evidence[1..]) {
            let mut parts = [0.0; GROUP];
            for first in (0..GROUP).step_by(R::LANES) {
                let mut sum = R::zero();
                for at in (first..width).step_by(GROUP) {
                    sum = sum.add(
                        softplus(R::load(&inputs[at..]).add(R::load(&weights[at..])))
                            .sub(R::load(&baseline[at..])),
                    );
                }
                sum.store(&mut parts[first..]);
            }
            *evidence += join(parts);
        }
    }
}

/// One row's gradient with respect to each class's hidden inputs `z + U_y`, as coefficients of the
/// hidden probabilities `s_y = sigmoid(z + U_y)`.
pub(crate) struct Pull<'a> {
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
    pull: &Pull<'_>,
    class_gradients: &mut [f32],
) {
    let width = inputs.len();
    for (index, inputs) in inputs.chunks_exact_mut(R::LANES).enumerate() {
        let (input, mut total) = (R::load(inputs), R::zero());
        for (class, &factor) in pull.factors.iter().enumerate() {
            let at = class * width + index * R::LANES;
            let active = sigmoid(input.add(R::load(&class_weights[at..])));
            let mut factor = R::splat(factor);
            if class == pull.label && pull.sparsity != 0.0 {
                let slope = R::splat(pull.target).sub(active).mul(R::splat(1.0).sub(active));
                factor = R::splat(2.0 * pull.sparsity).fma(slope, factor);
            }
            total = factor.fma(active, total);
            factor.fma(active, R::load(&class_gradients[at..])).store(&mut class_gradients[at..]);
        }
        total.store(inputs);
    }
}

dispatch! {
    fn add_class_evidence(tile: &[f32], width: usize, class_weights: &[f32], evidence: &mut [f32]);
    fn class_gradient(inputs: &mut [f32], class_weights: &[f32], pull: &Pull<'_>, class_gradients: &mut [f32]);
}
