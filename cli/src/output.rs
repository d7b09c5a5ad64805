//! Results go to standard output or a file, and everything else to standard error.

use std::fmt::Display;
use std::io::{BufWriter, Write};
use std::path::Path;

use nrbm::model::Description;
use nrbm::{Error, Message, Result, Spelling};

/// More warnings than this would bury the result.
const MOST_WARNINGS: usize = 12;

/// A line of the result.
pub fn say(line: impl Display) -> Result<()> {
    Ok(writeln!(std::io::stdout(), "{}", printable(line))?)
}

/// A line for the person watching. If they have gone, the job still goes on.
pub fn tell(line: impl Display) {
    writeln!(std::io::stderr(), "{}", printable(line)).ok();
}

/// Names from a file must not be able to drive the terminal.
fn printable(line: impl Display) -> String {
    line.to_string().replace(|character: char| character.is_control() && character != '\n', " ")
}

/// Settings as flags, and jobs as commands.
pub struct AsFlags;

impl Spelling for AsFlags {
    fn setting(&self, name: &str, value: Option<&str>) -> Option<String> {
        let name = name.replace('_', "-");
        Some(match value {
            None | Some("true") => format!("--{name}"),
            Some("false") => format!("--no-{name}"),
            Some(value) if value.starts_with('>') => format!("--{name} '{value}'"),
            Some(value) => format!("--{name} {value}"),
        })
    }

    fn job(&self, name: &str) -> Option<String> {
        Some(format!("`nrbm {name}`"))
    }
}

pub fn spelt(messages: &[Message]) -> Vec<String> {
    Message::spell_all(messages, &AsFlags)
}

pub fn warn(warnings: &[Message]) {
    warnings
        .iter()
        .take(MOST_WARNINGS)
        .for_each(|warning| tell(format_args!("warning: {}", warning.spell(&AsFlags))));
    if warnings.len() > MOST_WARNINGS {
        tell(format_args!(
            "warning: and {} more; `nrbm inspect` lists those about columns",
            warnings.len() - MOST_WARNINGS
        ));
    }
}

/// A JSON object whose last key is `rows`, written a row at a time.
pub struct JsonRows {
    /// What comes before the next row.
    before: String,
}

impl JsonRows {
    pub fn new(keys: &[(&str, serde_json::Value)]) -> Self {
        let keys: String =
            keys.iter().map(|(key, value)| format!("\"{key}\": {value}, ")).collect();
        Self { before: format!("{{{keys}\"rows\": [") }
    }

    pub fn push(&mut self, out: &mut dyn Write, row: &serde_json::Value) -> Result<()> {
        Ok(write!(out, "{}\n  {row}", std::mem::replace(&mut self.before, ",".to_owned()))?)
    }

    pub fn finish(self, out: &mut dyn Write) -> Result<()> {
        Ok(writeln!(out, "{}\n]}}", self.before.trim_end_matches(','))?)
    }
}

pub fn json(value: &impl serde::Serialize) -> Result<()> {
    let text =
        serde_json::to_string_pretty(value).map_err(|error| Error::input(error.to_string()))?;
    Ok(writeln!(std::io::stdout(), "{text}")?)
}

/// The file that `-o` names, unless that is standard output.
pub fn file(path: Option<&Path>) -> Option<&Path> {
    path.filter(|&path| path != Path::new("-"))
}

/// Fails before any work if the result could not be written, or would replace an input.
pub fn check(path: Option<&Path>, inputs: &[&Path]) -> Result<()> {
    file(path).map_or(Ok(()), |path| nrbm::write::check_target(path, inputs))
}

/// As [`check`], for a command that prints a summary and writes each of these files besides.
pub fn check_each(paths: &[&Option<std::path::PathBuf>], inputs: &[&Path]) -> Result<()> {
    let paths: Vec<&Path> = paths.iter().filter_map(|path| path.as_deref()).collect();
    for (index, &path) in paths.iter().enumerate() {
        if paths[..index].contains(&path) || file(Some(path)).is_none() {
            return Err(Error::usage("the outputs each need a file of their own"));
        }
        check(Some(path), inputs)?;
    }
    Ok(())
}

/// Refuses a name that promises a kind of file which is not the one to be written.
pub fn check_kind(path: Option<&Path>, written: &str, others: &[&str]) -> Result<()> {
    let misnamed =
        path.and_then(|path| Some((path, others.iter().find(|other| has_extension(path, other))?)));
    misnamed.map_or(Ok(()), |(path, other)| {
        Err(Error::usage(format!("this writes {written}, not .{other}; give it another name"))
            .in_file(path.display()))
    })
}

/// Refuses to write a chart under the name of a kind of picture that it is not.
pub fn check_svg(path: Option<&Path>) -> Result<()> {
    check_kind(path, "SVG", &["png", "jpg", "jpeg", "pdf"])
}

pub fn has_extension(path: &Path, extension: &str) -> bool {
    path.extension().is_some_and(|own| own.eq_ignore_ascii_case(extension))
}

/// A measure, or a dash where it is not defined.
pub fn figure(value: Option<f64>, decimals: usize) -> String {
    value.map_or_else(|| "-".to_owned(), |value| format!("{value:.decimals$}"))
}

/// Writes a whole file or none of it, or else to standard output.
pub fn write(path: Option<&Path>, fill: impl FnOnce(&mut dyn Write) -> Result<()>) -> Result<()> {
    if let Some(path) = file(path) {
        return nrbm::write::atomically(path, |out| {
            fill(out).and_then(|()| crate::signals::check())
        });
    }
    let mut out = BufWriter::with_capacity(1 << 16, std::io::stdout().lock());
    fill(&mut out)?;
    Ok(out.flush()?)
}

/// Rows of cells, with the columns lined up.
pub fn table(rows: &[Vec<String>]) -> Result<()> {
    say(Description::aligned(rows))
}

/// The result of a command, as text or as JSON.
pub fn result(value: &(impl Display + serde::Serialize), as_json: bool) -> Result<()> {
    if as_json { json(value) } else { say(value) }
}

/// A command line that a POSIX shell would split into these words.
pub fn command_line(words: impl IntoIterator<Item = impl AsRef<str>>) -> String {
    let is_plain = |word: &str| {
        !word.is_empty()
            && word
                .chars()
                .all(|character| character.is_alphanumeric() || "-_./=,+:@%".contains(character))
    };
    let quote = |word: &str| {
        if is_plain(word) { word.to_owned() } else { format!("'{}'", word.replace('\'', r"'\''")) }
    };
    words
        .into_iter()
        .fold("nrbm".to_owned(), |line, word| format!("{line} {}", quote(word.as_ref())))
}

static COMMAND: std::sync::Mutex<String> = std::sync::Mutex::new(String::new());

/// Names the command that is about to run: the user's, or one of the demo's.
pub fn set_command(command: String) {
    *COMMAND.lock().unwrap_or_else(std::sync::PoisonError::into_inner) = command;
}

/// The command that is running, for a report to say how to repeat it.
pub fn this_command() -> String {
    COMMAND.lock().unwrap_or_else(std::sync::PoisonError::into_inner).clone()
}
