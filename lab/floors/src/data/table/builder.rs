//! Making a table row by row.

use std::collections::{HashMap, HashSet};
use std::hash::BuildHasher;

use hashbrown::{DefaultHashBuilder, HashTable};

use super::column::{Arena, Codes};
use super::decimal::Context;
use super::number::Style;
use super::{Column, DEFAULT_MISSING, Declared, Table};
use crate::base::list;
use crate::base::{Error, Result, limits};

/// What a cell, and each distinct one besides its text, costs while a block is read and encoded.
const CELL_BYTES: usize = 12;
const LEVEL_BYTES: usize = 48;

/// Makes a [`Table`] from strings. After an error it must be dropped.
#[derive(Debug)]
pub struct TableBuilder {
    pub(crate) table: Table,
    known: Vec<HashTable<u32>>,
    hasher: DefaultHashBuilder,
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
        let columns = names.into_iter().zip(&given).map(|(name, given)| Column {
            name,
            levels: Arena::default(),
            codes: Codes::Narrow(Vec::new()),
            declared: None,
            style: Style::default(),
            unnamed: given.is_empty(),
        });
        let table = Table {
            name: name.to_owned(),
            rows: 0,
            columns: columns.collect(),
            has_header: true,
            line_runs: Vec::new(),
            missing: DEFAULT_MISSING.iter().map(|&token| token.to_owned()).collect(),
            dialect: Vec::new(),
            notes,
            corpus: false,
            decimal: Context::default(),
            least_columns: None,
            sampled: None,
        };
        Ok(Self {
            table,
            known: vec![HashTable::new(); given.len()],
            hasher: DefaultHashBuilder::default(),
            last_line: 1,
            bytes: 0,
        })
    }

    /// Starts a table with the columns and settings of another, and none of its rows.
    pub(crate) fn like(other: &Table) -> Self {
        let emptied = |column: &Column| Column {
            name: column.name.clone(),
            levels: Arena::default(),
            codes: Codes::Narrow(Vec::new()),
            declared: column.declared.clone(),
            ..*column
        };
        let table = Table {
            name: other.name.clone(),
            rows: 0,
            columns: other.columns.iter().map(emptied).collect(),
            line_runs: Vec::new(),
            missing: other.missing.clone(),
            dialect: other.dialect.clone(),
            notes: other.notes.clone(),
            sampled: None,
            ..*other
        };
        let known = vec![HashTable::new(); table.columns.len()];
        Self { table, known, hasher: DefaultHashBuilder::default(), last_line: 0, bytes: 0 }
    }

    /// Starts a table whose columns are named `1`, `2` and so on.
    pub fn headerless(name: &str, columns: usize) -> Result<Self> {
        limits::check_columns(columns).map_err(|error| error.in_file(name))?;
        let mut builder = Self::new(name, (1..=columns).map(|number| number.to_string()))?;
        builder.table.has_header = false;
        builder.last_line = 0;
        Ok(builder)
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
        self.table.columns[column].declared = Some(declared);
    }

    /// Adds a row, which must have one cell for each column.
    pub fn push_row(&mut self, cells: impl IntoIterator<Item: AsRef<str>>) -> Result<()> {
        self.push_line(self.last_line + 1, cells)
    }

    /// Adds a row that began on the given line of a file.
    pub(crate) fn push_line(
        &mut self,
        line: u64,
        cells: impl IntoIterator<Item: AsRef<str>>,
    ) -> Result<()> {
        let Self { table, known, hasher, bytes, .. } = self;
        let width = table.columns.len();
        limits::check_shape(table.rows as u64 + 1, width as u64)
            .map_err(|error| error.in_file(&table.name).at_line(line))?;
        let mut count = 0;
        for cell in cells {
            if let Some(Column { levels, codes, .. }) = table.columns.get_mut(count) {
                let (cell, known) = (cell.as_ref().trim(), &mut known[count]);
                let hash = hasher.hash_one(cell);
                let found = known.find(hash, |&code| levels.get(code) == cell).copied();
                codes.push(found.unwrap_or_else(|| {
                    let code = levels.push(cell);
                    *bytes += LEVEL_BYTES + 2 * cell.len();
                    known.insert_unique(hash, code, |&code| hasher.hash_one(levels.get(code)));
                    code
                }));
            }
            count += 1;
        }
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
        std::mem::replace(self, Self::like(&self.table)).into_block()
    }

    pub(crate) fn into_block(self) -> Table {
        let Self { mut table, known, .. } = self;
        drop(known);
        table.columns.iter_mut().for_each(Column::shrink);
        table
    }

    /// The finished table, with the decimal mark of each column settled.
    pub fn finish(self) -> Table {
        self.into_block().settled()
    }
}

/// A name on one line, with plain spaces.
fn tidy(name: &str) -> String {
    name.trim().replace(|c: char| c.is_whitespace(), " ")
}

fn distinct_names(given: &[String]) -> (Vec<String>, Vec<String>) {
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
    (names, if repeats.is_empty() { Vec::new() } else { vec![note] })
}
