//! Turning blocks of weights, and of samples, on their side.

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
pub(crate) fn transpose_bits(words: &mut [u64; 64]) {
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

dispatch! {
    fn transpose(from: &[f32], rows: usize, width: usize, to: &mut [f32], to_width: usize);
}
