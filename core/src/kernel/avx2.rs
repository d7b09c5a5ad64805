//! Eight lanes, with AVX2 and FMA.

use core::arch::x86_64::*;

use super::register::{Register, intrinsics};

/// For each mask of eight lanes, the numbers of its set lanes, in order.
static SET_LANES: [[u8; 8]; 256] = {
    let mut table = [[0; 8]; 256];
    let mut mask = 0;
    while mask < 256 {
        let (mut lane, mut count) = (0, 0);
        while lane < 8 {
            table[mask][count] = lane;
            count += (mask >> lane) & 1;
            lane += 1;
        }
        mask += 1;
    }
    table
};

#[derive(Clone, Copy)]
pub(super) struct Avx2(pub(super) __m256);

impl Avx2 {
    intrinsics! {
        pub(super) fn bits(self) -> __m256i { _mm256_castps_si256(self.0) }
        pub(super) fn from_bits(bits: __m256i) -> Self { Self(_mm256_castsi256_ps(bits)) }
    }
}

impl Register for Avx2 {
    const LANES: usize = 8;
    const TILE: usize = 2;

    #[inline(always)]
    unsafe fn read(from: *const f32) -> Self {
        // SAFETY: the caller promises eight readable values, and the load needs no alignment.
        Self(unsafe { _mm256_loadu_ps(from) })
    }

    #[inline(always)]
    unsafe fn write(self, to: *mut f32) {
        // SAFETY: the caller promises eight writable values, and the store needs no alignment.
        unsafe { _mm256_storeu_ps(to, self.0) }
    }

    intrinsics! {
        fn splat(value: f32) -> Self { Self(_mm256_set1_ps(value)) }
        fn add(self, other: Self) -> Self { Self(_mm256_add_ps(self.0, other.0)) }
        fn sub(self, other: Self) -> Self { Self(_mm256_sub_ps(self.0, other.0)) }
        fn mul(self, other: Self) -> Self { Self(_mm256_mul_ps(self.0, other.0)) }
        fn div(self, other: Self) -> Self { Self(_mm256_div_ps(self.0, other.0)) }
        fn sqrt(self) -> Self { Self(_mm256_sqrt_ps(self.0)) }
        fn fma(self, factor: Self, addend: Self) -> Self { Self(_mm256_fmadd_ps(self.0, factor.0, addend.0)) }
        fn min(self, other: Self) -> Self { Self(_mm256_min_ps(self.0, other.0)) }
        fn max(self, other: Self) -> Self { Self(_mm256_max_ps(self.0, other.0)) }
        fn if_less(self, other: Self, then: Self, otherwise: Self) -> Self {
            Self(_mm256_blendv_ps(otherwise.0, then.0, _mm256_cmp_ps::<_CMP_LT_OQ>(self.0, other.0)))
        }
        fn less_mask(self, other: Self) -> u64 { _mm256_movemask_ps(_mm256_cmp_ps::<_CMP_LT_OQ>(self.0, other.0)) as u64 }
        fn and(self, other: Self) -> Self { Self(_mm256_and_ps(self.0, other.0)) }
        fn xor(self, other: Self) -> Self { Self(_mm256_xor_ps(self.0, other.0)) }
        fn wrapping_add(self, other: Self) -> Self { Self::from_bits(_mm256_add_epi32(self.bits(), other.bits())) }
        fn shift_left(self, bits: u32) -> Self { Self::from_bits(_mm256_sllv_epi32(self.bits(), _mm256_set1_epi32(bits as i32))) }
        fn shift_right(self, bits: u32) -> Self { Self::from_bits(_mm256_srlv_epi32(self.bits(), _mm256_set1_epi32(bits as i32))) }
        fn integer_to_float(self) -> Self { Self(_mm256_cvtepi32_ps(self.bits())) }
    }

    #[inline(always)]
    unsafe fn transpose(from: *const f32, from_stride: usize, to: *mut f32, to_stride: usize) {
        for half in [0, 4] {
            // SAFETY: rows and columns stay below eight, which the caller promises.
            unsafe {
                // Loading rows four apart into one register leaves only in-lane shuffles to do.
                let mut rows = [_mm256_setzero_ps(); 4];
                for (row, register) in rows.iter_mut().enumerate() {
                    *register = _mm256_loadu2_m128(
                        from.add((row + 4) * from_stride + half),
                        from.add(row * from_stride + half),
                    );
                }
                let low =
                    [_mm256_unpacklo_ps(rows[0], rows[1]), _mm256_unpacklo_ps(rows[2], rows[3])];
                let high =
                    [_mm256_unpackhi_ps(rows[0], rows[1]), _mm256_unpackhi_ps(rows[2], rows[3])];
                for (column, [a, b]) in [(half, low), (half + 2, high)] {
                    _mm256_storeu_ps(to.add(column * to_stride), _mm256_shuffle_ps::<0x44>(a, b));
                    _mm256_storeu_ps(
                        to.add((column + 1) * to_stride),
                        _mm256_shuffle_ps::<0xee>(a, b),
                    );
                }
            }
        }
    }

    #[inline(always)]
    fn compress(self, first: u32, indices: &mut [u32], values: &mut [f32]) -> usize {
        assert!(indices.len() >= 8 && values.len() >= 8);
        let mask = self.nonzero_mask() as u8;
        // SAFETY: the table entry is eight bytes, and both outputs were just checked to hold eight.
        unsafe {
            let lanes =
                _mm256_cvtepu8_epi32(_mm_loadl_epi64(SET_LANES[usize::from(mask)].as_ptr().cast()));
            _mm256_storeu_ps(values.as_mut_ptr(), _mm256_permutevar8x32_ps(self.0, lanes));
            _mm256_storeu_si256(
                indices.as_mut_ptr().cast(),
                _mm256_add_epi32(lanes, _mm256_set1_epi32(first as i32)),
            );
        }
        mask.count_ones() as usize
    }

    #[inline(always)]
    fn prefetch(address: *const u8) {
        // SAFETY: a prefetch never faults, whatever the address.
        unsafe { _mm_prefetch::<_MM_HINT_T1>(address.cast()) }
    }
}
