//! Transposing blocks of weights, and of samples packed as bits.

use super::register::Register;

/// Writes the `rows` by `width` block `from` into `to` as `width` rows of `to_width`.
/// Columns of `to` past `rows` become zero. Both widths are whole groups.
#[inline(always)]
fn transpose<R: Register>(
    from: &[f32],
    rows: usize,
    width: usize,
    to: &mut [f32],
    to_width: usize,
) {
    assert!(
        from.len() == rows * width
            && to.len() == width * to_width
            && rows <= to_width
            && width.is_multiple_of(R::LANES)
    );
    let whole = rows - rows % R::LANES;
    for row in (0..whole).step_by(R::LANES) {
        for column in (0..width).step_by(R::LANES) {
            // SAFETY: the square ends within `whole` rows and `width` columns, which both slices hold.
            unsafe {
                R::transpose(
                    from.as_ptr().add(row * width + column),
                    width,
                    to.as_mut_ptr().add(column * to_width + row),
                    to_width,
                );
            }
        }
    }
    if whole < to_width {
        for (column, out) in to.chunks_exact_mut(to_width).enumerate() {
            out[whole..].fill(0.0);
            for row in whole..rows {
                out[row] = from[row * width + column];
            }
        }
    }
}

/// Transposes a 64 by 64 matrix of bits, by exchanging ever smaller off-diagonal squares.
#[inline(always)]
fn transpose_bits(words: &mut [u64; 64]) {
    #[inline(always)]
    fn exchange<const SIZE: usize>(words: &mut [u64; 64]) {
        let low_squares = u64::MAX / ((1 << SIZE) + 1);
        for band in words.chunks_exact_mut(2 * SIZE) {
            let (upper, lower) = band.split_at_mut(SIZE);
            for (upper, lower) in upper.iter_mut().zip(lower) {
                let difference = ((*upper >> SIZE) ^ *lower) & low_squares;
                *upper ^= difference << SIZE;
                *lower ^= difference;
            }
        }
    }
    exchange::<32>(words);
    exchange::<16>(words);
    exchange::<8>(words);
    exchange::<4>(words);
    exchange::<2>(words);
    exchange::<1>(words);
}

/// Transposes samples. `rows` has one word for each row, with a bit for each column. `by_column`
/// gets `rows.len().div_ceil(64)` words for each column that fits, with a bit for each row.
#[inline(always)]
fn bits_by_column<R: Register>(rows: &[u64], by_column: &mut [u64]) {
    let words = rows.len().div_ceil(64);
    for (word, rows) in rows.chunks(64).enumerate() {
        let mut square = [0; 64];
        square[..rows.len()].copy_from_slice(rows);
        transpose_bits(&mut square);
        for (to, column) in by_column.chunks_exact_mut(words).zip(square) {
            to[word] = column;
        }
    }
}

/// Counts the bits of each column, which is `words` long.
#[inline(always)]
fn count_bits<R: Register>(by_column: &[u64], words: usize, counts: &mut [f32]) {
    for (count, column) in counts.iter_mut().zip(by_column.chunks_exact(words)) {
        let mut total = 0;
        for word in column {
            total += word.count_ones();
        }
        *count = total as f32;
    }
}

dispatch! {
    fn bits_by_column(rows: &[u64], by_column: &mut [u64]);
    fn count_bits(by_column: &[u64], words: usize, counts: &mut [f32]);
    fn transpose(from: &[f32], rows: usize, width: usize, to: &mut [f32], to_width: usize);
}
