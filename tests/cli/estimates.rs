//! Estimates beside a truth that is known. All rows are synthetic.

use crate::sandbox::{Sandbox, number, uniform};

fn sigmoid(log_odds: f64) -> f64 {
    1.0 / (1.0 + (-log_odds).exp())
}

/// Seeded standard normal numbers.
fn normal(seed: u64) -> impl FnMut() -> f64 {
    let mut next = uniform(seed);
    move || (0..12).map(|_| next()).sum::<f64>() - 6.0
}

/// Every case and a few controls, more of them old, with their weights times `scale`.
fn case_control(scale: f64) -> String {
    let (mut noise, mut chance, mut table) = (normal(1), uniform(2), "age,w,y\n".to_owned());
    for _ in 0..30_000 {
        let age = noise();
        let is_case = chance() < sigmoid(age - 4.0);
        let share = if is_case {
            1.0
        } else if age > 0.5 {
            0.1
        } else {
            0.02
        };
        if chance() < share {
            table += &format!("{age:.2},{},{}\n", scale / share, u8::from(is_case));
        }
    }
    table
}

#[test]
fn weights_give_the_risk_of_the_population_whatever_their_scale() {
    let sandbox = Sandbox::with("t.csv", case_control(1.0));
    sandbox.write("new.csv", "age\n0\n1.5\n");
    for flags in ["--model net", "--memory 64M", "--model classrbm"] {
        sandbox.model(&format!("t.csv --label y --row-weights w {flags}"));
        for (risk, age) in sandbox.risks("model.nrbm new.csv").into_iter().zip([0.0, 1.5]) {
            assert!((0.7..1.4).contains(&(risk / sigmoid(age - 4.0))), "{flags}: {risk} at {age}");
        }
    }
    let first = sandbox.read("model.nrbm");
    sandbox.refuses(
        "update model.nrbm t.csv --recalibrate -o u.nrbm",
        2,
        &["--row-weights w", "--ignore w"],
    );
    sandbox.refuses("validate model.nrbm t.csv --ignore w", 1, &["--row-weights"]);
    sandbox.refuses("validate model.nrbm t.csv --row-weights w", 1, &["trained on"]);
    sandbox.write("t.csv", case_control(8.0));
    assert_eq!(sandbox.model("t.csv --label y --row-weights w"), first);

    let found = sandbox.measures(
        "evaluate t.csv --label y --row-weights w --model net --no-lasso --report r.html",
    );
    assert!((0.025..0.032).contains(&number(&found["calibration"]["observed"])));
    assert!(sandbox.text("r.html").contains("sampling weight"));
}

#[test]
fn a_weight_of_zero_drops_its_row_and_a_bad_one_is_named() {
    let table = case_control(1.0);
    let sandbox = Sandbox::with("t.csv", &table);
    let flags = "t.csv --label y --row-weights w --model net";
    let first = sandbox.model(flags);
    assert_eq!(sandbox.write("t.csv", format!("{table}9,0,0\n")).model(flags), first);
    for (cell, shown) in [("", "blank"), ("-1", "-1"), ("heavy", "heavy")] {
        sandbox.write("t.csv", table.replacen('\n', &format!("\n1,{cell},0\n"), 1));
        sandbox.refuses(&format!("train {flags} -o m.nrbm"), 1, &["line 2", "`w`", shown]);
    }
    sandbox.write("t.csv", table);
    sandbox.refuses("train t.csv --row-weights w -o m.nrbm", 2, &["classifiers"]);
}

#[test]
fn a_new_prevalence_moves_the_odds_and_flags_the_same_patients() {
    let table = case_control(1.0);
    let cases = table.lines().filter(|line| line.ends_with(",1")).count() as f64;
    let odds = cases / (table.lines().count() as f64 - 1.0 - cases);
    let sandbox = Sandbox::with("t.csv", table);
    sandbox.model("t.csv --label y --ignore w --model net");
    sandbox.ok("update model.nrbm --prevalence 0.3 -o first.nrbm");
    sandbox.ok("update first.nrbm --prevalence 0.02 -o new.nrbm");
    let [old, new] =
        ["model", "new"].map(|name| sandbox.rows(&format!("predict {name}.nrbm t.csv")));
    for (old, new) in old.iter().zip(&new) {
        let [before, after] =
            [old, new].map(|row| row[2].parse::<f64>().map(|p| p / (1.0 - p)).unwrap());
        assert!((after / before / (0.02 / 0.98 / odds) - 1.0).abs() < 1e-3 && old[0] == new[0]);
    }
    sandbox.refuses("update model.nrbm --prevalence 2 -o bad.nrbm", 2, &["0.02 for 2%"]);
}

#[test]
fn each_site_is_tested_by_the_others() {
    let (mut noise, mut chance, mut table) = (normal(3), uniform(4), "ward,lab,y\n".to_owned());
    for row in 0..3600 {
        let (ward, lab) = (row % 12, noise());
        let risk = sigmoid(lab - 1.0 + if ward == 11 { 1.5 } else { 0.0 });
        table += &format!("{ward},{lab:.2},{}\n", u8::from(chance() < risk));
    }
    let sandbox = Sandbox::with("t.csv", table + "99,0.1,1\n,0.2,0\n");
    let line = "evaluate t.csv --label y --site ward --model net --no-lasso";
    let found = sandbox.json(&format!("{line} --report r.html"));
    let sites = &found["sites"];
    assert_eq!(
        (sites["each"].as_array().unwrap().len(), &found["models"][0]["rows"]),
        (12, &3600.into())
    );
    assert!((number(&sites["each"][11]["calibration"]["intercept"]) - 1.5).abs() < 0.3);
    let ends = |key: &str| [0, 1].map(|end| number(&sites["intercept"][key][end]));
    assert!(ends("new_site")[0] < ends("value_interval")[0] && ends("new_site")[1] > 1.0);
    assert!((number(&sites["auc"]["value"]) - 0.74).abs() < 0.03);
    assert!(
        found["sample_size"]["parameters"] == 1 && number(&found["refits"]["mean_change"]) < 0.02
    );
    let page = sandbox.text("r.html");
    assert!(
        ["A new site", "recalibrate at each", "Is the sample large enough?"]
            .iter()
            .all(|text| page.contains(text))
    );
    sandbox.refuses(&format!("{line} --folds 3"), 2, &["--site"]);
}

#[test]
fn a_confounded_factor_stands_out_and_a_proxy_does_not() {
    let (mut noise, mut chance) = (normal(5), uniform(6));
    let mut table = "age,grey,smoker,never,lab,y\n".to_owned();
    for _ in 0..2000 {
        let age = noise();
        let [grey, smoker] = [age + noise() > 0.0, noise() - 0.55 * age > 0.3].map(u8::from);
        let y = u8::from(chance() < sigmoid(age + 0.8 * f64::from(smoker) - 1.5));
        table += &format!("{age:.2},{grey},{smoker},{},{:.2},{y}\n", 1 - smoker, noise());
    }
    let found =
        Sandbox::with("t.csv", table).measures("stability t.csv --label y --model nrbm+net");
    let standing =
        found["factors"].as_array().unwrap().iter().filter(|own| own["stands_out"] == true);
    assert_eq!(Vec::from_iter(standing.map(|own| &own["column"])), ["age", "smoker"]);
    // Its opposite takes no share of the odds ratio, which is 2.2.
    assert!((1.7..2.8).contains(&number(&found["factors"][1]["odds_ratio"])), "{found}");
}

#[test]
fn like_patients_do_not_lower_the_out_of_bag_auc() {
    // One column, which 20% of the negative rows and 40% of the positive ones have: an AUC of 0.6.
    let row = |row: usize| format!("{row},{},{}\n", u8::from(row / 2 % 5 <= row % 2), row % 2);
    let table = "patient,flag,y\n".to_owned() + &String::from_iter((0..1000).map(row));
    let line = "stability t.csv --label y --group patient --model net";
    let auc = number(&Sandbox::with("t.csv", table).measures(line)["auc"]);
    assert!((auc - 0.6).abs() < 0.005, "{auc}");
}

#[test]
fn the_risk_goes_on_rising_in_a_long_tail() {
    let (mut noise, mut chance, mut table) = (normal(7), uniform(8), "lactate,y\n".to_owned());
    for _ in 0..4000 {
        let lactate = (0.5 + 0.65 * noise()).exp();
        table += &format!("{lactate:.1},{}\n", u8::from(chance() < sigmoid(0.5 * lactate - 3.3)));
    }
    let sandbox = Sandbox::with("t.csv", table);
    sandbox.write("new.csv", "lactate\n10\n");
    for kind in ["classrbm", "net"] {
        sandbox.model(&format!("t.csv --label y --model {kind}"));
        let risk = sandbox.risks("model.nrbm new.csv")[0];
        assert!((0.65..0.95).contains(&risk), "{kind}: {risk}");
    }
}
