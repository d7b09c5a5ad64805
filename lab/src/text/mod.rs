//! Turning text into inputs: splitting it into words, choosing a vocabulary, and scoring topics.

mod cleaning;
mod cutting;
mod negation;
mod spacing;
mod stop_words;
mod topics;
mod vocabulary;
mod words;

pub(crate) use cutting::Cutting;
pub use cutting::words_for;
pub use stop_words::StopWords;
pub(crate) use topics::{coherence, diversity};
pub(crate) use vocabulary::vocabulary;
