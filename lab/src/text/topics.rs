//! Scoring topics by their lists of top words: coherence and diversity.

use std::collections::{HashMap, HashSet};

/// Each topic's normalised pointwise mutual information, averaged over its pairs of words.
///
/// `topics` list word columns, and each document lists the columns present in it. A pair scores 1 if
/// its words only occur together, 0 if they are independent (or both in every document), and -1 if
/// they never meet. A topic of fewer than two words has no score, nor has any without documents.
pub(crate) fn coherence(
    topics: &[Vec<u32>],
    documents: impl IntoIterator<Item = impl AsRef<[u32]>>,
) -> Vec<Option<f64>> {
    // For each top word, one bit for each document that has it.
    let mut presence: HashMap<u32, Vec<u64>> =
        topics.iter().flatten().map(|&word| (word, Vec::new())).collect();
    let mut total = 0;
    for document in documents {
        for word in document.as_ref() {
            if let Some(bits) = presence.get_mut(word) {
                bits.resize(total / 64 + 1, 0);
                bits[total / 64] |= 1 << (total % 64);
            }
        }
        total += 1;
    }
    let share = |a: &u32, b: &u32| {
        let words = presence[a].iter().zip(&presence[b]);
        words.map(|(a, b)| u64::from((a & b).count_ones())).sum::<u64>() as f64 / total as f64
    };
    let score = |topic: &Vec<u32>| {
        let pairs =
            (0..topic.len()).flat_map(|at| topic[..at].iter().map(move |b| (&topic[at], b)));
        let scores: Vec<f64> =
            pairs.map(|(a, b)| npmi(share(a, a), share(b, b), share(a, b))).collect();
        (total > 0 && !scores.is_empty()).then(|| scores.iter().sum::<f64>() / scores.len() as f64)
    };
    topics.iter().map(score).collect()
}

fn npmi(a: f64, b: f64, both: f64) -> f64 {
    match both {
        0.0 => -1.0,
        1.0 => 0.0,
        _ => libm::log(both / (a * b)) / -libm::log(both),
    }
}

/// The share of distinct words among all the words that `topics` list, if they list any.
pub(crate) fn diversity(topics: &[Vec<u32>]) -> Option<f64> {
    let listed = topics.iter().flatten();
    let distinct = listed.clone().collect::<HashSet<_>>().len();
    (distinct > 0).then(|| distinct as f64 / listed.count() as f64)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn coherence_matches_worked_values() {
        let documents = [vec![0, 1, 2, 4], vec![0, 1, 4], vec![2, 3, 4], vec![3]];
        let topics =
            [vec![0, 1], vec![0, 2], vec![0, 3], vec![0, 1, 2], vec![0, 4], vec![0, 9], vec![0]];
        let scores = coherence(&topics, documents.iter().cycle().take(200));
        let expected = [1.0, 0.0, -1.0, 1.0 / 3.0, (4.0f64 / 3.0).log2(), -1.0];
        for (score, expected) in scores.iter().zip(expected) {
            assert!((score.unwrap() - expected).abs() < 1e-12, "{scores:?}");
        }
        assert_eq!(scores[6], None);
    }

    #[test]
    fn diversity_counts_repeats_once() {
        assert_eq!(diversity(&[vec![0, 1], vec![1, 2]]), Some(0.75));
        assert_eq!(diversity(&[]), None);
    }
}
