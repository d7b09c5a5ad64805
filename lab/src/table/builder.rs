//! Making a table row by row.

use std::collections::{HashMap, HashSet};

use nrbm_core::encode::spelling::trimmed;

use super::cell::visible;
use super::column::ColumnBuilder;
use super::number::Context;
use super::{Cell, Column, DEFAULT_MISSING, Declared, Table};
use crate::base::{Error, Message, Result, limits, list, quote};

/// What a cell costs while a block is read and encoded.
const CELL_BYTES: usize = 12;

/// What a distinct cell costs besides, given the length of its text.
fn level_bytes(length: usize) -> usize {
    48 + 2 * length
}

/// Makes a [`Table`] row by row. After an error it must be dropped.
#[derive(Debug)]
pub struct TableBuilder {
    /// Everything but the columns.
    pub(crate) table: Table,
    columns: Vec<ColumnBuilder>,
    last_line: u64,
    /// About how much memory the rows so far take, here and when they are encoded.
    bytes: usize,
}

impl TableBuilder {
    /// Starts a table. Empty names become the column's number, and repeated names get a suffix.
    pub fn new(name: &str, header: impl IntoIterator<Item: AsRef<str>>) -> Result<Self> {
        let given: Vec<String> = header.into_iter().map(|name| tidy(name.as_ref())).collect();
        limits::check_columns(given.len()).map_err(|error| error.in_file(name))?;
        let (names, notes) = distinct_names(&given);
        let start = |(name, given): (&String, &String)| {
            let mut builder = ColumnBuilder::new(name);
            builder.column.unnamed = given.is_empty();
            builder
        };
        let columns = names.iter().zip(&given).map(start).collect();
        let table = Table {
            name: name.to_owned(),
            rows: 0,
            columns: Vec::new(),
            has_header: true,
            line_runs: Vec::new(),
            missing: DEFAULT_MISSING.iter().map(|&token| token.to_owned()).collect(),
            dialect: Vec::new(),
            notes,
            corpus: false,
            decimal: Context::default(),
            least_columns: None,
            shows_percentages: None,
            doubtful_header: None,
            is_piped: false,
            sampled: None,
        };
        Ok(Self { table, columns, last_line: 1, bytes: 0 })
    }

    /// Starts a table with the columns and settings of another, and none of its rows.
    pub(crate) fn like(other: &Table) -> Self {
        let table = Table {
            name: other.name.clone(),
            rows: 0,
            columns: Vec::new(),
            line_runs: Vec::new(),
            missing: other.missing.clone(),
            dialect: other.dialect.clone(),
            notes: other.notes.clone(),
            sampled: None,
            ..*other
        };
        Self {
            table,
            columns: other.columns.iter().map(ColumnBuilder::like).collect(),
            last_line: 0,
            bytes: 0,
        }
    }

    /// Starts a table whose columns are named `1`, `2` and so on.
    pub fn headerless(name: &str, columns: usize) -> Result<Self> {
        limits::check_columns(columns).map_err(|error| error.in_file(name))?;
        let mut builder = Self::new(name, (1..=columns).map(|number| number.to_string()))?;
        builder.table.has_header = false;
        builder.last_line = 0;
        Ok(builder)
    }

    /// Gives the table another name.
    #[cfg(feature = "files")]
    pub(crate) fn rename(&mut self, name: &str) {
        name.clone_into(&mut self.table.name);
    }

    /// Adds a column, before there are any rows.
    #[cfg(feature = "files")]
    pub(crate) fn add_column(&mut self, name: &str) {
        self.columns.push(ColumnBuilder::new(name));
    }

    /// Marks every other column as spare. If a name is not there as it stands, it may yet be matched
    /// to any column, so none is.
    #[cfg(feature = "files")]
    pub(crate) fn need_only(&mut self, names: &[String]) {
        let needed = HashSet::<&str>::from_iter(names.iter().map(String::as_str));
        let is_needed = |own: &ColumnBuilder| needed.contains(own.column.name());
        if self.columns.iter().filter(|own| is_needed(own)).count() == needed.len() {
            self.columns.iter_mut().for_each(|own| own.is_spare = !is_needed(own));
        }
    }

    /// Makes a message's line the row, counted from 1, for a table that has no lines.
    pub fn count_rows_as_lines(&mut self) {
        self.last_line = 0;
    }

    /// Replaces the default missing tokens. An empty cell is missing whatever they are.
    pub fn set_missing_tokens(&mut self, tokens: &[String]) {
        self.table.missing = tokens.iter().map(|token| token.trim().to_owned()).collect();
    }

    /// States the decimal mark of every column, which is otherwise found from the cells.
    pub fn set_decimal_mark(&mut self, mark: super::DecimalMark) {
        self.table.decimal.asked = Some(mark);
    }

    /// Gives a column a type, which then outranks any guess. Panics if there is no such column.
    pub fn declare(&mut self, column: usize, declared: Declared) {
        self.columns[column].column.declared = Some(declared);
    }

    /// Adds a row, which must have one cell for each column.
    pub(crate) fn push_row(&mut self, cells: impl IntoIterator<Item: AsRef<str>>) -> Result<()> {
        let cells: Vec<_> = cells.into_iter().collect();
        self.push_cells(cells.iter().map(|cell| Cell::Text(cell.as_ref())))
    }

    /// Adds a row whose cells may be numbers.
    pub fn push_cells<'a>(&mut self, cells: impl IntoIterator<Item = Cell<'a>>) -> Result<()> {
        self.push_line(self.last_line + 1, cells)
    }

    /// Adds a row that began on the given line of a file.
    pub(crate) fn push_line<'a>(
        &mut self,
        line: u64,
        cells: impl IntoIterator<Item = Cell<'a>>,
    ) -> Result<()> {
        let mut count = 0;
        for cell in cells {
            if self.columns.get_mut(count).is_some_and(|column| column.push(cell)) {
                self.bytes += level_bytes(cell.text().len());
            }
            count += 1;
        }
        self.end_line(line, count)
    }

    /// As `push_line`, for the cells of a `text` that have these `ends`, and one byte between them.
    /// Any past the last column are left out.
    pub(crate) fn push_split(&mut self, line: u64, text: &str, ends: &[usize]) -> Result<()> {
        let mut start = 0;
        for (column, &end) in self.columns.iter_mut().zip(ends) {
            if column.push_span(text, start..end) {
                self.bytes += level_bytes(trimmed(&text[start..end]).len());
            }
            start = end + 1;
        }
        self.end_line(line, ends.len().min(self.columns.len()))
    }

    /// Ends a row that had `count` cells.
    fn end_line(&mut self, line: u64, count: usize) -> Result<()> {
        let Self { table, columns, bytes, .. } = self;
        let width = columns.len();
        limits::check_shape(table.rows as u64 + 1, width as u64)
            .map_err(|error| error.in_file(&table.name).at_line(line))?;
        if count != width {
            let message = format!("this row has {count} cells, but the table has {width} columns");
            return Err(Error::input(message).in_file(&table.name).at_line(line));
        }
        if table.rows == 0 || line != self.last_line + 1 {
            table.line_runs.push((table.rows, line));
        }
        table.rows += 1;
        *bytes += CELL_BYTES * width;
        self.last_line = line;
        Ok(())
    }

    pub(crate) fn bytes(&self) -> usize {
        self.bytes
    }

    /// Hands over the rows so far, not yet settled, and starts afresh.
    pub(crate) fn take_block(&mut self) -> Table {
        let block = std::mem::replace(
            self,
            Self { table: self.table.clone(), columns: Vec::new(), ..*self },
        )
        .into_block();
        *self = Self::like(&block);
        block
    }

    pub(crate) fn into_block(self) -> Table {
        Table {
            columns: self.columns.into_iter().map(ColumnBuilder::finish).collect(),
            ..self.table
        }
    }

    /// The finished table, with the decimal mark of each column settled.
    pub fn finish(self) -> Table {
        self.into_block().settled()
    }
}

impl Table {
    /// A table from rows of strings, as if they stood under a header on line 1.
    pub fn from_rows<H, R>(name: &str, header: H, rows: R) -> Result<Self>
    where
        H: IntoIterator<Item: AsRef<str>>,
        R: IntoIterator<Item: IntoIterator<Item: AsRef<str>>>,
    {
        let mut builder = TableBuilder::new(name, header)?;
        rows.into_iter().try_for_each(|row| builder.push_row(row))?;
        Ok(builder.finish())
    }

    /// A table of these columns, which must be equally long. Names are made distinct as in a file.
    pub fn from_columns(name: &str, columns: impl IntoIterator<Item = Column>) -> Result<Self> {
        let mut columns: Vec<Column> = columns.into_iter().collect();
        let empty = TableBuilder::new(name, columns.iter().map(Column::name))?.into_block();
        let rows = columns.first().map_or(0, Column::rows);
        for (column, named) in columns.iter_mut().zip(&empty.columns) {
            (column.meaning, column.unnamed) = (named.meaning.clone(), named.unnamed);
            if column.rows() != rows {
                let message =
                    format!("it has {} rows, but the first column has {rows}", column.rows());
                return Err(Error::input(message).in_file(name).at_column(quote(column.name())));
            }
        }
        Ok(Self { rows, columns, line_runs: vec![(0, 1)], ..empty }.settled())
    }
}

/// A name on one line, with plain spaces and nothing invisible.
fn tidy(name: &str) -> String {
    visible(name).trim().replace(|c: char| c.is_whitespace(), " ")
}

fn distinct_names(given: &[String]) -> (Vec<String>, Vec<Message>) {
    let mut taken: HashSet<String> = given.iter().cloned().collect();
    let mut uses: HashMap<&str, usize> = HashMap::new();
    let mut repeats = Vec::new();
    let mut names = Vec::with_capacity(given.len());
    for (index, name) in given.iter().enumerate() {
        let count = uses.entry(name).or_default();
        *count += 1;
        if name.is_empty() {
            let mut fresh = (index + 1).to_string();
            while !taken.insert(fresh.clone()) {
                fresh.insert(0, '_');
            }
            names.push(fresh);
        } else if *count == 1 {
            names.push(name.clone());
        } else {
            while !taken.insert(format!("{name}_{count}")) {
                *count += 1;
            }
            repeats.push(index);
            names.push(format!("{name}_{count}"));
        }
    }
    let shown = list(repeats.iter().take(5).map(|&index| names[index].as_str()), ", ");
    let note = format!("{} repeated column name(s) were given a suffix: {shown}", repeats.len());
    (names, (!repeats.is_empty()).then(|| note.into()).into_iter().collect())
}
