// Generated from the released commit d116c99, and frozen. Never edit it: see lib.rs.

use std::fmt::{Debug, Display};

use nrbm::dates::DateOrder;
use nrbm::evaluation::{
    ClassCount, Cohort, ColumnSummary, Design, Difference, Evaluation, FoldPredictions, FoldResult,
    Measures, ModelResult, TemporalCounts,
};
use nrbm::metrics::{Calibration, Confusion};
use nrbm::{Dataset, Observer, Recipe, Result, Runtime, Validated, Validation};
use serde::Serialize;

use crate::Auto;

fn validated(value: Validated) {
    implements!(Validated: Clone + Debug + Auto);
    let Validated { evaluation, predictions, .. } = value;
    let _: Evaluation = evaluation;
    let _: Vec<Vec<FoldPredictions>> = predictions;
}

fn validation<'a>(value: Validation<'a>) {
    implements!(Validation<'a>: Clone + Copy + Debug + Auto);
    match value {
        Validation::Test(_) => {}
        Validation::Folds { folds, repeats } => {
            let _: usize = folds;
            let _: usize = repeats;
        }
        Validation::Temporal { cutoff, order } => {
            let _: i32 = cutoff;
            let _: Option<DateOrder> = order;
        }
        _ => {}
    }
    let _: fn(&'a Dataset) -> Validation<'a> = Validation::Test;
    let _: fn(Validation<'static>) -> Validation<'a> = |longer| longer;
}

fn class_count(value: ClassCount) {
    implements!(ClassCount: Clone + Debug + Default + Serialize + Auto);
    let ClassCount { name, rows, .. } = value;
    let _: String = name;
    let _: usize = rows;
}

fn cohort(value: Cohort) {
    implements!(Cohort: Clone + Debug + Default + Serialize + Auto);
    let Cohort { name, rows, patients, label, classes, positive, unlabelled_rows, columns, .. } =
        value;
    let _: String = name;
    let _: usize = rows;
    let _: Option<usize> = patients;
    let _: String = label;
    let _: Vec<ClassCount> = classes;
    let _: Option<String> = positive;
    let _: usize = unlabelled_rows;
    let _: Vec<ColumnSummary> = columns;
}

fn column_summary(value: ColumnSummary) {
    implements!(ColumnSummary: Clone + Debug + Default + Serialize + Auto);
    let ColumnSummary { name, read_as, missing, summary, .. } = value;
    let _: String = name;
    let _: String = read_as;
    let _: usize = missing;
    let _: String = summary;
}

fn design(value: Design) {
    implements!(Design: Clone + Debug + Display + Serialize + Auto);
    match value {
        Design::Folds { folds, repeats, by_patient } => {
            let _: usize = folds;
            let _: usize = repeats;
            let _: bool = by_patient;
        }
        Design::TestFile { name, rows } => {
            let _: String = name;
            let _: usize = rows;
        }
        Design::Temporal { cutoff, counts } => {
            let _: String = cutoff;
            let _: TemporalCounts = counts;
        }
        Design::OutOfBag { rows } => {
            let _: usize = rows;
        }
        _ => {}
    }
}

fn difference(value: Difference) {
    implements!(Difference: Clone + Debug + Serialize + Auto);
    let Difference { against, kappa, kappa_interval, auc, auc_interval, .. } = value;
    let _: String = against;
    let _: Option<f64> = kappa;
    let _: Option<[f64; 2]> = kappa_interval;
    let _: Option<f64> = auc;
    let _: Option<[f64; 2]> = auc_interval;
}

fn evaluation(value: Evaluation) {
    implements!(Evaluation: Clone + Debug + Display + Serialize + Auto);
    let Evaluation { models, cohort, design, seed, warnings, command, settings, version, .. } =
        value;
    let _: Vec<ModelResult> = models;
    let _: Cohort = cohort;
    let _: Design = design;
    let _: u64 = seed;
    let _: Vec<String> = warnings;
    let _: Option<String> = command;
    let _: serde_json::Map<String, serde_json::Value> = settings;
    let _: &'static str = version;
    let _: fn(Cohort, Design, u64, Vec<ModelResult>) -> Result<Evaluation> = Evaluation::new;
}

fn fold_predictions(value: FoldPredictions) {
    implements!(FoldPredictions: Clone + Debug + Default + Auto);
    let FoldPredictions { repeat, rows, probabilities, predicted, threshold, settings, .. } = value;
    let _: usize = repeat;
    let _: Vec<u32> = rows;
    let _: Vec<f32> = probabilities;
    let _: Vec<u32> = predicted;
    let _: Option<f32> = threshold;
    let _: serde_json::Value = settings;
}

fn fold_result(value: FoldResult) {
    implements!(FoldResult: Clone + Debug + Serialize + Auto);
    let FoldResult { repeat, rows, measures, threshold, settings, .. } = value;
    let _: usize = repeat;
    let _: usize = rows;
    let _: Measures = measures;
    let _: Option<f32> = threshold;
    let _: serde_json::Value = settings;
}

fn measures(value: Measures) {
    implements!(Measures: Clone + Copy + Debug + Default + PartialEq + Serialize + Auto);
    let Measures {
        kappa,
        auc,
        sensitivity,
        specificity,
        precision,
        f_measure,
        accuracy,
        average_precision,
        brier,
        log_loss,
        ..
    } = value;
    let _: Option<f64> = kappa;
    let _: Option<f64> = auc;
    let _: Option<f64> = sensitivity;
    let _: Option<f64> = specificity;
    let _: Option<f64> = precision;
    let _: Option<f64> = f_measure;
    let _: Option<f64> = accuracy;
    let _: Option<f64> = average_precision;
    let _: Option<f64> = brier;
    let _: Option<f64> = log_loss;
}

fn model_result(value: ModelResult) {
    implements!(ModelResult: Clone + Debug + Serialize + Auto);
    let ModelResult {
        name,
        mean,
        sd,
        auc_interval,
        kappa_interval,
        difference,
        threshold,
        calibration,
        confusion,
        roc,
        net_benefit,
        folds,
        ..
    } = value;
    let _: String = name;
    let _: Measures = mean;
    let _: Measures = sd;
    let _: Option<[f64; 2]> = auc_interval;
    let _: Option<[f64; 2]> = kappa_interval;
    let _: Option<Difference> = difference;
    let _: Option<f64> = threshold;
    let _: Calibration = calibration;
    let _: Confusion = confusion;
    let _: Vec<[f64; 2]> = roc;
    let _: Vec<[f64; 2]> = net_benefit;
    let _: Vec<FoldResult> = folds;
}

fn model_result_from_folds(
    name: impl Into<String>,
    labels: &[u32],
    groups: Option<&[u32]>,
    classes: usize,
    positive: Option<u32>,
    folds: Vec<FoldPredictions>,
) -> Result<ModelResult> {
    ModelResult::from_folds(name, labels, groups, classes, positive, folds)
}

fn temporal_counts(value: TemporalCounts) {
    implements!(TemporalCounts: Clone + Copy + Debug + Eq + PartialEq + Serialize + Auto);
    let TemporalCounts {
        train_rows, train_patients, test_rows, test_patients, dropped_rows, ..
    } = value;
    let _: usize = train_rows;
    let _: usize = train_patients;
    let _: usize = test_rows;
    let _: usize = test_patients;
    let _: usize = dropped_rows;
}

fn functions() {
    let _: fn(&Dataset, &[Recipe], Validation<'_>, &Runtime, &dyn Observer) -> Result<Validated> =
        nrbm::evaluate;
}
