//! Shapes of synthetic data whose signal a careless encoder loses.

use crate::sandbox::{Sandbox, number, uniform};

fn normal(random: &mut impl FnMut() -> f64) -> f64 {
    (-2.0 * (1.0 - random()).ln()).sqrt() * (std::f64::consts::TAU * random()).cos()
}

/// The AUC on the second half of the rows, after training on the first.
fn auc(header: &str, rows: &[String], model: &str) -> f64 {
    let (sandbox, (train, test)) = (Sandbox::new(), rows.split_at(rows.len() / 2));
    sandbox
        .write("train.csv", format!("{header},y\n{}", train.concat()))
        .write("test.csv", format!("{header},y\n{}", test.concat()));
    let line = format!("evaluate train.csv --test test.csv --label y --model {model} --no-lasso");
    number(&sandbox.measures(&line)["auc"])
}

fn outcome(log_odds: f64, draw: f64) -> u8 {
    u8::from(draw < 1.0 / (1.0 + (-log_odds).exp()))
}

#[test]
fn thousands_of_equally_common_codes() {
    let mut random = uniform(1);
    let effects: Vec<f64> = (0..3000).map(|_| 2.0 * normal(&mut random)).collect();
    let row = |_| {
        let code = (random() * 3000.0) as usize;
        format!("C{code:04},{}\n", outcome(effects[code], random()))
    };
    let auc = auc("code", &Vec::from_iter((0..60_000).map(row)), "classrbm");
    assert!(auc > 0.76, "{auc}");
}

#[test]
fn many_skewed_columns() {
    let mut random = uniform(2);
    let row = |_| {
        let z: Vec<f64> = (0..1000).map(|_| normal(&mut random)).collect();
        let cells: String = z.iter().map(|z| format!("{:.5},", (2.5 * z).exp())).collect();
        format!("{cells}{}\n", outcome(3.0 * (z[0] + z[1] + z[2]), random()))
    };
    let header = Vec::from_iter((0..1000).map(|column| format!("x{column}"))).join(",");
    let auc = auc(&header, &Vec::from_iter((0..400).map(row)), "lasso");
    assert!(auc > 0.88, "{auc}");
}
