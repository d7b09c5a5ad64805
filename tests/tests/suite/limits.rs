//! The smallest models, the largest numbers, and what the learners refuse.

use nrbm_core::encode::Encoder;
use nrbm_core::{
    Capacity, Compute, Error, Kernel, Pipeline, Representation, Rows, Targets, class_rbm, rbm,
};
use nrbm_tests::reference::Machine;
use nrbm_tests::{Stored, assert_close, widen};

fn compute() -> Compute<'static> {
    Compute::new(Kernel::detect())
}

fn with_rbm<T>(
    settings: &rbm::Settings,
    inputs: usize,
    job: impl FnOnce(&mut rbm::Trainer<'_>) -> T,
) -> T {
    let capacity = Capacity::new(inputs);
    let mut workspace = vec![0; rbm::Trainer::workspace_size(settings, capacity).unwrap()];
    job(&mut rbm::Trainer::new(settings, capacity, &vec![0.5; inputs], &mut workspace).unwrap())
}

fn with_classifier<T>(
    settings: &class_rbm::Settings,
    inputs: usize,
    job: impl FnOnce(&mut class_rbm::Trainer<'_>) -> T,
) -> T {
    let capacity = Capacity::new(inputs);
    let mut workspace = vec![0; class_rbm::Trainer::workspace_size(settings, capacity, 2).unwrap()];
    job(&mut class_rbm::Trainer::new(
        settings,
        capacity,
        &vec![0.5; inputs],
        &[1.0, 1.0],
        &mut workspace,
    )
    .unwrap())
}

#[test]
fn the_smallest_models_learn_a_single_row() {
    for (row, hidden, variant) in [&[1.0][..], &[0.0], &[1.0, 0.0]]
        .into_iter()
        .flat_map(|row| (0..4).map(move |case| (row, 1 + case % 2, case >= 2)))
    {
        let rows = Rows::dense(row, row.len()).unwrap();
        let mut settings = rbm::Settings::new(hidden);
        (settings.persistent, settings.batch) = (variant, if variant { 10 } else { 1 });
        let machine = with_rbm(&settings, row.len(), |trainer| {
            (0..500).for_each(|_| trainer.step(&compute(), rows).unwrap());
            Machine::from(Stored::of_rbm(trainer.model()).rbm())
        });
        assert_close(&machine.down(&machine.up(&widen(row), None)), &widen(row), 0.1, settings);

        let mut settings = class_rbm::Settings::new(hidden);
        settings.generative = f32::from(variant);
        let losses: Vec<_> = with_classifier(&settings, row.len(), |trainer| {
            (0..500)
                .map(|_| trainer.step(&compute(), rows, Targets::classes(&[1])).unwrap())
                .collect()
        });
        assert!(losses.iter().all(|loss| loss.is_finite()) && losses[499] < 0.1, "{settings:?}");
    }
}

#[test]
fn weights_of_a_thousand_give_the_right_probabilities() {
    for classes in [0, 2, 3] {
        let mut machine = Machine::random(20, 70, classes, 1.0, 1);
        machine.values.iter_mut().for_each(|value| *value = 1000f64.copysign(*value));
        let file = Stored::of_machine(&machine);
        let (pipeline, row) = (file.pipeline(), [1.0; 20]);
        let (mut scratch, mut found) =
            (vec![0.0; pipeline.scratch_len()], vec![0.0; if classes == 0 { 70 } else { classes }]);
        let expected = if classes == 0 {
            pipeline.transform(Kernel::detect(), &row, &mut scratch, &mut found).unwrap();
            machine.up(&widen(&row), None)
        } else {
            assert!(
                pipeline
                    .predict(Kernel::detect(), &row, &mut scratch, &mut found)
                    .unwrap()
                    .log_odds
                    .is_finite()
            );
            nrbm_tests::reference::softmax(&machine.logits(&widen(&row)))
        };
        assert_close(&widen(&found), &expected, 1e-6, classes);
    }
}

const BATCH: [f32; 6] = [1.0, 0.0, 1.0, 0.0, 1.0, 1.0];

#[test]
fn a_rate_of_1e38_diverges_and_leaves_nothing_to_write() {
    let rows = Rows::dense(&BATCH, 3).unwrap();
    for mut settings in [rbm::Settings::new(4), rbm::Settings::paper(4)] {
        (settings.rate, settings.project) = (1e38, settings.centred);
        with_rbm(&settings, 3, |trainer| {
            assert_eq!(trainer.step(&compute(), rows), Err(Error::Diverged));
            assert_eq!(trainer.step(&compute(), rows), Err(Error::Diverged));
            let pipeline = Pipeline::new(
                Encoder::unit(3).unwrap(),
                Some(Representation::Rbm(trainer.model())),
                None,
            )
            .unwrap();
            let mut out = [7; 4096];
            assert_eq!(
                pipeline.write(Kernel::detect(), &mut [0.0; 64], &mut out),
                Err(Error::Diverged)
            );
            assert_eq!(out, [7; 4096]);
        });
    }
    for mut settings in [class_rbm::Settings::new(4), class_rbm::Settings::paper(4)] {
        (settings.rate, settings.generative) = (1e38, f32::from(settings.centred));
        with_classifier(&settings, 3, |trainer| {
            assert_eq!(
                trainer.step(&compute(), rows, Targets::classes(&[0, 1])),
                Err(Error::Diverged)
            );
            assert_eq!(
                trainer.step(&compute(), rows, Targets::classes(&[0, 1])),
                Err(Error::Diverged)
            );
        });
    }
}

#[test]
fn unusable_settings_are_refused_by_name() {
    macro_rules! refused {
        ($settings:expr, $size:expr, $values:expr, $($field:ident)+) => {$(
            for value in $values {
                let mut settings = $settings;
                settings.$field = value;
                let outcome = $size(&settings);
                assert!(matches!(outcome, Err(Error::Setting { name: stringify!($field), .. })), "{settings:?}: {outcome:?}");
            }
        )+};
    }
    let numbers = [f32::NAN, f32::INFINITY, f32::NEG_INFINITY, -1000.0];
    let size = |settings: &_| rbm::Trainer::workspace_size(settings, Capacity::new(3));
    refused!(rbm::Settings::new(2), size, numbers, rate alpha momentum decay hidden_bias);
    refused!(rbm::Settings::new(2), size, [0, usize::MAX], hidden batch gibbs_steps);
    let size = |settings: &_| class_rbm::Trainer::workspace_size(settings, Capacity::new(3), 2);
    refused!(class_rbm::Settings::new(2), size, numbers,
        rate momentum discriminative generative sparsity sparsity_target alpha decay l1 initial_weight initial_class_weight);
    refused!(class_rbm::Settings::new(2), size, [0, usize::MAX], hidden batch);

    assert!(with_rbm(&rbm::Settings::new(2), 3, |trainer| trainer.set_rate(f32::NAN)).is_err());
    assert!(
        with_classifier(&class_rbm::Settings::new(2), 3, |trainer| trainer
            .set_class_weights(&[1.0, f32::NAN]))
        .is_err()
    );
    let huge = rbm::Trainer::workspace_size(
        &rbm::Settings::new(65_536),
        Capacity::new(Capacity::MAX_INPUTS),
    );
    assert_eq!(huge, Err(Error::TooLarge));
}

#[test]
fn unusable_rows_are_refused_with_their_place() {
    for value in [f32::NAN, f32::INFINITY] {
        assert_eq!(
            Rows::dense(&[0.0, 2.0, 0.0, value], 2).err(),
            Some(Error::Value { row: 1, column: 1 })
        );
        assert_eq!(
            Rows::sparse(&[0, 0, 1], &[4], &[value], 5).err(),
            Some(Error::Value { row: 1, column: 4 })
        );
    }
    for (starts, indices) in [([0, 0, 2], [1, 1]), ([0, 0, 2], [2, 1]), ([0, 1, 2], [1, 5])] {
        assert_eq!(
            Rows::sparse(&starts, &indices, &[1.0; 2], 5).err(),
            Some(Error::Indices { row: 1 })
        );
    }
    assert!(Rows::sparse(&[0, 3, 2], &[0, 1], &[1.0; 2], 5).is_err());
    assert!(Rows::dense(&BATCH, 4).is_err() && Rows::dense(&BATCH, 0).is_err());
    assert!(Rows::dense(&BATCH, 3).unwrap().select(&[2]).is_err());
}

#[test]
fn a_refused_batch_changes_nothing() {
    let dense = |values, width| Rows::dense(values, width).unwrap();
    let refused = [
        dense(&[], 3),
        dense(&[0.0; 9], 3),
        dense(&[0.0; 4], 2),
        dense(&[0.0, 0.0, 0.0, 0.0, 1.5, 0.0], 3),
    ];
    let (mut settings, mut class_settings) = (rbm::Settings::new(2), class_rbm::Settings::new(2));
    (settings.batch, class_settings.batch) = (2, 2);
    let [clean, troubled] = [&[][..], &refused].map(|refused| {
        let rbm = with_rbm(&settings, 3, |trainer| {
            assert!(refused.iter().all(|&rows| trainer.step(&compute(), rows).is_err()));
            trainer.step(&compute(), dense(&BATCH, 3)).unwrap();
            Stored::of_rbm(trainer.model())
        });
        let classifier = with_classifier(&class_settings, 3, |trainer| {
            for &rows in refused {
                assert!(
                    trainer.step(&compute(), rows, Targets::classes(&vec![0; rows.len()])).is_err()
                );
                assert_eq!(
                    trainer.step(&compute(), dense(&BATCH, 3), Targets::classes(&[0, 2])),
                    Err(Error::Label { row: 1 })
                );
                assert!(
                    trainer.step(&compute(), dense(&BATCH, 3), Targets::classes(&[0])).is_err()
                );
            }
            trainer.step(&compute(), dense(&BATCH, 3), Targets::classes(&[0, 1])).unwrap();
            Stored::of_class_rbm(trainer.model())
        });
        [rbm.bytes(), classifier.bytes()].concat()
    });
    assert!(clean == troubled);
}

#[test]
fn a_short_workspace_is_refused_with_the_size_needed() {
    let (settings, capacity) = (rbm::Settings::new(2), Capacity::new(3));
    let needed = rbm::Trainer::workspace_size(&settings, capacity).unwrap();
    for length in [0, 1, needed / 2, needed - 1] {
        let outcome = rbm::Trainer::new(&settings, capacity, &[0.5; 3], &mut vec![0; length]).err();
        assert_eq!(outcome, Some(Error::BufferTooSmall { needed }));
    }
}
