//! The one check that every output passes, before the work that fills it begins.

use super::Content;
use crate::base::{Error, ErrorKind};
use std::fs::File;
use std::io::{self, BufReader, Read};
use std::io::{BufWriter, Write};
use std::path::{Path, PathBuf};

use super::file::{Identity, atomically, check_writable};
use crate::base::{Result, usage};

/// Knows a job's inputs and outputs, and refuses an output that would cost a file.
///
/// An output never replaces an input or another output. It replaces an empty file, or an earlier
/// result of its kind. Anything else needs [`Guard::forced`].
#[derive(Debug, Default)]
pub struct Guard {
    inputs: Vec<Identity>,
    /// The folders whose files are read.
    folders: Vec<PathBuf>,
    outputs: Vec<Identity>,
    is_forced: bool,
}

/// A file that a [`Guard`] has passed, or else standard output.
#[derive(Clone, Debug, Default)]
pub struct Output {
    path: Option<PathBuf>,
    /// The file holds something that cannot be recognised, so it is only left as it is if the result is the same.
    must_match: bool,
}

fn unrecognised() -> Error {
    usage!(
        "this file exists, and is not an earlier result of this kind, or has been edited; choose another name; or replace it with [force]"
    )
}

/// Takes a result, and fails at its first difference from an earlier file.
struct Comparison(BufReader<File>);

impl Write for Comparison {
    fn write(&mut self, new: &[u8]) -> io::Result<usize> {
        let mut old = vec![0; new.len()];
        self.0.read_exact(&mut old)?;
        if old == new { Ok(new.len()) } else { Err(io::ErrorKind::InvalidData.into()) }
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

impl Guard {
    /// A guard that, if `force`, lets an output replace any file but an input.
    pub fn forced(force: bool) -> Self {
        Self { is_forced: force, ..Self::default() }
    }

    /// Notes a file or folder that the job reads. `-` is standard input, which may come from a file.
    pub fn reads(&mut self, path: &Path) {
        let path = if path == Path::new("-") { Path::new("/dev/stdin") } else { path };
        self.inputs.extend(Identity::of(path));
        self.folders.extend(path.canonicalize().ok().filter(|path| path.is_dir()));
    }

    /// Passes a file for this content. Without a path, or with `-`, it is standard output.
    pub fn output(&mut self, path: Option<&Path>, content: Content) -> Result<Output> {
        match path.filter(|&path| path != Path::new("-")) {
            Some(path) => self.file(path, content),
            None => Ok(Output::default()),
        }
    }

    /// As [`Guard::output`], for a job whose summary takes standard output.
    pub fn file(&mut self, path: &Path, content: Content) -> Result<Output> {
        if path == Path::new("-") {
            return Err(usage!(
                "{} is saved to a file of its own, not to standard output",
                content.name()
            ));
        }
        let must_match =
            self.check(path, content).map_err(|error| error.in_file(path.display()))?;
        Ok(Output { path: Some(path.to_owned()), must_match })
    }

    /// As [`Guard::file`], for one that the user need not ask for.
    pub fn optional(&mut self, path: Option<&Path>, content: Content) -> Result<Option<Output>> {
        path.map(|path| self.file(path, content)).transpose()
    }

    /// Returns whether the result must match the file that is there.
    fn check(&mut self, path: &Path, content: Content) -> Result<bool> {
        // Nothing is replaced in a device or a pipe.
        let Some(target) = check_writable(path)? else {
            return content.check_name(path).map(|()| false);
        };
        let is_vacant = target.metadata().map_or(true, |file| file.len() == 0);
        let is_own =
            if is_vacant { Some(true) } else { content.is_in(&target).unwrap_or(Some(false)) };
        let is_in_folder = || {
            target
                .canonicalize()
                .is_ok_and(|file| self.folders.iter().any(|folder| file.starts_with(folder)))
        };
        let Some(file) = Identity::of(&target) else {
            return content.check_name(path).map(|()| false);
        };
        if self.inputs.contains(&file) || is_own == Some(false) && is_in_folder() {
            return Err(usage!(
                "this is also an input, and would be overwritten; choose another output name"
            ));
        }
        content.check_name(path)?;
        if self.outputs.contains(&file) {
            return Err(usage!("the outputs each need a file of their own"));
        } else if is_own == Some(false) && !self.is_forced {
            return Err(unrecognised());
        }
        self.outputs.push(file);
        Ok(is_own.is_none() && (!self.is_forced || is_in_folder()))
    }
}

fn compare(path: &Path, fill: impl FnOnce(&mut dyn Write) -> Result<()>) -> Result<()> {
    let mut earlier = Comparison(BufReader::new(File::open(path)?));
    match fill(&mut earlier) {
        Ok(()) if earlier.0.read(&mut [0])? == 0 => Ok(()),
        Err(error) if error.kind() != ErrorKind::Io => Err(error),
        _ => Err(unrecognised().in_file(path.display())),
    }
}

impl Output {
    /// Its path, unless it is standard output.
    pub fn path(&self) -> Option<&Path> {
        self.path.as_deref()
    }

    /// Writes it through `fill`. A file is replaced only once the new one is whole and on disk.
    pub fn write(&self, fill: impl FnOnce(&mut dyn Write) -> Result<()>) -> Result<()> {
        if let Some(path) = &self.path {
            return if self.must_match { compare(path, fill) } else { atomically(path, fill) };
        }
        let mut out = BufWriter::with_capacity(1 << 16, std::io::stdout().lock());
        fill(&mut out)?;
        Ok(out.flush()?)
    }

    /// Writes these bytes as the whole of it.
    pub fn save(&self, bytes: impl AsRef<[u8]>) -> Result<()> {
        self.write(|out| Ok(out.write_all(bytes.as_ref())?))
    }
}
