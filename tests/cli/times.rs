//! The time to an event, on synthetic patients whose true risks are known.

use std::fmt::Write;

use crate::sandbox::{Sandbox, changed, edited, number, uniform};

const ROLES: &str = "--label status --time days --competing died";

/// The daily hazards of relapse and of death.
fn hazards(age: f64, is_treated: bool) -> [f64; 2] {
    let relapse = ((age - 55.0) / 20.0 - 0.8 * f64::from(is_treated)).exp() / 600.0;
    [relapse, ((age - 55.0) / 15.0).exp() / 2000.0]
}

fn true_risk(age: f64, is_treated: bool, days: f64) -> f64 {
    let [own, other] = hazards(age, is_treated);
    own / (own + other) * (1.0 - (-(own + other) * days).exp())
}

/// Everything happens `pace` times as soon as the hazards say.
fn cohort(rows: usize, seed: u64, pace: f64) -> String {
    let (mut random, mut table) = (uniform(seed), "age,treated,noise,days,status\n".to_owned());
    for _ in 0..rows {
        let (age, is_treated) = ((30.0 + 50.0 * random()).floor(), random() < 0.5);
        let [relapse, death] = hazards(age, is_treated).map(|rate| -random().ln() / rate / pace);
        let ends = [(relapse, "relapse"), (death, "died"), (1200.0 * random(), "alive")];
        let (days, status) = ends.into_iter().min_by(|a, b| a.0.total_cmp(&b.0)).unwrap();
        let (treated, noise) = (["no", "yes"][usize::from(is_treated)], random());
        writeln!(table, "{age},{treated},{noise:.2},{},{status}", days.ceil()).unwrap();
    }
    table
}

fn trained(rows: usize, flags: &str) -> Sandbox {
    let sandbox = Sandbox::with("train.csv", cohort(rows, 1, 1.0));
    sandbox.model(&format!("train.csv {ROLES} --horizon 365,730 --threads 1 {flags}"));
    sandbox
}

#[test]
fn every_kind_of_model_gives_the_true_risks() {
    let people = [(40.0, false), (55.0, true), (70.0, false), (70.0, true)];
    let rows =
        people.map(|(age, treated)| format!("{age},{},0.5\n", ["no", "yes"][treated as usize]));
    for kind in ["classrbm", "lasso", "net", "nrbm+net"] {
        let sandbox = trained(4000, &format!("--model {kind}"));
        sandbox.write("rows.csv", format!("age,treated,noise\n{}", rows.concat()));
        let answers = sandbox.ok("predict model.nrbm rows.csv");
        assert!(answers.starts_with("prediction,risk_365,risk_730,flags\n"), "{answers}");
        for (cells, (age, treated)) in
            sandbox.rows("predict model.nrbm rows.csv").iter().zip(people)
        {
            for (cell, days) in cells[1..].iter().zip([365.0, 730.0]) {
                let off = cell.parse::<f64>().unwrap() - true_risk(age, treated, days);
                assert!(off.abs() < 0.07, "{kind}, {age}, {treated}, {days}: {off}");
            }
        }
    }
}

#[test]
fn other_horizons_can_be_asked_for_within_the_follow_up() {
    let sandbox = trained(400, "--model net");
    let [own, other] = ["", " --horizon 730.0,30"]
        .map(|flags| sandbox.rows(&format!("predict model.nrbm train.csv{flags}")));
    assert!(own.iter().zip(&other).all(|(own, other)| own[0] == other[0] && own[2] == other[1]));
    sandbox.refuses("predict model.nrbm train.csv --horizon 5000", 2, &["past", "follow-up"]);
    sandbox.refuses(&format!("train train.csv {ROLES} --horizon 5000 -o m.nrbm"), 2, &["past"]);
    sandbox.refuses("train train.csv --label treated --horizon 5 -o m.nrbm", 2, &["--time"]);
}

#[test]
fn contributions_add_up_to_the_log_odds_of_the_first_risk() {
    let sandbox = trained(400, "--hidden 8");
    sandbox.write("rows.csv", "age,treated,noise\n75,no,0.1\n35,yes,0.9\n");
    let lines = sandbox.ok("explain model.nrbm rows.csv --jsonl");
    for (line, risk) in lines.lines().zip(sandbox.rows("predict model.nrbm rows.csv")) {
        let (why, risk): (serde_json::Value, f64) =
            (serde_json::from_str(line).unwrap(), risk[1].parse().unwrap());
        let parts = why["contributions"].as_object().unwrap().values();
        let sum: f64 = parts.chain([&why["baseline"]]).map(number).sum();
        assert!((sum - (risk / (1.0 - risk)).ln()).abs() < 0.01, "{line}");
    }
}

#[test]
fn a_new_baseline_fits_another_hospital() {
    let sandbox = trained(1500, "--hidden 8");
    sandbox.write("site.csv", cohort(1500, 2, 2.0)).write("later.csv", cohort(3000, 3, 2.0));
    sandbox.ok("update model.nrbm site.csv --recalibrate -o site.nrbm");
    let [old, new] = ["model", "site"]
        .map(|name| sandbox.json(&format!("validate {name}.nrbm later.csv"))["models"][0].clone());
    let ratio =
        |own: &serde_json::Value| number(&own["horizons"][0]["calibration"]["observed_expected"]);
    assert!(ratio(&old) > 1.25 && (ratio(&new) - 1.0).abs() < 0.08, "{}", ratio(&new));
    assert!(number(&new["concordance"]) > 0.62 && new["horizons"][1]["time"] == 730.0);
    sandbox.refuses("update model.nrbm --prevalence 0.1 -o other.nrbm", 2, &["--recalibrate"]);
}

#[test]
fn an_evaluation_has_cox_beside_it_and_draws_the_curves() {
    let sandbox = Sandbox::with("train.csv", cohort(500, 1, 1.0));
    let line = format!("evaluate train.csv {ROLES} --horizon 365 --repeats 1 --report r.html");
    let models = sandbox.json(&line)["models"].as_array().unwrap().clone();
    assert!(models.len() > 1 && models.iter().all(|own| number(&own["concordance"]) > 0.6));
    assert!(sandbox.text("r.html").contains("at risk") && sandbox.text("r.html").contains("Cox"));
}

#[test]
fn stability_gives_the_true_hazard_ratio() {
    let sandbox = Sandbox::with("train.csv", cohort(1500, 1, 1.0));
    let line = format!("stability train.csv {ROLES} --model net --bootstraps 20 --shuffles 19");
    let result = sandbox.json(&line);
    let factors = result["models"][0]["factors"].as_array().unwrap();
    let treated = factors.iter().find(|own| own["name"].to_string().contains("treated")).unwrap();
    assert!((number(&treated["hazard_ratio"]).ln().abs() - 0.8).abs() < 0.25, "{treated}");
}

#[test]
fn what_makes_no_sense_names_its_row_and_what_is_unclear_gets_a_question() {
    let (table, sandbox) = (cohort(200, 1, 1.0), Sandbox::new());
    for time in ["-3", "soon", "99999"] {
        let bad = changed(&table, 3, |row, cell| if row == 7 { time } else { cell }.into());
        sandbox.write("bad.csv", bad);
        sandbox.refuses(&format!("train bad.csv {ROLES} -o m.nrbm"), 1, &["line", "days", time]);
    }
    sandbox.write("train.csv", &table);
    sandbox.refuses("train train.csv --label status --time days -o m.nrbm", 1, &["--competing"]);
}

#[test]
fn times_in_another_unit_are_refused() {
    let sandbox = trained(400, "--model net");
    for factor in [7.0, 1.0 / 30.0] {
        let restated = |_, cell: &str| (cell.parse::<f64>().unwrap() * factor).to_string();
        sandbox.write("site.csv", changed(&cohort(400, 2, 1.0), 3, restated));
        sandbox.refuses("update model.nrbm site.csv --recalibrate -o site.nrbm", 1, &["unit"]);
        assert!(sandbox.fails("validate model.nrbm site.csv").contains(if factor > 1.0 {
            "unit"
        } else {
            "horizon"
        }));
    }
}

#[test]
fn what_happened_during_the_follow_up_is_no_input() {
    let mut random = uniform(4);
    let table = edited(&cohort(400, 1, 1.0), |row, cells| match cells[3].parse::<f64>() {
        _ if row == 0 => cells.extend(["surgery", "death", "stay"].map(String::from)),
        days => {
            let surgery =
                Some((400.0 * random()).ceil()).filter(|&day| day <= days.clone().unwrap());
            let [death, stay] = [2.0, 60.0].map(|most| (most * random()).floor().to_string());
            cells.extend([surgery.map_or(String::new(), |day| day.to_string()), death, stay]);
        }
    });
    let sandbox = Sandbox::with("train.csv", table);
    sandbox.model(&format!("train.csv {ROLES} --model net"));
    let columns = sandbox.json("inspect model.nrbm")["columns"].to_string();
    assert_eq!(
        ["surgery", "death", "stay"].map(|name| columns.contains(name)),
        [false, false, true]
    );
}

#[test]
fn a_classifier_that_leaves_out_a_follow_up_says_how_to_use_it() {
    let table = cohort(400, 1, 1.0).replace(",died", ",alive").replace("days", "followup_days");
    let said = Sandbox::with("train.csv", table).both("train train.csv --label status -o m.nrbm");
    assert!((said.0 + &said.1).contains("--time followup_days"));
}
