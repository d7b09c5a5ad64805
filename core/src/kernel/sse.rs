//! Four lanes, with SSE4.2, for x86 machines that have no fused multiply-add.

use core::arch::x86_64::*;

use super::register::{Register, intrinsics};

#[derive(Clone, Copy)]
pub(super) struct Sse(pub(super) __m128);

/// A double with any of these bits set is not halfway between two floats, however small they are.
const BELOW_A_TIE: i32 = 0x0fff_ffff;

impl Sse {
    intrinsics! {
        pub(super) fn bits(self) -> __m128i { _mm_castps_si128(self.0) }
        pub(super) fn from_bits(bits: __m128i) -> Self { Self(_mm_castsi128_ps(bits)) }
        fn doubles(self) -> [__m128d; 2] { [_mm_cvtps_pd(self.0), _mm_cvtps_pd(_mm_movehl_ps(self.0, self.0))] }
    }
}

/// `sum`, moved off any tie towards the exact `a + b`: see the portable kernel's `fused`.
#[inline(always)]
fn round_to_odd(a: __m128d, b: __m128d, sum: __m128d) -> __m128d {
    // SAFETY: this touches no memory, and the CPU has the instructions: see `Register`.
    unsafe {
        let b_kept = _mm_sub_pd(sum, a);
        let lost = _mm_add_pd(_mm_sub_pd(a, _mm_sub_pd(sum, b_kept)), _mm_sub_pd(b, b_kept));
        // What an infinite sum loses is NaN, which is not above zero.
        let size = _mm_andnot_pd(_mm_set1_pd(-0.0), lost);
        let inexact = _mm_srli_epi64::<63>(_mm_castpd_si128(_mm_cmpgt_pd(size, _mm_setzero_pd())));
        let too_far = _mm_srli_epi64::<63>(_mm_castpd_si128(_mm_xor_pd(lost, sum)));
        let truncated = _mm_sub_epi64(_mm_castpd_si128(sum), _mm_and_si128(too_far, inexact));
        _mm_castsi128_pd(_mm_or_si128(truncated, inexact))
    }
}

impl Register for Sse {
    const LANES: usize = 4;
    const TILE: usize = 2;
    const FUSES: bool = false;

    #[inline(always)]
    unsafe fn read(from: *const f32) -> Self {
        // SAFETY: the caller promises four readable values, and the load needs no alignment.
        Self(unsafe { _mm_loadu_ps(from) })
    }

    #[inline(always)]
    unsafe fn write(self, to: *mut f32) {
        // SAFETY: the caller promises four writable values, and the store needs no alignment.
        unsafe { _mm_storeu_ps(to, self.0) }
    }

    intrinsics! {
        fn splat(value: f32) -> Self { Self(_mm_set1_ps(value)) }
        fn add(self, other: Self) -> Self { Self(_mm_add_ps(self.0, other.0)) }
        fn sub(self, other: Self) -> Self { Self(_mm_sub_ps(self.0, other.0)) }
        fn mul(self, other: Self) -> Self { Self(_mm_mul_ps(self.0, other.0)) }
        fn div(self, other: Self) -> Self { Self(_mm_div_ps(self.0, other.0)) }
        fn sqrt(self) -> Self { Self(_mm_sqrt_ps(self.0)) }
        fn min(self, other: Self) -> Self { Self(_mm_min_ps(self.0, other.0)) }
        fn max(self, other: Self) -> Self { Self(_mm_max_ps(self.0, other.0)) }
        fn if_less(self, other: Self, then: Self, otherwise: Self) -> Self {
            Self(_mm_blendv_ps(otherwise.0, then.0, _mm_cmplt_ps(self.0, other.0)))
        }
        fn less_mask(self, other: Self) -> u64 { _mm_movemask_ps(_mm_cmplt_ps(self.0, other.0)) as u64 }
        fn and(self, other: Self) -> Self { Self(_mm_and_ps(self.0, other.0)) }
        fn xor(self, other: Self) -> Self { Self(_mm_xor_ps(self.0, other.0)) }
        fn wrapping_add(self, other: Self) -> Self { Self::from_bits(_mm_add_epi32(self.bits(), other.bits())) }
        fn shift_left(self, bits: u32) -> Self { Self::from_bits(_mm_sll_epi32(self.bits(), _mm_cvtsi32_si128(bits as i32))) }
        fn shift_right(self, bits: u32) -> Self { Self::from_bits(_mm_srl_epi32(self.bits(), _mm_cvtsi32_si128(bits as i32))) }
        fn integer_to_float(self) -> Self { Self(_mm_cvtepi32_ps(self.bits())) }
    }

    /// The product is exact in doubles, so rounding twice can matter only on a tie, which is rare.
    #[inline(always)]
    fn fma(self, factor: Self, addend: Self) -> Self {
        let (a, b, c) = (self.doubles(), factor.doubles(), addend.doubles());
        // SAFETY: this touches no memory, and the CPU has the instructions: see `Register`.
        unsafe {
            let products = [_mm_mul_pd(a[0], b[0]), _mm_mul_pd(a[1], b[1])];
            let mut sums = [_mm_add_pd(products[0], c[0]), _mm_add_pd(products[1], c[1])];
            let low_words = _mm_shuffle_ps::<0x88>(_mm_castpd_ps(sums[0]), _mm_castpd_ps(sums[1]));
            let rest = _mm_and_si128(_mm_castps_si128(low_words), _mm_set1_epi32(BELOW_A_TIE));
            if _mm_movemask_epi8(_mm_cmpeq_epi32(rest, _mm_setzero_si128())) != 0 {
                sums[0] = round_to_odd(products[0], c[0], sums[0]);
                sums[1] = round_to_odd(products[1], c[1], sums[1]);
            }
            Self(_mm_movelh_ps(_mm_cvtpd_ps(sums[0]), _mm_cvtpd_ps(sums[1])))
        }
    }

    #[inline(always)]
    unsafe fn transpose(from: *const f32, from_stride: usize, to: *mut f32, to_stride: usize) {
        // SAFETY: rows and columns stay below four, which the caller promises.
        unsafe {
            let mut rows = [_mm_setzero_ps(); 4];
            for (row, register) in rows.iter_mut().enumerate() {
                *register = _mm_loadu_ps(from.add(row * from_stride));
            }
            let [a, b, c, d] = &mut rows;
            _MM_TRANSPOSE4_PS(a, b, c, d);
            for (row, &register) in rows.iter().enumerate() {
                _mm_storeu_ps(to.add(row * to_stride), register);
            }
        }
    }

    #[inline(always)]
    fn prefetch(address: *const u8) {
        // SAFETY: a prefetch never faults, whatever the address.
        unsafe { _mm_prefetch::<_MM_HINT_T1>(address.cast()) }
    }
}
