//! The start from an NMF, the falling rate, blanks, the dimension, and which parts are real.

use crate::matrices::{Matrix, blocks, floats, mapped, svmlight};
use crate::sandbox::{Sandbox, bars, idx, number, uniform};

#[test]
fn every_bar_is_found_with_a_unit_for_each() {
    let sandbox = Sandbox::with("bars.idx", idx(&bars(500, 6), 6));
    let model = sandbox.model("bars.idx --hidden 12 --threads 1");
    let result = sandbox.json("parts model.nrbm --top 6");
    let mut found = std::collections::BTreeSet::new();
    for unit in result["units"].as_array().unwrap() {
        let mut pixels = Vec::from_iter(
            unit["top"]
                .as_array()
                .unwrap()
                .iter()
                .map(|own| own["input"].as_str().unwrap().parse::<usize>().unwrap() - 1),
        );
        pixels.sort_unstable();
        assert!(
            pixels.iter().all(|at| at / 6 == pixels[0] / 6)
                || pixels.iter().all(|at| at % 6 == pixels[0] % 6),
            "{pixels:?}"
        );
        found.insert(pixels);
    }
    assert_eq!(found.len(), 12);
    assert!(sandbox.model("bars.idx --hidden 12 --threads 2 --kernel portable") == model);
    for (flags, start) in [
        ("--memory 16M", "nmf".into()),
        ("--preset paper --epochs 1", serde_json::Value::Null),
        ("--start random", serde_json::Value::Null),
    ] {
        assert_eq!(
            sandbox.json(&format!("train bars.idx --hidden 12 {flags} -o m.nrbm"))["settings"]["start"],
            start
        );
    }
}

#[test]
fn a_given_rate_is_steady_and_more_epochs_are_a_further_course() {
    let sandbox = Sandbox::with("x.npy", floats(&blocks(100, 4, 5), &[]));
    let falls = |flags: &str| {
        sandbox.json(&format!("train x.npy {flags} -o m.nrbm"))["settings"]["falling_rate"] == true
    };
    assert!(!falls("--hidden 4 --epochs 3 --rate 0.1") && !falls("--resume m.nrbm --epochs 4"));
    assert!(falls("--hidden 4 --epochs 3"));
    let error = || number(&sandbox.json("parts m.nrbm --data x.npy")["reconstruction_error"]);
    let before = error();
    assert!(falls("--resume m.nrbm --epochs 200") && error() < 0.8 * before);
    assert_eq!(sandbox.json("inspect m.nrbm")["settings"]["rate"], 0.02);
}

#[test]
fn blanks_are_left_out_of_the_fit_and_filled_from_their_row() {
    let (x, mut random) = (mapped(&blocks(200, 5, 8), |on| 10.0 + 20.0 * on), uniform(8));
    let holed = mapped(&x, |value| if random() < 0.25 { f64::NAN } else { value });
    let line = |row: &Vec<f64>| {
        Vec::from_iter(row.iter().map(|value| value.to_string().replace("NaN", ""))).join(",")
            + "\n"
    };
    let sandbox = Sandbox::with("x.npy", floats(&holed, &[]));
    sandbox.write("x.csv", holed.iter().map(line).collect::<String>());
    for flags in ["x.npy", "x.csv", "x.npy --memory 16M", "x.npy --model nmf"] {
        sandbox.model(&format!("{flags} --hidden 5 --epochs 200"));
        assert_eq!(sandbox.runs_found(8), 5, "{flags}");
        let filled = sandbox.numbers("reconstruct model.nrbm x.npy --fill").concat();
        let cells = || filled.iter().zip(x.concat()).zip(holed.concat());
        assert!(cells().all(|((&filled, _), known)| known.is_nan() || filled == known));
        let errors = Vec::from_iter(
            cells().filter(|own| own.1.is_nan()).map(|((filled, truth), _)| (filled - truth).abs()),
        );
        // A column's mean would be out by 8.4.
        assert!(errors.iter().sum::<f64>() < 2.8 * errors.len() as f64, "{flags}");
    }
}

#[test]
fn the_dimension_is_that_of_the_causes_and_noise_has_none() {
    let mut random = uniform(9);
    let parts = Vec::from_iter(
        (0..7).map(|_| Vec::from_iter((0..40).map(|at| f64::from(at < 30 && random() < 0.4)))),
    );
    let mut grey = || {
        let strengths = [(); 7].map(|()| random());
        Vec::from_iter((0..40).map(|at| {
            0.02 * random()
                + parts.iter().zip(strengths).map(|(part, own)| part[at] * own).sum::<f64>()
        }))
    };
    let grey: Matrix = (0..400).map(|_| grey()).collect();
    for (x, causes) in [
        (mapped(&grey, |_| random()), 0),
        (mapped(&grey, |_| f64::from(random() < 0.1)), 0),
        (grey, 7),
    ] {
        let result = Sandbox::with("x.npy", floats(&x, &[]))
            .json("dimension x.npy --sizes 12 --model nrbm --epochs 1");
        assert_eq!(result["dimension"], causes);
    }
    let row = |_| {
        format!(
            "{},{}\n",
            ["a", "b"][usize::from(random() < 0.5)],
            ["c", "d", "e"][(3.0 * random()) as usize]
        )
    };
    let sandbox =
        Sandbox::with("t.csv", "one,other\n".to_owned() + &String::from_iter((0..400).map(row)));
    assert_eq!(sandbox.json("dimension t.csv --sizes 4 --epochs 1")["dimension"], 0);
}

#[test]
fn planted_parts_are_found_again_and_those_of_noise_are_not() {
    let mut random = uniform(10);
    let mut x = blocks(150, 4, 6);
    x.iter_mut().for_each(|row| row.extend((0..40).map(|_| f64::from(random() < 0.3))));
    let names = Vec::from_iter((0..64).map(|at| format!("<b>{at}"))).join(",");
    let line = |row: &Vec<f64>| Vec::from_iter(row.iter().map(f64::to_string)).join(",") + "\n";
    let sandbox = Sandbox::with("x.csv", names + "\n" + &x.iter().map(line).collect::<String>());
    sandbox.model("x.csv --hidden 6 --epochs 60");
    let result = sandbox.json("parts model.nrbm --data x.csv --bootstraps 5 --report r.html");
    let units = result["units"].as_array().unwrap();
    assert_eq!(result["stable"], 4);
    assert!(units[..4].iter().all(|unit| unit["stability"] == 1.0));
    assert!(
        (units.iter().filter_map(|unit| unit["share"].as_f64()).sum::<f64>() - 1.0).abs() < 1e-9
    );
    let top: usize = units[0]["top"][0]["input"].as_str().unwrap()[3..].parse().unwrap();
    assert!(
        units[0]["rows"]
            .as_array()
            .unwrap()
            .iter()
            .all(|row| x[number(row) as usize - 1][top] == 1.0)
    );
    assert!(
        sandbox.holds("r.html", "<b>4 of the ")
            && sandbox.holds("r.html", &format!("&lt;b&gt;{top}"))
    );
}

#[test]
fn samples_have_the_totals_of_the_rows() {
    let sandbox = Sandbox::with("x.npy", floats(&blocks(300, 8, 6), &[]));
    sandbox.model("x.npy --hidden 40");
    let totals = Vec::from_iter(
        sandbox
            .numbers("sample model.nrbm -n 100 --steps 300")
            .iter()
            .map(|row| row.iter().sum::<f64>()),
    );
    let mean = totals.iter().sum::<f64>() / 100.0;
    let sd = (totals.iter().map(|total| (total - mean).powi(2)).sum::<f64>() / 100.0).sqrt();
    // Eight causes of six columns, each in 30% of the rows, give 14.4 and 7.8.
    assert!((mean - 14.4).abs() < 2.5 && (sd - 7.8).abs() < 2.5, "{mean} {sd}");
}

#[test]
fn empty_columns_get_no_input_and_twins_share_a_place() {
    let spread = |row: &Vec<f64>| {
        Vec::from_iter((0..6000).map(|at| if at % 300 == 299 { row[at / 300] } else { 0.0 }))
    };
    let x = blocks(80, 4, 5);
    let sandbox = Sandbox::with("x.svm", svmlight(&x.iter().map(spread).collect()));
    assert_eq!(sandbox.json("train x.svm --hidden 4 -o model.nrbm")["inputs"], 20);
    let places = sandbox.numbers("map model.nrbm x.svm");
    assert!((0..80).all(|row| (x[row] == x[0]) == (places[row][1..3] == places[0][1..3])));
}
