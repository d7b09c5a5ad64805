//! Products that skip zeros. Each output row is a few marked rows of a table, added in registers.
//!
//! The marks are bits, which are walked in the integer registers. A list of indices would take a
//! load for each, and these loops are bound by their loads.

use core::hint::select_unpredictable;

use super::prefetch::Prefetcher;
use super::words::Words;
use super::{Aligned, BAND, Prefetch, ROW_OF_PAIRS, WIDE};
use crate::kernel::GROUP;

static ZEROS: Aligned<[i16; WIDE]> = Aligned([0; WIDE]);

/// What a product's sums start from.
#[derive(Clone, Copy)]
pub(crate) enum Start<'a> {
    Zero,
    /// The same for every row.
    Row(&'a [i16]),
    /// The values that are already in the result.
    Held,
}

/// For each output row, a bit for each of a table's first 64 rows, and one for each of the next 64.
#[derive(Clone, Copy)]
pub(crate) struct Marks<'a> {
    low: &'a [u64],
    /// The bits for rows 64 and up of the table. It may be empty if none of them is set.
    high: &'a [u64],
}

impl<'a> Marks<'a> {
    /// The marks of so many `rows`, whose second words start `stride` after their first.
    pub(crate) fn new(words: &'a [u64], stride: usize, rows: usize) -> Self {
        Self { low: &words[..rows], high: words.get(stride..stride + rows).unwrap_or_default() }
    }

    /// The table's rows that any of `count` rows has marked.
    #[inline(always)]
    fn of(self, first: usize, count: usize) -> [u64; 2] {
        let either = |words: &[u64]| {
            words.get(first..first + count).map_or(0, |words| words.iter().fold(0, |a, b| a | b))
        };
        [either(self.low), either(self.high)]
    }

    /// How many rows the table must have.
    #[inline(always)]
    fn reach(self) -> usize {
        let [low, high] = self.of(0, self.low.len());
        128 - (u128::from(high) << 64 | u128::from(low)).leading_zeros() as usize
    }
}

/// Rows of so many `columns`, which are whole groups, padded to whole bands as the result's are.
/// The result's padding may be worked out, or left as it is.
#[derive(Clone, Copy)]
pub(crate) struct Table<'a> {
    pub(crate) words: &'a [i16],
    pub(crate) columns: usize,
}

/// What a marked row is multiplied by.
trait Factors: Copy {
    /// The output rows that share their marks, and so their loads.
    const ROWS: usize = 1;

    /// # Safety
    /// There must be a factor for this output row and this row of the table.
    unsafe fn get<R: Words>(self, row: usize, index: usize) -> R;
    fn times<R: Words>(factor: R, words: R) -> R;
}

#[derive(Clone, Copy)]
struct Ones;

impl Factors for Ones {
    #[inline(always)]
    unsafe fn get<R: Words>(self, _: usize, _: usize) -> R {
        R::zero()
    }

    #[inline(always)]
    fn times<R: Words>(_: R, words: R) -> R {
        words
    }
}

/// A tile of inputs, and the distance between its rows.
#[derive(Clone, Copy)]
struct Fractions<'a>(&'a [i16], usize);

impl Factors for Fractions<'_> {
    #[inline(always)]
    unsafe fn get<R: Words>(self, row: usize, index: usize) -> R {
        // SAFETY: the caller promises this place.
        R::splat_word(unsafe { *self.0.as_ptr().add(row * self.1).add(index) })
    }

    #[inline(always)]
    fn times<R: Words>(factor: R, words: R) -> R {
        words.mul_fraction(factor)
    }
}

/// The columns of `pair_inputs`.
#[derive(Clone, Copy)]
struct BytePairs<'a, const ROWS: usize>(&'a [i32]);

impl<const ROWS: usize> Factors for BytePairs<'_, ROWS> {
    const ROWS: usize = ROWS;

    #[inline(always)]
    unsafe fn get<R: Words>(self, row: usize, index: usize) -> R {
        // SAFETY: the caller promises this place.
        R::splat_integer(unsafe { *self.0.as_ptr().add(row).add(index * ROW_OF_PAIRS) })
    }

    #[inline(always)]
    fn times<R: Words>(factor: R, words: R) -> R {
        factor.dot_bytes(words)
    }
}

/// Sets each row of `out` to `start` plus its marked rows of the table.
/// They are multiplied by a tile of `fractions`, if there is one. The sums wrap.
#[inline(always)]
fn sum_marked<R: Words>(
    marks: Marks<'_>,
    fractions: Option<(&[i16], usize)>,
    table: Table<'_>,
    start: Start<'_>,
    out: &mut [i16],
    ahead: Prefetch,
) {
    let ahead = ahead.spread(marks.low.len() * table.columns.div_ceil(8 * R::WORDS));
    let (mut product, reach) = Product::new(marks, table, start, out, ahead);
    match fractions {
        // SAFETY: ones are never read.
        None => unsafe { product.run::<R, _>(Ones) },
        Some((tile, stride)) => {
            assert!(reach <= stride && marks.low.len() * stride <= tile.len());
            // SAFETY: the tile has a row for each output row, with a place for every mark.
            unsafe { product.run::<R, _>(Fractions(tile, stride)) }
        }
    }
}

/// As `dense_gradient`, for an even number of inputs that are zero in the rows they do not mark.
#[inline(always)]
fn marked_gradient<R: Words>(
    marks: Marks<'_>,
    pairs: &[i32],
    table: Table<'_>,
    out: &mut [i16],
    ahead: Prefetch,
) {
    // Neighbouring pixels are mostly set together. They share their loads if the registers hold both.
    let rows = if R::WORDS == BAND { 2 } else { 1 };
    let ahead = ahead.spread(marks.low.len() / rows * table.columns.div_ceil(8 * R::WORDS));
    let (mut product, reach) = Product::new(marks, table, Start::Zero, out, ahead);
    assert!(reach * ROW_OF_PAIRS <= pairs.len() && marks.low.len() <= ROW_OF_PAIRS);
    assert!(marks.low.len().is_multiple_of(2));
    // SAFETY: `pairs` has a row for every mark, with a place for each output row.
    unsafe {
        if const { R::WORDS == BAND } {
            product.run::<R, _>(BytePairs::<2>(pairs))
        } else {
            product.run::<R, _>(BytePairs::<1>(pairs))
        }
    }
}

/// The operands of one product, checked against each other.
struct Product<'a> {
    marks: Marks<'a>,
    table: Table<'a>,
    start: Option<&'a [i16]>,
    out: &'a mut [i16],
    ahead: Prefetcher,
}

impl<'a> Product<'a> {
    /// Also returns the rows of the table that can be marked.
    #[inline(always)]
    fn new(
        marks: Marks<'a>,
        table: Table<'a>,
        start: Start<'a>,
        out: &'a mut [i16],
        ahead: Prefetcher,
    ) -> (Self, usize) {
        let (Table { words, columns }, reach) = (table, marks.reach());
        let stride = columns.next_multiple_of(BAND);
        assert!(columns.is_multiple_of(GROUP) && (GROUP..=WIDE).contains(&columns));
        assert!(reach * stride <= words.len() && marks.low.len() * stride == out.len());
        let start = match start {
            Start::Zero => Some(&ZEROS.0[..]),
            Start::Row(row) => Some(row),
            Start::Held => None,
        };
        assert!(start.is_none_or(|row| row.len() >= stride));
        (Self { marks, table, start, out, ahead }, reach)
    }

    /// # Safety
    /// There must be a factor for every mark of every output row.
    #[inline(always)]
    unsafe fn run<R: Words, F: Factors>(&mut self, factors: F) {
        let columns = self.table.columns.next_multiple_of(least_columns::<R>());
        // Constant conditions keep the compiler from making the cases that cannot occur.
        macro_rules! of {
            ($($count:literal)+) => {$(
                if const { $count % least_columns::<R>() == 0 } && columns == $count {
                    // SAFETY: the caller promises the factors, and these columns fit in a row.
                    unsafe { self.strips::<R, F, $count>(factors) }
                }
            )+};
        }
        of!(16 32 48 64 80 96 112 128);
    }

    /// Covers the columns with strips whose sums fit in eight registers.
    ///
    /// # Safety
    /// As for `run`, and `COLUMNS` must be padded to the length of a row.
    #[inline(always)]
    unsafe fn strips<R: Words, F: Factors, const COLUMNS: usize>(&mut self, factors: F) {
        let widest = 8 / F::ROWS * R::WORDS;
        macro_rules! of {
            ($($count:literal)+) => {$(
                if const { $count == 8 / F::ROWS && $count * R::WORDS <= COLUMNS } {
                    for strip in 0..COLUMNS / widest {
                        // SAFETY: the caller promises the factors, and the strip is within the columns.
                        unsafe { self.strip::<R, F, $count, COLUMNS>(factors, strip * widest) }
                    }
                }
                if const { $count == COLUMNS / R::WORDS % (8 / F::ROWS) } {
                    // SAFETY: as above, for the columns that are left over.
                    unsafe { self.strip::<R, F, $count, COLUMNS>(factors, COLUMNS - COLUMNS % widest) }
                }
            )+};
        }
        of!(1 2 3 4 5 6 7 8);
    }

    /// # Safety
    /// As for `strips`, and `N` registers from `first` on must lie within a row.
    #[inline(always)]
    unsafe fn strip<R: Words, F: Factors, const N: usize, const COLUMNS: usize>(
        &mut self,
        factors: F,
        first: usize,
    ) {
        let (marks, stride, mut ahead) = (self.marks, COLUMNS.next_multiple_of(BAND), self.ahead);

        let (table, out) = (self.table.words.as_ptr(), self.out.as_mut_ptr());
        let (start, step) = self.start.map_or((out.cast_const(), stride), |row| (row.as_ptr(), 0));
        for row in (0..marks.low.len() / F::ROWS).map(|turn| turn * F::ROWS) {
            ahead.fetch::<R>();
            let [low, high] = marks.of(row, F::ROWS);
            if low | high == 0 && step != 0 {
                continue;
            }
            let mut sums = [[R::zero(); N]; 2];
            // SAFETY: `new` checked the marks against the table, and `start` and `out` against the
            // rows. The caller promises the factors and the strip.
            unsafe {
                for (below, sums) in sums[..F::ROWS].iter_mut().enumerate() {
                    for (at, sum) in sums.iter_mut().enumerate() {
                        *sum =
                            R::read_words(start.add((row + below) * step + first + at * R::WORDS));
                    }
                }

                let (mut word, mut base) = select_unpredictable(low == 0, (high, 64), (low, 0));
                // One loop serves both words of marks, because the CPU mispredicts the end of every
                // loop.
                for _ in 0..low.count_ones() + high.count_ones() {
                    let (index, rest) =
                        (base + word.trailing_zeros() as usize, word & word.wrapping_sub(1));
                    (word, base) = select_unpredictable(rest == 0, (high, 64), (rest, base));
                    let terms = table.add(first).add(index * stride);
                    for (below, sums) in sums[..F::ROWS].iter_mut().enumerate() {
                        let factor = factors.get::<R>(row + below, index);
                        for (at, sum) in sums.iter_mut().enumerate() {
                            let term = R::read_words(terms.add(at * R::WORDS));
                            *sum = sum.add_words(F::times(factor, term));
                        }
                    }
                }
                for (below, sums) in sums[..F::ROWS].iter().enumerate() {
                    for (at, sum) in sums.iter().enumerate() {
                        sum.write_words(out.add((row + below) * stride + first + at * R::WORDS));
                    }
                }
            }
        }
        self.ahead = ahead;
    }
}

/// Skipping the padding needs more compiled cases, which is worth it only where a register holds
/// just one group.
const fn least_columns<R: Words>() -> usize {
    if R::WORDS == GROUP { GROUP } else { BAND }
}

/// Moves 16-bit sums into 32-bit ones before they can overflow. With `keeps` they are added to the
/// 32-bit sums, and otherwise they replace them.
#[inline(always)]
fn widen<R: Words>(words: &[i16], sums: &mut [i32], keeps: bool) {
    for (words, sums) in words.chunks_exact(R::LANES).zip(sums.chunks_exact_mut(R::LANES)) {
        let held = if keeps { R::load_integers(sums) } else { R::zero() };
        R::load_widened(words).wrapping_add(held).store_integers(sums);
    }
}

dispatch! {
    fn sum_marked(marks: Marks<'_>, fractions: Option<(&[i16], usize)>, table: Table<'_>, start: Start<'_>, out: &mut [i16], ahead: Prefetch);
    fn marked_gradient(marks: Marks<'_>, pairs: &[i32], table: Table<'_>, out: &mut [i16], ahead: Prefetch);
    fn widen(words: &[i16], sums: &mut [i32], keeps: bool);
}
