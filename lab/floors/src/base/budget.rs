//! How a memory budget is shared out.

use crate::base::{Error, Result, usage};

/// The program itself, its stacks, and the buffers of files.
const PROGRAM_BYTES: usize = 12_000_000;
const COLUMN_BYTES: usize = 2_500;
const LEAST_BYTES: usize = 16_000_000;
/// A pool is filled from about this many places in the file, which undoes any order of its rows.
const CHUNKS_IN_A_POOL: usize = 256;
/// A chunk's end in the file, and its place in the order.
const LISTED_CHUNK_BYTES: usize = 12;

/// The shares that are in use at one time add up to no more than the whole.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Budget {
    /// What is taken whatever the rows, and what is left to share.
    fixed: usize,
    spare: usize,
}

impl Budget {
    pub(crate) fn new(bytes: usize) -> Result<Self> {
        if bytes < LEAST_BYTES {
            return Err(usage!("[memory] must be at least {}", size(LEAST_BYTES)));
        }
        Ok(Self { fixed: PROGRAM_BYTES, spare: bytes - PROGRAM_BYTES })
    }

    /// What is left beside the names, dictionaries and plans of a table's columns.
    pub(crate) fn less_columns(self, columns: usize) -> Result<Self> {
        let taken = columns * COLUMN_BYTES;
        if taken > self.spare / 2 {
            return Err(self.refusal(&format!("a table of {columns} columns"), 2 * taken));
        }
        Ok(Self { fixed: self.fixed + taken, spare: self.spare - taken })
    }

    pub(crate) fn bytes(self) -> usize {
        self.fixed + self.spare
    }

    /// Names a budget with so much to spare, and a margin, since a larger one draws another sample.
    fn refusal(self, what: &str, spare: usize) -> Error {
        let needed = size((spare / 5).saturating_mul(6).saturating_add(self.fixed));
        usage!("{} needs about [memory {}]", what, needed)
    }

    /// The rows that stay in memory, as they were read.
    pub(crate) fn sample(self) -> usize {
        self.spare / 6
    }

    /// Rows as they are read, and the answers to them.
    pub(crate) fn block(self) -> usize {
        self.spare / 8
    }

    /// Refuses a file that is too large to train on whole. Encoding can make it many times larger.
    pub(crate) fn admit_whole(self, what: &str, bytes: usize) -> Result<()> {
        let needed = bytes.saturating_mul(32);
        if needed <= self.spare { Ok(()) } else { Err(self.refusal(what, needed)) }
    }

    /// Encoded rows that judge a model.
    pub(crate) fn held_out(self) -> usize {
        self.spare / 10
    }

    /// Encoded rows that are shuffled together.
    pub(crate) fn pool(self) -> usize {
        self.spare / 4
    }

    /// The rows in a chunk. A very long file has larger chunks, because their list must fit too.
    pub(crate) fn chunk_rows(self, file_rows: usize, row_bytes: usize) -> Result<usize> {
        let least = file_rows / (self.spare / 20 / LISTED_CHUNK_BYTES) + 1;
        let excess = (least - 1) as f64 * row_bytes as f64 / self.largest_chunk() as f64;
        if excess > 1.0 {
            return Err(
                self.refusal("a file of this length", (self.spare as f64 * excess.sqrt()) as usize)
            );
        }
        Ok(least.max(self.pool() / CHUNKS_IN_A_POOL / row_bytes))
    }

    pub(crate) fn largest_chunk(self) -> usize {
        self.pool() / 16
    }

    fn model(self) -> usize {
        self.spare / 5 * 2
    }

    /// Refuses a model, with its working memory, that is past its share.
    pub(crate) fn admit_model(self, bytes: usize) -> Result<()> {
        let refusal = || self.refusal("a model of this size", (bytes / 2).saturating_mul(5));
        if bytes <= self.model() { Ok(()) } else { Err(refusal()) }
    }

    /// The most threads, up to `most`, for which a trainer that `needs` so many bytes fits.
    pub(crate) fn threads(
        self,
        most: usize,
        needs: impl Fn(usize) -> Result<usize>,
    ) -> Result<usize> {
        self.admit_model(needs(1)?)?;
        let fits = |&threads: &usize| needs(threads).is_ok_and(|bytes| bytes <= self.model());
        Ok((1..=most).rev().find(fits).unwrap_or(1))
    }
}

fn size(bytes: usize) -> String {
    format!("{}M", bytes.div_ceil(1_000_000))
}
