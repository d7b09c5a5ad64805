//! Applying a model to a file's rows, and gathering what its user should be told about them.

use nrbm_core::encode::Flags;

use super::{FlagTally, Flagged, Model, Predictions, ShiftTally};
use crate::base::{Message, Result, Runtime};
use crate::dataset::Dataset;

/// No difference from training can be beyond chance in fewer rows than this.
const LEAST_ROWS_FOR_SHIFT: usize = 4;

/// Counts the unusual values, unfamiliar rows and shifted columns of a file, a block at a time.
#[derive(Debug)]
pub struct Monitor<'m> {
    model: &'m Model,
    shift: Option<ShiftTally<'m>>,
    flags: FlagTally,
    /// The rows in earlier blocks.
    done: usize,
}

impl<'m> Monitor<'m> {
    /// For a file of so many rows.
    pub fn new(model: &'m Model, rows: usize) -> Self {
        let shift = (rows >= LEAST_ROWS_FOR_SHIFT).then(|| ShiftTally::new(model));
        Self { model, shift, flags: FlagTally::default(), done: 0 }
    }

    /// Predicts every row of the next block.
    pub fn predict(&mut self, block: &Dataset, runtime: &Runtime) -> Result<Predictions> {
        let predictions = match &mut self.shift {
            Some(shift) => shift.predict(block, &block.all_rows(), runtime)?,
            None => self.model.predict_all(block, runtime)?,
        };
        self.count(block, &predictions.flagged);
        self.flags.add_unfamiliar(&predictions.unfamiliar);
        Ok(predictions)
    }

    /// Counts the unusual values that another job found in the next block.
    pub fn count(&mut self, block: &Dataset, flagged: &[Flagged]) {
        self.flags.add(self.done, flagged);
        self.done += block.rows();
    }

    /// Counts a row that could not be read, so that later ones keep their numbers.
    pub(crate) fn pass_over(&mut self) {
        self.done += 1;
    }

    /// What the user should know of the blocks so far.
    pub fn warnings(&self) -> Vec<Message> {
        let mut warnings = self.shift.as_ref().map(ShiftTally::warnings).unwrap_or_default();
        if !self.flags.is_empty() {
            // A prediction allows for a blank, as do the features of a matrix. Those of a table do not.
            let allows = self.flags.has_predictions() || self.model.pipeline().filler().is_some();
            let expected = if allows { Flags::MISSING } else { Flags::NONE };
            warnings.extend(self.flags.warnings(&self.model.column_names(), expected));
            warnings.extend(self.model.blank_warning(&self.flags));
        }
        warnings
    }
}
