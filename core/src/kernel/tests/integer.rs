//! The 16-bit kernels.

use super::*;
use crate::kernel::integer::{
    Biases, Blocks, Bounds, Draw, Marks, ONE, Pairs, Prefetch, ROW_OF_PAIRS, Start, Table,
    TileOutput, UNIT,
};
use crate::matrix::Rows;
use crate::slices::{cast, cast_mut};

fn floats<T: Copy + Into<i32>>(values: &[T]) -> Vec<f32> {
    values.iter().map(|&value| value.into() as f32).collect()
}

fn words(values: Vec<f32>) -> Vec<i16> {
    values.into_iter().map(|value| value as i16).collect()
}

fn sparse_words(random: &mut Random, count: usize, density: f32) -> Vec<i16> {
    random.sparse(count, density).iter().map(|value| (value * f32::from(ONE)) as i16).collect()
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
            let is_close = found >= 0.0 && (f64::from(found) - exact).abs() < 7.0;
            assert!(is_close, "{word}: {found}, not {exact}");
        }
    }
}

#[test]
fn draws_have_their_probability_and_are_independent() {
    const ROWS: usize = 4000;
    let logits: Vec<i16> = (0..96).map(|column| (column % 12 - 6) * 1500).collect();
    let tile = on_every_kernel(|kernel| {
        let (mut tile, mut samples) = (logits.repeat(ROWS), vec![0; 2 * ROWS]);
        let (key, output) = (Key::new(1), TileOutput::Samples);
        let draw = Draw { key, samples: &mut samples, stride: ROWS, output };
        kernel.draw_words(&mut tile, 96, 0, draw);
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
    let lags = columns.windows(9).flat_map(|run| run[1..].iter().map(|other| dot(&run[0], other)));
    let across = mean_square(lags.collect());
    let down = mean_square(columns.iter().map(|column| dot(column, &column[1..])).collect());
    let variances = [means, across, down];
    assert!(variances.iter().all(|variance| (0.6..1.5).contains(variance)), "{variances:?}");
}

#[test]
fn marked_and_dense_products_match_plain_loops() {
    let mut random = Random::new(1);
    for (rows, depth, width) in [(1, 32, 32), (5, 64, 64), (9, 96, 96), (30, 128, 128)] {
        let inputs = sparse_words(&mut random, rows * depth, 0.4);
        let table = words(random.signed(depth * width, 250.0));
        let exact = |weigh: fn(i16) -> f64| -> Vec<f64> {
            let term = |at: usize, k: usize| {
                weigh(inputs[at / width * depth + k]) * f64::from(table[k * width + at % width])
            };
            (0..rows * width).map(|at| (0..depth).map(|k| term(at, k)).sum()).collect()
        };
        let check = |found: Vec<f32>, exact: Vec<f64>, slack: f64| {
            let mut pairs = widen(&found).into_iter().zip(exact);
            assert!(pairs.all(|(found, exact)| (found - exact).abs() <= slack), "{width}");
        };
        let marked = |has_fractions: bool| {
            on_every_kernel(|kernel| {
                let mut marks = vec![0; 2 * rows];
                let count = inputs.iter().filter(|&&word| word != 0).count();
                assert_eq!(kernel.mark_nonzeros(&inputs, depth, &mut marks, rows), (count, true));
                let (mut out, words) = (vec![9; rows * width], &table[..]);
                kernel.sum_marked(
                    Marks::new(&marks, rows, rows),
                    has_fractions.then_some((&inputs, depth)),
                    Table { words, columns: width },
                    Start::Zero,
                    &mut out,
                    Prefetch::of(words),
                );
                floats(&out)
            })
        };
        check(marked(false), exact(|word| f64::from(word != 0)), 0.0);
        // Each term is rounded: this is five standard errors.
        check(marked(true), exact(|word| f64::from(word) / 32_768.0), depth.isqrt() as f64);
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
            kernel.add_dense(pairs, &mut out, Prefetch::of(&table[..]));
            kernel.dense_sums(pairs, &mut plain, Prefetch::of(&table[..]));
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
            let (mut pairs, mut again) = (to.clone(), to.clone());
            kernel.pair_weights(&from, width, &mut pairs);
            again.fill(0);
            kernel.transpose(cast(&pairs), rows / 2, width, cast_mut(&mut again), rows / 2);
            assert_eq!(to, again);
            floats::<i16>(cast(&to))
        });
        assert!(
            (0..rows * width).all(|at| found[at] == f32::from(from[at % rows * width + at / rows]))
        );
    }
}

#[test]
fn a_gradient_of_bytes_is_the_same_with_its_zeros_skipped() {
    let mut random = Random::new(2);
    for (rows, inputs, columns) in [(3, 32, 16), (64, 64, 48), (100, 96, 112), (128, 128, 128)] {
        let stride = usize::next_multiple_of(columns, 32);
        let [data, model] = [(); 2].map(|()| sparse_words(&mut random, rows * inputs, 0.15));
        let bytes = aligned(&words(random.signed(rows * stride, 32_767.0)));
        let mut marks = [0; 256];
        for at in (0..rows * inputs).filter(|&at| data[at] | model[at] != 0) {
            marks[at / inputs / 64 * 128 + at % inputs] |= 1 << (at / inputs % 64);
        }
        on_every_kernel(|kernel| {
            let (mut left, ahead) = (vec![0; rows * ROW_OF_PAIRS], Prefetch::of(&bytes[..]));
            kernel.pair_inputs((&data, inputs), (&model, inputs), 7, &mut left);
            let [mut dense, mut marked] = [0, 9].map(|fill| vec![fill; inputs * stride / 2]);
            let pairs = Pairs {
                left: &left,
                strides: [1, ROW_OF_PAIRS],
                right: &bytes,
                depth: rows,
                width: stride / 2,
                columns: columns / 2,
            };
            kernel.dense_gradient(pairs, cast_mut(&mut dense), ahead);
            let table = Table { words: cast(&bytes), columns };
            let marks = Marks::new(&marks, 128, inputs);
            kernel.marked_gradient(marks, &left, table, cast_mut(&mut marked), ahead);
            let [dense, marked] = [dense, marked].map(|sums| -> Vec<f32> {
                let rows = cast::<i32, i16>(&sums).chunks(stride);
                rows.flat_map(|row| floats(&row[..columns])).collect()
            });
            assert!(dense == marked && dense.iter().any(|&sum| sum != 0.0));
            dense
        });
    }
}

#[test]
fn sparse_ones_are_marked_as_their_tile_would_be() {
    let (rows, width, mut random) = (7, 300, Random::new(3));
    let dense: Vec<f32> =
        random.sparse(rows * width, 0.2).iter().map(|value| value.ceil()).collect();
    let set = |row: usize| {
        (0..width as u32).filter(|&input| dense[row * width + input as usize] > 0.0).collect()
    };
    let set: Vec<Vec<u32>> = (0..rows).map(set).collect();
    let starts: Vec<usize> = (0..=rows).map(|row| set[..row].concat().len()).collect();
    let (indices, ones, halves) = (set.concat(), vec![1.0; starts[rows]], vec![0.5; starts[rows]]);
    for (first, height, blocks) in [(0, 128, 3), (96, 96, 2), (192, 96, 2), (0, 64, 1)] {
        on_every_kernel(|kernel| {
            let (mut tiles, mut expected) =
                (vec![0; blocks * rows * height], vec![0; blocks * 2 * rows]);
            let stride = rows * height;
            let blocked = Blocks { words: &mut tiles, first, height, stride };
            kernel.gather_words(&Rows::dense(&dense, width).unwrap(), blocked);
            for (tile, marks) in tiles.chunks(stride).zip(expected.chunks_mut(2 * rows)) {
                assert!(!kernel.mark_nonzeros(tile, height, marks, rows).1);
            }
            let mut found = vec![9; expected.len()];
            for (values, are_ones) in [(&halves, false), (&ones, true)] {
                let sparse = Rows::sparse(&starts, &indices, values, width).unwrap();
                let blocks = Blocks { words: &mut found, first, height, stride: 2 * rows };
                assert_eq!(kernel.mark_ones(&sparse, blocks, &mut [9; 12]), are_ones);
            }
            assert_eq!(found, expected);
            floats(&tiles)
        });
    }
}

#[test]
fn rounded_weights_are_the_same_in_pairs_and_their_bounds_are_their_sizes() {
    for (inputs, width) in [(1, 16), (33, 48), (128, 64)] {
        let (weights, rows) =
            (Random::new(4).signed(inputs * width, 200.0), usize::next_multiple_of(inputs, 32));
        on_every_kernel(|kernel| {
            let [(plain, bounds), (paired, paired_bounds)] = [false, true].map(|is_paired| {
                let (mut words, mut of_units, mut parts) =
                    (vec![0i32; rows * 32], vec![9; width], vec![[9i32; 16]; rows]);
                let of_inputs = cast_mut(&mut parts);
                let bounds = Bounds { of_units: &mut of_units, of_inputs, is_first: true };
                let round = if is_paired { Kernel::round_pairs } else { Kernel::round_weights };
                round(kernel, (&weights, width), (1.0, 5), (cast_mut(&mut words), 64), bounds);
                let biases =
                    Biases { floats: &[-3.0; 128], inputs, scale: 1.0, words: &mut [0; 128] };
                (words, (of_units, kernel.finish_block(biases, cast(&parts), is_paired)))
            });
            let (plain, mut joined) = (cast::<i32, i16>(&plain), vec![0; paired.len()]);
            kernel.pair_weights(plain, 64, &mut joined);
            assert!(joined == paired && bounds == paired_bounds);
            assert!((0..inputs * width).all(|at| {
                (f32::from(plain[at / width * 64 + at % width]) - weights[at]).abs() < 1.0
            }));
            let size =
                |words: &mut dyn Iterator<Item = &i16>| words.map(|word| word.abs()).sum::<i16>();
            let of_units = (0..width).map(|unit| size(&mut plain[unit..].iter().step_by(64)));
            assert_eq!(bounds.0, Vec::from_iter(of_units));
            let largest = plain.chunks(64).map(|row| size(&mut row.iter())).max();
            assert_eq!(Some(bounds.1 as i16 - 3), largest);
            floats(plain)
        });
    }
}
