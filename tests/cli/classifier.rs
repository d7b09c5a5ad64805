//! Training, evaluating and explaining a classification RBM.

use std::collections::{HashMap, HashSet};

use crate::sandbox::{Sandbox, changed, edited, number, patients, uniform};

fn with_patients(count: usize) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("p.csv", patients(count, 1)).write("test.csv", patients(3000, 2));
    sandbox
}

fn held_out(sandbox: &Sandbox, flags: &str) -> serde_json::Value {
    sandbox.measures(
        format!("evaluate p.csv --label outcome --test test.csv --no-lasso {flags}").trim(),
    )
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
    let sandbox = Sandbox::with("xor.csv", table);
    let auc = number(&sandbox.measures("evaluate xor.csv --label y --folds 2 --repeats 1")["auc"]);
    assert!(auc > 0.95, "{auc}");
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
    let model =
        |threads: usize| sandbox.model(&format!("p.csv --label outcome --threads {threads}"));
    assert!(model(1) == model(3));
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
        edited(&sandbox.text("out.csv"), |_, cells| drop(cells.drain(..5)))
    };
    let before = probabilities();
    let flip = |_, cell: &str| if cell == "yes" { "no" } else { "yes" }.to_owned();
    sandbox.write("test.csv", changed(&patients(3000, 2), 4, flip));
    assert!(before.lines().count() > 3000 && before == probabilities());
}

#[test]
fn a_patient_stays_in_one_fold() {
    let rows = changed(&patients(180, 1), 0, |row, _| ((row - 1) / 3).to_string());
    let sandbox = Sandbox::with("p.csv", rows.replacen("id", "patient", 1));
    let result = sandbox.json("evaluate p.csv --label outcome --group patient --repeats 1 --epochs 2 --no-lasso --predictions out.csv");
    assert_eq!(result["cohort"]["patients"], 60);
    let mut folds: HashMap<usize, HashSet<String>> = HashMap::new();
    for line in sandbox.text("out.csv").lines().skip(1) {
        let row = Vec::from_iter(line.split(','));
        let patient = (row[3].parse::<usize>().unwrap() - 1) / 3;
        folds.entry(patient).or_default().insert(row[2].to_owned());
    }
    assert!(folds.len() == 60 && folds.values().all(|folds| folds.len() == 1));
}

#[test]
fn a_split_at_a_date_drops_patients_seen_before_it() {
    let date = |row: usize| ["admitted", "2019-03-14", "2021-03-14"][row.div_ceil(80)];
    let rows = edited(&patients(120, 1), |row, cells| cells.push(date(row).into()));
    let sandbox = Sandbox::with("p.csv", rows + "P1x00000,44,A,5.0,no,2021-06-01\n");
    let design = &sandbox.json("evaluate p.csv --label outcome --group id --date admitted --split-date 2020-01-01 --epochs 2")["design"];
    assert_eq!([&design["train_rows"], &design["test_rows"], &design["dropped_rows"]], [80, 40, 1]);
}

#[test]
fn contributions_add_up_to_the_predicted_log_odds() {
    let sandbox = with_patients(300);
    sandbox.model("p.csv --label outcome");
    let explain = "explain model.nrbm p.csv";
    assert!(sandbox.ok(explain).starts_with("class,versus,log_odds,baseline,age,ward,chol,flags"));
    let mut sizes = [0.0; 3];
    for (explained, risk) in sandbox.rows(explain).iter().zip(sandbox.risks("model.nrbm p.csv")) {
        let [log_odds, baseline, age, ward, chol] =
            [2, 3, 4, 5, 6].map(|at| explained[at].parse::<f64>().unwrap());
        assert!((baseline + age + ward + chol - log_odds).abs() < 1e-4);
        assert!((1.0 / (1.0 + (-log_odds).exp()) - risk).abs() < 1e-6);
        sizes.iter_mut().zip([age, ward, chol]).for_each(|(size, own)| *size += own.abs());
    }
    assert!(sizes[0] > sizes[1] && sizes[1] > sizes[2], "{sizes:?}");
}

#[test]
fn several_classes_can_be_kept_or_merged() {
    let row = |row: usize| format!("{}.5,{}\n", row % 30, ["0", "1.0", "2"][row % 30 / 10]);
    let rows = String::from_iter((0..150).map(row));
    let sandbox = Sandbox::with("p.csv", format!("x,grade\n{rows}3.5,\n"));
    let result = sandbox.json("evaluate p.csv --label grade --repeats 1");
    assert!(number(&result["models"][0]["kappa"]) > 0.9);
    assert_eq!(result["cohort"]["unlabelled_rows"], 1);
    let classes = |flags: &str| {
        sandbox.json(&format!("train p.csv --label grade {flags}-o m.nrbm"))["classes"].take()
    };
    assert_eq!(classes(""), serde_json::json!(["0", "1", "2"]));
    assert_eq!(classes("--positive >0 "), serde_json::json!(["0", ">0"]));
    assert_eq!(classes("--positive 2 "), serde_json::json!(["not 2", "2"]));
}

#[test]
fn a_handful_of_rows_still_trains() {
    let sandbox = Sandbox::with("p.csv", "x,y\n0.5,a\n7.5,b\n");
    let (_, warnings) = sandbox.both("train p.csv --label y -o m.nrbm");
    assert!(warnings.contains("not calibrated"), "{warnings}");
    assert!(sandbox.rows("predict m.nrbm p.csv").iter().map(|row| &row[0]).eq(["a", "b"]));
}

#[test]
fn a_column_of_many_levels_is_explained_alike_in_a_batch_and_alone() {
    let cohort = crate::cohort::Cohort::new(900, 1)
        .with("drug", |row, ill| format!("d{}", (row % 50 + 30 * usize::from(ill))));
    let sandbox = cohort.changing("drug", |row| (row == 2).then_some("")).saved();
    for kind in
        ["classrbm --hidden 70 --members 1 --decay 0.001", "nrbm+lasso --hidden 8 --beta 0.001"]
    {
        let model = nrbm::Model::from_bytes(
            &sandbox.model(&format!("p.csv --label ill --min-count 5 --epochs 3 --model {kind}")),
        )
        .unwrap();
        let data = nrbm::Dataset::open_for(
            &model,
            &sandbox.path("p.csv"),
            &Default::default(),
            &Default::default(),
        )
        .unwrap();
        let (pipeline, runtime) = (model.pipeline(), nrbm::Runtime::default());
        assert!(pipeline.encoder().column(3).unwrap().inputs().len() > 64);
        let batch = model.explain(&data, &[0, 1, 2], &runtime).unwrap();
        let check = |rows: &[Vec<nrbm::core::encode::Value<'_>>]| {
            for ((row, shares), total) in
                rows.iter().zip(batch.contributions.chunks(4)).zip(&batch.totals)
            {
                let [mut inputs, mut scratch, mut alone] =
                    [pipeline.encoder().inputs(), pipeline.explain_scratch_len(), 4]
                        .map(|length| vec![0.0; length]);
                pipeline.encode(row.iter().copied(), &mut inputs)?;
                assert_eq!(
                    pipeline.explain(runtime.kernel(), &inputs, &mut scratch, &mut alone)?,
                    *total
                );
                assert_eq!(alone, shares);
                assert!(
                    (shares.iter().sum::<f32>() - (total.log_odds - total.baseline)).abs() < 1e-3
                );
            }
            Ok(())
        };
        model.with_values(&data, &[0, 1, 2], check).unwrap();
    }
}
