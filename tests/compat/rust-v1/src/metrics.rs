// Generated from the released commit d116c99, and frozen. Never edit it: see lib.rs.

use std::fmt::Debug;

use nrbm::Result;
use nrbm::metrics::{Calibration, CalibrationBin, Confusion, Scores};
use serde::Serialize;

use crate::Auto;

fn calibration(value: Calibration) {
    implements!(Calibration: Clone + Debug + PartialEq + Serialize + Auto);
    let Calibration { slope, intercept, expected_error, bins, .. } = value;
    let _: Option<f64> = slope;
    let _: Option<f64> = intercept;
    let _: Option<f64> = expected_error;
    let _: Vec<CalibrationBin> = bins;
}

fn calibration_bin(value: CalibrationBin) {
    implements!(CalibrationBin: Clone + Copy + Debug + PartialEq + Serialize + Auto);
    let CalibrationBin { predicted, observed, rows, .. } = value;
    let _: f64 = predicted;
    let _: f64 = observed;
    let _: f64 = rows;
}

fn confusion() {
    implements!(Confusion: Clone + Debug + Eq + PartialEq + Serialize + Auto);
    let _: fn(&[u32], &[u32], usize) -> Result<Confusion> = Confusion::new;
    let _: fn(&Confusion) -> &[Vec<u64>] = Confusion::counts;
    let _: fn(&Confusion) -> Option<f64> = Confusion::accuracy;
    let _: fn(&Confusion) -> Option<f64> = Confusion::kappa;
    let _: fn(&Confusion, usize) -> Option<f64> = Confusion::sensitivity;
    let _: fn(&Confusion, usize) -> Option<f64> = Confusion::specificity;
    let _: fn(&Confusion, usize) -> Option<f64> = Confusion::precision;
    let _: fn(&Confusion, usize) -> Option<f64> = Confusion::f_measure;
}

fn scores<'a>() {
    implements!(Scores<'a>: Clone + Debug + Auto);
    let _: fn(Scores<'static>) -> Scores<'a> = |longer| longer;
    let _: fn(&Scores<'a>, usize) -> Calibration = Scores::calibration;
    let _: fn(&'a [f32], &'a [bool]) -> Result<Scores<'a>> = Scores::new;
    let _: fn(&Scores<'a>) -> Option<f64> = Scores::auc;
    let _: fn(&Scores<'a>) -> Option<[f64; 2]> = Scores::auc_interval;
    let _: fn(&Scores<'a>) -> Option<f64> = Scores::average_precision;
    let _: fn(&Scores<'a>) -> Option<f64> = Scores::brier;
    let _: fn(&Scores<'a>) -> Option<f64> = Scores::log_loss;
    let _: fn(&Scores<'a>) -> Option<Vec<[f64; 2]>> = Scores::roc;
    let _: fn(&Scores<'a>, f64) -> Option<f64> = Scores::net_benefit;
}

fn functions() {
    let _: fn(&[Vec<u32>], usize) -> Option<f64> = nrbm::metrics::consistency;
    let _: fn(&[Vec<u32>]) -> Option<f64> = nrbm::metrics::jaccard;
    let _: fn(&[Vec<u32>], usize) -> Option<f64> = nrbm::metrics::nogueira;
}
