//! The quality promised on public data.

use crate::sandbox::{Sandbox, changed, number, real_data};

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
    let line = |table| format!("evaluate $DATA/medical/{table} --folds 5 --repeats 4");
    let results = tables.map(|table| sandbox.measures(&line(table)));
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
        sandbox.risks(&format!("model.nrbm $DATA/medical/{name}"))
    });
    assert!(risks[0].len() == 768 && risks[0] == risks[1] && risks[0] == risks[2]);
}

/// The second walk of `docs/walkthrough.md`. `ffi/tests/c.rs` has its last step.
#[test]
#[ignore = "needs NRBM_DATA"]
fn a_model_goes_from_cleveland_to_hungary() {
    let sandbox = Sandbox::new();
    let heart = std::fs::read_to_string(real_data("medical/heart.csv")).unwrap();
    let lines: Vec<&str> = heart.lines().collect();
    sandbox.write("cleveland.csv", lines[..304].join("\n"));
    sandbox.write("hungary.csv", [&lines[..1], &lines[304..]].concat().join("\n"));
    sandbox.model("cleveland.csv --label num --positive >0 --categorical cp,restecg,slope,thal");

    let result = sandbox.json("validate model.nrbm hungary.csv --by sex --report hungary.html");
    let warnings = result["warnings"].to_string();
    for column in ["ca", "thal", "slope"] {
        assert!(warnings.contains(&format!("`{column}` is mostly missing")), "{warnings}");
    }
    assert!(!warnings.contains("column `chol`"), "{warnings}");
    assert!(number(&result["models"][0]["auc"]) > 0.87);

    sandbox.ok("update model.nrbm hungary.csv --recalibrate --sensitivity 0.9 -o hungary.nrbm");
    let model = &sandbox.json("validate hungary.nrbm hungary.csv")["models"][0];
    let [slope, intercept] = ["slope", "intercept"].map(|key| number(&model["calibration"][key]));
    assert!((slope - 1.0).abs() + intercept.abs() < 1e-3 && number(&model["sensitivity"]) >= 0.9);
    assert!((number(&model["auc"]) - number(&result["models"][0]["auc"])).abs() < 0.005);

    let in_mmol = changed(&lines[..304].join("\n"), 4, |_, cell| {
        cell.parse().map_or(cell.into(), |mg: f64| (mg / 38.67).to_string())
    });
    let warnings = sandbox.write("mmol.csv", in_mmol).both("predict model.nrbm mmol.csv").1;
    assert!(warnings.contains("`chol` has shifted as a whole"));
    assert_eq!(warnings.matches("shifted").count(), 1);
}

#[test]
#[ignore = "needs NRBM_DATA"]
fn random_halves_of_one_table_show_no_shift_and_no_overlap() {
    let sandbox = Sandbox::new();
    for (name, label) in [("heart", "num --positive >0"), ("pima", "class"), ("ilpd", "Selector")] {
        let table = std::fs::read_to_string(real_data(&format!("medical/{name}.csv"))).unwrap();
        let (header, rows) = table.split_once('\n').unwrap();
        for seed in 1..=5 {
            let mut random = crate::sandbox::uniform(seed);
            let (old, new): (Vec<&str>, Vec<&str>) = rows.lines().partition(|_| random() < 0.5);
            sandbox.write("old.csv", format!("{header}\n{}", old.join("\n")));
            sandbox.write("new.csv", format!("{header}\n{}", new.join("\n")));
            let result = sandbox
                .json(&format!("evaluate old.csv --test new.csv --model lasso --label {label}"));
            let shift = result["shift"].as_array().unwrap();
            assert!(shift.len() >= 8, "{name} {seed}");
            assert!(shift.iter().all(|column| column["shifted"] == false), "{name} {seed}");
            // The other two tables do repeat rows.
            assert!(
                name != "pima" || !result["warnings"].to_string().contains("also training rows")
            );
        }
    }
}

#[test]
#[ignore = "needs NRBM_DATA"]
fn the_nrbm_and_net_predict_readmission_as_well_as_the_net_alone() {
    let study = Sandbox::new().json(
        "stability $DATA/emr/hf_readmission_train.csv --test $DATA/emr/hf_readmission_test.csv \
         --label readmitted --group patient_nbr --model nrbm+net,net --shuffles 19 \
         --categorical admission_type_id,discharge_disposition_id,admission_source_id",
    );
    let [both, alone] = [0, 1].map(|model| number(&study["models"][model]["auc"]));
    assert!(both >= 0.615 && (both - alone).abs() <= 0.01, "{both} and {alone}");
}

#[test]
#[ignore = "needs NRBM_DATA"]
fn the_nrbm_and_net_predict_colon_tumours_from_stable_genes() {
    let run = |job: &str| {
        let data = "$DATA/highdim/alon_colon.csv.gz --label class --positive t --model nrbm+net";
        Sandbox::new().measures(&format!("{job} {data}"))
    };
    let auc = number(&run("evaluate --no-lasso")["auc"]);
    let stability = number(&run("stability")["column_consistency_less_shuffled"]["25"]);
    assert!(auc >= 0.87 && stability >= 0.2, "AUC {auc}, stability {stability}");
}
