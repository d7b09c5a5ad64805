//! Products that skip zeros. Each output row is a short list of panel rows, added up in registers.
//!
//! All of them add in index order, as the dense product does, so they give the same sums as it.

use super::register::Register;
use super::{GROUP, PANEL};

/// How many rows of a panel fit in the L1 cache together.
pub(crate) const CACHED_ROWS: usize = 128;
/// With fewer non-zeros than one in this many, taking the panel in blocks costs more than it saves.
const SPARSEST_BLOCKED: usize = 8;
/// How many lists `blocked_list_strip` takes at once. It keeps a cursor for each on the stack.
const CURSORS: usize = 128;
/// Lists that average this long are taken two at a time.
const SHORTEST_PAIRED: usize = 32;
/// The most cache lines to prefetch at once. More would only queue for the memory system.
const MOST_LINES_AHEAD: usize = 8;

/// Rows given by their non-zeros: row `r` is `starts[r]..starts[r + 1]` of the other two.
#[derive(Clone, Copy)]
pub(crate) struct Lists<'a> {
    pub(crate) starts: &'a [u32],
    pub(crate) indices: &'a [u32],
    pub(crate) values: &'a [f32],
}

/// Rows of zeros and ones: word `w` of row `r` is at `r * row_stride + w * word_stride`.
#[derive(Clone, Copy)]
pub(crate) struct Bits<'a> {
    pub(crate) words: &'a [u64],
    pub(crate) row_stride: usize,
    pub(crate) word_stride: usize,
}

/// `N` registers' worth of the columns of a panel.
#[derive(Clone, Copy)]
struct Strip<'a, const N: usize> {
    panel: &'a [f32],
    rows: usize,
    width: usize,
    first: usize,
}

impl<'a, const N: usize> Strip<'a, N> {
    #[inline(always)]
    fn new<R: Register>(panel: &'a [f32], width: usize, first: usize) -> Self {
        assert!(first + N * R::LANES <= width);
        Self { panel, rows: panel.len() / width, width, first }
    }

    #[inline(always)]
    fn row<R: Register>(&self, row: usize) -> [R; N] {
        assert!(row < self.rows);
        // SAFETY: the row was just checked.
        unsafe { self.row_unchecked(row) }
    }

    /// # Safety
    /// `row` must be below `self.rows`.
    #[inline(always)]
    unsafe fn row_unchecked<R: Register>(&self, row: usize) -> [R; N] {
        let start = row * self.width + self.first;
        let mut registers = [R::zero(); N];
        for (index, register) in registers.iter_mut().enumerate() {
            // SAFETY: the caller promises the row, and `new` checked that the strip lies within one.
            *register = unsafe { R::read(self.panel.as_ptr().add(start + index * R::LANES)) };
        }
        registers
    }

    /// Adds row `first + n` for each bit `n` of `mask`.
    #[inline(always)]
    fn add_rows<R: Register>(&self, first: usize, mut mask: u64, sums: &mut [R; N]) {
        assert!(first + 64 - mask.leading_zeros() as usize <= self.rows);
        while mask != 0 {
            // SAFETY: the row of the highest bit was just checked.
            let row = unsafe { self.row_unchecked::<R>(first + mask.trailing_zeros() as usize) };
            for (sum, value) in sums.iter_mut().zip(row) {
                *sum = sum.add(value);
            }
            mask &= mask - 1;
        }
    }

    /// As `add_rows` for the first 128 rows. One loop over both words of the mask is faster than
    /// two, because the CPU mispredicts the end of each loop.
    #[inline(always)]
    fn add_first_rows<R: Register>(&self, mut mask: u128, sums: &mut [R; N]) {
        assert!(128 - mask.leading_zeros() as usize <= self.rows);
        for _ in 0..mask.count_ones() {
            // SAFETY: a bit is left, and the row of the highest was just checked.
            let row = unsafe { self.row_unchecked::<R>(mask.trailing_zeros() as usize) };
            for (sum, value) in sums.iter_mut().zip(row) {
                *sum = sum.add(value);
            }
            mask &= mask - 1;
        }
    }

    #[inline(always)]
    fn add_scaled<R: Register>(&self, row: usize, factor: f32, sums: &mut [R; N]) {
        add_terms(factor, self.row::<R>(row), sums);
    }

    #[inline(always)]
    fn load<R: Register>(&self, from: &[f32]) -> [R; N] {
        let mut sums = [R::zero(); N];
        for (sum, lanes) in
            sums.iter_mut().zip(from[self.first..][..N * R::LANES].chunks_exact(R::LANES))
        {
            *sum = R::load(lanes);
        }
        sums
    }

    #[inline(always)]
    fn store<R: Register>(&self, sums: [R; N], to: &mut [f32]) {
        for (sum, lanes) in
            sums.iter().zip(to[self.first..][..N * R::LANES].chunks_exact_mut(R::LANES))
        {
            sum.store(lanes);
        }
    }
}

/// Prefetches the weights that are needed next, a few cache lines at a time between other sums. A
/// row that is fetched only when its turn comes would stall the additions after it.
struct Prefetch<'a> {
    rest: &'a [f32],
    at_a_time: usize,
}

impl<'a> Prefetch<'a> {
    #[inline(always)]
    fn new(weights: &'a [f32], turns: usize) -> Self {
        let lines = weights.len().div_ceil(GROUP).div_ceil(turns.max(1));
        Self { rest: weights, at_a_time: lines.min(MOST_LINES_AHEAD) * GROUP }
    }

    #[inline(always)]
    fn fetch<R: Register>(&mut self) {
        let (now, rest) = self.rest.split_at(self.at_a_time.min(self.rest.len()));
        for line in now.chunks(GROUP) {
            R::prefetch(line.as_ptr().cast());
        }
        self.rest = rest;
    }
}

/// Calls `$body` with strips that cover a panel, each as wide as the registers allow.
macro_rules! for_each_strip {
    ($R:ident, $panel:expr, $width:expr, |$strip:ident| $body:expr) => {{
        let (panel, width): (&[f32], usize) = ($panel, $width);
        assert!(width % GROUP == 0 && (GROUP..=PANEL).contains(&width));
        if const { $R::LANES == 1 } {
            for first in (0..width).step_by(GROUP) {
                let $strip = Strip::<GROUP>::new::<$R>(panel, width, first);
                $body;
            }
        } else {
            for_each_strip!(@whole $R, panel, width, $strip, $body,
                (16 1 2 3 4) (8 2 4 6 8) (4 4 8 12 16));
        }
    }};
    (@whole $R:ident, $panel:ident, $width:ident, $strip:ident, $body:expr, $(($lanes:literal $($registers:literal)+))+) => {$(
        if const { $R::LANES == $lanes } {$(
            if $width == $lanes * $registers {
                let $strip = Strip::<$registers>::new::<$R>($panel, $lanes * $registers, 0);
                $body;
            }
        )+}
    )+};
}

/// Sets each row of `out` to `start + row * panel`, or adds the product to it if `start` is `None`.
#[inline(always)]
fn list_product<R: Register>(
    lists: Lists<'_>,
    panel: &[f32],
    width: usize,
    start: Option<&[f32]>,
    out: &mut [f32],
) {
    for_each_strip!(R, panel, width, |strip| list_strip::<R, _>(lists, strip, start, out));
}

#[inline(always)]
fn list_strip<R: Register, const N: usize>(
    lists: Lists<'_>,
    strip: Strip<'_, N>,
    start: Option<&[f32]>,
    out: &mut [f32],
) {
    let rows = out.len() / strip.width;
    let entries = lists.starts.get(rows).map_or(0, |end| end - lists.starts[0]) as usize;
    if strip.rows > 2 * CACHED_ROWS && entries > rows * (strip.rows / SPARSEST_BLOCKED) {
        for (first, out) in (0..).step_by(CURSORS).zip(out.chunks_mut(CURSORS * strip.width)) {
            blocked_list_strip::<R, N>(
                Lists { starts: &lists.starts[first..], ..lists },
                strip,
                start,
                out,
            );
        }
        return;
    }
    let mut paired = 0;
    if const { N <= 4 && R::FUSES } && entries >= rows * SHORTEST_PAIRED {
        paired = rows - rows % 2;
        paired_list_strip::<R, N>(lists, strip, start, out);
    }
    for (span, out) in lists.starts.windows(2).zip(out.chunks_exact_mut(strip.width)).skip(paired) {
        let span = span[0] as usize..span[1] as usize;
        let mut sums = strip.load::<R>(start.unwrap_or(out));
        for (&index, &value) in lists.indices[span.clone()].iter().zip(&lists.values[span]) {
            strip.add_scaled(index as usize, value, &mut sums);
        }
        strip.store(sums, out);
    }
}

/// As `list_product` from `start`, for a whole panel and the next one, which is `width` wide. Each
/// entry is then read once, and each list has one end to mispredict.
#[inline(always)]
fn double_list_product<R: Register>(
    lists: Lists<'_>,
    [left, right]: [&[f32]; 2],
    width: usize,
    start: &[f32],
    [upper, lower]: [&mut [f32]; 2],
) {
    macro_rules! of {
        ($(($lanes:literal $whole:literal: $($rest:literal)+))+) => {$($(
            if const { R::LANES == $lanes } && width == $rest * $lanes {
                let strips = (Strip::<$whole>::new::<R>(left, PANEL, 0), Strip::<$rest>::new::<R>(right, $rest * $lanes, 0));
                return double_list_strip::<R, $whole, $rest>(lists, strips, start, [upper, lower]);
            }
        )+)+};
    }
    // These are the cases whose sums fit in the registers.
    of!((16 4: 1 2 3 4) (8 8: 2 4 6));
    list_product::<R>(lists, left, PANEL, Some(start), upper);
    list_product::<R>(lists, right, width, Some(&start[PANEL..]), lower);
}

#[inline(always)]
fn double_list_strip<R: Register, const N: usize, const M: usize>(
    lists: Lists<'_>,
    (left, right): (Strip<'_, N>, Strip<'_, M>),
    start: &[f32],
    [upper, lower]: [&mut [f32]; 2],
) {
    assert!(left.rows == right.rows);
    let outs = upper.chunks_exact_mut(left.width).zip(lower.chunks_exact_mut(right.width));
    for (span, (upper, lower)) in lists.starts.windows(2).zip(outs) {
        let span = span[0] as usize..span[1] as usize;
        let mut sums = (left.load::<R>(start), right.load::<R>(&start[PANEL..]));
        for (&index, &value) in lists.indices[span.clone()].iter().zip(&lists.values[span]) {
            let factor = R::splat(value);
            for (sum, term) in sums.0.iter_mut().zip(left.row::<R>(index as usize)) {
                *sum = factor.fma(term, *sum);
            }
            for (sum, term) in sums.1.iter_mut().zip(right.row::<R>(index as usize)) {
                *sum = factor.fma(term, *sum);
            }
        }
        left.store(sums.0, upper);
        right.store(sums.1, lower);
    }
}

/// The same sums, for two rows at a time. With so few registers, one row's additions would each
/// have to wait for the last.
#[inline(always)]
fn paired_list_strip<R: Register, const N: usize>(
    lists: Lists<'_>,
    strip: Strip<'_, N>,
    start: Option<&[f32]>,
    out: &mut [f32],
) {
    for (ends, out) in lists.starts.windows(3).step_by(2).zip(out.chunks_exact_mut(2 * strip.width))
    {
        let (upper, lower) = out.split_at_mut(strip.width);
        let (first, middle, end) = (ends[0] as usize, ends[1] as usize, ends[2] as usize);
        let mut sums =
            [strip.load::<R>(start.unwrap_or(upper)), strip.load::<R>(start.unwrap_or(lower))];
        let entries =
            |from: usize, to: usize| lists.indices[from..to].iter().zip(&lists.values[from..to]);
        for ((&a, &of_a), (&b, &of_b)) in entries(first, middle).zip(entries(middle, end)) {
            strip.add_scaled(a as usize, of_a, &mut sums[0]);
            strip.add_scaled(b as usize, of_b, &mut sums[1]);
        }
        let common = (middle - first).min(end - middle);
        for (&index, &value) in entries(first + common, middle) {
            strip.add_scaled(index as usize, value, &mut sums[0]);
        }
        for (&index, &value) in entries(middle + common, end) {
            strip.add_scaled(index as usize, value, &mut sums[1]);
        }
        strip.store(sums[0], upper);
        strip.store(sums[1], lower);
    }
}

/// Adds `lists^T * tile` to `out`, an entry at a time. For a single panel, that costs less than
/// sorting the entries by column would.
#[inline(always)]
fn scatter_product<R: Register>(lists: Lists<'_>, tile: &[f32], width: usize, out: &mut [f32]) {
    for_each_strip!(R, tile, width, |strip| scatter_strip::<R, _>(lists, strip, out));
}

#[inline(always)]
fn scatter_strip<R: Register, const N: usize>(
    lists: Lists<'_>,
    strip: Strip<'_, N>,
    out: &mut [f32],
) {
    for (row, span) in lists.starts[..=strip.rows].windows(2).enumerate() {
        let (span, terms) = (span[0] as usize..span[1] as usize, strip.row::<R>(row));
        for (&index, &value) in lists.indices[span.clone()].iter().zip(&lists.values[span]) {
            let out = &mut out[index as usize * strip.width..][..strip.width];
            let mut sums = strip.load::<R>(out);
            add_terms(value, terms, &mut sums);
            strip.store(sums, out);
        }
    }
}

#[inline(always)]
fn add_terms<R: Register, const N: usize>(factor: f32, terms: [R; N], sums: &mut [R; N]) {
    // Most of a table's inputs are 1, and then a plain addition gives the same bits.
    let is_one = const { !R::FUSES } && factor == 1.0;
    let factor = if N <= 2 { R::splat(factor) } else { R::splat_sparing_loads(factor) };
    if is_one {
        for at in 0..N {
            sums[at] = terms[at].add(sums[at]);
        }
    } else {
        for at in 0..N {
            sums[at] = factor.fma(terms[at], sums[at]);
        }
    }
}

/// The same sums, taking a few rows of the panel at a time so that they stay in the nearest cache.
#[inline(always)]
fn blocked_list_strip<R: Register, const N: usize>(
    lists: Lists<'_>,
    strip: Strip<'_, N>,
    start: Option<&[f32]>,
    out: &mut [f32],
) {
    let (rows, mut cursors) = (out.len() / strip.width, [0; CURSORS]);
    cursors[..rows].copy_from_slice(&lists.starts[..rows]);
    for first in (0..strip.rows).step_by(CACHED_ROWS) {
        let (limit, start) = (strip.rows.min(first + CACHED_ROWS), start.filter(|_| first == 0));
        for ((cursor, &end), out) in
            cursors.iter_mut().zip(&lists.starts[1..]).zip(out.chunks_exact_mut(strip.width))
        {
            let (indices, values) = (&lists.indices[..end as usize], &lists.values[..end as usize]);
            let (mut sums, mut at) = (strip.load::<R>(start.unwrap_or(out)), *cursor as usize);
            while at < indices.len() && (indices[at] as usize) < limit {
                strip.add_scaled(indices[at] as usize, values[at], &mut sums);
                at += 1;
            }
            *cursor = at as u32;
            strip.store(sums, out);
        }
    }
}

/// As `list_product`, for rows of bits, which need only additions. `next` is fetched meanwhile.
#[inline(always)]
fn bit_product<R: Register>(
    bits: Bits<'_>,
    [panel, next]: [&[f32]; 2],
    width: usize,
    start: Option<&[f32]>,
    out: &mut [f32],
) {
    for_each_strip!(R, panel, width, |strip| bit_strip::<R, _>(bits, strip, next, start, out));
}

#[inline(always)]
fn bit_strip<R: Register, const N: usize>(
    bits: Bits<'_>,
    strip: Strip<'_, N>,
    next: &[f32],
    start: Option<&[f32]>,
    out: &mut [f32],
) {
    let mut ahead = Prefetch::new(next, out.len() / strip.width);
    let words = strip.rows.div_ceil(64);
    let word =
        |row: usize, word: usize| bits.words[row * bits.row_stride + word * bits.word_stride];
    if words == 2 && R::LANES > 1 {
        for (row, out) in out.chunks_exact_mut(strip.width).enumerate() {
            ahead.fetch::<R>();
            let mut sums = strip.load::<R>(start.unwrap_or(out));
            strip.add_first_rows(
                u128::from(word(row, 0)) | u128::from(word(row, 1)) << 64,
                &mut sums,
            );
            strip.store(sums, out);
        }
        return;
    }
    for (row, out) in out.chunks_exact_mut(strip.width).enumerate() {
        ahead.fetch::<R>();
        let mut sums = strip.load::<R>(start.unwrap_or(out));
        for index in 0..words {
            strip.add_rows(index * 64, word(row, index), &mut sums);
        }
        strip.store(sums, out);
    }
}

/// Adds `row * panel` to `out`, which is as wide as the panel. It needs no list, so no memory.
#[inline(always)]
fn row_product<R: Register>(row: &[f32], panel: &[f32], out: &mut [f32]) {
    if R::LANES == 1 {
        return super::scalar::row_product(row, panel, out);
    }
    for_each_strip!(R, panel, out.len(), |strip| row_strip::<R, _>(row, strip, out));
}

#[inline(always)]
fn row_strip<R: Register, const N: usize>(row: &[f32], strip: Strip<'_, N>, out: &mut [f32]) {
    let mut sums = strip.load::<R>(out);
    for (word, values) in row.chunks(64).enumerate() {
        let mut mask = nonzero_mask::<R>(values);
        while mask != 0 {
            let lane = mask.trailing_zeros() as usize;
            strip.add_scaled(word * 64 + lane, values[lane], &mut sums);
            mask &= mask - 1;
        }
    }
    strip.store(sums, out);
}

/// One bit for each non-zero among at most 64 values.
#[inline(always)]
fn nonzero_mask<R: Register>(values: &[f32]) -> u64 {
    let mut mask = 0;
    if let Some(last) = values.len().checked_sub(R::LANES) {
        // The last register overlaps the one before it, in place of a scalar tail.
        for first in (0..values.len()).step_by(R::LANES) {
            let first = first.min(last);
            mask |= R::load(&values[first..]).nonzero_mask() << first;
        }
    } else {
        for (lane, &value) in values.iter().enumerate() {
            mask |= u64::from(value != 0.0) << lane;
        }
    }
    mask
}

dispatch! {
    fn double_list_product(lists: Lists<'_>, panels: [&[f32]; 2], width: usize, start: &[f32], outs: [&mut [f32]; 2]);
    fn list_product(lists: Lists<'_>, panel: &[f32], width: usize, start: Option<&[f32]>, out: &mut [f32]);
    fn bit_product(bits: Bits<'_>, panel_and_next: [&[f32]; 2], width: usize, start: Option<&[f32]>, out: &mut [f32]);
    fn scatter_product(lists: Lists<'_>, tile: &[f32], width: usize, out: &mut [f32]);
    fn row_product(row: &[f32], panel: &[f32], out: &mut [f32]);
}
