//! Words with AVX-512, AVX2 and SSE. The wider two pack and unpack within each 128 bits, so their
//! 64-bit pieces are put in order before or after.

use core::arch::x86_64::*;

use super::words::Words;
use crate::kernel::avx2::Avx2;
use crate::kernel::avx512::Avx512;
use crate::kernel::register::intrinsics;
use crate::kernel::sse::Sse;

#[inline(always)]
fn vector([a, b, c, d, e, f, g, h]: [i16; 8]) -> __m128i {
    // SAFETY: every x86-64 CPU has SSE2.
    unsafe { _mm_setr_epi16(a, b, c, d, e, f, g, h) }
}

/// The places of the bytes of words 0, 4, 1, 5 and so on.
const BY_TURNS: [i16; 8] = [0x0100, 0x0908, 0x0302, 0x0b0a, 0x0504, 0x0d0c, 0x0706, 0x0f0e];

impl Words for Avx512 {
    #[inline(always)]
    unsafe fn read_widened(from: *const i16) -> Self {
        // SAFETY: the caller promises half a register of bytes, and the load needs no alignment.
        Self::from_bits(unsafe { _mm512_cvtepi16_epi32(_mm256_loadu_si256(from.cast())) })
    }

    #[inline(always)]
    unsafe fn read_bytes(from: *const u8) -> Self {
        // SAFETY: the caller promises half a register of bytes, and the load needs no alignment.
        Self::from_bits(unsafe { _mm512_cvtepu8_epi16(_mm256_loadu_si256(from.cast())) })
    }

    intrinsics! {
        fn splat_word(value: i16) -> Self { Self::from_bits(_mm512_set1_epi16(value)) }
        fn add_words(self, other: Self) -> Self { Self::from_bits(_mm512_add_epi16(self.bits(), other.bits())) }
        fn sub_words(self, other: Self) -> Self { Self::from_bits(_mm512_sub_epi16(self.bits(), other.bits())) }
        fn mul_words(self, other: Self) -> Self { Self::from_bits(_mm512_mullo_epi16(self.bits(), other.bits())) }
        fn abs_words(self) -> Self { Self::from_bits(_mm512_abs_epi16(self.bits())) }
        fn mul_fraction(self, other: Self) -> Self { Self::from_bits(_mm512_mulhrs_epi16(self.bits(), other.bits())) }
        fn spread_signs(self) -> Self { Self::from_bits(_mm512_srai_epi16::<15>(self.bits())) }
        fn signs(self) -> u64 { u64::from(_mm512_movepi16_mask(self.bits())) }
        fn min_words(self, other: Self) -> Self { Self::from_bits(_mm512_min_epu16(self.bits(), other.bits())) }
        fn saturating_add(self, other: Self) -> Self { Self::from_bits(_mm512_adds_epu16(self.bits(), other.bits())) }
        fn shift_words_left(self, bits: u32) -> Self { Self::from_bits(_mm512_sll_epi16(self.bits(), _mm_cvtsi32_si128(bits as i32))) }
        fn shift_words_right(self, bits: u32) -> Self { Self::from_bits(_mm512_srl_epi16(self.bits(), _mm_cvtsi32_si128(bits as i32))) }
        fn look_up(self, table: [i16; 8]) -> Self { Self::from_bits(_mm512_shuffle_epi8(_mm512_broadcast_i32x4(vector(table)), self.bits())) }
        fn dot_words(self, other: Self) -> Self { Self::from_bits(_mm512_madd_epi16(self.bits(), other.bits())) }
        fn dot_bytes(self, other: Self) -> Self { Self::from_bits(_mm512_maddubs_epi16(self.bits(), other.bits())) }
        fn interleave(self, other: Self) -> [Self; 2] {{
            let order = _mm512_setr_epi64(0, 4, 1, 5, 2, 6, 3, 7);
            let (a, b) = (_mm512_permutexvar_epi64(order, self.bits()), _mm512_permutexvar_epi64(order, other.bits()));
            [Self::from_bits(_mm512_unpacklo_epi16(a, b)), Self::from_bits(_mm512_unpackhi_epi16(a, b))]
        }}
        fn narrow(self, other: Self) -> Self { Self::from_bits(_mm512_permutexvar_epi64(_mm512_setr_epi64(0, 2, 4, 6, 1, 3, 5, 7), _mm512_packs_epi32(self.bits(), other.bits()))) }
        fn narrow_by_turns(self, other: Self) -> Self { Self::from_bits(_mm512_shuffle_epi8(_mm512_packs_epi32(self.bits(), other.bits()), _mm512_broadcast_i32x4(vector(BY_TURNS)))) }
        fn round(self) -> Self { Self::from_bits(_mm512_cvtps_epi32(self.0)) }
    }
}

impl Words for Avx2 {
    #[inline(always)]
    unsafe fn read_widened(from: *const i16) -> Self {
        // SAFETY: the caller promises half a register of bytes, and the load needs no alignment.
        Self::from_bits(unsafe { _mm256_cvtepi16_epi32(_mm_loadu_si128(from.cast())) })
    }

    #[inline(always)]
    unsafe fn read_bytes(from: *const u8) -> Self {
        // SAFETY: the caller promises half a register of bytes, and the load needs no alignment.
        Self::from_bits(unsafe { _mm256_cvtepu8_epi16(_mm_loadu_si128(from.cast())) })
    }

    intrinsics! {
        fn splat_word(value: i16) -> Self { Self::from_bits(_mm256_set1_epi16(value)) }
        fn add_words(self, other: Self) -> Self { Self::from_bits(_mm256_add_epi16(self.bits(), other.bits())) }
        fn sub_words(self, other: Self) -> Self { Self::from_bits(_mm256_sub_epi16(self.bits(), other.bits())) }
        fn mul_words(self, other: Self) -> Self { Self::from_bits(_mm256_mullo_epi16(self.bits(), other.bits())) }
        fn abs_words(self) -> Self { Self::from_bits(_mm256_abs_epi16(self.bits())) }
        fn mul_fraction(self, other: Self) -> Self { Self::from_bits(_mm256_mulhrs_epi16(self.bits(), other.bits())) }
        fn spread_signs(self) -> Self { Self::from_bits(_mm256_srai_epi16::<15>(self.bits())) }
        fn signs(self) -> u64 { _mm_movemask_epi8(_mm_packs_epi16(_mm256_castsi256_si128(self.bits()), _mm256_extracti128_si256::<1>(self.bits()))) as u64 }
        fn min_words(self, other: Self) -> Self { Self::from_bits(_mm256_min_epu16(self.bits(), other.bits())) }
        fn saturating_add(self, other: Self) -> Self { Self::from_bits(_mm256_adds_epu16(self.bits(), other.bits())) }
        fn shift_words_left(self, bits: u32) -> Self { Self::from_bits(_mm256_sll_epi16(self.bits(), _mm_cvtsi32_si128(bits as i32))) }
        fn shift_words_right(self, bits: u32) -> Self { Self::from_bits(_mm256_srl_epi16(self.bits(), _mm_cvtsi32_si128(bits as i32))) }
        fn look_up(self, table: [i16; 8]) -> Self { Self::from_bits(_mm256_shuffle_epi8(_mm256_broadcastsi128_si256(vector(table)), self.bits())) }
        fn dot_words(self, other: Self) -> Self { Self::from_bits(_mm256_madd_epi16(self.bits(), other.bits())) }
        fn dot_bytes(self, other: Self) -> Self { Self::from_bits(_mm256_maddubs_epi16(self.bits(), other.bits())) }
        fn interleave(self, other: Self) -> [Self; 2] {{
            let (a, b) = (_mm256_permute4x64_epi64::<0xd8>(self.bits()), _mm256_permute4x64_epi64::<0xd8>(other.bits()));
            [Self::from_bits(_mm256_unpacklo_epi16(a, b)), Self::from_bits(_mm256_unpackhi_epi16(a, b))]
        }}
        fn narrow(self, other: Self) -> Self { Self::from_bits(_mm256_permute4x64_epi64::<0xd8>(_mm256_packs_epi32(self.bits(), other.bits()))) }
        fn narrow_by_turns(self, other: Self) -> Self { Self::from_bits(_mm256_shuffle_epi8(_mm256_packs_epi32(self.bits(), other.bits()), _mm256_broadcastsi128_si256(vector(BY_TURNS)))) }
        fn round(self) -> Self { Self::from_bits(_mm256_cvtps_epi32(self.0)) }
    }
}

impl Words for Sse {
    #[inline(always)]
    unsafe fn read_widened(from: *const i16) -> Self {
        // SAFETY: the caller promises half a register of bytes, and the load needs no alignment.
        Self::from_bits(unsafe { _mm_cvtepi16_epi32(_mm_loadl_epi64(from.cast())) })
    }

    #[inline(always)]
    unsafe fn read_bytes(from: *const u8) -> Self {
        // SAFETY: the caller promises half a register of bytes, and the load needs no alignment.
        Self::from_bits(unsafe { _mm_cvtepu8_epi16(_mm_loadl_epi64(from.cast())) })
    }

    intrinsics! {
        fn splat_word(value: i16) -> Self { Self::from_bits(_mm_set1_epi16(value)) }
        fn add_words(self, other: Self) -> Self { Self::from_bits(_mm_add_epi16(self.bits(), other.bits())) }
        fn sub_words(self, other: Self) -> Self { Self::from_bits(_mm_sub_epi16(self.bits(), other.bits())) }
        fn mul_words(self, other: Self) -> Self { Self::from_bits(_mm_mullo_epi16(self.bits(), other.bits())) }
        fn abs_words(self) -> Self { Self::from_bits(_mm_abs_epi16(self.bits())) }
        fn mul_fraction(self, other: Self) -> Self { Self::from_bits(_mm_mulhrs_epi16(self.bits(), other.bits())) }
        fn spread_signs(self) -> Self { Self::from_bits(_mm_srai_epi16::<15>(self.bits())) }
        fn signs(self) -> u64 { _mm_movemask_epi8(_mm_packs_epi16(self.bits(), _mm_setzero_si128())) as u64 }
        fn min_words(self, other: Self) -> Self { Self::from_bits(_mm_min_epu16(self.bits(), other.bits())) }
        fn saturating_add(self, other: Self) -> Self { Self::from_bits(_mm_adds_epu16(self.bits(), other.bits())) }
        fn shift_words_left(self, bits: u32) -> Self { Self::from_bits(_mm_sll_epi16(self.bits(), _mm_cvtsi32_si128(bits as i32))) }
        fn shift_words_right(self, bits: u32) -> Self { Self::from_bits(_mm_srl_epi16(self.bits(), _mm_cvtsi32_si128(bits as i32))) }
        fn look_up(self, table: [i16; 8]) -> Self { Self::from_bits(_mm_shuffle_epi8(vector(table), self.bits())) }
        fn dot_words(self, other: Self) -> Self { Self::from_bits(_mm_madd_epi16(self.bits(), other.bits())) }
        fn dot_bytes(self, other: Self) -> Self { Self::from_bits(_mm_maddubs_epi16(self.bits(), other.bits())) }
        fn interleave(self, other: Self) -> [Self; 2] {{
            let (a, b) = (self.bits(), other.bits());
            [Self::from_bits(_mm_unpacklo_epi16(a, b)), Self::from_bits(_mm_unpackhi_epi16(a, b))]
        }}
        fn narrow(self, other: Self) -> Self { Self::from_bits(_mm_packs_epi32(self.bits(), other.bits())) }
        fn narrow_by_turns(self, other: Self) -> Self { Self::from_bits(_mm_shuffle_epi8(_mm_packs_epi32(self.bits(), other.bits()), vector(BY_TURNS))) }
        fn round(self) -> Self { Self::from_bits(_mm_cvtps_epi32(self.0)) }
    }
}
