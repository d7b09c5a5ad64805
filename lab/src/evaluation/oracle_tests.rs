//! Expected values come from `tests/oracles/validation.py`.

use super::model::Sampling;
use serde_json::{Value, json};

use super::scores::ExistingScore;
use super::subgroups::Grouping;
use super::tested::Tested;
use super::{FoldPredictions, ModelResult, Questions};
use crate::base::Runtime;
use crate::dataset::{Dataset, Roles};
use crate::evaluation::Characteristics;
use crate::metrics::influence::Link;
use crate::metrics::{Pooled, Scores, Weights};
use crate::model::ModelKind;
use crate::table::Column;
use crate::validate;

fn field<T: serde::de::DeserializeOwned>(key: &str) -> T {
    let fixture: Value =
        serde_json::from_str(include_str!("../../fixtures/validation.json")).unwrap();
    serde_json::from_value(fixture[key].clone()).unwrap()
}

/// Compares each statistic under a key of the fixture with the one in its place in the JSON.
#[track_caller]
fn assert_matches(found: &impl serde::Serialize, key: &str) {
    let (found, expected) = (json!(found), field::<serde_json::Map<String, Value>>(key));
    let numbers = |value: &Value| value.as_array().cloned().unwrap_or(vec![value.clone()]);
    for (place, expected) in &expected {
        let (found, expected) = (numbers(found.pointer(place).expect(place)), numbers(expected));
        let is_close = |(a, b): (&Value, &Value)| {
            (a.as_f64().expect(place) - b.as_f64().unwrap()).abs() < 5e-6
        };
        let all_close = found.len() == expected.len() && found.iter().zip(&expected).all(is_close);
        assert!(all_close, "{key}{place}: {found:?} is not {expected:?}");
    }
}

fn fold(repeat: usize) -> FoldPredictions {
    FoldPredictions { repeat, ..FoldPredictions::of_risks(&field::<Vec<f32>>("p"), 1, 0.5) }
}

fn table(columns: impl IntoIterator<Item = (&'static str, Vec<Option<f64>>)>) -> Dataset {
    let columns = columns.into_iter().chain([("y", field("y"))]);
    let columns = columns.map(|(name, cells)| Column::new(name, cells));
    Dataset::from_columns(columns, &Roles::predicting("y")).unwrap()
}

#[test]
fn every_interval_matches_r_with_and_without_patients_and_weights() {
    let (labels, patients): (Vec<u32>, Vec<u32>) = (field("y"), field("patient"));
    let (weights, groups) = (field::<Vec<f32>>("weight"), Some(&patients[..]));
    let designs = [
        (None, None, "independent"),
        (groups, None, "by_patient"),
        (groups, Some(&weights[..]), "weighted"),
    ];
    for (groups, weights, key) in designs {
        let result = |folds| {
            ModelResult::from_folds(
                "a",
                &labels,
                Sampling { groups, weights: Weights(weights), ..Sampling::default() },
                2,
                None,
                folds,
            )
            .unwrap()
        };
        let (once, thrice) = (result(vec![fold(0)]), result((0..3).map(fold).collect()));
        assert_matches(&once, key);
        // Testing the same patients again narrows nothing.
        let widths = |own: &ModelResult| {
            let ends = [
                own.calibration.slope_interval,
                own.intervals.npv_interval,
                own.thresholds[0].npv_interval,
            ];
            ends.map(|ends| ends.map(|[low, high]| (1e6 * (high - low)).round()))
        };
        assert_eq!(widths(&once), widths(&thrice));
    }
}

#[test]
fn sites_are_pooled_as_by_metafor() {
    let sites: std::collections::HashMap<String, Vec<f64>> = field("sites");
    let each = || sites["value"].iter().copied().zip(sites["variance"].iter().copied());
    assert_matches(&Pooled::new(each(), Link::Identity), "pooled");
    assert!(Pooled::new(each().take(2), Link::Identity).unwrap().new_site.is_none());
    assert!(Pooled::new(each().take(1), Link::Identity).is_none());
}

#[test]
fn the_size_of_a_sample_is_that_of_pmsampsize() {
    for [parameters, share, auc, expected] in field::<Vec<[f64; 4]>>("sizes") {
        let needed = super::SampleSize::new(0, share, parameters as usize, Some(auc)).needed;
        // It simulates the R² of an AUC, where this integrates.
        assert!((needed as f64 / expected - 1.0).abs() < 0.03, "{needed} is not {expected}");
    }
}

#[test]
fn the_line_of_a_recalibration_matches_glm() {
    let (risks, labels): (Vec<f32>, Vec<u32>) = (field("p"), field("y"));
    let outcomes = Vec::from_iter(labels.iter().map(|&label| label == 1));
    let (slope, intercept) = Scores::new(&risks, &outcomes).unwrap().calibration_line().unwrap();
    let expected: [f64; 2] = field("line");
    assert!((slope - expected[0]).abs() + (intercept - expected[1]).abs() < 1e-6);
}

#[test]
fn a_score_with_gaps_and_a_subgroup_match_proc() {
    let data = table(["points", "age"].map(|name| (name, field(name))));
    let (tested, folds) = (Tested::new(&data, data.labels().unwrap()), [fold(0)]);
    let model = tested.measure("a", folds.to_vec()).unwrap();
    let scores = ExistingScore::all(&tested, &["points".to_owned()]).unwrap();
    let (points, warnings) = scores[0].measure(&tested, (&model, &folds)).unwrap();
    assert_matches(&points, "rival");
    assert!(
        points.mean.brier.is_none() && points.calibration.slope.is_none() && warnings.len() == 1
    );
    let groupings = Grouping::all(&data, &["age".to_owned()]).unwrap();
    assert_matches(&groupings[0].measure(&tested, "a", &folds).unwrap()[1], "band");
}

#[test]
fn the_patients_and_their_shift_match_r() {
    let (ages, points): (Vec<Option<f64>>, Vec<Option<f64>>) = (field("age"), field("points"));
    let older = ages.iter().zip(points).map(|(age, points)| points.and(*age).map(|age| age + 9.0));
    let (new, old) = (table([("age", older.collect())]), table([("age", ages)]));
    let (recipe, runtime) =
        (crate::fit::Recipe::new(ModelKind::Lasso), Runtime::serial(nrbm_core::Kernel::detect()));
    let model = crate::fit::fit(&old, &old.all_rows(), &recipe, &runtime, &()).unwrap().model;
    let questions = Questions { describe: true, ..Questions::default() };
    let tested = Tested::new(&old, old.labels().unwrap());
    let same = tested.predict(&model, &old.all_rows(), &runtime).unwrap().1;
    let other = validate(&model, &new, &questions, &runtime).unwrap();
    let patients =
        Characteristics::new("all", (&model, &[0]), (&old, tested.labels), &old.all_rows())
            .unwrap();
    assert_matches(&patients.columns[0].numbers[0], "spread");
    assert_matches(&other.shift[0], "shift");
    // The model holds only ten slices of the training values.
    assert!((other.shift[0].above_training.unwrap() - field::<f64>("above_training")).abs() < 0.02);
    assert!((same.shift[0].above_training.unwrap() - 0.5).abs() < 0.01 && !same.shift[0].shifted);
}
