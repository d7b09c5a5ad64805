//! One image or document, which becomes one row.

use std::io::Read;

use super::source::failure;
use crate::base::{Result, input};

/// One file of a collection, and what was read from it.
pub(super) struct Example<T> {
    /// Below the folder that holds all the examples, with `/` between its parts.
    pub(super) path: String,
    pub(super) content: T,
}

impl<T> Example<T> {
    /// The name of its folder; empty at the top.
    pub(super) fn label(&self) -> &str {
        self.path.rsplit('/').nth(1).unwrap_or("")
    }
}

/// All of one image or document.
pub(super) fn read_file(reader: &mut dyn Read) -> Result<Vec<u8>> {
    const FILE_BYTES: u64 = 256 << 20;
    let mut bytes = Vec::new();
    if reader.take(FILE_BYTES + 1).read_to_end(&mut bytes).map_err(failure)? as u64 > FILE_BYTES {
        return Err(input!("it is past the limit of 256 MiB for one image or document; shrink it"));
    }
    Ok(bytes)
}
