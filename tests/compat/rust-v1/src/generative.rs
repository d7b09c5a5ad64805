// Generated from the released commit d116c99, and frozen. Never edit it: see lib.rs.

use std::fmt::Debug;

use nrbm::generative::{Annealing, Partition, Sampling, Scores};
use nrbm::{Dataset, Flagged, Model, Observer, Result, Runtime};
use serde::Serialize;

use crate::Auto;

fn annealing(value: Annealing) {
    implements!(Annealing: Clone + Copy + Debug + Default + Auto);
    let Annealing { chains, steps, seed, .. } = value;
    let _: usize = chains;
    let _: usize = steps;
    let _: u64 = seed;
}

fn partition(value: Partition) {
    implements!(Partition: Clone + Copy + Debug + Serialize + Auto);
    let Partition { log_partition, standard_error, effective_chains, .. } = value;
    let _: f64 = log_partition;
    let _: Option<f64> = standard_error;
    let _: Option<f64> = effective_chains;
}

fn sampling(value: Sampling) {
    implements!(Sampling: Clone + Copy + Debug + Default + Auto);
    let Sampling { rows, steps, probabilities, seed, .. } = value;
    let _: usize = rows;
    let _: usize = steps;
    let _: bool = probabilities;
    let _: u64 = seed;
}

fn scores(value: Scores) {
    implements!(Scores: Clone + Debug + Default + Auto);
    let Scores { pseudo_log_likelihoods, free_energies, rounded, flagged, .. } = value;
    let _: Vec<f64> = pseudo_log_likelihoods;
    let _: Vec<f64> = free_energies;
    let _: usize = rounded;
    let _: Vec<Flagged> = flagged;
}

fn functions() {
    let _: fn(&Model, Annealing, &Runtime, &dyn Observer) -> Result<Partition> =
        nrbm::generative::anneal;
    let _: fn(&Model) -> Result<Option<Partition>> = nrbm::generative::enumerate;
    let _: fn(&Model, Sampling, &Runtime, &dyn Observer) -> Result<Vec<f32>> =
        nrbm::generative::sample;
    let _: fn(&Model, &Dataset, &[u32], &Runtime, &dyn Observer) -> Result<Scores> =
        nrbm::generative::score;
}
