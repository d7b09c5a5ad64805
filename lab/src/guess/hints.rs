//! What a column's name hints at.

/// What a column's name says about its cells.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum NameHint {
    /// `patient_nbr`, `USUBJID`, `MRN`: never a category.
    Person,
    /// `id`, `record_no`, `encounter_id`: the id of a patient, or of something that one patient has.
    Record,
    /// `phone`, `nhs_number`, `email`: personal, if its values are long.
    Contact,
    /// `doctor_id`, `admission_type_id`.
    Id,
    /// `age`, `num_visits`, `days`.
    Quantity,
    /// `payer_code`, `zip`, `ward_id`.
    Code,
    /// `icd9`, `diag_1`.
    Diagnosis,
    /// `admission_date`, `DOB`.
    Date,
    Nothing,
}

const PEOPLE: &str = "patient pt pat subject subj usubj person participant member individual proband paciente paziente";
const RECORDS: &str = "p record case row sample study encounter admission hadm stay visit episode account serial hospital hosp unit";
const ID_WORDS: &str = "id identifier nbr no nr num number";
const PLACES: &str = "ward hospital hosp site centre center clinic unit careunit department dept region county \
    state country district practice facility city zip zipcode postcode room bed specialty school";
const CLINICAL_TERMS: &str = "drug medication medicine atc ndc rxnorm procedure operation treatment therapy regimen \
    condition disease organism antibiotic vaccine loinc hrg type team surgeon doctor physician";
const CONTACTS: &str = "phone telephone telefon tel mobile cellphone fax contact email nhs nino passport licence \
    license insurance policy iban card npi medicare bsn personnummer";

const AMOUNTS: &str = "income salary wage wages earnings pay cost costs price charge charges fee amount revenue \
    budget usd eur gbp count total population platelets plt wbc load copies reads steps volume weight";

/// Whether a word is one of a list with spaces between them.
pub(crate) fn is_among(word: &str, list: &str) -> bool {
    list.split(' ').any(|own| own == word)
}

/// How a column's values are spread, which settles a name that could mean two things.
#[derive(Clone, Copy)]
pub(super) struct Spread {
    pub(super) distinct: usize,
    pub(super) rows: usize,
    /// Whether every value has a digit in it.
    pub(super) is_numbered: bool,
}

/// With fewer values than this, `subject` may be a topic, and `study_id` a category.
pub(super) const MANY_IDS: usize = 20;
/// Or than this, if they are numbered. `PID` is also a disease, coded 0 and 1.
const NUMBERED_IDS: usize = 5;
/// A place has at least so many rows on average. Otherwise `hospital_id` numbers a hospital's patients.
const ROWS_PER_PLACE: usize = 8;

pub(super) fn name_hint(name: &str, spread: Spread) -> NameHint {
    let words = words(name);
    let words: Vec<&str> = words.iter().map(String::as_str).collect();
    let any = |list: &str| words.iter().any(|word| is_among(word, list));
    let (first, last) = (*words.first().unwrap_or(&""), *words.last().unwrap_or(&""));
    // Whether it is the id of one of these, as in `case_no`, `id_case` and `caseid`.
    let is_id_of = |owners: &str, endings: &str| match words[..] {
        ["id", owner] if is_among(owner, owners) => true,
        [.., owner, ending] if is_among(owner, owners) && is_among(ending, endings) => true,
        _ => endings
            .split(' ')
            .filter_map(|ending| last.strip_suffix(ending))
            .any(|owner| is_among(owner, owners)),
    };
    let has_many = spread.distinct >= MANY_IDS;
    let is_bare = |names: &str| {
        words.len() == 1
            && is_among(last, names)
            && !name.contains(|c: char| c.is_ascii_digit())
            && (has_many || spread.is_numbered && spread.distinct >= NUMBERED_IDS)
    };
    let counts = is_among(first, "n num number no") && words.len() > 1
        || any("count age days years months time score year total");
    let is_id = is_among(last, "id nbr identifier")
        || first == "id"
        || any("uuid guid")
        || words == ["unnamed"];

    let is_record = is_id_of(RECORDS, ID_WORDS) || is_id_of("study case record sample", "code ref");
    let is_diagnosis = any("icd dx diag diagnosis cpt snomed drg");

    // `PT` alone is a prothrombin time.
    if is_id_of(PEOPLE, ID_WORDS)
        || is_id_of(PEOPLE, "code key ref name")
        || is_among(last, "mrn ssn")
        || is_id_of("mrn ssn", ID_WORDS)
        || is_bare("pid")
        || is_bare(PEOPLE) && last != "pt"
    {
        NameHint::Person
    } else if any(CONTACTS) {
        NameHint::Contact
    } else if counts {
        NameHint::Quantity
    } else if any("date dob timestamp datetime datum fecha birthdate birthday")
        || last == "dt" && words.len() > 1
    {
        NameHint::Date
    } else if is_id_of(PLACES, ID_WORDS) && spread.rows >= ROWS_PER_PLACE * spread.distinct {
        NameHint::Code
    } else if is_bare("id") || is_record && has_many {
        NameHint::Record
    } else if (is_id || is_id_of(RECORDS, ID_WORDS))
        && !(is_diagnosis && spread.rows >= 2 * spread.distinct)
    {
        NameHint::Id
    } else if is_diagnosis {
        NameHint::Diagnosis
    } else if last.ends_with("code") || is_among(last, "cd zip") && words != ["cd"] {
        NameHint::Code
    } else {
        NameHint::Nothing
    }
}

/// Whether a name is that of something which many patients share, such as a ward or a drug, or of its code.
pub(super) fn names_something_shared(name: &str) -> bool {
    let is_shared = |word: &str| is_among(word, PLACES) || is_among(word, CLINICAL_TERMS);
    words(name).iter().any(|word| is_shared(word.strip_suffix("id").unwrap_or(word)))
}

/// The runs of letters in `snake_case` or `CamelCase`, in lower case.
pub(crate) fn words(name: &str) -> Vec<String> {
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

/// Whether a name is that of something which no test measures: who the patient is, where they were,
/// what they were given or diagnosed with, or whether a test was done.
pub(crate) fn names_no_test(name: &str) -> bool {
    const OF_THE_RECORD: &str = "age sex gender race ethnicity ethnic marital language religion \
        education occupation income insurance payer source admission admissions discharge visits \
        inpatient outpatient emergency history prior previous measured ordered icd dx diag diagnosis \
        diagnoses medications procedures id";
    let words = words(name);
    // The end of `glucose_on_admission` only says when.
    let when = words.iter().skip(1).position(|word| is_among(word, "at on before after per by"));
    let is_listed = |word: &String| {
        [OF_THE_RECORD, PLACES, CLINICAL_TERMS].iter().any(|list| is_among(word, list))
    };
    // `admission_glucose` is a test, and `glucose_measured` is not.
    words[..when.map_or(words.len(), |at| at + 1)]
        .iter()
        .rfind(|word| !is_among(word, "code group years in of"))
        .is_some_and(is_listed)
        || words.first().is_some_and(|word| is_among(word, "age on query history prior previous"))
}

/// Whether a name is that of a sum of money, a count or the like.
pub(super) fn names_an_amount(name: &str) -> bool {
    words(name).iter().any(|word| is_among(word, AMOUNTS))
}

/// Whether a column's name says that it identifies rows or people.
#[cfg(feature = "files")]
pub(crate) fn is_named_like_an_id(name: &str) -> bool {
    let spread = Spread { distinct: MANY_IDS, rows: MANY_IDS, is_numbered: true };
    name == "#"
        || matches!(name_hint(name, spread), NameHint::Person | NameHint::Record | NameHint::Id)
}

#[test]
fn a_name_tells_a_test_from_the_rest_of_a_record() {
    let tests = ["tsh", "thal", "admission_glucose", "sodium on admission", "A1Cresult", "weight"];
    assert!(tests.iter().all(|name| !names_no_test(name)));
    let others = [
        "Sex",
        "age in years",
        "payer_code",
        "medical_specialty",
        "TSH_measured",
        "diag_1",
        "number_inpatient",
        "referral source",
        "on_thyroxine",
        "admission_type_id",
    ];
    assert!(others.iter().all(|name| names_no_test(name)));
}
