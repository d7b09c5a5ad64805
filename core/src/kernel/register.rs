//! The operations that an instruction set must supply.

/// A SIMD register of `f32` lanes.
///
/// The methods are safe because a register type is only ever named inside `dispatch!`, under its
/// target features. Generic code must be `#[inline(always)]` and free of closures, which would be
/// compiled without those features and so could not inline the intrinsics.
pub(super) trait Register: Copy {
    const LANES: usize;
    /// How many registers side by side the dense tile holds.
    const TILE: usize;
    /// Whether `fma` is one instruction. Otherwise it costs about twenty, and is worth avoiding.
    const FUSES: bool = true;

    fn splat(value: f32) -> Self;
    /// # Safety
    /// `from` must be readable for `LANES` values.
    unsafe fn read(from: *const f32) -> Self;
    /// # Safety
    /// `to` must be writable for `LANES` values.
    unsafe fn write(self, to: *mut f32);

    fn add(self, other: Self) -> Self;
    fn sub(self, other: Self) -> Self;
    fn mul(self, other: Self) -> Self;
    fn div(self, other: Self) -> Self;
    fn sqrt(self) -> Self;
    /// `self * factor + addend`, rounded once.
    fn fma(self, factor: Self, addend: Self) -> Self;
    /// `self` if it is less than `other`, else `other`: so `other` when either is NaN.
    fn min(self, other: Self) -> Self;
    /// `self` if it is greater than `other`, else `other`.
    fn max(self, other: Self) -> Self;
    /// `then` in the lanes where `self < other`, and `otherwise` in the rest.
    fn if_less(self, other: Self, then: Self, otherwise: Self) -> Self;
    /// One bit for each lane where `self < other`.
    fn less_mask(self, other: Self) -> u64;

    // These read the lanes as `u32`.
    fn and(self, other: Self) -> Self;
    fn xor(self, other: Self) -> Self;
    fn wrapping_add(self, other: Self) -> Self;
    fn shift_left(self, bits: u32) -> Self;
    fn shift_right(self, bits: u32) -> Self;
    /// Each lane, an `i32`, as the nearest float.
    fn integer_to_float(self) -> Self;

    /// Transposes a square of `LANES` rows.
    ///
    /// # Safety
    /// Each pointer must cover `LANES` rows of `LANES` values, its stride apart.
    unsafe fn transpose(from: *const f32, from_stride: usize, to: *mut f32, to_stride: usize);

    /// Moves the non-zero lanes to the front of `values`, puts `first` plus their lane numbers in
    /// `indices`, and counts them. The rest of the first `LANES` places may be overwritten.
    #[inline(always)]
    fn compress(self, first: u32, indices: &mut [u32], values: &mut [f32]) -> usize {
        let mut lanes = [0.0; super::GROUP];
        self.store(&mut lanes);
        let mut count = 0;
        for (lane, &value) in lanes[..Self::LANES].iter().enumerate() {
            (indices[count], values[count]) = (first + lane as u32, value);
            count += usize::from(value.abs() > 0.0);
        }
        count
    }

    /// As `splat`, but without a load from memory, for loops whose speed is limited by their loads.
    #[inline(always)]
    fn splat_sparing_loads(value: f32) -> Self {
        Self::splat(value)
    }

    /// A hint that the cache line at `address` will be read soon.
    #[inline(always)]
    fn prefetch(_address: *const u8) {}

    #[inline(always)]
    fn load(from: &[f32]) -> Self {
        assert!(from.len() >= Self::LANES);
        // SAFETY: the length was just checked.
        unsafe { Self::read(from.as_ptr()) }
    }

    #[inline(always)]
    fn store(self, to: &mut [f32]) {
        assert!(to.len() >= Self::LANES);
        // SAFETY: the length was just checked.
        unsafe { self.write(to.as_mut_ptr()) }
    }

    #[inline(always)]
    fn zero() -> Self {
        Self::splat(0.0)
    }

    #[inline(always)]
    fn abs(self) -> Self {
        self.and(Self::splat(f32::from_bits(0x7fff_ffff)))
    }

    #[inline(always)]
    fn neg(self) -> Self {
        self.xor(Self::splat(-0.0))
    }

    #[inline(always)]
    fn nonzero_mask(self) -> u64 {
        Self::zero().less_mask(self.abs())
    }
}

/// Defines methods whose bodies are intrinsics on registers.
#[allow(unused_macros)] // Targets with only the portable kernel have no use for it.
macro_rules! intrinsics {
    ($($visibility:vis fn $name:ident($($arguments:tt)*) -> $result:ty { $body:expr })+) => {$(
        #[inline(always)]
        $visibility fn $name($($arguments)*) -> $result {
            // SAFETY: this touches no memory, and the CPU has the instructions: see `Register`.
            unsafe { $body }
        }
    )+};
}
#[allow(unused_imports)]
pub(super) use intrinsics;
