// Generated from the released commit d116c99, and frozen. Never edit it: see lib.rs.

use std::fmt::Debug;

use nrbm::map::{Map, Settings};
use nrbm::{Dataset, Model, Result, Runtime};

use crate::Auto;

const _: usize = nrbm::map::MAX_CLASSES;

fn map(value: Map) {
    implements!(Map: Clone + Debug + Auto);
    let Map { rows, points, .. } = value;
    let _: Vec<u32> = rows;
    let _: Vec<[f64; 2]> = points;
    let _: fn(&Map, &Dataset) -> Result<String> = Map::chart;
}

fn settings(value: Settings) {
    implements!(Settings: Clone + Copy + Debug + Default + Auto);
    let Settings { rows, perplexity, steps, seed, .. } = value;
    let _: usize = rows;
    let _: f32 = perplexity;
    let _: usize = steps;
    let _: u64 = seed;
}

fn functions() {
    let _: fn(&Model, &Dataset, Settings, &Runtime) -> Result<Map> = nrbm::map::map;
}
