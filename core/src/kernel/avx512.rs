//! Sixteen lanes, with AVX-512.

use core::arch::x86_64::*;

use super::register::{Register, intrinsics};

#[derive(Clone, Copy)]
pub(super) struct Avx512(pub(super) __m512);

impl Avx512 {
    intrinsics! {
        pub(super) fn bits(self) -> __m512i { _mm512_castps_si512(self.0) }
        pub(super) fn from_bits(bits: __m512i) -> Self { Self(_mm512_castsi512_ps(bits)) }
    }
}

impl Register for Avx512 {
    const LANES: usize = 16;
    const TILE: usize = 4;

    #[inline(always)]
    unsafe fn read(from: *const f32) -> Self {
        // SAFETY: the caller promises sixteen readable values, and the load needs no alignment.
        Self(unsafe { _mm512_loadu_ps(from) })
    }

    #[inline(always)]
    unsafe fn write(self, to: *mut f32) {
        // SAFETY: the caller promises sixteen writable values, and the store needs no alignment.
        unsafe { _mm512_storeu_ps(to, self.0) }
    }

    intrinsics! {
        fn splat(value: f32) -> Self { Self(_mm512_set1_ps(value)) }
        fn add(self, other: Self) -> Self { Self(_mm512_add_ps(self.0, other.0)) }
        fn sub(self, other: Self) -> Self { Self(_mm512_sub_ps(self.0, other.0)) }
        fn mul(self, other: Self) -> Self { Self(_mm512_mul_ps(self.0, other.0)) }
        fn div(self, other: Self) -> Self { Self(_mm512_div_ps(self.0, other.0)) }
        fn sqrt(self) -> Self { Self(_mm512_sqrt_ps(self.0)) }
        fn fma(self, factor: Self, addend: Self) -> Self { Self(_mm512_fmadd_ps(self.0, factor.0, addend.0)) }
        fn min(self, other: Self) -> Self { Self(_mm512_min_ps(self.0, other.0)) }
        fn max(self, other: Self) -> Self { Self(_mm512_max_ps(self.0, other.0)) }
        fn if_less(self, other: Self, then: Self, otherwise: Self) -> Self {
            Self(_mm512_mask_blend_ps(_mm512_cmp_ps_mask::<_CMP_LT_OQ>(self.0, other.0), otherwise.0, then.0))
        }
        fn less_mask(self, other: Self) -> u64 { u64::from(_mm512_cmp_ps_mask::<_CMP_LT_OQ>(self.0, other.0)) }
        fn and(self, other: Self) -> Self { Self(_mm512_and_ps(self.0, other.0)) }
        fn xor(self, other: Self) -> Self { Self(_mm512_xor_ps(self.0, other.0)) }
        fn wrapping_add(self, other: Self) -> Self { Self::from_bits(_mm512_add_epi32(self.bits(), other.bits())) }
        fn shift_left(self, bits: u32) -> Self { Self::from_bits(_mm512_sllv_epi32(self.bits(), _mm512_set1_epi32(bits as i32))) }
        fn shift_right(self, bits: u32) -> Self { Self::from_bits(_mm512_srlv_epi32(self.bits(), _mm512_set1_epi32(bits as i32))) }
        fn integer_to_float(self) -> Self { Self(_mm512_cvtepi32_ps(self.bits())) }
    }

    #[inline(always)]
    unsafe fn transpose(from: *const f32, from_stride: usize, to: *mut f32, to_stride: usize) {
        // SAFETY: rows and columns stay below sixteen, which the caller promises.
        unsafe {
            // First each 4 x 4 square within its 128-bit lane, then the squares among themselves.
            let mut squares = [[_mm512_setzero_ps(); 4]; 4];
            for (band, columns) in squares.iter_mut().enumerate() {
                let mut rows = [_mm512_setzero_ps(); 4];
                for (row, register) in rows.iter_mut().enumerate() {
                    *register = _mm512_loadu_ps(from.add((4 * band + row) * from_stride));
                }
                let low =
                    [_mm512_unpacklo_ps(rows[0], rows[1]), _mm512_unpacklo_ps(rows[2], rows[3])];
                let high =
                    [_mm512_unpackhi_ps(rows[0], rows[1]), _mm512_unpackhi_ps(rows[2], rows[3])];
                for (column, [a, b]) in [(0, low), (2, high)] {
                    columns[column] = _mm512_shuffle_ps::<0x44>(a, b);
                    columns[column + 1] = _mm512_shuffle_ps::<0xee>(a, b);
                }
            }
            let [s0, s1, s2, s3] = squares;
            for column in 0..4 {
                let even = [
                    _mm512_shuffle_f32x4::<0x88>(s0[column], s1[column]),
                    _mm512_shuffle_f32x4::<0x88>(s2[column], s3[column]),
                ];
                let odd = [
                    _mm512_shuffle_f32x4::<0xdd>(s0[column], s1[column]),
                    _mm512_shuffle_f32x4::<0xdd>(s2[column], s3[column]),
                ];
                for (row, [a, b]) in [(column, even), (column + 4, odd)] {
                    _mm512_storeu_ps(to.add(row * to_stride), _mm512_shuffle_f32x4::<0x88>(a, b));
                    _mm512_storeu_ps(
                        to.add((row + 8) * to_stride),
                        _mm512_shuffle_f32x4::<0xdd>(a, b),
                    );
                }
            }
        }
    }

    #[inline(always)]
    fn compress(self, first: u32, indices: &mut [u32], values: &mut [f32]) -> usize {
        assert!(indices.len() >= 16 && values.len() >= 16);
        let mask = self.nonzero_mask() as u16;
        // SAFETY: both outputs were just checked to hold sixteen.
        unsafe {
            // Compressing straight to memory is microcoded on some CPUs, so go through a register.
            let lanes = _mm512_setr_epi32(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15);
            let columns = _mm512_add_epi32(lanes, _mm512_set1_epi32(first as i32));
            _mm512_storeu_ps(values.as_mut_ptr(), _mm512_mask_compress_ps(self.0, mask, self.0));
            _mm512_storeu_si512(
                indices.as_mut_ptr().cast(),
                _mm512_mask_compress_epi32(columns, mask, columns),
            );
        }
        mask.count_ones() as usize
    }

    /// On Intel's cores a broadcast from memory costs as much as loading a whole register. Passing
    /// the value through empty assembly forces a broadcast from an integer register instead.
    #[inline(always)]
    fn splat_sparing_loads(value: f32) -> Self {
        let mut bits = value.to_bits();
        // SAFETY: the assembly is empty, and the CPU has the intrinsic: see `Register`.
        unsafe {
            core::arch::asm!("/* {0:e} */", inout(reg) bits, options(pure, nomem, nostack, preserves_flags));
            Self::from_bits(_mm512_set1_epi32(bits as i32))
        }
    }

    #[inline(always)]
    fn prefetch(address: *const u8) {
        // SAFETY: a prefetch never faults, whatever the address.
        unsafe { _mm_prefetch::<_MM_HINT_T1>(address.cast()) }
    }
}
