//! Dividing a row's log-odds among its source columns.
//!
//! For the Boltzmann machines these are integrated gradients along the straight line from the
//! average training row. Each hidden unit is a function of one sum, so the integral is exact: the
//! unit's change is shared in proportion to each input's part in the change of that sum.
//!
//! The path ends at what is expected of an unknown input. The averaged risk is not quite the risk
//! there, and the blank columns share the difference, each by how much its inputs matter.
//!
//! For the time to an event, the log-odds are those of the risk by the first horizon. Their change is first
//! divided between the two causes' scores, and each score's then among the columns.

use super::{Classifier, Pipeline, Representation, contrast};
use crate::class_rbm::ClassRbm;
use crate::error::{Error, Result, expect_size};
use crate::kernel::{Kernel, PANEL};
use crate::lasso::Linear;
use crate::layer::{Layer, padded, run_length};
use crate::nmf::Nmf;
use crate::slices::front;
use crate::slices::part;
use core::ops::Range;

/// If a unit's input changes by less than this, `(f(end) - f(start)) / (end - start)` is mostly
/// rounding error, so the derivative at the midpoint is used instead.
const SHORT: f32 = 0.03;

/// A column with so many inputs, of which a row sets few, is explained by its sum into each unit.
/// That takes less work than a slope for each input.
const WIDE: usize = 64;

/// The log-odds, as a sum of some of the learner's logits: each one's class, and its factor.
type Terms = [(usize, f32); 3];

pub(super) fn difference([class, versus]: [usize; 2]) -> Terms {
    [(class, 1.0), (versus, -1.0), (0, 0.0)]
}

fn sum_of(terms: Terms, of_class: impl Fn(usize) -> f32) -> f32 {
    let used = terms.into_iter().filter(|term| term.1 != 0.0);
    used.map(|(class, factor)| factor * of_class(class))
        .reduce(|sum, term| sum + term)
        .unwrap_or(0.0)
}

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
        self.explain_from(kernel, &[], inputs, scratch, contributions)
    }

    /// The length of what [`Pipeline::baseline`] works out.
    pub fn baseline_len(&self) -> usize {
        self.classes()
            + self.layer().map_or(0, |layer| layer.bias.len() * (1 + self.wide_columns().count()))
    }

    /// Works out once what every explanation needs of the average row: its logits, its input to each
    /// hidden unit, and each wide column's part in that. `scratch` is as for [`Pipeline::explain`].
    pub fn baseline(
        &self,
        kernel: Kernel,
        scratch: &mut [f32],
        baseline: &mut [f32],
    ) -> Result<()> {
        let (logits, sums) = front(baseline, self.baseline_len())?.split_at_mut(self.classes());
        let (origin, scratch) =
            front(scratch, self.explain_scratch_len())?.split_at_mut(self.encoder.inputs());
        self.set_origin(origin);
        self.logits(kernel, origin, scratch, logits)?;
        let Some(layer) = self.layer() else { return Ok(()) };
        let (whole, columns) = sums.split_at_mut(layer.bias.len());
        for (panel, sums) in whole.chunks_mut(PANEL).enumerate() {
            layer.panel_inputs(kernel, origin, panel, sums);
        }
        for ((_, span), sums) in self.wide_columns().zip(columns.chunks_mut(layer.bias.len())) {
            for (panel, sums) in sums.chunks_mut(PANEL).enumerate() {
                column_sums(kernel, layer, panel, origin, span.clone(), sums);
            }
        }
        Ok(())
    }

    /// As [`Pipeline::explain`], with the same bits, but faster if it is given the [`Pipeline::baseline`].
    pub fn explain_from(
        &self,
        kernel: Kernel,
        baseline: &[f32],
        inputs: &[f32],
        scratch: &mut [f32],
        contributions: &mut [f32],
    ) -> Result<Explanation> {
        let mut found = self.explain_in_floats(kernel, baseline, inputs, scratch, contributions)?;
        if self.encoder.is_integer() {
            self.explain_rounding(kernel, inputs, scratch, &mut found, contributions)?;
        }
        Ok(found)
    }

    fn explain_in_floats(
        &self,
        kernel: Kernel,
        baseline: &[f32],
        inputs: &[f32],
        scratch: &mut [f32],
        contributions: &mut [f32],
    ) -> Result<Explanation> {
        let (origin_logits, origin_sums) =
            baseline.split_at_checked(self.classes()).unwrap_or_default();
        self.classifier.ok_or(Error::Unsupported("the model has no classifier"))?;
        expect_size("contributions", self.encoder.columns(), contributions.len())?;
        let (scratch, rest) =
            front(scratch, self.explain_scratch_len())?.split_at_mut(self.scratch_len());
        let (logits, rest) = rest.split_at_mut(self.classes());
        let (origin, slopes) = rest.split_at_mut(self.encoder.inputs());
        self.set_origin(origin);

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
        let terms = match self.hazards() {
            None => difference(pair),
            Some(hazards) => {
                let from = self.known_scores(kernel, origin, scratch)?;
                let to = self.known_scores(kernel, inputs, scratch)?;
                let [own, other] = hazards.gains(kernel, from, to);
                // A score that is always 0 may have no class.
                let other = if to[1] == from[1] { 0.0 } else { other };
                [(1, own), (2, other), (0, -own - other)]
            }
        };
        contributions.fill(0.0);
        // The difference that blanks make is shared by the slopes of their inputs.
        let is_summed = |span: &Range<usize>| {
            self.layer().is_some() && span.len() >= WIDE && !marked[span.start].is_nan()
        };
        if let Some(layer) = self.layer() {
            let mut known = origin_sums.chunks(layer.bias.len());
            let (starts, mut buffer, mut own) = (known.next(), [0.0; PANEL], [0.0; PANEL]);
            slopes.fill(0.0);
            for panel in 0..layer.shape.panels() {
                let (first, width) = (panel * PANEL, layer.shape.panel_width(panel));
                let mut units = [0.0; PANEL];
                let starts = match starts {
                    Some(all) => part(all, first, width),
                    None => layer.panel_inputs(kernel, origin, panel, &mut buffer),
                };
                let units =
                    self.unit_slopes(kernel, layer, terms, panel, starts, inputs, &mut units);
                let (mut known, mut done) = (known.clone(), 0);
                for (index, span) in self.wide_columns() {
                    let usual = known.next();
                    if !is_summed(&span) {
                        continue;
                    }
                    layer.add_input_slopes(kernel, panel, units, done..span.start, slopes);
                    done = span.end;
                    let usual = match usual {
                        Some(all) => part(all, first, width),
                        None => {
                            column_sums(kernel, layer, panel, origin, span.clone(), &mut buffer)
                        }
                    };
                    let change = column_sums(kernel, layer, panel, inputs, span, &mut own);
                    kernel.add_scaled(-1.0, usual, change);
                    contributions[index] += kernel.dot(change, units);
                }
                layer.add_input_slopes(kernel, panel, units, done..inputs.len(), slopes);
            }
        } else {
            self.slopes(kernel, terms, [origin, inputs], scratch, slopes);
        }
        match origin_logits {
            [] => drop(self.logits(kernel, origin, scratch, logits)?),
            known => logits.copy_from_slice(known),
        }

        for (index, contribution) in contributions.iter_mut().enumerate() {
            let span = self.encoder.inputs_of(index);
            if !is_summed(&span) {
                *contribution = span
                    .fold(0.0, |sum, input| sum + slopes[input] * (inputs[input] - origin[input]));
            }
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

    /// The row that explanations start from: the average one, or after an NMF an empty one.
    fn set_origin(&self, origin: &mut [f32]) {
        origin.fill(0.0);
        if !matches!(self.representation, Some(Representation::Nmf(_))) {
            origin[..self.input_means.len()].copy_from_slice(self.input_means);
        }
    }

    /// The position and the inputs of each wide column. A matrix has none.
    fn wide_columns(&self) -> impl Iterator<Item = (usize, Range<usize>)> {
        let columns = if self.encoder.scaling().is_none() { self.encoder.columns() } else { 0 };
        (0..columns)
            .map(|index| (index, self.encoder.inputs_of(index)))
            .filter(|(_, span)| span.len() >= WIDE)
    }

    /// The hidden units between the inputs and the classes, if there are any.
    fn layer(&self) -> Option<Layer<'_>> {
        match (self.classifier()?, self.representation) {
            (Classifier::ClassRbm(model), _) => Some(model.rbm().layer()),
            (_, Some(Representation::Rbm(rbm))) => Some(rbm.layer()),
            _ => None,
        }
    }

    /// The mean slope of the log-odds in the input of each unit of a panel, from where it `starts` to
    /// its value for a row. They lie in the front of `buffer`.
    #[allow(clippy::too_many_arguments)]
    fn unit_slopes<'b>(
        &self,
        kernel: Kernel,
        layer: Layer<'_>,
        terms: Terms,
        panel: usize,
        starts: &[f32],
        row: &[f32],
        buffer: &'b mut [f32],
    ) -> &'b [f32] {
        let ends = layer.panel_inputs(kernel, row, panel, buffer);
        for (unit, (end, &start)) in ends.iter_mut().zip(starts).enumerate() {
            *end = match &self.classifier {
                _ if unit >= run_length(layer.shape.units, panel) => 0.0,
                Some((Classifier::ClassRbm(model), _)) => {
                    class_rbm_slope(kernel, model, terms, [panel, unit], [start, *end])
                }
                Some((Classifier::Linear(model), _)) => {
                    sigmoid_slope(kernel, [start, *end])
                        * weight(model, terms, panel * PANEL + unit)
                }
                None => 0.0,
            };
        }
        ends
    }

    /// The mean slope of the log-odds in each input, along a `path`.
    /// `scratch` is as `logits` left it for the path's end.
    pub(super) fn slopes(
        &self,
        kernel: Kernel,
        terms: Terms,
        path: [&[f32]; 2],
        scratch: &mut [f32],
        slopes: &mut [f32],
    ) {
        slopes.fill(0.0);
        match (self.layer(), self.classifier(), self.representation) {
            (Some(layer), ..) => {
                let (mut starts, mut units) = ([0.0; PANEL], [0.0; PANEL]);
                for panel in 0..layer.shape.panels() {
                    let starts = layer.panel_inputs(kernel, path[0], panel, &mut starts);
                    let units =
                        self.unit_slopes(kernel, layer, terms, panel, starts, path[1], &mut units);
                    layer.add_input_slopes(kernel, panel, units, 0..slopes.len(), slopes);
                }
            }
            (_, Some(Classifier::Linear(model)), Some(Representation::Nmf(nmf))) => {
                nmf_slopes(kernel, &nmf, &model, terms, path[1], scratch, slopes)
            }
            (_, Some(Classifier::Linear(model)), _) => slopes
                .iter_mut()
                .enumerate()
                .for_each(|(input, slope)| *slope = weight(&model, terms, input)),
            _ => {}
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
        let influence = |inputs: Range<usize>| -> f32 {
            let unknown = inputs.filter(|&input| marked[input].is_nan());
            unknown.map(|input| slopes[input].abs() + 1e-20).sum()
        };
        let total = influence(0..marked.len());
        for (index, contribution) in contributions.iter_mut().enumerate() {
            *contribution += difference * (influence(self.encoder.inputs_of(index)) / total);
        }
    }
}

fn weight(model: &Linear<'_>, terms: Terms, feature: usize) -> f32 {
    sum_of(terms, |class| model.score(class).map_or(0.0, |(weights, _)| weights[feature]))
}

/// What a `span` of a row's inputs adds to each unit of a panel, in the front of `buffer`.
fn column_sums<'b>(
    kernel: Kernel,
    layer: Layer<'_>,
    panel: usize,
    row: &[f32],
    span: Range<usize>,
    buffer: &'b mut [f32],
) -> &'b mut [f32] {
    let width = layer.shape.panel_width(panel);
    let sums = &mut buffer[..width];
    sums.fill(0.0);
    kernel.row_product(
        &row[span.clone()],
        part(layer.panel(panel), span.start * width, span.len() * width),
        sums,
    );
    sums
}

fn class_rbm_slope(
    kernel: Kernel,
    model: &ClassRbm<'_>,
    terms: Terms,
    [panel, unit]: [usize; 2],
    [start, end]: [f32; 2],
) -> f32 {
    let slope = sum_of(terms, |class| {
        let offset = model.class_panel(class, panel)[unit];
        if (end - start).abs() < SHORT {
            return kernel.sigmoid_one(0.5 * (start + end) + offset);
        }
        let mut heights = [start + offset, end + offset];
        kernel.softplus(&mut heights);
        (heights[1] - heights[0]) / (end - start)
    });
    model.scale * slope
}

fn sigmoid_slope(kernel: Kernel, [start, end]: [f32; 2]) -> f32 {
    let mut heights = [start, end, 0.5 * (start + end)];
    kernel.sigmoid(&mut heights);
    if (end - start).abs() < SHORT {
        heights[2] * (1.0 - heights[2])
    } else {
        (heights[1] - heights[0]) / (end - start)
    }
}

/// Folding in has no closed form, so each factor's term is shared among the row's inputs in
/// proportion to their weight in it. `scratch` holds the factors, as `logits` left them.
fn nmf_slopes(
    kernel: Kernel,
    nmf: &Nmf<'_>,
    model: &Linear<'_>,
    terms: Terms,
    inputs: &[f32],
    scratch: &mut [f32],
    slopes: &mut [f32],
) {
    let (factors, rest) = scratch.split_at_mut(nmf.factors());
    let shares = &mut rest[..padded(nmf.factors())];
    nmf.project(kernel, inputs, shares);
    for (factor, (share, &value)) in shares.iter_mut().zip(factors.iter()).enumerate() {
        *share = if *share > 1e-12 { weight(model, terms, factor) * value / *share } else { 0.0 };
    }
    let layer = Layer { shape: nmf.shape, weights: nmf.parameters, bias: &[] };
    for (panel, shares) in shares.chunks(PANEL).enumerate() {
        layer.add_input_slopes(kernel, panel, shares, 0..slopes.len(), slopes);
    }
}
