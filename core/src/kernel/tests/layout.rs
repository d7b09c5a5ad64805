//! The kernels that only move values.

use super::*;
use crate::kernel::{GROUP, PANEL};
use crate::matrix::Rows;

#[test]
fn transposing_moves_every_value_and_clears_the_padding() {
    for width in WIDTHS {
        for rows in 0..=PANEL {
            let to_width = rows.max(1).next_multiple_of(GROUP);
            let from: Vec<_> = (1..=rows * width).map(|at| at as f32).collect();
            let transpose =
                |kernel: Kernel, to: &mut _| kernel.transpose(&from, rows, width, to, to_width);
            let found = changed(&vec![f32::NAN; width * to_width], transpose);
            for (at, &value) in found.iter().enumerate() {
                let expected = from.get(at % to_width * width + at / to_width);
                assert_eq!(value, *expected.unwrap_or(&0.0), "{rows} by {width}");
            }
        }
    }
}

#[test]
fn bits_by_column_are_the_same_bits_and_are_counted() {
    let mut random = Random::new(2);
    for (height, width) in EDGES[1..].iter().flat_map(|&height| WIDTHS.map(|width| (height, width)))
    {
        let words = height.div_ceil(64);
        let (mut rows, mut expected) = (vec![0; height], vec![0; width * words]);
        let mut expected_counts = vec![0.0; width];
        for (at, value) in random.sparse(height * width, 0.4).into_iter().enumerate() {
            let (row, column) = (at / width, at % width);
            if value != 0.0 {
                rows[row] |= 1 << column;
                expected[column * words + row / 64] |= 1 << (row % 64);
                expected_counts[column] += 1.0;
            }
        }
        for kernel in Kernel::available() {
            let (mut by_column, mut counts) = (vec![9; width * words], vec![f32::NAN; width]);
            kernel.bits_by_column(&rows, &mut by_column);
            kernel.count_bits(&by_column, words, &mut counts);
            assert_eq!((&by_column, &counts), (&expected, &expected_counts), "{height} by {width}");
        }
    }
}

const ORDER: [u32; 7] = [5, 0, 3, 3, 1, 4, 2];

/// Calls `check` with shuffled rows, as floats and as pixels, and with the values that they hold.
fn for_each_batch(check: impl Fn(Rows<'_>, &[f32])) {
    let mut random = Random::new(1);
    for &width in &EDGES[1..] {
        for (density, count) in [(0.0, 1), (0.3, 0), (0.3, 7), (1.0, 7)] {
            let shares = random.sparse(6 * width, density);
            let pixels: Vec<_> = shares.iter().map(|x| (x * 255.0).ceil() as u8).collect();
            let floats: Vec<_> = pixels.iter().map(|&pixel| f32::from(pixel) / 255.0).collect();
            let picked =
                ORDER[..count].iter().flat_map(|&row| &floats[row as usize * width..][..width]);
            let picked: Vec<_> = picked.copied().collect();
            for rows in [Rows::dense(&floats, width), Rows::pixels(&pixels, width)] {
                check(rows.unwrap().select(&ORDER[..count]).unwrap(), &picked);
            }
        }
    }
}

type Listed = (Vec<u32>, Vec<u32>, Vec<f32>);

fn list(kernel: Kernel, rows: &Rows<'_>, most_per_row: usize) -> Option<Listed> {
    let room = rows.len() * rows.width() + PANEL;
    let (mut starts, mut indices, mut values) =
        (vec![9; rows.len() + 1], vec![9; room], vec![9.0; room]);
    kernel.list_rows(rows, most_per_row, &mut starts, &mut indices, &mut values).then(|| {
        let count = starts[rows.len()] as usize;
        (starts, indices[..count].to_vec(), values[..count].to_vec())
    })
}

#[test]
fn lists_hold_exactly_the_nonzeros() {
    for_each_batch(|rows, values| {
        let expected = super::products::lists_of(values, rows.len(), rows.width());
        let starts: Vec<_> = expected.0.iter().map(|&start| start as usize).collect();
        let sparse = Rows::sparse(&starts, &expected.1, &expected.2, rows.width()).unwrap();
        for kernel in Kernel::available() {
            assert_eq!(list(kernel, &rows, rows.width()).as_ref(), Some(&expected));
            let listed = list(kernel, &sparse, 0);
            assert_eq!(listed.as_ref(), Some(&expected), "sparse rows are always listed");
        }
    });
}

#[test]
fn listing_skips_negative_zero_keeps_subnormals_and_gives_up_on_dense_rows() {
    let (odd, ones) = ([-0.0, 1e-45, 0.0], [1.0; 200]);
    for kernel in Kernel::available() {
        let listed = list(kernel, &Rows::dense(&odd, 3).unwrap(), 3);
        assert_eq!(listed, Some((vec![0, 1], vec![1], vec![1e-45])));
        assert_eq!(list(kernel, &Rows::dense(&ones, 20).unwrap(), 8), None);
    }
}

#[test]
fn blocks_hold_the_rows_and_zero_padding() {
    for_each_batch(|rows, values| {
        let mut expected = Vec::new();
        for first in (0..rows.width()).step_by(PANEL) {
            for row in values.chunks(rows.width()) {
                expected.extend(row[first..].iter().take(PANEL));
                expected.resize(expected.len().next_multiple_of(GROUP), 0.0);
            }
        }
        let unset = vec![f32::NAN; expected.len()];
        assert_eq!(changed(&unset, |kernel, blocks| kernel.block_rows(&rows, blocks)), expected);
    });
}
