//! Whole training runs must give the same bits on every target. A hash that changes means that
//! saved checkpoints no longer resume to the same model.

use super::*;
use crate::encode::{Encoder, Names};
use crate::{Capacity, Classifier, Compute, Decision, Pipeline, Rows, Targets, class_rbm, rbm};

const INPUTS: usize = 70;
const HIDDEN: usize = 67;
const ROWS: usize = 20;

/// FNV-1a, a word at a time.
fn hash(values: &[f32]) -> u64 {
    bits(values).into_iter().fold(0xcbf2_9ce4_8422_2325, |hash, word| {
        (hash ^ u64::from(word)).wrapping_mul(0x100_0000_01b3)
    })
}

/// A sparse batch, then a dense one.
fn data() -> Vec<f32> {
    let mut random = Random::new(1);
    [random.sparse(ROWS * INPUTS, 0.2), random.sparse(ROWS * INPUTS, 0.9)].concat()
}

fn batch(data: &[f32], step: usize) -> Rows<'_> {
    Rows::dense(data, INPUTS).unwrap().slice(step % 2 * ROWS..(step % 2 + 1) * ROWS)
}

#[test]
fn an_rbm_trains_to_the_same_bits_everywhere() {
    assert_eq!(hash_of_rbms(rbm::Arithmetic::F32), "1d0b1a8242df3f03");
}

#[test]
fn an_rbm_trains_in_words_to_the_same_bits_everywhere() {
    assert_eq!(hash_of_rbms(rbm::Arithmetic::Int16), "fd5c0375d66bbd70");
}

fn hash_of_rbms(arithmetic: rbm::Arithmetic) -> String {
    let (data, capacity) = (data(), Capacity::new(INPUTS));
    let plain = rbm::Settings { batch: ROWS, arithmetic, ..rbm::Settings::new(HIDDEN) };
    let chained = rbm::Settings { persistent: true, gibbs_steps: 2, ..plain };
    let other = rbm::Settings { sample_visible: false, momentum: 0.5, ..chained };
    let results = on_every_kernel(|kernel| {
        let run = |settings: &rbm::Settings| {
            let mut workspace = vec![0; rbm::Trainer::workspace_size(settings, capacity).unwrap()];
            let mut trainer =
                rbm::Trainer::new(settings, capacity, &[0.3; INPUTS], &mut workspace).unwrap();
            for step in 0..6 {
                trainer.step(&Compute::new(kernel), batch(&data, step)).unwrap();
            }
            let mut hidden = [0.0; HIDDEN];
            trainer.model().transform_row(kernel, &data[..INPUTS], &mut hidden).unwrap();
            [trainer.model().parameters, &hidden].concat()
        };
        [run(&plain), run(&other)].concat()
    });
    format!("{:016x}", hash(&results))
}

#[test]
fn a_classifier_trains_and_predicts_to_the_same_bits_everywhere() {
    let (data, capacity) = (data(), Capacity::new(INPUTS));
    let labels: Vec<_> = (0..2 * ROWS as u32).map(|row| row % 3).collect();
    let settings = class_rbm::Settings {
        batch: ROWS,
        rate: 0.01,
        optimiser: class_rbm::Optimiser::Adam,
        sum_gradient: false,
        generative: 0.1,
        sparsity: 0.1,
        decay: 0.01,
        centred: true,
        ..class_rbm::Settings::paper(HIDDEN)
    };
    let results = on_every_kernel(|kernel| {
        let mut workspace =
            vec![0; class_rbm::Trainer::workspace_size(&settings, capacity, 3).unwrap()];
        let (means, shares) = ([0.3; INPUTS], [1.0, 2.0, 3.0]);
        let mut trainer =
            class_rbm::Trainer::new(&settings, capacity, &means, &shares, &mut workspace).unwrap();
        let (compute, targets) = (Compute::new(kernel), Targets::classes(&labels));
        let step = |step| trainer.step(&compute, batch(&data, step), targets).unwrap();
        let losses: Vec<_> = (0..6).map(step).collect();
        let mut storage = [0; 8];
        let decision =
            Decision::new(Names::pack(["a", "b", "c"].into_iter(), &mut storage).unwrap());
        let classifier = Some((Classifier::ClassRbm(trainer.model()), decision));
        let pipeline = Pipeline::new(Encoder::unit(INPUTS).unwrap(), None, classifier).unwrap();
        let (mut scratch, mut probabilities) = (vec![0.0; pipeline.scratch_len()], [0.0; 3]);
        pipeline.predict(kernel, &data[..INPUTS], &mut scratch, &mut probabilities).unwrap();
        [trainer.model().parameters, &losses, &probabilities].concat()
    });
    assert_eq!(format!("{:016x}", hash(&results)), "ec3cad4de5425514");
}
