//! Every table here is synthetic.

use crate::base::{Random, Result, Runtime};
use crate::dataset::{Dataset, Roles};
use crate::fit::{Fit, Recipe, fit};
use crate::model::{Model, ModelKind};
use crate::read::{ReadOptions, read_bytes};
use crate::table::{Column, Direction, Meaning};

fn fit_all(data: &Dataset, recipe: &Recipe) -> Result<Fit> {
    fit(data, &data.all_rows(), recipe, &Runtime::of_threads(1), &())
}

/// Synthetic rows in which `a` and `b` both measure the class, and `c` is noise.
fn synthetic(classes: usize) -> Dataset {
    let (mut random, mut text) = (Random::new(1, 0), "a,b,c,class\n".to_owned());
    for class in (0..classes).cycle().take(240) {
        let [a, b, c] = [class, class, 0].map(|centre| centre as f64 + 1.2 * random.uniform());
        text += &format!("{a:.2},{b:.2},{c:.2},k{class}\n");
    }
    let input = read_bytes("synthetic.csv", text.as_bytes(), &ReadOptions::default()).unwrap();
    Dataset::new("synthetic.csv", input, &Roles::predicting("class")).unwrap()
}

#[test]
fn every_pipeline_predicts_held_out_rows_and_explains_them() {
    for data in [synthetic(2), synthetic(3)] {
        let (rows, runtime) = (data.all_rows(), Runtime::default());
        let (train, test) = rows.split_at(180);
        for kind in
            crate::stability::ALL_PIPELINES.iter().copied().filter(|kind| kind.can_be_saved())
        {
            let model = fit(&data, train, &Recipe::new(kind), &runtime, &()).unwrap().model;
            assert!(model.kind() == kind && model.settings()["converged"] == true, "{kind}");
            let found = model.predict(&data, test, &runtime).unwrap().classes;
            let truths = &data.labels().unwrap().values()[train.len()..];
            let right = truths.iter().zip(found).filter(|&(&truth, class)| truth == Some(class));
            assert!(right.count() >= 52, "{kind}");
            let why = model.explain(&data, test, &runtime).unwrap();
            for (total, parts) in why.totals.iter().zip(why.contributions.chunks(3)) {
                let sum = total.baseline + parts.iter().sum::<f32>();
                assert!((sum - total.log_odds).abs() < 1e-2, "{kind}");
            }
        }
    }
}

#[test]
fn a_lasso_that_runs_out_of_steps_says_so() {
    let (data, recipe, runtime) =
        (&synthetic(2), &Recipe::new(ModelKind::Lasso), &Runtime::default());
    let job = super::Job { data, rows: &[0, 2, 1, 3, 5], recipe, runtime, observer: &() };
    let labelled = super::Labelled::new(&job).unwrap();
    let rows = nrbm_core::Rows::dense(&[0.1, 0.7, 0.4, 0.9, 0.6], 1).unwrap();
    let converges = |tolerance| {
        let mut settings = super::lasso::settings(recipe, 2, &rows);
        settings.tolerance = tolerance;
        let problem = super::Problem { settings, features: rows, signs: &[] };
        problem.solve(&job, &labelled, |_, converged| Ok(converged)).unwrap()
    };
    assert!(converges(1e-5) && !converges(1e-36));
}

#[test]
fn perfect_separation_is_reported_and_an_overlap_is_not() {
    let warning = |classes: &[&str], class_of: fn(usize) -> usize| {
        let columns = [
            Column::new("a", (0..120).map(|row| row / 10)),
            Column::new("class", (0..120).map(|row| classes[class_of(row)])),
        ];
        let data = Dataset::from_columns(columns, &Roles::predicting("class")).unwrap();
        let warnings = fit_all(&data, &Recipe::new(ModelKind::Lasso)).unwrap().warnings;
        warnings.iter().map(ToString::to_string).find(|said| said.contains("perfect separation"))
    };
    assert!(warning(&["x", "y"], |row| row / 60).unwrap().contains("the two classes"));
    assert_eq!(warning(&["x", "y"], |row| usize::from(row > 60)), None);
    let last_apart = |row| if row < 80 { row % 2 } else { 2 };
    assert!(warning(&["x", "y", "z"], last_apart).unwrap().contains("`z` from the other"));
    assert_eq!(warning(&["x", "y", "z"], |row| (row + 5) / 42), None);
}

#[test]
fn a_fixed_beta_is_used_and_an_empty_model_is_reported() {
    let recipe = Recipe { beta: Some(5.0), ..Recipe::new(ModelKind::Lasso) };
    let fit = fit_all(&synthetic(2), &recipe).unwrap();
    assert!(fit.model.settings()["beta"] == 5.0 && fit.model.settings()["nonzero_weights"] == 0);
    assert!(fit.warnings[0].to_string().contains("kept no weight"));
}

/// The risk of `ill` rises with `a`, `b` and `c`, which share a cause, and is U-shaped in `age`.
fn directed(directions: [Option<Direction>; 4], ill: &str) -> Dataset {
    let mut random = Random::new(2, 0);
    let rows: Vec<([f64; 4], bool)> = (0..400)
        .map(|_| {
            let (cause, age) = (f64::from(random.uniform() < 0.4), random.uniform());
            let [a, b, c] = [(); 3].map(|()| cause + 0.8 * random.uniform());
            let risk = 0.1 + 0.5 * cause + 1.2 * (age - 0.45).powi(2);
            ([a, b, c, age], random.uniform() < risk)
        })
        .collect();
    let names = ["a", "b", "c", "age"];
    let number = |(at, name): (usize, &str)| Column::new(name, rows.iter().map(|row| row.0[at]));
    let meaning = |(name, direction)| Meaning { direction, ..Meaning::new(name) };
    let class = Column::new("class", rows.iter().map(|row| if row.1 { ill } else { "m" }));
    let columns = names.into_iter().enumerate().map(number).chain([class]);
    let roles = Roles {
        positive: Some(ill.to_owned()),
        columns: names.into_iter().zip(directions).map(meaning).collect(),
        ..Roles::predicting("class")
    };
    Dataset::from_columns(columns, &roles).unwrap()
}

/// The least and greatest step in the log-odds as one column sweeps its range.
fn steps(model: &Model, swept: usize) -> [f32; 2] {
    let column = |(at, name): (usize, &str)| {
        Column::new(name, (0..80).map(|row| if at == swept { f64::from(row) / 40.0 } else { 0.5 }))
    };
    let columns = ["a", "b", "c", "age"].into_iter().enumerate().map(column);
    let data = Dataset::from_columns(columns, &Roles::default()).unwrap();
    let found = model.predict(&data, &data.all_rows(), &Runtime::of_threads(1)).unwrap().log_odds;
    let steps = found.windows(2).map(|pair| pair[1] - pair[0]);
    steps.fold([0.0; 2], |[least, most], step| [step.min(least), step.max(most)])
}

#[test]
fn linear_models_follow_directions_whichever_class_is_positive() {
    let (up, down) = (Some(Direction::Increasing), Some(Direction::Decreasing));
    for kind in [ModelKind::Lasso, ModelKind::Net, ModelKind::NrbmNet] {
        let mut recipe = Recipe { beta: Some(0.001), ..Recipe::new(kind) };
        recipe.encoding.numbers = Some(crate::fit::Numbers::Ramps);
        let model = |directions, ill| fit_all(&directed(directions, ill), &recipe).unwrap().model;
        let free = model([None; 4], "z");
        assert!(steps(&free, 0)[1] > 0.0 && steps(&free, 3)[0] < 0.0, "{kind}");
        for (directions, ill) in [([down, up, None, up], "a"), ([down, None, None, up], "z")] {
            let bound = model(directions, ill);
            assert!(steps(&bound, 0)[1] == 0.0, "{kind}");
            assert!(steps(&bound, 3)[0] == 0.0 && steps(&bound, 3)[1] > 0.0, "{kind}");
        }
    }
}

#[test]
fn a_direction_that_cannot_be_kept_is_refused() {
    let data = directed([None, None, None, Some(Direction::Increasing)], "z");
    let refusal = |recipe: &Recipe| fit_all(&data, recipe).unwrap_err().to_string();
    for kind in [ModelKind::NrbmLasso, ModelKind::RbmLasso, ModelKind::NmfLasso] {
        let said = refusal(&Recipe::new(kind));
        assert!(said.contains("cannot promise that the risk follows the direction of `age`"));
    }
    let mut binned = Recipe::new(ModelKind::Net);
    binned.set("numbers", "bins").unwrap();
    assert!(refusal(&binned).contains("bins cannot follow"));
}

#[test]
fn the_papers_preset_scales_each_number_in_a_straight_line() {
    let columns = [
        Column::new("skewed", (0..60).map(|row| if row == 0 { 1000 } else { row })),
        Column::new("ward", (0..60).map(|row| ["a", "b", "c"][row % 3])),
        Column::new("class", (0..60).map(|row| row / 30)),
    ];
    let data = Dataset::from_columns(columns, &Roles::predicting("class")).unwrap();
    for kind in [ModelKind::Lasso, ModelKind::NrbmLasso, ModelKind::Nrbm, ModelKind::Nmf] {
        let recipe =
            Recipe { preset: crate::fit::Preset::Paper, hidden: Some(2), ..Recipe::new(kind) };
        let model = fit_all(&data, &recipe).unwrap().model;
        let column = model.pipeline().encoder().column(0).unwrap();
        assert_eq!((column.knots(), column.inputs().len()), (&[0.0, 1000.0][..], 1), "{kind}");
    }
}
