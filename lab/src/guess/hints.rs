//! What a column's name hints at.

/// What a column's name says about its cells.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum NameHint {
    /// `patient_nbr`, `subject_id`, `MRN`: never a category.
    Person,
    /// `phone`, `nhs_number`, `email`: personal, if its values are long.
    Contact,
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

const CONTACTS: [&str; 22] = [
    "phone",
    "telephone",
    "telefon",
    "tel",
    "mobile",
    "cellphone",
    "fax",
    "contact",
    "email",
    "nhs",
    "nino",
    "passport",
    "licence",
    "license",
    "insurance",
    "policy",
    "iban",
    "card",
    "npi",
    "medicare",
    "bsn",
    "personnummer",
];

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
    } else if any(&CONTACTS) {
        NameHint::Contact
    } else if counts {
        NameHint::Quantity
    } else if any(&[
        "date",
        "dob",
        "timestamp",
        "datetime",
        "datum",
        "fecha",
        "birthdate",
        "birthday",
    ]) || last == "dt" && words.len() > 1
    {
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
pub(super) fn words(name: &str) -> Vec<String> {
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

/// Whether a column's name says that it identifies rows or people.
#[cfg(feature = "files")]
pub(crate) fn is_named_like_an_id(name: &str) -> bool {
    name == "#" || matches!(name_hint(name), NameHint::Person | NameHint::Id)
}
