//! Identifiers, values and dates as people and programs really write them.

use super::*;

#[test]
fn identifiers_are_joined_across_files_but_not_within_one() {
    let visits = "patient,date / 1,2020-01-02 / 100000,2020-01-02 / P07,2020-01-02 / 20,2020-01-02";
    let run = |visits: &str, ids: &[&str]| {
        let rows: String = ids.iter().map(|id| format!(" / {id},2020-01-01,x")).collect();
        let tables = [table("visits", visits), table("dx", &format!("patient,date,code{rows}"))];
        Output::new(&tables, &options("2021-01-01"))
    };
    let joined = run(visits, &["001", "1e+05", "p7", "2"]);
    assert_eq!(joined.column("patient"), ["1", "100000", "20", "P07"]);
    assert_eq!(joined.column("dx:x [count 0-3m]"), ["1", "1", "0", "1"]);
    joined.assert_note("such as `001` were joined to `1`");

    let apart = run(visits, &["20.0", "01", "001"]);
    assert_eq!(apart.column("dx:x [count 0-3m]"), ["0", "0", "1", "0"]);
    apart.assert_note("`01` and `001` were kept apart");
    let both = run("patient,date / 1,2020-01-02 / 01,2020-01-02", &["01"]);
    assert_eq!(both.column("dx:x [count 0-3m]"), ["1", "0"]);
    both.assert_note("`1` and `01` were kept apart");
}

#[test]
fn a_pair_is_two_measurements() {
    let rows = [
        ("bp", "130/80"),
        ("bp", "120 / 70 mmHg"),
        ("kpa", "17,5/10,5"),
        ("x", "a/b"),
        ("x", "1/2/x"),
    ];
    let rows = rows.map(|(code, value)| ["p", "2020-01-01", code, value]);
    let vitals = Table::from_rows("v", ["patient", "date", "code", "value"], rows).unwrap();
    let output = Output::new(
        &[table("visits", "patient,date / p,2020-01-02"), vitals],
        &options("2021-01-01"),
    );
    for (name, mean) in [
        ("bp (first)", 125.0),
        ("bp (second)", 75.0),
        ("kpa (first)", 17.5),
        ("kpa (second)", 10.5),
    ] {
        output.assert_mean(&format!("v:{name}"), mean);
    }
    assert_eq!(
        (output.first("v:x=a/b [count 0-3m]"), output.first("v:x=1/2/x [count 0-3m]")),
        (1.0, 1.0)
    );
    assert!(!output.text.contains("(second) [count 0-3m]"));
}

/// A stay in each month of two years, for two patients, and one more row.
fn monthly(row: &str) -> Output {
    let stay = |at: i32| {
        let month = format!("{}-{:02}", 2018 + at / 12, at % 12 + 1);
        format!(" / {},{month}-10,{month}-12", at % 2)
    };
    let text = format!("patient,date,discharge{}{row}", (0..24).map(stay).collect::<String>());
    Output::new(&[table("admissions", &text)], &Options::default())
}

#[test]
fn a_mistyped_year_is_named_and_changes_no_other_row() {
    let clean = monthly("");
    assert!(clean.summary.messages.iter().all(|note| !note.to_string().contains("line")));
    for row in [" / 0,2108-06-06,2108-06-09", " / 0,2081-06-06,2018-06-09", " / 9,2028-06-06,"] {
        let found = monthly(row);
        assert_eq!((&found.text, found.summary.admissions_after_end), (&clean.text, 1));
        found.assert_note("line 26, column date: ");
    }
    for (row, column) in
        [(" / 0,2018-06-06,2108-06-06", "discharge"), (" / 0,1918-06-06,2018-06-06", "date")]
    {
        let found = monthly(row);
        assert_eq!(found.text, monthly(" / 0,2018-06-06,2018-06-06").text);
        found.assert_note(&format!("line 26, column {column}: "));
    }
    assert_eq!(monthly(" / 0,2020-09-01,").summary.end, "2020-09-01");
}

#[test]
fn a_death_certificate_is_no_admission_unless_asked_for() {
    let text = "patient,date,code,description / p,2020-01-01,1,Visit / p,2020-01-09,308646001, \
                / q,2020-01-01,1,Visit / q,2020-01-09,2,Death Certification";
    let tables = [table("encounters", text)];
    let output = Output::new(&tables, &options("2021-01-01"));
    assert_eq!(output.column("readmitted_1m"), ["0", "0"]);
    output.assert_note("2 death certificate(s)");
    let asked = Options { admission_codes: vec!["308646001".into()], ..options("2021-01-01") };
    assert_eq!(Output::new(&tables, &asked).column("date"), ["2020-01-09"]);
}

#[test]
fn visits_that_are_numbered_by_patient_date_their_own_events() {
    let tables = [
        table(
            "visits",
            "patient,visit_id,date,stop / p,1,2020-01-01, / q,1,2021-01-01,2021-01-01 / q,2,2021-06-01,",
        ),
        table("dx", "patient,visit_id,code / q,1,x / p,2,x"),
    ];
    let output = Output::new(&tables, &options("2022-01-01"));
    assert_eq!(output.column("dx:x [count 0-3m]"), ["0", "1", "0"]);
    assert_eq!(output.summary.files[1].incomplete_rows, 1);
}
