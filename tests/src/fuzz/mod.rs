//! What must hold for any bytes at all. Seeded tests and the fuzzers in `tests/fuzz` both call these.

mod data;
mod model;

pub use data::data_file;
pub use model::{model_file, repaired};
