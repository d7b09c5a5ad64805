//! The real binary, run in a fresh folder as a user would run it.

mod bad_input;
mod bench;
mod blanks;
mod classifier;
mod cohort;
mod collections;
mod counts;
mod demo;
mod dictionary;
mod directions;
mod doubts;
mod estimates;
mod events;
mod frozen;
mod integers;
mod layouts;
mod leaks;
mod matrices;
mod memory;
mod outputs;
mod parts;
mod patients;
mod pipes;
#[cfg(unix)]
mod plain_c;
mod real_data;
mod risk_factors;
mod routes;
mod sandbox;
mod scales;
mod screens;
mod shapes;
mod sharing;
#[cfg(unix)]
mod signals;
mod spellings;
mod streaming;
mod tables;
mod text;
mod times;
mod training;
mod updates;
mod validation;
