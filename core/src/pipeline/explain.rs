//! Dividing a row's log-odds among its source columns.
//!
//! For the Boltzmann machines these are integrated gradients along the straight line from the
//! average training row. Each hidden unit is a function of one sum, so the integral is exact: the
//! unit's change is shared in proportion to each input's part in the change of that sum.
//!
//! The path ends at what is expected of an unknown input. The averaged risk is not quite the risk
//! there, and the blank columns share the difference, each by how much its inputs matter.

use super::{Classifier, Pipeline, Representation, contrast};
use crate::class_rbm::ClassRbm;
use crate::error::{Error, Result, expect_size};
use crate::kernel::{Kernel, PANEL};
use crate::lasso::Linear;
use crate::layer::{Layer, padded, run_length};
use crate::nmf::Nmf;
use crate::rbm::Rbm;
use crate::slices::front;

/// If a unit's input changes by less than this, `(f(end) - f(start)) / (end - start)` is mostly
/// rounding error, so the derivative at the midpoint is used instead.
const SHORT: f32 = 0.03;

/// What a row's contributions add up to.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Explanation {
    /// The class that the log-odds are for: the positive one of two, or the likeliest of more.
    pub class: usize,
    /// The class that they are against.
    pub versus: usize,
    /// The row's log-odds.
    pub log_odds: f32,
    /// The log-odds of the average training row, or of an empty one after an NMF. The
    /// contributions add up to `log_odds - baseline`.
    pub baseline: f32,
    /// See [`Prediction::unfamiliar`](super::Prediction::unfamiliar).
    pub unfamiliar: bool,
}

impl Pipeline<'_> {
    /// The length of the scratch that [`Pipeline::explain`] needs.
    pub fn explain_scratch_len(&self) -> usize {
        self.scratch_len() + self.classes() + 2 * self.encoder.inputs()
    }

    /// Each source column's contribution to the log-odds of one row from [`Pipeline::encode`].
    /// After an error, `contributions` is untouched.
    pub fn explain(
        &self,
        kernel: Kernel,
        inputs: &[f32],
        scratch: &mut [f32],
        contributions: &mut [f32],
    ) -> Result<Explanation> {
        self.classifier.ok_or(Error::Unsupported("the model has no classifier"))?;
        expect_size("contributions", self.encoder.columns(), contributions.len())?;
        let (scratch, rest) =
            front(scratch, self.explain_scratch_len())?.split_at_mut(self.scratch_len());
        let (logits, rest) = rest.split_at_mut(self.classes());
        let (origin, slopes) = rest.split_at_mut(self.encoder.inputs());
        origin.fill(0.0);
        if !matches!(self.representation, Some(Representation::Nmf(_))) {
            origin[..self.input_means.len()].copy_from_slice(self.input_means);
        }

        let marked = inputs;
        let mixture = self.mixture().filter(|_| marked.iter().any(|input| input.is_nan()));
        let (average, inputs, scratch) = match mixture {
            Some(mixture) => {
                let average = self.average(kernel, mixture, marked, scratch, logits)?;
                let (filled, scratch) = scratch.split_at_mut(marked.len());
                mixture.fill_expected(kernel, &self.encoder, &average.shares, marked, filled);
                (Some(average), &*filled, scratch)
            }
            None => (None, marked, scratch),
        };
        let decision = self.logits(kernel, inputs, scratch, logits)?;
        let pair @ [class, versus] =
            average.as_ref().map_or_else(|| contrast(decision, logits), |average| average.pair);
        let mut log_odds = logits[class] - logits[versus];
        self.slopes(kernel, pair, [origin, inputs], scratch, slopes);
        self.logits(kernel, origin, scratch, logits)?;

        for (index, contribution) in contributions.iter_mut().enumerate() {
            let span = self.encoder.column(index).map_or(0..0, |column| column.inputs());
            *contribution =
                span.fold(0.0, |sum, input| sum + slopes[input] * (inputs[input] - origin[input]));
        }
        let unfamiliar = match average.map(|average| average.prediction) {
            Some(averaged) => {
                self.share_among_blanks(
                    averaged.log_odds - log_odds,
                    marked,
                    slopes,
                    contributions,
                );
                log_odds = averaged.log_odds;
                averaged.unfamiliar
            }
            None => (self.mixture())
                .is_some_and(|mixture| mixture.is_unfamiliar(&mixture.evidence(kernel, inputs))),
        };
        let baseline = logits[class] - logits[versus];
        Ok(Explanation { class, versus, log_odds, baseline, unfamiliar })
    }

    /// The mean slope of the log-odds of a `pair` of classes in each input, along a `path`.
    /// `scratch` is as `logits` left it for the path's end.
    pub(super) fn slopes(
        &self,
        kernel: Kernel,
        pair: [usize; 2],
        path: [&[f32]; 2],
        scratch: &mut [f32],
        slopes: &mut [f32],
    ) {
        slopes.fill(0.0);
        let Some(classifier) = self.classifier() else { return };
        match (classifier, self.representation) {
            (Classifier::ClassRbm(model), _) => {
                class_rbm_slopes(kernel, &model, pair, path, slopes)
            }
            (Classifier::Linear(model), None) => slopes
                .iter_mut()
                .enumerate()
                .for_each(|(input, slope)| *slope = weight(&model, pair, input)),
            (Classifier::Linear(model), Some(Representation::Rbm(rbm))) => {
                rbm_slopes(kernel, &rbm, &model, pair, path, slopes)
            }
            (Classifier::Linear(model), Some(Representation::Nmf(nmf))) => {
                nmf_slopes(kernel, &nmf, &model, pair, path[1], scratch, slopes)
            }
        }
    }

    fn share_among_blanks(
        &self,
        difference: f32,
        marked: &[f32],
        slopes: &[f32],
        contributions: &mut [f32],
    ) {
        // The small term shares it evenly if no unknown input has a slope.
        let influence = |inputs: core::ops::Range<usize>| -> f32 {
            let unknown = inputs.filter(|&input| marked[input].is_nan());
            unknown.map(|input| slopes[input].abs() + 1e-20).sum()
        };
        let total = influence(0..marked.len());
        for (index, contribution) in contributions.iter_mut().enumerate() {
            *contribution += difference * (influence(self.encoder.inputs_of(index)) / total);
        }
    }
}

fn weight(model: &Linear<'_>, pair: [usize; 2], feature: usize) -> f32 {
    let [first, second] =
        pair.map(|class| model.score(class).map_or(0.0, |(weights, _)| weights[feature]));
    first - second
}

/// Adds to `slopes` the weights times `unit_slope(panel, unit, [start, end])`, the mean slope of
/// the log-odds in a unit's input between its values at the two ends of the path.
fn add_slopes(
    kernel: Kernel,
    layer: Layer<'_>,
    path: [&[f32]; 2],
    slopes: &mut [f32],
    unit_slope: impl Fn(usize, usize, [f32; 2]) -> f32,
) {
    let (mut starts, mut ends) = ([0.0; PANEL], [0.0; PANEL]);
    for panel in 0..layer.shape.panels() {
        let (starts, ends) = (
            layer.panel_inputs(kernel, path[0], panel, &mut starts),
            layer.panel_inputs(kernel, path[1], panel, &mut ends),
        );
        for (unit, end) in ends.iter_mut().enumerate() {
            *end = if unit < run_length(layer.shape.units, panel) {
                unit_slope(panel, unit, [starts[unit], *end])
            } else {
                0.0
            };
        }
        layer.add_input_slopes(kernel, panel, ends, slopes);
    }
}

fn class_rbm_slopes(
    kernel: Kernel,
    model: &ClassRbm<'_>,
    pair: [usize; 2],
    path: [&[f32]; 2],
    slopes: &mut [f32],
) {
    add_slopes(kernel, model.rbm().layer(), path, slopes, |panel, unit, [start, end]| {
        let [first, second] = pair.map(|class| {
            let offset = model.class_panel(class, panel)[unit];
            if (end - start).abs() < SHORT {
                return kernel.sigmoid_one(0.5 * (start + end) + offset);
            }
            let mut heights = [start + offset, end + offset];
            kernel.softplus(&mut heights);
            (heights[1] - heights[0]) / (end - start)
        });
        model.scale * (first - second)
    });
}

fn rbm_slopes(
    kernel: Kernel,
    rbm: &Rbm<'_>,
    model: &Linear<'_>,
    pair: [usize; 2],
    path: [&[f32]; 2],
    slopes: &mut [f32],
) {
    add_slopes(kernel, rbm.layer(), path, slopes, |panel, unit, [start, end]| {
        let mut heights = [start, end, 0.5 * (start + end)];
        kernel.sigmoid(&mut heights);
        let slope = if (end - start).abs() < SHORT {
            heights[2] * (1.0 - heights[2])
        } else {
            (heights[1] - heights[0]) / (end - start)
        };
        slope * weight(model, pair, panel * PANEL + unit)
    });
}

/// Folding in has no closed form, so each factor's term is shared among the row's inputs in
/// proportion to their weight in it. `scratch` holds the factors, as `logits` left them.
fn nmf_slopes(
    kernel: Kernel,
    nmf: &Nmf<'_>,
    model: &Linear<'_>,
    pair: [usize; 2],
    inputs: &[f32],
    scratch: &mut [f32],
    slopes: &mut [f32],
) {
    let (factors, rest) = scratch.split_at_mut(nmf.factors());
    let shares = &mut rest[..padded(nmf.factors())];
    nmf.project(kernel, inputs, shares);
    for (factor, (share, &value)) in shares.iter_mut().zip(factors.iter()).enumerate() {
        *share = if *share > 1e-12 { weight(model, pair, factor) * value / *share } else { 0.0 };
    }
    let layer = Layer { shape: nmf.shape, weights: nmf.parameters, bias: &[] };
    for (panel, shares) in shares.chunks(PANEL).enumerate() {
        layer.add_input_slopes(kernel, panel, shares, slopes);
    }
}
