//! `--increasing` and `--decreasing` in the classification RBM, on synthetic patients.

use std::fmt::Write;

use crate::sandbox::{Sandbox, number, uniform};

/// The risk is highest at both ends of `age`, and in the middle of `dose` on ward B alone.
fn cohort(rows: usize) -> String {
    let (mut random, mut table) = (uniform(1), "age,dose,ward,grade,outcome\n".to_owned());
    for row in 0..rows {
        let (age, dose, ward) = (random(), random(), row % 2);
        let risk = 8.0 * (age - 0.35).powi(2) - 6.0 * ward as f64 * (dose - 0.3).powi(2);
        let outcome = if risk + random() > 0.8 { "ill" } else { "well" };
        let (ward, grade) = (["A", "B"][ward], ["x", "y", "z"][row % 3]);
        writeln!(table, "{age:.3},{dose:.3},{ward},{grade},{outcome}").unwrap();
    }
    table
}

/// The most that the risk of `ill` falls with age or rises with dose on a grid, and its spread.
fn worst_step(sandbox: &Sandbox, arguments: &str) -> [f64; 2] {
    let line = |at: usize| {
        let [age, dose] = [at % 21, at / 21 % 21].map(|step| step as f64 / 20.0);
        format!("{age},{dose},{}\n", ["A", "B"][at / 441])
    };
    sandbox
        .write("grid.csv", "age,dose,ward\n".to_owned() + &String::from_iter((0..882).map(line)));
    sandbox.model(&format!("p.csv --label outcome --ignore grade --threads 1 {arguments}"));
    let rows = sandbox.rows("predict model.nrbm grid.csv");
    let risks: Vec<f64> = rows.iter().map(|row| row[1].parse().unwrap()).collect();
    let older = (0..882).filter(|at| at % 21 > 0).map(|at| risks[at - 1] - risks[at]);
    let dosed = (0..882).filter(|at| at % 441 >= 21).map(|at| risks[at] - risks[at - 21]);
    [older.chain(dosed).fold(0.0, f64::max), risks[20] - risks[861]]
}

#[test]
fn the_risk_never_moves_the_other_way_even_if_the_rows_do() {
    let sandbox = Sandbox::with("p.csv", cohort(600));
    sandbox.write("said.csv", "name,direction\nage,increasing\ndose,decreasing\n");
    assert!(worst_step(&sandbox, "--positive ill")[0] > 0.02);
    for arguments in [
        "--positive ill --increasing age --decreasing dose",
        "--positive well --decreasing 1 --increasing dose --hidden 17 --members 3",
        "--positive ill --columns said.csv --objective hybrid --hidden 70 --members 1 --numbers ranks",
        "--positive ill --columns said.csv --class-weights balanced --gradient plain --hidden 10",
    ] {
        let [worst, spread] = worst_step(&sandbox, arguments);
        assert!(worst < 2e-6 && spread > 0.5, "{arguments}: {worst} {spread}");
    }
    for kind in ["classrbm", "lasso", "net"] {
        let arguments = format!("--positive ill --columns said.csv --integer --model {kind}");
        assert_eq!(worst_step(&sandbox, &arguments)[0], 0.0, "{kind}");
    }
    let stored = sandbox.model("p.csv --label outcome --hidden 5 --increasing age,dose");
    let meanings = nrbm::Model::from_bytes(&stored).unwrap().meanings();
    assert!(
        meanings[..2].iter().all(|said| said.direction == Some(nrbm::table::Direction::Increasing))
    );
}

/// The old are mostly well, because they are mostly fit. With fitness unknown, age would stand in for it.
#[test]
fn a_direction_holds_beside_an_unknown_value() {
    let (mut random, mut table) = (uniform(2), "age,fitness,pulse,outcome\n".to_owned());
    for _ in 0..600 {
        let age = random();
        let [fitness, pulse] = [(); 2].map(|()| age + 0.3 * random());
        let outcome = if 0.2 * age - fitness + 0.3 * random() > -0.4 { "ill" } else { "well" };
        writeln!(table, "{age:.3},{fitness:.3},{pulse:.3},{outcome}").unwrap();
    }
    let sandbox = Sandbox::with("p.csv", table);
    let grid = ["", "0.3", "1.1"]
        .map(|pulse| (0..=20).map(move |step| format!("{},,{pulse}\n", step as f64 / 20.0)));
    sandbox.write(
        "grid.csv",
        "age,fitness,pulse\n".to_owned() + &String::from_iter(grid.into_iter().flatten()),
    );
    for kind in ["classrbm", "lasso"] {
        sandbox.model(&format!(
            "p.csv --label outcome --positive ill --increasing age --model {kind}"
        ));
        let rows = sandbox.rows("predict model.nrbm grid.csv");
        let risks: Vec<f64> = rows.iter().map(|row| row[1].parse().unwrap()).collect();
        let rises = |risks: &[f64]| risks.windows(2).all(|pair| pair[1] > pair[0] - 2e-6);
        assert!(risks.chunks(21).all(rises), "{kind} {risks:?}");
        // The pulse still says what the fitness is, and an age that does not suit it is still flagged.
        assert!(risks[31] > risks[52] + 0.5, "{kind} {risks:?}");
        assert!(
            rows[43][3].ends_with("unfamiliar") && rows[61][3] == "missing:fitness",
            "{rows:?}"
        );
    }
}

#[test]
fn a_direction_that_cannot_be_kept_is_refused() {
    let sandbox = Sandbox::new();
    sandbox.write("p.csv", cohort(100)).write("m.svm", "1 1:1\n0 2:1\n".repeat(20));
    for (arguments, status, words) in [
        (
            "p.csv --label outcome --increasing ward",
            2,
            "`ward` has a direction, but holds categories",
        ),
        ("p.csv --label outcome --increasing age --categorical age", 2, "holds categories"),
        ("p.csv --label grade --increasing age", 2, "needs two classes"),
        ("p.csv --label outcome --increasing age --numbers bins", 2, "--numbers ramps"),
        (
            "p.csv --label outcome --increasing age --decreasing age",
            2,
            "both increasing and decreasing",
        ),
        ("p.csv --label outcome --increasing outcome", 2, "is not a feature"),
        ("p.csv --label outcome --increasing aeg", 1, "`age`"),
        ("m.svm --model classrbm --increasing 1", 2, "a matrix has no column"),
    ] {
        sandbox.refuses(&format!("train {arguments} -o model.nrbm"), status, &[words]);
    }
}

/// The figures of docs/blanks.md. `--nocapture` prints them.
#[test]
#[ignore = "needs NRBM_DATA"]
fn sensible_directions_cost_little_auc() {
    let sandbox = Sandbox::new();
    for [table, directions] in [
        [
            "heart.csv --label num --positive >0",
            "--increasing age,trestbps,chol,oldpeak,ca --decreasing thalach",
        ],
        ["pima.csv --label class", "--increasing preg,plas,mass,pedi,age"],
        [
            "ilpd.csv --label Selector --positive 1",
            "--increasing Age,TB,DB,Alkphos,Sgpt,Sgot --decreasing ALB,10",
        ],
        ["breast-cancer.arff --label Class", "--increasing deg-malig"],
        ["sick.arff --label Class", "--increasing age --decreasing T3"],
    ] {
        // The difference on Ljubljana's 286 rows moves by 0.003 from one set of 4 repeats to the next.
        let repeats = if table.starts_with("breast") { 40 } else { 4 };
        let [free, held] = ["", directions].map(|flags| {
            let line =
                format!("evaluate $DATA/medical/{table} --folds 5 --repeats {repeats} {flags}");
            number(&sandbox.json(line.trim())["models"][0]["auc"])
        });
        println!("{table}: {free:.4} without directions, {held:.4} with them");
        assert!(free - held < 0.005, "{table}");
    }
}
