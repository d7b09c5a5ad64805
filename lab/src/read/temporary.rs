//! Temporary files for what does not fit in memory. They have no name, and vanish with the process.

use std::fs::File;
use std::io::{self, Seek};

use crate::base::{Error, Result, message};

/// The variable that names the system's temporary folder.
const FOLDER_VARIABLE: &str = if cfg!(windows) { "TMP" } else { "TMPDIR" };

pub(crate) fn create() -> Result<File> {
    tempfile::tempfile().map_err(failure)
}

pub(crate) fn failure(error: io::Error) -> Error {
    Error::new(crate::base::ErrorKind::Io, error.to_string())
        .in_file(format_args!("a temporary file in {}", std::env::temp_dir().display()))
        .with_remedy(message!("set {} to a folder on a disk with room", FOLDER_VARIABLE))
}

/// A copy of something that can be read only once, such as a pipe.
pub(crate) fn copy_of(mut once: impl io::Read) -> Result<File> {
    let mut file = create()?;
    io::copy(&mut once, &mut file).and_then(|_| file.rewind()).map_err(failure)?;
    Ok(file)
}
