//! Telling stays in hospital from other visits, by the class that their table gives them.

use unicode_normalization::UnicodeNormalization;

use crate::table::Column;

/// The classes of Synthea, FHIR, HL7 and OMOP, and their like, in lower case without punctuation.
const STAYS: &str = "imp acute nonac ip inpt stationär hospitalisation hospitalization";
const VISITS: &str = "amb vr hh fld prenc op outpt ambulant home homehealth homecare field \
    preadmission clinic gp primarycare screening followup phone video laboratory pharmacy";
/// Any class that holds one of these is no stay, unless it also says `inpatient`.
const PARTS_OF_VISITS: &str = "outpatient ambulatory wellness checkup urgentcare virtual \
    telehealth telemedicine telephone office daycase walkin";

/// What a class says of a visit.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Class {
    Stay,
    Visit,
    /// Such as `emergency`, which is a kind of visit in one table and of admission in another.
    Unclear,
}

impl Class {
    pub fn of(text: &str) -> Self {
        let key = folded(text);
        let is_among = |words: &str| words.split_whitespace().any(|word| word == key);
        if key.contains("inpatient") || is_among(STAYS) {
            Self::Stay
        } else if is_among(VISITS) || PARTS_OF_VISITS.split(' ').any(|part| key.contains(part)) {
            Self::Visit
        } else {
            Self::Unclear
        }
    }
}

/// What each level of a column of classes says.
pub(super) struct Classes<'a> {
    column: &'a Column,
    levels: Vec<Class>,
    names_stays: bool,
}

impl<'a> Classes<'a> {
    /// `None` if the column says of no row whether it is a stay.
    pub fn new(column: &'a Column) -> Option<Self> {
        let mut levels: Vec<Class> = column.levels().map(Class::of).collect();
        // HL7's single letters mean nothing unless both occur.
        let letter = |wanted: &str| column.levels().position(|level| level == wanted);
        if let Some((inpatient, outpatient)) = letter("I").zip(letter("O")) {
            (levels[inpatient], levels[outpatient]) = (Class::Stay, Class::Visit);
        }
        let names_stays = levels.contains(&Class::Stay);
        (names_stays || levels.contains(&Class::Visit)).then_some(Self {
            column,
            levels,
            names_stays,
        })
    }

    /// Whether a row is a stay. If its class does not say, its dates do: `is_overnight` is `None`
    /// without a discharge.
    pub fn is_stay(&self, row: usize, is_overnight: Option<bool>) -> bool {
        match self.levels[self.column.code(row) as usize] {
            Class::Stay => true,
            Class::Visit => false,
            Class::Unclear if self.names_stays => {
                self.column.text(row).is_empty() && is_overnight == Some(true)
            }
            Class::Unclear => is_overnight != Some(false),
        }
    }
}

/// A name in lower case, with only its letters and digits.
pub(super) fn folded(name: &str) -> String {
    name.nfkc().filter(|c| c.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}
