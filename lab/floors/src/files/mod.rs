//! Bytes to columns and back, and data that is larger than memory.

mod card;
mod destination;
pub mod dictionary;
pub mod export;
mod feed;
mod model_file;
mod open;
pub mod read;
mod stream;
mod temporary;
pub mod write;

pub use destination::Destination;
pub use feed::Feed;
pub use stream::Stream;
