//! Averaging over blanks, against the formula in `f64`, for every kind of classifier.

use nrbm_core::encode::Value;
use nrbm_core::mixture::{ColumnRule, Lanes, Mixture, Spec};
use nrbm_core::{Error, Kernel, Pipeline, Rows};
use nrbm_tests::pipelines::{COLUMNS, ROW, every_kind, table_encoder, with_mixture};
use nrbm_tests::{Random, Stored, assert_close, predict, widen};

/// Each classifier, without a mixture and with one.
fn classifiers() -> impl Iterator<Item = (&'static str, Stored, Stored)> {
    let all = [2, 3].into_iter().flat_map(|classes| every_kind(classes, 20));
    all.filter(|(_, file)| file.pipeline().classes() > 0).map(|(name, file)| {
        let mixed = with_mixture(&file);
        (name, file, mixed)
    })
}

/// The usual row, with a blank wherever `pattern` has a bit.
fn encoded(pipeline: &Pipeline<'_>, pattern: usize) -> Vec<f32> {
    let value = |at: usize| if pattern >> at & 1 == 1 { Value::Missing } else { ROW[at] };
    let mut inputs = vec![0.0; pipeline.encoder().inputs()];
    pipeline.encode((0..ROW.len()).map(value), &mut inputs).unwrap();
    inputs
}

/// Each input's column weight, and its mean in one lane.
fn lane(pipeline: &Pipeline<'_>, lane: usize) -> Vec<(f64, f64)> {
    let mixture = pipeline.mixture().unwrap();
    let column = |at: usize| {
        let weight = f64::from(mixture.rule(at).unwrap().weight);
        let mean = move |row: &Lanes| 1.0 / (1.0 + (-f64::from(row[lane]) / weight).exp());
        let rows = &mixture.table()[pipeline.encoder().column(at).unwrap().inputs()];
        rows.iter().map(move |row| (weight, mean(row)))
    };
    (0..COLUMNS.len()).flat_map(column).collect()
}

#[test]
fn the_risk_is_the_mean_over_components_on_every_kernel() {
    let mut unfamiliar = [0; 2];
    for (name, plain, mixed) in classifiers() {
        let (plain, mixed) = (plain.pipeline(), mixed.pipeline());
        for pattern in 0..1 << ROW.len() {
            let inputs = encoded(&mixed, pattern);
            let likelihood = |at: usize| {
                let known =
                    lane(&mixed, at).into_iter().zip(widen(&inputs)).filter(|x| !x.1.is_nan());
                let term = |((weight, mean), x): ((f64, f64), f64)| {
                    (mean.powf(x) * (1.0 - mean).powf(1.0 - x)).powf(weight)
                };
                [0.4, 0.4, 0.2, 1.0][at] * known.map(term).product::<f64>()
            };
            let (joint, mut expected) = ([0, 1, 2].map(likelihood), vec![0.0; mixed.classes()]);
            for (at, share) in joint.iter().map(|own| own / joint.iter().sum::<f64>()).enumerate() {
                let fill = |(&x, (_, mean)): (&f32, _)| if x.is_nan() { mean as f32 } else { x };
                let filled: Vec<f32> =
                    inputs.iter().zip::<Vec<(f64, f64)>>(lane(&mixed, at)).map(fill).collect();
                let own = widen(&predict(&plain, Kernel::PORTABLE, &filled).1);
                expected.iter_mut().zip(own).for_each(|(sum, own)| *sum += share * own);
            }
            let (prediction, found) = predict(&mixed, Kernel::PORTABLE, &inputs);
            assert_close(&widen(&found), &expected, 1e-4, (name, pattern));
            let familiarity = (joint.into_iter().fold(0.0, f64::max) / likelihood(3)).ln();
            assert_eq!(prediction.unfamiliar, familiarity < -0.5, "{name} {pattern}");
            unfamiliar[usize::from(prediction.unfamiliar)] += 1;
            for kernel in Kernel::available() {
                assert_eq!(predict(&mixed, kernel, &inputs), (prediction, found.clone()));
            }
        }
    }
    assert!(unfamiliar.iter().all(|&rows| rows > 0), "{unfamiliar:?}");
}

#[test]
fn a_learned_blank_keeps_its_answer_unless_the_whole_row_is_blank() {
    for (name, plain, mixed) in classifiers() {
        let [before, after] = [plain.pipeline(), mixed.pipeline()]
            .map(|pipeline| predict(&pipeline, Kernel::detect(), &encoded(&pipeline, 0b100)).1);
        assert_eq!(before, after, "{name}");
        assert!(encoded(&mixed.pipeline(), 0b11_1111).iter().all(|input| input.is_nan()));
        assert!(encoded(&plain.pipeline(), 0b11_1111).iter().all(|input| !input.is_nan()));
    }
}

#[test]
fn explanations_add_up_and_ranges_hold_the_risk() {
    for (name, _, mixed) in classifiers() {
        let (pipeline, kernel) = (mixed.pipeline(), Kernel::detect());
        let (mut scratch, mut parts) = (vec![f32::NAN; pipeline.explain_scratch_len()], [0.0; 6]);
        for pattern in 0..1 << ROW.len() {
            let inputs = encoded(&pipeline, pattern);
            let (prediction, found) = predict(&pipeline, kernel, &inputs);
            let why = pipeline.explain(kernel, &inputs, &mut scratch, &mut parts).unwrap();
            assert!(why.log_odds == prediction.log_odds && why.unfamiliar == prediction.unfamiliar);
            let total = why.baseline + parts.iter().sum::<f32>();
            assert!((total - why.log_odds).abs() < 2e-3, "{name} {pattern}: {total} {why:?}");

            let range = pipeline.range(kernel, &inputs, &mut scratch).unwrap();
            assert_eq!(range.risk, found[range.class]);
            assert!([range.low, range.risk, range.high].is_sorted());
            // The usual row's ward is blank too.
            assert!(range.next_test.is_none_or(|at| (pattern | 0b100) >> at & 1 == 1));
            assert_eq!(Ok(range), pipeline.range(Kernel::PORTABLE, &inputs, &mut scratch));
        }
    }
}

#[test]
fn bad_inputs_and_short_scratch_leave_the_probabilities_untouched() {
    let (_, plain, mixed) = classifiers().next().unwrap();
    let (plain, mixed, kernel) = (plain.pipeline(), mixed.pipeline(), Kernel::detect());
    let (mut inputs, mut scratch, mut found) = (encoded(&mixed, 1), [0.0; 200], [7.0; 2]);
    let needed = mixed.scratch_len();
    let short = mixed.predict(kernel, &inputs, &mut scratch[..needed - 1], &mut found);
    assert_eq!(short, Err(Error::BufferTooSmall { needed }));
    let mut refused = |pipeline: &Pipeline<'_>, inputs: &[f32]| {
        pipeline.predict(kernel, inputs, &mut scratch, &mut found).unwrap_err()
    };
    assert_eq!(refused(&plain, &inputs), Error::Value { row: 0, column: 0 });
    inputs[5] = 1.5;
    assert_eq!(refused(&mixed, &inputs), Error::Value { row: 0, column: 5 });
    assert_eq!(found, [7.0; 2]);
}

#[test]
fn a_components_mean_is_that_of_its_rows_and_two_average_ones() {
    let (mut words, mut random) = (Vec::new(), Random::new(3));
    let encoder = table_encoder(&COLUMNS, &mut words).unwrap();
    let (width, own) = (encoder.inputs(), random.uniform(40, 0.0, 1.0));
    let data = random.uniform(40 * width, 0.0, 1.0);
    let shares: Vec<Lanes> =
        own.iter().map(|&own| std::array::from_fn(|at| [own, 1.0 - own, 0.0][at.min(2)])).collect();
    let rules = [ColumnRule { weight: 1.0, is_averaged: true }; COLUMNS.len()];
    let (rows, mut storage) = (Rows::dense(&data, width).unwrap(), vec![0; 1000]);
    let spec = Spec::new(2, &rules);
    let mixture = Mixture::fit(Kernel::detect(), &encoder, &spec, &rows, &shares, &mut storage);
    for (input, lanes) in mixture.unwrap().table().iter().enumerate() {
        let values = || data.iter().skip(input).step_by(width).map(|&value| f64::from(value));
        let overall = values().sum::<f64>() / 40.0;
        let sum: f64 = values().zip(widen(&own)).map(|(value, own)| value * own).sum();
        let mean = (sum + 2.0 * overall) / (widen(&own).iter().sum::<f64>() + 2.0);
        let expected = [mean, overall].map(|mean| (mean / (1.0 - mean)).ln());
        assert_close(&widen(&[lanes[0], lanes[2]]), &expected, 1e-5, input);
    }
}
