//! Synthetic predictions for tests.

use super::*;
use crate::base::Random;
use crate::dataset::split;

/// Labels in which class 0 is the commonest.
pub(crate) fn labels(rows: usize, classes: usize, seed: u64) -> Vec<u32> {
    let mut random = Random::new(seed, 0);
    (0..rows)
        .map(|_| if random.uniform() < 0.4 { 0 } else { random.below(classes) as u32 })
        .collect()
}

/// A model that scores each class with Gumbel noise and adds `skill` to the true one. With two
/// classes its true AUC is that of two logistic distributions `2 * skill` apart.
pub(crate) fn predictions(
    labels: &[u32],
    classes: usize,
    skill: f64,
    splits: &[split::Split],
    seed: u64,
) -> Vec<FoldPredictions> {
    let predict = |split: &split::Split| {
        let mut fold = FoldPredictions {
            repeat: split.repeat,
            rows: split.test.clone(),
            threshold: (classes == 2).then_some(0.5),
            settings: serde_json::json!({"decay": 0.01, "epochs": 20 + split.test[0] % 7}),
            ..FoldPredictions::default()
        };
        for &row in &split.test {
            let mut random = Random::new(seed, 1 + u64::from(row));
            let lift = |class: usize| skill * f64::from(class as u32 == labels[row as usize]);
            let odds: Vec<f64> =
                (0..classes).map(|class| lift(class).exp() / -random.uniform().ln()).collect();
            fold.probabilities.extend(odds.iter().map(|x| (x / odds.iter().sum::<f64>()) as f32));
            fold.predicted
                .push((0..classes).max_by(|&a, &b| odds[a].total_cmp(&odds[b])).unwrap() as u32);
        }
        fold
    };
    splits.iter().map(predict).collect()
}

/// An evaluation of ever weaker models over 5 folds x 4 repeats, or over the first `keep` of those.
pub(crate) fn evaluation(
    rows: usize,
    classes: &[&str],
    models: &[&str],
    keep: usize,
) -> Evaluation {
    let labels = labels(rows, classes.len(), 1);
    let splits = &split::folds(&labels, None, 5, 4, 1).unwrap()[..keep];
    let model = |(index, name): (usize, &&str)| {
        let skill = 0.5 + (classes.len() as f64).ln() - 0.15 * index as f64;
        let folds = predictions(&labels, classes.len(), skill, splits, 2 + index as u64);
        ModelResult::from_folds(*name, &labels, Default::default(), classes.len(), None, folds)
            .unwrap()
    };
    let class = |(index, name): (u32, &&str)| ClassCount {
        name: name.to_string(),
        rows: labels.iter().filter(|&&label| label == index).count(),
    };
    let column = |name: &str, read_as: &str, missing, summary: &str| ColumnSummary {
        name: name.into(),
        read_as: read_as.into(),
        missing,
        summary: summary.into(),
    };
    let cohort = Cohort {
        is_weighted: false,
        follow_up: None,
        name: "synthetic.csv".into(),
        rows,
        patients: None,
        label: "outcome".into(),
        classes: (0..).zip(classes).map(class).collect(),
        positive: (classes.len() == 2).then(|| classes[1].into()),
        unlabelled_rows: 3,
        columns: vec![
            column("age", "number", 0, "median 61, from 20 to 94"),
            column("creatinine", "number", rows / 3, "median 1.1, from 0.4 to 9.2"),
            column("ward", "category", 1, "4 values"),
        ],
    };
    let design = match splits {
        [only] => Design::TestFile { name: "later.csv".into(), rows: only.test.len() },
        _ => Design::Folds { folds: 5, repeats: keep / 5, by_patient: false },
    };
    Evaluation::new(cohort, design, 1, models.iter().enumerate().map(model).collect()).unwrap()
}
