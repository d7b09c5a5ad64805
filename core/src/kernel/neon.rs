//! Four lanes, with NEON.

use core::arch::aarch64::*;

use super::register::{Register, intrinsics};

#[derive(Clone, Copy)]
pub(super) struct Neon(pub(super) float32x4_t);

const LANE_BITS: [u32; 4] = [1, 2, 4, 8];

impl Neon {
    intrinsics! {
        fn bits(self) -> uint32x4_t { vreinterpretq_u32_f32(self.0) }
        fn from_bits(bits: uint32x4_t) -> Self { Self(vreinterpretq_f32_u32(bits)) }
    }
}

impl Register for Neon {
    const LANES: usize = 4;
    const TILE: usize = 4;

    #[inline(always)]
    unsafe fn read(from: *const f32) -> Self {
        // SAFETY: the caller promises four readable values.
        Self(unsafe { vld1q_f32(from) })
    }

    #[inline(always)]
    unsafe fn write(self, to: *mut f32) {
        // SAFETY: the caller promises four writable values.
        unsafe { vst1q_f32(to, self.0) }
    }

    intrinsics! {
        fn splat(value: f32) -> Self { Self(vdupq_n_f32(value)) }
        fn add(self, other: Self) -> Self { Self(vaddq_f32(self.0, other.0)) }
        fn sub(self, other: Self) -> Self { Self(vsubq_f32(self.0, other.0)) }
        fn mul(self, other: Self) -> Self { Self(vmulq_f32(self.0, other.0)) }
        fn div(self, other: Self) -> Self { Self(vdivq_f32(self.0, other.0)) }
        fn sqrt(self) -> Self { Self(vsqrtq_f32(self.0)) }
        fn fma(self, factor: Self, addend: Self) -> Self { Self(vfmaq_f32(addend.0, self.0, factor.0)) }
        // FMIN and FMAX treat NaN and signed zeros differently from the other kernels.
        fn min(self, other: Self) -> Self { Self(vbslq_f32(vcltq_f32(self.0, other.0), self.0, other.0)) }
        fn max(self, other: Self) -> Self { Self(vbslq_f32(vcgtq_f32(self.0, other.0), self.0, other.0)) }
        fn if_less(self, other: Self, then: Self, otherwise: Self) -> Self { Self(vbslq_f32(vcltq_f32(self.0, other.0), then.0, otherwise.0)) }
        fn and(self, other: Self) -> Self { Self::from_bits(vandq_u32(self.bits(), other.bits())) }
        fn xor(self, other: Self) -> Self { Self::from_bits(veorq_u32(self.bits(), other.bits())) }
        fn wrapping_add(self, other: Self) -> Self { Self::from_bits(vaddq_u32(self.bits(), other.bits())) }
        fn shift_left(self, bits: u32) -> Self { Self::from_bits(vshlq_u32(self.bits(), vdupq_n_s32(bits as i32))) }
        fn shift_right(self, bits: u32) -> Self { Self::from_bits(vshlq_u32(self.bits(), vdupq_n_s32(-(bits as i32)))) }
        fn integer_to_float(self) -> Self { Self(vcvtq_f32_s32(vreinterpretq_s32_f32(self.0))) }
    }

    #[inline(always)]
    fn less_mask(self, other: Self) -> u64 {
        // SAFETY: the only load is of a constant with four elements.
        u64::from(unsafe {
            vaddvq_u32(vandq_u32(vcltq_f32(self.0, other.0), vld1q_u32(LANE_BITS.as_ptr())))
        })
    }

    #[inline(always)]
    unsafe fn transpose(from: *const f32, from_stride: usize, to: *mut f32, to_stride: usize) {
        // SAFETY: rows and columns stay below four, which the caller promises.
        unsafe {
            let even = vzipq_f32(vld1q_f32(from), vld1q_f32(from.add(2 * from_stride)));
            let odd =
                vzipq_f32(vld1q_f32(from.add(from_stride)), vld1q_f32(from.add(3 * from_stride)));
            for (row, pair) in [(0, vzipq_f32(even.0, odd.0)), (2, vzipq_f32(even.1, odd.1))] {
                vst1q_f32(to.add(row * to_stride), pair.0);
                vst1q_f32(to.add((row + 1) * to_stride), pair.1);
            }
        }
    }
}
