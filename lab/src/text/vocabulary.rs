//! Choosing the words that become inputs.

use std::collections::HashMap;

use super::{StopWords, words};

/// Words and the column of each.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Vocabulary {
    words: Vec<String>,
    columns: HashMap<String, u32>,
}

impl Vocabulary {
    /// A vocabulary with one column for each of `words`, in order.
    pub fn new(words: Vec<String>) -> Self {
        Self { columns: words.iter().cloned().zip(0..).collect(), words }
    }

    /// The word of each column.
    pub fn words(&self) -> &[String] {
        &self.words
    }

    /// The columns of the words that occur in `text`, rising and without repeats.
    pub fn present_in(&self, text: &str) -> Vec<u32> {
        let mut columns: Vec<u32> =
            words(text).iter().filter_map(|word| self.columns.get(word).copied()).collect();
        columns.sort_unstable();
        columns.dedup();
        columns
    }
}

/// The `most` words that occur in the most documents, commonest first, with ties in code-point order.
pub fn vocabulary(
    documents: impl IntoIterator<Item = impl AsRef<str>>,
    most: usize,
    stop: &StopWords,
) -> Vocabulary {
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
    Vocabulary::new(ranked.into_iter().take(most).map(|(word, _)| word).collect())
}

#[cfg(test)]
mod tests {
    use super::*;

    const NOTES: [&str; 3] =
        ["The rash, rash, rash and the fever", "The fever and a cough", "Back pain"];

    #[test]
    fn words_rank_by_documents_then_spelling() {
        let chosen = vocabulary(NOTES, 3, &StopWords::english());
        assert_eq!(chosen.words(), ["fever", "back", "cough"]);
        assert_eq!(chosen.present_in("COUGH, fever, cough, chills"), [0, 2]);
    }

    #[test]
    fn stop_words_can_be_replaced() {
        assert_eq!(vocabulary(NOTES, 3, &StopWords::none()).words(), ["and", "fever", "the"]);
        assert_eq!(vocabulary(NOTES, 1, &StopWords::from_text("AND\r\nFever")).words(), ["the"]);
    }
}
