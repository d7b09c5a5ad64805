//! Training an NRBM, and using it.

use nrbm::base::{Matrix, Storage};
use nrbm::core::Kernel;
use nrbm::read::{Input, ReadOptions, read};

use crate::sandbox::{Sandbox, bars, frozen, idx, number};

fn with_bars(count: usize, side: usize) -> Sandbox {
    Sandbox::with("bars.idx", idx(&bars(count, side), side))
}

#[test]
fn training_reduces_the_reconstruction_error() {
    let sandbox = with_bars(400, 6);
    let error = |epochs: usize| {
        let fit = sandbox.json(&format!("train bars.idx --hidden 16 --epochs {epochs} -o m.nrbm"));
        number(&fit["reconstruction_error"])
    };
    assert!(error(150) < 0.2 * error(1));
}

#[test]
fn threads_and_kernels_do_not_change_the_bytes() {
    let sandbox = with_bars(230, 12);
    let model = |flags: &str| {
        sandbox.model(&format!("bars.idx --hidden 150 --batch 100 --epochs 2 {flags}"))
    };
    let serial = model("--threads 1");
    assert!(serial == model("--threads 2") && serial == model("--threads 5"));
    for name in Kernel::available().map(Kernel::name) {
        assert!(serial == model(&format!("--kernel {name}")), "{name}");
        let fit = sandbox.json(&format!("train bars.idx --epochs 1 --kernel {name} -o k.nrbm"));
        assert_eq!(fit["kernel"], name);
    }
    assert!(serial != model("--seed 1"));
    assert_eq!(
        sandbox.ok("transform model.nrbm bars.idx --threads 1"),
        sandbox.ok("transform model.nrbm bars.idx --threads 3")
    );
}

#[test]
fn five_epochs_and_five_more_are_ten() {
    let sandbox = with_bars(130, 6);
    for flags in [
        "--preset paper",
        "--persistent --momentum 0.5 --gibbs-steps 2 --decay 0.001",
        "--visibles mean --project --rate 0.05",
        "--model rbm --rate 0.1",
    ] {
        sandbox.ok(&format!("train bars.idx --hidden 20 --epochs 5 {flags} -o half.nrbm"));
        let unbroken = sandbox.model(&format!("bars.idx --hidden 20 --epochs 10 {flags}"));
        assert!(sandbox.model("bars.idx --resume half.nrbm --epochs 10") == unbroken, "{flags}");
    }
    let again = "train bars.idx --resume half.nrbm --epochs 5 -o m.nrbm";
    sandbox.refuses(again, 2, &["5 epochs already"]);
}

#[test]
fn every_format_of_the_same_rows_gives_the_same_features() {
    let (sandbox, pixels) = (with_bars(60, 9), bars(60, 9));
    // Each file's name, what starts a line, how a pixel is written, and what lies between two.
    type Cell = fn((usize, &u8)) -> Option<String>;
    let formats: [(_, _, Cell, _); 3] = [
        ("pixels.csv", "", |(_, pixel)| Some(pixel.to_string()), ","),
        ("unit.csv", "", |(_, &pixel)| Some(format!("{:.1}", f32::from(pixel) / 255.0)), ";"),
        ("unit.svm", "0", |(index, &pixel)| (pixel > 0).then(|| format!(" {index}:1")), ""),
    ];
    for (name, start, cell, between) in formats {
        let cells = |row: &[u8]| Vec::from_iter((1..).zip(row).filter_map(cell)).join(between);
        sandbox.write(
            name,
            String::from_iter(pixels.chunks(81).map(|row| format!("{start}{}\n", cells(row)))),
        );
    }
    let features = |name: &str| {
        sandbox.model(&format!("{name} --hidden 5 --epochs 3"));
        sandbox.ok(&format!("transform model.nrbm {name}"))
    };
    let expected = features("bars.idx");
    for name in ["pixels.csv", "unit.csv", "unit.svm"] {
        assert_eq!(features(name), expected, "{name}");
        assert_eq!(sandbox.ok("transform model.nrbm bars.idx"), expected, "{name}");
    }
}

#[test]
fn rows_sorted_by_kind_train_as_well_as_mixed_ones() {
    let (sandbox, pixels) = (Sandbox::new(), bars(1200, 6));
    let mut sorted: Vec<&[u8]> = pixels.chunks(36).collect();
    sorted.sort_unstable();
    sandbox.write("mixed.idx", idx(&pixels, 6)).write("sorted.idx", idx(&sorted.concat(), 6));
    let unexplained = |name: &str| {
        sandbox.model(&format!("{name} --hidden 16 --epochs 30"));
        number(&sandbox.json("parts model.nrbm --data mixed.idx")["variance_unexplained"])
    };
    assert!(unexplained("sorted.idx") < unexplained("mixed.idx") + 0.03);
}

#[test]
fn two_rows_one_column_and_one_unit_all_train() {
    let sandbox = Sandbox::new();
    sandbox.write("row.csv", "0.5,0,1\n1,0,1\n").write("column.csv", "0.5\n0\n1\n");
    for name in ["row.csv", "column.csv"] {
        for flags in ["--hidden 1", "--hidden 2 --persistent"] {
            assert!(number(&sandbox.json(&format!("train {name} {flags} --epochs 3 -o m.nrbm"))["reconstruction_error"]).is_finite());
            let features = sandbox.rows(&format!("transform m.nrbm {name}"));
            let is_share = |cell: &String| (0.0..=1.0).contains(&cell.parse::<f32>().unwrap());
            assert!(!features.is_empty() && features.iter().flatten().all(is_share));
        }
    }
}

#[test]
fn a_fitted_scaling_is_stored_and_reported() {
    let sandbox = Sandbox::new();
    sandbox
        .write("raw.csv", "a,b\n-10.5,1000\n0,3000\n10.5,2000\n")
        .write("unit.csv", "a,b\n0,0\n0.5,1\n1,0.5\n")
        .write("far.csv", "b,a\n9000,10.5\n3000,10.5\n");
    assert_eq!(sandbox.json("train raw.csv --hidden 2 -o raw.nrbm")["scaling"], "range");
    assert_eq!(sandbox.json("train unit.csv --hidden 2 -o unit.nrbm")["scaling"], "unit");
    assert_eq!(
        sandbox.ok("transform raw.nrbm raw.csv"),
        sandbox.ok("transform unit.nrbm unit.csv")
    );
    let (features, warnings) = sandbox.both("transform raw.nrbm far.csv");
    assert_eq!(features.lines().nth(1), features.lines().nth(2));
    assert!(warnings.contains("1 value is out of range") && warnings.contains("`b`"), "{warnings}");
    sandbox.refuses("transform unit.nrbm raw.csv", 1, &["raw.csv", "from 0 to 1"]);
}

#[test]
fn the_exported_arrays_give_the_transform() {
    let (sandbox, pixels) = (with_bars(50, 4), bars(50, 4));
    sandbox.model("bars.idx --hidden 70 --epochs 20");
    sandbox.ok("export model.nrbm --format npz -o model.npz");
    let array = |name: &str| {
        let mut options = ReadOptions::default();
        options.member = Some(format!("{name}.npy"));
        match read(&sandbox.path("model.npz"), &options).unwrap() {
            Input::Matrix(Matrix { storage: Storage::Floats(values), .. }) => values,
            other => panic!("{other:?}"),
        }
    };
    let (weights, bias) = (array("weights"), array("hidden_bias"));
    assert_eq!((weights.len(), array("visible_bias").len()), (16 * 70, 16));
    for (row, features) in pixels.chunks(16).zip(sandbox.rows("transform model.nrbm bars.idx")) {
        for (unit, feature) in features.iter().enumerate() {
            let term = |at: usize| f64::from(row[at]) / 255.0 * f64::from(weights[at * 70 + unit]);
            let input = f64::from(bias[unit]) + (0..16).map(term).sum::<f64>();
            assert!((feature.parse::<f64>().unwrap() - 1.0 / (1.0 + (-input).exp())).abs() < 1e-6);
        }
    }
}

#[test]
fn the_arithmetic_is_recorded_and_a_change_of_it_is_explained() {
    let sandbox = with_bars(100, 6);
    for (flags, used, reason) in [
        ("--seed 0", "int16", None),
        ("--arithmetic f32", "f32", None),
        ("--gemm matrixmultiply", "f32", Some("matrixmultiply multiplies only floats")),
        ("--model rbm --rate 1000", "f32", Some("too large for 16 bits")),
    ] {
        let (_, said) =
            sandbox.both(&format!("train bars.idx --hidden 8 --epochs 2 -o bars.nrbm {flags}"));
        assert_eq!(sandbox.json("inspect bars.nrbm")["settings"]["arithmetic"], used, "{flags}");
        assert_eq!(said.contains(reason.unwrap_or("f32")), reason.is_some(), "{said}");
    }
}

#[test]
fn a_released_checkpoint_resumes_in_floats() {
    let sandbox = Sandbox::with("old.nrbm", frozen("v1/nrbm.nrbm"));
    sandbox.write("rows.csv", frozen("sections/rows.csv"));
    let fit = sandbox.json("train rows.csv --resume old.nrbm --epochs 2 -o new.nrbm");
    assert_eq!(fit["settings"]["arithmetic"], "f32");
}

#[test]
fn score_gives_the_reconstruction_errors_that_firmware_does() {
    let sandbox = with_bars(100, 6);
    let bytes = sandbox.model("bars.idx --hidden 70 --epochs 3");
    let model = nrbm::Model::from_bytes(&bytes).unwrap();
    let Some(nrbm::core::Representation::Rbm(rbm)) = model.pipeline().representation() else {
        panic!()
    };
    let rows = sandbox.rows("score model.nrbm bars.idx --no-likelihood");
    assert_eq!(rows.len(), 100);
    for (row, pixels) in rows.iter().zip(bars(100, 6).chunks(36)) {
        let inputs = Vec::from_iter(pixels.iter().map(|&pixel| f32::from(pixel) / 255.0));
        let alone = rbm.reconstruction_error(nrbm::core::Kernel::PORTABLE, &inputs, &mut [0.0; 70]);
        assert_eq!(row[0].parse(), Ok(alone.unwrap() as f32));
    }
}
