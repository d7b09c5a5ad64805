//! Reading the result of an event, which is a number, a pair of numbers or a word.

use super::columns::File;
use super::roles::Role;
use crate::base::Result;
use crate::dates::is_date;
use crate::table::{Cell, Notation, Parsed, Table, TableBuilder};

/// OMOP's concepts for `<` and `<=`, and for `>` and `>=`.
const BELOW: [&str; 2] = ["4171756", "4171754"];
const ABOVE: [&str; 2] = ["4172704", "4171755"];

#[derive(Clone, Debug, PartialEq)]
pub(super) enum Value {
    Absent,
    Number(f32),
    /// As in a blood pressure of `130/80`.
    Pair([f32; 2]),
    Word(String),
    /// A limit that the result lies below or above, as in `<0.01`.
    Limit {
        number: f32,
        is_upper: bool,
    },
}

/// The results of one file, for each column that may hold one and each of its distinct cells.
pub(super) struct Values(Vec<(Role, Vec<Value>)>);

impl Values {
    pub fn new(file: &File) -> Result<Self> {
        let mut columns = Vec::new();
        for role in [Role::Value, Role::ValueText] {
            if let Some(index) = file.index(role) {
                columns.push((role, read(file.table, index)?));
            }
        }
        Ok(Self(columns))
    }

    /// A row's result, from the first column that has one. An OMOP concept counts as a word.
    pub fn of(&self, file: &File, row: usize) -> Value {
        let own = |(role, values): &(Role, Vec<Value>)| {
            file.text(*role, row)?;
            let value = &values[file.column(*role)?.code(row) as usize];
            (*value != Value::Absent).then(|| value.clone())
        };
        let concept = || file.text(Role::ValueConcept, row).map(|id| Value::Word(id.to_owned()));
        match (self.0.iter().find_map(own).or_else(concept), file.text(Role::Operator, row)) {
            (Some(Value::Number(number)), Some(sign))
                if BELOW.contains(&sign) || ABOVE.contains(&sign) =>
            {
                Value::Limit { number, is_upper: BELOW.contains(&sign) }
            }
            (value, _) => value.unwrap_or(Value::Absent),
        }
    }
}

fn read(table: &Table, index: usize) -> Result<Vec<Value>> {
    table.check_decimal_mark(index)?;
    let column = &table.columns()[index];
    // The two sides of each pair go into a table with the same settings, to be parsed like its numbers.
    let mut sides = TableBuilder::like(table);
    let pairs: Vec<Option<[&str; 2]>> = column.levels().map(sides_of).collect();
    for &side in pairs.iter().flatten().flatten() {
        let cell = |at| Cell::Text(if at == index { side } else { "" });
        sides.push_cells((0..table.columns().len()).map(cell))?;
    }
    let sides = sides.into_block();
    let rows: Vec<u32> = (0..sides.rows() as u32).collect();
    let bare = Notation::default();
    let mut numbers =
        sides.numbers(index, &bare, 0, &rows).map(|number| number.map(|number| number as f32));

    let cells = column.levels().zip(table.parse_column(index)).zip(pairs);
    let values = cells.map(|((text, parsed), pair)| {
        match (pair.map(|_| [(); 2].map(|()| numbers.next().flatten())), parsed.value()) {
            (Some([Some(first), Some(second)]), _) => Value::Pair([first, second]),
            (_, Some(number)) if matches!(parsed, Parsed::Bounded(_)) => {
                Value::Limit { number: number as f32, is_upper: text.contains(['<', '≤']) }
            }
            (_, Some(number)) => Value::Number(number as f32),
            // MIMIC hides a text with underscores. A date is dropped too, or each would become a
            // feature.
            _ if text.trim_matches('_').is_empty() || is_date(text) => Value::Absent,
            _ => Value::Word(text.to_lowercase()),
        }
    });
    Ok(values.collect())
}

/// What stands on each side of a slash, without any unit at the end.
fn sides_of(text: &str) -> Option<[&str; 2]> {
    let (first, second) = text.split_once('/')?;
    Some([first, second.trim_end_matches(|c: char| c.is_alphabetic() || c.is_whitespace())])
}
