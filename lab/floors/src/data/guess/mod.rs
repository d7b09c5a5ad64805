//! Guessing what the user has not said about a column.

mod coded;
mod hints;
mod ids;
mod profile;
mod remarks;
mod rules;
mod tally;
#[cfg(test)]
mod tests;

pub(crate) use profile::{Profile, profile};
