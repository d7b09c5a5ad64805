//! Agreement between sets of chosen features. Sets may differ in size, and their order is ignored.

use super::{mean, ratio};

/// Kuncheva's consistency index, as the mean correlation between pairs of sets, which equals her
/// formula when the sizes are equal: 1 for identical sets and 0 for chance.
///
/// A pair in which a set is empty, or holds all `features`, counts as chance. The index is undefined
/// if every pair is such, or if the sets name more than `features` features.
pub fn consistency(sets: &[Vec<u32>], features: usize) -> Option<f64> {
    let sets = distinct(sets);
    times_chosen(&sets, features)?;
    let all = features as f64;
    mean_over_pairs(&sets, |shared, first, second| {
        let spread = (first * (all - first) * second * (all - second)).sqrt();
        ratio(shared * all - first * second, spread)
    })
}

/// The mean Jaccard index: the features that two sets share, over those in either. A pair of empty
/// sets counts as 0, and the index is undefined if every set is empty.
pub fn jaccard(sets: &[Vec<u32>]) -> Option<f64> {
    mean_over_pairs(&distinct(sets), |shared, first, second| ratio(shared, first + second - shared))
}

/// Nogueira's index: 1 less the variance of each feature's selection over that expected by chance.
/// It equals [`consistency`] when the sizes are equal.
pub fn nogueira(sets: &[Vec<u32>], features: usize) -> Option<f64> {
    let times = times_chosen(&distinct(sets), features)?;
    let runs = sets.len() as f64;
    let observed = ratio(times.iter().map(|n| n * (runs - n)).sum(), runs * (runs - 1.0))?;
    let size = times.iter().sum::<f64>() / runs;
    Some(1.0 - ratio(observed, size * (1.0 - ratio(size, features as f64)?))?)
}

/// Each set in rising order, with no repeats.
fn distinct(sets: &[Vec<u32>]) -> Vec<Vec<u32>> {
    let mut sets = sets.to_vec();
    for set in &mut sets {
        set.sort_unstable();
        set.dedup();
    }
    sets
}

/// How many sets hold each feature that any holds, unless those outnumber `features`.
fn times_chosen(sets: &[Vec<u32>], features: usize) -> Option<Vec<f64>> {
    let mut all = sets.concat();
    all.sort_unstable();
    let times: Vec<f64> = all.chunk_by(|a, b| a == b).map(|run| run.len() as f64).collect();
    (times.len() <= features).then_some(times)
}

/// How many members two rising sets have in common.
pub(crate) fn overlap(first: &[u32], second: &[u32]) -> usize {
    let (mut a, mut b, mut shared) = (0, 0, 0);
    while let (Some(x), Some(y)) = (first.get(a), second.get(b)) {
        (a, b, shared) =
            (a + usize::from(x <= y), b + usize::from(y <= x), shared + usize::from(x == y));
    }
    shared
}

/// Undefined pairs count as 0: leaving them out would reward a method for choosing nothing.
fn mean_over_pairs(sets: &[Vec<u32>], index: impl Fn(f64, f64, f64) -> Option<f64>) -> Option<f64> {
    let mut pairs = Vec::new();
    for (place, first) in sets.iter().enumerate() {
        for second in &sets[..place] {
            let shared = overlap(first, second);
            pairs.push(index(shared as f64, first.len() as f64, second.len() as f64));
        }
    }
    pairs.iter().any(Option::is_some).then(|| mean(pairs.iter().map(|x| x.unwrap_or(0.0))))?
}
