//! Rows as JSON, one on each line.

use std::collections::HashMap;
use std::fmt;

use serde::de::{Deserialize, Deserializer, MapAccess, SeqAccess, Visitor};
use serde_json::Value;

use super::ReadOptions;
use super::lines::Lines;
use crate::base::{Error, Result, input, limits, quote};
use crate::table::{Cell, Table, TableBuilder};

/// One line. An object keeps every entry, since a map would hide a key that is given twice.
pub(super) enum Row {
    Object(Vec<(String, Value)>),
    Array(Vec<Value>),
}

impl Row {
    pub(super) fn parse(line: &str) -> Result<Self> {
        serde_json::from_str(line).map_err(|error| {
            let cause = error.to_string().replace(" at line 1 column", ", at character");
            input!("it is not one JSON object: {}; write a blank as null", cause)
        })
    }
}

impl<'de> Deserialize<'de> for Row {
    fn deserialize<D: Deserializer<'de>>(from: D) -> std::result::Result<Self, D::Error> {
        from.deserialize_any(RowVisitor)
    }
}

struct RowVisitor;

impl<'de> Visitor<'de> for RowVisitor {
    type Value = Row;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("an object")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> std::result::Result<Row, A::Error> {
        let entries = std::iter::from_fn(|| map.next_entry().transpose());
        entries.collect::<std::result::Result<_, _>>().map(Row::Object)
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut list: A) -> std::result::Result<Row, A::Error> {
        let values = std::iter::from_fn(|| list.next_element().transpose());
        values.collect::<std::result::Result<_, _>>().map(Row::Array)
    }
}

/// The values of one row, by column. Each is null, a text or a number.
pub(super) struct Cells(Vec<Option<Value>>);

impl Cells {
    pub(super) fn new(width: usize) -> Self {
        Self(vec![None; width])
    }

    /// Gives a column the value of a key. A list of codes becomes one text, with `separator` between them.
    pub(super) fn set(
        &mut self,
        column: usize,
        key: &str,
        value: Value,
        separator: char,
    ) -> Result<()> {
        let value = match value {
            Value::Array(codes) if codes.iter().all(Value::is_string) => {
                let codes = Vec::from_iter(codes.iter().filter_map(Value::as_str));
                codes.join(&separator.to_string()).into()
            }
            Value::Array(_) | Value::Object(_) => {
                return Err(input!(
                    "{} holds more than one value; give each its own key",
                    quote(key)
                ));
            }
            Value::Bool(_) => value.to_string().into(),
            // A long id would lose its last digits as a float.
            Value::Number(id) if id.as_i128().is_some_and(|id| id.abs() >> 53 != 0) => {
                id.to_string().into()
            }
            value => value,
        };
        self.0.resize(self.0.len().max(column + 1), None);
        match self.0[column].replace(value) {
            Some(_) => Err(input!("{} is given twice", quote(key))),
            None => Ok(()),
        }
    }

    pub(super) fn has(&self, column: usize) -> bool {
        self.0.get(column).is_some_and(Option::is_some)
    }

    /// A column that was not given is blank.
    pub(super) fn get(&self, column: usize) -> Cell<'_> {
        match self.0.get(column).and_then(Option::as_ref) {
            Some(Value::String(text)) => Cell::Text(text),
            other => other.and_then(Value::as_f64).into(),
        }
    }
}

/// Reads a whole file. Its columns are the keys, in the order in which they first occur.
pub(super) fn read(name: &str, lines: &mut Lines, options: &ReadOptions) -> Result<Table> {
    let (mut names, mut places, mut rows) = (Vec::new(), HashMap::new(), Vec::new());
    while let Some((number, line)) = lines.next()? {
        let mut add = || {
            let Row::Object(entries) = Row::parse(&line)? else {
                return Err(Error::input("it is a list, where a JSON object is needed"));
            };
            let mut cells = Cells::new(names.len());
            for (key, value) in entries {
                let column = *places.entry(key.clone()).or_insert(names.len());
                names.extend((column == names.len()).then(|| key.clone()));
                cells.set(column, &key, value, ';')?;
            }
            rows.push((number, cells));
            limits::check_columns(names.len())?;
            limits::check_shape(rows.len() as u64, names.len() as u64)
        };
        if !line.trim().is_empty() {
            add().map_err(|error| error.at_line(number))?;
        }
    }
    if names.is_empty() {
        return Err(super::layout::no_rows());
    }
    let mut builder = TableBuilder::new(name, &names)?;
    options.missing.iter().for_each(|tokens| builder.set_missing_tokens(tokens));
    builder.table.decimal.asked = options.decimal;
    for (line, cells) in rows {
        builder.push_line(line, (0..names.len()).map(|column| cells.get(column)))?;
    }
    Ok(builder.finish())
}
