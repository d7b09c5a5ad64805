//! The vectorised generator against the scalar one, and the samples drawn from it.

use rand_xoshiro::Xoshiro128Plus;
use rand_xoshiro::rand_core::{Rng, SeedableRng};

use super::*;
use crate::kernel::GROUP;
use crate::rng::Lanes;

fn scalar_generators(lanes: &Lanes) -> [Xoshiro128Plus; GROUP] {
    core::array::from_fn(|lane| {
        let seed = lanes.0.map(|words| words[lane].to_le_bytes());
        Xoshiro128Plus::from_seed(seed.as_flattened().try_into().unwrap())
    })
}

#[test]
fn draws_are_those_of_sixteen_scalar_generators() {
    let mut random = Random::new(1);
    for width in WIDTHS {
        for (units, rows) in
            [(1, 1), (width - 15, 3), (width - 1, 0), (width - 1, 65), (width, 100)]
        {
            let (inputs, lanes) =
                (random.signed(rows * width, 3.0), Key::new(random.word().into()).lanes());
            let mut probabilities = inputs.clone();
            Kernel::PORTABLE.sigmoid(&mut probabilities);
            let (mut generators, mut expected) = (scalar_generators(&lanes), vec![0; rows]);
            for (at, &probability) in probabilities.iter().enumerate() {
                let uniform = f64::from(generators[at % GROUP].next_u32() >> 8) / 16_777_216.0;
                if at % width < units && uniform < f64::from(probability) {
                    expected[at / width] |= 1 << (at % width);
                }
            }
            for kernel in Kernel::available() {
                let (mut tile, mut samples) = (inputs.clone(), vec![u64::MAX; rows]);
                kernel.sigmoid_and_draw(&mut tile, width, units, &lanes, &mut samples);
                assert_eq!(samples, expected, "{} {units} of {width}", kernel.name());
                assert_eq!(tile, probabilities);
            }
        }
    }
}

#[test]
fn draws_have_the_right_frequencies_and_are_independent() {
    let mut inputs: Vec<_> = (0..64).map(|unit| (unit as f32 - 32.0) / 8.0).collect();
    (inputs[0], inputs[63]) = (-1000.0, 1000.0);
    // Many short streams at neighbouring positions, as training uses them.
    let mut samples = vec![0; 8000];
    for (position, samples) in samples.chunks_mut(4).enumerate() {
        let lanes = Key::new(7).at(position as u64).lanes();
        Kernel::detect().sigmoid_and_draw(&mut inputs.repeat(4), 64, 64, &lanes, samples);
    }
    let expect = |hits: usize, trials: usize, probability: f64| {
        let spread = (trials as f64 * probability * (1.0 - probability)).sqrt();
        let excess = hits as f64 - trials as f64 * probability;
        assert!(excess.abs() <= 4.5 * spread + 1.0, "{hits} of {trials} at {probability}");
    };
    let probability = |unit: usize| sigmoid(inputs[unit].into());
    for unit in 0..64 {
        let is_set = |sample: u64, unit: usize| sample >> unit & 1 == 1;
        let hits = samples.iter().filter(|&&sample| is_set(sample, unit)).count();
        expect(hits, samples.len(), probability(unit));
        // The next lane, the same lane's next draw, the next row, and the next stream.
        for (other, lag) in [((unit + 1) % 64, 0), ((unit + GROUP) % 64, 0), (unit, 1), (unit, 4)] {
            let both =
                samples.chunks(8).filter(|rows| is_set(rows[0], unit) && is_set(rows[lag], other));
            expect(both.count(), samples.len() / 8, probability(unit) * probability(other));
        }
    }
}
