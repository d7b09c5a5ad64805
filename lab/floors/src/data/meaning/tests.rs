use super::*;
use crate::data::table::Table;
use crate::data::table::tests::column;

fn judged(table: &Table, overrides: &Overrides) -> Profile {
    profile(table, &Vec::from_iter(0..table.rows() as u32), overrides).unwrap().remove(0)
}

fn kind(name: &str, cell: impl Fn(usize) -> String) -> Kind {
    judged(&column(name, (0..200).map(cell)), &Overrides::default()).kind
}

const WORDS: Kind = Kind::Category { numeric_levels: false };
const NUMBERED: Kind = Kind::Category { numeric_levels: true };
const CODES: Kind = Kind::Codes { separator: None };
const ID: Kind = Kind::Ignored(Why::Id);

#[test]
fn kinds_of_repeating_columns() {
    for (name, cells, expected) in [
        ("a1c", "None/>8/Norm/?", WORDS),
        ("size", "<=20/20-50/>50", WORDS),
        ("stage", "T1/T2/T3", WORDS),
        ("grade", "1/2/3", Kind::Number),
        ("crp", "1.2/<0.1/3.4/n.d./5.1/7", Kind::Number),
        ("bp_at_dx", "120/135/150", Kind::Number),
        ("month", "01/02/11", Kind::Number),
        ("x", "250.83/V57/428", CODES),
        ("x", "I50.9/E11/J44.1", CODES),
        ("x", "038/250/428", CODES),
        ("diag_1", "250.83/428/401.9", CODES),
        ("x", "I50.9; E11/J44/E11;J44", Kind::Codes { separator: Some(';') }),
        ("ward_id", "1/2/7", NUMBERED),
        ("payerCode", "1/2/7", NUMBERED),
        ("patient_id", "1/2/7", ID),
        ("lipid", "1/2/7", Kind::Number),
        ("x", "1/1.0", Kind::Ignored(Why::Constant)),
        ("x", "yes/", WORDS),
        ("x", "?/NA", Kind::Ignored(Why::AllMissing)),
        ("x", "2020-01-31/31.01.2020 10:30/3 Mar 2021", Kind::Ignored(Why::Date)),
    ] {
        let cells: Vec<&str> = cells.split('/').collect();
        assert_eq!(kind(name, |row| cells[row % cells.len()].into()), expected, "{name} {cells:?}");
    }
}

#[test]
fn ids_are_left_out_and_measurements_are_not() {
    assert_eq!(kind("x", |row| (row + 1).to_string()), ID);
    assert_eq!(kind("x", |row| (row * 77 % 200 + 5000).to_string()), ID);
    assert_eq!(kind("x", |row| format!("P{row:04}")), ID);
    assert_eq!(kind("x", |row| format!("Name{row} Surname")), ID);
    assert_eq!(kind("visit_nbr", |row| (row / 2 * 7919).to_string()), ID);
    assert_eq!(
        kind("x", |row| format!("seen on day {row} and sent home")),
        Kind::Ignored(Why::FreeText)
    );
    assert_eq!(kind("x", |row| format!("{}.{row:03}", row % 9)), Kind::Number);
    assert_eq!(kind("platelets", |row| (150_000 + row * 7919 % 300_000).to_string()), Kind::Number);
    let ages = column("x", (20..=80).map(|age| age.to_string()));
    assert_eq!(judged(&ages, &Overrides::default()).kind, Kind::Number);
}

#[test]
fn a_lab_column_stays_numeric_with_notes() {
    let odd = ["<0.1", "<0.1", "haemolysed", "n/a"].map(String::from);
    let table = column("crp", (0..60).map(|n| format!("{n}.5")).chain(odd));
    let profile = judged(&table, &Overrides::default());
    assert_eq!((profile.kind, profile.missing), (Kind::Number, 1));
    assert!(profile.notes[0].starts_with("2 cell(s) such as `<0.1`"));
    assert!(profile.notes[1].starts_with("1 cell(s) such as `haemolysed`"));
}

#[test]
fn overrides_settle_the_rest() {
    let table = column("cp", ["1.0", "1", "2", "2.0"]);
    let (cp, none) = (vec!["cp".to_owned()], Overrides::default());
    let categorical = Overrides { categorical: cp.clone(), ..none.clone() };
    let profile = judged(&table, &categorical);
    assert_eq!((profile.kind, profile.distinct), (NUMBERED, 2));
    assert_eq!(judged(&table, &Overrides { codes: cp.clone(), ..none.clone() }).kind, CODES);
    let ignored = Overrides { ignore: cp.clone(), ..categorical.clone() };
    assert_eq!(judged(&table, &ignored).kind, Kind::Ignored(Why::Asked));
    assert!(super::profile(&table, &[0], &Overrides { numeric: cp, ..categorical }).is_err());
    assert!(super::profile(&table, &[0], &Overrides { ignore: vec!["x".into()], ..none }).is_err());
}

#[test]
fn only_the_given_rows_are_judged() {
    let table = column("x", ["250", "428", "V57", "?"]);
    let judge = |rows| {
        profile(&table, rows, &Overrides::default()).map(|all| (all[0].kind, all[0].missing))
    };
    assert_eq!(judge(&[1, 0]).unwrap(), (Kind::Number, 0));
    assert_eq!(judge(&[0, 1, 2, 3]).unwrap(), (CODES, 1));
    assert!(judge(&[4]).is_err());
}

#[test]
fn day_numbers_under_the_name_of_a_diagnosis_are_not_codes() {
    let kind = |value: fn(u32) -> u32| {
        let table = column("diag", (0..900).map(|row| value(row).to_string()));
        profile(&table, &Vec::from_iter(0..900), &Overrides::default()).unwrap()[0].kind
    };
    assert_eq!(kind(|row| 9000 + row * 7 % 400 * 5), Kind::Number);
    assert_eq!(kind(|row| if row % 9 == 0 { 42731 } else { 9000 + row * 7 % 400 * 5 }), CODES);
}
