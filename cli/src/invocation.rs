//! One run of a command: the files that it may write, and how its result is shown.

use nrbm::base::file_name;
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
    /// The command line, for a report to say how to repeat it. Files go by their own names, without their folders.
    line: String,
}

impl Invocation {
    /// For a command that was given these words, which were parsed as these `flags`.
    pub fn new(words: &[OsString], flags: &ArgMatches) -> Self {
        let mut guard = Guard::forced(flags.get_flag("force"));
        let ids = || flags.ids().map(clap::Id::as_str);
        let inputs = Vec::from_iter(
            ids().filter_map(|id| flags.try_get_many::<PathBuf>(id).ok()?).flatten(),
        );
        inputs.iter().for_each(|path| guard.reads(path));
        let outputs = ids().filter_map(|id| flags.try_get_many::<OutputPath>(id).ok()?).flatten();
        let paths = Vec::from_iter(
            inputs
                .into_iter()
                .chain(outputs.map(|path| &path.0))
                .map(|path| path.to_string_lossy()),
        );
        let shown = |word: &OsString| {
            // A path may be joined to its flag, as in `--report=out/r.html`.
            let word = word.to_string_lossy();
            let is_flag = |start: &str| {
                start.is_empty()
                    || start.starts_with('-') && (start.len() == 2 || start.ends_with('='))
            };
            let joined = paths.iter().find_map(|path| {
                Some((word.strip_suffix(&**path).filter(|start| is_flag(start))?, file_name(path)))
            });
            joined.map_or_else(|| word.to_string(), |(flag, name)| format!("{flag}{name}"))
        };
        Self { guard, line: output::command_line(words.iter().map(shown)) }
    }

    /// Adds the command line to a study's report, and writes its page if one was asked for.
    pub fn publish(&self, report: &mut Report<'_>, page: Option<&Output>) -> Result<()> {
        report.put("command", &self.line);
        page.map_or(Ok(()), |page| output::save(page, report.html(&AsFlags)?.unwrap_or_default()))
    }
}
