//! Sums along rows and down tiles, and the classification RBM's kernels.

use super::*;
use crate::kernel::RowGradient;

#[test]
fn dot_products_are_right_at_every_length() {
    let mut random = Random::new(1);
    for length in EDGES {
        let (a, b) = (random.signed(length, 1.0), random.signed(length, 1.0));
        let expected = widen(&a).iter().zip(widen(&b)).map(|(a, b)| a * b).sum();
        assert_close(&on_every_kernel(|kernel| vec![kernel.dot(&a, &b)]), &[expected], 2e-6);
    }
}

#[test]
fn scaled_rows_are_added() {
    let mut random = Random::new(2);
    for length in [0, 16, 48, 64, 80, 144] {
        let (row, before) = (random.signed(length, 1.0), random.signed(length, 1.0));
        let expected: Vec<_> =
            widen(&row).iter().zip(widen(&before)).map(|(x, sum)| sum - 0.75 * x).collect();
        let found = changed(&before, |kernel, sums| kernel.add_scaled(-0.75, &row, sums));
        assert_close(&found, &expected, 1e-7);
    }
}

#[test]
fn tiles_are_summed_and_centred() {
    let mut random = Random::new(3);
    for (width, rows) in
        WIDTHS.into_iter().flat_map(|width| [0, 1, 2, 7, 65].map(|rows| (width, rows)))
    {
        let [tile, offsets, factors, before] =
            [rows * width, width, width, width].map(|count| random.signed(count, 1.0));
        let (mut totals, mut centred_totals, mut centred) =
            (widen(&before), widen(&before), widen(&tile));
        for (at, value) in centred.iter_mut().enumerate() {
            totals[at % width] += *value;
            *value = (*value - f64::from(offsets[at % width])) * f64::from(factors[at % width]);
            centred_totals[at % width] += *value;
        }
        let found = on_every_kernel(|kernel| {
            let (mut sums, mut centred_sums, mut tile) =
                (before.clone(), before.clone(), tile.clone());
            kernel.add_rows(&tile, &mut sums);
            kernel.centre_rows(&mut tile, &offsets, &factors, &mut centred_sums);
            [sums, centred_sums, tile].concat()
        });
        assert_close(&found, &[totals, centred_totals, centred].concat(), 1e-5);
    }
}

#[test]
fn class_evidence_is_relative_to_the_first_class() {
    let mut random = Random::new(4);
    for width in WIDTHS {
        for (rows, classes) in [(0, 2), (1, 2), (5, 3), (2, 17)] {
            let [tile, weights, before] = [rows * width, classes * width, rows * classes]
                .map(|count| random.signed(count, 3.0));
            let mut expected = widen(&before);
            for (at, evidence) in expected.iter_mut().enumerate() {
                for unit in 0..width {
                    let input = f64::from(tile[at / classes * width + unit]);
                    *evidence += softplus(input + f64::from(weights[at % classes * width + unit]))
                        - softplus(input + f64::from(weights[unit]));
                }
            }
            let found = changed(&before, |kernel, evidence| {
                kernel.add_class_evidence(&tile, width, &weights, evidence);
            });
            assert_close(&found, &expected, 1e-5);
        }
    }
}

#[test]
fn class_gradients_include_the_sparse_term_for_the_label_alone() {
    let mut random = Random::new(5);
    for width in WIDTHS {
        for (classes, label, sparsity) in [(1, 0, 0.0), (2, 0, 0.5), (3, 2, 0.5), (17, 9, 0.0)] {
            let [inputs, weights, before, factors] =
                [width, classes * width, classes * width, classes]
                    .map(|count| random.signed(count, 2.0));
            let (mut totals, mut expected) = (vec![0.0; width], widen(&before));
            for (at, gradient) in expected.iter_mut().enumerate() {
                let active = sigmoid(f64::from(inputs[at % width]) + f64::from(weights[at]));
                let mut part = f64::from(factors[at / width]) * active;
                if at / width == label {
                    part += f64::from(sparsity) * 2.0 * (0.25 - active) * active * (1.0 - active);
                }
                *gradient += part;
                totals[at % width] += part;
            }
            let found = on_every_kernel(|kernel| {
                let (mut inputs, mut gradients) = (inputs.clone(), before.clone());
                let row = RowGradient { factors: &factors, label, sparsity, target: 0.25 };
                kernel.class_gradient(&mut inputs, &weights, &row, &mut gradients);
                [inputs, gradients].concat()
            });
            assert_close(&found, &[totals, expected].concat(), 2e-6);
        }
    }
}
