//! The portable kernel's multiply-add against the hardware's, and against `f32::mul_add`.

use super::*;

/// Checks `a * b + c` for each `[b, c]`, and counts the cases that rounding twice gets wrong.
fn check(a: f32, cases: [[f32; 2]; 16]) -> usize {
    check_against(cases.map(|[b, c]| a.mul_add(b, c)), a, cases)
}

fn check_against(expected: [f32; 16], a: f32, cases: [[f32; 2]; 16]) -> usize {
    let same = |x: f32, y: f32| x.to_bits() == y.to_bits() || (x.is_nan() && y.is_nan());
    for kernel in Kernel::available() {
        let mut sums = cases.map(|[_, c]| c);
        kernel.add_scaled(a, &cases.map(|[b, _]| b), &mut sums);
        for ((found, expected), [b, c]) in sums.into_iter().zip(expected).zip(cases) {
            let name = kernel.name();
            assert!(
                same(found, expected),
                "{name}: {a:e} * {b:e} + {c:e} is {expected:e}, not {found:e}"
            );
        }
    }
    let twice = cases.map(|[b, c]| (f64::from(a) * f64::from(b) + f64::from(c)) as f32);
    twice.into_iter().zip(expected).filter(|&(twice, once)| !same(twice, once)).count()
}

fn power(exponent: i32) -> f32 {
    f64::from(exponent).exp2() as f32
}

#[test]
fn a_product_on_a_tie_is_rounded_by_a_tiny_addend() {
    let mut traps = 0;
    // Two odd 13-bit numbers with a 25-bit product, which lies half-way between two floats.
    for odd in (4097..5700).step_by(26) {
        for addend in [0.0, power(-60), -power(-60), power(-149), -power(-149)] {
            let factor = |at: usize| (4097 + 2 * at) as f32 * if at < 8 { 1.0 } else { -1.0 };
            traps += check(odd as f32, core::array::from_fn(|at| [factor(at), addend]));
        }
    }
    assert!(traps > 1000, "only {traps} cases need a single rounding");
}

#[test]
fn a_product_just_short_of_a_tie_is_not_taken_for_one() {
    // (1 + e)(1 - e) falls short of 1 by less than the sum keeps in `f64`.
    let (above, below) = (1.0 + f32::EPSILON, 1.0 - f32::EPSILON);
    // Addends that are ordinary, subnormal, the smallest normal, and the last before overflow.
    for (first, half_ulp) in
        [(1.5f32.to_bits(), -24), (0x1000, -150), (0x007f_fff8, -150), (0x7f7f_fff0, 103)]
    {
        let mut traps = 0;
        for (product_sign, addend_sign) in [(1.0, 1.0), (1.0, -1.0), (-1.0, 1.0), (-1.0, -1.0)] {
            let b = product_sign * below * power(half_ulp - half_ulp / 2);
            let cases =
                core::array::from_fn(|at| [b, addend_sign * f32::from_bits(first + at as u32)]);
            // The addend must not move. Without the instruction, `mul_add` gets subnormal ones wrong.
            traps += check_against(cases.map(|[_, c]| c), above * power(half_ulp / 2), cases);
        }
        assert!(traps >= 16, "only {traps} cases near {first:#x} need a single rounding");
    }
}

#[test]
fn special_and_arbitrary_values_agree() {
    let magnitudes = [0.0, 1e-45, f32::MIN_POSITIVE, 1e-23, 1.0, f32::MAX, f32::INFINITY, f32::NAN];
    let special: [f32; 16] = core::array::from_fn(|at| magnitudes[at / 2] * [1.0, -1.0][at % 2]);
    for a in special {
        for b in special {
            check(a, special.map(|c| [b, c]));
        }
    }
    let mut random = Random::new(1);
    let mut any = || f32::from_bits(random.word());
    for _ in 0..2000 {
        let a = any();
        let cases = core::array::from_fn(|_| [any(), any()]);
        check(a, cases);
        check(a, cases.map(|[b, _]| [b, -a * b]));
    }
}
