//! What is only known once the outcome is stays out of a model, and nothing else does.

use crate::cohort::{Cohort, LASSO};
use crate::sandbox::uniform;

/// A cohort with a time that is shorter for the ill, or else longer.
fn timed(name: &str, is_shorter: bool) -> Cohort {
    let mut random = uniform(6);
    Cohort::new(400, 1)
        .with(name, |_, ill| (random() * if ill == is_shorter { 300.0 } else { 900.0 }).round())
}

#[test]
fn follow_up_times_are_left_out_unless_kept() {
    let names = "time, futime, days_to_event, OS_MONTHS, Follow-up (days), survtime, time_to_ill, pfs.time, stime, DaysToLastFollowUp, lenfol, days_alive, person_years, days_to_last_contact";
    for name in names.split(", ") {
        assert_eq!(timed(name, true).saved().read_as(name, "--label ill"), "left out", "{name}");
    }
    let sandbox = timed("fu_days", true).saved();
    let said = sandbox.lasso("--label ill");
    assert!(said.contains("`fu_days` is left out as a follow-up time") && said.contains("--keep"));
    assert_eq!(sandbox.read("model.nrbm").len(), {
        sandbox.lasso("--label ill --ignore fu_days");
        sandbox.read("model.nrbm").len()
    });
    assert!(sandbox.auc("--label ill --keep fu_days") > sandbox.auc("--label ill") + 0.05);
    assert!(
        sandbox
            .lasso("--label ill --numeric fu_days")
            .starts_with("warning: column `fu_days` looks like a follow-up")
    );
}

#[test]
fn times_that_are_known_beforehand_stay() {
    let names = "length_of_stay, los_days, time_in_hospital, prothrombin_time, days_to_surgery, days_since_last_event, symptom_duration, years, followup_visits, T3, ill_duration, vitamin_d";
    for name in names.split(", ") {
        assert_eq!(timed(name, true).saved().read_as(name, "--label ill"), "number", "{name}");
    }
    assert_eq!(timed("days", false).saved().read_as("days", "--label ill"), "number");
}

#[test]
fn the_outcome_over_another_period_is_left_out_at_any_width() {
    let mut random = uniform(2);
    let mut cohort = Cohort::new(200, 2)
        .with("death_30d", |_, ill| u8::from(ill))
        .with("mortality_1y", |_, ill| u8::from(ill || random() < 0.4))
        .with("died_7_days", |_, ill| if ill && random() < 0.4 { "yes" } else { "no" })
        .with("death_0d_family", |_, _| u8::from(random() < 0.3))
        .without("ill");
    for gene in 0..1100 {
        cohort = cohort.with(&format!("g{gene}"), |_, _| format!("{:.3}", random()));
    }
    let sandbox = cohort.saved();
    let read = ["mortality_1y", "died_7_days", "death_0d_family"]
        .map(|name| sandbox.read_as(name, "--label death_30d"));
    assert_eq!(read, ["left out", "left out", "number"]);

    let baseline = Cohort::new(300, 3).with("pain_12m", |_, ill| u8::from(ill)).without("ill");
    let baseline =
        baseline.with("pain_0m", |_, ill| u8::from(random() < if ill { 0.7 } else { 0.3 }));
    assert_eq!(baseline.saved().read_as("pain_0m", "--label pain_12m"), "number");
}

#[test]
fn a_table_that_holds_its_file_of_labels_loses_that_column() {
    let cohort = Cohort::new(200, 4);
    let sandbox = cohort.saved();
    sandbox.write(
        "y.txt",
        String::from_iter(cohort.ill.iter().map(|&ill| if ill { "1\n" } else { "0\n" })),
    );
    assert_eq!(sandbox.read_as("ill", "--labels y.txt"), "left out");
}

#[test]
fn a_give_away_stays_in_and_is_said_first() {
    let mut cohort = Cohort::new(300, 5);
    for assay in 0..15 {
        cohort = cohort.with(&format!("assay{assay}"), |row, _| {
            if row % 9 == 0 {
                "clotted".to_owned()
            } else {
                format!("{}.5", row * (assay + 2) % 41)
            }
        });
    }
    let sandbox =
        cohort.with("billing", |row, ill| if ill { "Z" } else { ["A", "B"][row % 2] }).saved();
    assert!(
        sandbox.lasso("--label ill").starts_with("warning: column `billing` predicts the label")
    );
    let result = sandbox.json(&format!(
        "evaluate p.csv --label ill {LASSO} --no-lasso --repeats 1 --report r.html"
    ));
    assert!(
        result["warnings"][0].to_string().contains("`billing`")
            && result["models"][0]["auc"] == 1.0
    );
    let page = String::from_utf8(sandbox.read("r.html")).unwrap();
    assert!(page.find("`billing` predicts").unwrap() < page.find("was asked").unwrap());
}

#[test]
fn a_later_death_and_its_cause_are_left_out() {
    let sandbox = Cohort::new(400, 1)
        .with("hospital_death", |_, ill| u8::from(ill))
        .with("death_6m", |row, ill| u8::from(ill || row % 5 == 0))
        .with("cause_of_death", |row, ill| if ill { ["cardiac", "sepsis"][row % 2] } else { "" })
        .with("family_death", |row, _| row % 2)
        .saved();
    let read = ["death_6m", "cause_of_death", "family_death"]
        .map(|name| sandbox.read_as(name, "--label hospital_death --ignore ill") == "left out");
    assert_eq!(read, [true, true, false]);
}
