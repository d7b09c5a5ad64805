//! Expected values come from `tests/oracles/measures.py`. The measures of calls are checked where
//! they are summarised, in `evaluation`.

use super::threshold::{threshold_for_kappa, threshold_for_sensitivity};
use super::*;

pub(crate) fn field<T: serde::de::DeserializeOwned>(pointer: &str) -> T {
    let fixture: serde_json::Value =
        serde_json::from_str(include_str!("../../fixtures/measures.json")).unwrap();
    serde_json::from_value(fixture.pointer(pointer).expect(pointer).clone()).unwrap()
}

#[track_caller]
pub(crate) fn assert_close(found: Option<f64>, expected: f64, tolerance: f64) {
    assert!(
        found.is_some_and(|x| (x - expected).abs() <= tolerance),
        "{found:?} is not {expected}"
    );
}

fn cohort() -> (Vec<f32>, Vec<bool>) {
    let labels: Vec<u32> = field("/binary/labels");
    (field("/binary/probabilities"), labels.iter().map(|&label| label == 1).collect())
}

#[test]
fn ranking_with_ties_matches_scikit_learn_and_proc() {
    let (probabilities, labels) = cohort();
    let scores = Scores::new(&probabilities, &labels).unwrap();
    assert!(scores.ties.len() < labels.len() / 2);
    assert_close(scores.log_loss(), field("/binary/log_loss"), 1e-7);
    let variance = scores.auc_influence().map(|own| own.iter().map(|x| x * x).sum());
    assert_close(variance, field("/binary/auc_variance"), 1e-12);
    assert_eq!(scores.roc(), Some(field("/binary/roc")));
}

#[test]
fn calibration_matches_scikit_learn_and_glm() {
    let (probabilities, labels) = cohort();
    let found = Scores::new(&probabilities, &labels).unwrap().calibration(10);
    assert_close(found.slope, field("/binary/slope"), 1e-6);
    assert_close(found.intercept, field("/binary/intercept"), 1e-6);
    assert_close(found.expected_error, field("/binary/expected_error"), 1e-9);
    let bins: Vec<[f64; 2]> = field("/binary/bins");
    assert_eq!(found.bins.len(), bins.len());
    for (bin, [predicted, observed]) in found.bins.iter().zip(bins) {
        assert_close(Some(bin.predicted), predicted, 1e-9);
        assert_close(Some(bin.observed), observed, 1e-9);
    }
}

#[test]
fn platt_matches_scikit_learn_at_any_scale() {
    let (log_odds, labels): (Vec<f32>, _) = (field("/platt/log_odds"), cohort().1);
    let weights: Vec<f32> = field("/platt/weights");
    let scaled = Vec::from_iter(weights.iter().map(|weight| 0.01 * weight));
    let by_weights = platt(&log_odds, &labels, Weights(Some(&scaled))).unwrap();
    // Smoothing counts rows, so it is stronger than with repeats.
    assert_close(
        Some(by_weights.0.into()),
        field("/platt/weighted/0"),
        0.05 * f64::from(by_weights.0),
    );
    for (repeats, key) in [(vec![1.0; labels.len()], "/platt/plain"), (weights, "/platt/weighted")]
    {
        let rows =
            (0..labels.len()).flat_map(|row| std::iter::repeat_n(row, repeats[row] as usize));
        let (log_odds, labels): (Vec<f32>, Vec<bool>) =
            rows.map(|row| (log_odds[row], labels[row])).unzip();
        let expected: [f64; 2] = field(key);
        for scale in [1.0, 1e4, -1e-3] {
            let scaled: Vec<f32> = log_odds.iter().map(|x| x * scale).collect();
            let (slope, intercept) = platt(&scaled, &labels, Weights(None)).unwrap();
            assert_close(Some(f64::from(slope * scale)), expected[0], 1e-4);
            assert_close(Some(f64::from(intercept)), expected[1], 1e-4);
        }
    }
}

#[test]
fn platt_stays_finite_on_separable_and_constant_scores() {
    let labels = [false, false, true, true];
    let (slope, intercept) = platt(&[-9.0, -9.0, 9.0, 9.0], &labels, Weights(None)).unwrap();
    assert_close(Some(f64::from(slope * 9.0 + intercept)), 3f64.ln(), 1e-6);
    assert_eq!(platt(&[0.3; 4], &labels, Weights(None)).unwrap(), (0.0, 0.0));
    assert!(platt(&[0.0, f32::INFINITY], &[false, true], Weights(None)).is_err());

    assert!(platt(&[], &[], Weights(None)).is_err());
}

#[test]
fn thresholds_match_an_exhaustive_search() {
    let (probabilities, labels) = cohort();
    let best = threshold_for_kappa(&Scores::new(&probabilities, &labels).unwrap(), 0.0).unwrap();
    assert_close(Some(best.into()), field("/binary/kappa_threshold"), 1e-7);
    for (target, expected) in field::<Vec<(f64, f64)>>("/binary/sensitivity_thresholds") {
        let found =
            threshold_for_sensitivity(&Scores::new(&probabilities, &labels).unwrap(), target)
                .unwrap();
        assert_close(Some(found.into()), expected, 1e-7);
    }
}

#[test]
fn a_threshold_parts_neighbouring_floats() {
    let high = 0.5f32.next_up();
    assert_eq!(
        threshold_for_kappa(&Scores::new(&[0.5, high], &[false, true]).unwrap(), 0.0).unwrap(),
        high
    );
    assert_eq!(
        threshold_for_kappa(&Scores::new(&[0.2, 0.2], &[false, true]).unwrap(), 0.0).unwrap(),
        0.5
    );
    assert_eq!(
        threshold_for_sensitivity(&Scores::new(&[0.5, 0.0], &[false, true]).unwrap(), 1.0).unwrap(),
        0.0
    );
    assert!(threshold_for_kappa(&Scores::new(&[0.1, 0.2], &[true, true]).unwrap(), 0.0).is_err());
    assert!(
        threshold_for_sensitivity(&Scores::new(&[0.1, 0.2], &[false, true]).unwrap(), 90.0)
            .is_err()
    );
}

#[test]
fn three_true_and_two_false_positives_in_ten_give_a_quarter() {
    let probabilities = [0.9, 0.5, 0.2, 0.3, 0.2, 0.1, 0.1, 0.1, 0.1, 0.1];
    let labels = [1, 1, 1, 0, 0, 1, 0, 0, 0, 0].map(|label| label == 1);
    let scores = Scores::new(&probabilities, &labels).unwrap();
    assert_close(scores.net_benefit(0.2), 0.25, 1e-12);
    assert_eq!((scores.net_benefit(0.95), scores.net_benefit(1.0)), (Some(0.0), None));
}

#[test]
fn undefined_values_are_none() {
    let apart = Scores::new(&[0.0, 0.2, 0.7, 1.0], &[false, false, true, true]).unwrap();
    assert_eq!(
        (apart.auc(), apart.auc_interval(), apart.calibration(2).slope),
        (Some(1.0), None, None)
    );
    let empty = Scores::new(&[], &[]).unwrap();
    assert_eq!((empty.auc(), empty.brier(), empty.roc()), (None, None, None));
    assert_eq!(empty.calibration(10).expected_error, None);
    assert!(Scores::new(&[1.5], &[true]).is_err() && Scores::new(&[0.5], &[]).is_err());
}

#[test]
fn stability_of_unequal_sets_matches_numpy() {
    let sets: Vec<Vec<u32>> = field("/stability/sets");
    assert_close(consistency(&sets, 40), field("/stability/consistency"), 1e-12);
    assert_close(jaccard(&sets), field("/stability/jaccard"), 1e-12);
    assert_close(nogueira(&sets, 40), field("/stability/nogueira"), 1e-12);
}

#[test]
fn equal_sets_give_kunchevas_formula_and_empty_ones_no_credit() {
    let sets = [vec![0, 1, 2, 3], vec![9, 2, 1, 0]];
    let kuncheva = (3.0 * 10.0 - 16.0) / (4.0 * (10.0 - 4.0));
    assert_close(consistency(&sets, 10), kuncheva, 1e-12);
    assert_close(nogueira(&sets, 10), kuncheva, 1e-12);
    assert_close(consistency(&[vec![1], vec![1], vec![]], 10), 1.0 / 3.0, 1e-12);
    let empty = [vec![], vec![]];
    assert_eq!((consistency(&empty, 5), jaccard(&empty), nogueira(&empty, 5)), (None, None, None));
    assert_eq!((consistency(&sets[..1], 10), nogueira(&sets[..1], 10)), (None, None));
    assert_eq!(consistency(&sets, 4), None);
}

#[test]
fn trusting_the_probabilities_passes_over_a_lucky_peak() {
    let probabilities: Vec<f32> = (0..10).map(|row| (row as f32 + 0.5) / 10.0).collect();
    let labels = [0, 0, 1, 1, 1, 0, 1, 1, 1, 1].map(|label| label == 1);
    let threshold =
        |trust| threshold_for_kappa(&Scores::new(&probabilities, &labels).unwrap(), trust).unwrap();
    assert!((threshold(0.0) - 0.2).abs() < 1e-6 && (threshold(1.0) - 0.5).abs() < 1e-6);
}
