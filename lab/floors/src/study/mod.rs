//! Questions about models, and their pictures and reports.

mod comparison;
mod description;
pub mod dimension;
pub mod evaluation;
mod external;
pub mod generative;
pub mod map;
mod overall;
pub mod parts;
mod plot;
mod questions;
pub mod report;
pub mod stability;
mod validation;

pub use comparison::Comparison;
pub use description::Description;
pub use external::validate;
pub use overall::{ColumnEffect, Overall, RiskPoint};
pub use questions::Questions;
pub use validation::{FoldJobs, FoldOutcome, Validated, Validation, evaluate};
