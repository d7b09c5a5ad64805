// Generated from the released commit d116c99, and frozen. Never edit it: see lib.rs.

use std::fmt::Debug;
use std::str::FromStr;

use nrbm::dates::DateOrder;
use nrbm::table::{Column, DecimalMark, Declared, Guess, Overrides, Table, TableBuilder};
use nrbm::{Error, Result};
use serde::Serialize;

use crate::Auto;

fn column() {
    implements!(Column: Clone + Debug + Auto);
    let _: fn(&Column) -> &str = Column::name;
    let _: fn(&Column) -> usize = Column::distinct;
    let _: fn(&Column, usize) -> u32 = Column::code;
    let _: fn(&Column, u32) -> &str = Column::level;
    let _: fn(&Column, usize) -> &str = Column::text;
    let _: fn(&Column) -> Option<&Declared> = Column::declared;
}

fn column_levels(this: &Column) -> impl ExactSizeIterator<Item = &str> + Send + Sync {
    Column::levels(this)
}

const _: &[&str] = nrbm::table::DEFAULT_MISSING;

fn decimal_mark(value: DecimalMark) {
    implements! {
        DecimalMark: Clone + Copy + Debug + Default + Eq + FromStr<Err = Error> + PartialEq + Auto
    }
    match value {
        DecimalMark::Point | DecimalMark::Comma => {}
    }
}

fn declared(value: Declared) {
    implements!(Declared: Clone + Debug + Eq + PartialEq + Auto);
    match value {
        Declared::Numeric | Declared::Nominal(_) | Declared::Text | Declared::Date(_) => {}
        _ => {}
    }
    let _: fn(Vec<String>) -> Declared = Declared::Nominal;
    let _: fn(Option<DateOrder>) -> Declared = Declared::Date;
}

fn guess(value: Guess) {
    implements!(Guess: Clone + Debug + Eq + PartialEq + Serialize + Auto);
    let Guess { setting, value, reason, .. } = value;
    let _: &'static str = setting;
    let _: String = value;
    let _: String = reason;
}

fn overrides(value: Overrides) {
    implements!(Overrides: Clone + Debug + Default + Eq + PartialEq + Auto);
    let Overrides { ignore, categorical, numeric, codes, .. } = value;
    let _: Vec<String> = ignore;
    let _: Vec<String> = categorical;
    let _: Vec<String> = numeric;
    let _: Vec<String> = codes;
}

fn table() {
    implements!(Table: Clone + Debug + Auto);
    let _: fn(&Table) -> &str = Table::name;
    let _: fn(&Table) -> usize = Table::rows;
    let _: fn(&Table) -> &[Column] = Table::columns;
    let _: fn(&Table) -> bool = Table::has_header;
    let _: fn(&Table) -> bool = Table::is_corpus;
    let _: fn(&Table, usize) -> u64 = Table::line;
    let _: fn(&Table) -> &[Guess] = Table::dialect;
    let _: fn(&Table) -> &[String] = Table::notes;
    let _: fn(&Table) -> &[String] = Table::missing_tokens;
    let _: fn(&Table, &str) -> Result<usize> = Table::find;
}

fn table_from_rows<H, R>(name: &str, header: H, rows: R) -> Result<Table>
where
    H: IntoIterator<Item: AsRef<str>>,
    R: IntoIterator<Item: IntoIterator<Item: AsRef<str>>>,
{
    Table::from_rows(name, header, rows)
}

fn table_builder() {
    implements!(TableBuilder: Debug + Auto);
    let _: fn(&str, usize) -> Result<TableBuilder> = TableBuilder::headerless;
    let _: fn(&mut TableBuilder, &[String]) = TableBuilder::set_missing_tokens;
    let _: fn(&mut TableBuilder, DecimalMark) = TableBuilder::set_decimal_mark;
    let _: fn(&mut TableBuilder, usize, Declared) = TableBuilder::declare;
    let _: fn(TableBuilder) -> Table = TableBuilder::finish;
}

fn table_builder_new(
    name: &str,
    header: impl IntoIterator<Item: AsRef<str>>,
) -> Result<TableBuilder> {
    TableBuilder::new(name, header)
}

fn table_builder_push_row(
    this: &mut TableBuilder,
    cells: impl IntoIterator<Item: AsRef<str>>,
) -> Result<()> {
    TableBuilder::push_row(this, cells)
}

fn functions() {
    let _: fn(&str, &[String]) -> bool = nrbm::table::is_missing;
}
