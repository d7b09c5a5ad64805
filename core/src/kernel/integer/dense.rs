//! Dense products, which multiply two pairs in one instruction, and the layouts that they read.

use super::words::Words;
use super::{Aligned, BAND, BYTE_ONE, Prefetch, WIDE};
use crate::kernel::GROUP;
use crate::slices::{cast, cast_mut};

/// The distance between rows of [`pair_inputs`]. Reading down a column would keep hitting the same
/// few sets of the cache if it were a power of two.
pub(crate) const ROW_OF_PAIRS: usize = WIDE + GROUP;
/// The rows of the result that are in registers at once.
const TILE_ROWS: usize = 4;

/// The operands of a dense product, in 32-bit pieces. Result `(r, c)` adds up, over each `k` below
/// `depth`, `left[r * strides[0] + k * strides[1]]` times `right[k * width + c]`.
#[derive(Clone, Copy)]
pub(crate) struct Pairs<'a> {
    pub(crate) left: &'a [i32],
    pub(crate) strides: [usize; 2],
    pub(crate) right: &'a [i32],
    pub(crate) depth: usize,
    /// The distance between rows of `right`, and of the result.
    pub(crate) width: usize,
    /// The columns that are not padding. A few more may be worked out.
    pub(crate) columns: usize,
}

/// How pieces are multiplied, and what becomes of their sums.
trait Multiplier<R: Words> {
    fn multiply_add(left: R, right: R, sum: R) -> R;

    /// The sums of inputs times weights, back at the scale of the weights and added to the result.
    #[inline(always)]
    fn finish(sum: R, result: R) -> R {
        // The shift is unsigned, so the sum is first raised above zero.
        let rounded = sum.wrapping_add(R::splat_integer((1 << 30) + (1 << 14))).shift_right(15);
        rounded.wrapping_add(R::splat_integer(-(1 << 15))).wrapping_add(result)
    }
}

struct OfWords;

impl<R: Words> Multiplier<R> for OfWords {
    #[inline(always)]
    fn multiply_add(left: R, right: R, sum: R) -> R {
        sum.wrapping_add(left.dot_words(right))
    }
}

struct OfBytes;

impl<R: Words> Multiplier<R> for OfBytes {
    #[inline(always)]
    fn multiply_add(left: R, right: R, sum: R) -> R {
        sum.add_words(left.dot_bytes(right))
    }

    #[inline(always)]
    fn finish(sum: R, _: R) -> R {
        sum
    }
}

#[inline(always)]
fn multiply<R: Words, M: Multiplier<R>>(pairs: Pairs<'_>, out: &mut [i32], ahead: Prefetch) {
    let Pairs { left, strides, right, depth, width, columns } = pairs;
    let (rows, columns) = (out.len() / width, columns.next_multiple_of(R::LANES));
    assert!(rows > 0 && depth > 0 && columns <= width);
    assert!(
        (rows - 1) * strides[0] + (depth - 1) * strides[1] < left.len()
            && depth * width <= right.len()
    );
    let mut ahead = ahead.spread(rows / TILE_ROWS * columns.div_ceil(R::TILE * R::LANES));
    let mut column = 0;
    while column < columns {
        let (registers, mut row) = (((columns - column) / R::LANES).min(R::TILE), 0);
        while row < rows {
            ahead.fetch::<R>();
            let height = if rows - row >= TILE_ROWS { TILE_ROWS } else { 1 };
            macro_rules! of {
                ($($count:literal)+) => {$(
                    if const { $count <= R::TILE } && registers == $count {
                        // SAFETY: the operands were checked above, and the tile lies within the result.
                        unsafe {
                            match height {
                                1 => tile::<R, M, 1, $count>(pairs, [row, column], out),
                                _ => tile::<R, M, TILE_ROWS, $count>(pairs, [row, column], out),
                            }
                        }
                    }
                )+};
            }
            of!(1 2 3 4);
            row += height;
        }
        column += registers * R::LANES;
    }
}

/// # Safety
/// The operands and `out` must hold the `H` rows and `N` registers that start at this place.
#[inline(always)]
unsafe fn tile<R: Words, M: Multiplier<R>, const H: usize, const N: usize>(
    Pairs { left, strides, right, depth, width, .. }: Pairs<'_>,
    [row, column]: [usize; 2],
    out: &mut [i32],
) {
    // SAFETY: every place is within the tile's rows and columns, which the caller promises.
    unsafe {
        let (left, right) = (left.as_ptr().add(row * strides[0]), right.as_ptr().add(column));
        let mut sums = [[R::zero(); N]; H];
        for k in 0..depth {
            let mut pieces = [R::zero(); N];
            for (at, piece) in pieces.iter_mut().enumerate() {
                *piece = R::read(right.add(k * width + at * R::LANES).cast());
            }
            for (row, sums) in sums.iter_mut().enumerate() {
                let factor = R::splat_integer(*left.add(row * strides[0] + k * strides[1]));
                for at in 0..N {
                    sums[at] = M::multiply_add(factor, pieces[at], sums[at]);
                }
            }
        }
        for (below, sums) in sums.iter().enumerate() {
            for (at, &sum) in sums.iter().enumerate() {
                let place =
                    out.as_mut_ptr().add((row + below) * width + column + at * R::LANES).cast();
                M::finish(sum, R::read(place)).write(place);
            }
        }
    }
}

/// Adds rows of inputs times [`pair_weights`] to `out`, exactly but for one rounding.
#[inline(always)]
fn dense_sums<R: Words>(pairs: Pairs<'_>, out: &mut [i32], ahead: Prefetch) {
    multiply::<R, OfWords>(pairs, out, ahead);
}

/// Sets `out` to columns of [`pair_inputs`] times pairs of hidden bytes. The sums wrap.
#[inline(always)]
fn dense_gradient<R: Words>(pairs: Pairs<'_>, out: &mut [i16], ahead: Prefetch) {
    multiply::<R, OfBytes>(pairs, cast_mut(out), ahead);
}

/// VNNI adds as it multiplies. That gives the same sums in half the instructions.
#[cfg(target_arch = "x86_64")]
mod vnni {
    use super::{Multiplier, Pairs, Prefetch, multiply};
    use crate::kernel::avx512::Avx512;

    cpufeatures::new!(check, "avx512vnni");
    pub(super) use check::get as is_here;

    struct Fused;

    impl Multiplier<Avx512> for Fused {
        #[inline(always)]
        fn multiply_add(left: Avx512, right: Avx512, sum: Avx512) -> Avx512 {
            // SAFETY: this touches no memory, and is named only in `dense_sums`, which has VNNI.
            Avx512::from_bits(unsafe {
                core::arch::x86_64::_mm512_dpwssd_epi32(sum.bits(), left.bits(), right.bits())
            })
        }
    }

    #[target_feature(enable = "avx512f,avx512bw,avx512dq,avx512vl,avx512vnni")]
    pub(super) fn dense_sums(pairs: Pairs<'_>, out: &mut [i32], ahead: Prefetch) {
        multiply::<Avx512, Fused>(pairs, out, ahead);
    }
}

impl crate::kernel::Kernel {
    /// [`dense_sums`], with VNNI where the CPU has it.
    pub(crate) fn add_dense(self, pairs: Pairs<'_>, out: &mut [i32], ahead: Prefetch) {
        #[cfg(target_arch = "x86_64")]
        if self.0 == crate::kernel::Isa::Avx512 && vnni::is_here() {
            // SAFETY: the CPU has reported AVX-512, and has just reported VNNI.
            return unsafe { vnni::dense_sums(pairs, out, ahead) };
        }
        self.dense_sums(pairs, out, ahead);
    }
}

/// Joins each two rows of weights into one row of pairs.
#[inline(always)]
fn pair_weights<R: Words>(weights: &[i16], width: usize, pairs: &mut [i32]) {
    for (rows, pairs) in weights.chunks_exact(2 * width).zip(pairs.chunks_exact_mut(width)) {
        let (even, odd) = rows.split_at(width);
        let registers = even.chunks_exact(R::WORDS).zip(odd.chunks_exact(R::WORDS));
        for ((even, odd), pairs) in registers.zip(pairs.chunks_exact_mut(R::WORDS)) {
            let [low, high] = R::load_words(even).interleave(R::load_words(odd));
            low.store_integers(pairs);
            high.store_integers(&mut pairs[R::LANES..]);
        }
    }
}

/// Rounds each input of the data and of the model to a byte, and puts the two side by side, twice,
/// so that one plain load spreads them over a register.
#[inline(always)]
fn pair_inputs<R: Words>(
    (data, stride): (&[i16], usize),
    (model, width): (&[i16], usize),
    dither: u32,
    pairs: &mut [i32],
) {
    let offsets = &mut Aligned([0; WIDE]).0;
    for (column, offset) in offsets.iter_mut().enumerate() {
        *offset = dither.wrapping_add(40_503 * column as u32) as i16;
    }
    let (scale, low_byte) = (R::splat_word(BYTE_ONE << 8), R::splat_word(0xff));
    let rows = data.chunks_exact(stride).zip(model.chunks_exact(width));
    for (row, ((data, model), pairs)) in rows.zip(pairs.chunks_exact_mut(ROW_OF_PAIRS)).enumerate()
    {
        let turn = R::splat_word((row as u32).wrapping_mul(27_146) as i16);
        for at in (0..width).step_by(R::WORDS) {
            // Both get the same dither, so their errors cancel where they are nearly equal.
            let dither = R::load_words(&offsets[at..]).add_words(turn).shift_words_right(8);
            let data = R::load_words(&data[at..]).mul_fraction(scale).add_words(dither);
            let model = R::load_words(&model[at..]).mul_fraction(scale).add_words(dither);
            let pair = data.shift_words_right(8).xor(model.xor(model.and(low_byte)));
            let [low, high] = pair.interleave(pair);
            low.store_integers(&mut pairs[at..]);
            high.store_integers(&mut pairs[at + R::LANES..]);
        }
    }
}

/// Transposes rows of `width` words. Both sides are whole bands.
#[inline(always)]
fn transpose_words<R: Words>(from: &[i16], width: usize, to: &mut [i16]) {
    let rows = from.len() / width;
    assert!(to.len() == from.len() && rows.is_multiple_of(BAND) && width.is_multiple_of(BAND));
    assert!(cast::<i16, i32>(to).len() == to.len() / 2);
    // Pairs of rows make 32-bit pieces, which move as floats do.
    let square = &mut Aligned([0; GROUP * BAND]).0;
    for row in (0..rows).step_by(R::WORDS) {
        for column in (0..width).step_by(R::WORDS) {
            // SAFETY: the square of `WORDS` rows and columns lies within both, and `to` is aligned
            // for pieces, as was just checked. `square` holds `LANES` rows of `WORDS` pieces.
            unsafe {
                for pair in 0..R::LANES {
                    let even = from.as_ptr().add((row + 2 * pair) * width + column);
                    let [low, high] =
                        R::read_words(even).interleave(R::read_words(even.add(width)));
                    low.store_integers(&mut square[pair * R::WORDS..]);
                    high.store_integers(&mut square[pair * R::WORDS + R::LANES..]);
                }
                for half in [0, R::LANES] {
                    let place = to.as_mut_ptr().add((column + half) * rows + row);
                    R::transpose(
                        square.as_ptr().add(half).cast(),
                        R::WORDS,
                        place.cast(),
                        rows / 2,
                    );
                }
            }
        }
    }
}

dispatch! {
    fn dense_sums(pairs: Pairs<'_>, out: &mut [i32], ahead: Prefetch);
    fn dense_gradient(pairs: Pairs<'_>, out: &mut [i16], ahead: Prefetch);
    fn pair_weights(weights: &[i16], width: usize, pairs: &mut [i32]);
    fn pair_inputs(data_and_stride: (&[i16], usize), model_and_width: (&[i16], usize), dither: u32, pairs: &mut [i32]);
    fn transpose_words(from: &[i16], width: usize, to: &mut [i16]);
}
