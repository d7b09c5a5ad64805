//! The 16-bit kernels.

use super::*;
use crate::kernel::Bits;
use crate::kernel::integer::{Ahead, Draw, Factors, Lists, ONE, Pairs, SPARE_INDICES, UNIT};
use crate::plain::{cast, cast_mut};

fn floats<T: Copy + Into<i32>>(values: &[T]) -> Vec<f32> {
    values.iter().map(|&value| value.into() as f32).collect()
}

fn words(values: Vec<f32>) -> Vec<i16> {
    values.into_iter().map(|value| value as i16).collect()
}

/// Words that are aligned for reading in pairs.
fn aligned(words: &[i16]) -> Vec<i32> {
    let mut pieces = vec![0; words.len() / 2];
    cast_mut(&mut pieces).copy_from_slice(words);
    pieces
}

#[test]
fn the_sigmoid_of_every_word_is_close_and_ends_at_zero_and_one() {
    for shift in [0, 3, 6] {
        let found = on_every_kernel(|kernel| {
            let mut tile: Vec<i16> = (i16::MIN..=i16::MAX).collect();
            kernel.sigmoid_words(&mut tile, shift);
            floats(&tile)
        });
        assert_eq!([found[0], found[65_535]], [0.0, f32::from(ONE)]);
        for (word, &found) in (i16::MIN..=i16::MAX).zip(&found) {
            let exact =
                f64::from(ONE) * sigmoid(f64::from(word) * f64::from(1 << shift) / f64::from(UNIT));
            assert!(
                found >= 0.0 && (f64::from(found) - exact).abs() < 7.0,
                "{word}: {found}, not {exact}"
            );
        }
    }
}

#[test]
fn draws_have_their_probability_and_are_independent() {
    const ROWS: usize = 4000;
    let logits: Vec<i16> = (0..96).map(|column| (column % 12 - 6) * 1500).collect();
    let tile = on_every_kernel(|kernel| {
        let (mut tile, mut samples) = (logits.repeat(ROWS), vec![0; 2 * ROWS]);
        kernel.draw_words(
            &mut tile,
            96,
            0,
            Draw { key: Key::new(1), samples: &mut samples, stride: ROWS, in_tile: true },
        );
        for (at, &word) in tile.iter().enumerate() {
            let bit = samples[at / 96 + at % 96 / 64 * ROWS] >> (at % 96 % 64) & 1;
            assert_eq!(word, bit as i16 * ONE);
        }
        floats(&tile)
    });
    // Each column in standard units, so that a sum over the rows has a variance of 1.
    let columns: Vec<Vec<f64>> = (0..96)
        .map(|column| {
            let p = sigmoid(f64::from(logits[column]) / f64::from(UNIT));
            let standard = |word: &f32| (f64::from(*word != 0.0) - p) / (p * (1.0 - p)).sqrt();
            tile[column..].iter().step_by(96).map(standard).collect()
        })
        .collect();
    let mean_square =
        |sums: Vec<f64>| sums.iter().map(|sum| sum * sum).sum::<f64>() / (ROWS * sums.len()) as f64;
    let dot = |a: &[f64], b: &[f64]| a.iter().zip(b).map(|(a, b)| a * b).sum::<f64>();
    let means = mean_square(columns.iter().map(|column| column.iter().sum()).collect());
    let across = mean_square(
        columns
            .windows(9)
            .flat_map(|run| run[1..].iter().map(|other| dot(&run[0], other)))
            .collect(),
    );
    let down = mean_square(columns.iter().map(|column| dot(column, &column[1..])).collect());
    assert!(
        [means, across, down].iter().all(|variance| (0.6..1.5).contains(variance)),
        "{means} {across} {down}"
    );
}

#[test]
fn listed_and_dense_products_match_plain_loops() {
    let mut random = Random::new(1);
    for (rows, depth, width) in [(1, 32, 32), (5, 64, 64), (9, 96, 96), (30, 128, 128)] {
        let inputs = words(
            random.sparse(rows * depth, 0.4).iter().map(|value| value * f32::from(ONE)).collect(),
        );
        let table = words(random.signed(depth * width, 250.0));
        let exact = |weigh: fn(i16) -> f64| -> Vec<f64> {
            let term = |at: usize, k: usize| {
                weigh(inputs[at / width * depth + k]) * f64::from(table[k * width + at % width])
            };
            (0..rows * width).map(|at| (0..depth).map(|k| term(at, k)).sum()).collect()
        };
        let check = |found: Vec<f32>, exact: Vec<f64>, slack: f64| {
            assert!(
                found
                    .iter()
                    .zip(&exact)
                    .all(|(&found, exact)| (f64::from(found) - exact).abs() <= slack),
                "{width}"
            );
        };
        let listed = |has_factors: bool| {
            on_every_kernel(|kernel| {
                let (mut marks, mut starts, mut indices) =
                    (vec![0; 2 * rows], vec![0; rows + 1], vec![0; rows * depth + SPARE_INDICES]);
                let count = inputs.iter().filter(|&&word| word != 0).count();
                assert_eq!(kernel.mark_nonzeros(&inputs, depth, &mut marks, rows), (count, true));
                kernel.list_set_bits(
                    Bits { words: &marks, row_stride: 1, word_stride: rows },
                    depth,
                    &mut starts,
                    &mut indices,
                );
                let factors =
                    has_factors.then_some(Factors { words: &inputs, strides: [depth, 1] });
                let (lists, mut out) =
                    (Lists { starts: &starts, indices: &indices }, vec![9; rows * width]);
                kernel.sum_listed(
                    lists,
                    factors,
                    (&table, width),
                    Some(&[0; 128]),
                    &mut out,
                    Ahead::of(&table[..]),
                );
                floats(&out)
            })
        };
        check(listed(false), exact(|word| f64::from(word != 0)), 0.0);
        // Each term is rounded: this is five standard errors.
        check(listed(true), exact(|word| f64::from(word) / 32_768.0), depth.isqrt() as f64);
        let dense = on_every_kernel(|kernel| {
            let (mut right, mut out, mut plain) =
                (vec![0; depth * width / 2], vec![0; rows * width], vec![0; rows * width]);
            kernel.pair_weights(&table, width, &mut right);
            let pairs = Pairs {
                left: &aligned(&inputs),
                strides: [depth / 2, 1],
                right: &right,
                depth: depth / 2,
                width,
                columns: width,
            };
            kernel.add_dense(pairs, &mut out, Ahead::of(&table[..]));
            kernel.dense_sums(pairs, &mut plain, Ahead::of(&table[..]));
            assert_eq!(out, plain);
            floats(&out)
        });
        check(dense, exact(|word| f64::from(word) / 32_768.0), 0.5);
    }
}

#[test]
fn words_are_transposed() {
    for (rows, width) in [(32, 32), (96, 128), (128, 64)] {
        let from = words(Random::new(1).signed(rows * width, 32_767.0));
        let found = on_every_kernel(|kernel| {
            let mut to = vec![0i32; rows * width / 2];
            kernel.transpose_words(&from, width, cast_mut(&mut to));
            floats::<i16>(cast(&to))
        });
        assert!(
            (0..rows * width).all(|at| found[at] == f32::from(from[at % rows * width + at / rows]))
        );
    }
}
