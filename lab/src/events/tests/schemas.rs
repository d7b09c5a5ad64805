//! OMOP and MIMIC, with their published columns and synthetic rows.

use super::*;

/// A table with all these columns. Each row gives only some, as `name=value`.
fn sparse(name: &str, header: &str, rows: &[&str]) -> Table {
    let row = |row: &&str| -> Vec<String> {
        let given: Vec<_> = row.split(", ").map(|cell| cell.split_once('=').unwrap()).collect();
        assert!(given.iter().all(|(name, _)| header.split(' ').any(|own| own == *name)), "{row}");
        let cell =
            |own| given.iter().find(|(name, _)| *name == own).map_or("", |&(_, value)| value);
        header.split(' ').map(cell).map(str::to_owned).collect()
    };
    Table::from_rows(name, header.split(' '), rows.iter().map(row)).unwrap()
}

impl Output {
    /// The codes that have a count in the first window.
    fn codes(&self) -> Vec<String> {
        let mut reader = csv::Reader::from_reader(self.text.as_bytes());
        let names =
            reader.headers().unwrap().iter().filter_map(|name| name.strip_suffix(" [count 0-3m]"));
        names.skip(1).map(str::to_owned).collect()
    }

    fn years(&self) -> Vec<f64> {
        let years = |age: &String| (age.parse::<f64>().unwrap() * 10.0).round() / 10.0;
        self.column("age in years").iter().map(years).collect()
    }
}

fn omop() -> Vec<Table> {
    let event = |name: &str, code: &str, date: &str| {
        let header = format!(
            "{name}_id person_id {code}_concept_id {date} {code}_type_concept_id visit_occurrence_id"
        );
        let row = |id| format!("person_id=1, {code}_concept_id={id}, {date}=2020-01-02");
        sparse(name, &header, &[&row("77"), &row("0")])
    };
    vec![
        sparse(
            "person",
            "person_id gender_concept_id year_of_birth month_of_birth day_of_birth birth_datetime \
             race_concept_id person_source_value gender_source_value",
            &[
                "person_id=1, gender_concept_id=8507, year_of_birth=1,960",
                "person_id=2, gender_concept_id=8532.0, year_of_birth=1990.0, month_of_birth=1, day_of_birth=5",
                "person_id=3, gender_concept_id=0, gender_source_value=F, year_of_birth=2020",
            ],
        ),
        table(
            "visit_occurrence",
            "visit_occurrence_id,person_id,visit_concept_id,visit_start_date,visit_end_date \
             / 1,1,9201,2020-01-01,2020-01-05 / 2,1,9202,2020-01-20,2020-01-20 / 3,1,262,2020-05-01,2020-05-02 \
             / 4,2,9201,2020-01-01,2020-01-05 / 5,3,9201,2020-01-03,2020-01-05",
        ),
        table(
            "death",
            "person_id,death_date,death_datetime,death_type_concept_id,cause_concept_id / 2,2020-03-01,,1,2",
        ),
        event("condition_occurrence", "condition", "condition_start_date"),
        event("drug_exposure", "drug", "drug_exposure_start_date"),
        event("procedure_occurrence", "procedure", "procedure_date"),
        event("device_exposure", "device", "device_exposure_start_date"),
        event("specimen", "specimen", "specimen_date"),
        event("visit_detail", "visit_detail", "visit_detail_start_date"),
        event("drug_era", "drug", "drug_era_start_date"),
        table(
            "measurement",
            "person_id,measurement_concept_id,measurement_date,measurement_time,value_as_number,value_as_concept_id,unit_concept_id \
             / 1,30,2020-01-02,10:00,70,0,9529 / 1,30,2020-01-03,,154,,8739 / 1,31,2020-01-02,,,9191,0",
        ),
        table(
            "observation",
            "person_id,observation_concept_id,observation_date,value_as_number,value_as_string,value_as_concept_id \
             / 1,40,2020-01-02,,Never,0",
        ),
        table(
            "concept",
            "concept_id,concept_name,concept_code,valid_start_date / 30,Weight,29463-7,19700101",
        ),
        table(
            "observation_period",
            "person_id,observation_period_start_date,observation_period_end_date / 1,2019-01-01,2022-01-01",
        ),
        table("provider", "provider_id,year_of_birth,gender_concept_id / 1,1950,8532"),
        table("note", "note_id,person_id,note_date,note_text,visit_occurrence_id"),
    ]
}

#[test]
fn omop_needs_no_names() {
    let output = Output::new(&omop(), &options("2022-01-01"));
    assert_eq!(output.column("patient"), ["1", "1", "2", "3"]);
    assert_eq!(output.column("readmitted_1m"), ["0"; 4]);
    assert_eq!(output.column("readmitted_6m"), ["1", "0", "0", "0"]);
    assert_eq!(output.years(), [59.5, 59.8, 30.0, 0.0]);
    assert_eq!(output.column("sex=female"), ["0", "0", "1", "1"]);
    assert_eq!(
        output.codes().join("|"),
        "condition_occurrence:77|device_exposure:77|drug_era:77|drug_exposure:77|measurement:30 Weight\
         |measurement:30 (unit 8739) Weight|measurement:31=9191|observation:40=never|procedure_occurrence:77\
         |specimen:77|visit_detail:77|visit_occurrence:262|visit_occurrence:9201|visit_occurrence:9202"
    );
    output.assert_mean("measurement:30 Weight", 70.0);
    output.assert_note("left out `provider`, `note`,");
    output.assert_note("only inpatient visits (`9201`, `262`)");

    let all =
        Options { admission_codes: vec!["9201".into(), "9202".into()], ..options("2022-01-01") };
    assert_eq!(Output::new(&omop(), &all).column("readmitted_1m")[0], "1");
}

#[test]
fn omop_has_a_hierarchy_operators_and_periods_of_observation() {
    let tables = [
        table(
            "visit_occurrence",
            "person_id,visit_concept_id,visit_start_date,visit_end_date / 1,555,2020-01-01,2020-01-05 \
             / 2,9201,2020-01-01,2020-01-05 / 3,9201,2020-01-01,2020-01-05 / 3,556,2020-01-09,2020-01-10",
        ),
        table(
            "concept_ancestor",
            "ancestor_concept_id,descendant_concept_id / 9201,555 / 9202,556",
        ),
        table(
            "observation_period",
            "person_id,observation_period_start_date,observation_period_end_date / 1,2019-01-01,2020-03-01 \
             / 1,2020-09-01,2022-01-01 / 2,2019-01-01,2020-03-01 / 3,2020-03-02,2022-01-01 / 3,2019-01-01,2020-03-01",
        ),
        table("death", "person_id,death_date / 2,2020-03-01"),
        table(
            "measurement",
            "person_id,measurement_concept_id,measurement_date,operator_concept_id,value_as_number \
             / 1,30,2020-01-02,4172704,60 / 2,30,2020-01-02,4172703,60",
        ),
    ];
    let output = Output::new(&tables, &options("2022-01-01"));
    assert_eq!(output.column("readmitted_1m"), ["0", "0", "0"]);
    assert_eq!(output.column("readmitted_6m"), ["", "0", "0"]);
    assert_eq!(output.column("measurement:30=above a limit [count 0-3m]"), ["1", "0", "0"]);
}

#[test]
fn mimic_iii_leaves_out_rewritten_orders_and_unfinished_cultures() {
    let tables = [
        table("ADMISSIONS", "SUBJECT_ID,HADM_ID,ADMITTIME,DISCHTIME / 1,11,2101-10-20,2101-10-31"),
        table(
            "INPUTEVENTS_MV",
            "SUBJECT_ID,HADM_ID,STARTTIME,ITEMID,AMOUNT,STATUSDESCRIPTION / 1,11,2101-10-21,5,10,FinishedRunning \
             / 1,11,2101-10-22,5,900,Rewritten",
        ),
        table(
            "MICROBIOLOGYEVENTS",
            "SUBJECT_ID,HADM_ID,CHARTDATE,SPEC_TYPE_DESC,ORG_NAME / 1,11,2101-10-21,URINE,YEAST / 1,11,2101-10-30,BLOOD,YEAST",
        ),
    ];
    let output = Output::new(&tables, &options("2200-01-01"));
    assert_eq!(output.codes(), ["INPUTEVENTS_MV:5", "MICROBIOLOGYEVENTS:URINE=yeast"]);
    output.assert_mean("INPUTEVENTS_MV:5", 10.0);
}

#[test]
fn mimic_iv_needs_no_names() {
    let tables = [
        table(
            "hosp/admissions.csv.gz",
            "subject_id,hadm_id,admittime,dischtime,deathtime,admission_type,edregtime \
             / 1,11,2150-01-01 10:00:00,2150-07-01 09:00:00,,URGENT, / 1,12,2150-07-20 10:00:00,2150-07-22 09:00:00,,URGENT, \
             / 2,21,2190-07-02 01:00:00,2190-07-01 23:00:00,,URGENT,",
        ),
        table(
            "patients",
            "subject_id,gender,anchor_age,anchor_year,anchor_year_group,dod / 1,F,52,2148,2008 - 2010,2150-08-01 / 2,M,91,2190,2017 - 2019,",
        ),
        table(
            "diagnoses_icd",
            "subject_id,hadm_id,seq_num,icd_code,icd_version / 1,11,1,V433,9 / 1,12,1,V433,10 / 9,91,1,I10,10",
        ),
        table("d_icd_procedures", "icd_code,icd_version,long_title / V433,9,Wrong list"),
        table(
            "d_icd_diagnoses",
            "icd_code,icd_version,long_title / V433,9,Heart valve / V433,10,Car accident",
        ),
        table(
            "drgcodes",
            "subject_id,hadm_id,drg_type,drg_code,description / 1,11,APR,194,Failure",
        ),
        table(
            "labevents",
            "labevent_id,subject_id,hadm_id,itemid,charttime,storetime,value,valuenum,valueuom \
             / 1,1,,50971,2150-06-30 08:00:00,,___,4.5,mEq/L / 2,1,,51000,2150-06-30 08:00:00,,NEG,, \
             / 3,1,,51003,2150-06-30 08:00:00,,<0.01,,ng/mL / 4,1,,50971,2150-06-29 08:00:00,,___,,",
        ),
        table("d_labitems", "itemid,label,fluid,category / 50971,Potassium,Blood,Chemistry"),
        table(
            "omr",
            "subject_id,chartdate,seq_num,result_name,result_value / 1,2150-06-01,1,Blood Pressure,130/80",
        ),
        table(
            "microbiologyevents",
            "subject_id,hadm_id,chartdate,spec_type_desc,storedate,org_name / 1,11,2150-06-30,URINE,2150-07-03,YEAST",
        ),
        table(
            "datetimeevents",
            "subject_id,hadm_id,charttime,itemid,value / 1,11,2150-06-30,225754,2150-06-29 00:00:00",
        ),
        table(
            "icustays",
            "subject_id,hadm_id,stay_id,first_careunit,intime,outtime / 1,11,5,MICU,2150-06-01,2150-06-02",
        ),
        table("poe_detail", "poe_id,poe_seq,subject_id,field_name,field_value / 1-1,1,1,a,b"),
        table("provider", "provider_id / P1"),
    ];
    let output = Output::new(&tables, &Options { min_patients: 1, ..Options::default() });
    assert_eq!(output.column("date"), ["2150-07-01", "2150-07-22", "2190-07-02"]);
    assert_eq!(output.years(), [54.0, 54.1, 91.0]);
    assert_eq!(output.column("readmitted_1m")[..2], ["1", "0"]);
    assert_eq!(
        output.codes().join("|"),
        "admissions:URGENT|datetimeevents:225754|diagnoses_icd:V433 (ICD-10) Car accident\
         |diagnoses_icd:V433 (ICD-9) Heart valve|drgcodes:194 (APR) Failure|icustays:MICU|labevents:50971 Potassium\
         |labevents:51000=neg|labevents:51003|labevents:51003=below a limit|microbiologyevents:URINE=yeast|omr:Blood Pressure (first)"
    );
    // A diagnosis is dated on discharge, and a culture when it was reported.
    assert_eq!(
        output.column("diagnoses_icd:V433 (ICD-9) Heart valve [count 0-3m]"),
        ["1", "1", "0"]
    );
    assert_eq!(
        output.column("diagnoses_icd:V433 (ICD-10) Car accident [count 0-3m]"),
        ["0", "1", "0"]
    );
    assert_eq!(output.column("microbiologyevents:URINE=yeast [count 0-3m]"), ["0", "1", "0"]);
    // The second patient's year may be the last of the records.
    assert_eq!(output.column("readmitted_12m"), ["1", "0", ""]);
    output.assert_mean("labevents:50971 Potassium", 4.5);
    output.assert_mean("labevents:51003", 0.01);
    output.assert_note("line 4, column dischtime: 2190-07-01 is before the admission");
    output.assert_note("left out `poe_detail`, `provider`,");
}

#[test]
fn mimic_iii_needs_no_names() {
    let tables = [
        table(
            "ADMISSIONS.csv",
            "ROW_ID,SUBJECT_ID,HADM_ID,ADMITTIME,DISCHTIME,DEATHTIME,ADMISSION_TYPE,DIAGNOSIS \
             / 1,1,11,2101-10-20 19:08:00,2101-10-31 13:58:00,2101-10-31 13:58:00,EMERGENCY,SEPSIS \
             / 2,2,21,2191-03-16 00:28:00,2191-03-23 18:41:00,,EMERGENCY,SEPSIS",
        ),
        table(
            "PATIENTS.csv",
            "ROW_ID,SUBJECT_ID,GENDER,DOB,DOD,DOD_HOSP,EXPIRE_FLAG / 1,1,M,1801-10-20 00:00:00,,,1 / 2,2,F,2141-03-23 00:00:00,,,0",
        ),
        table("PROCEDURES_ICD.csv", "ROW_ID,SUBJECT_ID,HADM_ID,SEQ_NUM,ICD9_CODE / 1,1,11,1,0066"),
        table(
            "CPTEVENTS.csv",
            "ROW_ID,SUBJECT_ID,HADM_ID,CHARTDATE,CPT_CD,DESCRIPTION / 1,1,11,,99291,",
        ),
        table(
            "PRESCRIPTIONS.csv",
            "ROW_ID,SUBJECT_ID,HADM_ID,STARTDATE,ENDDATE,DRUG_TYPE,DRUG / 1,1,11,2101-10-21,,MAIN,Heparin",
        ),
        table(
            "CHARTEVENTS.csv",
            "ROW_ID,SUBJECT_ID,HADM_ID,ITEMID,CHARTTIME,VALUE,VALUENUM,ERROR / 1,1,11,184,2101-10-21,4 Spontaneously,4,0 \
             / 2,1,11,184,2101-10-21,44,44,1",
        ),
        table("D_ITEMS.csv", "ROW_ID,ITEMID,LABEL,CONCEPTID / 1,184,Eye Opening,"),
        table("CAREGIVERS.csv", "ROW_ID,CGID,LABEL,DESCRIPTION / 1,2,RN,Nurse"),
        table("billing.csv", "HADM_ID,CODE / 21,X"),
    ];
    let output = Output::new(&tables, &options("2200-01-01"));
    assert_eq!(output.years(), [91.4, 50.0]);
    assert_eq!(output.column("readmitted_1m"), ["", "0"]);
    assert_eq!(
        output.codes().join("|"),
        "ADMISSIONS:SEPSIS|CHARTEVENTS:184 Eye Opening|CPTEVENTS:99291|PRESCRIPTIONS:Heparin|PROCEDURES_ICD:0066|billing:X"
    );
    assert_eq!(output.column("billing:X [count 0-3m]"), ["0", "1"]);
    output.assert_mean("CHARTEVENTS:184 Eye Opening", 4.0);
}
