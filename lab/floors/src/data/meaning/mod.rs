//! What each column means.

mod hints;
mod profile;
mod remarks;
mod rules;
mod tally;
#[cfg(test)]
mod tests;

pub use profile::Overrides;
pub(crate) use profile::{Kind, Profile, Why, profile};
