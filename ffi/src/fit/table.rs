//! The caller's values as the hosted library's table.

use super::options::nrbm_fit_options;

use nrbm::dataset::{Input, Role, RoleForm};
use nrbm::table::{Cell, DecimalMark, Declared, Meaning, Table, TableBuilder};
use nrbm::{Dataset, Model, Roles};
use nrbm_core::encode::Value;

use super::{Failure, Fitted, hosted};
use crate::arguments::{array, optional_text, text, texts};
use crate::status::*;
use crate::value::nrbm_value;

/// A feature, read as its values suggest. Ids, dates and constants are left out.
pub const NRBM_ROLE_AUTO: u32 = 0;

const NAME: &str = "the table";

/// The caller's rows. Unless a role names another, the label is the column that a `model` predicts.
///
/// # Safety
/// The pointers in `options` follow the header's rules for Structs, Pointers, Lengths and Strings.
/// The rows may be borrowed, so the result must be dropped before the C call returns.
pub(super) unsafe fn dataset(options: &nrbm_fit_options, model: Option<&Model>) -> Fitted<Dataset> {
    // SAFETY: the same rules.
    let (input, roles) = unsafe { rows(options) }?;
    let roles = model.map_or(roles.clone(), |model| model.roles_for(&input, &roles));
    match input {
        Input::Matrix(matrix) => Dataset::from_matrix(matrix, &roles),
        Input::Table(table) => Dataset::from_table(table, &roles),
    }
    .map_err(hosted)
}

/// # Safety
/// As for [`dataset`].
pub(super) unsafe fn rows(options: &nrbm_fit_options) -> Fitted<(Input, Roles)> {
    // SAFETY: Lengths: each array has its stated length. Strings: each name ends in a zero byte.
    let (names, kinds, values, [positive, censored, competing]) = unsafe {
        (
            texts(options.names, options.names_len)?,
            array(options.roles, options.roles_len)?,
            array(options.values, options.values_len)?,
            [
                optional_text(options.positive)?,
                optional_text(options.censored)?,
                optional_text(options.competing)?,
            ],
        )
    };
    let mut roles = Roles::default();
    [roles.positive, roles.censored, roles.competing] =
        [positive, censored, competing].map(|text| text.map(str::to_owned));
    if !options.rows.is_null() {
        if !kinds.is_empty() || options.declarations_len != 0 {
            let why = "roles and declarations are for `options.values`, and not for rows of floats";
            return Err(Failure(NRBM_ERROR_SETTING, why.to_owned()));
        }
        // SAFETY: the same rules.
        return Ok((Input::Matrix(unsafe { super::matrix::matrix(options) }?), roles));
    }
    let whole_rows = !names.is_empty() && values.len().is_multiple_of(names.len());
    require(whole_rows && [0, names.len()].contains(&kinds.len()), NRBM_ERROR_LENGTH)?;
    let table = table(&names, values)?;

    // SAFETY: Lengths: the array has its stated length. Strings: each text ends in a zero byte.
    unsafe {
        for said in array(options.declarations, options.declarations_len)? {
            let (name, columns) = (text(said.column)?, &mut roles.columns);
            let at = columns.iter().position(|known| known.name == name).unwrap_or(columns.len());
            columns.extend((at == columns.len()).then(|| Meaning::new(name)));
            let set = columns[at].set(text(said.field)?, text(said.value)?);
            set.map_err(|error| Failure(NRBM_ERROR_SETTING, hosted(error).1))?;
        }
    }
    for (index, column) in table.columns().iter().enumerate() {
        let refuse = |why| Failure(NRBM_ERROR_SETTING, format!("column {}: {why}", column.name()));
        let Some(&code) = kinds.get(index).filter(|&&code| code != NRBM_ROLE_AUTO) else {
            continue;
        };
        let role = Role::all().iter().find(|role| role.in_c.is_some_and(|own| own.1 == code));
        let role = role.ok_or_else(|| refuse("its role is not one of NRBM_ROLE_*"))?;
        if role.form == RoleForm::Column && kinds[..index].contains(&code) {
            return Err(refuse("an earlier column has the same role"));
        }
        roles.set(role.name, column.name()).map_err(hosted)?;
    }
    Ok((Input::Table(table), roles))
}

fn column_values(
    values: &[nrbm_value],
    column: usize,
    columns: usize,
) -> impl Iterator<Item = Value<'_>> {
    values.iter().skip(column).step_by(columns).map(nrbm_value::get)
}

fn table(names: &[&str], values: &[nrbm_value]) -> Fitted<Table> {
    let mut builder = TableBuilder::new(NAME, names).map_err(hosted)?;
    builder.set_decimal_mark(DecimalMark::Point);
    for column in 0..names.len() {
        if !column_values(values, column, names.len()).any(|value| matches!(value, Value::Text(_)))
        {
            builder.declare(column, Declared::Numeric);
        }
    }
    for (row, values) in values.chunks(names.len()).enumerate() {
        let cells = values.iter().zip(names).map(|(value, name)| {
            let why = "a value must be missing, a number or UTF-8 text";
            cell(value.get()).ok_or_else(|| {
                Failure(NRBM_ERROR_VALUE, format!("row {row} (from 0), column {name}: {why}"))
            })
        });
        builder.push_cells(cells.collect::<Fitted<Vec<_>>>()?).map_err(hosted)?;
    }
    Ok(builder.finish())
}

fn cell(value: Value<'_>) -> Option<Cell<'_>> {
    match value {
        Value::Number(number) => Some(Cell::Number(number)),
        Value::Unreadable => Some(Cell::Number(f64::INFINITY)),
        Value::Missing => Some(Cell::Text("")),
        Value::Text(text) => Some(Cell::Text(text)),
        _ => None,
    }
}
