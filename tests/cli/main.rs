//! The real binary, run in a fresh folder as a user would run it.

mod bad_input;
mod classifier;
mod collections;
mod demo;
mod dictionary;
mod frozen;
mod memory;
mod events;
mod layouts;
mod real_data;
mod risk_factors;
mod sandbox;
mod shapes;
mod spellings;
#[cfg(unix)]
mod signals;
mod streaming;
mod tables;
mod text;
mod training;
