//! What can only be told from all of a table's rows, gathered a block of rows at a time.

use super::decimal::{self, Evidence};
use super::number::Style;
use super::{Cell, Column, DecimalMark, Declared, Parsed, Table, is_missing};
use crate::base::Extent;

/// For each column, whether it holds anything and what shows its decimal mark.
#[derive(Clone, Debug, Default)]
pub(crate) struct Clues {
    filled: Vec<bool>,
    evidence: Vec<Evidence>,
    /// With a point for the mark, and with a comma. Only a file read in blocks needs them.
    extents: Vec<[Extent; 2]>,
    non_numbers: Vec<bool>,
    /// Whether a categorical column has a level that is no plain number.
    words: Vec<bool>,
}

impl Clues {
    /// Takes in a block that has not been settled.
    pub(crate) fn add(&mut self, block: &Table) {
        self.filled.resize(block.columns.len(), false);
        self.evidence.resize(block.columns.len(), Evidence::default());
        self.words.resize(block.columns.len(), false);
        for (index, column) in block.columns.iter().enumerate() {
            let is_word = |text: &str| !text.bytes().all(|byte| b"-.0123456789".contains(&byte));
            self.words[index] |= column.declared == Some(Declared::Categorical)
                && column.cells().map(Cell::text).any(is_word);
            self.filled[index] |= column.cells().any(|cell| cell != Cell::Text(""));
            if block.decimal.asked.is_none() {
                self.evidence[index].gather(column, &block.missing, block.decimal.native);
            }
        }
    }

    /// Also notes the extremes of a block's numbers, and the columns that hold anything else.
    pub(crate) fn add_extents(&mut self, block: &Table) {
        self.extents.resize(block.columns.len(), [Extent::EMPTY; 2]);
        self.non_numbers.resize(block.columns.len(), false);
        let (strict, native) = (block.decimal.asked.is_some(), block.decimal.native);
        let styles = [DecimalMark::Point, DecimalMark::Comma].map(|mark| Style {
            mark,
            strict,
            native,
            ..Style::default()
        });
        for (index, column) in block.columns.iter().enumerate() {
            for level in column.levels() {
                let readings = match is_missing(level, &block.missing) {
                    true => [Parsed::Text; 2],
                    false => styles.map(|style| style.parse(level)),
                };
                self.non_numbers[index] |= readings == [Parsed::Text; 2];
                for (extent, reading) in self.extents[index].iter_mut().zip(readings) {
                    if let Parsed::Number(value) | Parsed::Bounded(value) = reading {
                        *extent = extent.with(value as f32);
                    }
                }
            }
        }
    }

    /// Whether a column has shown a cell that is missing or not a number.
    pub(crate) fn has_non_number(&self, column: usize) -> bool {
        self.non_numbers.get(column) == Some(&true)
    }

    /// Whether a block has the columns that these were gathered from.
    pub(crate) fn fits(&self, block: &Table) -> bool {
        block.columns.len() == self.filled.len()
    }

    /// Drops the columns that stray separators or a spreadsheet's margins leave behind, and gives
    /// the others their decimal mark. Returns the places that those had.
    pub(crate) fn settle(&self, block: &mut Table) -> Vec<usize> {
        let last_filled = self.filled.iter().rposition(|&filled| filled).unwrap_or(0);
        let stays = |index: usize, column: &Column| match block.least_columns {
            None => true,
            Some(_) if block.has_header => !column.unnamed || self.filled[index],
            Some(least) => index <= last_filled || index < least,
        };
        let columns = std::mem::take(&mut block.columns).into_iter().enumerate();
        let (places, columns): (Vec<usize>, _) =
            columns.filter(|(index, column)| stays(*index, column)).unzip();
        block.columns = columns;
        for (column, &place) in block.columns.iter_mut().zip(&places) {
            if column.declared == Some(Declared::Categorical) {
                column.declared = (!self.words[place]).then_some(Declared::Nominal(Vec::new()));
            }
        }
        decimal::settle(
            block,
            &places.iter().map(|&place| &self.evidence[place]).collect::<Vec<_>>(),
        );
        places
    }

    /// The extent of a settled column, which had this place.
    pub(crate) fn extent(&self, place: usize, column: &Column) -> Extent {
        self.extents[place][usize::from(column.style.mark == DecimalMark::Comma)]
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
