//! What is to be predicted for each row.

use super::Labels;

/// A data set's outcome. `core`'s trainers take the training rows' share of it as their `Targets`.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Outcome {
    /// One of several classes.
    Classes(Labels),
}

impl Outcome {
    /// Each row's class, if the outcome is one.
    pub fn labels(&self) -> Option<&Labels> {
        match self {
            Self::Classes(labels) => Some(labels),
        }
    }
}
