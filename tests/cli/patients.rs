//! No patient is both trained and tested on, whatever their column is called.

use crate::cohort::{Cells, Cohort, LASSO};
use crate::sandbox::{number, uniform};

const ILL: &str = "--label ill";

#[test]
fn a_repeating_id_groups_the_rows_under_any_name() {
    let spellings: [(&str, Cells<String>); 8] = [
        ("unit_no", |at| (700_000 + 13 * at).to_string()),
        ("study_code", |at| format!("S-{at:05}")),
        ("USUBJID", |at| format!("S1-{at:03}")),
        ("subject", |at| at.to_string()),
        ("id", |at| (500 + at).to_string()),
        ("Fall", |at| (at * 7919 % 100_003).to_string()),
        ("ref", |at| format!("K{at:04}")),
        ("who", |at| {
            format!("{} {}", ["Al", "Bo", "Cy", "Di", "Ed"][at % 5], "x".repeat(1 + at / 5))
        }),
    ];
    for (name, spell) in spellings {
        let sandbox = Cohort::of_visits(100).with(name, |row, _| spell(row % 100)).saved();
        assert_eq!(sandbox.read_as(name, ILL), "patient", "{name}");
        assert!(
            sandbox.lasso(ILL).contains(&format!("note: column `{name}` is taken for the patient"))
        );
        assert!(!sandbox.holds("model.nrbm", &format!("{}\0", spell(77))), "{name}");
    }
    let sandbox = Cohort::of_visits(100).with("ref", |row, _| row % 100).saved();
    assert!(sandbox.auc(ILL) < 0.65 && sandbox.auc("--label ill --ignore ref") < 0.65);
    assert!(sandbox.auc("--label ill --keep ref") > 0.8);
    let in_blocks = sandbox.both("train p.csv --label ill --memory 16M --epochs 2 -o m.nrbm").1;
    assert!(in_blocks.contains("`ref` is taken for the patient"), "{in_blocks}");
}

#[test]
fn an_id_that_only_fixes_the_label_is_found_too() {
    let sandbox = Cohort::new(600, 1)
        .with("ill", |row, _| row / 4 * 7 % 11 % 2)
        .with("ref", |row, _| row / 4)
        .saved();
    assert_eq!(sandbox.read_as("ref", ILL), "patient");
}

#[test]
fn the_patient_is_told_from_stays_and_from_measurements() {
    let mut random = uniform(3);
    let heights = Vec::from_iter((0..150).map(|_| (100.0 + 200.0 * random()) as u32));
    let visits = Cohort::of_visits(150).with("ref", |row, _| format!("K{}", row % 150));
    let sandbox = visits.clone().with("chol", |row, _| heights[row % 150]).saved();
    assert_eq!([sandbox.read_as("ref", ILL), sandbox.read_as("chol", ILL)], ["patient", "number"]);

    let named =
        visits.clone().with("hadm_id", |row, _| row % 300).with("subject_id", |row, _| row % 150);
    assert_eq!(
        named.with("mrn", |row, _| 9000 + row % 150).saved().read_as("subject_id", ILL),
        "patient"
    );

    let sandbox = visits.with("key", |row, _| 7 * (row % 150)).saved();
    sandbox.refuses(
        "train p.csv --label ill -o m.nrbm",
        1,
        &["`ref` and `key` could each", "--group"],
    );
    assert_eq!(sandbox.read_as("key", "--label ill --group key"), "patient");
}

#[test]
fn wards_codes_and_counts_are_no_ids() {
    let mut random = uniform(4);
    let mut draw = move |count: f64| (random() * count) as u32;
    let cohort = Cohort::new(1200, 2)
        .with("ward_id", |_, ill| draw(40.0) + 5 * u32::from(ill))
        .with("hospital_id", |row, _| row / 12)
        .with("clinic", |row, _| format!("North {}", row / 30))
        .with("dx", |_, ill| format!("I{}.{}", 10 + draw(30.0) + 9 * u32::from(ill), draw(3.0)))
        .with("diagnosis_id", |_, _| 100 + draw(80.0))
        .with("procedure", |_, _| format!("P{:03}", draw(150.0)))
        .with("visits", |_, ill| draw(60.0) + 9 * u32::from(ill))
        .with("PID", |_, _| draw(2.0))
        .with("patient", |_, _| ["inpatient", "outpatient"][draw(2.0) as usize]);
    let result = cohort.saved().json("inspect p.csv --label ill");
    for column in result["columns"].as_array().unwrap() {
        assert!(column["read_as"] != "patient" && column["read_as"] != "left out", "{column}");
    }
}

#[test]
fn a_few_copies_share_a_fold() {
    let cohort = Cohort::new(400, 3);
    let sandbox = cohort.saved();
    sandbox.write("p.csv", cohort.rows((0..400).chain(0..8)));
    let line = format!("evaluate p.csv {ILL} {LASSO} --no-lasso --predictions held.csv");
    assert!(sandbox.both(&line).1.contains("8 of 408 rows are duplicates"));
    let held = String::from_utf8(sandbox.read("held.csv")).unwrap();
    let folds = |row: usize| {
        let lines = held.lines().map(|line| Vec::from_iter(line.split(',')));
        Vec::from_iter(lines.filter(|cells| cells[3] == row.to_string()).map(|cells| cells[2]))
    };
    assert!((1..=8).all(|row| folds(row).len() == 4 && folds(row) == folds(400 + row)));
}

#[test]
fn a_test_file_loses_the_patients_and_rows_of_training() {
    let tested = |train: String, test: String, flags: &str| {
        let sandbox = crate::sandbox::Sandbox::with("a.csv", train);
        let result = sandbox
            .write("b.csv", test)
            .json(&format!("evaluate a.csv --test b.csv {flags} {LASSO} --no-lasso"));
        [
            number(&result["models"][0]["rows"]),
            number(&result["dropped_test_rows"]),
            number(&result["unlabelled_test_rows"]),
        ]
    };
    let plain = Cohort::new(500, 4);
    assert_eq!(tested(plain.rows(0..400), plain.rows(397..500), ILL), [100.0, 3.0, 0.0]);
    let named = plain.clone().with("mrn", |row, _| if row < 300 { row } else { row - 40 });
    assert_eq!(tested(named.rows(0..300), named.rows(300..500), ILL), [160.0, 40.0, 0.0]);
    let keyed = plain.with("k", |row, _| if row < 300 { row } else { row - 40 });
    assert_eq!(
        tested(keyed.rows(0..300), keyed.rows(300..500), "--label ill --group k"),
        [160.0, 40.0, 0.0]
    );
}
