//! What is to be predicted for each row.

use super::{Labels, Times};

/// A data set's outcome. `core`'s trainers take the training rows' share of it as their `Targets`.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Outcome {
    /// One of several classes.
    Classes(Labels),
    /// The time to an event.
    Times(Times),
}

impl Outcome {
    /// Each row's class, or for times, whether its follow-up ended in the event.
    pub fn labels(&self) -> Option<&Labels> {
        match self {
            Self::Classes(labels) => Some(labels),
            Self::Times(times) => Some(&times.labels),
        }
    }

    pub(super) fn labels_mut(&mut self) -> &mut Labels {
        match self {
            Self::Classes(labels) | Self::Times(Times { labels, .. }) => labels,
        }
    }
}
