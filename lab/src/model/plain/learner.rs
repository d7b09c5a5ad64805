//! The learners' tables in plain C, without the padding that vector kernels need.

use nrbm_core::{Classifier, Pipeline, Representation};
use serde::Serialize;

use super::layout::{strip, whole_strips};

#[derive(Default, Serialize)]
pub(super) struct PlainLearner {
    /// The template that computes the logits.
    kind: &'static str,
    pub(super) units: usize,
    /// The units whose sums are made together. Rows of `weights` are padded to whole strips.
    strip: usize,
    /// One row for each input.
    weights: Vec<Vec<f32>>,
    hidden_bias: Vec<f32>,
    /// `W^T W` of an NMF.
    gram: Vec<Vec<f32>>,
    /// A ClassRBM's row for each class, or a linear model's for each score.
    class_weights: Vec<Vec<f32>>,
    class_bias: Vec<f32>,
    scale: f32,
}

impl PlainLearner {
    /// `None` if there is no classifier.
    pub(super) fn of(pipeline: &Pipeline<'_>) -> Option<Self> {
        let inputs = pipeline.encoder().inputs();
        match (pipeline.classifier()?, pipeline.representation()) {
            (Classifier::ClassRbm(model), _) => {
                let (rbm, units) = (model.rbm(), model.rbm().hidden());
                let row = |class| (0..units).map(|unit| model.class_weight(class, unit)).collect();
                Some(Self {
                    hidden_bias: widened(rbm.hidden_bias()),
                    class_weights: (0..model.classes()).map(row).collect(),
                    class_bias: model.class_bias().to_vec(),
                    scale: model.scale(),
                    ..Self::layer("class_rbm", inputs, units, |input, unit| rbm.weight(input, unit))
                })
            }
            (Classifier::Linear(model), representation) => {
                let features = match representation {
                    None => Self { kind: "linear", ..Self::default() },
                    Some(Representation::Rbm(rbm)) => Self {
                        hidden_bias: widened(rbm.hidden_bias()),
                        ..Self::layer("rbm", inputs, rbm.hidden(), |at, unit| rbm.weight(at, unit))
                    },
                    Some(Representation::Nmf(nmf)) => Self {
                        gram: nmf.gram().map(<[f32]>::to_vec).collect(),
                        ..Self::layer("nmf", inputs, nmf.factors(), |at, unit| nmf.weight(at, unit))
                    },
                };
                let scores = (0..model.classes()).filter_map(|class| model.score(class));
                let (class_weights, class_bias) =
                    scores.map(|(weights, intercept)| (weights.to_vec(), intercept)).unzip();
                Some(Self { class_weights, class_bias, ..features })
            }
        }
    }

    fn layer(
        kind: &'static str,
        inputs: usize,
        units: usize,
        weight: impl Fn(usize, usize) -> f32,
    ) -> Self {
        let padded = |input, unit| if unit < units { weight(input, unit) } else { 0.0 };
        let row = |input| (0..whole_strips(units)).map(|at| padded(input, at)).collect();
        let weights = (0..inputs).map(row).collect();
        Self { kind, units, strip: strip(units), weights, ..Self::default() }
    }

    /// With so many units, if it has any.
    pub(super) fn floats(&self, units: usize) -> usize {
        let (inputs, scores) = (self.weights.len(), self.class_bias.len());
        match self.kind {
            "linear" => self.class_weights.iter().map(Vec::len).sum::<usize>() + scores,
            "nmf" => inputs * whole_strips(units) + units * units + scores * (units + 1),
            _ => (inputs + 1) * whole_strips(units) + scores * (units + 1),
        }
    }
}

fn widened(values: &[f32]) -> Vec<f32> {
    let zeros = std::iter::repeat(0.0);
    values.iter().copied().chain(zeros).take(whole_strips(values.len())).collect()
}
