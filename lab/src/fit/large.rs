//! What the Boltzmann machines need of rows that do not fit in memory.

use std::ops::ControlFlow;

use nrbm_core::encode::Encoder;
use nrbm_core::{Rows, Targets};

use super::Observer;
use crate::base::{Budget, Random, Result};
use crate::model::Source;

/// Learns from one batch, given the targets that its rows index.
pub(crate) type Step<'a> = &'a mut dyn FnMut(Rows<'_>, Targets<'_>) -> Result<ControlFlow<()>>;

/// A file of which a job's rows are a sample.
pub(crate) trait LargeFile {
    fn budget(&self) -> Budget;

    /// The random priority of each row of the sample, and the one below which it has every row.
    fn priorities(&self) -> (&[f32], f32);

    /// Encodes every row. For a classifier, `held_out_below` is given, and rows with a lower
    /// priority, or no label, are left out.
    fn spill(
        &self,
        encoder: &Encoder<'_>,
        source: &Source,
        held_out_below: Option<f32>,
        observer: &dyn Observer,
    ) -> Result<Spill>;
}

/// Encoded rows outside memory.
pub(crate) trait Batches: Sync {
    /// Calls `step` with each batch of one epoch. All but the last are full. Fetching rows can
    /// take long, so the observer can also stop it between steps.
    fn epoch(
        &self,
        random: Random,
        batch: usize,
        observer: &dyn Observer,
        step: Step<'_>,
    ) -> Result<ControlFlow<()>>;
}

/// The rows to train on, and what a trainer must know about them.
pub(crate) struct Spill {
    pub(crate) batches: Box<dyn Batches>,
    pub(crate) budget: Budget,
    pub(crate) rows: usize,
    pub(crate) longest_row: usize,
    pub(crate) means: Vec<f32>,
    /// The rows in each class.
    pub(crate) counts: Vec<usize>,
    /// For each of the encoder's columns, the rows with a value that it did not know.
    pub(crate) unseen: Vec<usize>,
}
