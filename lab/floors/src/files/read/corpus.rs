//! Text files as a table with one document in each row.

use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE, WINDOWS_1252};

use super::collection::Example;
use super::{ReadOptions, lines};
use crate::base::{Error, Result};
use crate::data::table::{Guess, Table, TableBuilder};

/// A table with the columns `file`, `label` and `text`.
pub(super) fn table(
    name: &str,
    documents: Vec<Example<Vec<u8>>>,
    mut notes: Vec<String>,
    options: &ReadOptions,
) -> Result<Table> {
    let given = options.encoding.as_deref().map(lines::named).transpose()?;
    let mut builder = TableBuilder::new(name, ["file", "label", "text"])?;
    // A folder called `NA` is a label like any other.
    builder.set_missing_tokens(options.missing.as_deref().unwrap_or_default());
    let mut assumed = 0;
    for document in documents {
        let (text, encoding, damaged) =
            given.unwrap_or_else(|| guess(&document.content)).decode(&document.content);
        if damaged || text.contains('\0') {
            let message = format!(
                "it is not {} text; remove it, or name its encoding with --encoding",
                encoding.name()
            );
            return Err(Error::input(message).in_file(format!("{name}/{}", document.path)));
        }
        assumed += usize::from(given.is_none() && encoding == WINDOWS_1252);
        builder.push_row([&document.path, document.label(), &text.replace("\r\n", "\n")])?;
    }
    if assumed > 0 {
        notes.push(format!("{assumed} file(s) are not UTF-8 and were read as Windows-1252; --encoding names another"));
    }
    let mut table = builder.finish();
    table.notes = notes;
    table.dialect = vec![Guess::new("format", "corpus", "most of the files are text")];
    table.corpus = true;
    Ok(table)
}

/// Reads a small text file, such as a list of words, in any common encoding.
pub fn text(path: &std::path::Path) -> Result<String> {
    let bytes =
        super::Source::open(path)?.read_all().map_err(|error| error.in_file(path.display()))?;
    if !is_text(&bytes) {
        return Err(Error::input("it is not text").in_file(path.display()));
    }
    Ok(guess(&bytes).decode(&bytes).0.into_owned())
}

/// Whether a file whose name says nothing is a document.
pub(super) fn is_text(bytes: &[u8]) -> bool {
    let (text, _, damaged) = guess(bytes).decode(bytes);
    !damaged && !text.contains('\0')
}

/// A byte-order mark, if there is one, overrides this in decoding.
fn guess(bytes: &[u8]) -> &'static Encoding {
    // In UTF-16, each space and ASCII letter has a zero byte, always on the same side.
    let zeros = |side: usize| bytes.iter().skip(side).step_by(2).filter(|&&byte| byte == 0).count();
    match (zeros(0), zeros(1)) {
        (even, odd) if odd > 4 * even + bytes.len() / 64 => UTF_16LE,
        (even, odd) if even > 4 * odd + bytes.len() / 64 => UTF_16BE,
        _ if str::from_utf8(bytes).is_ok() => UTF_8,
        _ => WINDOWS_1252,
    }
}
