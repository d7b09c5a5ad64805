//! Handing a pipe's rows over in blocks, and one by one where a block is refused.

use super::parser::Fault;
use crate::base::{Error, ErrorKind, Result};
use crate::dataset::{Dataset, Roles};
use crate::table::{Cell, Table, TableBuilder};

/// What a pipe hands over.
pub(crate) enum Arrival<'a> {
    /// Some rows, and the number of the first.
    Rows(usize, &'a Dataset),
    Fault(&'a Fault),
}

/// Makes data sets of the rows, and counts them.
pub(super) struct Blocks {
    pub(super) roles: Roles,
    /// Whether the model's training file had a decimal comma.
    pub(super) with_commas: bool,
    pub(super) most_rows: usize,
    pub(super) rows: usize,
    pub(super) faults: usize,
    pub(super) first_fault: Option<Error>,
}

impl Blocks {
    fn dataset(&self, table: Table) -> Result<Dataset> {
        Dataset::from_table(table.piped(self.with_commas), &self.roles)
    }

    pub(super) fn one_row<'a>(
        &self,
        like: &Table,
        line: u64,
        cell: impl Fn(usize) -> Cell<'a>,
    ) -> Result<Dataset> {
        let mut builder = TableBuilder::like(like);
        builder.push_line(line, (0..like.columns().len()).map(cell))?;
        self.dataset(builder.into_block())
    }

    pub(super) fn hand_over(
        &mut self,
        builder: &mut TableBuilder,
        visit: &mut dyn FnMut(Arrival<'_>) -> Result<()>,
    ) -> Result<()> {
        if builder.table.rows() == 0 {
            return Ok(());
        }
        let block = self.dataset(builder.take_block())?;
        let (Some(table), Some(_)) = (block.table(), self.offer(&block, visit)?) else {
            return Ok(());
        };
        for row in 0..table.rows() {
            let (line, columns) = (table.line(row), table.columns());
            let alone = self.one_row(table, line, |at| columns[at].cell(columns[at].code(row)))?;
            if let Some(error) = self.offer(&alone, visit)? {
                let cells = columns.iter().map(|own| own.text(row).to_owned()).collect();
                self.refuse(Fault { line, error, cells }, visit)?;
            }
        }
        Ok(())
    }

    /// Returns why the rows were refused, if they were.
    fn offer(
        &mut self,
        block: &Dataset,
        visit: &mut dyn FnMut(Arrival<'_>) -> Result<()>,
    ) -> Result<Option<Error>> {
        match visit(Arrival::Rows(self.rows, block)) {
            Ok(()) => self.rows += block.rows(),
            Err(error) if error.kind() == ErrorKind::Input => return Ok(Some(error)),
            Err(error) => return Err(error),
        }
        Ok(None)
    }

    pub(super) fn refuse(
        &mut self,
        mut fault: Fault,
        visit: &mut dyn FnMut(Arrival<'_>) -> Result<()>,
    ) -> Result<()> {
        fault.error = fault.error.at_line(fault.line);
        (self.rows, self.faults) = (self.rows + 1, self.faults + 1);
        self.first_fault.get_or_insert_with(|| fault.error.clone());
        visit(Arrival::Fault(&fault))
    }
}
