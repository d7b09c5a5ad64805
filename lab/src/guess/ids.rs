//! The rules that find ids, names and notes. Distinct measurements are not ids.

use super::hints::{MANY_IDS, NameHint, names_something_shared};
use super::tally::{Level, Tally};
use super::verdict::{Verdict, say};
use crate::guess::hints::names_an_amount;
use crate::table::{Kind, Meaning, Parsed};

/// With fewer values than this, being all different is no sign of an id.
pub(super) const FEWEST_FOR_ID: usize = 10;
/// A column such as `ward_id` is a category up to one level for this many rows, within these limits.
const ROWS_PER_CODED_ID: usize = 20;
const CODED_IDS: [usize; 2] = [30, 200];
/// A run of whole numbers is a serial number only if it starts at least this high, or is at least
/// this long. Otherwise a small table with one patient of each age would look like one.
const LEAST_SERIAL: f64 = 1000.0;
const LONG_SERIES: usize = 150;
/// Fewer values can all be different, or fill their range, by chance.
const FEWEST_FOR_SPREAD: usize = 50;
/// A cell with this many words is a sentence, and not the name of a category.
const WORDS_IN_A_SENTENCE: usize = 5;
/// The hexadecimal digits of a UUID or an MD5 hash.
const KEY_LENGTH: usize = 32;

/// Telephone numbers span at least this range. Long numbers that lie closer together are readings
/// of a clock or a counter.
const LEAST_SPREAD_OF_CONTACTS: f64 = 1e6;
/// The digits of a local telephone number, and of a national one or a social security number.
const DIGITS_OF_A_CONTACT: [usize; 2] = [7, 9];

/// Telephone numbers, e-mail addresses and the like, however often a patient recurs.
pub(super) fn personal(tally: &Tally) -> Option<Verdict> {
    let digits = |level: &Level| {
        level.number().filter(|_| level.text.is_empty()).map_or_else(
            || level.text.bytes().filter(u8::is_ascii_digit).count(),
            |number| number.log10() as usize + 1,
        )
    };
    let is_address =
        |level: &Level| level.text.split_once('@').is_some_and(|(_, host)| host.contains('.'));
    let is_dialled = |level: &Level| {
        let groups = level.text.split(|c| " -.()+/".contains(c)).filter(|group| !group.is_empty());
        let lengths: Vec<usize> = groups
            .map(
                |group| {
                    if group.bytes().all(|byte| byte.is_ascii_digit()) { group.len() } else { 0 }
                },
            )
            .collect();
        !lengths.contains(&0)
            && (matches!(lengths[..], [.., 3, 2 | 3, 4])
                || level.text.starts_with(['+', '(', '0'])
                    && digits(level) >= DIGITS_OF_A_CONTACT[1]
                    && lengths.len() > 1)
    };
    let is_named = tally.hint == NameHint::Contact
        && tally.all_whole()
        && tally.mostly(|level| digits(level) >= DIGITS_OF_A_CONTACT[0]);
    // A telephone number always has the same length and is not round. Large measurements differ in
    // length, or end in zeros.
    let length = tally.levels.first().map_or(0, digits);
    let is_long = matches!(tally.hint, NameHint::Nothing | NameHint::Contact)
        && tally.numbers.len() >= FEWEST_FOR_ID
        && tally.all_whole()
        && length >= DIGITS_OF_A_CONTACT[1]
        && tally.numbers[tally.numbers.len() - 1] - tally.numbers[0] > LEAST_SPREAD_OF_CONTACTS
        && tally.mostly(|level| {
            digits(level) == length && level.number().is_some_and(|number| number % 1000.0 != 0.0)
        })
        && tally.distinct * 4 > tally.present;
    (is_named
        || is_long
        || tally
            .mostly(|level| level.number().is_none() && (is_address(level) || is_dialled(level))))
    .then_some(())?;
    say(Kind::Id, "It holds personal numbers or addresses, or times as long numbers.")
}

/// Ids that their name gives away.
pub(super) fn named(tally: &Tally) -> Option<Verdict> {
    let Tally { distinct, present, hint, .. } = *tally;
    let many = distinct > (present / ROWS_PER_CODED_ID).clamp(CODED_IDS[0], CODED_IDS[1]);
    let is_id = matches!(hint, NameHint::Person | NameHint::Record)
        || hint == NameHint::Id && (many || distinct * 2 > present);
    (is_id && tally.all_whole()).then_some(())?;
    say(
        Kind::Id,
        format!("It is named like an id and has {distinct} distinct values in {present} rows."),
    )
}

/// Ids that their order gives away.
pub(super) fn serial(tally: &Tally) -> Option<Verdict> {
    let Tally { distinct, present, hint, .. } = *tally;
    let (unique, whole) = (distinct == present, tally.all_whole());
    let [lowest, highest] =
        [tally.numbers.first(), tally.numbers.last()].map(|end| end.copied().unwrap_or_default());
    let fills_half_its_range = highest - lowest < 2.0 * present as f64 * tally.thinning;
    let serial = hint != NameHint::Quantity && (lowest >= LEAST_SERIAL || present >= LONG_SERIES);
    let counts = |first| serial || hint != NameHint::Quantity && (first == 0.0 || first == 1.0);
    if tally.index == 0 && tally.column.unnamed && unique && whole {
        say(Kind::Id, "It has no name and differs in every row, like an index.")
    } else if tally.counts_from.is_some_and(counts) && present >= FEWEST_FOR_ID {
        say(Kind::Id, "It counts the rows.")
    } else if serial
        && whole
        && tally.numbers.len() == present
        && present >= FEWEST_FOR_SPREAD
        && fills_half_its_range
    {
        say(Kind::Id, "It holds a run of whole numbers, each of them once, like a serial number.")
    } else {
        None
    }
}

/// Nine values in ten are different.
pub(super) fn nearly_unique(tally: &Tally) -> Option<Verdict> {
    unique(tally)
        .filter(|_| tally.present >= FEWEST_FOR_ID && tally.distinct * 10 >= tally.present * 9)
}

fn unique(Tally { distinct, present, .. }: &Tally) -> Option<Verdict> {
    say(
        Kind::Id,
        format!("It has {distinct} distinct values in {present} rows, like an id or a name."),
    )
}

/// Names, keys and notes.
pub(super) fn unique_words(tally: &Tally) -> Option<Verdict> {
    let Tally { distinct, present, .. } = *tally;
    let seldom_repeats = distinct * 2 > present;
    let sentences =
        tally.rows(|level| level.text.split_whitespace().nth(WORDS_IN_A_SENTENCE - 1).is_some());
    if sentences * 2 > present && seldom_repeats && present >= FEWEST_FOR_ID {
        return say(Kind::Text, "It holds free text, which seldom repeats.");
    }
    let is_key = |level: &Level| {
        level.text.len() >= KEY_LENGTH
            && level.text.bytes().all(|b| b == b'-' || b.is_ascii_hexdigit())
    };
    let named = tally.column.name().to_lowercase().replace([' ', '_'], "");
    let personal =
        ["", "patient", "first", "last", "sur", "full"].contains(&named.trim_end_matches("name"));
    let keys =
        (personal || tally.mostly(is_key)) && (distinct > CODED_IDS[0] || distinct == present);
    // Such as a comment that most rows leave at its default: nine levels in ten occur once.
    let singles = tally.rows(|level| level.rows == 1);
    let scattered = singles > FEWEST_FOR_SPREAD
        && (seldom_repeats || singles * 4 > present && singles * 10 > distinct * 9);
    if keys || scattered { unique(tally) } else { nearly_unique(tally) }
}

/// A person's name fills at most so many rows on average.
const ROWS_PER_NAME: usize = 20;

/// What a column's name and values say of its naming the patient.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Identity {
    /// Its name says that it does.
    Patient,
    /// It is the id of a patient, or of something that only one patient has, such as a stay.
    Record,
    /// It makes many small groups, so the other columns must tell.
    Possible,
    None,
}

pub(super) fn identity(tally: &Tally, kind: Kind) -> Identity {
    let Meaning { kind: declared, is_kept, .. } = tally.column.meaning;
    let is_input =
        is_kept || declared.is_some_and(Kind::is_feature) || tally.column.meaning.is_measured();
    let has_small_groups =
        || tally.levels.iter().all(|level| level.rows * MANY_IDS <= tally.present);
    let (name, is_word) = (tally.column.name(), |level: &Level| {
        level.parsed == Parsed::Text && !level.text.contains(|c: char| c.is_ascii_digit())
    });
    match tally.hint {
        _ if is_input || !tally.all_whole() || matches!(kind, Kind::Date | Kind::Text) => {
            Identity::None
        }
        NameHint::Person if tally.distinct > 1 => Identity::Patient,
        NameHint::Record => Identity::Record,
        NameHint::Quantity | NameHint::Diagnosis | NameHint::Date => Identity::None,
        _ if !has_small_groups() => Identity::None,
        NameHint::Contact if kind == Kind::Id => Identity::Record,
        _ if kind == Kind::Id => Identity::Possible,
        _ if names_something_shared(name) || names_an_amount(name) => Identity::None,
        // Such as a species, or a disease by its name.
        _ if tally.present > ROWS_PER_NAME * tally.distinct && tally.mostly(is_word) => {
            Identity::None
        }
        _ => Identity::Possible,
    }
}
