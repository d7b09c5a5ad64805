//! A matrix is scaled once, by the bulk of its values, and a row's answer is its own.

use crate::matrices::{blocks, floats, mapped, npy, svmlight};
use crate::sandbox::{Sandbox, frozen, uniform};

const SIX: &str = "x.npy --hidden 6 --threads 1";

#[test]
fn parts_are_found_on_any_scale() {
    let (x, mut random) = (blocks(300, 6, 12), uniform(1));
    let with = |row: usize, columns: std::ops::Range<usize>| {
        let mut wild = x.clone();
        wild[row][columns].fill(7e4);
        wild
    };
    let mut hot = mapped(&x, |on| 3000.0 * on + (500.0 * random()).round());
    hot.iter_mut().for_each(|row| row[71] = 65_535.0);
    for (matrix, picture, scaling) in [
        (with(4, 0..72), &[][..], "unit"),
        (with(9, 5..6), &[], "unit"),
        (mapped(&x, |on| 1e-3 * (on + 0.2 * random())), &[], "range"),
        (mapped(&x, |on| 200.0 * on + (40.0 * random()).round()), &[], "pixels"),
        (
            mapped(&x, |on| (3.0 * on + 0.7 * (-random().ln()).sqrt() * 3.0).exp()),
            &[],
            "saturating",
        ),
        (hot, &[8, 9, 1], "range"),
    ] {
        let sandbox = Sandbox::with("x.npy", floats(&matrix, picture));
        assert_eq!(sandbox.json(&format!("train {SIX} -o model.nrbm"))["scaling"], scaling);
        let left = crate::sandbox::number(
            &sandbox.json("parts model.nrbm --data x.npy")["variance_unexplained"],
        );
        assert!(left < 0.5, "{scaling} {left}");
    }
}

#[test]
fn storage_changes_nothing() {
    let mut random = uniform(2);
    for top in [4.0, 0.01, 300.0] {
        let x = mapped(&blocks(60, 6, 12), |on| on * top * (4.0 * random()).ceil() / 4.0);
        let sandbox = Sandbox::with("x.npy", floats(&x, &[]));
        sandbox.write("x.svm", svmlight(&x));
        let features = ["x.npy", "x.svm"].map(|file| {
            sandbox.model(&format!("{file} --hidden 4 --epochs 3"));
            sandbox.ok(&format!("transform model.nrbm {file}"))
        });
        assert_eq!(features[0], features[1], "{top}");
    }
}

#[test]
fn a_rows_features_do_not_depend_on_the_other_rows() {
    let x = blocks(100, 6, 12);
    for (top, stray) in [(1.0, 255.0), (255.0, 9e5), (40.0, -9999.0)] {
        let mut rows = mapped(&x, |on| on * top);
        let sandbox = Sandbox::with("x.npy", floats(&rows, &[]));
        sandbox.model(&format!("{SIX} --epochs 5"));
        let before = sandbox.numbers("transform model.nrbm x.npy");
        rows[0][3] = stray;
        sandbox.write("new.npy", floats(&rows, &[])).write("one.npy", floats(&rows[7..8], &[]));
        assert!(sandbox.both("transform model.nrbm new.npy").1.contains("1 value is out of range"));
        assert_eq!(sandbox.numbers("transform model.nrbm new.npy")[1..], before[1..]);
        assert_eq!(sandbox.numbers("transform model.nrbm one.npy")[0], before[7]);
    }
}

#[test]
fn a_file_on_another_scale_is_converted_by_its_type_or_refused() {
    let mut random = uniform(3);
    let levels = mapped(&blocks(40, 6, 12), |on| (200.0 * on + 50.0 * random()).round());
    let bytes = Vec::from_iter(levels.iter().flatten().map(|&level| level as u8));
    let sandbox = Sandbox::with("8.npy", npy("|u1", &[40, 8, 9], &bytes));
    sandbox
        .write("1.npy", floats(&mapped(&levels, |level| level / 255.0), &[8, 9]))
        .write("16.npy", floats(&mapped(&levels, |level| level * 257.0), &[8, 9]))
        .write("turned.npy", npy("|u1", &[40, 9, 8], &bytes))
        .write("dark.npy", npy("|u1", &[1, 8, 9], &[1; 72]));
    for trained in ["8.npy", "1.npy"] {
        sandbox.model(&format!("{trained} --hidden 4 --epochs 20"));
        let [one, other] = ["8.npy", "1.npy"]
            .map(|file| sandbox.numbers(&format!("transform model.nrbm {file}")).concat());
        assert!(one.iter().zip(other).all(|(one, other)| (one - other).abs() < 1e-5));
        assert!(
            sandbox.numbers("transform model.nrbm dark.npy")[0]
                .iter()
                .all(|&activity| activity < 0.2)
        );
        sandbox.refuses("transform model.nrbm 16.npy", 1, &["scale them as the training data was"]);
        sandbox.refuses("transform model.nrbm turned.npy", 1, &["8 wide and 9 high"]);
    }
    sandbox.model("16.npy --hidden 4 --epochs 2");
    for file in ["8.npy", "1.npy", "dark.npy"] {
        sandbox.refuses(&format!("transform model.nrbm {file}"), 1, &["scale them"]);
    }
}

#[test]
fn deep_images_keep_their_levels_and_a_model_keeps_its_size() {
    let (sandbox, mut random) = (Sandbox::new(), uniform(4));
    std::fs::create_dir(sandbox.path("scans")).unwrap();
    for (at, row) in blocks(60, 6, 12).iter().enumerate() {
        let levels =
            row.iter().flat_map(|on| ((150.0 * on + 50.0 * random()) as u16).to_be_bytes());
        sandbox.write(
            &format!("scans/{at}.pgm"),
            Vec::from_iter(b"P5 12 6 65535\n".iter().copied().chain(levels)),
        );
        sandbox
            .write(&format!("scans/{at}.txt"), "a box")
            .write(&format!("scans/{at}.md"), "a caption");
    }
    sandbox.model("scans --hidden 6 --resize 6x6");
    assert_eq!(sandbox.runs_found(6), 6);
    assert_eq!(
        sandbox.ok("transform model.nrbm scans"),
        sandbox.ok("transform model.nrbm scans --resize 6x6")
    );
}

#[test]
fn rows_that_teach_nothing_are_refused_or_remarked_on() {
    let mut random = uniform(5);
    let sandbox = Sandbox::with("same.npy", floats(&vec![vec![0.0, 3.0, 9.0]; 30], &[]));
    sandbox.refuses("train same.npy -o m.nrbm", 1, &["nothing to learn"]);
    sandbox.refuses("train same.npy --model nmf -o m.nrbm", 1, &["nothing to learn"]);
    sandbox
        .write("x.npy", floats(&mapped(&blocks(900, 20, 10), |_| f64::from(random() < 0.03)), &[]));
    assert!(
        sandbox.both("train x.npy --hidden 3 -o m.nrbm").1.contains("next to none of the variance")
    );
}

#[test]
fn frozen_scales_keep_their_answers() {
    let sandbox = Sandbox::with("rows.csv", frozen("scales/rows.csv"));
    for name in ["counts", "saturating"] {
        sandbox.write("model.nrbm", frozen(&format!("scales/{name}.nrbm")));
        assert_eq!(
            sandbox.ok("transform model.nrbm rows.csv").into_bytes(),
            frozen(&format!("scales/{name}.expected.csv"))
        );
    }
}
