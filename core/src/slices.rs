//! Viewing memory in place: bytes as numbers, numbers as bytes, and parts of checked slices.
#![allow(unsafe_code)]

use crate::error::{Error, Result};

/// A type with no padding, for which every bit pattern is a value.
///
/// # Safety
/// Implement it only for such types.
pub(crate) unsafe trait Pod: Copy {}

// SAFETY: a primitive number has no padding and no invalid bit pattern.
unsafe impl Pod for u8 {}
// SAFETY: as for `u8`.
unsafe impl Pod for i16 {}
// SAFETY: as for `u8`.
unsafe impl Pod for u16 {}
// SAFETY: as for `u8`.
unsafe impl Pod for i32 {}
// SAFETY: as for `u8`.
unsafe impl Pod for u32 {}
// SAFETY: as for `u8`.
unsafe impl Pod for u64 {}
// SAFETY: as for `u8`.
unsafe impl Pod for usize {}
// SAFETY: as for `u8`.
unsafe impl Pod for f32 {}
// SAFETY: as for `u8`.
unsafe impl Pod for f64 {}
// SAFETY: it is `repr(C)`, and all its fields are numbers of four bytes, so it has no padding.
unsafe impl Pod for crate::integer::Header {}
// SAFETY: an array has no padding between elements, and is valid when they are.
unsafe impl<T: Pod, const N: usize> Pod for [T; N] {}

/// The same memory as whole `B`s, or nothing when it is not aligned for them.
pub(crate) fn cast<A: Pod, B: Pod>(from: &[A]) -> &[B] {
    let start = from.as_ptr().cast::<B>();
    if !start.is_aligned() {
        return &[];
    }
    // SAFETY: aligned, no longer than `from`, with its lifetime, and any bits are a valid `B`.
    unsafe { core::slice::from_raw_parts(start, size_of_val(from) / size_of::<B>()) }
}

/// As [`cast`], for writing.
pub(crate) fn cast_mut<A: Pod, B: Pod>(from: &mut [A]) -> &mut [B] {
    let (bytes, start) = (size_of_val(from), from.as_mut_ptr().cast::<B>());
    if !start.is_aligned() {
        return &mut [];
    }
    // SAFETY: as in `cast`; the borrow is exclusive, and any `B` written leaves valid `A`s.
    unsafe { core::slice::from_raw_parts_mut(start, bytes / size_of::<B>()) }
}

/// `count` items from `first` on, for a range that was checked when its model was made. Indexing
/// would check it again, and link a panic path into firmware.
#[inline(always)]
pub(crate) fn part<T>(items: &[T], first: usize, count: usize) -> &[T] {
    let part = items.get(first..first.wrapping_add(count));
    debug_assert!(part.is_some());
    part.unwrap_or(&[])
}

/// As [`part`], for writing.
#[inline(always)]
pub(crate) fn part_mut<T>(items: &mut [T], first: usize, count: usize) -> &mut [T] {
    let part = items.get_mut(first..first.wrapping_add(count));
    debug_assert!(part.is_some());
    part.unwrap_or(&mut [])
}

/// As [`part`], for all the items from `first` on.
#[inline(always)]
pub(crate) fn rest<T>(items: &[T], first: usize) -> &[T] {
    debug_assert!(first <= items.len());
    items.get(first..).unwrap_or(&[])
}

/// As [`part`], for one value.
#[inline(always)]
pub(crate) fn at(values: &[f32], index: usize) -> f32 {
    debug_assert!(index < values.len());
    *values.get(index).unwrap_or(&f32::NAN)
}

/// Copies between slices that are known to be equally long, with no panic path.
#[inline(always)]
pub(crate) fn copy<T: Copy>(from: &[T], to: &mut [T]) {
    debug_assert_eq!(from.len(), to.len());
    let count = from.len().min(to.len());
    // SAFETY: both hold `count` values, and an exclusive borrow overlaps no other.
    unsafe { to.as_mut_ptr().copy_from_nonoverlapping(from.as_ptr(), count) }
}

/// The first `needed` items of a caller's buffer, which is refused if it is shorter.
#[inline]
pub(crate) fn front<T>(buffer: &mut [T], needed: usize) -> Result<&mut [T]> {
    buffer.get_mut(..needed).ok_or(Error::BufferTooSmall { needed })
}

/// As [`front`], with the rest of the buffer too.
#[inline]
pub(crate) fn split<T>(buffer: &mut [T], needed: usize) -> Result<(&mut [T], &mut [T])> {
    buffer.split_at_mut_checked(needed).ok_or(Error::BufferTooSmall { needed })
}
