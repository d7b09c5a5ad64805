//! How a memory budget is shared out.

use crate::{Error, Result};

/// The program itself, its stacks, and the buffers of files.
const PROGRAM_BYTES: usize = 12_000_000;
const LEAST_BYTES: usize = 16_000_000;
/// A pool is filled from about this many places in the file, which undoes any order of its rows.
const CHUNKS_IN_A_POOL: usize = 256;

/// The shares that are in use at one time add up to no more than the whole.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Budget {
    spare: usize,
}

impl Budget {
    pub(super) fn new(bytes: usize) -> Result<Self> {
        if bytes < LEAST_BYTES {
            return Err(Error::usage(format!("--memory must be at least {}", size(LEAST_BYTES))));
        }
        Ok(Self { spare: bytes - PROGRAM_BYTES })
    }

    /// The rows that stay in memory, as they were read.
    pub(super) fn sample(self) -> usize {
        self.spare / 6
    }

    /// Rows as they are read, and the answers to them.
    pub(super) fn block(self) -> usize {
        self.spare / 8
    }

    /// A file this small is trained on whole. Encoding can make it many times larger.
    pub(super) fn small_file(self) -> usize {
        self.spare / 32
    }

    /// Encoded rows that judge a model.
    pub(crate) fn held_out(self) -> usize {
        self.spare / 10
    }

    /// Encoded rows that are shuffled together.
    pub(super) fn pool(self) -> usize {
        self.spare / 4
    }

    pub(super) fn chunk(self) -> usize {
        self.pool() / CHUNKS_IN_A_POOL
    }

    /// The list of chunks, which is all that grows with the file.
    pub(super) fn index(self) -> usize {
        self.spare / 20
    }

    fn model(self) -> usize {
        self.spare / 5 * 2
    }

    /// Refuses a model, with its working memory, that is past its share.
    pub(super) fn admit_model(self, bytes: usize) -> Result<()> {
        if bytes <= self.model() {
            return Ok(());
        }
        let needed = (bytes / 2).saturating_mul(5).saturating_add(PROGRAM_BYTES + 5);
        Err(Error::usage(format!("a model of this size needs --memory {} or more", size(needed))))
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
