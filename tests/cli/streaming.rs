//! `--memory`. The smallest budget makes small files take many blocks and pools.

use std::fmt::Write as _;
use std::io::Write;
use std::process::Stdio;

use crate::sandbox::{Sandbox, bars, idx, number, patients, uniform};

const BUDGET: &str = "--memory 16M";

fn assert_same_in_blocks(sandbox: &Sandbox, line: &str) {
    assert!(sandbox.ok(line) == sandbox.ok(&format!("{line} {BUDGET}")), "nrbm {line}");
}

fn svmlight(pixels: &[u8], width: usize) -> String {
    let mut text = String::new();
    for (row, pixels) in pixels.chunks(width).enumerate() {
        write!(text, "{}", row % 3).unwrap();
        let lit = (1..).zip(pixels).filter(|(_, pixel)| **pixel > 0);
        lit.for_each(|(index, _)| write!(text, " {index}:1").unwrap());
        text.push('\n');
    }
    text
}

#[test]
fn answers_are_the_same_in_blocks() {
    let sandbox = Sandbox::new();
    sandbox.write("few.csv", patients(200, 1)).write("p.csv", patients(6000, 2));
    sandbox.model("few.csv --label outcome --hidden 10 --epochs 2");
    for line in [
        "predict model.nrbm p.csv --id id",
        "predict model.nrbm p.csv --json",
        "explain model.nrbm p.csv --id id",
        "explain model.nrbm p.csv --rows 3,5000 --top 2",
        "transform model.nrbm p.csv --label outcome --to svmlight",
    ] {
        assert_same_in_blocks(&sandbox, line);
    }
    let pixels = bars(4000, 6);
    sandbox.write("x.idx", idx(&pixels, 6)).write("x.svm", svmlight(&pixels, 36));
    sandbox.model("x.idx --hidden 6 --epochs 1");
    for line in
        ["transform model.nrbm x.idx", "transform model.nrbm x.svm", "score model.nrbm x.idx"]
    {
        assert_same_in_blocks(&sandbox, line);
    }
}

#[test]
fn what_shows_only_late_in_a_file_applies_to_all_of_it() {
    let sandbox = Sandbox::new();
    // Alone, `1,250` is thousands. Only the last row shows that commas mark fractions.
    let table = |rows| {
        let row = |row: usize| format!("{},250\t{}\t\n", 1 + row % 9, ["a", "b"][row % 9 / 5]);
        format!("dose\ty\t\n{}0,5\ta\t\n", (0..rows).map(row).collect::<String>())
    };
    sandbox.write("few.tsv", table(90)).write("many.tsv", table(9000));
    sandbox.model("few.tsv --label y --hidden 4");
    assert_same_in_blocks(&sandbox, "predict model.nrbm many.tsv");

    // Alone, a block of the darkest pictures would pass for values already divided by 255.
    let mut pixels = bars(4000, 6);
    pixels[..36 * 3999].iter_mut().for_each(|pixel| *pixel /= 255);
    sandbox.write("x.idx", idx(&pixels, 6)).model("x.idx --hidden 4 --epochs 1");
    assert_same_in_blocks(&sandbox, "transform model.nrbm x.idx");
}

#[test]
fn training_is_repeatable_resumable_and_as_good() {
    let sandbox = Sandbox::new();
    // Sorted, so that blocks in the file's order would train a poor model.
    let mut pictures: Vec<Vec<u8>> = bars(12_345, 12).chunks(144).map(<[u8]>::to_vec).collect();
    pictures.sort();
    sandbox.write("x.idx", idx(&pictures.concat(), 12));
    let error = |line: &str| {
        sandbox.model(line);
        number(&sandbox.json("score model.nrbm x.idx --no-likelihood")["reconstruction_error"])
    };
    let whole = error("x.idx --hidden 30 --rate 0.1 --epochs 4");
    let line = format!("x.idx --hidden 30 --rate 0.1 {BUDGET} --epochs");
    assert!((error(&format!("{line} 4 --threads 2")) / whole - 1.0).abs() < 0.1);
    let unbroken = sandbox.read("model.nrbm");
    sandbox.ok(&format!("train {line} 1 --threads 1 -o first.nrbm"));
    assert!(sandbox.model(&format!("{line} 4 --resume first.nrbm")) == unbroken);
    assert_eq!(sandbox.json("inspect model.nrbm")["training_rows"], 12_345);
}

#[test]
fn sparse_rows_keep_their_width_and_base() {
    let sandbox = Sandbox::new();
    let text = svmlight(&bars(9000, 8), 64) + "1 70:1\n";
    sandbox.write("x.svm", text).model(&format!("x.svm --hidden 8 --epochs 1 {BUDGET}"));
    assert_eq!(sandbox.json("inspect model.nrbm")["inputs"], 70);
    assert_same_in_blocks(&sandbox, "transform model.nrbm x.svm --to svmlight");
}

#[test]
fn a_classifier_learns_from_rows_sorted_by_label() {
    let sandbox = Sandbox::new();
    let table = patients(12_000, 1);
    let mut rows: Vec<&str> = table.lines().skip(1).collect();
    rows.sort_by_key(|row| row.ends_with("yes"));
    let numbered: String =
        (1..).zip(rows).map(|(number, row)| format!("{number},{row}\n")).collect();
    sandbox.write("p.csv", format!("n,id,age,ward,chol,outcome\n{numbered}"));
    let test = patients(2000, 2);
    sandbox.write("test.csv", &test);
    for budget in ["--threads 2", BUDGET] {
        // The test file has no `n`, so this also shows that the counter of rows was left out.
        sandbox.model(&format!("p.csv --label outcome --group id --hidden 10 --epochs 2 {budget}"));
        let answers = sandbox.rows("predict model.nrbm test.csv");
        let error = |(row, answer): (&str, &Vec<String>)| {
            (answer[2].parse::<f64>().unwrap() - f64::from(row.ends_with("yes"))).powi(2)
        };
        let brier = test.lines().skip(1).zip(&answers).map(error).sum::<f64>() / 2000.0;
        assert!(brier < 0.135, "{budget}: {brier}");
    }
}

#[test]
fn a_label_file_stays_in_step_and_its_rarest_class_is_known() {
    let (sandbox, mut random) = (Sandbox::new(), uniform(3));
    let pixels: Vec<u8> = (0..20_000 * 4).map(|_| (random() * 256.0) as u8).collect();
    let label = |(row, pixels): (usize, &[u8])| match row {
        17_000 => "odd\n",
        _ if pixels[0] < 128 => "dark\n",
        _ => "light\n",
    };
    let labels: String = pixels.chunks(4).enumerate().map(label).collect();
    sandbox.write("x.idx", idx(&pixels, 2)).write("y.txt", format!("shade\n{labels}"));
    sandbox.model(&format!("x.idx --labels y.txt --hidden 8 --epochs 3 {BUDGET}"));
    let answers = sandbox.rows("predict model.nrbm x.idx");
    let right = answers.iter().zip(labels.lines()).filter(|(answer, label)| answer[0] == *label);
    assert!(answers[0].len() == 5 && right.count() > 19_000);
}

#[test]
fn a_value_that_occurs_once_shapes_the_encoder_as_it_does_in_memory() {
    let sandbox = Sandbox::new();
    let table = |header: &str, row: &dyn Fn(usize) -> String| {
        header.to_owned() + &(0..9000).map(row).collect::<String>()
    };
    let once = |row: usize, at: usize| usize::from(row == at);
    let row = |row| format!("w{},{},{}\n", row % 3, once(row, 7777), ["no", "yes"][once(row, 0)]);
    sandbox.write("t.csv", table("ward,flag,rare\n", &row));
    sandbox.write("m.csv", table("a,b\n", &|row| format!("{},{}\n", row % 2, 7 * once(row, 8888))));
    for name in ["t.csv", "m.csv"] {
        let line = format!("train {name} --hidden 2 --epochs 1 -o model.nrbm");
        let (whole, blocks) = (sandbox.json(&line), sandbox.json(&format!("{line} {BUDGET}")));
        assert!(whole["inputs"] == blocks["inputs"] && whole["scaling"] == blocks["scaling"]);
        assert!(
            !sandbox.both(&format!("transform model.nrbm {name}")).1.contains("range"),
            "{name}"
        );
    }
}

#[test]
fn a_pipe_is_read_as_its_file_is() {
    let sandbox = Sandbox::new();
    let file = idx(&bars(3000, 6), 6);
    let from_file = sandbox.write("x.idx", &file).model(&format!("x.idx --epochs 1 {BUDGET}"));
    let mut command = sandbox.command(&format!("train - --epochs 1 {BUDGET} -o piped.nrbm"));
    let mut child = command.stdin(Stdio::piped()).stdout(Stdio::null()).spawn().unwrap();
    child.stdin.take().unwrap().write_all(&file).unwrap();
    assert!(child.wait().unwrap().success() && sandbox.read("piped.nrbm") == from_file);
}

#[test]
fn what_cannot_stay_within_the_budget_is_refused() {
    let sandbox = Sandbox::new();
    sandbox.write("p.csv", patients(6000, 1)).write("x.idx", idx(&bars(50, 28), 28));
    sandbox.write("bad.csv", patients(6000, 1) + "1,2\n").write("one.pgm", b"P5 1 1 255\n.");
    for (line, status, phrase) in [
        ("p.csv --label outcome --model lasso", 2, "needs about --memory"),
        ("x.idx --hidden 2000", 2, "needs about --memory"),
        ("one.pgm", 2, "cannot be read in blocks"),
        ("bad.csv", 1, "line 6002"),
    ] {
        sandbox.refuses(&format!("train {line} {BUDGET} -o m.nrbm"), status, &[phrase]);
    }
    sandbox.refuses("train x.idx --memory 1M -o m.nrbm", 2, &["at least 16M"]);
    let mut command = sandbox.command(&format!("train x.idx {BUDGET} -o m.nrbm"));
    let stderr = command.env("TMPDIR", sandbox.path("absent")).output().unwrap().stderr;
    assert!(String::from_utf8_lossy(&stderr).contains("set TMPDIR"));
    assert!(!sandbox.path("m.nrbm").exists());
    let small = "p.csv --label outcome --model lasso --beta 0.01";
    assert!(sandbox.model(&format!("{small} --memory 1G")) == sandbox.model(small));
}

/// Each of 300 drugs is in 60 rows, of which the least budget's sample holds only a few.
fn prescriptions() -> String {
    let row = |row: usize| {
        let (drug, code) = (row * 7 % 300, row % 200);
        let ward = if row % 1500 == 7 { "" } else { ["east", "west"][row / 7 % 2] };
        format!(
            "drug {drug},C{code}x;Z{},{ward},{}\n",
            row / 11 % 3,
            ["no", "yes"][usize::from(drug % 3 == 0)]
        )
    };
    "drug,codes,ward,y\n".to_owned() + &String::from_iter((0..18_000).map(row))
}

#[test]
fn levels_are_those_of_the_whole_file() {
    let sandbox = Sandbox::with("t.csv", prescriptions());
    for flags in ["--label y --decay 0.001", "--ignore y", "--ignore y --min-count 61"] {
        let line = format!("t.csv {flags} --codes codes --hidden 4 --epochs 1");
        let [whole, blocks] = [line.clone(), format!("{line} {BUDGET}")].map(|line| {
            let model = nrbm::Model::from_bytes(&sandbox.model(&line)).unwrap();
            let encoder = model.pipeline().encoder();
            let columns = encoder.each_column();
            Vec::from_iter(columns.map(|column| (column.levels().len(), column.inputs().len())))
        });
        assert_eq!(blocks, whole, "{flags}");
        assert_eq!((whole[0].0, whole[1], whole[2]), (300, (203, 203), (2, 3)));
    }
}

#[test]
fn levels_that_a_model_has_no_room_for_are_still_known() {
    // Eight drugs in nine are half as common as the rest.
    let row = |row: usize| format!("drug {},w{}\n", row % 1000 % 900, row / 7 % 3);
    let sandbox =
        Sandbox::with("t.csv", "drug,ward\n".to_owned() + &String::from_iter((0..30_000).map(row)));
    let line = format!("train t.csv --hidden 200 --epochs 1 --batch 40 {BUDGET} -o model.nrbm");
    assert!(sandbox.both(&line).1.contains("rows share an input"));
    assert_eq!(sandbox.json("inspect model.nrbm")["inputs"], 100 + 1 + 3);
    sandbox.write("new.csv", "drug,ward\ndrug 399,w0\n");
    assert_eq!(sandbox.both("transform model.nrbm new.csv").1, "");
}
