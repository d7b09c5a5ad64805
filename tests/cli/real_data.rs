//! The quality promised on public data.

use crate::sandbox::{Sandbox, number};

#[test]
#[ignore = "needs NRBM_DATA"]
fn one_set_of_defaults_serves_five_medical_tables() {
    let sandbox = Sandbox::new();
    let tables = [
        "heart.csv --label num --positive >0",
        "pima.csv --label class",
        "ilpd.csv --label Selector",
        "sick.arff --label Class",
        "breast-cancer.arff --label Class",
    ];
    let results = tables.map(|table| {
        sandbox.json(&format!("evaluate $DATA/medical/{table} --folds 5 --repeats 4"))["models"][0]
            .clone()
    });
    let mean = |key: &str| results.iter().map(|result| number(&result[key])).sum::<f64>() / 5.0;
    assert!(mean("kappa") >= 0.52, "mean Kappa {}", mean("kappa"));
    assert!(mean("auc") >= 0.83, "mean AUC {}", mean("auc"));
    assert!(number(&results[3]["kappa"]) >= 0.85, "Kappa on sick {}", results[3]["kappa"]);
}

#[test]
#[ignore = "needs NRBM_DATA"]
fn pima_gives_the_same_predictions_in_each_of_its_three_forms() {
    let sandbox = Sandbox::new();
    let risks = ["pima.csv", "diabetes.arff", "pima-indians-diabetes.data"].map(|name| {
        sandbox.model(&format!("$DATA/medical/{name} --label 9"));
        sandbox
            .rows(&format!("predict model.nrbm $DATA/medical/{name}"))
            .into_iter()
            .map(|row| row[2].clone())
            .collect::<Vec<_>>()
    });
    assert!(risks[0].len() == 768 && risks[0] == risks[1] && risks[0] == risks[2]);
}
