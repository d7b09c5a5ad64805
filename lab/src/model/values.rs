//! What a table's cells are to a model's column. Only the file's own conventions are settled here:
//! spellings and units are left to `core`, as they are from C.

use nrbm_core::encode::spelling::{is_spreadsheet_error, same_unit};
use nrbm_core::encode::{Column, ColumnKind, Value};

use crate::base::{Result, input, quote};
use crate::table::{Cell, Parsed, Table, may_have_unit};

/// The value of each level of a table's column.
pub(super) fn of_levels<'a>(
    table: &'a Table,
    index: usize,
    column: &Column<'_>,
    missing_tokens: &[String],
) -> Result<Vec<Value<'a>>> {
    let (source, meaning) = (&table.columns()[index], column.meaning());
    let numeric_levels = column.has_numeric_levels();
    let category =
        |code: u32, parsed: Parsed| match parsed.level_number().filter(|_| numeric_levels) {
            Some(number) => Value::Number(number),
            None => {
                let text = source.level(code);
                // A number has lost its spelling. The model may know it by all the digits of a double, or as `003`.
                let in_full = || match source.cell(code) {
                    Cell::Number(number) => column
                        .find_level(&number.to_string())
                        .or_else(|| only_level_worth(column, number)),
                    Cell::Text(_) => None,
                };
                match column.find_level(text).or_else(in_full) {
                    _ if column.is_missing(text) => Value::Text(text),
                    Some(level) => Value::Level(level),
                    None if column.separator().is_none() => Value::Unseen(text),
                    None => Value::Text(text),
                }
            }
        };
    // The first unit that the model cannot convert, and the different cells that have such a one, or not.
    let (mut foreign, mut cells) = (None, [0; 2]);
    let mut number = |text: &'a str, parsed: Parsed| {
        let measure =
            (parsed == Parsed::Text || may_have_unit(text)).then(|| source.measure(text)).flatten();
        let value = match (measure, parsed.value()) {
            _ if column.is_missing(text) && !text.is_empty() => Value::Missing,
            (Some(measure), _) => column.value_of(&measure),
            (None, Some(number)) if meaning.part() < 2 => Value::Number(number),
            (None, _) => column.truth_value(text).unwrap_or(Value::Unreadable),
        };
        let unit = measure
            .map(|measure| measure.unit)
            .filter(|unit| !unit.is_empty() && value == Value::Unreadable);
        foreign = foreign.or(unit);
        cells[0] += usize::from(unit.is_some());
        cells[1] += usize::from(matches!(value, Value::Number(_)));
        match value {
            Value::Number(number) if !source.meaning.allows(number) => Value::Invalid,
            _ => value,
        }
    };
    let value = |(code, parsed): (u32, Parsed)| match (source.cell(code).text(), parsed) {
        // The model says whether it learned a spreadsheet's error as missing.
        (text, Parsed::Missing) if !is_spreadsheet_error(text) => Value::Missing,
        _ if column.kind() == ColumnKind::Category => category(code, parsed),
        (text, _) => number(text, parsed),
    };
    let values = (0..).zip(table.parse_with(index, missing_tokens)).map(value).collect();
    let declared = source
        .meaning
        .unit
        .as_deref()
        .filter(|unit| !meaning.unit().is_empty() && !same_unit(unit, meaning.unit()));
    let error = match (
        declared.or(foreign.filter(|_| cells[0] > 1 && cells[1] == 0)),
        meaning.unit(),
    ) {
        (None, _) => return Ok(values),
        (Some(unit), "") => input!(
            "it is in {}, and the model does not know the unit of its training data; give bare numbers in that unit; or train with the unit in [columns]",
            quote(unit)
        ),
        (Some(unit), own) => input!(
            "it is in {}, but the model takes {}; convert the values",
            quote(unit),
            quote(own)
        ),
    };
    Err(error.at_column(quote(source.name())))
}

fn only_level_worth(column: &Column<'_>, number: f64) -> Option<usize> {
    let levels = column.levels();
    let mut equal = (0..levels.len())
        .filter(|&at| levels.get(at).is_some_and(|name| name.parse() == Ok(number)));
    equal.next().filter(|_| equal.next().is_none())
}
