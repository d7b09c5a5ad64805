//! Choosing the words that become inputs.

use std::collections::HashMap;

use super::{StopWords, words};

/// The `most` words that occur in the most documents, commonest first, with ties in code-point order.
pub fn vocabulary(
    documents: impl IntoIterator<Item = impl AsRef<str>>,
    most: usize,
    stop: &StopWords,
) -> Vec<String> {
    let mut counts: HashMap<String, usize> = HashMap::new();
    for document in documents {
        let mut found = words(document.as_ref());
        found.sort_unstable();
        found.dedup();
        for word in found {
            *counts.entry(word).or_default() += 1;
        }
    }
    let mut ranked: Vec<_> = counts.into_iter().filter(|(word, _)| !stop.contains(word)).collect();
    ranked.sort_unstable_by(|a, b| b.1.cmp(&a.1).then_with(|| a.0.cmp(&b.0)));
    ranked.into_iter().take(most).map(|(word, _)| word).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    const NOTES: [&str; 3] =
        ["The rash, rash, rash and the fever", "The fever and a cough", "Back pain"];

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
