//! Oddities in a column that its user should know of.

use crate::base::note;
use nrbm_core::encode::spelling::same_value;

use super::measured;
use super::tally::{Level, Tally};
use crate::base::{Message, message, quote};
use crate::table::{DEFAULT_MISSING, Kind, Notation, Parsed, Table};

/// Among more levels than this, two that are spelt alike are not looked for.
const MOST_COMPARED: usize = 200;

pub(super) fn remarks<'a>(
    table: &Table,
    tally: &Tally<'a>,
    kind: Kind,
    notation: &Notation,
) -> Vec<Message> {
    let some = |test: &dyn Fn(&Level<'a>) -> bool| {
        tally
            .example(test)
            .map(|example| format!("{} cell(s) such as {}", tally.rows(test), quote(example)))
    };
    let mut notes = Vec::new();
    if kind.is_feature() && tally.column.declared().is_none() && !table.is_corpus() {
        let tokens = some(&|level| {
            !level.text.is_empty()
                && DEFAULT_MISSING.iter().any(|token| token.eq_ignore_ascii_case(level.text))
        });
        notes.extend(tokens.map(|cells| message!("{} usually mean missing, but are not in the list of [missing]; add them to it if they do", cells)));
    }
    if kind == Kind::Number {
        let numbers = table.level_numbers(tally.index, notation, notation.parts()[0]);
        let is_lost = |level: &Level<'a>| {
            numbers[level.code as usize].is_none()
                && !level.number().is_some_and(|number| notation.missing.contains(&number))
        };
        let measure = |level: &Level<'a>| tally.column.measure(level.text);
        let value = |level: &Level<'a>| {
            level
                .parsed
                .value()
                .or_else(|| measure(level)?.in_unit(measure(level)?.value, &notation.unit))
        };
        let is_invalid = |level: &Level<'a>| {
            value(level).is_some_and(|value| !tally.column.meaning.allows(value))
        };
        let in_other_unit = |level: &Level<'a>| {
            measure(level).is_some_and(|read| read.in_unit(1.0, &notation.unit).is_none())
        };
        let limits = some(&|level| matches!(level.parsed, Parsed::Bounded(_)));
        notes.extend(limits.map(|cells| note!("{} are read as their limit", cells)));
        let words = some(&|level| is_lost(level) && !is_invalid(level) && !in_other_unit(level));
        notes.extend(
            words.map(|cells| message!("{} are not numbers, and are read as missing", cells)),
        );
        let foreign = some(&|level| is_lost(level) && in_other_unit(level));
        notes.extend(foreign.map(|cells| match &*notation.unit {
 "" => message!("{} have a unit where most cells have none, and are read as missing; give the column's unit in [columns]", cells),
 unit => message!("{} are not in {}, and are read as missing", cells, quote(unit)) }));
        let invalid = some(&|level| is_lost(level) && is_invalid(level));
        notes.extend(invalid.map(|cells| {
            message!("{} are outside the valid range, and are read as missing", cells)
        }));
        let answers =
            some(&|level| level.parsed == Parsed::Text && measured::is_answer(level, notation));
        notes.extend(answers.map(|cells| note!("{} are read as 0 or 1", cells)));
        let percent = some(&|level| level.number().is_some() && level.text.ends_with('%'));
        notes.extend(
            percent.map(|cells| note!("{} are read as the number before the percent sign", cells)),
        );
        notes.extend(lost_precision(tally));
    } else if kind.is_feature() && tally.has_numeric_levels() && kind == Kind::Category {
        notes.extend(
            (tally.distinct < tally.levels.len()).then(|| {
                note!("has spellings of one number, such as 1.0 and 1, which are one level")
            }),
        );
    } else if kind.is_feature() {
        let (texts, spellings) = tally.spellings();
        notes.extend(
            spellings
                .note(&texts)
                .or_else(|| kept_apart(&texts))
                .into_iter()
                .chain(measured::note_on_levels(tally)),
        );
    }
    notes
}

fn lost_precision(tally: &Tally) -> Option<Message> {
    let (all, kept) =
        (tally.numbers.len(), tally.numbers.chunk_by(|a, b| *a as f32 == *b as f32).count());
    (kept * 2 < all).then(|| message!("single precision tells only {} of its {} different numbers apart; subtract a constant from them", kept, all))
}

/// Two spellings that were declared, and so not merged.
fn kept_apart(texts: &[(&str, usize)]) -> Option<Message> {
    let few = texts.get(..texts.len().min(MOST_COMPARED))?;
    let mut pairs =
        few.iter().enumerate().flat_map(|(at, one)| few[..at].iter().map(|other| (other.0, one.0)));
    let (one, other) = pairs.find(|(one, other)| same_value(one, other))?;
    Some(message!(
        "{} and {} differ only in spelling, but are two levels",
        quote(one),
        quote(other)
    ))
}
