//! What `nrbm bench` reports. No check here depends on how long anything takes.

use nrbm::core::Kernel;
use serde_json::Value;

use crate::sandbox::{Sandbox, bars, idx, number, patients};

fn jobs(figures: &Value) -> Vec<&str> {
    figures["jobs"].as_array().unwrap().iter().map(|job| job["job"].as_str().unwrap()).collect()
}

#[test]
fn it_names_the_build_and_times_each_back_end() {
    let sandbox = Sandbox::with("bars.idx", idx(&bars(100, 6), 6));
    let figures = sandbox.json("bench bars.idx --hidden 8 --epochs 3");
    assert_eq!(figures["kernel"], Kernel::detect().name());
    let backends = figures["backends"].as_array().unwrap();
    assert_eq!([&backends[0]["gemm"], &backends[1]["gemm"]], ["builtin", "matrixmultiply"]);
    assert!(backends.iter().all(|backend| number(&backend["train_rows_per_second"]) > 0.0));
    assert_eq!([&backends[0]["arithmetic"], &backends[1]["arithmetic"]], ["int16", "f32"]);
    assert!(figures["cpu"].is_string() && figures["classrbm"].is_null());
    let [version, commit] = ["version", "commit"].map(|key| figures[key].as_str().unwrap());
    assert_eq!(sandbox.ok("--version"), format!("nrbm {version} ({commit})\n"));
    assert!(!cfg!(target_os = "linux") || number(&figures["peak_memory_bytes"]) > 1e6);
}

#[test]
fn it_times_the_whole_product_on_the_data_that_it_is_given() {
    let sandbox = Sandbox::with("ward.csv", patients(150, 1));
    let figures = sandbox.json("bench ward.csv --label outcome --epochs 2 --gemm builtin");
    let expected = [
        "read",
        "train classrbm",
        "load model",
        "predict one row",
        "explain one row",
        "predict",
        "predict in whole numbers",
        "explain",
        "train nrbm",
        "epoch, builtin",
        "transform, builtin",
    ];
    assert_eq!(jobs(&figures), expected);
    let mut with_rows = figures["jobs"].as_array().unwrap().iter().filter(|job| job["rows"] != 0);
    assert!(with_rows.all(|job| job["data"] == "ward.csv" && number(&job["seconds"]) > 0.0));
}

#[test]
fn a_saved_model_is_swept_and_set_beside_a_baseline() {
    let sandbox = Sandbox::with("bars.idx", idx(&bars(100, 6), 6));
    sandbox.ok("train bars.idx --hidden 8 --epochs 1 -o bars.nrbm");
    for (command, data) in
        [("bench bars.nrbm", "synthetic"), ("bench bars.nrbm bars.idx", "bars.idx")]
    {
        let figures = sandbox.json(command);
        assert_eq!(figures["data"], data);
        assert!(number(&figures["row_microseconds"]) <= number(&figures["row_p99_microseconds"]));
        assert!(number(&figures["rows_per_second"]) > 0.0);
    }
    let mut before = sandbox.json("bench bars.nrbm --sweep --threads 3");
    let all = before["jobs"].as_array_mut().unwrap();
    let swept =
        all.iter().step_by(2).map(|job| (job["kernel"].as_str().unwrap(), number(&job["threads"])));
    assert!(swept.eq(
        Kernel::available().flat_map(|own| [1.0, 2.0, 3.0].map(|threads| (own.name(), threads)))
    ));

    all.iter_mut().for_each(|job| job["seconds"] = job["threads"].clone());
    sandbox.write("before.json", before.to_string());
    for job in sandbox.json("bench bars.nrbm --threads 2 --baseline before.json")["jobs"]
        .as_array()
        .unwrap()
    {
        assert!((number(&job["speed_ratio"]) * number(&job["seconds"]) - 2.0).abs() < 1e-9);
    }
    let (table, warning) =
        sandbox.both("bench bars.nrbm bars.idx --threads 1 --baseline before.json");
    assert!(table.contains("to baseline") && warning.contains("not in the baseline"));
    sandbox.refuses("bench bars.idx --hidden 4 --baseline before.json", 2, &["other settings"]);
    sandbox.write("other.json", "{}").refuses(
        "bench bars.nrbm --baseline other.json",
        1,
        &["not the output"],
    );
    sandbox.refuses("bench bars.nrbm --epochs 3", 2, &["leave out the settings"]);
    sandbox.refuses("bench bars.idx bars.nrbm", 2, &["the model comes first"]);
}
