//! Predictions of whole pipelines, and the contributions that explain them.

use nrbm_core::{Classifier, Error, Explanation, Kernel, Pipeline, Representation};
use nrbm_tests::pipelines::every_kind;
use nrbm_tests::reference::{Machine, softmax};
use nrbm_tests::{Random, Stored, assert_close, predict, transform, widen};

fn explain(pipeline: &Pipeline<'_>, inputs: &[f32]) -> (Explanation, Vec<f64>) {
    let mut contributions = vec![f32::NAN; pipeline.encoder().columns()];
    let mut scratch = vec![f32::NAN; pipeline.explain_scratch_len()];
    let explanation =
        pipeline.explain(Kernel::detect(), inputs, &mut scratch, &mut contributions).unwrap();
    (explanation, widen(&contributions))
}

/// The reference's logits. NMF has tests of its own, so its factors come from the product.
fn logits(pipeline: &Pipeline<'_>, inputs: &[f64]) -> Vec<f64> {
    let linear = match pipeline.classifier() {
        Some(Classifier::ClassRbm(model)) => return Machine::from(model).logits(inputs),
        Some(Classifier::Linear(linear)) => linear,
        other => panic!("no reference for {other:?}"),
    };
    let features = match pipeline.representation() {
        None => inputs.to_vec(),
        Some(Representation::Rbm(rbm)) => Machine::from(rbm).up(inputs, None),
        Some(_) => {
            let inputs: Vec<_> = inputs.iter().map(|&input| input as f32).collect();
            widen(&transform(pipeline, Kernel::detect(), &inputs))
        }
    };
    let score = |(weights, intercept): (&[f32], f32)| {
        widen(weights).iter().zip(&features).map(|(w, x)| w * x).sum::<f64>() + f64::from(intercept)
    };
    (0..linear.classes()).map(|class| linear.score(class).map_or(0.0, score)).collect()
}

fn classifiers() -> impl Iterator<Item = (&'static str, Stored)> {
    let files =
        [(2, 3), (3, 70)].into_iter().flat_map(|(classes, hidden)| every_kind(classes, hidden));
    files.filter(|(_, file)| file.pipeline().classes() != 0)
}

#[test]
fn contributions_add_up_to_the_log_odds_less_the_baseline() {
    let mut random = Random::new(1);
    for (kind, file) in classifiers() {
        let pipeline = file.pipeline();
        let (means, width) = (pipeline.input_means(), pipeline.encoder().inputs());
        let origin = if kind == "nmf-lasso" { vec![0.0; width] } else { widen(means) };
        // Rows at, near and far from the average one take different routes to their slopes.
        let mut rows: Vec<Vec<_>> = [0.0, 1e-6, 0.003, 0.03]
            .map(|gap| means.iter().map(|mean| mean + gap).collect())
            .into();
        rows.extend([0.0, 0.2, 0.5, 0.5, 1.0].map(|density| random.sparse(width, density)));
        for row in rows {
            let (explanation, contributions) = explain(&pipeline, &row);
            let odds = |logits: Vec<f64>| logits[explanation.class] - logits[explanation.versus];
            let exact = logits(&pipeline, &widen(&row));
            let (log_odds, baseline) = (odds(exact.clone()), odds(logits(&pipeline, &origin)));
            let total = contributions.iter().sum();
            let found = [explanation.log_odds.into(), explanation.baseline.into(), total];
            assert_close(&found, &[log_odds, baseline, log_odds - baseline], 1e-4, kind);

            let (prediction, probabilities) = predict(&pipeline, Kernel::detect(), &row);
            assert_close(&widen(&probabilities), &softmax(&exact), 1e-5, kind);
            assert_eq!(prediction.log_odds, explanation.log_odds);
        }
    }
}

#[test]
fn contributions_are_integrated_gradients() {
    for (kind, file) in classifiers().filter(|&(kind, _)| kind != "nmf-lasso") {
        let pipeline = file.pipeline();
        let origin = widen(pipeline.input_means());
        let row = Random::new(2).sparse(pipeline.encoder().inputs(), 0.5);
        let (explanation, found) = explain(&pipeline, &row);
        let integral = |column: usize| {
            let moving = pipeline.encoder().column(column).unwrap().inputs();
            // The log-odds part of the way along the path, with this column `lead` further on.
            let odds = |part: f64, lead: f64| {
                let along = |i: usize| part + lead * f64::from(moving.contains(&i));
                let at = |i: usize| origin[i] + (f64::from(row[i]) - origin[i]) * along(i);
                let logits = logits(&pipeline, &(0..row.len()).map(at).collect::<Vec<_>>());
                logits[explanation.class] - logits[explanation.versus]
            };
            let simpson = (0..=10).zip([1.0, 4.0, 2.0, 4.0, 2.0, 4.0, 2.0, 4.0, 2.0, 4.0, 1.0]);
            let slope = |part| (odds(part, 1e-5) - odds(part, -1e-5)) / 2e-5;
            simpson.map(|(node, weight)| weight / 30.0 * slope(f64::from(node) / 10.0)).sum()
        };
        assert_close(&found, &(0..found.len()).map(integral).collect::<Vec<_>>(), 1e-4, kind);
    }
}

#[test]
fn the_positive_class_is_predicted_from_the_threshold_up() {
    let (_, file) = every_kind(2, 3).remove(0);
    let saved = file.pipeline();
    let row = vec![1.0; saved.encoder().inputs()];
    let predict = |positive, threshold| {
        let mut decision = saved.decision().unwrap();
        (decision.positive, decision.threshold) = (positive, threshold);
        let classifier = saved.classifier().map(|classifier| (classifier, decision));
        let pipeline = Pipeline::new(*saved.encoder(), None, classifier).unwrap();
        assert_eq!(explain(&pipeline, &row).0.class, positive);
        predict(&pipeline, Kernel::detect(), &row)
    };
    let (first, probabilities) = predict(1, 0.5);
    assert_eq!(
        (predict(0, 0.5).0.log_odds, predict(0, 0.5).1),
        (-first.log_odds, probabilities.clone())
    );
    for positive in [0, 1] {
        assert_eq!(predict(positive, probabilities[positive]).0.class, positive);
        assert_eq!(predict(positive, probabilities[positive].next_up()).0.class, 1 - positive);
    }
}

#[test]
fn a_refused_row_leaves_the_outputs_untouched() {
    for (kind, file) in classifiers() {
        let (pipeline, kernel) = (file.pipeline(), Kernel::detect());
        let (mut row, mut scratch) =
            (vec![0.0; pipeline.encoder().inputs()], vec![0.0; pipeline.explain_scratch_len()]);
        let (mut probabilities, mut contributions) = (vec![7.0; pipeline.classes()], [7.0; 6]);
        for value in [f32::NAN, 1.5, -0.1] {
            row[4] = value;
            let predicted = pipeline.predict(kernel, &row, &mut scratch, &mut probabilities).err();
            let explained = pipeline.explain(kernel, &row, &mut scratch, &mut contributions).err();
            let refused = Some(Error::Value { row: 0, column: 4 });
            assert_eq!([predicted, explained], [refused; 2], "{kind}");
        }
        assert!(probabilities.iter().chain(&contributions).all(|&value| value == 7.0));
    }
}
