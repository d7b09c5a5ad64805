//! The rules that give a column its kind.

use super::hints::{NameHint, name_hint};
use super::profile::Asked;
use super::tally::{Level, Tally};
use super::{Kind, Why};
use crate::base::quote;
use crate::data::codes::{has_leading_zero, is_code, is_lettered_code};
use crate::data::dates::is_date;
use crate::data::table::{Declared, Parsed};

/// With fewer values than this, being all different is no sign of an id.
const FEWEST_FOR_ID: usize = 10;
/// A column named as an id may have this many levels, or one to every 20 rows, as a category.
const LEVELS_OF_CODED_ID: usize = 30;
/// Above this, an id-named column is an id however often it repeats.
const MOST_LEVELS_OF_CODED_ID: usize = 200;

type Verdict = (Kind, String);

pub(super) fn judge(tally: &Tally, asked: Option<Asked>) -> Verdict {
    let say = |kind, reason: &str| (kind, reason.to_owned());
    match (asked, tally.column.declared()) {
        (Some(Asked::Ignore), _) => say(Kind::Ignored(Why::Asked), "It was asked to be left out."),
        _ if tally.present == 0 => say(Kind::Ignored(Why::AllMissing), "Every value is missing."),
        (Some(Asked::Numeric), _) if tally.rows(|level| level.parsed != Parsed::Text) == 0 => {
            say(Kind::Ignored(Why::AllMissing), "It is listed in --numeric, but holds no number.")
        }
        (Some(Asked::Numeric), _) => say(Kind::Number, "It is listed in --numeric."),
        (Some(Asked::Categorical), _) => say(category(tally), "It is listed in --categorical."),
        (Some(Asked::Codes), _) => {
            let used = |&mark: &char| tally.levels.iter().any(|level| level.text.contains(mark));
            say(
                Kind::Codes { separator: LIST_MARKS.into_iter().find(used) },
                "It is listed in --codes.",
            )
        }
        // With some rows missing, whether there is a value is information.
        _ if tally.distinct == 1 && tally.missing == 0 => {
            say(Kind::Ignored(Why::Constant), "Every row has the same value.")
        }
        (_, Some(Declared::Date(_))) => {
            say(Kind::Ignored(Why::Date), "The file declares it a date.")
        }
        (_, Some(Declared::Nominal(_))) => unique_words(tally).unwrap_or(say(
            Kind::Category { numeric_levels: false },
            "The file declares its levels.",
        )),
        (_, Some(Declared::Numeric)) => identifier(tally, name_hint(tally.column.name()))
            .unwrap_or(say(Kind::Number, "The file declares it numeric.")),
        _ => guess(tally),
    }
}

fn guess(tally: &Tally) -> Verdict {
    let hint = name_hint(tally.column.name());
    date(tally, hint)
        .or_else(|| identifier(tally, hint))
        .or_else(|| code_lists(tally))
        .or_else(|| codes(tally, hint))
        .or_else(|| number(tally, hint))
        .or_else(|| unique_words(tally))
        .unwrap_or_else(|| {
            let word = tally.example(|level| level.number().is_none()).unwrap_or_default();
            (
                category(tally),
                format!("It has {} level(s), such as {}.", tally.distinct, quote(word)),
            )
        })
}

/// Numbers are compared by value unless zeros in front, or their length, make them names.
fn category(tally: &Tally) -> Kind {
    let spelled = tally.levels.iter().any(|level| has_leading_zero(level.text));
    let exact = tally.numbers.iter().all(|value| value.abs() < 1e15);
    Kind::Category { numeric_levels: !tally.numbers.is_empty() && !spelled && exact }
}

fn date(tally: &Tally, hint: NameHint) -> Option<Verdict> {
    let packed = |level: &Level| level.number().is_some_and(|value| value > 10_000.0);
    let dates =
        tally.mostly(|level| is_date(level.text)) || hint == NameHint::Date && tally.mostly(packed);
    let reason = "It holds dates or times; derive an age or an interval from it to use it.";
    dates.then(|| (Kind::Ignored(Why::Date), reason.to_owned()))
}

/// Ids that their name or their order gives away. Distinct measurements are not ids.
fn identifier(tally: &Tally, hint: NameHint) -> Option<Verdict> {
    let Tally { distinct, present, .. } = *tally;
    let unique = distinct == present;
    let whole = tally.all_whole() && tally.numbers.len() == distinct;
    let index_column = tally.is_first && tally.column.unnamed;
    let many = distinct > (present / 20).clamp(LEVELS_OF_CODED_ID, MOST_LEVELS_OF_CODED_ID);
    let span =
        tally.numbers.last().zip(tally.numbers.first()).map_or(0.0, |(high, low)| high - low);
    let is_packed = span < 2.0 * present as f64 * tally.thinning;
    let lowest = tally.numbers.first().copied().unwrap_or_default();
    // Ages 20 to 80, once each, are not a serial number; hundreds of values packed as closely are.
    let serial = hint != NameHint::Quantity && (lowest >= 1000.0 || present >= 150);
    let from_start = hint != NameHint::Quantity
        && tally.counts_from.is_some_and(|first| first == 0.0 || first == 1.0);
    let reason = if index_column && unique && tally.all_whole() {
        "It has no name and differs in every row, like an index.".to_owned()
    } else if tally.all_whole()
        && (hint == NameHint::Person || hint == NameHint::Id && (many || distinct * 2 > present))
    {
        format!("It is named like an id and has {distinct} distinct values in {present} rows.")
    } else if (from_start || serial && tally.counts_from.is_some()) && present >= FEWEST_FOR_ID {
        "It counts the rows.".to_owned()
    } else if serial && whole && unique && present >= 50 && is_packed {
        "It holds a run of whole numbers, each of them once, like a serial number.".to_owned()
    } else {
        return None;
    };
    Some((Kind::Ignored(Why::Id), reason))
}

const LIST_MARKS: [char; 4] = [';', '|', ',', ' '];

/// Cells that hold several codes.
fn code_lists(tally: &Tally) -> Option<Verdict> {
    LIST_MARKS.into_iter().find_map(|mark| {
        let is_list = |level: &Level| level.text.contains(mark) && level.parsed == Parsed::Text;
        let example = tally.example(is_list)?;
        let all_codes = |level: &Level| parts(level.text, mark).all(is_code);
        // A slip such as `1,2,3` among decimal commas is not a list.
        let lists = tally.rows(|level| is_list(level) && all_codes(level));
        let lettered = |level: &Level| parts(level.text, mark).any(is_lettered_code);
        let plain = !matches!(mark, ',' | ' ') || tally.example(lettered).is_some();
        let coded = lists > 0 && tally.mostly(all_codes) && (plain || lists * 10 > tally.present);
        let reason = format!("Its cells list several codes, such as {}.", quote(example));
        (coded || is_list_of_terms(tally, mark))
            .then_some((Kind::Codes { separator: Some(mark) }, reason))
    })
}

fn parts(cell: &str, mark: char) -> impl Iterator<Item = &str> {
    cell.split(mark).map(str::trim).filter(|part| !part.is_empty())
}

/// `asthma;copd`: many combinations of fewer terms.
fn is_list_of_terms(tally: &Tally, mark: char) -> bool {
    if !matches!(mark, ';' | '|')
        || tally.rows(|level| level.text.contains(mark)) * 10 < tally.present
    {
        return false;
    }
    let terms = tally.levels.iter().flat_map(|level| parts(level.text, mark));
    terms.collect::<std::collections::HashSet<_>>().len() < tally.levels.len()
}

fn codes(tally: &Tally, hint: NameHint) -> Option<Verdict> {
    if !tally.mostly(|level| is_code(level.text)) {
        return None;
    }
    let numbers = tally.rows(|level| level.number().is_some());
    // Padding to two digits, as in months and hours, marks no code.
    let padded = |level: &Level| {
        has_leading_zero(level.text)
            && level.text.split('.').next().is_some_and(|stem| stem.len() > 2)
    };
    let reason = if let Some(code) = tally.example(|level| is_lettered_code(level.text)) {
        let dotted = tally.levels.iter().any(|level| level.text.contains('.'));
        if numbers == 0 && !dotted && hint != NameHint::Diagnosis && tally.distinct <= FEWEST_FOR_ID
        {
            return None;
        }
        format!("It holds codes such as {}.", quote(code))
    } else if let Some(code) = tally.example(padded) {
        format!("Its numbers keep zeros in front, as in {}, so they are codes.", quote(code))
    } else if hint == NameHint::Diagnosis
        && tally.numbers.last().is_some_and(|&most| most >= 100.0)
        && !is_measured(tally.column.name())
        && !is_evenly_spread(tally)
    {
        "It is named like a diagnosis, and its numbers have the form of codes.".to_owned()
    } else if hint == NameHint::Code && !tally.all_whole() {
        "It is named like a code.".to_owned()
    } else {
        return None;
    };
    // Real codes recur, even in a small table; serial numbers such as P0012 do not.
    let dotted = tally.levels.iter().any(|level| level.text.contains('.'));
    if is_nearly_unique(tally) && !dotted && hint != NameHint::Diagnosis {
        return Some(unique_id(tally));
    }
    Some((Kind::Codes { separator: None }, reason))
}

/// Some diagnoses are always common. Day numbers, such as the date of a diagnosis, are all rare.
fn is_evenly_spread(tally: &Tally) -> bool {
    tally.all_whole()
        && tally.numbers.iter().all(|value| (1e3..1e5).contains(value))
        && tally.levels.iter().all(|level| level.rows * 100 < tally.present)
}

/// `diag_1` and `ICD9` name a code, but `bp_at_dx` names a measurement.
fn is_measured(name: &str) -> bool {
    let name = name.to_lowercase();
    !["icd", "dx", "diag", "cpt", "snomed", "drg", "prim", "main"]
        .iter()
        .any(|s| name.starts_with(s))
        && !name.contains("code")
}

fn number(tally: &Tally, hint: NameHint) -> Option<Verdict> {
    let numbers = tally.rows(|level| level.number().is_some());
    let words = tally.rows(|level| level.parsed == Parsed::Text);
    let values = tally.numbers.len();
    let others = tally.distinct - values;
    // `0 / 1 / 2 / 3+` is a scale of levels, but a lab column has many values and few oddities.
    let few_strays = (tally.present - numbers) * 20 <= tally.present;
    let varied = values > 10 && values > 2 * others || values > others && !tally.all_whole();
    let limited = words == 0 && values > others;
    if numbers == 0
        || !(few_strays
            || limited
            || varied && words * 2 <= tally.present
            || values > 30 && values > 5 * others)
    {
        return None;
    }
    if matches!(hint, NameHint::Id | NameHint::Code) && tally.all_whole() {
        if is_nearly_unique(tally) {
            return Some(unique_id(tally));
        }
        let reason = format!("It is named like a code, and holds {values} whole numbers.");
        return Some((category(tally), reason));
    }
    let reason = match others {
        0 => "Every value is a number.".to_owned(),
        _ => format!("{numbers} of its {} values are plain numbers.", tally.present),
    };
    Some((Kind::Number, reason))
}

fn is_nearly_unique(tally: &Tally) -> bool {
    tally.present >= FEWEST_FOR_ID && tally.distinct * 10 >= tally.present * 9
}

fn unique_id(tally: &Tally) -> Verdict {
    let Tally { distinct, present, .. } = tally;
    let reason =
        format!("It has {distinct} distinct values in {present} rows, like an id or a name.");
    (Kind::Ignored(Why::Id), reason)
}

/// Names, keys and notes.
fn unique_words(tally: &Tally) -> Option<Verdict> {
    let Tally { distinct, present, .. } = *tally;
    let sentences = tally.rows(|level| level.text.split_whitespace().nth(4).is_some());
    if sentences * 2 > present && distinct * 2 > present && present >= FEWEST_FOR_ID {
        let reason = "It holds free text, which seldom repeats.";
        return Some((Kind::Ignored(Why::FreeText), reason.to_owned()));
    }
    let is_key = |level: &Level| {
        level.text.len() >= 32 && level.text.bytes().all(|b| b == b'-' || b.is_ascii_hexdigit())
    };
    let named = tally.column.name().to_lowercase().replace([' ', '_'], "");
    let personal =
        ["", "patient", "first", "last", "sur", "full"].contains(&named.trim_end_matches("name"));
    let keys = (personal || tally.mostly(is_key))
        && (distinct > LEVELS_OF_CODED_ID || distinct == present);
    let singles = tally.rows(|level| level.rows == 1);
    let scattered = singles > 50
        && (distinct * 2 > present || singles * 4 > present && singles * 10 > distinct * 9);
    (is_nearly_unique(tally) || keys || scattered).then(|| unique_id(tally))
}
