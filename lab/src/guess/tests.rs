use super::*;
use crate::base::Result;
use crate::dataset::{Dataset, Roles};
use crate::table::tests::column;
use crate::table::{Column, Kind, Table};

fn judged(table: &Table, roles: &Roles) -> Profile {
    try_judged(table, roles).unwrap().remove(0)
}

fn try_judged(table: &Table, roles: &Roles) -> Result<Vec<Profile>> {
    let data = Dataset::from_table(table.clone(), roles)?;
    Ok(data.profile(&data.all_rows())?.to_vec())
}

/// A kind, whether its levels are numbers, and its separator.
type Reading = (Kind, bool, Option<char>);

fn reading(profile: &Profile) -> Reading {
    (profile.kind, profile.numeric_levels, profile.separator)
}

fn kind(name: &str, cell: impl Fn(usize) -> String) -> Reading {
    reading(&judged(&column(name, (0..200).map(cell)), &Roles::default()))
}

const fn plain(kind: Kind) -> Reading {
    (kind, false, None)
}

const NUMBER: Reading = plain(Kind::Number);
const WORDS: Reading = plain(Kind::Category);
const NUMBERED: Reading = (Kind::Category, true, None);
const CODES: Reading = plain(Kind::Codes);
const ID: Reading = plain(Kind::Id);

#[test]
fn kinds_of_repeating_columns() {
    for (name, cells, expected) in [
        ("a1c", "None/>8/Norm/?", WORDS),
        ("size", "<=20/20-50/>50", WORDS),
        ("stage", "T1/T2/T3", WORDS),
        ("grade", "1/2/3", NUMBER),
        ("crp", "1.2/<0.1/3.4/n.d./5.1/7", NUMBER),
        ("bp_at_dx", "120/135/150", NUMBER),
        ("month", "01/02/11", NUMBER),
        ("x", "250.83/V57/428", CODES),
        ("x", "I50.9/E11/J44.1", CODES),
        ("x", "038/250/428", CODES),
        ("diag_1", "250.83/428/401.9", CODES),
        ("x", "I50.9; E11/J44/E11;J44", (Kind::Codes, false, Some(';'))),
        ("ward_id", "1/2/7", NUMBERED),
        ("payerCode", "1/2/7", NUMBERED),
        ("patient_id", "1/2/7", ID),
        ("lipid", "1/2/7", NUMBER),
        ("x", "1/1.0", plain(Kind::Ignore)),
        ("x", "yes/", WORDS),
        ("x", "?/NA", plain(Kind::Ignore)),
        ("x", "2020-01-31/31.01.2020 10:30/3 Mar 2021", plain(Kind::Date)),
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
    assert_eq!(kind("x", |row| format!("seen on day {row} and sent home")), plain(Kind::Text));
    assert_eq!(kind("x", |row| format!("{}.{row:03}", row % 9)), NUMBER);
    assert_eq!(kind("platelets", |row| (150_000 + row * 7919 % 300_000).to_string()), NUMBER);
    let ages = column("x", (20..=80).map(|age| age.to_string()));
    assert_eq!(reading(&judged(&ages, &Roles::default())), NUMBER);
}

#[test]
fn a_lab_column_stays_numeric_with_notes() {
    let odd = ["<0.1", "<0.1", "haemolysed", "n/a"].map(String::from);
    let table = column("crp", (0..60).map(|n| format!("{n}.5")).chain(odd));
    let profile = judged(&table, &Roles::default());
    assert_eq!((reading(&profile), profile.missing), (NUMBER, 1));
    assert!(profile.notes[0].to_string().starts_with("2 cell(s) such as `<0.1`"));
    assert!(profile.notes[1].to_string().starts_with("1 cell(s) such as `haemolysed`"));
}

#[test]
fn overrides_settle_the_rest() {
    let table = column("cp", ["1.0", "1", "2", "2.0"]);
    let (cp, none) = (vec!["cp".to_owned()], Roles::default());
    let categorical = Roles { categorical: cp.clone(), ..none.clone() };
    let profile = judged(&table, &categorical);
    assert_eq!((reading(&profile), profile.distinct), (NUMBERED, 2));
    assert_eq!(reading(&judged(&table, &Roles { codes: cp.clone(), ..none.clone() })), CODES);
    let ignored = Roles { ignore: cp.clone(), ..categorical.clone() };
    assert_eq!(reading(&judged(&table, &ignored)), plain(Kind::Ignore));
    assert!(try_judged(&table, &Roles { numeric: cp, ..categorical }).is_err());
    assert!(try_judged(&table, &Roles { ignore: vec!["x".into()], ..none }).is_err());
}

#[test]
fn only_the_given_rows_are_judged() {
    let table = column("x", ["250", "428", "V57", "?"]);
    let judge = |rows| profile(&table, rows).iter().map(|one| (reading(one), one.missing)).next();
    assert_eq!(judge(&[1, 0]), Some((NUMBER, 0)));
    assert_eq!(judge(&[0, 1, 2, 3]), Some((CODES, 1)));
}

#[test]
fn typed_numbers_are_judged_as_their_text_is() {
    for (name, values) in [
        ("diag_1", [250.83, 428.0, 401.9]),
        ("ward_id", [1.0, 2.0, 7.0]),
        ("dose", [0.5, -2.0, 1e-9]),
    ] {
        let typed =
            Table::from_columns("data", [Column::new(name, (0..200).map(|row| values[row % 3]))])
                .unwrap();
        assert_eq!(
            reading(&judged(&typed, &Roles::default())),
            kind(name, |row| values[row % 3].to_string())
        );
    }
}

#[test]
fn day_numbers_under_the_name_of_a_diagnosis_are_not_codes() {
    let kind = |value: fn(u32) -> u32| {
        let table = column("diag", (0..900).map(|row| value(row).to_string()));
        reading(&judged(&table, &Roles::default()))
    };
    assert_eq!(kind(|row| 9000 + row * 7 % 400 * 5), NUMBER);
    assert_eq!(kind(|row| if row % 9 == 0 { 42731 } else { 9000 + row * 7 % 400 * 5 }), CODES);
}

#[test]
fn dates_in_any_spelling_are_left_out() {
    let spellings: [fn(usize, usize, usize) -> String; 11] = [
        |y, m, d| format!("{y}{m:02}{d:02}"),
        |y, m, d| format!("{d}{m:02}{y}"),
        |y, m, d| format!("{m:02}{d:02}{y}"),
        |y, m, d| format!("{:02}{m:02}{d:02}", y % 100),
        |y, m, d| format!("{y}{m:02}{d:02}0930"),
        |y, m, _| format!("{y}-{m:02}"),
        |y, m, _| format!("{m:02}/{y}"),
        |y, m, _| format!("{y}Q{}", m % 4 + 1),
        |y, _, d| format!("{d}. März {y}"),
        |y, _, d| format!("Tuesday, June {d}th, {y}"),
        |y, m, d| format!("{y}年{m}月{d}日"),
    ];
    for spell in spellings {
        let cell = |row: usize| spell(2015 + row % 7, 1 + row % 12, 1 + row * 5 % 28);
        assert_eq!(kind("x", cell), plain(Kind::Date), "{}", cell(1));
    }
}

#[test]
fn personal_numbers_are_left_out_even_when_patients_recur() {
    let number = |row: usize| 2_025_550_100 + row / 4 * 7_919_111;
    assert_eq!(kind("phone", |row| (5_550_100 + row / 4).to_string()), ID);
    assert_eq!(kind("x", |row| number(row * 2).to_string()), ID);
    assert_eq!(kind("x", |row| format!("(202) 555-{:04}", row / 10)), ID);
    assert_eq!(kind("x", |row| format!("person{}@example.org", row / 10)), ID);
    assert_eq!(kind("contact_days", |row| (row % 9).to_string()), NUMBER);
    assert_eq!(kind("viral_load", |row| (row * row * row * 977).to_string()), NUMBER);
}

#[test]
fn measurements_with_something_attached() {
    assert_eq!(kind("x", |row| format!("{} mg/dL", 70 + row % 50)), NUMBER);
    assert_eq!(kind("x", |row| format!("{}/{}", 100 + row % 50, 60 + row % 30)), NUMBER);
    assert_eq!(kind("x", |row| format!("{}h {}m", row % 5, row % 60)), NUMBER);
    assert_eq!(kind("x", |row| format!("{}:{:02}", row % 40, row % 60)), NUMBER);
    assert_eq!(kind("x", |row| format!("{}:{:02}", row % 24, row % 60)), plain(Kind::Date));
    for levels in ["1st/2nd/3rd", "2a/2b/3a/3b/4a", "1 mild/2 moderate/3 severe", "3+3/3+4/4+4"] {
        let levels: Vec<&str> = levels.split('/').collect();
        assert_eq!(kind("x", |row| levels[row % levels.len()].into()), WORDS, "{levels:?}");
    }
    let codes = ["486", "584.9", "401.9", "250.83"];
    assert_eq!(
        ["secondary_diag", "second_icd9", "bp_at_dx"]
            .map(|name| kind(name, |row| codes[row % 4].into())),
        [CODES, CODES, NUMBER]
    );
}

#[test]
fn codes_for_missing_are_noticed_at_either_end() {
    let warned = |usual: fn(usize) -> f64, codes: &[f64]| {
        let cells =
            (0..300).map(|row| codes.get(row % 30).copied().unwrap_or(usual(row)).to_string());
        let notes = judged(&column("x", cells), &Roles::default()).notes;
        notes.first().map(|note| note.cause(&()).split(" far from").next().unwrap().to_owned())
    };
    let (scale, age, count) =
        (|row| (1 + row % 5) as f64, |row| (18 + row * 7 % 61) as f64, |row| (row % 13) as f64);
    assert_eq!(warned(scale, &[7.0, 9.0]).unwrap(), "7, 9 are");
    assert_eq!(warned(scale, &[-8.0, -9.0, 99.0]).unwrap(), "-9, -8, 99 are");
    assert_eq!(warned(age, &[997.0, 998.0]).unwrap(), "997, 998 are");
    assert_eq!(warned(age, &[0.0]).unwrap(), "0 is");
    assert_eq!(warned(age, &[0.0; 25]), None);
    assert_eq!(warned(count, &[-1.0]).unwrap(), "-1 is");
    assert_eq!(
        [
            warned(scale, &[]),
            warned(age, &[]),
            warned(count, &[]),
            warned(|row| (row % 7) as f64 - 3.0, &[])
        ],
        [None, None, None, None]
    );
}

#[test]
fn numbers_too_close_for_single_precision_are_named_as_such() {
    for step in [1, 17] {
        let table =
            column("x", (0..200).map(|row| (1_700_000_000 + row * 7 % 100 * step).to_string()));
        assert!(
            judged(&table, &Roles::default()).notes[0].to_string().contains("single precision")
        );
    }
}
