//! From C's pointers to Rust's references.
//!
//! Null, misaligned and oversized arguments are refused here. The rest cannot be checked, so each
//! function names the rules of `header/rules.h` that it takes on trust. They hold until the C call
//! returns, so `'a` may be longer only where that call's Ownership line says so.

use core::ffi::{CStr, c_char, c_void};
use core::fmt;
use core::mem::MaybeUninit;

use nrbm_core::Kernel;

use crate::status::*;

/// The alignment of the memory that a handle is placed in. An array of `uint64_t` has it.
pub const NRBM_ALIGNMENT: usize = 8;

#[inline(always)]
pub(crate) fn check<T>(pointer: *const T, len: usize) -> Result<()> {
    require(!pointer.is_null(), NRBM_ERROR_NULL)?;
    require(pointer.is_aligned(), NRBM_ERROR_ALIGNMENT)?;
    require(len <= isize::MAX as usize / size_of::<T>(), NRBM_ERROR_LENGTH)
}

/// # Safety
/// Lengths: `pointer` leads to `len` readable elements. Pointers: nothing writes them during `'a`.
#[inline(always)]
pub(crate) unsafe fn array<'a, T>(pointer: *const T, len: usize) -> Result<&'a [T]> {
    if len == 0 {
        return Ok(&[]);
    }
    check(pointer, len)?;
    // SAFETY: `check` refused null and misalignment. Lengths gives the `len` elements, and Pointers
    // keeps them unchanged.
    Ok(unsafe { core::slice::from_raw_parts(pointer, len) })
}

/// # Safety
/// Lengths: `pointer` leads to `len` writable elements. Pointers: nothing else uses them in `'a`.
#[inline(always)]
pub(crate) unsafe fn array_mut<'a, T>(pointer: *mut T, len: usize) -> Result<&'a mut [T]> {
    if len == 0 {
        return Ok(&mut []);
    }
    check(pointer, len)?;
    // SAFETY: `check` refused null and misalignment. Lengths gives the `len` elements, and Pointers
    // makes this the only reference to them.
    Ok(unsafe { core::slice::from_raw_parts_mut(pointer, len) })
}

/// The place for one result.
///
/// # Safety
/// Pointers: `pointer` leads to one writable `T`, which nothing else uses during `'a`.
pub(crate) unsafe fn output<'a, T>(pointer: *mut T) -> Result<&'a mut MaybeUninit<T>> {
    check(pointer, 1)?;
    // SAFETY: `check` refused null and misalignment. Pointers gives one `T`, for this call alone.
    Ok(unsafe { &mut *pointer.cast() })
}

/// Checks a struct whose first member is its size, reading nothing else of it.
///
/// Only today's size is accepted, so a struct that has grown is read with [`grown`] instead.
///
/// # Safety
/// Structs: the struct starts with `size`, and the caller has set it.
unsafe fn check_sized<T>(pointer: *const T) -> Result<()> {
    check(pointer, 1)?;
    // SAFETY: `check` refused null and misalignment. Structs: every version starts with `size`.
    require(unsafe { *pointer.cast::<usize>() } == size_of::<T>(), NRBM_ERROR_STRUCT_SIZE)
}

/// # Safety
/// Structs: the struct is as long as its `size` says. Pointers: nothing writes it during `'a`.
pub(crate) unsafe fn sized<'a, T>(pointer: *const T) -> Result<&'a T> {
    // SAFETY: Structs: the right `size` means a whole `T`. Pointers keeps it unchanged.
    unsafe { check_sized(pointer).map(|()| &*pointer) }
}

/// # Safety
/// Structs: the struct is as long as its `size` says. Pointers: nothing else uses it during `'a`.
pub(crate) unsafe fn sized_output<'a, T>(pointer: *mut T) -> Result<&'a mut MaybeUninit<T>> {
    // SAFETY: Structs: a `size` equal to that of `T` means room for one. Pointers makes this the
    // only reference to it.
    unsafe { check_sized(pointer).and_then(|()| output(pointer)) }
}

/// A struct that starts with its size and has gained members, for each of which zero is valid.
#[cfg(feature = "fit")]
pub(crate) trait Grows {
    /// Its sizes in earlier releases.
    const EARLIER_SIZES: &[usize];
}

/// A copy of such a struct, in which the members that the caller's header lacked are zero.
///
/// # Safety
/// Structs: the struct starts with `size`, and is as long as that says.
#[cfg(feature = "fit")]
pub(crate) unsafe fn grown<T: Grows>(pointer: *const T) -> Result<T> {
    check(pointer, 1)?;
    // SAFETY: `check` refused null and misalignment. Structs: every version starts with `size`.
    let size = unsafe { *pointer.cast::<usize>() };
    require(size == size_of::<T>() || T::EARLIER_SIZES.contains(&size), NRBM_ERROR_STRUCT_SIZE)?;
    let mut whole = MaybeUninit::<T>::zeroed();
    // SAFETY: Structs: `size` bytes are readable. They are a prefix of `T`, whose rest may be zero.
    unsafe {
        whole.as_mut_ptr().cast::<u8>().copy_from_nonoverlapping(pointer.cast(), size);
        Ok(whole.assume_init())
    }
}

/// Checks that a handle is of the right kind: a live one starts with its kind's `tag`.
///
/// # Safety
/// Handles: `pointer` is a live handle, though perhaps of another kind.
#[inline(always)]
pub(crate) unsafe fn check_handle<T>(pointer: *const T, tag: u32) -> Result<()> {
    check(pointer, 1)?;
    // SAFETY: `check` refused null and misalignment. Handles: every kind starts with a `u32` tag.
    require(unsafe { *pointer.cast::<u32>() } == tag, NRBM_ERROR_HANDLE)
}

/// The place for a handle at the front of `memory`, and the rest of the `needed` bytes.
///
/// # Safety
/// Lengths: `memory` leads to `len` writable bytes. Handles: the caller leaves them alone for `'a`.
pub(crate) unsafe fn place<'a, T>(
    memory: *mut c_void,
    len: usize,
    needed: usize,
) -> Result<(&'a mut MaybeUninit<T>, &'a mut [u8])> {
    const { assert!(align_of::<T>() <= NRBM_ALIGNMENT) };
    check(memory.cast::<u8>(), len)?;
    require(memory.addr().is_multiple_of(NRBM_ALIGNMENT), NRBM_ERROR_ALIGNMENT)?;
    require(len >= needed && needed >= size_of::<T>(), NRBM_ERROR_TOO_SMALL)?;
    let (handle, rest) = (memory.cast::<T>(), needed - size_of::<T>());
    // SAFETY: Lengths gives `len` bytes, and these are two separate parts of the first `needed`.
    unsafe { Ok((output(handle)?, array_mut(handle.add(1).cast(), rest)?)) }
}

/// Splits `len` numbers off the front of `rest`.
///
/// # Safety
/// The bytes are valid as `T`. This needs no promise from C, beyond those that gave `rest`.
pub(crate) unsafe fn take<T>(rest: &mut &'static mut [u8], len: usize) -> Result<&'static mut [T]> {
    let bytes = rest.split_off_mut(..len * size_of::<T>()).ok_or(Refusal(NRBM_ERROR_TOO_SMALL))?;
    // SAFETY: `bytes` is exclusive and `len` elements long, so it keeps Pointers and Lengths
    // itself. `array_mut` checks its alignment.
    unsafe { array_mut(bytes.as_mut_ptr().cast(), len) }
}

/// # Safety
/// Strings: the text ends in a zero byte. Pointers: nothing writes it during `'a`.
pub(crate) unsafe fn text<'a>(pointer: *const c_char) -> Result<&'a str> {
    require(!pointer.is_null(), NRBM_ERROR_NULL)?;
    // SAFETY: null was refused. Strings gives the zero byte, and Pointers keeps the text unchanged.
    unsafe { CStr::from_ptr(pointer) }.to_str().map_err(|_| Refusal(NRBM_ERROR_UTF8))
}

/// # Safety
/// Strings and Pointers, as for [`text`], unless `pointer` is null.
pub(crate) unsafe fn optional_text<'a>(pointer: *const c_char) -> Result<Option<&'a str>> {
    // SAFETY: Strings: it is not null, so it ends in a zero byte.
    (!pointer.is_null()).then(|| unsafe { text(pointer) }).transpose()
}

/// # Safety
/// Lengths: `pointer` leads to `len` texts. Strings and Pointers hold for each, as for [`text`].
#[cfg(feature = "fit")]
pub(crate) unsafe fn texts<'a>(pointer: *const *const c_char, len: usize) -> Result<Vec<&'a str>> {
    // SAFETY: Lengths for the array, and Strings for each of its texts.
    unsafe { array(pointer, len)?.iter().map(|&own| text(own)).collect() }
}

/// The kernel that is named, or the fastest.
///
/// # Safety
/// Strings: `name` is null, or ends in a zero byte.
pub(crate) unsafe fn kernel(name: *const c_char) -> Result<Kernel> {
    // SAFETY: Strings: `name` is null, or ends in a zero byte.
    let name = unsafe { optional_text(name) }?;
    name.map_or(Some(Kernel::detect()), Kernel::named).ok_or(Refusal(NRBM_ERROR_KERNEL))
}

/// A kernel's name as a static C string. `Kernel::name` has no zero byte after it.
pub(crate) fn kernel_name(kernel: Kernel) -> *const c_char {
    let names = [c"avx512", c"avx2", c"sse", c"neon", c"portable"];
    let name = names.into_iter().find(|name| name.to_bytes() == kernel.name().as_bytes());
    name.unwrap_or(c"unknown").as_ptr()
}

/// Writes as many whole characters of `message` as fit, then a zero byte.
pub(crate) fn write_message(buffer: &mut [u8], message: &dyn fmt::Display) {
    struct Cursor<'a>(&'a mut [u8]);
    impl fmt::Write for Cursor<'_> {
        fn write_str(&mut self, text: &str) -> fmt::Result {
            text.chars().try_for_each(|character| {
                if character.len_utf8() >= self.0.len() {
                    return Err(fmt::Error);
                }
                let room = self.0.split_off_mut(..character.len_utf8()).ok_or(fmt::Error)?;
                character.encode_utf8(room);
                Ok(())
            })
        }
    }
    let mut cursor = Cursor(buffer);
    // The only failure is a full buffer, and a message that is cut short is still of use.
    let _ = fmt::write(&mut cursor, format_args!("{message}"));
    if let Some(end) = cursor.0.first_mut() {
        *end = 0;
    }
}

#[test]
fn a_message_is_cut_between_characters() {
    let mut buffer = [9; 5];
    write_message(&mut buffer, &"aé€");
    assert_eq!(&buffer, b"a\xc3\xa9\0\x09");
    write_message(&mut [], &"nothing fits");
}
