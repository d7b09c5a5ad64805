//! A guess that is doubted is not used: the data settles it, or the job stops and names the flag.

use crate::cohort::{Cells, Cohort, LASSO};
use crate::sandbox::{Sandbox, number};

/// The answers to patients who differ only in these cells of `age`, however that column is named.
fn ask(sandbox: &Sandbox, name: &str, cells: &[&str]) -> Vec<Vec<String>> {
    let rows = String::from_iter(cells.iter().map(|cell| format!("{cell},80,140\n")));
    sandbox.write("q.csv", format!("{name},pulse,sodium\n{rows}")).rows("predict model.nrbm q.csv")
}

#[test]
fn codes_for_missing_are_missing_in_training_and_prediction() {
    for code in ["999", "-9", "9999.0", "-1"] {
        let coded = |cell| {
            Cohort::new(400, 1).changing("age", move |row| (row % 13 == 0).then_some(cell)).saved()
        };
        let (sandbox, blank) = (coded(code), coded(""));
        assert!(sandbox.lasso("--label ill").contains("and read as missing"), "{code}");
        blank.lasso("--label ill");
        let answers = ask(&sandbox, "age", &[code, "", "60"]);
        assert!(
            answers[0] == answers[1] && answers[1..] == ask(&blank, "age", &["", "60"]),
            "{code}"
        );

        sandbox.write("c.csv", "name,low,high\nage,-10,10000\n");
        for flags in ["--columns c.csv", "--keep age"] {
            sandbox.lasso(&format!("--label ill {flags}"));
            assert!(!ask(&sandbox, "age", &[code])[0][3].contains("missing"), "{code} {flags}");
        }
    }
}

#[test]
fn real_values_that_look_like_codes_are_values() {
    let columns: [(Cells<i64>, &str); 4] = [
        (|row| if row % 50 == 0 { 999 } else { row as i64 * 37 % 990 }, "999"),
        (|row| if row % 50 == 0 { 999 } else { row as i64 * 37 % 2000 }, "999"),
        (|row| row as i64 * 7 % 19 - 9, "-9"),
        (|row| [0, 1, 2, 3, 4, 5, 7][row * 5 % 7], "7"),
    ];
    for (cell, value) in columns {
        let sandbox = Cohort::new(400, 2).with("age", |row, _| cell(row)).saved();
        sandbox.lasso("--label ill");
        assert!(!ask(&sandbox, "age", &[value])[0][3].contains("age"), "{value}");
    }
}

#[test]
fn a_unit_is_converted_or_flagged_and_never_dropped() {
    let infants =
        Cohort::new(400, 3).changing("age", |row| (row % 150 == 0).then_some("18 months"));
    let sandbox = infants.saved();
    assert!(sandbox.lasso("--label ill").contains("have a unit where most cells have none"));
    let answers = ask(&sandbox, "age", &["60", "60 months", "5 years"]);
    assert!(answers[0][3].is_empty() && answers[1][3] == "unseen:age" && answers[1] == answers[2]);
    sandbox.write("q.csv", "age,pulse,sodium\n720 months,80,140\n600 months,70,135\n");
    sandbox.refuses("predict model.nrbm q.csv", 1, &["`age`", "it is in `months`"]);

    for table in [infants.csv(), Cohort::new(400, 3).csv()] {
        sandbox.write("p.csv", table.replacen("age", "age_years", 1)).lasso("--label ill");
        let answers = ask(&sandbox, "age_years", &["60", "720 months", "60 years", "60 kg"]);
        assert!(
            answers[0] == answers[1]
                && answers[0] == answers[2]
                && answers[3][3] == "unseen:age_years"
        );
    }
}

#[test]
fn a_spreadsheets_days_are_dates_and_an_income_is_not() {
    let cohort = Cohort::new(200, 4)
        .with("entry", |row, _| 43_000 + row * 37 % 900)
        .with("admitted", |row, _| 44_000.25 + (row * 13 % 700) as f64)
        .with("born", |row, _| 12_000 + row * 97)
        .with("income", |row, _| 36_000 + row * 61 % 9000);
    let sandbox = cohort.saved();
    let read =
        ["entry", "admitted", "born", "income"].map(|name| sandbox.read_as(name, "--label ill"));
    assert_eq!(read, ["left out", "left out", "left out", "number"]);
    assert_eq!(sandbox.read_as("entry", "--label ill --keep entry"), "number");
}

#[test]
fn an_aim_needs_a_known_positive_class() {
    let classed = |names: [&'static str; 2]| {
        Cohort::new(300, 5).with("ill", |row, ill| names[usize::from(ill || row % 2 == 0)]).saved()
    };
    let line = format!("train p.csv --label ill {LASSO} -o m.nrbm");
    assert_eq!(
        classed(["healthy", "sick"]).json(&format!("{line} --sensitivity 0.9"))["positive"],
        "sick"
    );
    let sandbox = classed(["A", "B"]);
    for flags in ["--sensitivity 0.9", "--increasing age"] {
        sandbox.refuses(&format!("{line} {flags}"), 2, &["`A` or `B`", "--positive"]);
        sandbox.ok(&format!("{line} {flags} --positive B"));
    }
}

#[test]
fn recalibration_chooses_a_threshold_again_by_its_rule() {
    let (sandbox, site) = (Cohort::new(500, 6).saved(), Cohort::new(2000, 7));
    sandbox.write("site.csv", site.rows((0..2000).filter(|&row| !site.ill[row] || row % 4 == 0)));
    let after = |model: &str| {
        sandbox.json(&format!("update {model} site.csv --recalibrate -o new.nrbm"))["after"].take()
    };

    sandbox.lasso("--label ill --sensitivity 0.8");
    assert!((number(&after("model.nrbm")["sensitivity"]) - 0.8).abs() < 0.04);
    sandbox.refuses("update model.nrbm p.csv --recalibrate -o new.nrbm", 1, &["was trained on"]);
    sandbox.ok("update model.nrbm --threshold 0.3 -o fixed.nrbm");
    assert_eq!(after("fixed.nrbm")["threshold"], 0.3);
    sandbox.lasso("--label ill");
    assert!(number(&after("model.nrbm")["sensitivity"]) > 0.35);
}

#[test]
fn a_reversed_outcome_is_called_so_and_certain_scores_get_no_slope() {
    let sandbox = Cohort::new(400, 8).saved();
    sandbox.lasso("--label ill");
    let site = Cohort::new(400, 9)
        .with("vote", |row, ill| (row * 7 % 8 + 3 * usize::from(ill)) as f64 / 10.0);
    let result =
        sandbox.write("site.csv", site.csv()).json("validate model.nrbm site.csv --compare vote");
    assert!(
        result["models"][1]["calibration"]["slope"].is_null()
            && result["models"][1]["brier"].is_number()
    );

    let (text, warnings) = sandbox
        .write("site.csv", site.with("ill", |_, ill| u8::from(!ill)).csv())
        .both("validate model.nrbm site.csv");
    assert!(text.contains("looks reversed") && !text.contains("too extreme"));
    assert!(warnings.lines().next().unwrap().contains("looks reversed"), "{warnings}");
}

#[test]
fn a_code_for_missing_is_no_class() {
    let sandbox =
        Cohort::new(300, 1).changing("ill", |row| (row % 20 == 0).then_some("999")).saved();
    assert!(sandbox.lasso("--label ill").contains("`999` in 15 row(s), which are left out"));
    assert_eq!(sandbox.json("inspect model.nrbm")["training_rows"], 285);
}
