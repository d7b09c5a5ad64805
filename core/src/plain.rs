//! Viewing bytes as numbers, and numbers as bytes, in place.
#![allow(unsafe_code)]

/// A type with no padding, for which every bit pattern is a value.
///
/// # Safety
/// Implement it only for such types.
pub(crate) unsafe trait Plain: Copy {}

// SAFETY: a primitive number has no padding and no invalid bit pattern.
unsafe impl Plain for u8 {}
// SAFETY: as for `u8`.
unsafe impl Plain for u32 {}
// SAFETY: as for `u8`.
unsafe impl Plain for u64 {}
// SAFETY: as for `u8`.
unsafe impl Plain for usize {}
// SAFETY: as for `u8`.
unsafe impl Plain for f32 {}
// SAFETY: as for `u8`.
unsafe impl Plain for f64 {}
// SAFETY: an array has no padding between elements, and is valid when they are.
unsafe impl<T: Plain, const N: usize> Plain for [T; N] {}

/// The same memory as whole `B`s, or nothing when it is not aligned for them.
pub(crate) fn cast<A: Plain, B: Plain>(from: &[A]) -> &[B] {
    let start = from.as_ptr().cast::<B>();
    if !start.is_aligned() {
        return &[];
    }
    // SAFETY: aligned, no longer than `from`, with its lifetime, and any bits are a valid `B`.
    unsafe { core::slice::from_raw_parts(start, size_of_val(from) / size_of::<B>()) }
}

/// As [`cast`], for writing.
pub(crate) fn cast_mut<A: Plain, B: Plain>(from: &mut [A]) -> &mut [B] {
    let (bytes, start) = (size_of_val(from), from.as_mut_ptr().cast::<B>());
    if !start.is_aligned() {
        return &mut [];
    }
    // SAFETY: as in `cast`; the borrow is exclusive, and any `B` written leaves valid `A`s.
    unsafe { core::slice::from_raw_parts_mut(start, bytes / size_of::<B>()) }
}
