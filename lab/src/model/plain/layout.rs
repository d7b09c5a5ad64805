//! How plain C's tables are padded, so that several sums are made together in registers.

/// Up to so many sums are one strip. A Cortex-M4F has 32 floating-point registers.
const LONE_STRIP: usize = 15;

/// More are cut into strips of at most this many, which divides the usual numbers of units.
const LONGEST_STRIP: usize = 10;

pub(super) const FLOAT: usize = size_of::<f32>();

/// How many of these sums are made together, in registers, while a row's inputs pass.
pub(super) fn strip(sums: usize) -> usize {
    if sums <= LONE_STRIP { sums.max(1) } else { sums.div_ceil(sums.div_ceil(LONGEST_STRIP)) }
}

pub(super) fn whole_strips(sums: usize) -> usize {
    sums.next_multiple_of(strip(sums))
}
