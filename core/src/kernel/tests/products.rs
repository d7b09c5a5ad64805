//! The dense, listed and bit products, on every kernel.

use super::*;
use crate::compute::Gemm;
use crate::kernel::{Bits, Lists, Strided};

/// Starts, indices and values.
pub(super) fn lists_of(dense: &[f32], rows: usize, width: usize) -> (Vec<u32>, Vec<u32>, Vec<f32>) {
    let (mut starts, mut indices, mut values) = (vec![0], Vec::new(), Vec::new());
    for row in 0..rows {
        for column in (0..width).filter(|column| dense[row * width + column] != 0.0) {
            indices.push(column as u32);
            values.push(dense[row * width + column]);
        }
        starts.push(indices.len() as u32);
    }
    (starts, indices, values)
}

fn exact_product(
    left: &[f32],
    right: &[f32],
    start: &[f32],
    depth: usize,
    columns: usize,
) -> Vec<f64> {
    let mut out = widen(start);
    for (at, sum) in out.iter_mut().enumerate() {
        for step in 0..depth {
            *sum += f64::from(left[at / columns * depth + step])
                * f64::from(right[step * columns + at % columns]);
        }
    }
    out
}

/// The dense product, checked against `f64` and with `left` stored both ways, gaps between its rows.
fn dense(
    left: &[f32],
    right: &[f32],
    start: &[f32],
    [rows, depth, columns]: [usize; 3],
) -> Vec<f32> {
    let (mut by_row, mut by_column) =
        (vec![f32::NAN; rows * (depth + 3)], vec![f32::NAN; depth * (rows + 1)]);
    for (at, &value) in left.iter().enumerate() {
        by_row[at / depth * (depth + 3) + at % depth] = value;
        by_column[at % depth * (rows + 1) + at / depth] = value;
    }
    let [straight, turned] = [
        Strided::row_major(&by_row, rows, depth, depth + 3),
        Strided::row_major(&by_column, depth, rows, rows + 1).transposed(),
    ]
    .map(|left| {
        on_every_kernel(|kernel| {
            let mut out = [start, &[7.0; 16]].concat();
            kernel.multiply_add(left, right, columns, &mut out);
            assert_eq!(out.split_off(start.len()), [7.0; 16], "it wrote past the end");
            out
        })
    });
    assert_eq!(bits(&straight), bits(&turned));
    let tolerance = 1e-7 * (depth + 2) as f64;
    assert_close(&straight, &exact_product(left, right, start, depth, columns), tolerance);
    straight
}

#[test]
fn the_dense_product_is_right_around_every_tile_and_block_edge() {
    let mut random = Random::new(1);
    let tiles = (0..=13).flat_map(|rows| {
        EDGES.into_iter().chain([12, 24, 48]).map(move |columns| [rows, 3, columns])
    });
    let blocks = [0, 1, 255, 256, 257, 511, 512, 513].map(|depth| [11, depth, 19]);
    for sizes @ [rows, depth, columns] in tiles.chain(blocks) {
        let [left, right, start] =
            [rows * depth, depth * columns, rows * columns].map(|count| random.signed(count, 1.0));
        dense(&left, &right, &start, sizes);
    }
}

#[test]
fn products_that_skip_zeros_give_the_bits_of_the_dense_one() {
    let mut random = Random::new(2);
    for width in WIDTHS {
        for depth in EDGES.into_iter().chain([257]) {
            for (rows, binary) in [(0, true), (5, true), (5, false)] {
                let densities = [0.3, 0.0, 1.0, 0.05, 0.6];
                let rows_of =
                    densities[..rows].iter().map(|&density| random.sparse(depth, density));
                let mut left: Vec<_> = rows_of.flatten().collect();
                if binary {
                    left.iter_mut().for_each(|value| *value = value.ceil());
                }
                let (panel, bias) = (random.signed(depth * width, 1.0), random.signed(width, 1.0));
                let before = random.signed(rows * width, 1.0);
                for start in [Some(&bias[..]), None] {
                    let first = start.map_or(before.clone(), |bias| bias.repeat(rows));
                    let expected = bits(&dense(&left, &panel, &first, [rows, depth, width]));
                    let check = |before: &[f32], product: &dyn Fn(Kernel, &mut [f32])| {
                        assert_eq!(bits(&changed(before, product)), expected, "{depth} by {width}");
                    };
                    let (starts, indices, values) = lists_of(&left, rows, depth);
                    let lists = Lists { starts: &starts, indices: &indices, values: &values };
                    check(&before, &|kernel, out| {
                        kernel.list_product(lists, &panel, width, start, out)
                    });
                    check(&first, &|kernel, out| {
                        for (row, out) in out.chunks_mut(width).enumerate() {
                            kernel.row_product(&left[row * depth..][..depth], &panel, out);
                        }
                    });
                    for [row_stride, word_stride] in
                        [[depth.div_ceil(64), 1], [1, rows]].into_iter().filter(|_| binary)
                    {
                        let mut words = vec![0; rows * depth.div_ceil(64)];
                        for (at, &value) in left.iter().enumerate() {
                            words[at / depth * row_stride + at % depth / 64 * word_stride] |=
                                (value as u64) << (at % depth % 64);
                        }
                        let samples = Bits { words: &words, row_stride, word_stride };
                        check(&before, &|kernel, out| {
                            kernel.bit_product(samples, [&panel, &panel], width, start, out)
                        });
                    }
                }
            }
        }
    }
}

#[test]
fn a_product_that_would_pass_the_end_of_a_buffer_panics() {
    let refused = |job: &(dyn Fn() + std::panic::RefUnwindSafe)| {
        assert!(std::panic::catch_unwind(job).is_err())
    };
    let values = [1.0; 32];
    refused(&|| _ = Strided::row_major(&values, 2, 16, 17));
    refused(&|| _ = Strided::row_major(&values, usize::MAX, 2, 2));
    for kernel in Kernel::available() {
        let left = Strided::row_major(&values, 2, 2, 2);
        refused(&|| kernel.multiply_add(left, &values[1..], 16, &mut [0.0; 32]));
        refused(&|| kernel.multiply_add(left, &values, 16, &mut [0.0; 31]));
    }
}
