//! The pass that updates the weights, with each optimiser and penalty.

use super::*;
use crate::kernel::{Centring, Method, Rule, Update};

const METHODS: [Method; 4] =
    [Method::Plain, Method::Momentum(0.5), Method::Nesterov(0.5), Method::Adam(0.9, 0.99)];

fn rules() -> impl Iterator<Item = Rule> {
    METHODS.into_iter().flat_map(|method| {
        let penalties = [(0.0, 0.0, 0.0), (0.7, 0.2, 0.0), (0.7, 0.2, 0.3)];
        let free =
            penalties.map(|(barrier, decay, l1)| Rule::new(method, 0.1, barrier, decay, l1, false));
        free.into_iter().chain([Rule::new(method, 0.1, 0.0, 0.2, 0.0, true)])
    })
}

/// Values, first moments and second moments.
fn random_state(random: &mut Random, count: usize) -> [Vec<f32>; 3] {
    let mut values = random.signed(count, 1.0);
    // Some lie where the L1 penalty is rounded off.
    values.iter_mut().step_by(5).for_each(|value| *value *= 2e-3);
    [values, random.signed(count, 1.0), random.sparse(count, 1.0)]
}

fn exact_step(rule: &Rule, state: &[Vec<f32>; 3], gradient: &[f64]) -> [Vec<f64>; 3] {
    let [mut values, mut first, mut second] = state.each_ref().map(|part| widen(part));
    let [rate, barrier, decay, l1] = [rule.rate, rule.barrier, rule.decay, rule.l1].map(f64::from);
    for (at, value) in values.iter_mut().enumerate() {
        let ascent = gradient[at]
            - barrier * value.min(0.0)
            - decay * *value
            - l1 * (*value / 1e-3).clamp(-1.0, 1.0);
        *value += rate
            * match rule.method {
                Method::Plain => ascent,
                Method::Momentum(keep) => {
                    first[at] = f64::from(keep) * first[at] + ascent;
                    first[at]
                }
                Method::Nesterov(keep) => {
                    first[at] = f64::from(keep) * first[at] + ascent;
                    f64::from(keep) * first[at] + ascent
                }
                Method::Adam(keep_mean, keep_square) => {
                    first[at] += (1.0 - f64::from(keep_mean)) * (ascent - first[at]);
                    second[at] += (1.0 - f64::from(keep_square)) * (ascent * ascent - second[at]);
                    first[at] / second[at].sqrt()
                }
            };
        if rule.project {
            *value = value.max(0.0);
        }
    }
    [values, first, second]
}

fn magnitude(values: &[f64]) -> Vec<f64> {
    vec![values.iter().map(|value| value.abs()).sum()]
}

fn update<'a>([values, first, second]: &'a mut [Vec<f32>; 3], gradient: &'a [f32]) -> Update<'a> {
    Update { values, gradient, moments: [first, second] }
}

/// Steps one uncentred row of weights, and returns its magnitude.
fn update_one_row(kernel: Kernel, rule: &Rule, update: Update<'_>) -> f32 {
    let zeros = &[0.0; 16];
    let centring = Centring {
        input_means: &[0.0],
        gradient_sums: zeros,
        hidden_means: zeros,
        visible_shift: &mut [0.0],
        hidden_shift: &mut [0.0; 16],
    };
    kernel.update_weights(rule, update, centring)
}

#[test]
fn a_row_is_stepped_by_every_rule() {
    let mut random = Random::new(1);
    for rule in rules() {
        for length in [0, 16, 64, 80] {
            let (state, gradient) = (random_state(&mut random, length), random.signed(length, 1.0));
            let expected = exact_step(&rule, &state, &widen(&gradient));
            let found = on_every_kernel(|kernel| {
                let mut state = state.clone();
                let magnitude = kernel.update_row(&rule, update(&mut state, &gradient));
                [state.concat(), vec![magnitude]].concat()
            });
            assert_close(&found, &[expected.concat(), magnitude(&expected[0])].concat(), 2e-6);
        }
    }
}

#[test]
fn weights_are_centred_and_stepped_by_every_rule() {
    let mut random = Random::new(2);
    for rule in rules() {
        for (width, rows) in
            WIDTHS.into_iter().flat_map(|width| [0, 1, 2, 3, 9, 64].map(|rows| (width, rows)))
        {
            let state = random_state(&mut random, rows * width);
            let [gradient, input_means, sums, hidden_means, before] =
                [rows * width, rows, width, width, width].map(|count| random.signed(count, 1.0));
            let mut centred = widen(&gradient);
            for (at, gradient) in centred.iter_mut().enumerate() {
                *gradient -= f64::from(input_means[at / width]) * f64::from(sums[at % width]);
            }
            let expected = exact_step(&rule, &state, &centred);
            let (mut visible_shift, mut hidden_shift) = (vec![0.0; rows], widen(&before));
            for (at, (new, &old)) in expected[0].iter().zip(&state[0]).enumerate() {
                visible_shift[at / width] +=
                    (new - f64::from(old)) * f64::from(hidden_means[at % width]);
                hidden_shift[at % width] +=
                    (new - f64::from(old)) * f64::from(input_means[at / width]);
            }
            let found = on_every_kernel(|kernel| {
                let (mut state, mut visible, mut hidden) =
                    (state.clone(), vec![f32::NAN; rows], before.clone());
                let centring = Centring {
                    input_means: &input_means,
                    gradient_sums: &sums,
                    hidden_means: &hidden_means,
                    visible_shift: &mut visible,
                    hidden_shift: &mut hidden,
                };
                let magnitude =
                    kernel.update_weights(&rule, update(&mut state, &gradient), centring);
                [state.concat(), visible, hidden, vec![magnitude]].concat()
            });
            let expected =
                [expected.concat(), visible_shift, hidden_shift, magnitude(&expected[0])];
            assert_close(&found, &expected.concat(), 5e-6);
        }
    }
}

#[test]
fn idle_weights_reach_zero_without_becoming_subnormal() {
    for kernel in Kernel::available() {
        for method in METHODS {
            for step in [Kernel::update_row, update_one_row] {
                // Adam never settles under a penalty, but its moments die away without one.
                let is_adam = matches!(method, Method::Adam(..));
                let rule = Rule::new(method, 0.5, 0.0, if is_adam { 0.0 } else { 1.0 }, 0.0, false);
                let moment = if matches!(method, Method::Plain) { 0.0 } else { 1e-3 };
                let mut state = [vec![-0.01; 16], vec![moment; 16], vec![1e-30; 16]];
                for _ in 0..1000 {
                    step(kernel, &rule, update(&mut state, &[0.0; 16]));
                    assert!(!state.concat().into_iter().any(f32::is_subnormal), "{method:?}");
                }
                assert!(is_adam || state[0] == [0.0; 16], "{method:?}: {:?}", state[0]);
                assert_eq!(state[1], [0.0; 16], "{method:?}");
            }
        }
    }
}

#[test]
fn a_strong_barrier_stops_at_zero() {
    let rule = Rule::new(Method::Plain, 0.5, 100.0, 0.0, 0.0, false);
    for kernel in Kernel::available() {
        let mut state = [[-0.3, 0.3].repeat(8), vec![], vec![]];
        update_one_row(kernel, &rule, update(&mut state, &[0.0; 16]));
        assert_eq!(state[0], [0.0, 0.3].repeat(8));
    }
}

#[test]
fn nan_in_any_lane_shows_in_the_magnitude() {
    for kernel in Kernel::available() {
        for (rule, lane) in rules().flat_map(|rule| (0..16).map(move |lane| (rule, lane))) {
            let mut gradient = [0.0; 16];
            gradient[lane] = f32::NAN;
            for step in [Kernel::update_row, update_one_row] {
                let mut state = [vec![0.5; 16], vec![0.5; 16], vec![0.5; 16]];
                assert!(step(kernel, &rule, update(&mut state, &gradient)).is_nan(), "{rule:?}");
            }
        }
    }
}
