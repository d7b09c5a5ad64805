// Generated from the released commit d116c99, and frozen. Never edit it: see lib.rs.

use std::fmt::Debug;

use nrbm_core::class_rbm::ClassRbm;
use nrbm_core::encode::{Encoder, Names};
use nrbm_core::lasso::Linear;
use nrbm_core::nmf::Nmf;
use nrbm_core::rbm::Rbm;
use nrbm_core::{
    Classifier, Decision, Explanation, Kernel, Model, Pipeline, Prediction, Representation, Result,
};

use crate::Auto;

fn classifier<'a>(value: Classifier<'a>) {
    implements!(Classifier<'a>: Clone + Copy + Debug + Auto);
    match value {
        Classifier::ClassRbm(_) | Classifier::Linear(_) => {}
        _ => {}
    }
    let _: fn(ClassRbm<'a>) -> Classifier<'a> = Classifier::ClassRbm;
    let _: fn(Linear<'a>) -> Classifier<'a> = Classifier::Linear;
    let _: fn(Classifier<'static>) -> Classifier<'a> = |longer| longer;
}

fn decision<'a>(value: Decision<'a>) {
    implements!(Decision<'a>: Clone + Copy + Debug + Auto);
    let Decision { classes, positive, threshold, .. } = value;
    let _: Names<'a> = classes;
    let _: usize = positive;
    let _: f32 = threshold;
    let _: fn(Decision<'static>) -> Decision<'a> = |longer| longer;
    let _: fn(Names<'a>) -> Decision<'a> = Decision::new;
}

fn explanation(value: Explanation) {
    implements!(Explanation: Clone + Copy + Debug + PartialEq + Auto);
    let Explanation { class, versus, log_odds, baseline, .. } = value;
    let _: usize = class;
    let _: usize = versus;
    let _: f32 = log_odds;
    let _: f32 = baseline;
}

const _: u32 = nrbm_core::FORMAT_VERSION;

fn model<'a>() {
    implements!(Model<'a>: Clone + Copy + Debug + Auto);
    let _: fn(Model<'static>) -> Model<'a> = |longer| longer;
    let _: fn(&[u8]) -> bool = Model::has_magic;
    let _: fn(&'a [u8]) -> Result<Model<'a>> = Model::open;
    let _: for<'s> fn(&'s Model<'a>) -> &'s Pipeline<'a> = Model::pipeline;
    let _: fn(&Model<'a>) -> &'a [u8] = Model::bytes;
    let _: fn(&Model<'a>) -> u32 = Model::version;
    let _: fn(&Model<'a>) -> u32 = Model::checksum;
    let _: fn(&Model<'a>, Kernel, &mut [f32]) -> Result<()> = Model::self_test;
}

fn pipeline<'a>() {
    implements!(Pipeline<'a>: Clone + Copy + Debug + Auto);
    let _: fn(Pipeline<'static>) -> Pipeline<'a> = |longer| longer;
    let _: fn(&Pipeline<'a>) -> usize = Pipeline::file_scratch_len;
    let _: fn(&Pipeline<'a>) -> Result<usize> = Pipeline::file_len;
    let _: fn(&Pipeline<'a>, Kernel, &mut [f32], &mut [u8]) -> Result<usize> = Pipeline::write;
    let _: fn(&Pipeline<'a>) -> usize = Pipeline::explain_scratch_len;
    let _: fn(&Pipeline<'a>, Kernel, &[f32], &mut [f32], &mut [f32]) -> Result<Explanation> =
        Pipeline::explain;
    let _: fn(
        Encoder<'a>,
        Option<Representation<'a>>,
        Option<(Classifier<'a>, Decision<'a>)>,
    ) -> Result<Pipeline<'a>> = Pipeline::new;
    let _: fn(Pipeline<'a>, &'a [f32]) -> Result<Pipeline<'a>> = Pipeline::with_input_means;
    let _: fn(Pipeline<'a>, &'a [u8]) -> Pipeline<'a> = Pipeline::with_notes;
    let _: for<'s> fn(&'s Pipeline<'a>) -> &'s Encoder<'a> = Pipeline::encoder;
    let _: fn(&Pipeline<'a>) -> Option<Representation<'a>> = Pipeline::representation;
    let _: fn(&Pipeline<'a>) -> Option<Classifier<'a>> = Pipeline::classifier;
    let _: fn(&Pipeline<'a>) -> Option<Decision<'a>> = Pipeline::decision;
    let _: fn(&Pipeline<'a>) -> &'a [f32] = Pipeline::input_means;
    let _: fn(&Pipeline<'a>) -> &'a [u8] = Pipeline::notes;
    let _: fn(&Pipeline<'a>) -> usize = Pipeline::classes;
    let _: fn(&Pipeline<'a>) -> usize = Pipeline::features;
    let _: fn(&Pipeline<'a>) -> usize = Pipeline::scratch_len;
    let _: fn(&Pipeline<'a>, Kernel, &[f32], &mut [f32], &mut [f32]) -> Result<()> =
        Pipeline::transform;
    let _: fn(&Pipeline<'a>, Kernel, &[f32], &mut [f32], &mut [f32]) -> Result<Prediction> =
        Pipeline::predict;
}

fn prediction(value: Prediction) {
    implements!(Prediction: Clone + Copy + Debug + PartialEq + Auto);
    let Prediction { class, log_odds, .. } = value;
    let _: usize = class;
    let _: f32 = log_odds;
}

fn representation<'a>(value: Representation<'a>) {
    implements!(Representation<'a>: Clone + Copy + Debug + Auto);
    match value {
        Representation::Rbm(_) | Representation::Nmf(_) => {}
        _ => {}
    }
    let _: fn(Rbm<'a>) -> Representation<'a> = Representation::Rbm;
    let _: fn(Nmf<'a>) -> Representation<'a> = Representation::Nmf;
    let _: fn(Representation<'static>) -> Representation<'a> = |longer| longer;
}
