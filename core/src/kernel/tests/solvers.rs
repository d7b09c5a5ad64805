//! The kernels of the lasso and of NMF.

use super::*;
use crate::kernel::PANEL;

#[test]
fn double_precision_sums_are_exact_on_values_with_few_bits() {
    let mut random = Random::new(1);
    for length in EDGES {
        let [row, weights, before] = [(); 3].map(|()| {
            random.signed(length, 1e5).iter().map(|value| value.round()).collect::<Vec<_>>()
        });
        let (wide, weights, before) = (widen(&row), widen(&weights), widen(&before));
        let each = |of: &dyn Fn(usize) -> f64| (0..length).map(of).collect::<Vec<_>>();
        for kernel in Kernel::available() {
            let whole = length / 16 * 16;
            let dot: f64 = each(&|at| wide[at] * weights[at])[..whole].iter().sum();
            assert_eq!(kernel.wide_dot(&row[..whole], &weights[..whole]), dot);
            let mut sums = before.clone();
            kernel.wide_add(0.5, &row, &mut sums);
            kernel.wide_add_weighted(-3.0, &row, &weights, &mut sums);
            kernel.double_add(4.0, &weights, &mut sums);
            let added = |at: usize| wide[at] * (0.5 - 3.0 * weights[at]) + 4.0 * weights[at];
            assert_eq!(sums, each(&|at| before[at] + added(at)));
            let mut scaled = row.clone();
            kernel.centre_and_scale(&mut scaled, 0.25, &weights);
            assert_close(&scaled, &each(&|at| (wide[at] - 0.25) * weights[at]), 6e-8);
        }
    }
}

#[test]
fn factors_are_settled_in_turn_and_an_empty_one_is_left_alone() {
    const STRIDE: usize = 16;
    let mut random = Random::new(2);
    for factors in [0, 1, 2, 5, 16] {
        let mut couplings = random.signed(STRIDE * STRIDE, 0.2);
        (0..STRIDE).for_each(|factor| {
            couplings[factor * (STRIDE + 1)] = if factor == 3 { 0.0 } else { -2.0 }
        });
        let (residuals, values) =
            (random.signed(factors * PANEL, 2.0), random.sparse(factors * PANEL, 0.7));
        let mut expected = widen(&values);
        for at in (0..factors * PANEL).filter(|at| at / PANEL != 3) {
            let shift = |earlier: usize| {
                let other = earlier * PANEL + at % PANEL;
                (expected[other] - f64::from(values[other]))
                    * f64::from(couplings[earlier * STRIDE + at / PANEL])
            };
            let residual = f64::from(residuals[at]) + (0..at / PANEL).map(shift).sum::<f64>();
            expected[at] = (expected[at] + residual / 2.0).max(0.0);
        }
        let found = changed(&values, |kernel, values| {
            kernel.update_factors(&couplings, STRIDE, 1e-12, &mut residuals.clone(), values);
        });
        assert_close(&found, &expected, 1e-6);
    }
}

#[test]
fn extrapolation_stops_at_zero() {
    let mut random = Random::new(3);
    for length in [0, 16, 80] {
        let (values, previous) = (random.sparse(length, 0.7), random.sparse(length, 0.7));
        let moves = widen(&values).into_iter().zip(widen(&previous));
        let expected: Vec<_> =
            moves.map(|(now, before)| (now + 0.5 * (now - before)).max(0.0)).collect();
        let found = changed(&values, |kernel, moved| {
            let mut previous = previous.clone();
            kernel.extrapolate(0.5, moved, &mut previous);
            assert_eq!(previous, values);
        });
        assert_close(&found, &expected, 2e-7);
    }
}
