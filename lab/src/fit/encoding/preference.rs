//! How a learner would like its rows encoded, where the user has not said.

use crate::fit::{Numbers, Preset, Recipe};

/// Numeric tables at least this wide may be pixels or other signals, and not measurements.
pub(super) const WIDE: usize = 64;

/// What a learner would like, where the user has not said.
#[derive(Clone, Copy)]
pub(crate) struct Preference<'a> {
    pub(crate) numbers: Numbers,
    pub(crate) knots: Option<usize>,
    /// The class of each training row, if the inputs go straight to a classifier.
    pub(crate) labels: Option<&'a [u32]>,
    /// Whether the columns of a table of numbers mean something one by one.
    pub(crate) by_column: bool,
}

impl Preference<'_> {
    /// This, unless the recipe follows Nguyen et al., who scale each number to run from 0 to 1.
    pub(crate) fn or_papers(self, recipe: &Recipe) -> Self {
        match recipe.preset == Preset::Paper && recipe.encoding.numbers.is_none() {
            true => Self { numbers: Numbers::Scaled, knots: Some(1), ..self },
            false => self,
        }
    }
}
