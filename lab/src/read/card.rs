//! A model card from a file.

use std::path::Path;

use super::ReadOptions;
use crate::base::{Error, Result, input, quote};
use crate::dataset::Input;
use crate::model::Card;
use crate::read;

const TABLES: [&str; 5] = ["csv", "tsv", "xlsx", "xls", "ods"];

/// Each field's name and text, as the file has them.
type Entries = Vec<(String, String)>;

impl Card {
    /// Reads a JSON object, lines of `field: text` or `field = text`, or a table with a row or a
    /// column for each field.
    pub fn read(path: &Path) -> Result<Self> {
        let is_table = path
            .extension()
            .is_some_and(|own| TABLES.iter().any(|kind| own.eq_ignore_ascii_case(kind)));
        let read = || {
            let entries = if is_table { of_table(path)? } else { of_text(&read::text(path)?)? };
            let (mut card, mut seen) = (Self::default(), Vec::new());
            for (field, text) in &entries {
                card.set(field, text)?;
                if seen.contains(&Self::position(field)) {
                    return Err(input!("the field {} occurs twice", quote(field)));
                }
                seen.push(Self::position(field));
            }
            (card != Self::default()).then_some(card).ok_or_else(|| input!("the card is empty"))
        };
        read().map_err(|error| error.in_file(path.display()))
    }
}

fn of_text(text: &str) -> Result<Entries> {
    if text.trim_start().starts_with('{') {
        let object: serde_json::Map<String, serde_json::Value> = serde_json::from_str(text)
            .map_err(|error| Error::input(format!("it is not valid JSON: {error}")))?;
        let entry = |(field, value): (String, serde_json::Value)| match value {
            serde_json::Value::String(text) => Ok((field, text)),
            serde_json::Value::Number(number) => Ok((field, number.to_string())),
            serde_json::Value::Null => Ok((field, String::new())),
            _ => Err(input!("the field {} must be a text", quote(&field))),
        };
        return object.into_iter().map(entry).collect();
    }
    let mut entries = Entries::new();
    let lines = (1..).zip(text.lines());
    for (number, line) in
        lines.filter(|(_, line)| !line.trim().is_empty() && !line.starts_with('#'))
    {
        let entry = line.split_once([':', '=']);
        let is_field = entry.is_some_and(|(field, _)| Card::position(field).is_some());
        match (entries.last_mut(), entry) {
            (Some((_, text)), _) if line.starts_with([' ', '\t']) && !is_field => {
                text.extend([" ", line.trim()])
            }
            (_, Some((field, text))) => {
                entries.push((field.trim().to_owned(), text.trim().to_owned()))
            }
            _ => {
                return Err(input!(
                    "a line of a card is `field: text`; indent one that carries on the last"
                )
                .at_line(number));
            }
        }
    }
    // TOML and YAML may quote a text as JSON does.
    let unquoted = |text: String| serde_json::from_str(&text).unwrap_or(text);
    Ok(entries.into_iter().map(|(field, text)| (field, unquoted(text))).collect())
}

fn of_table(path: &Path) -> Result<Entries> {
    let options =
        ReadOptions { header: Some(false), missing: Some(Vec::new()), ..ReadOptions::default() };
    let refusal =
        || input!("a card's table has two columns, of fields and texts, or two such rows");
    let Input::Table(table) = read::read(path, &options)? else { return Err(refusal()) };
    let cell = |row: usize, column: usize| table.columns()[column].text(row).to_owned();
    let width = table.columns().len();
    if table.rows() == 2 && (width != 2 || Card::position(&cell(0, 1)).is_some()) {
        return Ok((0..width).map(|column| (cell(0, column), cell(1, column))).collect());
    }
    if width != 2 || table.rows() == 0 {
        return Err(refusal());
    }
    let has_header =
        ["field", "key", "item"].iter().any(|word| cell(0, 0).eq_ignore_ascii_case(word));
    Ok((usize::from(has_header)..table.rows()).map(|row| (cell(row, 0), cell(row, 1))).collect())
}
