use super::model::Sampling;
use super::*;
use crate::base::{Message, message};
use crate::dataset::split;
use crate::metrics::tests::{assert_close, field};
use crate::model::ModelKind;

fn one_fold(probabilities: Vec<f32>, predicted: Vec<u32>) -> Vec<FoldPredictions> {
    let rows = (0..predicted.len() as u32).collect();
    vec![FoldPredictions { rows, probabilities, predicted, ..FoldPredictions::default() }]
}

fn binary(probabilities: &[f32]) -> Vec<FoldPredictions> {
    vec![FoldPredictions::of_risks(probabilities, 1, 0.5)]
}

fn summarise(labels: &[u32], folds: Vec<FoldPredictions>) -> ModelResult {
    ModelResult::from_folds("model", labels, Default::default(), 2, Some(1), folds).unwrap()
}

fn assert_interval(found: Option<[f64; 2]>, expected: [f64; 2]) {
    (0..2).for_each(|end| assert_close(found.map(|x| x[end]), expected[end], 1e-7));
}

fn assert_measures(model: &ModelResult, case: &str) {
    let found = serde_json::to_value(model.mean).unwrap();
    for (name, value) in found.as_object().unwrap() {
        assert_close(value.as_f64(), field(&format!("/{case}/{name}")), 1e-6);
    }
    assert_eq!(model.confusion.counts(), field::<Vec<Vec<u64>>>(&format!("/{case}/confusion")));
    assert_interval(model.kappa_interval, field(&format!("/{case}/kappa_interval")));
}

#[test]
fn two_classes_match_scikit_learn_and_proc() {
    let labels: Vec<u32> = field("/binary/labels");
    let first = summarise(&labels, binary(&field::<Vec<f32>>("/binary/probabilities")));
    assert_measures(&first, "binary");
    // The variance allows for each patient's pull on the estimate.
    let share = 1.0 - 1.0 / labels.len() as f64;
    assert_close(first.auc_variance().map(|own| own * share), field("/binary/auc_variance"), 1e-12);
    let second = summarise(&labels, binary(&field::<Vec<f32>>("/binary/rival")));
    let difference = second.compare_with(&first).unwrap();
    let error = field::<f64>("/binary/auc_difference_variance").sqrt();
    assert_close(difference.auc_interval.map(|[low, high]| (high - low) / 2.0 / error), 2.05, 0.09);
    assert_interval(difference.kappa_interval, field("/binary/kappa_difference_interval"));
}

#[test]
fn many_classes_match_scikit_learn() {
    let labels: Vec<u32> = field("/many/labels");
    let folds = one_fold(field("/many/probabilities"), field("/many/predicted"));
    let model =
        ModelResult::from_folds("model", &labels, Default::default(), 4, None, folds).unwrap();
    assert_measures(&model, "many");
    assert!(model.net_benefit.is_empty());
}

#[test]
fn class_zero_can_be_the_positive_one() {
    let labels: Vec<u32> = field("/binary/labels");
    let folds = binary(&field::<Vec<f32>>("/binary/probabilities"));
    let model =
        ModelResult::from_folds("model", &labels, Default::default(), 2, Some(0), folds).unwrap();
    assert_close(model.mean.sensitivity, field("/binary/specificity"), 1e-12);
    assert_close(model.mean.auc, field("/binary/auc"), 1e-12);
}

#[test]
fn repeats_are_not_new_patients() {
    let labels = synthetic::labels(300, 2, 1);
    let once =
        synthetic::predictions(&labels, 2, 1.0, &split::folds(&labels, None, 5, 1, 1).unwrap(), 2);
    let again = |repeat| once.iter().cloned().map(move |fold| FoldPredictions { repeat, ..fold });
    let four = summarise(&labels, (0..4).flat_map(again).collect());
    let one = summarise(&labels, once);
    assert_interval(four.auc_interval, one.auc_interval.unwrap());
    assert_interval(four.kappa_interval, one.kappa_interval.unwrap());
    assert_eq!(four.confusion, one.confusion);
    assert_close(Some(four.calibration.bins.iter().map(|bin| bin.rows).sum()), 300.0, 1e-9);
}

#[test]
fn copies_of_a_patients_row_do_not_narrow_the_interval() {
    let labels: Vec<u32> = field("/binary/labels");
    let probabilities: Vec<f32> = field("/binary/probabilities");
    let patients = (0..labels.len() as u32).collect::<Vec<_>>().repeat(4);
    let width = |groups| {
        let folds = binary(&probabilities.repeat(4));
        let model = ModelResult::from_folds(
            "m",
            &labels.repeat(4),
            Sampling { groups, ..Sampling::default() },
            2,
            None,
            folds,
        )
        .unwrap();
        model.auc_interval.map(|[low, high]| high - low)
    };
    let [low, high] = summarise(&labels, binary(&probabilities)).auc_interval.unwrap();
    assert_close(width(Some(&patients)), high - low, 0.003);
    assert_close(width(None), (high - low) / 2.0, 0.005);
}

#[test]
fn the_interval_covers_the_true_auc_95_times_in_100() {
    let gap = 1.5f64.exp();
    let truth = gap * (gap - 1.0 - 1.5) / ((gap - 1.0) * (gap - 1.0));
    let covers = |&seed: &u64| {
        let labels = synthetic::labels(200, 2, seed);
        let splits = split::folds(&labels, None, 5, 1, seed).unwrap();
        let model = summarise(&labels, synthetic::predictions(&labels, 2, 0.75, &splits, seed));
        model.auc_interval.is_some_and(|[low, high]| (low..=high).contains(&truth))
    };
    let covered = (0..400).filter(covers).count();
    assert!((366..=392).contains(&covered), "{covered} of 400");
}

#[test]
fn intervals_cover_with_six_groups_in_five_folds_and_with_eight_events() {
    let gap = 1.5f64.exp();
    let truth = gap * (gap - 1.0 - 1.5) / ((gap - 1.0) * (gap - 1.0));
    let groups = Vec::from_iter((0..300).map(|row| row % 6));
    let rare = Vec::from_iter((0..300).map(|row| u32::from(row < 8)));
    for is_grouped in [true, false] {
        let covers = |&seed: &u64| {
            let labels = if is_grouped { synthetic::labels(300, 2, seed) } else { rare.clone() };
            let groups = is_grouped.then_some(&groups[..]);
            let whole =
                vec![split::Split { repeat: 0, train: Vec::new(), test: (0..300).collect() }];
            let splits =
                groups.map_or(whole, |_| split::folds(&labels, groups, 5, 1, seed).unwrap());
            let folds = synthetic::predictions(&labels, 2, 0.75, &splits, seed);
            let sampling = Sampling { groups, ..Sampling::default() };
            let model = ModelResult::from_folds("m", &labels, sampling, 2, None, folds).unwrap();
            model.auc_interval.is_some_and(|[low, high]| (low..=high).contains(&truth))
        };
        let covered = (0..200).filter(covers).count();
        assert!((180..=199).contains(&covered), "{covered} of 200");
    }
}

#[test]
fn the_headline_is_the_mean_of_the_folds_and_the_area_of_the_curve() {
    let model = &synthetic::evaluation(400, &["no", "yes"], &["model"], 20).models[0];
    let sum: f64 = model.folds.iter().map(|fold| fold.measures.auc.unwrap()).sum();
    assert_close(model.mean.auc, sum / 20.0, 1e-12);
    let area = model.roc.windows(2).map(|x| (x[1][0] - x[0][0]) * (x[0][1] + x[1][1]) / 2.0).sum();
    assert_close(model.mean.auc, area, 0.003);
}

#[test]
fn json_and_the_table_show_the_same_figures() {
    let evaluation = synthetic::evaluation(1200, &["no", "yes"], &["classrbm", "las\x1bso"], 20);
    let json = serde_json::to_value(&evaluation).unwrap();
    let first = &json["models"][0];
    for key in ["kappa", "auc", "sensitivity", "specificity", "precision", "f_measure", "brier"] {
        let [mean, sd] = [&first[key], &first["sd"][key]].map(|value| value.as_f64().unwrap());
        let cell = format!("{mean:.3} ({sd:.3})");
        assert!(evaluation.to_string().contains(&cell), "{key}");
    }
    assert_eq!(json["models"][1]["difference"]["against"], "classrbm");
    assert_eq!(json["design"]["kind"], "folds");
    assert!(evaluation.to_string().starts_with("synthetic.csv: 1,200 rows; outcome is \"yes\""));
    assert!(evaluation.to_string().contains("las so less classrbm: Kappa"));
}

#[test]
fn undefined_measures_are_null_and_warned_of() {
    let model = summarise(&[0, 0, 0], binary(&[0.1, 0.2, 0.3]));
    let json = serde_json::to_value(&model).unwrap();
    for key in ["kappa", "auc", "sensitivity", "precision", "f_measure", "auc_interval"] {
        assert_eq!(json.get(key), Some(&serde_json::Value::Null), "{key}");
    }
    let cohort = synthetic::evaluation(100, &["no", "yes"], &["model"], 1).cohort;
    let design = Design::TestFile { name: "test.csv".into(), rows: 3 };
    let warnings = Evaluation::new(cohort, design, 0, vec![model]).unwrap().warnings;
    let warnings = Message::spell_all(&warnings, &()).join(" ");
    assert!(warnings.contains("\"yes\" has 0 test rows") && warnings.contains("no row positive"));
}

#[test]
fn malformed_predictions_are_refused() {
    let refused = |labels: &[u32], folds| {
        ModelResult::from_folds("m", labels, Default::default(), 2, None, folds)
            .unwrap_err()
            .to_string()
    };
    assert!(refused(&[0, 1], binary(&[0.1, f32::NAN])).contains("NaN"));
    assert!(refused(&[0], binary(&[0.1, 0.9])).contains("past the last label"));
    assert!(refused(&[0, 2], binary(&[0.1, 0.9])).contains("out of range"));
    assert!(refused(&[0], one_fold(vec![0.5], vec![0])).contains("each row and class"));
    assert!(refused(&[0], [binary(&[0.1]), binary(&[0.1])].concat()).contains("twice"));
    assert!(refused(&[0], Vec::new()).contains("no folds"));
    let short = summarise(&[0, 1], binary(&[0.1]));
    assert!(summarise(&[0, 1], binary(&[0.1, 0.9])).compare_with(&short).is_err());
}

#[test]
fn a_warning_of_only_some_folds_says_how_many() {
    let (always, once) = (message!("always"), message!("once"));
    let folds = [vec![always.clone()], vec![once.clone(), always.clone()], vec![always.clone()]];
    let found = evaluate::warnings_of_folds(ModelKind::Lasso, false, &folds);
    assert_eq!(found[..2], [always.within("lasso"), once.within("lasso in 1 of 3 folds")]);
}
