// Generated from the released commit d116c99, and frozen. Never edit it: see lib.rs.

use std::collections::BTreeMap;
use std::fmt::{Debug, Display};
use std::str::FromStr;

use nrbm::evaluation::{Cohort, Design, ModelResult};
use nrbm::stability::{
    BySize, Direction, Factor, Group, ModelStability, Options, Stability, Weights,
};
use nrbm::{Dataset, Error, Model, ModelKind, Observer, Recipe, Result, Runtime, Validation};
use serde::Serialize;

use crate::Auto;

fn by_size(value: BySize) -> BTreeMap<usize, Option<f64>> {
    value
}

fn direction(value: Direction) {
    implements!(Direction: Clone + Copy + Debug + Eq + PartialEq + Serialize + Auto);
    match value {
        Direction::Higher | Direction::Lower => {}
    }
}

fn factor(value: Factor) {
    implements!(Factor: Clone + Debug + Serialize + Auto);
    let Factor {
        name,
        column,
        direction,
        weight,
        slope,
        frequency,
        shuffled_frequency,
        p_value,
        stands_out,
        ..
    } = value;
    let _: String = name;
    let _: String = column;
    let _: Direction = direction;
    let _: f32 = weight;
    let _: f32 = slope;
    let _: f64 = frequency;
    let _: f64 = shuffled_frequency;
    let _: f64 = p_value;
    let _: bool = stands_out;
}

fn group(value: Group) {
    implements!(Group: Clone + Debug + Serialize + Auto);
    let Group { members, direction, strength, frequency, standing_out, .. } = value;
    let _: Vec<String> = members;
    let _: Direction = direction;
    let _: f32 = strength;
    let _: f64 = frequency;
    let _: Vec<String> = standing_out;
}

fn model_stability(value: ModelStability) {
    implements!(ModelStability: Debug + Serialize + Auto);
    let ModelStability {
        measures,
        consistency,
        jaccard,
        nogueira,
        shuffled_consistency,
        shuffled_jaccard,
        shuffled_nogueira,
        selected,
        shuffled_selected,
        factors,
        groups,
        model,
        ..
    } = value;
    let _: ModelResult = measures;
    let _: BySize = consistency;
    let _: BySize = jaccard;
    let _: BySize = nogueira;
    let _: BySize = shuffled_consistency;
    let _: BySize = shuffled_jaccard;
    let _: BySize = shuffled_nogueira;
    let _: BySize = selected;
    let _: BySize = shuffled_selected;
    let _: Vec<Factor> = factors;
    let _: Vec<Group> = groups;
    let _: Model = model;
    let _: fn(&ModelStability) -> usize = ModelStability::standing_out;
}

fn options(value: Options) {
    implements!(Options: Clone + Debug + Default + Auto);
    let Options { models, bootstraps, shuffles, top, weights, .. } = value;
    let _: Vec<ModelKind> = models;
    let _: usize = bootstraps;
    let _: usize = shuffles;
    let _: Vec<usize> = top;
    let _: Weights = weights;
    let _: fn(&Options) -> Result<()> = Options::check;
}

const _: [ModelKind; 4] = nrbm::stability::PIPELINES;

fn stability(value: Stability) {
    implements!(Stability: Debug + Display + Serialize + Auto);
    let Stability {
        models,
        cohort,
        design,
        seed,
        bootstraps,
        shuffles,
        inputs,
        top,
        weights,
        warnings,
        command,
        settings,
        version,
        ..
    } = value;
    let _: Vec<ModelStability> = models;
    let _: Cohort = cohort;
    let _: Design = design;
    let _: u64 = seed;
    let _: usize = bootstraps;
    let _: usize = shuffles;
    let _: usize = inputs;
    let _: usize = top;
    let _: Weights = weights;
    let _: Vec<String> = warnings;
    let _: Option<String> = command;
    let _: serde_json::Map<String, serde_json::Value> = settings;
    let _: &'static str = version;
    let _: fn(&Stability, &mut dyn std::io::Write) -> Result<()> = Stability::write_csv;
}

fn weights(value: Weights) {
    implements! {
        Weights: Clone + Copy + Debug + Default + Eq + FromStr<Err = Error> + PartialEq + Serialize
            + Auto
    }
    match value {
        Weights::Paper | Weights::Slope => {}
        _ => {}
    }
}

fn functions() {
    let _: fn(
        &Dataset,
        &Recipe,
        &Options,
        Option<Validation<'_>>,
        &Runtime,
        &dyn Observer,
    ) -> Result<Stability> = nrbm::stability::stability;
}
