// Generated from the released commit d116c99, and frozen. Never edit it: see lib.rs.

use std::fmt::Debug;

use nrbm::dimension::{Estimate, Pruned, Trial};
use nrbm::parts::{Fitness, Usage};
use nrbm::{Dataset, Model, Observer, Recipe, Result, Runtime};
use serde::Serialize;

use crate::Auto;

fn estimate(value: Estimate) {
    implements!(Estimate: Clone + Copy + Debug + Eq + PartialEq + Serialize + Auto);
    let Estimate { dimension, levelled_off, .. } = value;
    let _: usize = dimension;
    let _: bool = levelled_off;
}

fn pruned(value: Pruned) {
    implements!(Pruned: Debug + Auto);
    let Pruned { model, kept, mean_change, largest_change, .. } = value;
    let _: Model = model;
    let _: Vec<usize> = kept;
    let _: f64 = mean_change;
    let _: f64 = largest_change;
}

fn trial(value: Trial) {
    implements!(Trial: Clone + Copy + Debug + Serialize + Auto);
    let Trial { model, alpha, usage, distinct, fitness, .. } = value;
    let _: &'static str = model;
    let _: Option<f64> = alpha;
    let _: Usage = usage;
    let _: usize = distinct;
    let _: Fitness = fitness;
}

fn functions() {
    let _: fn(&[Trial]) -> Result<String> = nrbm::dimension::alpha_chart;
    let _: fn(&[Trial]) -> Option<Estimate> = nrbm::dimension::estimate;
    let _: fn(&Model, &Dataset, &[u32], &Runtime) -> Result<Pruned> = nrbm::dimension::prune;
    let _: fn(&Dataset, &[Recipe], &Runtime, &dyn Observer) -> Result<Vec<Trial>> =
        nrbm::dimension::trials;
    let _: fn(&[Trial]) -> Result<String> = nrbm::dimension::usage_chart;
}
