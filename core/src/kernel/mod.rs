//! The arithmetic, written once over a private register trait and compiled for each instruction set.
//!
//! Every kernel gives the same bits on every instruction set. Three rules see to that: a product is
//! always fused with the addition that follows it, sums along a row run in sixteen interleaved
//! parts joined by [`reduce::join`], and sums down a column run in index order.
//!
//! These words recur here and in the learners:
//!
//! - A *group* is 16 floats. Rows are padded with zeros to whole groups.
//! - A *panel* is the weights of up to 64 hidden units, with one row for each input.
//! - A *block* is up to 64 consecutive inputs, and a *square* is a block's rows of a panel.
//! - A *tile* is usually one panel's or block's values, with one row for each row of the batch.
//! - A *list* is a row given by the indices and values of its non-zeros.
#![allow(unsafe_code)]

/// Gives [`Kernel`] a method that runs the generic function of the same name on its registers.
macro_rules! dispatch {
    ($(fn $name:ident($($argument:ident: $type:ty),* $(,)?) $(-> $result:ty)?;)+) => {
        #[allow(clippy::too_many_arguments)]
        impl $crate::kernel::Kernel {$(
            pub(crate) fn $name(self, $($argument: $type),*) $(-> $result)? {
                use $crate::kernel::Isa;
                match self.0 {
                    #[cfg(target_arch = "x86_64")]
                    Isa::Avx512 => {
                        #[target_feature(enable = "avx512f,avx512bw,avx512dq,avx512vl,avx2,fma,bmi1,bmi2,popcnt")]
                        fn entry($($argument: $type),*) $(-> $result)? {
                            $name::<$crate::kernel::avx512::Avx512>($($argument),*)
                        }
                        // SAFETY: `Isa::Avx512` is only made once the CPU has reported these features.
                        unsafe { entry($($argument),*) }
                    }
                    #[cfg(target_arch = "x86_64")]
                    Isa::Avx2 => {
                        #[target_feature(enable = "avx2,fma,bmi1,bmi2,popcnt")]
                        fn entry($($argument: $type),*) $(-> $result)? {
                            $name::<$crate::kernel::avx2::Avx2>($($argument),*)
                        }
                        // SAFETY: `Isa::Avx2` is only made once the CPU has reported these features.
                        unsafe { entry($($argument),*) }
                    }
                    #[cfg(target_arch = "x86_64")]
                    Isa::Sse => {
                        #[target_feature(enable = "sse4.2,popcnt")]
                        fn entry($($argument: $type),*) $(-> $result)? {
                            $name::<$crate::kernel::sse::Sse>($($argument),*)
                        }
                        // SAFETY: `Isa::Sse` is only made once the CPU has reported these features.
                        unsafe { entry($($argument),*) }
                    }
                    #[cfg(all(target_arch = "aarch64", target_feature = "neon"))]
                    Isa::Neon => $name::<$crate::kernel::neon::Neon>($($argument),*),
                    Isa::Portable => {
                        // Out of line, so that the dispatcher stays a jump with no stack frame.
                        #[inline(never)]
                        fn entry($($argument: $type),*) $(-> $result)? {
                            $name::<f32>($($argument),*)
                        }
                        entry($($argument),*)
                    }
                }
            }
        )+}
    };
}

/// Calls a function that is generic over the groups in a panel of this `width`.
macro_rules! by_groups {
    ($width:expr, $function:ident::<$R:ident>$arguments:tt) => {
        match $width / GROUP {
            1 => $function::<$R, 1>$arguments,
            2 => $function::<$R, 2>$arguments,
            3 => $function::<$R, 3>$arguments,
            _ => $function::<$R, 4>$arguments,
        }
    };
}

mod activation;
#[cfg(target_arch = "x86_64")]
mod avx2;
#[cfg(target_arch = "x86_64")]
mod avx512;
mod classes;
mod dense;
mod double;
mod draw;
mod factors;
mod flips;
mod gather;
pub(crate) mod integer;
#[cfg(all(target_arch = "aarch64", target_feature = "neon"))]
mod neon;
mod portable;
mod ramps;
mod reduce;
mod register;
mod scalar;
mod sparse;
#[cfg(target_arch = "x86_64")]
mod sse;
#[cfg(test)]
mod tests;
mod transpose;
mod unrolled;
mod update;
mod whole;

pub(crate) use classes::RowGradient;
pub use dense::Strided;
pub(crate) use flips::Product;
pub(crate) use ramps::OpenLists;
pub(crate) use sparse::{Bits, CACHED_ROWS, Lists};
pub(crate) use update::{Centring, Method, Rule, Update};

/// Rows are padded to a multiple of this, which every register width divides.
pub(crate) const GROUP: usize = 16;
/// Weights are kept in panels this many units wide, so that a row's samples are one `u64`.
pub(crate) const PANEL: usize = 64;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Isa {
    #[cfg(target_arch = "x86_64")]
    Avx512,
    #[cfg(target_arch = "x86_64")]
    Avx2,
    #[cfg(target_arch = "x86_64")]
    Sse,
    #[cfg(all(target_arch = "aarch64", target_feature = "neon"))]
    Neon,
    Portable,
}

#[cfg(target_arch = "x86_64")]
cpufeatures::new!(
    has_avx512, "avx512f", "avx512bw", "avx512dq", "avx512vl", "avx2", "fma", "bmi1", "bmi2",
    "popcnt"
);
#[cfg(target_arch = "x86_64")]
cpufeatures::new!(has_avx2, "avx2", "fma", "bmi1", "bmi2", "popcnt");

#[cfg(target_arch = "x86_64")]
cpufeatures::new!(has_sse, "ssse3", "sse4.1", "sse4.2", "popcnt");

/// An instruction set that this CPU can run. One can only be had after the CPU has been checked, so
/// using it is always safe.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Kernel(Isa);

impl Kernel {
    /// Plain Rust, for any CPU.
    pub const PORTABLE: Self = Self(Isa::Portable);

    /// The name of every kernel, whether or not it runs here.
    pub const NAMES: &[&str] = &["avx512", "avx2", "sse", "neon", "portable"];

    /// Every kernel that runs here, fastest first.
    pub fn available() -> impl Iterator<Item = Self> {
        let usable = [
            #[cfg(target_arch = "x86_64")]
            has_avx512::get().then_some(Isa::Avx512),
            #[cfg(target_arch = "x86_64")]
            has_avx2::get().then_some(Isa::Avx2),
            #[cfg(target_arch = "x86_64")]
            has_sse::get().then_some(Isa::Sse),
            #[cfg(all(target_arch = "aarch64", target_feature = "neon"))]
            Some(Isa::Neon),
            Some(Isa::Portable),
        ];
        usable.into_iter().flatten().map(Self)
    }

    /// The fastest kernel that runs here.
    pub fn detect() -> Self {
        Self::available().next().unwrap_or(Self::PORTABLE)
    }

    /// The kernel with this name, if it runs here.
    pub fn named(name: &str) -> Option<Self> {
        Self::available().find(|kernel| kernel.name() == name)
    }

    /// One of [`Kernel::NAMES`].
    pub fn name(self) -> &'static str {
        match self.0 {
            #[cfg(target_arch = "x86_64")]
            Isa::Avx512 => "avx512",
            #[cfg(target_arch = "x86_64")]
            Isa::Avx2 => "avx2",
            #[cfg(target_arch = "x86_64")]
            Isa::Sse => "sse",
            #[cfg(all(target_arch = "aarch64", target_feature = "neon"))]
            Isa::Neon => "neon",
            Isa::Portable => "portable",
        }
    }

    /// Replaces each `x` by `1 / (1 + exp(-x))`. Inputs below -40 are read as -40, and NaN stays NaN.
    ///
    /// Over all other floats, the error is at most 2.49 units in the last place.
    pub fn sigmoid(self, values: &mut [f32]) {
        self.sigmoid_in_place(values);
    }

    /// Replaces each `x` by `ln(1 + exp(x))`. Inputs below -40 are read as -40, and NaN stays NaN.
    ///
    /// Over all other floats, the error is at most 3.67 units in the last place.
    pub fn softplus(self, values: &mut [f32]) {
        self.softplus_in_place(values);
    }
}

impl crate::compute::Gemm for Kernel {
    fn multiply_add(&self, left: Strided<'_>, right: &[f32], columns: usize, out: &mut [f32]) {
        self.dense_product(left, right, columns, out);
    }
}
