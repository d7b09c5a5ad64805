//! Recognising Chinese, Japanese or Thai text that its author has split into words with spaces.

use unicode_normalization::char::is_combining_mark;

/// A word has two or three ideographs on average, and a clause without spaces six or more.
const LONGEST_MEAN_WORD: f64 = 4.0;
/// In split text, at least one run of such characters in this many follows another after a space.
const RUNS_PER_SPACE: usize = 4;

/// A character's length, counted in ideographs, if its script is written without spaces.
fn unspaced_weight(character: char) -> Option<f64> {
    let weight = match character {
        '々' | '\u{3400}'..='\u{9fff}' | '\u{f900}'..='\u{faff}' | '\u{20000}'..='\u{323af}' => {
            1.0
        }
        // Kana.
        '\u{3040}'..='\u{30ff}' | '\u{ff66}'..='\u{ff9f}' => 0.6,
        // Thai, Lao, Myanmar and Khmer.
        '\u{e00}'..='\u{eff}' | '\u{1000}'..='\u{109f}' | '\u{1780}'..='\u{17ff}' => 0.45,
        _ => return None,
    };
    is_in_word(character).then_some(weight)
}

fn is_in_word(character: char) -> bool {
    character.is_alphanumeric() || is_combining_mark(character)
}

/// Thai and Khmer typists separate words with a zero-width space.
fn is_space(character: char) -> bool {
    character.is_whitespace() || character == '\u{200b}'
}

/// Whether these documents are in a script without spaces, and yet have them between words.
pub(super) fn is_spaced<'a>(documents: impl Iterator<Item = &'a str>) -> bool {
    let (mut length, mut runs, mut spaces) = (0.0, 0, 0);
    for document in documents.filter(|document| !document.is_ascii()) {
        let (mut in_run, mut after_run) = (false, false);
        for character in document.chars() {
            let weight = unspaced_weight(character);
            if weight.is_some() && !in_run {
                runs += 1;
                spaces += usize::from(after_run);
            }
            length += weight.unwrap_or(0.0);
            in_run = weight.is_some();
            after_run = in_run || after_run && is_space(character) && character != '\n';
        }
    }
    runs > 0 && spaces * RUNS_PER_SPACE >= runs && length <= LONGEST_MEAN_WORD * runs as f64
}

/// Splits text in such scripts at spaces and punctuation, and other text with `usual`.
pub(super) fn spaced_words(plain: &str, usual: fn(&str) -> Vec<&str>) -> Vec<&str> {
    let mut words = Vec::new();
    for chunk in plain.split(is_space) {
        if chunk.chars().any(|character| unspaced_weight(character).is_some()) {
            let pieces = chunk.split(|character| !is_in_word(character));
            words.extend(pieces.filter(|piece| piece.contains(char::is_alphabetic)));
        } else {
            words.extend(usual(chunk));
        }
    }
    words
}
