//! One run of a command: the files that it may write, and how its result is shown.

use std::ffi::OsString;
use std::ops::Deref;
use std::path::{Path, PathBuf};

use clap::ArgMatches;
use nrbm::Result;
use nrbm::report::Report;
use nrbm::write::{Guard, Output};

use crate::output::{self, AsFlags};

/// The path of a file that a command may replace. Every flag that holds a plain `PathBuf` names an input.
#[derive(Clone)]
pub struct OutputPath(PathBuf);

impl From<OsString> for OutputPath {
    fn from(path: OsString) -> Self {
        Self(path.into())
    }
}

impl Deref for OutputPath {
    type Target = Path;

    fn deref(&self) -> &Path {
        &self.0
    }
}

pub struct Invocation {
    pub guard: Guard,
    /// The command line, for a report to say how to repeat it.
    line: String,
}

impl Invocation {
    /// For a command that was given these words, which were parsed as these `flags`.
    pub fn new(words: &[OsString], flags: &ArgMatches) -> Self {
        let mut guard = Guard::default();
        let paths = flags.ids().filter_map(|id| flags.try_get_many::<PathBuf>(id.as_str()).ok()?);
        paths.flatten().for_each(|path| guard.reads(path));
        Self { guard, line: output::command_line(words.iter().map(|word| word.to_string_lossy())) }
    }

    /// Adds the command line to a study's report, and writes its page if one was asked for.
    pub fn publish(&self, report: &mut Report<'_>, page: Option<&Output>) -> Result<()> {
        report.put("command", &self.line);
        page.map_or(Ok(()), |page| output::save(page, report.html(&AsFlags)?.unwrap_or_default()))
    }
}
