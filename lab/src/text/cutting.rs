//! The rules by which one model splits text into words. They are stored with its vocabulary.

use super::cleaning;
use nrbm_core::encode::Column;

use super::{negation, spacing, words};

/// These entries of a vocabulary record a rule, and have no input. No real word starts with a colon.
const NEGATION: &str = ":negation";
const SPACED: &str = ":spaced";
const CLEANED: &str = ":cleaned";

/// The optional rules, on top of those in `words.rs`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Cutting {
    /// Whether a negated word is a separate input: "no fever" gives `no:fever`.
    pub(super) negation: bool,
    /// Whether Chinese, Japanese or Thai is split at the author's spaces, and not between characters.
    pub(super) spaced: bool,
    /// Whether markup and links are left out, and marks that only vary a word's spelling.
    cleaned: bool,
}

impl Cutting {
    /// The rules for a new model. Only a classifier marks negation: it does not change a text's topic.
    pub(crate) fn choose<'a>(documents: impl Iterator<Item = &'a str>, classifies: bool) -> Self {
        // Without the rule, a model of clean text would read a later `<br>` as a word.
        Self { negation: classifies, cleaned: true, spaced: spacing::is_spaced(documents) }
    }

    /// The rules that a model was trained with.
    pub(crate) fn of(column: &Column<'_>) -> Self {
        let has = |rule: &str| column.find_level(rule).is_some();
        Self { negation: has(NEGATION), spaced: has(SPACED), cleaned: has(CLEANED) }
    }

    /// The levels that record these rules.
    pub(crate) fn levels(self) -> impl Iterator<Item = &'static str> {
        [(self.cleaned, CLEANED), (self.negation, NEGATION), (self.spaced, SPACED)]
            .into_iter()
            .filter_map(|(holds, level)| holds.then_some(level))
    }

    pub(crate) fn for_each_word(self, text: &str, mut visit: impl FnMut(&str)) {
        let plain = match self.cleaned {
            true => cleaning::respelt(words::plain(&cleaning::without_markup(text))),
            false => words::plain(text),
        };
        let words = words::cut(&plain, self.spaced);
        match self.negation {
            true => negation::marked(&plain, &words).iter().for_each(|word| visit(word)),
            false => words.into_iter().for_each(visit),
        }
    }

    fn words(self, text: &str) -> Vec<String> {
        let mut words = Vec::new();
        self.for_each_word(text, |word| words.push(word.to_owned()));
        words
    }
}

/// Cuts prose as a column of words was trained to, and gives its words with spaces between them.
pub fn words_for(column: &Column<'_>, prose: &str) -> String {
    Cutting::of(column).words(prose).join(" ")
}

#[cfg(test)]
mod tests {
    use super::*;

    fn cut(documents: &[&str]) -> String {
        Cutting::choose(documents.iter().copied(), true).words(documents[0]).join(" ")
    }

    #[test]
    fn a_denial_reaches_the_things_denied_and_no_others() {
        for (text, denied) in [
            ("No fever on arrival", "fever"),
            ("no rash. Fever", "rash"),
            ("no rash.fever", "rash"),
            ("no rash but fever", "rash"),
            ("no rash and fever", "rash"),
            ("no rash, fever", "rash"),
            ("no rash, fever, no cough or pain", "rash cough or pain"),
            ("no rash, fever, or cough; pain", "rash fever or cough"),
            ("Denies chest pain, fever and chills, reports cough", "chest pain fever and chills"),
            ("negative for: flu, covid", "flu covid"),
            ("no evidence of pneumonia", "evidence of pneumonia"),
            ("no temperature over 38.5 degrees", "temperature over degrees"),
            ("hasn’t been on warfarin", "been on warfarin"),
            ("non-smoker coughing", "smoker"),
            ("w/o pain", "pain"),
            ("Fever: no\nCough: yes\nRash absent", "fever rash"),
            ("cough but pneumonia ruled out", "pneumonia"),
            ("pneumonia not ruled out", "ruled out"),
            ("not only fever", ""),
            ("kein Fieber, aber Husten", "fieber"),
            ("患者 无 发热 , 咳嗽", "发热"),
            ("no a b c d e f g", "a b c d e f"),
            ("no", ""),
        ] {
            let words = cut(&[text]);
            let found: Vec<_> = words.split(' ').filter_map(|w| w.strip_prefix("no:")).collect();
            assert_eq!(found.join(" "), denied, "{text}");
        }
    }

    #[test]
    fn an_authors_words_are_kept_and_uncut_text_is_cut() {
        assert_eq!(
            cut(&["患者 心力衰竭 2型糖尿病, CT 检查。 b.i.d."]),
            "患者 心力衰竭 2型糖尿病 ct 检查 b.i.d"
        );
        assert_eq!(cut(&["発熱 が あり ます"]), "発熱 が あり ます");
        assert_eq!(cut(&["ผู้ป่วย มี\u{200b}ไข้ สูง"]), "ผู้ป่วย มี ไข้ สูง");
        assert_eq!(cut(&["发热，咳嗽。", "头痛，乏力。"]), "发 热 咳 嗽");
        assert_eq!(cut(&["发热", "患者三天前开始发热 伴有咳嗽咳痰和胸痛"]), "发 热");
    }
}
