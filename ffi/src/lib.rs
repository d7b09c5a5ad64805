//! The C interface of `nrbm`. It converts arguments and errors, and computes nothing.
//!
//! `include/nrbm.h` is generated from this crate, and opens with the rules that every function
//! follows. Those rules are also the safety contract of every function here: each non-null
//! pointer is valid for its stated length, strings end in a zero byte, handles are live, and
//! nothing that a call writes overlaps another of its arguments.
#![cfg_attr(not(any(feature = "std", test)), no_std)]
#![allow(unsafe_code, non_camel_case_types, clippy::missing_safety_doc, clippy::too_many_arguments)]

mod arguments;
#[cfg(feature = "fit")]
mod fit;
#[cfg(feature = "std")]
mod heap;
mod lookup;
mod model;
mod predict;
mod status;
mod train;
mod value;

#[cfg(all(feature = "panic-handler", not(feature = "std"), not(test)))]
#[panic_handler]
fn panic(_: &core::panic::PanicInfo<'_>) -> ! {
    unsafe extern "C" {
        fn nrbm_on_panic();
    }
    // SAFETY: the firmware defines it as the header declares it.
    unsafe { nrbm_on_panic() };
    // There is no caller to return to if the firmware's handler does.
    loop {
        core::hint::spin_loop();
    }
}
