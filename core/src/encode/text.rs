//! Finding which of a column's values a text means.

use super::spelling::{is_spreadsheet_error, look_alike, same_value, trimmed, truth};
use super::{Column, ColumnKind, Measure, Names, Suggestion, Value};

impl Column<'_> {
    /// Bare numbers up to this could be fractions of a whole.
    pub const MOST_SHARE: f32 = 1.5;

    /// The position of a category among [`Column::levels`]. An exact match comes first, and then
    /// the only level that is another spelling of it, if there is just one. A number finds its band.
    pub fn find_level(&self, name: &str) -> Option<usize> {
        let (levels, name) = (self.levels(), name.trim_ascii());
        let exact = levels.search(name);
        if exact.is_some() || self.kind() == ColumnKind::Words {
            return exact;
        }
        let name = trimmed(name);
        let number = read(name).filter(|read| read.is_bare() && !read.is_limit);
        match number {
            Some(number) if self.has_numeric_levels() => self.find_number(number.value),
            _ => only(levels, &|level| same_value(level, name))
                .or_else(|| only(levels, &|level| look_alike(level, name)))
                .or_else(|| self.find_truth(truth(name)?)),
        }
        .or_else(|| self.find_band(number?.value))
    }

    /// The level that says yes, or no, in a column that holds such answers.
    pub(super) fn find_truth(&self, wanted: bool) -> Option<usize> {
        let levels = self.levels();
        let find = |answer| only(levels, &|level| truth(level) == Some(answer));
        let level = find(wanted)?;
        // A single letter or digit is a yes or no only if its opposite is a level too. So `F`
        // beside `M` is not one, nor is `1` beside `2`.
        let is_word = levels.get(level)?.len() > 1;
        (is_word || find(!wanted).is_some() && (levels.len() == 2 || !self.has_numeric_levels()))
            .then_some(level)
    }

    /// Whether a text says that there is no value.
    pub fn is_missing(&self, text: &str) -> bool {
        let is_token = |token: &str| token.eq_ignore_ascii_case(text);
        text.is_empty()
            || self.encoder.missing_tokens().iter().any(is_token)
            || self.meaning().missing().any(is_token)
            || self.encoder.has_meanings() && is_spreadsheet_error(text)
    }

    /// The value of a measurement in this column: its own number of a pair, in its own unit.
    /// In any other form it is unreadable.
    pub fn value_of(&self, measure: &Measure<'_>) -> Value<'static> {
        let meaning = self.meaning();
        let number = match (meaning.part(), measure.second) {
            // A model without the section of meanings learned such cells as missing.
            _ if !measure.is_bare() && !self.encoder.has_meanings() => None,
            (0, Some(_)) => None,
            (2, second) => second,
            _ => Some(measure.value),
        };
        // A model of fractions, as a spreadsheet stores percentages, takes `55%` as 0.55.
        let high = self.range().map_or(f32::INFINITY, |[_, high]| high);
        let is_share = measure.unit == "%" && meaning.unit().is_empty() && high <= Self::MOST_SHARE;
        let scaled = |number: f64| {
            if is_share && number as f32 > 2.0 * high {
                f64::from(number as f32 / 100.0)
            } else {
                number
            }
        };
        let named = || measure.unit_named(self.name()?);
        let unit =
            Some(meaning.unit()).filter(|unit| !unit.is_empty()).or_else(named).unwrap_or_default();
        number
            .map(scaled)
            .and_then(|number| measure.in_unit(number, unit))
            .map_or(Value::Unreadable, Value::Number)
    }

    /// The number that a word such as `yes` stands for, if the column ran from 0 to 1.
    pub fn truth_value(&self, text: &str) -> Option<Value<'static>> {
        self.range().filter(|&range| range == [0.0, 1.0])?;
        truth(text).map(|answer| Value::Number(if answer { 1.0 } else { 0.0 }))
    }

    /// What a text says in a column of numbers, unless it is only a word.
    pub(crate) fn read_number(&self, text: &str) -> Option<Value<'static>> {
        let (has, stored) = (|sign| text.bytes().any(|byte| byte == sign), self.decimal_mark());
        // Programs print a point, whatever the training file had.
        let source = if has(b'.') { Suggestion::Usual('.') } else { Suggestion::None };
        let is_plain = stored == '.' && !has(b',');
        let Some(mark) = (if is_plain { Some('.') } else { self.mark_for(text, stored, source) })
        else {
            return Some(Value::Unreadable);
        };
        let measure = Measure::read(text, mark).or_else(|| Measure::read(text, ','));
        measure.map(|measure| self.value_of(&measure)).or_else(|| self.truth_value(text))
    }
}

/// Reads a lone cell, whose decimal mark is unknown: `1,234` is a thousand, and `1,5` a fraction.
fn read(text: &str) -> Option<Measure<'_>> {
    Measure::read(text, '.').or_else(|| Measure::read(text, ','))
}

/// The position of the one name that passes a test.
#[inline(never)]
pub(super) fn only(names: Names<'_>, test: &dyn Fn(&str) -> bool) -> Option<usize> {
    let mut passing = (0..names.len()).filter(|&at| names.get(at).is_some_and(test));
    passing.next().filter(|_| passing.next().is_none())
}
