//! The groups of inputs that hidden units, or factors, tie together.
//!
//! Units do not line up between bootstraps, so groups are matched by their members.

use super::weights::Loadings;

/// An input belongs to a unit's group if it has this share of the unit's largest weight.
const MEMBER_SHARE: f32 = 0.5;
const MOST_MEMBERS: usize = 12;
/// Two groups are alike when they share this much of the inputs in either.
const ALIKE: f64 = 0.5;

/// A group, by its inputs' numbers.
pub(super) struct Cluster {
    pub(super) inputs: Vec<usize>,
    /// The signed change in log-odds for one standard deviation of its features.
    pub(super) effect: f64,
}

impl Cluster {
    pub(super) fn is_like(&self, other: &Self) -> bool {
        let shared = self.inputs.iter().filter(|input| other.inputs.contains(input)).count();
        shared as f64 >= ALIKE * (self.inputs.len() + other.inputs.len() - shared) as f64
    }
}

/// The groups of two or more inputs that a lasso uses, strongest first, with like ones merged.
/// `spreads` is each feature's standard deviation.
pub(super) fn clusters(loadings: &Loadings, lasso: &[f32], spreads: &[f64]) -> Vec<Cluster> {
    let of_feature = |feature: usize| {
        let weight = |input: &usize| loadings.weights[input * loadings.features + feature];
        let all = 0..loadings.weights.len() / loadings.features;
        let least = MEMBER_SHARE * all.clone().map(|input| weight(&input)).fold(0.0, f32::max);
        let mut inputs: Vec<usize> = all.filter(|input| weight(input) > least).collect();
        inputs.sort_by(|a, b| weight(b).total_cmp(&weight(a)));
        inputs.truncate(MOST_MEMBERS);
        Cluster { inputs, effect: f64::from(lasso[feature]) * spreads[feature] }
    };
    let strongest_first = |a: &Cluster, b: &Cluster| b.effect.abs().total_cmp(&a.effect.abs());
    let used = (0..lasso.len()).filter(|&feature| lasso[feature] != 0.0);
    let mut found: Vec<Cluster> = used.map(of_feature).filter(|x| x.inputs.len() > 1).collect();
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
