//! Telling dates, codes and identifiers by how they and their columns' names are written.

const MONTHS: [&str; 12] = [
    "january",
    "february",
    "march",
    "april",
    "may",
    "june",
    "july",
    "august",
    "september",
    "october",
    "november",
    "december",
];

fn is_digits(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit())
}

/// A date in any common order, with or without a time, or a time alone.
pub(crate) fn is_date(cell: &str) -> bool {
    if cell.len() > 40 {
        return false;
    }
    let (date, timed) = match cell.split_once(':') {
        Some((before, after)) if after.get(..2).is_some_and(is_digits) => {
            let date = before.trim_end_matches(|c: char| c.is_ascii_digit());
            (date.trim_end_matches(['T', ' ']), (1..=2).contains(&(before.len() - date.len())))
        }
        _ => (cell, false),
    };
    if date.is_empty() {
        return timed;
    }
    let parts: Vec<&str> =
        date.split(['-', '/', '.', ' ', ',']).filter(|p| !p.is_empty()).collect();
    let within =
        |part: &str, most| part.len() <= 2 && part.parse().is_ok_and(|n| (1..=most).contains(&n));
    let named = |part: &str| {
        part.len() > 2 && MONTHS.iter().any(|month| month.starts_with(&part.to_ascii_lowercase()))
    };
    let month = |part: &str| within(part, 12) || named(part);
    let year = |part: &str| is_digits(part) && (part.len() == 2 || part.len() == 4);
    match parts[..] {
        [a, b, c] => {
            year(a) && month(b) && within(c, 31)
                || year(c) && (within(a, 31) && month(b) || month(a) && within(b, 31))
        }
        // SAS writes 01JAN2020.
        [one] => match (one.get(..2), one.get(2..5), one.get(5..)) {
            (Some(a), Some(b), Some(c)) => within(a, 31) && named(b) && year(c),
            _ => false,
        },
        _ => false,
    }
}

/// Digits with a zero in front, such as `008` or `038.9`.
pub(super) fn has_leading_zero(cell: &str) -> bool {
    matches!(cell.as_bytes(), [b'0', b'0'..=b'9', ..]) && is_code(cell)
}

/// Up to two letters, two digits, then letters, digits and one dot: `250.83`, `V57`, `C03CA01`.
/// A short whole number also counts, since exports drop the zeros of `008`.
pub(super) fn is_code(cell: &str) -> bool {
    let body = cell.trim_start_matches(|c: char| c.is_ascii_alphabetic());
    let (stem, detail) = body.split_once('.').unwrap_or((body, ""));
    let plain = |part: &str| part.bytes().all(|byte| byte.is_ascii_alphanumeric());
    let lettered = (1..=2).contains(&(cell.len() - body.len()));
    cell.len() <= 18
        && plain(detail)
        && (lettered && stem.get(..2).is_some_and(is_digits) && plain(stem)
            || body.len() == cell.len()
                && is_digits(stem)
                && (detail.is_empty() || is_digits(detail)))
}

/// A code that starts with a letter, and so cannot be a number.
pub(super) fn is_lettered_code(cell: &str) -> bool {
    cell.starts_with(|c: char| c.is_ascii_alphabetic()) && is_code(cell)
}

/// What a column's name says about its cells.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum NameHint {
    /// `patient_nbr`, `subject_id`, `MRN`: never a category.
    Person,
    /// `id`, `ward_id`, `record_no`.
    Id,
    /// `age`, `num_visits`, `days`.
    Quantity,
    /// `payer_code`, `zip`.
    Code,
    /// `icd9`, `diag_1`.
    Diagnosis,
    /// `admission_date`, `DOB`.
    Date,
    Nothing,
}

pub(super) fn name_hint(name: &str) -> NameHint {
    let words = words(name);
    let words: Vec<&str> = words.iter().map(String::as_str).collect();
    let any = |set: &[&str]| words.iter().any(|word| set.contains(word));
    let (first, last) = (*words.first().unwrap_or(&""), *words.last().unwrap_or(&""));
    let subject = |word: &str| {
        [
            "p",
            "pt",
            "pat",
            "patient",
            "subject",
            "subj",
            "record",
            "case",
            "row",
            "sample",
            "study",
            "encounter",
            "admission",
            "account",
            "serial",
            "hospital",
            "person",
            "participant",
        ]
        .contains(&word)
    };
    let counts = ["n", "num", "number", "no"].contains(&first) && words.len() > 1
        || any(&["count", "age", "days", "years", "months", "time", "score", "year", "total"]);
    let numbered = ["no", "nr", "num", "number"].contains(&last)
        && words.iter().rev().nth(1).is_some_and(|w| subject(w));
    let people = ["patient", "pt", "pat", "subject", "subj", "person", "participant"];
    let person = match words[..] {
        [who, "id" | "nbr" | "no" | "nr" | "num" | "number" | "code"] => people.contains(&who),
        [one] => one.strip_suffix("id").is_some_and(|who| who == "p" || people.contains(&who)),
        _ => false,
    };
    if person || any(&["mrn", "ssn"]) {
        NameHint::Person
    } else if counts {
        NameHint::Quantity
    } else if any(&["date", "dob", "timestamp", "datetime"]) {
        NameHint::Date
    } else if ["id", "nbr", "identifier"].contains(&last)
        || first == "id"
        || any(&["uuid", "guid"])
        || last.strip_suffix("id").is_some_and(subject)
        || numbered
        || words == ["unnamed"]
    {
        NameHint::Id
    } else if any(&["icd", "dx", "diag", "diagnosis", "cpt", "snomed", "drg"]) {
        NameHint::Diagnosis
    } else if last.ends_with("code") || ["cd", "zip"].contains(&last) && words != ["cd"] {
        NameHint::Code
    } else {
        NameHint::Nothing
    }
}

/// The runs of letters in `snake_case` or `CamelCase`, in lower case.
fn words(name: &str) -> Vec<String> {
    let mut spaced = String::new();
    let mut after_lower = false;
    for c in name.chars() {
        if c.is_uppercase() && after_lower || !c.is_alphabetic() {
            spaced.push(' ');
        }
        spaced.extend(c.to_lowercase().filter(|c| c.is_alphabetic()));
        after_lower = c.is_lowercase();
    }
    spaced.split_whitespace().map(str::to_owned).collect()
}
