//! Telling words that have been cut from raw prose. Cutting needs Unicode's tables, which only the
//! hosted library has.

use super::Column;
use super::spelling::{is_among, is_letter, lower};

/// Words that deny what follows them, in the languages that the hosted library knows.
const CUES: &str = "no not never cannot non nil without neither nor deny denies denied denying \
    kein keine keinen keiner nicht ohne geen niet zonder pas sans aucun aucune sin senza não sem \
    не нет без 无 没有 否认 未见";
const PAIRS: [[&str; 2]; 4] =
    [["negative neg", "for"], ["free absence", "of"], ["w", "o"], ["ruled", "out"]];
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
        let mut is_answer = false;
        for word in text.as_bytes().split(|&byte| byte == b' ') {
            if word.is_empty() {
                continue;
            }
            let word = str::from_utf8(word).unwrap_or_default();
            let denied = matches!(word.as_bytes(), [b'n', b'o', b':', ..]);
            let own = word.get(if denied { 3 } else { 0 }..).unwrap_or_default();
            if !is_plain(own, spaced) && levels.search(word).is_none() {
                return false;
            }
            has_mark |= denied;
            let is_open = marks_denial && !has_mark && !before.is_empty();
            is_answer = is_open && is_among(word, ANSWERS);
            has_cue |= is_open
                && (is_among(before, CUES)
                    || matches!(before.as_bytes(), [.., b'n', b'\'', b't'])
                    || PAIRS
                        .iter()
                        .any(|[first, second]| is_among(word, second) && is_among(before, first)));
            before = word;
        }
        has_mark || !(has_cue || is_answer)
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
