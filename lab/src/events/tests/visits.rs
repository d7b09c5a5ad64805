//! Which visits are stays, and which columns hold a death.

use super::*;

/// A stay, a visit of this class ten days after it, and a stay two months after that.
fn with_visit(heading: &str, stay: &str, class: &str, left: &str) -> Table {
    let rows = format!(
        "id,patient,start,stop,{heading} / a,p,2020-01-01,2020-01-05,{stay} \
         / b,p,2020-01-15,{left},{class} / c,p,2020-03-15,2020-03-18,{stay}"
    );
    table("encounters", &rows)
}

#[test]
fn only_stays_are_admissions() {
    let (same_day, overnight) = ("2020-01-15", "2020-01-16");
    for (heading, stay, class, left, counts) in [
        ("ENCOUNTERCLASS", "inpatient", "ambulatory", same_day, false),
        ("ENCOUNTERCLASS", "inpatient", "emergency", overnight, false),
        ("class", "IMP", "AMB", same_day, false),
        ("patient_class", "I", "O", same_day, false),
        ("Visit type", "In-patient", "Office visit", overnight, false),
        ("type", "Inpatient", "ER and Inpatient", same_day, true),
        ("type", "Inpatient", "", overnight, true),
        ("type", "elective", "Annual check-up", same_day, false),
        ("type", "elective", "emergency", same_day, true),
    ] {
        let output = Output::new(&[with_visit(heading, stay, class, left)], &options("2022-01-01"));
        let expected = if counts { &["1", "0", "0"][..] } else { &["0", "0"] };
        assert_eq!(output.column("readmitted_1m"), expected, "{heading}: {class}");
        assert_eq!(output.column("readmitted_6m")[0], "1");
    }
}

#[test]
fn a_visit_dates_its_events_and_can_be_made_to_count() {
    let tables = [
        with_visit("class", "inpatient", "emergency", "2020-01-15"),
        table("dx", "encounter,code / b,I50"),
    ];
    let output = Output::new(&tables, &options("2022-01-01"));
    assert_eq!(output.column("dx:I50 [count 0-3m]"), ["0", "1"]);
    let admission_codes = vec!["inpatient".into(), "emergency".into()];
    let output = Output::new(&tables, &Options { admission_codes, ..options("2022-01-01") });
    assert_eq!(output.column("readmitted_1m"), ["1", "0", "0"]);
}

#[test]
fn a_column_named_death_counts_if_it_holds_dates() {
    let label = |patients: &str| {
        let stays = table("admissions", "patient,date / p,2020-01-01");
        let tables = [stays, table("patients", patients)];
        Output::new(&tables, &options("2022-01-01")).column("readmitted_6m")
    };
    assert_eq!(label("patient,birth,death / p,1950-01-01,2020-01-01"), [""]);
    assert_eq!(label("patient,Died / p,1 Jan 2020"), [""]);
    assert_eq!(label("patient,Died / p,25/03/2020"), ["0"]);
    assert_eq!(label("patient,birth,death / p,1950-01-01,0"), ["0"]);
}

#[test]
fn omop_without_an_inpatient_visit_asks_what_counts() {
    let visits = "person_id,visit_concept_id,visit_start_date / 1,9202,2020-01-01";
    let error = features(&[table("visit_occurrence", visits)], &Options::default()).unwrap_err();
    assert!(error.to_string().contains("`admission_codes = 9202`"), "{error}");
}
