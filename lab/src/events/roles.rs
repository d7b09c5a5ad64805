//! What a column of an event table can be for, and the column names that suggest each role.

use super::ColumnNames;

/// Declares each role once: its word in the summary and in flags, then the column names that
/// suggest it. Those are in lower case without punctuation, with the likeliest first, and cover
/// OMOP 5.3 and 5.4. Names that could mean something else outside MIMIC are listed apart.
macro_rules! roles {
    ($($(#[$doc:meta])* $role:ident $word:literal: $names:literal $(, in MIMIC $mimic:literal)?;)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
        pub(super) enum Role { $($(#[$doc])* $role),* }

        impl Role {
            pub const ALL: &[Self] = &[$(Self::$role),*];

            pub fn word(self) -> &'static str {
                [$($word),*][self as usize]
            }

            pub fn usual_names(self, is_mimic: bool) -> impl Iterator<Item = &'static str> {
                let lists = [$([$names, concat!($names $(, " ", $mimic)?)]),*];
                lists[self as usize][usize::from(is_mimic)].split_whitespace()
            }
        }
    };
}

roles! {
    Patient "patient": "patient patientid patientnbr patientno patientnumber patid pid subjectid
        subject personid person memberid mrn";
    /// The identifier of an admission, which dates the events that have no date.
    Admission "admission": "hadmid admissionid encounter encounterid visitid visitoccurrenceid";
    Date "date": "date eventdate start startdate datetime admissiondate admitdate admdate
        admittime admitted admission dateofadmission visitdate visitstartdate encounterdate
        diagnosisdate proceduredate servicedate chartdate charttime starttime timestamp time
        conditionstartdate drugexposurestartdate deviceexposurestartdate measurementdate
        observationdate specimendate visitdetailstartdate episodestartdate conditionerastartdate
        drugerastartdate doseerastartdate visitstartdatetime conditionstartdatetime
        drugexposurestartdatetime proceduredatetime deviceexposurestartdatetime
        measurementdatetime observationdatetime",
        in MIMIC "intime transfertime ordertime";
    /// The time of an event, where its date has none.
    Time "time": "measurementdatetime observationdatetime measurementtime", in MIMIC "charttime";
    /// When a result became known.
    Reported "reported": "", in MIMIC "storetime storedate";
    Code "code": "code eventcode icd icdcode icd10 icd10code icd9 icd9code diagnosiscode
        procedurecode drugcode conceptid itemid loinc snomed atc diagnosis dx procedure
        medication drug test event resultname visitconceptid conditionconceptid drugconceptid
        procedureconceptid deviceconceptid measurementconceptid observationconceptid
        specimenconceptid visitdetailconceptid episodeconceptid",
        in MIMIC "drgcode hcpcscd cptcd spectypedesc currservice careunit currcareunit
        firstcareunit ordertype admissiontype";
    /// Whether a visit is a stay, as `inpatient` and `ambulatory` say.
    Class "class": "encounterclass visitclass patientclass class classcode classdisplay
        encountertype visittype patienttype caretype caresetting setting type category";
    /// Which of several lists a code is from.
    System "code_system": "icdversion", in MIMIC "drgtype";
    Description "description": "description desc display term longtitle",
        in MIMIC "shortdescription";
    Value "value": "valuenum valueasnumber value resultvalue result dosevalue",
        in MIMIC "amount";
    /// The result as text, or as a concept, for rows that have no value.
    ValueText "value_text": "value valueasstring", in MIMIC "orgname eventtxt";
    ValueConcept "value_concept": "valueasconceptid";
    Unit "unit": "units unit uom valueuom valueunit resultunit resultunits unitofmeasure
        unitconceptid", in MIMIC "amountuom";
    /// 1 for a row that was entered by mistake.
    Mistake "mistake": "", in MIMIC "error iserror";
    /// `Rewritten` for an order that was cancelled or replaced.
    Status "status": "", in MIMIC "statusdescription";
    /// OMOP's concept for a sign such as `<`, which makes the value a limit.
    Operator "operator": "operatorconceptid";
    Discharge "discharge": "discharge dischargedate discharged dischtime dischargetime
        dateofdischarge disdate stop stopdate end enddate endtime visitenddate
        visitenddatetime";
    Birth "birth": "birthdate dateofbirth dob birth born birthday birthdatetime";
    BirthYear "birth_year": "yearofbirth birthyear yob";
    BirthMonth "birth_month": "monthofbirth";
    BirthDay "birth_day": "dayofbirth";
    /// MIMIC-IV gives an age and the year in which the patient had it.
    AnchorAge "anchor_age": "anchorage";
    AnchorYear "anchor_year": "anchoryear";
    /// The real years, such as `2008 - 2010`, among which that year lies.
    AnchorSpan "anchor_year_group": "anchoryeargroup";
    PeriodStart "period_start": "observationperiodstartdate";
    PeriodEnd "period_end": "observationperiodenddate";
    /// In OMOP's hierarchy, a concept and one that is a kind of it.
    Ancestor "ancestor": "ancestorconceptid";
    Descendant "descendant": "descendantconceptid";
    Death "death": "deathdate dateofdeath dod deathtime deathdatetime deceaseddatetime
        deceaseddate datedied death died deceased";
    Sex "sex": "sex gender genderconceptid";
    SexText "sex_text": "gendersourcevalue";
}

impl Role {
    /// The column names that the user gave for this role.
    pub fn given_names(self, names: &ColumnNames) -> &[String] {
        match self {
            Self::Patient => &names.patient,
            Self::Date => &names.date,
            Self::Code => &names.code,
            Self::Description => &names.description,
            Self::Value => &names.value,
            Self::Discharge => &names.discharge,
            Self::Birth => &names.birth,
            Self::Death => &names.death,
            Self::Sex => &names.sex,
            _ => &[],
        }
    }
}
