//! Telling words that have been cut from raw prose. Cutting needs Unicode's tables, which only the
//! hosted library has.

use super::Column;
use super::spelling::{is_among, is_letter, lower};

/// Words that deny what follows them, in the languages that the hosted library knows.
const CUES: &str = "no not never cannot non nil without neither nor deny denies denied denying \
    kein keine keinen keiner nicht ohne geen niet zonder pas sans aucun aucune sin senza não sem \
    не нет без 无 没有 否认 未见";
/// Words that deny what stands before them, if they come last.
const ANSWERS: &str = "absent denied denies excluded negative nil no none";

impl Column<'_> {
    /// Whether a text is in the form that a column of words takes: lower-case words with spaces
    /// between them, and `no:` before each denied one if the model marks those.
    pub fn is_cut(&self, text: &str) -> bool {
        let levels = self.levels();
        let [marks_denial, spaced] =
            [":negation", ":spaced"].map(|rule| levels.search(rule).is_some());
        let (mut before, mut has_cue, mut has_mark) = ("", false, false);
        let mut words =
            text.as_bytes().split(|&byte| byte == b' ').filter(|word| !word.is_empty()).peekable();
        while let Some(word) = words.next() {
            let word = str::from_utf8(word).unwrap_or_default();
            let denied = word.as_bytes().starts_with(b"no:");
            let own = word.get(if denied { 3 } else { 0 }..).unwrap_or_default();
            if !is_plain(own, spaced) && levels.search(word).is_none() {
                return false;
            }
            has_mark |= denied;
            has_cue |= marks_denial
                && !has_mark
                && !before.is_empty()
                && (is_among(before, CUES)
                    || before.as_bytes().ends_with(b"n't")
                    || matches!(
                        (before, word),
                        ("negative" | "neg", "for")
                            | ("free" | "absence", "of")
                            | ("w", "o")
                            | ("ruled", "out")
                    )
                    || words.peek().is_none() && is_among(word, ANSWERS));
            before = word;
        }
        has_mark || !has_cue
    }
}

/// Whether it is one word in lower case. Unless the text is `spaced`, a word in a script without
/// spaces is one character.
fn is_plain(word: &str, spaced: bool) -> bool {
    let mut before = ' ';
    let is_word = word.chars().all(|own| {
        let follows = core::mem::replace(&mut before, own);
        match own {
            '\'' | '_' | '.' => follows != ' ',
            '\u{3040}'..='\u{309f}' | '\u{3400}'..='\u{9fff}' => spaced || follows == ' ',
            _ => {
                own.is_ascii_digit()
                    || is_letter(own)
                        && lower(own) == own
                        && !('\u{fb00}'..='\u{ffff}').contains(&own)
            }
        }
    });
    is_word && !matches!(before, '\'' | '_' | '.')
}
