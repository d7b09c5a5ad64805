//! Predicting raw rows in groups gives the bits that each row gives alone.

use nrbm_core::class_rbm::ClassRbm;
use nrbm_core::encode::{Coding, ColumnSpec, Encoder, Numbers, Value};
use nrbm_core::rbm::Rbm;
use nrbm_core::{Error, Kernel, Pipeline};
use nrbm_tests::pipelines::{COLUMNS, every_kind, table_encoder, with_mixture};
use nrbm_tests::{Random, Stored, predict};

/// Mostly a usual value of the column, and sometimes a knot, an extreme or text.
fn any_value(encoder: &Encoder<'_>, column: usize, random: &mut Random) -> Value<'static> {
    let column = encoder.column(column).unwrap();
    let numbers = [0.0, -0.0, 1e-40, -3e37, 3e37, 1e300, f64::NAN];
    match (random.below(40), column.knots()) {
        (0, _) => Value::Missing,
        (1, _) => Value::Unreadable,
        (2..=4, _) => Value::Number(numbers[random.below(numbers.len())]),
        (5..=8, []) => {
            Value::Text(["I50.9;I50.1;E11.9;I50.1", "cough na cough", "B"][random.below(3)])
        }
        (5..=12, knots @ [_, ..]) => Value::Number(knots[random.below(knots.len())].into()),
        (13, _) => Value::Level(99),
        _ => column.synthetic_value(random.bits() as u32),
    }
}

/// Returns how many of 50 random rows were predicted in a group.
fn check(pipeline: &Pipeline<'_>) -> usize {
    let (encoder, mut random, mut grouped) = (pipeline.encoder(), Random::new(1), 0);
    let (columns, classes) = (encoder.columns(), pipeline.classes());
    let values: Vec<_> =
        (0..50 * columns).map(|at| any_value(encoder, at % columns, &mut random)).collect();
    let mut inputs = vec![0.0; encoder.inputs()];
    for kernel in Kernel::available() {
        let mut rows = Vec::new();
        grouped = 0;
        let compare = |row: usize, probabilities: &mut [f32], found| {
            rows.push(row);
            let flags =
                pipeline.encode(values[row * columns..][..columns].iter().copied(), &mut inputs);
            let is_plain = flags.is_ok() && !inputs.iter().any(|input| input.is_nan());
            let alone = is_plain.then(|| predict(pipeline, Kernel::PORTABLE, &inputs));
            assert_eq!(found, alone.as_ref().map(|alone| (alone.0, flags.unwrap())), "row {row}");
            assert!(alone.is_none_or(|alone| probabilities == alone.1), "row {row}");
            grouped += usize::from(is_plain);
        };
        pipeline.predict_values(kernel, &values, &mut vec![0.0; 50 * classes], compare).unwrap();
        assert!(rows.into_iter().eq(0..50));
    }
    grouped
}

#[test]
fn every_kind_of_column_and_any_number_of_panels() {
    for (classes, hidden) in [(2, 7), (3, 64), (2, 100), (3, 128), (2, 150)] {
        let (_, file) = every_kind(classes, hidden).swap_remove(0);
        let [plain, mixed] = [check(&file.pipeline()), check(&with_mixture(&file).pipeline())];
        assert!(plain > mixed && mixed > 20, "{plain} {mixed}");
    }
}

fn of_ramps(ramps: &[usize]) -> Stored {
    let knots: Vec<f32> = (0..=200).map(|at| at as f32 * 0.3 - 1.0).collect();
    let names: Vec<String> = (0..ramps.len()).map(|at| at.to_string()).collect();
    let specs: Vec<_> = (ramps.iter().zip(&names))
        .map(|(&count, name)| {
            let numbers =
                Numbers { knots: &knots[..=count], range: [-1.0, knots[count]], fill: -1.0 };
            ColumnSpec { name, coding: Coding::Ramps(numbers), ..COLUMNS[0] }
        })
        .collect();
    let (mut words, mut random) = (Vec::new(), Random::new(2));
    let encoder = table_encoder(&specs, &mut words).unwrap();
    let inputs = encoder.inputs();
    let [mut first, mut second] =
        [0; 2].map(|_| vec![0.0; ClassRbm::packed_len(inputs, 9, 2).unwrap()]);
    let weights = random.uniform(inputs * 9, -0.2, 0.2);
    let rbm = Rbm::pack(&weights, &vec![0.0; inputs], &[0.0; 9], &mut first).unwrap();
    let model =
        ClassRbm::pack(&rbm, &random.uniform(18, -1.0, 1.0), &[0.0; 2], 1.0, &mut second).unwrap();
    Stored::of_classifier(encoder, model)
}

#[test]
fn short_and_long_ramps_and_rows_that_fill_a_group_sooner() {
    for ramps in [&[1, 2, 16, 17, 40][..], &[200; 6]] {
        assert!(check(&of_ramps(ramps).pipeline()) > 30);
    }
}

#[test]
fn rows_that_do_not_fit_and_other_classifiers_are_left_to_the_caller() {
    let (lasso, wide) = (every_kind(2, 7).swap_remove(1).1, of_ramps(&[200; 16]));
    for pipeline in [lasso.pipeline(), wide.pipeline()] {
        let (values, mut left) = (vec![Value::Number(99.0); 3 * pipeline.encoder().columns()], 0);
        let count = |_, _: &mut [f32], found: Option<_>| left += usize::from(found.is_none());
        pipeline.predict_values(Kernel::detect(), &values, &mut [0.0; 6], count).unwrap();
        assert_eq!(left, 3);
        let short =
            pipeline.predict_values(Kernel::detect(), &values[1..], &mut [0.0; 6], |_, _, _| ());
        assert!(matches!(short, Err(Error::Size { .. })));
    }
}
