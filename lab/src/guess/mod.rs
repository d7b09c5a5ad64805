//! Guessing what the user has not said about a column.

mod coded;
mod hints;
mod ids;
mod measured;
mod profile;
mod remarks;
mod rules;
mod sentinels;
mod tally;
#[cfg(test)]
mod tests;
mod verdict;

#[cfg(feature = "files")]
pub(crate) use hints::is_named_like_an_id;
pub(crate) use hints::{is_among, names_no_test, words};
pub(crate) use ids::Identity;
pub(crate) use profile::{Profile, profile};
