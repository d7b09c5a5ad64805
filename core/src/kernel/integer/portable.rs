//! Two words in the bits of a float, in plain Rust.

use super::words::Words;
use crate::kernel::portable::scalar;

#[inline(always)]
fn split(register: f32) -> [i16; 2] {
    [register.to_bits() as i16, (register.to_bits() >> 16) as i16]
}

#[inline(always)]
fn join([low, high]: [i16; 2]) -> f32 {
    f32::from_bits(u32::from(low as u16) | u32::from(high as u16) << 16)
}

#[inline(always)]
fn each(a: f32, b: f32, operation: impl Fn(i16, i16) -> i16) -> f32 {
    let (a, b) = (split(a), split(b));
    join([operation(a[0], b[0]), operation(a[1], b[1])])
}

/// Defines methods from what they do to one word of each register.
macro_rules! by_word {
    ($(fn $name:ident($a:ident, $b:ident) { $body:expr })+) => {$(
        #[inline(always)]
        fn $name(self, other: Self) -> Self { each(self, other, |$a, $b| $body) }
    )+};
}

impl Words for f32 {
    by_word! {
        fn add_words(a, b) { a.wrapping_add(b) }
        fn sub_words(a, b) { a.wrapping_sub(b) }
        fn mul_words(a, b) { a.wrapping_mul(b) }
        fn mul_fraction(a, b) { ((i32::from(a) * i32::from(b) + (1 << 14)) >> 15) as i16 }
        fn min_words(a, b) { (a as u16).min(b as u16) as i16 }
        fn saturating_add(a, b) { (a as u16).saturating_add(b as u16) as i16 }
        fn dot_bytes(a, b) { (a & 0xff) * i16::from(b as i8) + (a >> 8) * (b >> 8) }
    }

    #[inline(always)]
    unsafe fn read_widened(from: *const i16) -> Self {
        // SAFETY: the caller promises one readable word.
        Self::splat_integer(unsafe { *from }.into())
    }

    #[inline(always)]
    unsafe fn read_bytes(from: *const u8) -> Self {
        // SAFETY: the caller promises two readable bytes.
        join(unsafe { *from.cast::<[u8; 2]>() }.map(i16::from))
    }

    #[inline(always)]
    unsafe fn read_words(from: *const i16) -> Self {
        // SAFETY: the caller promises two readable words.
        join(unsafe { *from.cast() })
    }

    #[inline(always)]
    unsafe fn write_words(self, to: *mut i16) {
        // SAFETY: the caller promises two writable words.
        unsafe { *to.cast() = split(self) }
    }

    scalar! {
        fn splat_word(value: i16) -> Self { join([value; 2]) }
        fn abs_words(self) -> Self { join(split(self).map(i16::wrapping_abs)) }
        fn spread_signs(self) -> Self { join(split(self).map(|word| word >> 15)) }
        fn signs(self) -> u64 { u64::from(self.to_bits() >> 15 & 1 | self.to_bits() >> 31 << 1) }
        fn shift_words_left(self, bits: u32) -> Self { join(split(self).map(|word| word << bits)) }
        fn shift_words_right(self, bits: u32) -> Self { join(split(self).map(|word| (word as u16 >> bits) as i16)) }
        fn look_up(self, table: [i16; 8]) -> Self { join(split(self).map(|places| table[(places >> 1 & 7) as usize])) }
        fn dot_words(self, other: Self) -> Self {{
            let (a, b) = (split(self).map(i32::from), split(other).map(i32::from));
            Self::splat_integer((a[0] * b[0]).wrapping_add(a[1] * b[1]))
        }}
        fn interleave(self, other: Self) -> [Self; 2] { [0, 1].map(|at| join([split(self)[at], split(other)[at]])) }
        fn narrow(self, other: Self) -> Self {
            join([self, other].map(|lane| (lane.to_bits() as i32).clamp(i16::MIN.into(), i16::MAX.into()) as i16))
        }
        fn round(self) -> Self { Self::splat_integer(libm::rintf(self) as i32) }
    }
}
