//! How a learner would like its rows encoded, where the user has not said.

use crate::fit::{Numbers, Preset, Recipe};
use nrbm_core::encode::Scaling;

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
    /// The scales that saturate, of those that suit it.
    pub(crate) curves: &'static [Scaling],
    /// Whether it compares the directions of rows, so that zero must stay zero.
    pub(crate) keeps_zero: bool,
    /// Whether it can learn from a matrix that has blanks.
    pub(crate) fills_blanks: bool,
    /// Whether later rows may use the columns that are empty in these.
    pub(crate) has_more_rows: bool,
}

impl Preference<'_> {
    /// That of an RBM or NRBM.
    pub(crate) const MACHINE: Self = Self {
        numbers: Numbers::Bins,
        knots: None,
        labels: None,
        by_column: false,
        curves: &[Scaling::Counts, Scaling::Saturating],
        keeps_zero: false,
        fills_blanks: true,
        has_more_rows: false,
    };
    /// An NMF's factors add up to its rows only on a straight scale.
    pub(crate) const FACTORS: Self = Self { curves: &[], ..Self::MACHINE };
    pub(crate) const NEIGHBOURS: Self =
        Self { keeps_zero: true, fills_blanks: false, ..Self::FACTORS };
    /// A row's depth may predict its class, so a classifier's counts are not corrected for it.
    pub(crate) const CLASSIFIER: Self = Self {
        numbers: Numbers::Ramps,
        by_column: true,
        curves: &[Scaling::Saturating],
        fills_blanks: false,
        ..Self::MACHINE
    };

    /// This, unless the recipe follows Nguyen et al., who scale each number to run from 0 to 1.
    pub(crate) fn or_papers(self, recipe: &Recipe) -> Self {
        match recipe.preset == Preset::Paper && recipe.encoding.numbers.is_none() {
            true => Self { numbers: Numbers::Scaled, knots: Some(1), curves: &[], ..self },
            false => self,
        }
    }
}
