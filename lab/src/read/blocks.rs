//! Handing a file over a block of rows at a time, so that it need not fit in memory.

use super::Input;
use crate::base::{Error, Result, usage};
use crate::table::{Table, TableBuilder};

/// Where a reader sends each full block. It returns the last block as it would a whole file.
pub(crate) struct Blocks<'a> {
    /// The memory that one block may take.
    bytes: usize,
    /// What the receiver needs for each row besides.
    row_bytes: usize,
    receive: Option<&'a mut dyn FnMut(Input) -> Result<()>>,
}

impl<'a> Blocks<'a> {
    /// The whole file as one block.
    pub(super) fn whole() -> Self {
        Self { bytes: usize::MAX, row_bytes: 0, receive: None }
    }

    /// Tables then come unsettled, and svmlight indices unshifted unless their base is given.
    pub(crate) fn new(
        bytes: usize,
        row_bytes: usize,
        receive: &'a mut dyn FnMut(Input) -> Result<()>,
    ) -> Self {
        Self { bytes, row_bytes, receive: Some(receive) }
    }

    pub(super) fn is_whole(&self) -> bool {
        self.receive.is_none()
    }

    /// Whether so many rows, which take so many bytes, should be sent before another is added.
    pub(super) fn is_full(&self, rows: usize, bytes: usize) -> bool {
        rows > 0 && bytes + rows * self.row_bytes >= self.bytes
    }

    /// How many rows of one size make a block.
    pub(super) fn rows_of(&self, bytes: usize) -> usize {
        (self.bytes / (bytes + self.row_bytes)).max(1)
    }

    pub(super) fn send(&mut self, block: Input) -> Result<()> {
        self.receive.as_mut().map_or(Ok(()), |receive| receive(block))
    }

    /// Readies a table for one more row.
    pub(super) fn make_room(&mut self, builder: &mut TableBuilder) -> Result<()> {
        if self.is_full(builder.table.rows(), builder.bytes()) {
            self.send(Input::Table(builder.take_block()))?;
        }
        Ok(())
    }

    /// The rows that are left in a table.
    pub(super) fn last(&self, builder: TableBuilder) -> Table {
        if self.is_whole() { builder.finish() } else { builder.into_block() }
    }

    /// Refuses what can only be read at once, if blocks are wanted.
    pub(super) fn need_whole(&self, what: &str, remedy: &str) -> Result<()> {
        if self.is_whole() { Ok(()) } else { Err(refusal(what, remedy)) }
    }

    /// As [`Blocks::need_whole`], for images and text files.
    pub(super) fn need_whole_files(&self) -> Result<()> {
        if self.is_whole() { Ok(()) } else { Err(refuse_blocks_of_files()) }
    }

    pub(super) fn bytes(&self) -> usize {
        self.bytes
    }
}

fn refusal(what: &str, remedy: &str) -> Error {
    usage!("{} cannot be read in blocks; {}, or leave out [memory]", what, remedy)
}

pub(crate) fn refuse_blocks_of_files() -> Error {
    refusal("image and text files", "save images as npy and texts as a column of a CSV file")
}
