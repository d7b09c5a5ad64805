//! Oddities in a column that its user should know of.

use std::collections::HashMap;

use super::tally::{Level, Tally};
use crate::base::{Message, message, quote};
use crate::data::table::{Kind, Parsed};

pub(super) fn remarks(tally: &Tally, kind: Kind) -> Vec<Message> {
    let mut notes = Vec::new();
    let mut note = |test: &dyn Fn(&Level) -> bool, what: &str| {
        if let Some(example) = tally.example(test) {
            notes.push(
                format!("{} cell(s) such as {} {what}", tally.rows(test), quote(example)).into(),
            );
        }
    };
    match kind {
        Kind::Number => {
            note(&|level| matches!(level.parsed, Parsed::Bounded(_)), "are read as their limit");
            note(&|level| level.parsed == Parsed::Text, "are not numbers, and are read as missing");
            let percent = |level: &Level| level.number().is_some() && level.text.ends_with('%');
            note(&percent, "are read as the number before the percent sign");
            notes.extend(sentinel(tally));
            // Days from 1900, for the years 1990 to 2040.
            let serial = |value: &f64| (32_874.0..51_500.0).contains(value);
            if tally.numbers.len() > 9 && tally.all_whole() && tally.numbers.iter().all(serial) {
                notes.push(message!("these may be a spreadsheet's dates; if so, pass [ignore]"));
            }
        }
        Kind::Category => {
            if tally.has_numeric_levels() && tally.distinct < tally.levels.len() {
                notes.push(
                    "spellings of one number, such as 1.0 and 1, are one level".to_owned().into(),
                );
            }
            notes.extend(case_variants(tally));
        }
        _ => {}
    }
    notes
}

/// A value such as -999 or 9999, far from all others, usually stands for "not recorded".
fn sentinel(tally: &Tally) -> Option<Message> {
    let [lowest, second, .., last_but_one, highest] = tally.numbers[..] else { return None };
    let nines = |value: f64| [99.0, 999.0, 9999.0, 99_999.0].contains(&value.abs());
    let value = if nines(lowest) && lowest < 0.0 && second > lowest / 3.0 {
        lowest
    } else if nines(highest) && highest > 0.0 && last_but_one < highest / 3.0 {
        highest
    } else {
        return None;
    };
    Some(message!(
        "{} is far from every other value; if it means missing, list it in [missing]",
        value
    ))
}

fn case_variants(tally: &Tally) -> Option<Message> {
    let mut seen = HashMap::new();
    tally.levels.iter().filter(|level| !level.text.is_empty()).find_map(|level| {
        let (one, other) = (seen.insert(level.text.to_lowercase(), level.text)?, level.text);
        Some(message!(
            "{} and {} differ only in case, but are two levels",
            quote(one),
            quote(other)
        ))
    })
}
