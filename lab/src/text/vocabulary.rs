//! Choosing the words that become inputs.

use hashbrown::HashMap;

use super::{Cutting, StopWords};
use crate::base::Support;

/// For topics, so many uses of a word in one document count, and each after the first counts so many times.
const MOST_USES: usize = 8;
const REPEAT: usize = 4;

#[derive(Default)]
struct Tally {
    count: usize,
    patients: Support,
    /// The last document that had it, and its uses there.
    last: (usize, usize),
}

/// The `most` commonest words, with ties in code-point order. Each document comes with its patient,
/// and a word needs at `least` so many of those.
///
/// For a classifier, a word counts once in each document. For topics its repeats count for more, since the
/// words that a document is about are the ones that it repeats.
pub(crate) fn vocabulary(
    documents: impl IntoIterator<Item = (impl AsRef<str>, u32)>,
    (most, least): (usize, usize),
    stop: &StopWords,
    cutting: Cutting,
) -> Vec<String> {
    let (mut tallies, most_uses) =
        (HashMap::<String, Tally>::new(), if cutting.negation { 1 } else { MOST_USES });
    for (at, (document, patient)) in documents.into_iter().enumerate() {
        cutting.for_each_word(document.as_ref(), |word| {
            let tally = tallies.entry_ref(word).or_default();
            tally.last = (at, if tally.last.0 == at { tally.last.1 + 1 } else { 1 });
            tally.count +=
                usize::from(tally.last.1 <= most_uses) * if tally.last.1 > 1 { REPEAT } else { 1 };
            tally.patients.add(patient);
        });
    }
    let is_kept = |(word, tally): &(String, Tally)| {
        tally.patients.count() >= least && !stop.contains(word, cutting)
    };
    let mut ranked = Vec::from_iter(tallies.into_iter().filter(is_kept));
    ranked.sort_unstable_by(|a, b| b.1.count.cmp(&a.1.count).then_with(|| a.0.cmp(&b.0)));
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
