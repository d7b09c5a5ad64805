//! The lasso pipelines and `stability`.

use crate::sandbox::{Sandbox, number, patients};

#[test]
fn stability_finds_the_planted_factors_and_saves_a_model_that_predicts() {
    let sandbox = Sandbox::new();
    sandbox.write("p.csv", patients(300, 1)).write("test.csv", patients(300, 2));
    let result = sandbox.json("stability p.csv --label outcome --test test.csv --bootstraps 3 --shuffles 19 --top 5 --epochs 20 --hidden 8 --beta 0.002 -o m.nrbm");
    let models = result["models"].as_array().unwrap();
    assert_eq!(models.len(), 7);
    assert!(models.iter().all(|model| model["shuffled_consistency"]["5"].is_number()));
    assert!(models[0]["name"] == "nrbm+net" && number(&models[0]["auc"]) > 0.8);
    let mut standing = models[0]["factors"].as_array().unwrap().clone();
    standing.retain(|factor| factor["stands_out"] == true);
    let is_named = |word| standing.iter().any(|own| own["name"].as_str().unwrap().contains(word));
    assert!(is_named("age") && !is_named("chol"), "{standing:?}");
    assert_eq!(sandbox.rows("predict m.nrbm test.csv").len(), 300);
}

#[test]
fn every_pipeline_is_evaluated_beside_the_yardsticks() {
    let sandbox = Sandbox::new();
    let result = sandbox.write("p.csv", patients(300, 1)).json("evaluate p.csv --label outcome --model nrbm+net,nrbm+lasso,rbm+lasso,nmf+lasso --folds 2 --repeats 1");
    let models = result["models"].as_array().unwrap();
    let names = ["nrbm+net", "nrbm+lasso", "rbm+lasso", "nmf+lasso", "lasso", "net"];
    assert!(models.iter().map(|model| &model["name"]).eq(&names));
    assert!(models.iter().all(|model| number(&model["auc"]) > 0.8));
}
