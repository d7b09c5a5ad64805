// Generated from the released commit d116c99, and frozen. Never edit it: see lib.rs.

use std::fmt::Debug;
use std::path::Path;

use nrbm::read::ReadOptions;
use nrbm::{Dataset, Explanations, Flagged, ModelKind, Predictions, Result, Runtime};
use nrbm_core::encode::Flags;
use nrbm_core::{Explanation, Pipeline};

use crate::Auto;

fn explanations(value: Explanations) {
    implements!(Explanations: Clone + Debug + Default + Auto);
    let Explanations { totals, contributions, flagged, .. } = value;
    let _: Vec<Explanation> = totals;
    let _: Vec<f32> = contributions;
    let _: Vec<Flagged> = flagged;
}

fn flagged(value: Flagged) {
    implements!(Flagged: Clone + Copy + Debug + Eq + PartialEq + Auto);
    let Flagged { row, column, flags, .. } = value;
    let _: usize = row;
    let _: usize = column;
    let _: Flags = flags;
}

fn model() {
    implements!(nrbm::Model: Debug + Auto);
    let _: fn(&nrbm::Model, &Dataset, &[u32], &Runtime) -> Result<Predictions> =
        nrbm::Model::predict;
    let _: fn(&nrbm::Model, &Dataset, &[u32], &Runtime) -> Result<Explanations> =
        nrbm::Model::explain;
    let _: fn(&nrbm::Model, &Dataset, &[u32], &Runtime) -> Result<Vec<f32>> =
        nrbm::Model::transform;
    let _: fn(&nrbm::Model) -> Vec<String> = nrbm::Model::column_names;
    let _: fn(&nrbm::Model) -> Vec<String> = nrbm::Model::input_names;
    let _: fn(&Path) -> Result<nrbm::Model> = nrbm::Model::load;
    let _: fn(&Path) -> bool = nrbm::Model::is_model_file;
    let _: fn(&[u8]) -> Result<nrbm::Model> = nrbm::Model::from_bytes;
    let _: fn(&Pipeline<'_>) -> Result<nrbm::Model> = nrbm::Model::from_pipeline;
    let _: fn(&nrbm::Model, &Path) -> Result<()> = nrbm::Model::save;
    let _: fn(&nrbm::Model) -> &[u8] = nrbm::Model::bytes;
    let _: fn(&nrbm::Model) -> &nrbm_core::Model<'_> = nrbm::Model::file;
    let _: fn(&nrbm::Model) -> &Pipeline<'_> = nrbm::Model::pipeline;
    let _: fn(&nrbm::Model) -> ModelKind = nrbm::Model::kind;
    let _: fn(&nrbm::Model) -> &serde_json::Map<String, serde_json::Value> = nrbm::Model::settings;
    let _: fn(&nrbm::Model) -> Option<usize> = nrbm::Model::training_rows;
    let _: fn(&nrbm::Model) -> Option<&str> = nrbm::Model::label;
    let _: fn(&nrbm::Model, &ReadOptions) -> ReadOptions = nrbm::Model::read_options;
}

fn model_transform_blocks(
    this: &nrbm::Model,
    data: &Dataset,
    rows: &[u32],
    runtime: &Runtime,
    receive: impl FnMut(&[f32]) -> Result<()>,
) -> Result<Vec<Flagged>> {
    nrbm::Model::transform_blocks(this, data, rows, runtime, receive)
}

fn predictions(value: Predictions) {
    implements!(Predictions: Clone + Debug + Default + Auto);
    let Predictions { classes, probabilities, log_odds, flagged, .. } = value;
    let _: Vec<u32> = classes;
    let _: Vec<f32> = probabilities;
    let _: Vec<f32> = log_odds;
    let _: Vec<Flagged> = flagged;
}
