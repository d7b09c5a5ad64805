//! The real binary, run in a fresh folder as a user would run it.

mod bad_input;
mod classifier;
mod collections;
mod demo;
mod real_data;
mod risk_factors;
mod sandbox;
mod streaming;
mod tables;
mod training;
