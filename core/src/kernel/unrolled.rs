//! Applies each operation of a formula to several registers in turn, which unrolls it.
//!
//! The softplus is a chain of twenty operations, each of which waits for the one before.
//! Interleaving independent chains keeps the CPU busy, since it cannot look far enough ahead to do
//! so itself.

use super::register::Register;

/// Declares what the activations need of [`Register`], and supplies it for one and for several.
macro_rules! operations {
    ($($name:ident($($other:ident),* $(; $bits:ident)?))+) => {
        pub(super) trait Unrolled: Copy {
            fn splat(value: f32) -> Self;
            $(fn $name(self $(, $other: Self)* $(, $bits: u32)?) -> Self;)+
        }

        impl<R: Register> Unrolled for R {
            #[inline(always)]
            fn splat(value: f32) -> Self {
                Register::splat(value)
            }
            $(
                #[inline(always)]
                fn $name(self $(, $other: Self)* $(, $bits: u32)?) -> Self {
                    Register::$name(self $(, $other)* $(, $bits)?)
                }
            )+
        }

        impl<R: Register, const N: usize> Unrolled for [R; N] {
            #[inline(always)]
            fn splat(value: f32) -> Self {
                [Register::splat(value); N]
            }
            $(
                #[inline(always)]
                fn $name(mut self $(, $other: Self)* $(, $bits: u32)?) -> Self {
                    for at in 0..N {
                        self[at] = Register::$name(self[at] $(, $other[at])* $(, $bits)?);
                    }
                    self
                }
            )+
        }
    };
}

operations! {
    add(other) sub(other) mul(other) div(other) min(other) max(other) fma(factor, addend)
    abs() neg() wrapping_add(other) shift_left(; bits)
}
