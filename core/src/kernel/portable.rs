//! One lane, in plain Rust.

use super::register::Register;

/// Defines methods from one-line bodies.
macro_rules! scalar {
    ($(fn $name:ident($($arguments:tt)*) -> $result:ty { $body:expr })+) => {$(
        #[inline(always)]
        fn $name($($arguments)*) -> $result { $body }
    )+};
}

pub(super) use scalar;

impl Register for f32 {
    const LANES: usize = 1;
    const TILE: usize = 2;

    #[inline(always)]
    unsafe fn read(from: *const f32) -> Self {
        // SAFETY: the caller promises one readable value.
        unsafe { *from }
    }

    #[inline(always)]
    unsafe fn write(self, to: *mut f32) {
        // SAFETY: the caller promises one writable value.
        unsafe { *to = self }
    }

    #[inline(always)]
    unsafe fn transpose(from: *const f32, _: usize, to: *mut f32, _: usize) {
        // SAFETY: the caller promises one value at each.
        unsafe { *to = *from }
    }

    scalar! {
        fn splat(value: f32) -> Self { value }
        fn add(self, other: Self) -> Self { self + other }
        fn sub(self, other: Self) -> Self { self - other }
        fn mul(self, other: Self) -> Self { self * other }
        fn div(self, other: Self) -> Self { self / other }
        fn sqrt(self) -> Self { libm::sqrtf(self) }
        fn fma(self, factor: Self, addend: Self) -> Self { fused(self, factor, addend) }
        fn min(self, other: Self) -> Self { if self < other { self } else { other } }
        fn max(self, other: Self) -> Self { if self > other { self } else { other } }
        fn if_less(self, other: Self, then: Self, otherwise: Self) -> Self { if self < other { then } else { otherwise } }
        fn less_mask(self, other: Self) -> u64 { u64::from(self < other) }
        fn and(self, other: Self) -> Self { f32::from_bits(self.to_bits() & other.to_bits()) }
        fn xor(self, other: Self) -> Self { f32::from_bits(self.to_bits() ^ other.to_bits()) }
        fn wrapping_add(self, other: Self) -> Self { f32::from_bits(self.to_bits().wrapping_add(other.to_bits())) }
        fn shift_left(self, bits: u32) -> Self { f32::from_bits(self.to_bits() << bits) }
        fn shift_right(self, bits: u32) -> Self { f32::from_bits(self.to_bits() >> bits) }
        fn integer_to_float(self) -> Self { self.to_bits() as i32 as f32 }
    }
}

#[cfg(cortex_m_fma)]
#[inline(always)]
fn fused(a: f32, b: f32, mut sum: f32) -> f32 {
    // Operands go through core registers, because the compiler refuses `sreg` on these targets.
    // SAFETY: the build script sets this `cfg` only for targets with VFMA, and every register used is declared.
    unsafe {
        core::arch::asm!(
            "vmov s13, {sum}",
            "vmov s14, s15, {a}, {b}",
            "vfma.f32 s13, s14, s15",
            "vmov {sum}, s13",
            sum = inout(reg) sum,
            a = in(reg) a,
            b = in(reg) b,
            out("s13") _,
            out("s14") _,
            out("s15") _,
            options(pure, nomem, nostack),
        );
    }
    sum
}

/// `a * b + c` rounded once, with no instruction for it.
///
/// The product is exact in `f64`, so the only danger is rounding the sum twice. That can matter
/// only when the first rounding lands on a tie of the second, whose low bits are all zero.
#[cfg(not(cortex_m_fma))]
#[cfg_attr(not(target_os = "none"), inline(always))]
fn fused(a: f32, b: f32, c: f32) -> f32 {
    let (product, addend) = (f64::from(a) * f64::from(b), f64::from(c));
    let sum = product + addend;
    if sum.to_bits() & 0x0fff_ffff != 0 {
        sum as f32
    } else {
        round_to_odd(product, addend, sum) as f32
    }
}

/// Moves `sum` off a possible tie, towards the exact result, if the addition lost anything.
#[cfg(not(cortex_m_fma))]
#[inline]
fn round_to_odd(a: f64, b: f64, sum: f64) -> f64 {
    let b_kept = sum - a;
    let lost = (a - (sum - b_kept)) + (b - b_kept);
    if lost == 0.0 || !sum.is_finite() {
        return sum;
    }
    f64::from_bits(if (lost > 0.0) == (sum > 0.0) { sum.to_bits() + 1 } else { sum.to_bits() - 1 })
}
