//! Text as words: splitting, choosing a vocabulary, and judging topics.

mod stop_words;
mod topics;
mod vocabulary;
mod words;

pub use stop_words::StopWords;
pub use topics::{coherence, diversity};
pub use vocabulary::vocabulary;
pub use words::words;
