//! A client of every public item of `nrbm` and `nrbm-core` as they were released, in commit
//! d116c99d818610d92be0beb3cd34675bc542c673. `.ci/released` compiles it, and nothing runs it.
//!
//! It was generated from that commit's rustdoc JSON, and is frozen. Never edit it: if it stops
//! compiling, so will someone's program, and the library is what must change.
//!
//! Each type has one function, which pins its traits, its fields or variants, its methods'
//! signatures, and that a longer lifetime may stand for a shorter one. A generic method has a
//! function of its own, which calls it with the released bounds.
#![allow(dead_code, reason = "it is only compiled")]
#![allow(
    clippy::extra_unused_lifetimes,
    clippy::type_complexity,
    reason = "signatures are spelled out in full, for any lifetime"
)]

use std::panic::{RefUnwindSafe, UnwindSafe};

/// Compiles only if the type has these traits.
macro_rules! implements {
    ($type:ty: $($bounds:tt)+) => {{
        fn check<Checked: $($bounds)+>() {}
        check::<$type>();
    }};
}

mod base;
mod core_base;
mod core_class_rbm;
mod core_encode;
mod core_lasso;
mod core_model;
mod core_nmf;
mod core_rbm;
mod dataset;
mod dates;
mod dimension;
mod evaluation;
mod events;
mod fit;
mod generative;
mod map;
mod metrics;
mod model;
mod parts;
mod paths;
mod read;
mod stability;
mod table;
mod write;

/// All five auto traits.
trait Auto: Send + Sync + Unpin + UnwindSafe + RefUnwindSafe {}

impl<T: Send + Sync + Unpin + UnwindSafe + RefUnwindSafe> Auto for T {}
