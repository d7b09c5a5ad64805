//! One column's cells, as a model reads them.

use std::collections::BTreeSet;

use nrbm_core::encode::{Column, Flags, Value, narrow};

use crate::base::Result;

/// What a model makes of one distinct cell.
#[derive(Clone, Debug, Default)]
pub(crate) struct Seen {
    /// The rows that hold it.
    pub(crate) rows: usize,
    /// Whether it is read as no value, as an invalid or unreadable number also is.
    pub(crate) is_missing: bool,
    pub(crate) flags: Flags,
    /// Its value, in a column of numbers.
    pub(crate) number: Option<f32>,
}

/// The cells of some rows in one column.
pub(crate) struct Observed<'a> {
    values: Vec<Value<'a>>,
    pub(crate) cells: Vec<Seen>,
    codes: Vec<u32>,
}

impl<'a> Observed<'a> {
    /// `codes` gives each row's position among the `values`.
    pub(super) fn new(column: Column<'a>, values: Vec<Value<'a>>, codes: Vec<u32>) -> Result<Self> {
        // Most rows may share a cell, and with one count for it each would wait for the last.
        let mut counts = vec![[0_u32; 4]; values.len()];
        codes.iter().enumerate().for_each(|(row, &code)| counts[code as usize][row % 4] += 1);
        let seen = |counts: &[u32; 4]| Seen {
            rows: counts.iter().sum::<u32>() as usize,
            ..Seen::default()
        };
        let mut cells = Vec::from_iter(counts.iter().map(seen));
        let holds_numbers = column.range().is_some();
        for (cell, &value) in cells.iter_mut().zip(&values).filter(|(cell, _)| cell.rows > 0) {
            cell.flags = column.encode(value, |_, _| {})?;
            cell.is_missing = column.is_blank(cell.flags);
            if let Value::Number(number) = value {
                cell.number = (holds_numbers && !cell.is_missing).then(|| narrow(number));
            }
        }
        Ok(Self { values, cells, codes })
    }

    pub(crate) fn by_row(&self) -> impl Iterator<Item = &Seen> {
        self.codes.iter().map(|&code| &self.cells[code as usize])
    }

    pub(crate) fn sorted_numbers(&self) -> Vec<f64> {
        let mut numbers: Vec<f64> =
            self.by_row().filter_map(|cell| cell.number.map(f64::from)).collect();
        numbers.sort_unstable_by(f64::total_cmp);
        numbers
    }

    /// The rows that set each of a category's inputs.
    pub(crate) fn rows_with_each_input(&self, column: &Column<'_>) -> Result<Vec<usize>> {
        let mut counts = vec![0; column.inputs().len()];
        for (value, rows) in self.distinct() {
            let mut set = BTreeSet::new();
            let flags =
                column.encode(value, |input, _| _ = set.insert(input - column.inputs().start))?;
            set.into_iter().filter(|_| !column.is_blank(flags)).for_each(|at| counts[at] += rows);
        }
        Ok(counts)
    }

    /// Each value that some row has, and the number of those rows.
    pub(crate) fn distinct(&self) -> impl Iterator<Item = (Value<'a>, usize)> {
        let counts = self.cells.iter().map(|cell| cell.rows);
        self.values.iter().copied().zip(counts).filter(|&(_, rows)| rows > 0)
    }
}
