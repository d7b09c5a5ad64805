//! Handing a file over a block of rows at a time, so that it need not fit in memory.

use super::Input;
use crate::base::{Error, Result, usage};
use crate::table::{Table, TableBuilder};

/// Where a reader sends each full block. It returns the last block as it would a whole file.
pub(crate) struct Blocks<'a> {
    /// The memory that one block may take.
    bytes: usize,
    /// The extra memory that the receiver needs for each row.
    row_bytes: usize,
    receive: Option<&'a mut dyn FnMut(Input) -> Result<()>>,
}

impl<'a> Blocks<'a> {
    /// The whole file as one block.
    pub(super) fn whole() -> Self {
        Self { bytes: usize::MAX, row_bytes: 0, receive: None }
    }

    /// Blocks of about `bytes` each. What only the whole file can decide is left to the receiver: a
    /// table's decimal marks, and whether svmlight indices start at 0 (unless the user said).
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

    /// Whether a block of this size should be sent before another row is added.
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

    /// Sends the builder's rows as a block if it is full.
    pub(super) fn make_room(&mut self, builder: &mut TableBuilder) -> Result<()> {
        if self.is_full(builder.table.rows(), builder.bytes()) {
            self.send(Input::Table(builder.take_block()))?;
        }
        Ok(())
    }

    /// The last block of a table, which is all of it if the file is read whole.
    pub(super) fn last(&self, builder: TableBuilder) -> Table {
        if self.is_whole() { builder.finish() } else { builder.into_block() }
    }

    /// Fails if the file is being read in blocks, which `what` does not allow.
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
    refusal(
        "image and text files, or a 10x folder,",
        "save images as npy, counts as svmlight and texts as a column of a CSV file",
    )
}
