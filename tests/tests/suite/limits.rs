//! The smallest models, the largest numbers, and what the learners refuse.

use nrbm_core::encode::Encoder;
use nrbm_core::{Capacity, Error, Kernel, Pipeline, Representation, Rows, Targets, class_rbm, rbm};
use nrbm_tests::reference::{Machine, softmax};
use nrbm_tests::{
    Stored, assert_close, class_trainer, compute, predict, rbm_trainer, transform, widen,
};

fn machine_of(settings: &rbm::Settings, inputs: usize) -> rbm::Trainer<'static> {
    rbm_trainer(settings, None, &vec![0.5; inputs])
}

fn classifier_of(settings: &class_rbm::Settings, inputs: usize) -> class_rbm::Trainer<'static> {
    class_trainer(settings, None, &vec![0.5; inputs], &[1.0, 1.0])
}

#[test]
fn the_smallest_models_learn_a_single_row() {
    let cases = |row| (0..4).map(move |case| (row, 1 + case % 2, case >= 2));
    for (row, hidden, variant) in [&[1.0][..], &[0.0], &[1.0, 0.0]].into_iter().flat_map(cases) {
        let rows = Rows::dense(row, row.len()).unwrap();
        let mut settings = rbm::Settings::new(hidden);
        (settings.persistent, settings.batch) = (variant, if variant { 10 } else { 1 });
        let mut trainer = machine_of(&settings, row.len());
        (0..500).for_each(|_| trainer.step(&compute(), rows).unwrap());
        let machine = Machine::from(Stored::of_rbm(trainer.model()).rbm());
        assert_close(&machine.down(&machine.up(&widen(row), None)), &widen(row), 0.1, settings);

        let mut settings = class_rbm::Settings::new(hidden);
        settings.generative = f32::from(variant);
        let mut trainer = classifier_of(&settings, row.len());
        let losses =
            [(); 500].map(|()| trainer.step(&compute(), rows, Targets::classes(&[1])).unwrap());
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
        let (found, expected) = if classes == 0 {
            (transform(&pipeline, Kernel::detect(), &row), machine.up(&widen(&row), None))
        } else {
            let (prediction, found) = predict(&pipeline, Kernel::detect(), &row);
            assert!(prediction.log_odds.is_finite());
            (found, softmax(&machine.logits(&widen(&row))))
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
        let mut trainer = machine_of(&settings, 3);
        assert_eq!([(); 2].map(|()| trainer.step(&compute(), rows)), [Err(Error::Diverged); 2]);
        let learned = Some(Representation::Rbm(trainer.model()));
        let pipeline = Pipeline::new(Encoder::unit(3).unwrap(), learned, None).unwrap();
        let mut out = [7; 4096];
        let written = pipeline.write(Kernel::detect(), &mut [0.0; 64], &mut out);
        assert_eq!((written, out), (Err(Error::Diverged), [7; 4096]));
    }
    for mut settings in [class_rbm::Settings::new(4), class_rbm::Settings::paper(4)] {
        (settings.rate, settings.generative) = (1e38, f32::from(settings.centred));
        let (mut trainer, targets) = (classifier_of(&settings, 3), Targets::classes(&[0, 1]));
        let steps = [(); 2].map(|()| trainer.step(&compute(), rows, targets));
        assert_eq!(steps, [Err(Error::Diverged); 2]);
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

    assert!(machine_of(&rbm::Settings::new(2), 3).set_rate(f32::NAN).is_err());
    let mut classifier = classifier_of(&class_rbm::Settings::new(2), 3);
    assert!(classifier.set_class_weights(&[1.0, f32::NAN]).is_err());
    let (huge, wide) = (rbm::Settings::new(65_536), Capacity::new(Capacity::MAX_INPUTS));
    assert_eq!(rbm::Trainer::workspace_size(&huge, wide), Err(Error::TooLarge));
}

#[test]
fn unusable_rows_are_refused_with_their_place() {
    for value in [f32::NAN, f32::INFINITY] {
        let at = |column| Some(Error::Value { row: 1, column });
        assert_eq!(Rows::dense(&[0.0, 2.0, 0.0, value], 2).err(), at(1));
        assert_eq!(Rows::sparse(&[0, 0, 1], &[4], &[value], 5).err(), at(4));
    }
    for (starts, indices) in [([0, 0, 2], [1, 1]), ([0, 0, 2], [2, 1]), ([0, 1, 2], [1, 5])] {
        let refusal = Rows::sparse(&starts, &indices, &[1.0; 2], 5).err();
        assert_eq!(refusal, Some(Error::Indices { row: 1 }));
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
        let (mut rbm, mut classifier) =
            (machine_of(&settings, 3), classifier_of(&class_settings, 3));
        let good = dense(&BATCH, 3);
        let mut step =
            |rows, labels: &[u32]| classifier.step(&compute(), rows, Targets::classes(labels));
        for &rows in refused {
            assert!(rbm.step(&compute(), rows).is_err());
            assert!(step(rows, &vec![0; rows.len()]).is_err() && step(good, &[0]).is_err());
            assert_eq!(step(good, &[0, 2]), Err(Error::Label { row: 1 }));
        }
        rbm.step(&compute(), good).unwrap();
        step(good, &[0, 1]).unwrap();
        let files = [Stored::of_rbm(rbm.model()), Stored::of_class_rbm(classifier.model())];
        files.map(|file| file.bytes().to_vec())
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
