//! The C interface of `nrbm`. It converts arguments and errors, and computes nothing.
//!
//! `include/nrbm.h` is generated from this crate, and opens with the rules in `header/rules.h`.
//! They are the safety contract of every C function here. Each `SAFETY` comment names the ones that
//! it relies on: Pointers, Lengths, Strings, Structs and Handles are in that file, and Ownership
//! and Threads are lines of the C function's own documentation.
#![cfg_attr(not(any(feature = "std", test)), no_std)]
#![allow(unsafe_code, non_camel_case_types, clippy::missing_safety_doc, clippy::too_many_arguments)]

mod arguments;
mod describe;
#[cfg(feature = "fit")]
mod fit;
#[cfg(feature = "std")]
mod heap;
mod learned;
mod lookup;
mod model;
mod monitor;
mod predict;
mod release;
mod score;
mod status;
mod train;
mod value;

#[cfg(all(feature = "panic-handler", not(feature = "std"), not(test)))]
#[panic_handler]
fn panic(_: &core::panic::PanicInfo<'_>) -> ! {
    unsafe extern "C" {
        fn nrbm_on_panic();
    }
    // SAFETY: the header's note on `nrbm_on_panic`: firmware defines it, with this signature.
    unsafe { nrbm_on_panic() };
    // There is no caller to return to if the firmware's handler does.
    loop {
        core::hint::spin_loop();
    }
}
