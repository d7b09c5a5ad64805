// Generated from the released commit d116c99, and frozen. Never edit it: see lib.rs.

use std::fmt::{Debug, Display};
use std::str::FromStr;

use nrbm::{
    ClassWeights, Dataset, Encoding, Error, Fit, Model, ModelKind, Numbers, Objective, Observer,
    Preset, Progress, Recipe, Result, Runtime, StopWords, Threshold,
};
use nrbm_core::class_rbm::Optimiser;
use nrbm_core::encode::Scaling;

use crate::Auto;

fn class_weights(value: ClassWeights) {
    implements!(ClassWeights: Clone + Debug + Default + PartialEq + Auto);
    match value {
        ClassWeights::Equal | ClassWeights::Balanced | ClassWeights::Named(_) => {}
        _ => {}
    }
    let _: fn(Vec<(String, f32)>) -> ClassWeights = ClassWeights::Named;
}

fn encoding(value: Encoding) {
    implements!(Encoding: Clone + Debug + Default + Auto);
    let Encoding { numbers, knots, min_count, code_prefix, scaling, words, stop_words, .. } = value;
    let _: Option<Numbers> = numbers;
    let _: Option<usize> = knots;
    let _: Option<usize> = min_count;
    let _: Option<usize> = code_prefix;
    let _: Option<Scaling> = scaling;
    let _: Option<usize> = words;
    let _: Option<StopWords> = stop_words;
}

fn fit(value: Fit) {
    implements!(Fit: Debug + Auto);
    let Fit { model, interrupted, measure, warnings, .. } = value;
    let _: Model = model;
    let _: bool = interrupted;
    let _: Option<(&'static str, f64)> = measure;
    let _: Vec<String> = warnings;
    let _: fn(Fit) -> Result<Model> = Fit::finished;
}

fn model_kind(value: ModelKind) {
    implements! {
        ModelKind: Clone + Copy + Debug + Default + Display + Eq + FromStr<Err = Error> + PartialEq
            + Auto
    }
    match value {
        ModelKind::Nrbm
        | ModelKind::Rbm
        | ModelKind::Nmf
        | ModelKind::ClassRbm
        | ModelKind::Lasso
        | ModelKind::NrbmLasso
        | ModelKind::RbmLasso
        | ModelKind::NmfLasso
        | ModelKind::Knn
        | ModelKind::NrbmKnn
        | ModelKind::RbmKnn
        | ModelKind::NmfKnn => {}
        _ => {}
    }
    let _: &'static [ModelKind] = ModelKind::ALL;
    let _: fn(ModelKind) -> &'static str = ModelKind::name;
    let _: fn(ModelKind) -> bool = ModelKind::is_classifier;
    let _: &'static [ModelKind] = ModelKind::NEAREST_NEIGHBOURS;
}

fn numbers(value: Numbers) {
    implements!(Numbers: Clone + Copy + Debug + Eq + PartialEq + Auto);
    match value {
        Numbers::Ramps | Numbers::Bins | Numbers::Scaled => {}
        _ => {}
    }
}

fn objective(value: Objective) {
    implements!(Objective: Clone + Copy + Debug + Eq + PartialEq + Auto);
    match value {
        Objective::Discriminative | Objective::Generative | Objective::Hybrid => {}
        _ => {}
    }
}

struct OwnObserver;

impl Observer for OwnObserver {
    fn progress(&self, _: Progress) {
        unimplemented!()
    }
    fn should_stop(&self) -> bool {
        unimplemented!()
    }
    fn wants_checkpoint(&self, _: usize) -> bool {
        unimplemented!()
    }
    fn checkpoint(&self, _: &Model) -> Result<()> {
        unimplemented!()
    }
}

struct LeastObserver;

impl Observer for LeastObserver {}

fn observer<T: Observer>(value: &T) {
    implements!(T: Sync);
    let _: &dyn Observer = value;
    implements!((): Observer);
    let _: fn(&T, Progress) = T::progress;
    let _: fn(&T) -> bool = T::should_stop;
    let _: fn(&T, usize) -> bool = T::wants_checkpoint;
    let _: fn(&T, &Model) -> Result<()> = T::checkpoint;
}

fn preset(value: Preset) {
    implements!(Preset: Clone + Copy + Debug + Default + Eq + PartialEq + Auto);
    match value {
        Preset::Auto | Preset::Paper => {}
        _ => {}
    }
}

fn progress(value: Progress) {
    implements!(Progress: Clone + Copy + Debug + Auto);
    let Progress { unit, done, total, measure, .. } = value;
    let _: &'static str = unit;
    let _: usize = done;
    let _: usize = total;
    let _: Option<(&'static str, f64)> = measure;
}

fn recipe(value: Recipe) {
    implements!(Recipe: Clone + Debug + Default + Auto);
    let Recipe {
        kind,
        preset,
        seed,
        hidden,
        epochs,
        batch,
        rate,
        alpha,
        beta,
        ridge,
        momentum,
        decay,
        centred,
        gibbs_steps,
        persistent,
        project,
        sample_visible,
        hidden_bias,
        objective,
        generative_weight,
        sparsity,
        sparsity_target,
        optimiser,
        l1,
        dropout,
        members,
        class_weights,
        neighbours,
        threshold,
        encoding,
        ..
    } = value;
    let _: ModelKind = kind;
    let _: Preset = preset;
    let _: Option<u64> = seed;
    let _: Option<usize> = hidden;
    let _: Option<usize> = epochs;
    let _: Option<usize> = batch;
    let _: Option<f32> = rate;
    let _: Option<f32> = alpha;
    let _: Option<f32> = beta;
    let _: Option<f32> = ridge;
    let _: Option<f32> = momentum;
    let _: Option<f32> = decay;
    let _: Option<bool> = centred;
    let _: Option<usize> = gibbs_steps;
    let _: Option<bool> = persistent;
    let _: Option<bool> = project;
    let _: Option<bool> = sample_visible;
    let _: Option<f32> = hidden_bias;
    let _: Option<Objective> = objective;
    let _: Option<f32> = generative_weight;
    let _: Option<f32> = sparsity;
    let _: Option<f32> = sparsity_target;
    let _: Option<Optimiser> = optimiser;
    let _: Option<f32> = l1;
    let _: Option<f32> = dropout;
    let _: Option<usize> = members;
    let _: ClassWeights = class_weights;
    let _: Option<usize> = neighbours;
    let _: Option<Threshold> = threshold;
    let _: Encoding = encoding;
    let _: fn(ModelKind) -> Recipe = Recipe::new;
    let _: fn(&Recipe) -> Result<()> = Recipe::check;
    let _: fn(&Recipe) -> Vec<&'static str> = Recipe::unused_settings;
}

fn stop_words() {
    implements!(StopWords: Clone + Debug + Eq + PartialEq + Auto);
    let _: fn() -> StopWords = StopWords::english;
    let _: fn() -> StopWords = StopWords::none;
    let _: fn(&str) -> StopWords = StopWords::from_text;
}

fn threshold(value: Threshold) {
    implements!(Threshold: Clone + Copy + Debug + PartialEq + Auto);
    match value {
        Threshold::BestKappa | Threshold::Sensitivity(_) | Threshold::Fixed(_) => {}
        _ => {}
    }
    let _: fn(f64) -> Threshold = Threshold::Sensitivity;
    let _: fn(f32) -> Threshold = Threshold::Fixed;
}

fn functions() {
    let _: fn(&Dataset, &[u32], &Recipe, &Runtime, &dyn Observer) -> Result<Fit> = nrbm::fit;
    let _: fn(&Model, &Dataset, &[u32], &Recipe, &Runtime, &dyn Observer) -> Result<Fit> =
        nrbm::resume;
}
