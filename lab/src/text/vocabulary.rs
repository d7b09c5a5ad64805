//! Choosing the words that become inputs.

use std::collections::HashMap;

use super::{Cutting, StopWords};
use crate::base::Support;

/// The `most` words that occur in the most documents, commonest first, with ties in code-point order.
/// Each document comes with its patient, and a word needs at `least` so many of those.
pub(crate) fn vocabulary(
    documents: impl IntoIterator<Item = (impl AsRef<str>, u32)>,
    (most, least): (usize, usize),
    stop: &StopWords,
    cutting: Cutting,
) -> Vec<String> {
    let mut counts: HashMap<String, (usize, Support)> = HashMap::new();
    for (document, patient) in documents {
        let mut found = cutting.words(document.as_ref());
        found.sort_unstable();
        found.dedup();
        for word in found {
            let (documents, patients) = counts.entry(word).or_default();
            *documents += 1;
            patients.add(patient);
        }
    }
    let mut ranked: Vec<_> = counts
        .into_iter()
        .filter(|(word, (_, patients))| patients.count() >= least && !stop.contains(word, cutting))
        .collect();
    ranked.sort_unstable_by(|a, b| b.1.0.cmp(&a.1.0).then_with(|| a.0.cmp(&b.0)));
    ranked.into_iter().take(most).map(|(word, _)| word).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    const NOTES: [&str; 3] =
        ["The rash, rash, rash and the fever", "The fever and a cough", "Back pain"];

    fn vocabulary(notes: [&str; 3], most: usize, stop: &StopWords) -> Vec<String> {
        super::vocabulary(
            notes.into_iter().zip(0..),
            (most, 1),
            stop,
            Cutting::choose(notes.into_iter(), true),
        )
    }

    #[test]
    fn a_stop_word_is_one_when_denied_or_spaced() {
        let stop = StopWords::from_text("not a 我们");
        let chosen = vocabulary(["not a rash", "我们 发热", "我 发热"], 9, &stop);
        assert_eq!(chosen, ["发热", "no:rash", "我"]);
    }

    #[test]
    fn words_rank_by_documents_then_spelling() {
        let chosen = vocabulary(NOTES, 3, &StopWords::english());
        assert_eq!(chosen, ["fever", "back", "cough"]);
    }

    #[test]
    fn stop_words_can_be_replaced() {
        assert_eq!(vocabulary(NOTES, 3, &StopWords::none()), ["and", "fever", "the"]);
        assert_eq!(vocabulary(NOTES, 1, &StopWords::from_text("AND\r\nFever")), ["the"]);
    }
}
