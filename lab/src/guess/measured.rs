//! The rules for numbers with something attached: a unit, or a second number.

use nrbm_core::encode::Measure;
use nrbm_core::encode::spelling::same_unit;
use nrbm_core::encode::spelling::truth;

use super::hints::words;
use super::tally::{Level, Tally};
use super::verdict::{LONGEST_SCALE, ROWS_PER_STRAY, Verdict, refuse, say};
use crate::base::{Message, message, quote};
use crate::dates::is_time_of_day;
use crate::table::{Kind, Notation, Parsed, may_have_unit};

/// `10 mg` and `20 mg` are two levels. With this many values, a unit marks a measurement.
const FEWEST_VALUES: usize = 3;
/// A column of measurements has at most this many units. One of addresses, such as `12 High
/// Street`, has a number and many different endings.
const MOST_UNITS: usize = 4;
const DURATIONS: [&str; 9] =
    ["duration", "length", "elapsed", "stay", "los", "wait", "waiting", "delay", "sleep"];

/// A unit, with those that can be converted to it, and the rows in them.
struct Unit<'a> {
    example: &'a str,
    name: &'a str,
    rows: usize,
}

fn measure<'a>(tally: &Tally<'a>, level: &Level<'a>) -> Option<Measure<'a>> {
    (level.parsed == Parsed::Text || may_have_unit(level.text))
        .then(|| tally.column.measure(level.text))?
}

/// A column's units, commonest first.
fn units<'a>(tally: &Tally<'a>) -> Vec<Unit<'a>> {
    let mut levels: Vec<(&Level, Measure)> =
        tally.levels.iter().filter_map(|level| Some((level, measure(tally, level)?))).collect();
    levels.retain(|(_, measure)| !measure.unit.is_empty());
    levels.sort_by_key(|(level, _)| (std::cmp::Reverse(level.rows), level.text));
    let mut units: Vec<Unit> = Vec::new();
    for (level, measure) in levels {
        match units
            .iter_mut()
            .take(MOST_UNITS)
            .find(|unit| measure.in_unit(1.0, unit.name).is_some())
        {
            Some(unit) => unit.rows += level.rows,
            None => units.push(Unit { example: level.text, name: measure.unit, rows: level.rows }),
        }
    }
    units.sort_by_key(|unit| std::cmp::Reverse(unit.rows));
    units
}

/// How a column that is read as numbers is written. A unit is the column's only if the user, its
/// name or most of its cells say so.
pub(super) fn notation(tally: &Tally) -> Notation {
    let commonest = || {
        let unit = units(tally).into_iter().next()?;
        let named = tally.column.measure(unit.example)?.unit_named(tally.column.name());
        // Where the name's unit is the cells' own, they spell it better.
        let is_usual =
            unit.rows * 2 > tally.present && named.is_none_or(|named| same_unit(named, unit.name));
        is_usual.then_some(unit.name).or(named).map(str::to_owned)
    };
    let pairs =
        tally.rows(|level| measure(tally, level).is_some_and(|measure| measure.second.is_some()));
    Notation {
        unit: tally.column.meaning.unit.clone().or_else(commonest).unwrap_or_default(),
        is_pair: pairs * 2 > tally.present,
        has_truths: tally.numbers == [0.0, 1.0],
        missing: Vec::new(),
    }
}

/// `1:30` is a time of day, unless some value is past a day or the name says otherwise.
pub(super) fn durations(tally: &Tally) -> Option<Verdict> {
    let hours = |level: &Level| {
        level
            .text
            .contains(':')
            .then(|| tally.column.measure(level.text))?
            .map(|measure| measure.value)
    };
    tally.mostly(|level| hours(level).is_some()).then_some(())?;
    let is_named = words(tally.column.name()).iter().any(|word| DURATIONS.contains(&&**word));
    let is_long = |level: &Level| {
        hours(level).is_some_and(|hours| hours > 24.0 || !is_time_of_day(level.text))
    };
    // Titres and ratios, such as `1:40` and `1:80`, all have the same first number, and lengths of
    // time do not.
    let start = |level: &Level| hours(level).map(|hours| hours as u64);
    let varies = tally.levels.iter().any(|level| start(level) != start(&tally.levels[0]));
    (is_named || varies && tally.levels.iter().any(is_long)).then_some(())?;
    say(Kind::Number, "It holds lengths of time.")
}

pub(super) fn with_units_or_pairs(tally: &Tally) -> Option<Verdict> {
    let example = tally.example(|level| {
        measure(tally, level)
            .is_some_and(|measure| !measure.unit.is_empty() || measure.second.is_some())
    })?;
    tally
        .mostly(|level| level.parsed != Parsed::Text || measure(tally, level).is_some())
        .then_some(())?;
    let (units, is_pair) = (units(tally), notation(tally).is_pair);
    // `1/2`, `3a` and `4th` are levels, unless there are too many for a scale.
    let is_clear =
        !is_pair && units.len() == 1 && (units[0].name.len() > 1 || example.contains(' '));
    let is_enough = tally.distinct > LONGEST_SCALE
        || is_clear
            && tally.distinct >= FEWEST_VALUES
            && !["st", "nd", "rd", "th"].contains(&units[0].name);
    let is_usual = is_pair
        || units.iter().take(MOST_UNITS).map(|unit| unit.rows).sum::<usize>() * ROWS_PER_STRAY
            > tally.present;
    (is_enough
        && is_usual
        && units.iter().skip(MOST_UNITS).map(|unit| unit.rows).sum::<usize>() * ROWS_PER_STRAY
            <= tally.present)
        .then_some(())?;
    let what = if is_pair { "pairs of numbers" } else { "numbers with a unit" };
    mixed_units(tally)
        .or(say(Kind::Number, format!("It holds {what}, such as {}.", quote(example))))
}

/// Unless the user names the unit, only a few strays may be in another.
pub(super) fn mixed_units(tally: &Tally) -> Option<Verdict> {
    let [one, other, ..] = &units(tally)[..] else { return None };
    (tally.column.meaning.unit.is_none() && other.rows * ROWS_PER_STRAY > tally.present)
        .then_some(())?;
    refuse(message!(
        "is left out, as it mixes the units {} and {}, in {} and {}; convert the values to one unit; or name one in [columns], which reads the rest as missing",
        quote(one.name),
        quote(other.name),
        quote(one.example),
        quote(other.example)
    ))
}

/// Names two units that a few levels are in, since those are not put on one scale.
pub(super) fn note_on_levels(tally: &Tally) -> Option<Message> {
    let [one, other] = &units(tally)[..] else { return None };
    (one.example.contains(' ')
        && other.example.contains(' ')
        && tally.mostly(|level| measure(tally, level).is_some()))
    .then(|| {
        message!(
            "mixes the units {} and {}, so its values are read as levels; convert them to one unit",
            quote(one.name),
            quote(other.name)
        )
    })
}

/// Whether a word among these numbers stands for one of them.
pub(super) fn is_answer(level: &Level, notation: &Notation) -> bool {
    notation.has_truths && truth(level.text).is_some()
}
