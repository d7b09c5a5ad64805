//! The real binary, run in a fresh folder as a user would run it.

mod bad_input;
mod blanks;
mod classifier;
mod collections;
mod demo;
mod dictionary;
mod directions;
mod events;
mod frozen;
mod layouts;
mod memory;
#[cfg(unix)]
mod plain_c;
mod real_data;
mod risk_factors;
mod routes;
mod sandbox;
mod shapes;
#[cfg(unix)]
mod signals;
mod spellings;
mod streaming;
mod tables;
mod text;
mod training;
mod updates;
mod validation;
