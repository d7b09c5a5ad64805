//! What a column can be for, and the names by which it is known.

use super::ColumnNames;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Role {
    Patient,
    /// The identifier of an admission, which dates the events that have no date.
    Admission,
    Date,
    /// When a result became known, if that is days after its date.
    Reported,
    Code,
    /// Which of several lists a code is from.
    System,
    Description,
    Value,
    /// The result as text, or as a concept, for rows that have no value.
    ValueText,
    ValueConcept,
    Unit,
    /// 1 for a row that was entered by mistake.
    Mistake,
    Discharge,
    Birth,
    BirthYear,
    BirthMonth,
    BirthDay,
    /// MIMIC-IV gives an age and the year in which the patient had it.
    AnchorAge,
    AnchorYear,
    Death,
    Sex,
    SexText,
}

impl Role {
    pub const ALL: [Self; 22] = {
        use Role::*;
        [
            Patient,
            Admission,
            Date,
            Reported,
            Code,
            System,
            Description,
            Value,
            ValueText,
            ValueConcept,
            Unit,
            Mistake,
            Discharge,
            Birth,
            BirthYear,
            BirthMonth,
            BirthDay,
            AnchorAge,
            AnchorYear,
            Death,
            Sex,
            SexText,
        ]
    };

    /// The word for it in the summary and in any flag, and the user's names for it.
    pub fn flag(self, names: &ColumnNames) -> (&'static str, &[String]) {
        match self {
            Self::Patient => ("patient", &names.patient),
            Self::Date => ("date", &names.date),
            Self::Code => ("code", &names.code),
            Self::Description => ("description", &names.description),
            Self::Value => ("value", &names.value),
            Self::Discharge => ("discharge", &names.discharge),
            Self::Birth => ("birth", &names.birth),
            Self::Death => ("death", &names.death),
            Self::Sex => ("sex", &names.sex),
            Self::Admission => ("admission", &[]),
            Self::Reported => ("reported", &[]),
            Self::System => ("code_system", &[]),
            Self::ValueText => ("value_text", &[]),
            Self::ValueConcept => ("value_concept", &[]),
            Self::Unit => ("unit", &[]),
            Self::Mistake => ("mistake", &[]),
            Self::BirthYear => ("birth_year", &[]),
            Self::BirthMonth => ("birth_month", &[]),
            Self::BirthDay => ("birth_day", &[]),
            Self::AnchorAge => ("anchor_age", &[]),
            Self::AnchorYear => ("anchor_year", &[]),
            Self::SexText => ("sex_text", &[]),
        }
    }

    /// Folded names, the likeliest first. `mimic` adds those that could mean other things elsewhere.
    pub fn names(self, mimic: bool) -> impl Iterator<Item = &'static str> {
        let lists =
            [self.usual_names(), self.omop_names(), if mimic { self.mimic_names() } else { "" }];
        lists.into_iter().flat_map(str::split_whitespace)
    }

    fn usual_names(self) -> &'static str {
        match self {
            Self::Patient => {
                "patient patientid patientnbr patientno patientnumber patid pid subjectid subject personid person \
                 memberid mrn"
            }
            Self::Admission => "hadmid admissionid encounter encounterid visitid",
            Self::Date => {
                "date eventdate start startdate datetime admissiondate admitdate admdate admittime admitted \
                 admission dateofadmission visitdate visitstartdate encounterdate diagnosisdate proceduredate \
                 servicedate chartdate charttime starttime timestamp time"
            }
            Self::Code => {
                "code eventcode icd icdcode icd10 icd10code icd9 icd9code diagnosiscode procedurecode drugcode \
                 conceptid itemid loinc snomed atc diagnosis dx procedure medication drug test event resultname"
            }
            Self::System => "icdversion",
            Self::Description => "description desc display term longtitle",
            Self::Value => "valuenum valueasnumber value resultvalue result",
            Self::ValueText => "value",
            Self::Unit => "units valueuom",
            Self::Discharge => {
                "discharge dischargedate discharged dischtime dischargetime dateofdischarge disdate stop stopdate \
                 end enddate endtime visitenddate"
            }
            Self::Birth => "birthdate dateofbirth dob birth born birthday birthdatetime",
            Self::BirthYear => "yearofbirth birthyear yob",
            Self::AnchorAge => "anchorage",
            Self::AnchorYear => "anchoryear",
            Self::Death => "deathdate dateofdeath dod deathtime deathdatetime",
            Self::Sex => "sex gender",
            _ => "",
        }
    }

    /// The OMOP Common Data Model, 5.3 and 5.4.
    fn omop_names(self) -> &'static str {
        match self {
            Self::Admission => "visitoccurrenceid",
            Self::Date => {
                "conditionstartdate drugexposurestartdate deviceexposurestartdate measurementdate observationdate \
                 specimendate visitdetailstartdate episodestartdate conditionerastartdate drugerastartdate \
                 doseerastartdate visitstartdatetime conditionstartdatetime drugexposurestartdatetime \
                 proceduredatetime deviceexposurestartdatetime measurementdatetime observationdatetime"
            }
            Self::Code => {
                "visitconceptid conditionconceptid drugconceptid procedureconceptid deviceconceptid \
                 measurementconceptid observationconceptid specimenconceptid visitdetailconceptid episodeconceptid"
            }
            Self::Value => "dosevalue",
            Self::ValueText => "valueasstring",
            Self::ValueConcept => "valueasconceptid",
            Self::Unit => "unitconceptid",
            Self::Discharge => "visitenddatetime",
            Self::BirthMonth => "monthofbirth",
            Self::BirthDay => "dayofbirth",
            Self::Sex => "genderconceptid",
            Self::SexText => "gendersourcevalue",
            _ => "",
        }
    }

    /// MIMIC-III and MIMIC-IV.
    fn mimic_names(self) -> &'static str {
        match self {
            Self::Date => "intime transfertime ordertime",
            Self::Reported => "storedate",
            Self::Code => {
                "drgcode hcpcscd cptcd spectypedesc currservice careunit currcareunit firstcareunit ordertype \
                 admissiontype"
            }
            Self::System => "drgtype",
            Self::Description => "shortdescription",
            Self::Value => "amount",
            Self::ValueText => "orgname eventtxt",
            Self::Unit => "amountuom",
            Self::Mistake => "error iserror",
            _ => "",
        }
    }
}
