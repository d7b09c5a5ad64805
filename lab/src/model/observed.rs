//! One column's cells, as a model reads them.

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
    column: Column<'a>,
    values: Vec<Value<'a>>,
    pub(crate) cells: Vec<Seen>,
    codes: Vec<u32>,
}

impl<'a> Observed<'a> {
    /// `codes` gives each row's position among the `values`.
    pub(super) fn new(column: Column<'a>, values: Vec<Value<'a>>, codes: Vec<u32>) -> Result<Self> {
        let mut cells = vec![Seen::default(); values.len()];
        codes.iter().for_each(|&code| cells[code as usize].rows += 1);
        let holds_numbers = column.range().is_some();
        for (cell, &value) in cells.iter_mut().zip(&values).filter(|(cell, _)| cell.rows > 0) {
            cell.flags = column.encode(value, |_, _| {})?;
            let has = |flag| cell.flags.contains(flag);
            cell.is_missing =
                has(Flags::MISSING) || has(Flags::INVALID) || holds_numbers && has(Flags::UNSEEN);
            if let Value::Number(number) = value {
                cell.number = (holds_numbers && !cell.is_missing).then(|| narrow(number));
            }
        }
        Ok(Self { column, values, cells, codes })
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

    /// The sum of each of the column's inputs, over the rows that have a value.
    pub(crate) fn input_sums(&self) -> Result<Vec<f64>> {
        let (span, mut set) = (self.column.inputs(), Vec::new());
        let mut sums = vec![0.0; span.len()];
        let cells = self.cells.iter().zip(&self.values);
        for (cell, &value) in cells.filter(|(cell, _)| cell.rows > 0 && !cell.is_missing) {
            set.clear();
            self.column.encode(value, |input, height| set.push((input - span.start, height)))?;
            set.sort_unstable_by_key(|entry| entry.0);
            set.dedup_by_key(|entry| entry.0);
            set.iter()
                .for_each(|&(input, height)| sums[input] += f64::from(height) * cell.rows as f64);
        }
        Ok(sums)
    }
}
