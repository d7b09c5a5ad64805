//! A plain `f64` reference that shares no code with the product, and helpers for tests.

mod random;

pub use random::Random;
