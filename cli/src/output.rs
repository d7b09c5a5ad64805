//! Results go to standard output or a file, and everything else to standard error.

use std::fmt::Display;
use std::io::Write;

use nrbm::base::Rank;
use nrbm::report::{Receiver, Report};
use nrbm::write::Output;
use nrbm::{Error, Message, Result, Runtime, Spelling};
use serde_json::Value;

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
pub fn printable(line: impl Display) -> String {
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

/// Shows messages, with those that matter most first. Only the lesser ones are ever cut.
pub fn warn(messages: &[Message]) {
    let grave = messages.iter().filter(|message| message.rank() <= Rank::Caution).count();
    let shown = MOST_WARNINGS.max(grave);
    Message::in_order(messages).iter().take(shown).for_each(|message| tell(message.line(&AsFlags)));
    if messages.len() > shown {
        tell(format_args!(
            "note: and {} more; `nrbm inspect` lists those about columns",
            messages.len() - shown
        ));
    }
}

pub fn json(value: &impl serde::Serialize) -> Result<()> {
    let text =
        serde_json::to_string_pretty(value).map_err(|error| Error::input(error.to_string()))?;
    Ok(writeln!(std::io::stdout(), "{text}")?)
}

/// Writes a whole file or none of it, or else to standard output.
pub fn write<T>(output: &Output, fill: impl FnOnce(&mut dyn Write) -> Result<T>) -> Result<T> {
    let mut filled = None;
    output.write(|out| {
        filled = Some(fill(out)?);
        output.path().map_or(Ok(()), |_| crate::signals::check())
    })?;
    Ok(filled.expect("a write that succeeds has been filled"))
}

pub fn save(output: &Output, bytes: impl AsRef<[u8]>) -> Result<()> {
    write(output, |out| Ok(out.write_all(bytes.as_ref())?))
}

/// Writes one of a report's tables as CSV.
pub fn table(output: &Output, report: &Report<'_>, name: &str, runtime: &Runtime) -> Result<()> {
    write(output, |out| report.table(name).map_or(Ok(()), |table| table.write_csv(out, runtime)))
}

/// Writes the blocks of a job's results as one CSV file. Each is flushed, since a pipe's reader may be waiting.
pub fn csv_rows<T>(
    output: &Output,
    runtime: &Runtime,
    job: impl FnOnce(Receiver<'_>) -> Result<T>,
) -> Result<T> {
    let mut has_header = false;
    write(output, |out| {
        job(&mut |frame| {
            match std::mem::replace(&mut has_header, true) {
                false => frame.write_csv(out, runtime)?,
                true => frame.append_csv(out, runtime)?,
            }
            Ok(out.flush()?)
        })
    })
}

/// Writes a text for each row, given its JSON.
pub fn text_rows<T>(
    output: &Output,
    text: impl Fn(&Value) -> String,
    job: impl FnOnce(Receiver<'_>) -> Result<T>,
) -> Result<T> {
    write(output, |out| {
        job(&mut |frame| {
            (0..frame.rows()).try_for_each(|row| writeln!(out, "{}", text(&frame.json(row))))?;
            Ok(out.flush()?)
        })
    })
}

/// Writes them as one JSON object, with these keys and then `rows`.
pub fn json_rows<T>(
    output: &Output,
    keys: &[(&str, Value)],
    job: impl FnOnce(Receiver<'_>) -> Result<T>,
) -> Result<T> {
    let keys: String = keys.iter().map(|(key, value)| format!("\"{key}\": {value}, ")).collect();
    let mut before = format!("{{{keys}\"rows\": [");
    write(output, |out| {
        let done = job(&mut |frame| {
            (0..frame.rows()).try_for_each(|row| {
                let before = std::mem::replace(&mut before, ",".to_owned());
                write!(out, "{before}\n  {}", frame.json(row))
            })?;
            Ok(out.flush()?)
        })?;
        writeln!(out, "{}\n]}}", before.trim_end_matches(','))?;
        Ok(done)
    })
}

/// A report's messages, for the person watching.
pub fn messages(report: &Report<'_>) {
    warn(&report.warnings);
    report.remarks.iter().for_each(|remark| tell(remark.spell(&AsFlags)));
}

/// A report's summary, as text or as JSON.
pub fn summary(report: &Report<'_>, as_json: bool) -> Result<()> {
    if as_json { json(&report.json(&AsFlags)) } else { say(report.text(&AsFlags)) }
}

/// The result of a command: its messages, then its summary.
pub fn result(report: &Report<'_>, as_json: bool) -> Result<()> {
    messages(report);
    summary(report, as_json)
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

/// The result of a command whose rows may have taken standard output, so that text goes beside it.
pub fn aside(report: &Report<'_>, as_json: bool) -> Result<()> {
    messages(report);
    if !as_json {
        tell(report.text(&AsFlags));
        return Ok(());
    }
    summary(report, true)
}
