//! A column's cells as the texts that name classes or groups.

use std::collections::{BTreeMap, HashSet};

use crate::table::{Cell, DEFAULT_MISSING, Parsed, Table, is_missing};

/// Each row's text, in which numbers have one spelling. A missing cell has none.
pub(crate) struct CellTexts {
    /// Two of them may be equal, and some may be no row's.
    texts: Vec<Option<String>>,
    /// Each row's place among those.
    codes: Vec<u32>,
}

impl CellTexts {
    pub(super) fn of_list(listed: &[String]) -> Self {
        let own = |text: &String| (!is_missing(text, DEFAULT_MISSING)).then(|| canonical(text));
        Self { texts: listed.iter().map(own).collect(), codes: (0..listed.len() as u32).collect() }
    }

    pub(crate) fn of_column(table: &Table, column: usize) -> Self {
        let (parsed, column) = (table.parse_column(column), &table.columns()[column]);
        let cell = |(parsed, cell): (&Parsed, Cell<'_>)| match (parsed, cell) {
            (Parsed::Missing, _) => None,
            (Parsed::Number(value), _) if cell.text().contains(',') => Some(value.to_string()),
            (Parsed::Number(0.0), _) if cell.text().contains("e-") => Some("0".to_owned()),
            (_, Cell::Number(_)) => Some(cell.to_string()),
            (_, Cell::Text(text)) => Some(canonical(text)),
        };
        let mut cells: Vec<Option<String>> = parsed.iter().zip(column.cells()).map(cell).collect();
        // Classes that the user declared stay apart even if they are equal as numbers, as `1.1` and
        // `1.10` are. A trailing `.0` is still dropped, because programs print 1 that way.
        let ending = if column.declared().is_some() { "" } else { ".0" };
        let written: Vec<Option<String>> =
            (cells.iter().zip(column.levels()).filter(|_| column.is_exact()))
                .map(|(cell, text)| {
                    cell.as_ref().map(|_| text.strip_suffix(ending).unwrap_or(text).to_owned())
                })
                .collect();
        let distinct = |cells: &[Option<String>]| cells.iter().collect::<HashSet<_>>().len();
        if column.is_exact() && distinct(&written) > distinct(&cells) {
            cells = written;
        }
        Self { texts: cells, codes: (0..table.rows()).map(|row| column.code(row)).collect() }
    }

    /// The texts in the order of their rows.
    pub(crate) fn known(&self) -> impl Iterator<Item = &str> {
        self.codes.iter().filter_map(|&code| self.texts[code as usize].as_deref())
    }

    /// The number of rows that have each text.
    pub(crate) fn counts(&self) -> BTreeMap<&str, usize> {
        let (mut rows, mut counts) = (vec![0; self.texts.len()], BTreeMap::new());
        self.codes.iter().for_each(|&code| rows[code as usize] += 1);
        for (text, rows) in self.texts.iter().zip(rows) {
            if let (Some(text), 1..) = (text, rows) {
                *counts.entry(text.as_str()).or_default() += rows;
            }
        }
        counts
    }

    /// For each row, what its text stands for.
    pub(crate) fn map<T: Copy>(&self, meaning: impl Fn(&str) -> Option<T>) -> Vec<Option<T>> {
        let meanings = Vec::from_iter(self.texts.iter().map(|text| meaning(text.as_deref()?)));
        self.codes.iter().map(|&code| meanings[code as usize]).collect()
    }

    /// Makes the cell of a row missing. No other row may have its text.
    pub(super) fn clear(&mut self, row: usize) {
        self.texts[self.codes[row] as usize] = None;
    }
}

pub(super) fn number(text: &str) -> Option<f64> {
    text.trim().parse().ok().filter(|number: &f64| number.is_finite())
}

/// `1.0` and `+1` are `1`.
pub(super) fn canonical(text: &str) -> String {
    let text = text.trim();
    let spelt_as_code = text.contains(['e', 'E'])
        || text.starts_with('0') && text[1..].starts_with(|next: char| next.is_ascii_digit());
    number(text)
        .filter(|number| !spelt_as_code && number.abs() < 1e15)
        .map_or_else(|| text.to_owned(), |number| (number + 0.0).to_string())
}
