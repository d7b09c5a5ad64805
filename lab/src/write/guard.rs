//! The one check that every output passes, before the work that fills it begins.

use std::io::{BufWriter, Write};
use std::path::{Path, PathBuf};

use super::file::{atomically, check_writable, identity};
use crate::base::{Result, usage};

/// What an output holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Content {
    /// A model file.
    Model,
    /// A table of results, as CSV.
    Csv,
    /// A matrix for NumPy.
    Npy,
    /// A matrix in svmlight's format.
    Svmlight,
    /// A model's parameters for NumPy.
    Npz,
    /// A page.
    Html,
    /// A summary for programs.
    Json,
    /// A summary for people.
    Text,
    /// A chart.
    Svg,
    /// A picture.
    Png,
    /// C source, or its header.
    C,
    /// A copy of a file of any kind.
    Copy,
}

/// Each kind's name in messages, and the endings of a file's name that promise it.
const ENDINGS: [(Content, &str, &[&str]); 12] = [
    (Content::Model, "a model", &["nrbm"]),
    (Content::Csv, "CSV", &["csv"]),
    (Content::Npy, "an npy array", &["npy"]),
    (Content::Svmlight, "svmlight", &["svm", "svmlight", "libsvm"]),
    (Content::Npz, "npz arrays", &["npz"]),
    (Content::Html, "HTML", &["html", "htm"]),
    (Content::Json, "JSON", &["json"]),
    (Content::Text, "text", &[]),
    (Content::Svg, "SVG", &["svg"]),
    (Content::Png, "PNG", &["png"]),
    (Content::C, "C", &["c", "h"]),
    (Content::Copy, "a copy", &[]),
];
/// Endings that promise a format which nothing here writes.
const FOREIGN: [&str; 8] = ["pdf", "docx", "xlsx", "xls", "ods", "jpg", "jpeg", "parquet"];

fn ending(path: &Path) -> String {
    path.extension().unwrap_or_default().to_string_lossy().to_ascii_lowercase()
}

impl Content {
    /// The one of these choices that a file's name asks for, or else the first.
    pub fn chosen_by(path: Option<&Path>, choices: &[Self]) -> Self {
        path.and_then(Self::promised_by)
            .filter(|asked| choices.contains(asked))
            .unwrap_or(choices[0])
    }

    fn promised_by(path: &Path) -> Option<Self> {
        ENDINGS.iter().find(|kind| kind.2.contains(&&*ending(path))).map(|kind| kind.0)
    }

    fn check_name(self, path: &Path) -> Result<()> {
        let misleads = Self::promised_by(path).is_some_and(|promised| promised != self)
            || FOREIGN.contains(&&*ending(path));
        match misleads && !matches!(self, Self::Model | Self::Copy) {
            true => Err(usage!(
                "this writes {}, not .{}; give it another name",
                ENDINGS[self as usize].1,
                ending(path)
            )),
            false => Ok(()),
        }
    }
}

/// Knows a job's inputs and outputs, and refuses an output that would cost one of them.
#[derive(Debug, Default)]
pub struct Guard {
    inputs: Vec<PathBuf>,
    outputs: Vec<PathBuf>,
}

/// A file that a [`Guard`] has passed, or else standard output.
#[derive(Clone, Debug)]
pub struct Output(Option<PathBuf>);

impl Guard {
    /// Notes a file that the job reads.
    pub fn reads(&mut self, path: &Path) {
        self.inputs.extend(identity(path));
    }

    /// Passes a file for this content. Without a path, or with `-`, it is standard output.
    pub fn output(&mut self, path: Option<&Path>, content: Content) -> Result<Output> {
        match path.filter(|&path| path != Path::new("-")) {
            Some(path) => self.file(path, content),
            None => Ok(Output(None)),
        }
    }

    /// As [`Guard::output`], for a job whose summary takes standard output.
    pub fn file(&mut self, path: &Path, content: Content) -> Result<Output> {
        if path == Path::new("-") {
            return Err(usage!(
                "{} is saved to a file of its own, not to standard output",
                ENDINGS[content as usize].1
            ));
        }
        self.check(path, content).map_err(|error| error.in_file(path.display()))?;
        Ok(Output(Some(path.to_owned())))
    }

    /// As [`Guard::file`], for one that the user need not ask for.
    pub fn optional(&mut self, path: Option<&Path>, content: Content) -> Result<Option<Output>> {
        path.map(|path| self.file(path, content)).transpose()
    }

    fn check(&mut self, path: &Path, content: Content) -> Result<()> {
        content.check_name(path)?;
        // Nothing is replaced in a device or a pipe.
        let Some(file) = check_writable(path)?.as_deref().and_then(identity) else { return Ok(()) };
        if self.inputs.contains(&file) {
            return Err(usage!(
                "this is also an input, and would be overwritten; choose another output name"
            ));
        } else if self.outputs.contains(&file) {
            return Err(usage!("the outputs each need a file of their own"));
        }
        self.outputs.push(file);
        Ok(())
    }
}

impl Output {
    /// Its path, unless it is standard output.
    pub fn path(&self) -> Option<&Path> {
        self.0.as_deref()
    }

    /// Writes it through `fill`. A file is replaced only once the new one is whole and on disk.
    pub fn write(&self, fill: impl FnOnce(&mut dyn Write) -> Result<()>) -> Result<()> {
        if let Some(path) = &self.0 {
            return atomically(path, fill);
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
