//! Which of a column's texts are spellings of one value.

use std::borrow::Cow;
use std::collections::HashMap;

use nrbm_core::encode::spelling::{is_heterozygous, truth, value_key};

use super::visible;
use crate::base::{Message, message, quote};

/// Genetics writes alleles such as `aa` and `AA` with at most this many letters, and their case
/// matters.
const LONGEST_SYMBOL: usize = 2;

/// For each text, the position of the one that names its value.
pub(crate) struct Spellings(Vec<usize>);

impl Spellings {
    /// Groups texts, each with its count of rows. The commonest of a group names it.
    /// If they are `exact`, or their case has a meaning, only those that look alike are grouped.
    pub(crate) fn of(texts: &[(&str, usize)], exact: bool) -> Self {
        // `T`, `F` and `1` mean true or false only if every value is such an answer. Otherwise they
        // may be a base of DNA, a sex or a grade.
        let answers = || texts.iter().map(|(text, _)| truth(text));
        let all_answers = answers().all(|answer| answer.is_some());
        let is_word = |text: &str| text.len() > 1 && !text.starts_with(['0', '1']);
        let key = |text: &str| match (text.len() < 16).then(|| truth(text)).flatten() {
            Some(answer) if all_answers || is_word(text) => format!("\0{answer}"),
            _ => value_key(text).collect(),
        };
        let keys: Vec<String> = texts.iter().map(|&(text, _)| key(text)).collect();
        let names = named(texts, &keys);
        let one_symbol = names.iter().all(|&name| name == names[0])
            && !all_answers
            && texts.iter().all(|(text, _)| text.len() <= LONGEST_SYMBOL);
        let apart = exact || one_symbol || texts.iter().any(|(text, _)| is_heterozygous(text));
        if !apart {
            return Self(names);
        }
        let keys = Vec::from_iter(texts.iter().map(|(text, _)| visible(text).into_owned()));
        Self(named(texts, &keys))
    }

    /// The position of the text that names this one's value.
    pub(crate) fn name(&self, at: usize) -> usize {
        self.0[at]
    }

    /// The texts that another one names.
    pub(crate) fn merged(&self) -> impl Iterator<Item = usize> {
        (0..self.0.len()).filter(|&at| self.0[at] != at)
    }

    /// Tells the user of a merger, if there was one.
    pub(crate) fn note(&self, texts: &[(&str, usize)]) -> Option<Message> {
        let other = self.merged().next()?;
        let (one, other, count) = (texts[self.0[other]].0, texts[other].0, self.merged().count());
        Some(message!(
            "{} other spelling(s) of a value were merged, such as {} with {}",
            count,
            quote(other),
            quote(one)
        ))
    }
}

/// For each text, the position of the commonest that has its key.
fn named(texts: &[(&str, usize)], keys: &[String]) -> Vec<usize> {
    let mut names: HashMap<&str, usize> = HashMap::new();
    for (at, key) in keys.iter().enumerate() {
        let rank = |at: usize| (std::cmp::Reverse(texts[at].1), texts[at].0);
        names
            .entry(key)
            .and_modify(|name| *name = std::cmp::min_by_key(*name, at, |&at| rank(at)))
            .or_insert(at);
    }
    keys.iter().map(|key| names[&**key]).collect()
}

/// An order of levels that no way of spelling changes, so that a re-saved table trains the same model.
pub(crate) fn order(levels: &[&str]) -> Vec<usize> {
    let all_answers = levels.iter().all(|level| truth(level).is_some());
    let mut order: Vec<usize> = (0..levels.len()).collect();
    order.sort_by_cached_key(|&at| {
        (all_answers.then(|| truth(levels[at])), String::from_iter(value_key(levels[at])))
    });
    order
}

/// One text for all the ways to write a patient's id: `P01` and `p01`, or `7`, `007` and `7.0`.
pub(crate) fn patient_key(id: &str) -> Cow<'_, str> {
    fn digits(id: &str) -> Option<&str> {
        let whole = id.strip_suffix(".0").unwrap_or(id);
        whole.bytes().all(|byte| byte.is_ascii_digit()).then(|| whole.trim_start_matches('0'))
    }
    digits(id).map(Cow::Borrowed).unwrap_or_else(|| {
        let id = &*visible(id);
        digits(id).map_or_else(|| value_key(id).collect(), str::to_owned).into()
    })
}
