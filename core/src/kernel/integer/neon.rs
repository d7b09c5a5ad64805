//! Eight words, with NEON.

use core::arch::aarch64::*;

use super::words::Words;
use crate::kernel::neon::Neon;
use crate::kernel::register::intrinsics;

const WORD_BITS: [u16; 8] = [1, 2, 4, 8, 16, 32, 64, 128];

impl Neon {
    intrinsics! {
        fn words(self) -> int16x8_t { vreinterpretq_s16_f32(self.0) }
        fn unsigned(self) -> uint16x8_t { vreinterpretq_u16_f32(self.0) }
        fn bytes(self) -> int8x16_t { vreinterpretq_s8_f32(self.0) }
        fn integers(self) -> int32x4_t { vreinterpretq_s32_f32(self.0) }
        fn of_words(words: int16x8_t) -> Self { Self(vreinterpretq_f32_s16(words)) }
        fn of_unsigned(words: uint16x8_t) -> Self { Self(vreinterpretq_f32_u16(words)) }
        fn of_integers(integers: int32x4_t) -> Self { Self(vreinterpretq_f32_s32(integers)) }
    }
}

impl Words for Neon {
    #[inline(always)]
    unsafe fn read_widened(from: *const i16) -> Self {
        // SAFETY: the caller promises four readable words.
        Self::of_integers(unsafe { vmovl_s16(vld1_s16(from)) })
    }

    #[inline(always)]
    unsafe fn read_bytes(from: *const u8) -> Self {
        // SAFETY: the caller promises eight readable bytes.
        Self::of_unsigned(unsafe { vmovl_u8(vld1_u8(from)) })
    }

    #[inline(always)]
    unsafe fn read_words(from: *const i16) -> Self {
        // SAFETY: the caller promises eight readable words.
        Self::of_words(unsafe { vld1q_s16(from) })
    }

    #[inline(always)]
    unsafe fn write_words(self, to: *mut i16) {
        // SAFETY: the caller promises eight writable words.
        unsafe { vst1q_s16(to, self.words()) }
    }

    #[inline(always)]
    fn signs(self) -> u64 {
        // SAFETY: the only load is of a constant with eight elements.
        u64::from(unsafe {
            vaddvq_u16(vandq_u16(vcltzq_s16(self.words()), vld1q_u16(WORD_BITS.as_ptr())))
        })
    }

    #[inline(always)]
    fn look_up(self, table: [i16; 8]) -> Self {
        // SAFETY: the only load is of the table's sixteen bytes.
        Self(unsafe {
            vreinterpretq_f32_u8(vqtbl1q_u8(
                vld1q_u8(table.as_ptr().cast()),
                vreinterpretq_u8_f32(self.0),
            ))
        })
    }

    intrinsics! {
        fn splat_word(value: i16) -> Self { Self::of_words(vdupq_n_s16(value)) }
        fn add_words(self, other: Self) -> Self { Self::of_words(vaddq_s16(self.words(), other.words())) }
        fn sub_words(self, other: Self) -> Self { Self::of_words(vsubq_s16(self.words(), other.words())) }
        fn mul_words(self, other: Self) -> Self { Self::of_words(vmulq_s16(self.words(), other.words())) }
        fn abs_words(self) -> Self { Self::of_words(vabsq_s16(self.words())) }
        fn mul_fraction(self, other: Self) -> Self { Self::of_words(vqrdmulhq_s16(self.words(), other.words())) }
        fn spread_signs(self) -> Self { Self::of_words(vshrq_n_s16::<15>(self.words())) }
        fn min_words(self, other: Self) -> Self { Self::of_unsigned(vminq_u16(self.unsigned(), other.unsigned())) }
        fn saturating_add(self, other: Self) -> Self { Self::of_unsigned(vqaddq_u16(self.unsigned(), other.unsigned())) }
        fn shift_words_left(self, bits: u32) -> Self { Self::of_unsigned(vshlq_u16(self.unsigned(), vdupq_n_s16(bits as i16))) }
        fn shift_words_right(self, bits: u32) -> Self { Self::of_unsigned(vshlq_u16(self.unsigned(), vdupq_n_s16(-(bits as i16)))) }
        fn dot_words(self, other: Self) -> Self {{
            let (a, b) = (self.words(), other.words());
            Self::of_integers(vpaddq_s32(vmull_s16(vget_low_s16(a), vget_low_s16(b)), vmull_high_s16(a, b)))
        }}
        fn dot_bytes(self, other: Self) -> Self {{
            let (a, b) = (self.bytes(), other.bytes());
            Self::of_words(vpaddq_s16(vmull_s8(vget_low_s8(a), vget_low_s8(b)), vmull_high_s8(a, b)))
        }}
        fn interleave(self, other: Self) -> [Self; 2] {
            [Self::of_words(vzip1q_s16(self.words(), other.words())), Self::of_words(vzip2q_s16(self.words(), other.words()))]
        }
        fn narrow(self, other: Self) -> Self { Self::of_words(vqmovn_high_s32(vqmovn_s32(self.integers()), other.integers())) }
        fn round(self) -> Self { Self::of_integers(vcvtnq_s32_f32(self.0)) }
    }
}
