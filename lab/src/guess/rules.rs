//! The rules that give a column its kind.

use super::hints::NameHint;
use super::tally::{Level, Tally};
use super::verdict::{LONGEST_SCALE, ROWS_PER_STRAY, Verdict, refuse, say};
use super::{coded, ids, is_among, measured, words};
use crate::base::{message, quote};
use crate::dates::{is_date, packings};
use crate::guess::hints::names_an_amount;
use crate::table::{Declared, Kind, Meaning, Parsed};

/// The first rule that has a verdict decides. A column that none fits is a category.
const RULES: [fn(&Tally) -> Option<Verdict>; 14] = [
    declared_by_user,
    constant,
    declared_by_source,
    measured::durations,
    dates,
    ids::personal,
    too_close,
    ids::named,
    ids::serial,
    measured::with_units_or_pairs,
    coded::lists,
    coded::single,
    numbers,
    ids::unique_words,
];

/// Numbers above this under the name of a date are packed dates or day numbers, and not years.
const LEAST_PACKED_DATE: f64 = 10_000.0;
/// Dates with all four digits of their year are above this. A few shorter numbers fit a date by chance.
const LEAST_FULL_DATE: f64 = 1e6;
/// A laboratory's column may be mostly words, such as `negative`, and still be a measurement. It
/// then has at least this many different numbers, and this many for each different word.
const MANY_VALUES: usize = 30;
const VALUES_PER_WORD: usize = 5;

/// A spreadsheet's numbers for the days of 1990 to 2040.
const RECENT_DAYS: std::ops::Range<f64> = 32_874.0..51_500.0;
const EVENTS: &str =
    "born admitted admit admission discharged discharge enrolled diagnosed onset died seen";

pub(super) fn judge(tally: &Tally) -> Verdict {
    let Meaning { kind, is_kept, .. } = tally.column.meaning;
    let stands = |verdict: &Verdict| {
        !(is_kept && kind.is_none() && matches!(verdict.kind, Kind::Id | Kind::Date | Kind::Text))
    };
    RULES.iter().find_map(|rule| rule(tally).filter(stands)).unwrap_or_else(|| {
        let word = tally.example(|level| level.number().is_none()).unwrap_or_default();
        let levels = if tally.has_numeric_levels() {
            tally.distinct
        } else {
            tally.levels.len() - tally.spellings().1.merged().count()
        };
        let reason = format!("It has {} level(s), such as {}.", levels, quote(word));
        Verdict { kind: Kind::Category, reason, separator: None, warning: None }
    })
}

/// What the user says holds, if the column has anything to read in that way.
fn declared_by_user(tally: &Tally) -> Option<Verdict> {
    let meaning = &tally.column.meaning;
    match meaning.kind.or(meaning.is_measured().then_some(Kind::Number)) {
        Some(kind) if !kind.is_feature() => say(kind, "It was asked to be left out."),
        _ if tally.present == 0 => say(Kind::Ignore, "Every value is missing."),
        Some(Kind::Number)
            if tally.rows(|level| {
                level.parsed != Parsed::Text || tally.column.measure(level.text).is_some()
            }) == 0 =>
        {
            say(Kind::Ignore, "It is declared numeric, but holds no number.")
        }
        Some(Kind::Number) => {
            measured::mixed_units(tally).or(say(Kind::Number, "It is declared numeric."))
        }
        Some(Kind::Codes) => coded::declared(tally),
        kind => say(kind?, "It is declared categorical."),
    }
}

/// A column with one value says nothing, unless it is blank in some rows: then being recorded is
/// the information.
fn constant(tally: &Tally) -> Option<Verdict> {
    (tally.distinct == 1 && tally.missing == 0).then_some(())?;
    say(Kind::Ignore, "Every row has the same value.")
}

/// A file's own types hold, except that they do not mark ids.
fn declared_by_source(tally: &Tally) -> Option<Verdict> {
    match tally.column.declared()? {
        Declared::Date(_) => say(Kind::Date, "The file declares it a date."),
        Declared::Nominal(_) => (ids::named(tally).or_else(|| ids::unique_words(tally)))
            .or(say(Kind::Category, "The file declares its levels.")),
        Declared::Numeric => [dates, ids::personal, too_close, ids::named, ids::serial]
            .iter()
            .find_map(|rule| rule(tally))
            .or(say(Kind::Number, "The file declares it numeric.")),
        Declared::Index => say(Kind::Id, "It is the index of a frame."),
        Declared::Duration { .. } => say(Kind::Number, "It holds lengths of time."),
        Declared::Text | Declared::Categorical => None,
    }
}

fn dates(tally: &Tally) -> Option<Verdict> {
    let counts_days = |level: &Level| level.number().is_some_and(|value| value > LEAST_PACKED_DATE);

    let is_packed = |way: u8| {
        tally.mostly(|level| level.number().is_some_and(|value| packings(value) >> way & 1 == 1))
    };
    let could_be_packed =
        tally.numbers.len() > LONGEST_SCALE || tally.numbers.first() > Some(&LEAST_FULL_DATE);
    (tally.mostly(|level| is_date(level.text))
        || tally.hint == NameHint::Date && tally.mostly(counts_days)
        || are_serial_dates(tally)
        || could_be_packed && (0..8).any(is_packed))
    .then_some(())?;
    say(Kind::Date, "It holds dates or times; derive an age or an interval from it to use it.")
}

/// A spreadsheet's numbers for days. Few amounts keep within those of recent decades, and their names say so.
fn are_serial_dates(tally: &Tally) -> bool {
    let [first, .., last] = tally.numbers[..] else { return false };
    let names_an_event = || words(tally.column.name()).iter().any(|word| is_among(word, EVENTS));
    let is_span = last < RECENT_DAYS.end
        && tally.numbers.len() >= LONGEST_SCALE
        && matches!(tally.hint, NameHint::Nothing | NameHint::Quantity);
    is_span
        && (first >= RECENT_DAYS.start && tally.all_whole()
            || first > LEAST_PACKED_DATE && names_an_event())
        && !names_an_amount(tally.column.name())
}

/// Such as times in seconds since 1970, within one minute.
fn too_close(tally: &Tally) -> Option<Verdict> {
    let [lowest, .., highest] = tally.numbers[..] else { return None };
    (tally.numbers.len() == tally.distinct && (lowest as f32).next_up() >= highest as f32)
        .then_some(())?;
    refuse(message!(
        "is left out, as single precision cannot tell its numbers apart; subtract a constant from them"
    ))
}

fn numbers(tally: &Tally) -> Option<Verdict> {
    let numbers = tally.rows(|level| level.number().is_some());
    let words = tally.rows(|level| level.parsed == Parsed::Text);
    let (values, others) = (tally.numbers.len(), tally.distinct - tally.numbers.len());
    let few_strays = (tally.present - numbers) * ROWS_PER_STRAY <= tally.present;
    let only_limits = words == 0 && values > others;
    let varied =
        values > LONGEST_SCALE && values > 2 * others || values > others && !tally.all_whole();
    let very_varied = values > MANY_VALUES && values > VALUES_PER_WORD * others;
    if numbers == 0
        || !(few_strays || only_limits || varied && words * 2 <= tally.present || very_varied)
    {
        None
    } else if matches!(tally.hint, NameHint::Id | NameHint::Code) && tally.all_whole() {
        let reason = format!("It is named like a code, and holds {values} whole numbers.");
        ids::nearly_unique(tally).or(say(Kind::Category, reason))
    } else if others == 0 {
        say(Kind::Number, "Every value is a number.")
    } else {
        say(Kind::Number, format!("{numbers} of its {} values are plain numbers.", tally.present))
    }
}
