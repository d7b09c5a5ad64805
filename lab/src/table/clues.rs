//! What can only be told from all of a table's rows, gathered a block of rows at a time.

use super::decimal::{self, Evidence};
use super::{Column, Table};

/// For each column, whether it holds anything and what shows its decimal mark.
#[derive(Clone, Debug, Default)]
pub(crate) struct Clues {
    filled: Vec<bool>,
    evidence: Vec<Evidence>,
}

impl Clues {
    /// Takes in a block that has not been settled.
    pub(crate) fn add(&mut self, block: &Table) {
        self.filled.resize(block.columns.len(), false);
        self.evidence.resize(block.columns.len(), Evidence::default());
        for (index, column) in block.columns.iter().enumerate() {
            self.filled[index] |= !column.levels().all(str::is_empty);
            if block.decimal.asked.is_none() {
                self.evidence[index].gather(column, &block.missing, block.decimal.native);
            }
        }
    }

    /// Whether a column has shown a cell that is missing or not a number.
    pub(crate) fn has_non_number(&self, column: usize) -> bool {
        self.evidence.get(column).is_some_and(|evidence| evidence.has_non_number)
    }

    /// Whether a block has the columns that these were gathered from.
    pub(crate) fn fits(&self, block: &Table) -> bool {
        block.columns.len() == self.filled.len()
    }

    /// Drops the columns that stray separators or a spreadsheet's margins leave behind, and gives
    /// the others their decimal mark.
    pub(crate) fn settle(&self, block: &mut Table) {
        let last_filled = self.filled.iter().rposition(|&filled| filled).unwrap_or(0);
        let stays = |index: usize, column: &Column| match block.least_columns {
            None => true,
            Some(_) if block.has_header => !column.unnamed || self.filled[index],
            Some(least) => index <= last_filled || index < least,
        };
        let (columns, evidence): (Vec<Column>, Vec<&Evidence>) = std::mem::take(&mut block.columns)
            .into_iter()
            .zip(&self.evidence)
            .enumerate()
            .filter_map(|(index, both)| stays(index, &both.0).then_some(both))
            .unzip();
        block.columns = columns;
        decimal::settle(block, &evidence);
    }
}

impl Table {
    /// The table settled by its own rows alone.
    pub(crate) fn settled(mut self) -> Self {
        let mut clues = Clues::default();
        clues.add(&self);
        clues.settle(&mut self);
        self
    }
}
