//! The mixture's tables in plain C, with only the lanes that are used.

use nrbm_core::{LEAST_SHARE, Pipeline};
use serde::Serialize;

use super::layout::{FLOAT, strip, whole_strips};
use crate::model::inputs::columns;

#[derive(Serialize)]
pub(super) struct PlainMixture {
    components: usize,
    /// `None` if no row is unfamiliar. The lane of all patients is then left out.
    threshold: Option<f32>,
    least_share: f32,
    strip: usize,
    bias: Vec<f32>,
    table: Vec<Vec<f32>>,
    /// Each column's weight, the end of its inputs, and 1 if a blank in it is averaged over.
    rules: Vec<(f32, usize, usize)>,
    /// The runs of inputs that are no evidence for the components' shares.
    directed: Vec<[usize; 2]>,
}

impl PlainMixture {
    pub(super) fn of(pipeline: &Pipeline<'_>) -> Option<Self> {
        let mixture = pipeline.mixture()?;
        let threshold = Some(mixture.threshold()).filter(|&value| value != f32::NEG_INFINITY);
        let lanes = mixture.components() + usize::from(threshold.is_some());
        let rules = columns(pipeline.encoder()).enumerate().filter_map(|(index, column)| {
            let rule = mixture.rule(index)?;
            Some((rule.weight, column.inputs().end, rule.is_averaged.into()))
        });
        let directed = columns(pipeline.encoder())
            .filter(|column| mixture.keeps_directions() && column.meaning().direction().is_some())
            .map(|column| [column.inputs().start, column.inputs().end]);
        Some(Self {
            directed: directed.collect(),
            components: mixture.components(),
            threshold: threshold.map(|threshold| threshold.min(f32::MAX)),
            least_share: LEAST_SHARE,
            strip: strip(lanes),
            bias: mixture.bias()[..whole_strips(lanes)].to_vec(),
            table: mixture.table().iter().map(|row| row[..whole_strips(lanes)].to_vec()).collect(),
            rules: rules.collect(),
        })
    }

    pub(super) fn lanes(&self) -> usize {
        self.bias.len()
    }

    /// With so many lanes.
    pub(super) fn bytes(&self, lanes: usize, index_bytes: usize) -> usize {
        FLOAT * whole_strips(lanes) * (self.table.len() + 1)
            + (FLOAT + 2 * index_bytes) * self.rules.len()
            + 2 * index_bytes * self.directed.len()
    }
}
