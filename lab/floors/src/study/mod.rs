//! Questions about models, and their pictures and reports.

mod comparison;
mod description;
pub mod dimension;
pub mod evaluation;
pub mod generative;
pub mod map;
pub mod parts;
mod plot;
pub mod report;
pub mod stability;
mod validation;

pub use comparison::Comparison;
pub use description::Description;
pub use validation::{Validated, Validation, evaluate};
