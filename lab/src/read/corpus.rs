//! Reading text files: a collection becomes a table with one document in each row.

use encoding_rs::Encoding;

use super::example::Example;
use super::source::Source;
use super::{ReadOptions, decode};
use crate::base::{Message, Result, input, message};
use crate::table::{Guess, Table, TableBuilder};

/// A table with the columns `file`, `label` and `text`.
pub(super) fn table(
    name: &str,
    documents: Vec<Example<Vec<u8>>>,
    mut notes: Vec<Message>,
    options: &ReadOptions,
) -> Result<Table> {
    let given = options.encoding.as_deref();
    let mut builder = TableBuilder::new(name, ["file", "label", "text"])?;
    // A folder called `NA` is a label like any other.
    builder.set_missing_tokens(options.missing.as_deref().unwrap_or_default());
    let mut guessed = Vec::new();
    for document in documents {
        let (text, encoding) = decode::document(&document.content, given)?;
        let text = text.ok_or_else(|| {
            let error = input!(
                "it is not {} text; remove it, or name its encoding with [encoding]",
                encoding.name()
            );
            error.in_file(format!("{name}/{}", document.path))
        })?;
        let is_stated = given.is_some() || Encoding::for_bom(&document.content).is_some();
        guessed.extend((!is_stated && encoding != encoding_rs::UTF_8).then(|| encoding.name()));
        builder.push_row([&document.path, document.label(), &text.replace("\r\n", "\n")])?;
    }
    if let count @ 1.. = guessed.len() {
        guessed.sort_unstable();
        guessed.dedup();
        notes.push(message!(
            "{} file(s) are not UTF-8 and were read as {}; [encoding] names another",
            count,
            guessed.join(" or ")
        ));
    }
    let mut table = builder.finish();
    table.notes = notes;
    table.dialect = vec![Guess::new("format", "corpus", "most of the files are text")];
    table.corpus = true;
    Ok(table)
}

/// Reads a small text file, such as a list of words, in any common encoding.
pub fn text(path: &std::path::Path) -> Result<String> {
    let text = decode::document(&Source::open(path)?.read_all()?, None)?.0;
    text.ok_or_else(|| input!("it is not text").in_file(path.display()))
}
