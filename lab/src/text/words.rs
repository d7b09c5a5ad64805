//! Splitting text into words. Saved vocabularies depend on these rules.

use nrbm_core::encode::spelling::is_invisible;
use unicode_normalization::UnicodeNormalization;
use unicode_normalization::{IsNormalized, is_nfkc_quick};
use unicode_segmentation::UnicodeSegmentation;

use super::spacing::spaced_words;

/// Text in lower case, with one spelling of apostrophes, accents and ligatures.
pub(super) fn plain(text: &str) -> String {
    if text.is_ascii() {
        text.to_ascii_lowercase()
    } else {
        let mut before = ' ';
        let kept = text.chars().filter(|&character| {
            let is_kept = !is_invisible(character) || is_spelling(character, before);
            before = if is_kept { character } else { before };
            is_kept
        });
        let kept = String::from_iter(kept.map(plain_character));
        // The check takes a fraction of the time of normalising, which most texts do not need.
        if is_nfkc_quick(kept.chars()) == IsNormalized::Yes { kept } else { kept.nfkc().collect() }
            .to_lowercase()
    }
}

/// The words of plain text, as slices of it. With `spaced`, the author's spaces are followed.
/// Tokens without a letter are dropped, and a word never holds white space or a colon.
pub(super) fn cut(plain: &str, spaced: bool) -> Vec<&str> {
    if spaced { spaced_words(plain, at_boundaries) } else { at_boundaries(plain) }
}

fn at_boundaries(plain: &str) -> Vec<&str> {
    let mut words = Vec::new();
    for run in plain.split(' ') {
        // Most runs are one plain word, perhaps before a comma or a full stop.
        let bare = run.strip_suffix([',', '.']).unwrap_or(run);
        if bare.bytes().all(|byte| byte.is_ascii_lowercase()) {
            words.extend((!bare.is_empty()).then_some(bare));
            continue;
        }
        let found = run
            .unicode_words()
            // Unicode keeps "fever.cough" and "pain:severe" whole, but in notes they are two words.
            .flat_map(|word| word.split(|c: char| c.is_whitespace() || c == ':'))
            .flat_map(split_run_on_sentences)
            .map(|word| word.trim_matches(['\'', '_']));
        words.extend(found.filter(|word| word.chars().any(char::is_alphabetic)));
    }
    words
}

fn plain_character(character: char) -> char {
    if matches!(character, '’' | '‘' | 'ʼ' | '´' | '′') { '\'' } else { character }
}

/// Whether an invisible character has work to do. Thai parts words with a zero-width space, and
/// Persian and Indian scripts spell with joiners. No script before Hebrew in Unicode does either.
fn is_spelling(character: char, before: char) -> bool {
    matches!(character, '\u{200b}'..='\u{200d}') && before >= '\u{590}' || character.is_whitespace()
}

/// Splits at full stops, except in abbreviations ("b.i.d") and figures ("2.5mg").
fn split_run_on_sentences(word: &str) -> impl Iterator<Item = &str> {
    let run_on = word.contains('.')
        && !word.contains(char::is_numeric)
        && word.split('.').any(|part| part.chars().count() > 2);
    word.split(move |c| run_on && c == '.')
}

#[cfg(test)]
mod tests {
    use super::*;

    fn words(text: &str) -> Vec<String> {
        cut(&plain(text), false).into_iter().map(str::to_owned).collect()
    }

    #[test]
    fn spellings_of_a_word_agree() {
        assert_eq!(words("Crohn’s CROHN'S"), ["crohn's"; 2]);
        assert_eq!(words("Me\u{301}nie\u{300}re Ménière"), ["ménière"; 2]);
        assert_eq!(words("ﬁbrosis fibro\u{ad}sis"), ["fibrosis"; 2]);
        assert_eq!(words("fe\u{200b}ver fe\u{200d}ver \u{202a}fe\u{2063}ver"), ["fever"; 3]);
    }

    #[test]
    fn tokens_need_a_letter_and_hold_no_space() {
        assert_eq!(words("HbA1c 7.5%, 120/80 -- b.i.d. 2.5mg"), ["hba1c", "b.i.d", "2.5mg"]);
        assert_eq!(words("боль\u{202f}в\u{a0}груди"), ["боль", "в", "груди"]);
        assert_eq!(words("pain:severe fever.Cough"), ["pain", "severe", "fever", "cough"]);
    }
}
