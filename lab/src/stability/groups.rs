//! The groups of columns that hidden units, or factors, tie together.
//!
//! Units do not line up between bootstraps, so groups are matched by their members.

use nrbm_core::Rows;
use serde::{Deserialize, Serialize};

use super::columns::Columns;
use crate::fit::basis::Basis;
use crate::fit::net::MEMBER_SHARE;
use crate::metrics::moments::Moments;
use crate::metrics::overlap;

/// Two groups are alike when they share this much of the columns in either.
const ALIKE: f64 = 0.5;

/// A group, by its columns' numbers.
#[derive(Serialize, Deserialize)]
pub(super) struct Cluster {
    /// Heaviest first.
    pub(super) columns: Vec<u32>,
    rising: Vec<u32>,
    /// The signed change in log-odds for one standard deviation of its features.
    pub(super) effect: f64,
}

impl Cluster {
    /// From its inputs, heaviest first. The ramps of a single number are no group.
    fn new(inputs: impl Iterator<Item = usize>, all: &Columns, effect: f64) -> Option<Self> {
        let mut seen = vec![false; all.all.len()];
        let mut columns: Vec<u32> = inputs.map(|input| all.of_input[input]).collect();
        columns.retain(|&column| !std::mem::replace(&mut seen[column as usize], true));
        let rising = (0..).zip(seen).filter_map(|(column, seen)| seen.then_some(column)).collect();
        (columns.len() > 1).then_some(Self { columns, rising, effect })
    }

    pub(super) fn is_like(&self, other: &Self) -> bool {
        let shared = overlap(&self.rising, &other.rising);
        shared as f64 >= ALIKE * (self.rising.len() + other.rising.len() - shared) as f64
    }
}

/// The groups that these weights on the `features` use, strongest first, with like ones merged.
/// Those of a net's parts that it has no use for follow, with no effect.
pub(super) fn clusters(
    basis: &Basis,
    columns: &Columns,
    weights: &[f32],
    features: &Rows<'_>,
) -> Vec<Cluster> {
    let inputs = columns.of_input.len();
    let spreads = std::cell::LazyCell::new(|| Moments::of(features).spreads);
    let effect = |feature: usize| f64::from(weights[feature]) * spreads[feature];
    let mut found: Vec<Cluster> = match (basis, basis.representation()) {
        (Basis::Net(design), _) => {
            let of_part = |(part, feature): (&Vec<(u32, f32)>, usize)| {
                Cluster::new(part.iter().map(|member| member.0 as usize), columns, effect(feature))
            };
            design.parts.iter().zip(inputs..).filter_map(of_part).collect()
        }
        (_, Some(representation)) => {
            let of_feature = |feature: usize| {
                let own: Vec<f32> =
                    (0..inputs).map(|at| representation.weight(at, feature)).collect();
                let least = MEMBER_SHARE * own.iter().copied().fold(0.0, f32::max);
                let mut members: Vec<usize> = (0..inputs).filter(|&at| own[at] > least).collect();
                members.sort_by(|&a, &b| own[b].total_cmp(&own[a]));
                Cluster::new(members.into_iter(), columns, effect(feature))
            };
            let used = (0..weights.len()).filter(|&feature| weights[feature] != 0.0);
            used.filter_map(of_feature).collect()
        }
        _ => Vec::new(),
    };
    let strongest_first = |a: &Cluster, b: &Cluster| b.effect.abs().total_cmp(&a.effect.abs());
    found.sort_by(strongest_first);
    let mut merged: Vec<Cluster> = Vec::new();
    for cluster in found {
        match merged.iter_mut().find(|kept| kept.is_like(&cluster)) {
            Some(kept) => kept.effect += cluster.effect,
            None => merged.push(cluster),
        }
    }
    merged.sort_by(strongest_first);
    merged
}
