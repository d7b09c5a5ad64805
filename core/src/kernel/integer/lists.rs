//! Products that skip zeros. Each output row is a short list of a table's rows, added in registers.

use super::words::Words;
use super::{BAND, WIDE};
use crate::kernel::Bits;
use crate::kernel::register::{Register, SET_LANES};

/// Lists are written a register at a time, so this many places past the last may be written too.
pub(crate) const SPARE_INDICES: usize = 64;

/// Row `r` lists the rows `indices[starts[r]..starts[r + 1]]` of some table.
#[derive(Clone, Copy)]
pub(crate) struct Lists<'a> {
    pub(crate) starts: &'a [u32],
    pub(crate) indices: &'a [u8],
}

/// What a listed row is multiplied by: for index `i` of list `r`, the word at
/// `r * strides[0] + i * strides[1]`.
#[derive(Clone, Copy)]
pub(crate) struct Factors<'a> {
    pub(crate) words: &'a [i16],
    pub(crate) strides: [usize; 2],
}

/// Memory that is needed next, and is fetched a few cache lines at a time between other sums.
#[derive(Clone, Copy)]
pub(crate) struct Ahead {
    next: *const u8,
    lines: usize,
}

impl Ahead {
    /// The memory is never read, so it need not be borrowed.
    pub(crate) fn of<T>(memory: *const [T]) -> Self {
        Self { next: memory.cast(), lines: memory.len() * size_of::<T>() / 64 }
    }

    /// The lines to fetch in each of so many turns. Many more would only queue for the memory.
    #[inline(always)]
    pub(super) fn share(self, turns: usize) -> usize {
        self.lines.div_ceil(turns.max(1)).min(16)
    }

    #[inline(always)]
    pub(super) fn fetch<R: Register>(&mut self, lines: usize) {
        for _ in 0..lines.min(self.lines) {
            R::prefetch(self.next);
            (self.next, self.lines) = (self.next.wrapping_add(64), self.lines - 1);
        }
    }
}

/// Lists the set bits among the first `width` of each of `starts.len() - 1` rows. `indices` needs
/// [`SPARE_INDICES`] at its end.
#[inline(always)]
#[allow(clippy::extra_unused_type_parameters)] // `dispatch!` names a register type in every call.
fn list_bits<R>(bits: Bits<'_>, width: usize, starts: &mut [u32], indices: &mut [u8]) {
    let (words, mut count) = (width.div_ceil(64), 0);
    assert!(width <= WIDE);
    starts[0] = 0;
    for (row, end) in starts[1..].iter_mut().enumerate() {
        for word in 0..words {
            let mask = bits.words[row * bits.row_stride + word * bits.word_stride];
            let (room, mut used) = (&mut indices[count..][..mask.count_ones() as usize + 8], 0);
            for (place, byte) in (8 * word as u64..).zip(mask.to_le_bytes()) {
                let set = u64::from_le_bytes(SET_LANES[usize::from(byte)])
                    + place * 0x0808_0808_0808_0808;
                // SAFETY: `used` is at most the count of the mask's bits, and `room` has eight more.
                unsafe { room.as_mut_ptr().add(used).cast::<u64>().write_unaligned(set) };
                used += byte.count_ones() as usize;
            }
            count += used;
        }
        *end = count as u32;
    }
}

/// VBMI2 lists the bits of a whole word in one instruction.
#[cfg(target_arch = "x86_64")]
mod vbmi2 {
    use core::arch::x86_64::*;

    use super::{Bits, SPARE_INDICES};

    cpufeatures::new!(check, "avx512vbmi2");
    pub(super) use check::get as is_here;

    #[target_feature(enable = "avx512f,avx512bw,avx512vbmi2,popcnt")]
    pub(super) fn list_bits(bits: Bits<'_>, width: usize, starts: &mut [u32], indices: &mut [u8]) {
        let places: [u8; 64] = core::array::from_fn(|place| place as u8);
        // SAFETY: the array holds a register, and the load needs no alignment.
        let (places, mut count) = (unsafe { _mm512_loadu_si512(places.as_ptr().cast()) }, 0);
        starts[0] = 0;
        for (row, end) in starts[1..].iter_mut().enumerate() {
            for word in 0..width.div_ceil(64) {
                let mask = bits.words[row * bits.row_stride + word * bits.word_stride];
                let places = _mm512_add_epi8(places, _mm512_set1_epi8(64 * word as i8));
                let room = &mut indices[count..][..SPARE_INDICES];
                // SAFETY: `room` holds a register, and the store needs no alignment.
                unsafe {
                    _mm512_storeu_si512(
                        room.as_mut_ptr().cast(),
                        _mm512_mask_compress_epi8(places, mask, places),
                    )
                };
                count += mask.count_ones() as usize;
            }
            *end = count as u32;
        }
    }
}

impl crate::kernel::Kernel {
    /// [`list_bits`], with VBMI2 where the CPU has it.
    pub(crate) fn list_set_bits(
        self,
        bits: Bits<'_>,
        width: usize,
        starts: &mut [u32],
        indices: &mut [u8],
    ) {
        #[cfg(target_arch = "x86_64")]
        if self.0 == crate::kernel::Isa::Avx512 && vbmi2::is_here() {
            // SAFETY: the CPU has reported AVX-512, and has just reported VBMI2.
            return unsafe { vbmi2::list_bits(bits, width, starts, indices) };
        }
        self.list_bits(bits, width, starts, indices);
    }
}

/// The operands of one product, all checked against each other.
struct Product<'a> {
    lists: Lists<'a>,
    factors: Option<Factors<'a>>,
    table: &'a [i16],
    start: Option<&'a [i16]>,
    out: &'a mut [i16],
    ahead: Ahead,
}

/// Sets each row of `out` to `start` plus its list's rows of `table`, or adds those to it if
/// `start` is `None`. Without `factors`, they are all 1. The sums wrap.
#[inline(always)]
fn sum_listed<R: Words>(
    lists: Lists<'_>,
    factors: Option<Factors<'_>>,
    (table, width): (&[i16], usize),
    start: Option<&[i16]>,
    out: &mut [i16],
    ahead: Ahead,
) {
    assert!(width.is_multiple_of(BAND) && width <= WIDE);
    let rows = out.len() / width;
    let indices = &lists.indices[..lists.starts[rows] as usize];
    let last = usize::from(indices.iter().fold(0, |last, &index| index.max(last)));
    assert!(
        rows > 0 && (last + 1) * width <= table.len() && start.is_none_or(|row| row.len() >= width)
    );
    assert!(factors.is_none_or(|Factors { words, strides }| {
        indices.is_empty() || (rows - 1) * strides[0] + last * strides[1] < words.len()
    }));
    let mut product =
        Product { lists: Lists { indices, ..lists }, factors, table, start, out, ahead };
    match width / BAND {
        1 => product.strips::<R, 32>(),
        2 => product.strips::<R, 64>(),
        3 => product.strips::<R, 96>(),
        _ => product.strips::<R, WIDE>(),
    }
}

const fn strip_registers<R: Words>(width: usize) -> usize {
    match width / R::WORDS {
        16.. => 8,
        12 => 6,
        few => few,
    }
}

impl Product<'_> {
    /// Covers the width with strips whose sums fit in the registers.
    #[inline(always)]
    fn strips<R: Words, const WIDTH: usize>(&mut self) {
        for first in (0..WIDTH).step_by(strip_registers::<R>(WIDTH) * R::WORDS) {
            // Constant conditions keep the compiler from making the strips that are not used.
            macro_rules! of {
                ($($count:literal)+) => {$(
                    if const { strip_registers::<R>(WIDTH) == $count } {
                        match self.factors {
                            None => self.strip::<R, $count, WIDTH, false>(first),
                            Some(_) => self.strip::<R, $count, WIDTH, true>(first),
                        }
                    }
                )+};
            }
            of!(1 2 3 4 6 8);
        }
    }

    #[inline(always)]
    fn strip<R: Words, const N: usize, const WIDTH: usize, const SCALED: bool>(
        &mut self,
        first: usize,
    ) {
        assert!(first + N * R::WORDS <= WIDTH);
        let Factors { words, strides } =
            self.factors.unwrap_or(Factors { words: &[], strides: [0; 2] });
        let (table, mut ahead) = (self.table.as_ptr().wrapping_add(first), self.ahead);
        let lines = ahead.share(self.out.len() / WIDTH);
        let rows = self.lists.starts.windows(2).zip(self.out.chunks_exact_mut(WIDTH));
        for (row, (span, out)) in rows.enumerate() {
            ahead.fetch::<R>(lines);
            let start = &self.start.unwrap_or(out)[first..][..N * R::WORDS];
            let mut sums = [R::zero(); N];
            for (at, sum) in sums.iter_mut().enumerate() {
                *sum = R::load_words(&start[at * R::WORDS..]);
            }
            let factors = words.as_ptr().wrapping_add(row * strides[0]);
            for &index in &self.lists.indices[span[0] as usize..span[1] as usize] {
                let index = usize::from(index);
                // SAFETY: `sum_listed` checked the largest index against the table, whose rows are
                // at least `WIDTH` long, and against the factors. The strip lies within a row.
                unsafe {
                    let factor = if SCALED {
                        R::splat_word(*factors.add(index * strides[1]))
                    } else {
                        R::zero()
                    };
                    for (at, sum) in sums.iter_mut().enumerate() {
                        let term = R::read_words(table.add(index * WIDTH + at * R::WORDS));
                        *sum = sum.add_words(if SCALED { term.mul_fraction(factor) } else { term });
                    }
                }
            }
            for (at, sum) in sums.iter().enumerate() {
                sum.store_words(&mut out[first + at * R::WORDS..]);
            }
        }
        self.ahead = ahead;
    }
}

/// Adds words to wider sums, before they can overflow.
#[inline(always)]
fn add_widened<R: Words>(words: &[i16], sums: &mut [i32]) {
    for (words, sums) in words.chunks_exact(R::LANES).zip(sums.chunks_exact_mut(R::LANES)) {
        R::load_widened(words).wrapping_add(R::load_integers(sums)).store_integers(sums);
    }
}

dispatch! {
    fn list_bits(bits: Bits<'_>, width: usize, starts: &mut [u32], indices: &mut [u8]);
    fn sum_listed(lists: Lists<'_>, factors: Option<Factors<'_>>, table_and_width: (&[i16], usize), start: Option<&[i16]>, out: &mut [i16], ahead: Ahead);
    fn add_widened(words: &[i16], sums: &mut [i32]);
}
