//! The sigmoid and softplus against double precision, within the errors that their docs state.

use super::*;

/// A function, and the errors that its documentation states.
struct Claim {
    name: &'static str,
    run: fn(Kernel, &mut [f32]),
    exact: fn(f64) -> f64,
    /// In units in the last place of the exact result, from -40 up.
    ulps: f64,
}

const CLAIMS: [Claim; 2] = [
    Claim { name: "sigmoid", run: Kernel::sigmoid, exact: sigmoid, ulps: 2.49 },
    Claim { name: "softplus", run: Kernel::softplus, exact: softplus, ulps: 3.67 },
];

impl Claim {
    /// Checks the results for `inputs`, and returns the largest error in ulps.
    fn check(&self, inputs: &[f32], results: &[f32]) -> f64 {
        let (mut worst, at_limit) = (0.0, (self.exact)(-40.0));
        for (&x, &found) in inputs.iter().zip(results) {
            if x.is_nan() {
                assert!(found.is_nan(), "{} of NaN is {found}", self.name);
                continue;
            }
            let exact = if x < -40.0 { at_limit } else { (self.exact)(f64::from(x)) };
            let ulp = f64::from_bits(exact.to_bits() & 0x7ff << 52) * f64::from(f32::EPSILON);
            let found = f64::from(found);
            let error = if found == exact { 0.0 } else { (found - exact).abs() / ulp };
            assert!(error <= self.ulps, "{}({x:e}) is {found:e}: {error} ulps off", self.name);
            worst = error.max(worst);
        }
        worst
    }

    fn check_every_kernel(&self, inputs: &[f32]) -> Vec<f32> {
        let results = on_every_kernel(|kernel| {
            let mut values = inputs.to_vec();
            (self.run)(kernel, &mut values);
            // Which NaN comes out is up to the CPU.
            values.iter().map(|&value| if value.is_nan() { f32::NAN } else { value }).collect()
        });
        self.check(inputs, &results);
        results
    }
}

#[test]
fn the_stated_errors_hold_at_every_length() {
    let mut random = Random::new(1);
    for claim in CLAIMS {
        for length in EDGES.into_iter().chain([20_000]) {
            claim.check_every_kernel(&random.signed(length, 45.0));
        }
        let spread = Vec::from_iter((0..=u32::MAX).step_by(200_003).map(f32::from_bits));
        claim.check_every_kernel(&spread);
    }
}

#[test]
fn extremes_saturate_and_nan_stays_nan() {
    let nans = [f32::NAN, f32::from_bits(0xffc0_0155)];
    let inputs = [0.0, -0.0, 1e-45, 1000.0, f32::MAX, f32::INFINITY, -1000.0, f32::NEG_INFINITY];
    // Alone, each takes the path of a row's tail; repeated, that of a whole register.
    for claim in &CLAIMS {
        for x in inputs.into_iter().chain(nans) {
            claim.check_every_kernel(&[x; 17]);
        }
    }
    assert_eq!(CLAIMS[0].check_every_kernel(&inputs[..6]), [0.5, 0.5, 0.5, 1.0, 1.0, 1.0]);
    assert_eq!(CLAIMS[1].check_every_kernel(&inputs[3..6]), inputs[3..6]);
}

#[test]
#[ignore = "sweeps all floats"]
fn the_stated_errors_hold_for_all_floats() {
    const BLOCK: u32 = 1 << 12;
    let sweep = |claim: &Claim| {
        let mut worst = 0.0;
        for first in (0..=u32::MAX).step_by(BLOCK as usize) {
            let inputs: [f32; BLOCK as usize] =
                core::array::from_fn(|at| f32::from_bits(first + at as u32));
            let mut results = inputs;
            (claim.run)(Kernel::detect(), &mut results);
            // Both functions rise, so the ends of a run of equal results bound the errors within it.
            let flat = results.iter().fold(true, |all, &result| all & (result == results[0]));
            let error = if flat {
                claim.check(&[inputs[0], inputs[inputs.len() - 1]], &results)
            } else {
                claim.check(&inputs, &results)
            };
            worst = error.max(worst);
        }
        println!("{} on {}: at most {worst:.4} ulps", claim.name, Kernel::detect().name());
    };
    std::thread::scope(|scope| {
        for claim in &CLAIMS {
            scope.spawn(|| sweep(claim));
        }
    });
}

#[test]
fn one_sigmoid_equals_many() {
    let inputs = Random::new(2).signed(100, 45.0);
    let singly = on_every_kernel(|kernel| inputs.iter().map(|&x| kernel.sigmoid_one(x)).collect());
    assert_eq!(singly, CLAIMS[0].check_every_kernel(&inputs));
}

#[test]
fn softmax_matches_its_definition() {
    let mut random = Random::new(3);
    for (length, limit) in EDGES.into_iter().flat_map(|length| [(length, 5.0), (length, 1e20)]) {
        let logits = random.signed(length, limit);
        let largest = widen(&logits).into_iter().fold(f64::MIN, f64::max);
        let powers: Vec<_> = widen(&logits).iter().map(|logit| (logit - largest).exp()).collect();
        let expected: Vec<_> =
            powers.iter().map(|power| power / powers.iter().sum::<f64>()).collect();
        assert_close(&changed(&logits, Kernel::softmax), &expected, 5e-7);
    }
}
