//! Training, evaluating and explaining a classification RBM.

use std::collections::{HashMap, HashSet};

use crate::sandbox::{Sandbox, number, patients, uniform};

fn with_patients(count: usize) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("p.csv", patients(count, 1)).write("test.csv", patients(3000, 2));
    sandbox
}

fn held_out(sandbox: &Sandbox, flags: &str) -> serde_json::Value {
    sandbox.json(format!("evaluate p.csv --label outcome --test test.csv --no-lasso {flags}").trim())["models"]
        [0]
    .clone()
}

#[test]
fn every_objective_learns_and_stays_calibrated() {
    let sandbox = with_patients(800);
    for flags in [
        "",
        "--objective hybrid",
        "--objective generative",
        "--sparsity 0.01",
        "--alpha 0.1",
        "--class-weights yes=10",
        "--class-weights balanced",
        "--optimiser nesterov",
        "--numbers bins",
        "--numbers scaled",
    ] {
        let result = held_out(&sandbox, flags);
        let (auc, error) =
            (number(&result["auc"]), number(&result["calibration"]["expected_error"]));
        assert!(auc > 0.85 && error < 0.06, "{flags}: AUC {auc}, calibration error {error}");
    }
    assert!(number(&held_out(&sandbox, "--preset paper")["auc"]) > 0.85);
}

#[test]
fn a_threshold_for_a_sensitivity_holds_on_new_patients() {
    let sandbox = with_patients(1500);
    for wanted in [0.6, 0.95] {
        let found = number(&held_out(&sandbox, &format!("--sensitivity {wanted}"))["sensitivity"]);
        assert!((found - wanted).abs() < 0.06, "{found} for {wanted}");
    }
}

#[test]
fn it_finds_an_interaction_that_no_single_column_shows() {
    let mut random = uniform(3);
    let mut row = || {
        let [a, b, noise] = [random(), random(), random()];
        format!("{a:.3},{b:.3},{noise:.3},{}\n", u8::from((a > 0.5) != (b > 0.5)))
    };
    let table: String =
        std::iter::once("a,b,noise,y\n".to_owned()).chain((0..600).map(|_| row())).collect();
    let result = Sandbox::new()
        .write("xor.csv", table)
        .json("evaluate xor.csv --label y --folds 2 --repeats 1");
    assert!(number(&result["models"][0]["auc"]) > 0.95, "{}", result["models"][0]["auc"]);
}

#[test]
fn noise_gives_chance_and_the_report_says_so() {
    let mut random = uniform(4);
    let row = |index: usize| {
        (0..30).map(|_| format!("{:.3},", random())).collect::<String>() + ["a\n", "b\n"][index % 2]
    };
    let result = Sandbox::new()
        .write("noise.csv", (0..200).map(row).collect::<String>())
        .json("evaluate noise.csv --label 31 --repeats 1");
    assert!((number(&result["models"][0]["auc"]) - 0.5).abs() < 0.12);
    assert!(result["warnings"].to_string().contains("chance"));
}

#[test]
fn threads_change_neither_the_model_nor_the_estimate() {
    let sandbox = with_patients(150);
    assert!(
        sandbox.model("p.csv --label outcome --threads 1")
            == sandbox.model("p.csv --label outcome --threads 3")
    );
    let estimate = |threads: usize| {
        sandbox.json(&format!("evaluate p.csv --label outcome --repeats 1 --threads {threads}"))["models"].clone()
    };
    assert_eq!(estimate(1), estimate(4));
}

#[test]
fn the_labels_of_test_rows_change_no_prediction() {
    let sandbox = with_patients(200);
    let probabilities = || {
        sandbox.ok("evaluate p.csv --label outcome --test test.csv --predictions out.csv");
        String::from_utf8(sandbox.read("out.csv"))
            .unwrap()
            .lines()
            .map(|row| row.splitn(6, ',').last().unwrap().to_owned())
            .collect::<Vec<_>>()
    };
    let before = probabilities();
    sandbox.write(
        "test.csv",
        patients(3000, 2).replace("yes", "maybe").replace("no", "yes").replace("maybe", "no"),
    );
    assert!(before.len() > 3000 && before == probabilities());
}

#[test]
fn a_patient_stays_in_one_fold() {
    let sandbox = Sandbox::new();
    let rows = patients(180, 1)
        .lines()
        .skip(1)
        .enumerate()
        .map(|(row, line)| format!("{},{}\n", row / 3, line.split_once(',').unwrap().1))
        .collect::<String>();
    sandbox.write("p.csv", format!("patient,age,ward,chol,outcome\n{rows}"));
    let result = sandbox.json("evaluate p.csv --label outcome --group patient --repeats 1 --epochs 2 --no-lasso --predictions out.csv");
    assert_eq!(result["cohort"]["patients"], 60);
    let mut folds: HashMap<usize, HashSet<String>> = HashMap::new();
    for row in String::from_utf8(sandbox.read("out.csv"))
        .unwrap()
        .lines()
        .skip(1)
        .map(|row| row.split(',').collect::<Vec<_>>())
    {
        folds
            .entry((row[3].parse::<usize>().unwrap() - 1) / 3)
            .or_default()
            .insert(row[2].to_owned());
    }
    assert!(folds.len() == 60 && folds.values().all(|folds| folds.len() == 1));
}

#[test]
fn a_split_at_a_date_drops_patients_seen_before_it() {
    let sandbox = Sandbox::new();
    let rows = patients(120, 1)
        .lines()
        .skip(1)
        .enumerate()
        .map(|(row, line)| format!("{line},{}-03-14\n", if row < 80 { 2019 } else { 2021 }))
        .collect::<String>();
    sandbox.write(
        "p.csv",
        format!("id,age,ward,chol,outcome,admitted\n{rows}P1x00000,44,A,5.0,no,2021-06-01\n"),
    );
    let design = &sandbox.json("evaluate p.csv --label outcome --group id --date admitted --split-date 2020-01-01 --epochs 2")["design"];
    assert_eq!([&design["train_rows"], &design["test_rows"], &design["dropped_rows"]], [80, 40, 1]);
}

#[test]
fn contributions_add_up_to_the_predicted_log_odds() {
    let sandbox = with_patients(300);
    sandbox.model("p.csv --label outcome");
    assert!(
        sandbox
            .ok("explain model.nrbm p.csv")
            .starts_with("class,versus,log_odds,baseline,age,ward,chol,flags")
    );
    let mut sizes = [0.0; 3];
    for (explained, predicted) in sandbox
        .rows("explain model.nrbm p.csv")
        .iter()
        .zip(sandbox.rows("predict model.nrbm p.csv"))
    {
        let [log_odds, baseline, age, ward, chol] =
            [2, 3, 4, 5, 6].map(|at| explained[at].parse::<f64>().unwrap());
        assert!((baseline + age + ward + chol - log_odds).abs() < 1e-4);
        assert!(
            (1.0 / (1.0 + (-log_odds).exp()) - predicted[2].parse::<f64>().unwrap()).abs() < 1e-6
        );
        sizes
            .iter_mut()
            .zip([age, ward, chol])
            .for_each(|(size, contribution)| *size += contribution.abs());
    }
    assert!(sizes[0] > sizes[1] && sizes[1] > sizes[2], "{sizes:?}");
}

#[test]
fn several_classes_can_be_kept_or_merged() {
    let sandbox = Sandbox::new();
    sandbox.write(
        "p.csv",
        (0..150).fold("x,grade\n".to_owned(), |table, row| {
            format!("{table}{}.5,{}\n", row % 30, ["0", "1.0", "2"][row % 30 / 10])
        }) + "3.5,\n",
    );
    let result = sandbox.json("evaluate p.csv --label grade --repeats 1");
    assert!(number(&result["models"][0]["kappa"]) > 0.9);
    assert_eq!(result["cohort"]["unlabelled_rows"], 1);
    assert_eq!(
        sandbox.json("train p.csv --label grade -o m.nrbm")["classes"],
        serde_json::json!(["0", "1", "2"])
    );
    assert_eq!(
        sandbox.json("train p.csv --label grade --positive >0 -o m.nrbm")["classes"],
        serde_json::json!(["0", ">0"])
    );
    assert_eq!(
        sandbox.json("train p.csv --label grade --positive 2 -o m.nrbm")["classes"],
        serde_json::json!(["not 2", "2"])
    );
}

#[test]
fn a_handful_of_rows_still_trains() {
    let sandbox = Sandbox::new();
    let (_, warnings) =
        sandbox.write("p.csv", "x,y\n0.5,a\n7.5,b\n").both("train p.csv --label y -o m.nrbm");
    assert!(warnings.contains("not calibrated"), "{warnings}");
    assert_eq!(
        sandbox.rows("predict m.nrbm p.csv").iter().map(|row| row[0].as_str()).collect::<String>(),
        "ab"
    );
}
