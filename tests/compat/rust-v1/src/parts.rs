// Generated from the released commit d116c99, and frozen. Never edit it: see lib.rs.

use std::fmt::Debug;

use nrbm::parts::{Fitness, Parts, Picture, Topics, Unit, Usage};
use nrbm::{Dataset, ImageShape, Model, Result, Runtime};
use serde::Serialize;

use crate::Auto;

fn fitness(value: Fitness) {
    implements!(Fitness: Clone + Copy + Debug + Serialize + Auto);
    let Fitness { reconstruction_error, variance_unexplained, .. } = value;
    let _: f64 = reconstruction_error;
    let _: Option<f64> = variance_unexplained;
}

fn parts<'a>() {
    implements!(Parts<'a>: Debug + Auto);
    let _: fn(Parts<'static>) -> Parts<'a> = |longer| longer;
    let _: fn(&Parts<'a>, &Dataset, &[u32], &Runtime) -> Result<Vec<f64>> =
        Parts::reconstruction_errors;
    let _: fn(&Parts<'a>, &Dataset, &[u32], &Runtime) -> Result<Fitness> = Parts::fitness;
    let _: fn(&Parts<'a>, usize) -> Option<f64> = Parts::diversity;
    let _: fn(&Parts<'a>, usize, &Dataset, &[u32], &Runtime) -> Result<Topics> = Parts::topics;
    let _: fn(&Parts<'a>, ImageShape, usize) -> Result<Picture> = Parts::tiles;
    let _: fn(&Parts<'a>, ImageShape, &Dataset, &[u32], &Runtime) -> Result<Picture> =
        Parts::decomposition;
    let _: fn(&Parts<'a>) -> Result<String> = Parts::histogram;
    let _: fn(&'a Model) -> Result<Parts<'a>> = Parts::of;
    let _: for<'s> fn(&'s Parts<'a>) -> &'s [Unit] = Parts::units;
    let _: for<'s> fn(&'s Parts<'a>) -> &'s [Unit] = Parts::live;
    let _: for<'s> fn(&'s Parts<'a>, &Unit) -> &'s [f32] = Parts::weights;
    let _: fn(&Parts<'a>, &Unit, usize) -> Vec<(usize, f32)> = Parts::top;
    let _: fn(&Parts<'a>) -> Usage = Parts::usage;
}

fn picture() {
    implements!(Picture: Clone + Debug + Auto);
    let _: fn(&[f32], ImageShape) -> Result<Picture> = Picture::of_rows;
    let _: fn(&Picture, &mut dyn std::io::Write) -> Result<()> = Picture::write_png;
}

fn topics(value: Topics) {
    implements!(Topics: Clone + Debug + Serialize + Auto);
    let Topics { coherence, coherences, .. } = value;
    let _: Option<f64> = coherence;
    let _: Vec<Option<f64>> = coherences;
}

fn unit(value: Unit) {
    implements!(Unit: Clone + Copy + Debug + Serialize + Auto);
    let Unit { index, live, strength, mean_weight, sparseness, .. } = value;
    let _: usize = index;
    let _: bool = live;
    let _: f64 = strength;
    let _: f64 = mean_weight;
    let _: Option<f64> = sparseness;
}

fn usage(value: Usage) {
    implements!(Usage: Clone + Copy + Debug + Serialize + Auto);
    let Usage { hidden, used, used_by_paper_rule, sparseness, .. } = value;
    let _: usize = hidden;
    let _: usize = used;
    let _: f64 = used_by_paper_rule;
    let _: Option<f64> = sparseness;
}

fn functions() {
    let _: fn(&Model, Option<ImageShape>) -> Result<Option<ImageShape>> = nrbm::parts::image_shape;
}
