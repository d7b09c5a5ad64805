//! Settling a cell such as `1,234`, which is a fraction or a thousand by its decimal mark.

use super::{Column, Measure, Value};

/// A number this many times beyond the training range is taken for a misreading. The two readings
/// of a cell are a thousand times apart.
const FAR: f32 = 10.0;

/// What a cell's source says of its decimal mark.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Suggestion {
    /// Nothing.
    None,
    /// Such a source usually has this one.
    Usual(char),
    /// Its other numbers show this one.
    Shown(char),
}

impl Column<'_> {
    /// The decimal mark of its training numbers: a point or a comma.
    pub fn decimal_mark(&self) -> char {
        let word = self.encoder.decimal_commas.get(self.index / 32);
        if word.is_some_and(|word| word >> (self.index % 32) & 1 == 1) { ',' } else { '.' }
    }

    /// Whether a number is within ten times the size of the training numbers.
    pub fn could_be(&self, number: f64) -> bool {
        let ([low, high], size) = (self.range().unwrap_or_default(), (number as f32).abs());
        size <= FAR * high.max(-low) && FAR * size >= low.max(-high)
    }

    /// The mark by which to read a text, if it is `expected` to have one and its source may say
    /// otherwise. The training range can rule a reading out, or side with one of the two, but never
    /// decides alone. There is none if nothing settles it.
    #[inline(never)]
    pub fn mark_for(&self, text: &str, expected: char, source: Suggestion) -> Option<char> {
        let other = if expected == '.' { ',' } else { '.' };
        let value = |mark| Measure::read(text, mark).map(|measure| self.value_of(&measure));
        let (own, theirs) = match (value(expected), value(other)) {
            (None, _) => return Some(other),
            (Some(Value::Number(own)), Some(Value::Number(theirs))) if own != theirs => {
                (self.could_be(own), self.could_be(theirs))
            }
            _ => return Some(expected),
        };
        match source {
            Suggestion::None => (own || !theirs).then_some(expected),
            Suggestion::Usual(mark) | Suggestion::Shown(mark) if mark == expected => Some(expected),
            _ if own != theirs => Some(if own { expected } else { other }),
            Suggestion::Shown(_) => Some(other),
            Suggestion::Usual(_) => None,
        }
    }
}
