//! Counting the categories and codes of a whole file, in bounded memory.
//!
//! This is Manku and Motwani's lossy counting. When there is no room, a round drops the cells that
//! have come less than once a round since they were first seen. So a common cell is never lost.

use std::collections::BTreeMap;

use crate::base::Support;
use crate::dataset::FileCell;
use crate::table::{Parsed, Table};

/// What a cell costs besides its text, here and while levels are made of it.
const CELL_BYTES: usize = 160;

struct Entry {
    parsed: Parsed,
    rows: usize,
    patients: Support,
    /// The rounds before it was first seen.
    missed: usize,
}

type Cells = BTreeMap<Box<str>, Entry>;

pub(super) struct Census {
    /// The position of each column that is counted, its separator of codes, and its cells.
    columns: Vec<(usize, Option<char>, Cells)>,
    most_bytes: usize,
    bytes: usize,
    rounds: usize,
}

impl Census {
    pub(super) fn new(
        columns: impl Iterator<Item = (usize, Option<char>)>,
        most_bytes: usize,
    ) -> Self {
        let columns =
            columns.map(|(index, separator)| (index, separator, BTreeMap::new())).collect();
        Self { columns, most_bytes, bytes: 0, rounds: 0 }
    }

    pub(super) fn is_empty(&self) -> bool {
        self.columns.is_empty()
    }

    /// Whether no cell has been dropped.
    pub(super) fn is_exact(&self) -> bool {
        self.rounds == 0
    }

    /// Counts some rows of a block, given the patient of each of its rows.
    pub(super) fn add(&mut self, block: &Table, rows: &[u32], patients: &[u64]) {
        for at in 0..self.columns.len() {
            let (index, separator, cells) = &mut self.columns[at];
            let column = &block.columns()[*index];
            let mut counts = vec![(0, Support::default()); column.distinct()];
            for &row in rows {
                let (patient, count) =
                    (patients[row as usize], &mut counts[column.code(row as usize) as usize]);
                count.0 += 1;
                count.1.add((patient ^ patient >> 32) as u32);
            }
            let present = column.levels().zip(block.parse_column(*index)).zip(counts);
            for ((cell, parsed), (rows, patients)) in present.filter(|(_, count)| count.0 > 0) {
                let separator = separator.filter(|_| parsed == Parsed::Text);
                for code in cell.split(|character| Some(character) == separator) {
                    if !cells.contains_key(code) {
                        self.bytes += CELL_BYTES + code.len();
                        let patients = Support::default();
                        cells.insert(
                            code.into(),
                            Entry { parsed, rows: 0, patients, missed: self.rounds },
                        );
                    }
                    cells.get_mut(code).into_iter().for_each(|entry| {
                        entry.rows += rows;
                        entry.patients.merge(&patients);
                    });
                }
            }
            if self.bytes > self.most_bytes {
                self.make_room();
            }
        }
    }

    fn make_room(&mut self) {
        while self.bytes > self.most_bytes / 4 * 3 {
            self.rounds += 1;
            self.bytes = 0;
            for (_, _, cells) in &mut self.columns {
                cells.retain(|_, entry| entry.rows + entry.missed > self.rounds);
                self.bytes += cells.keys().map(|text| CELL_BYTES + text.len()).sum::<usize>();
            }
        }
    }

    /// The cells of each column that was counted, by its position.
    pub(super) fn finish(self) -> BTreeMap<usize, Vec<FileCell>> {
        let cell = |(text, Entry { parsed, rows, patients, .. })| FileCell {
            text,
            parsed,
            rows,
            patients,
        };
        let columns = self.columns.into_iter();
        columns.map(|(index, _, cells)| (index, cells.into_iter().map(cell).collect())).collect()
    }
}

#[test]
fn common_codes_are_counted_among_more_rare_ones_than_there_is_room_for() {
    let mut census = Census::new([(0, Some(';'))].into_iter(), 100 * CELL_BYTES);
    let rows = Vec::from_iter(0..50);
    for block in 0..40 {
        // One code is in every tenth row, one only in the last block, and each row has one of its own.
        let code = |row| {
            if row % 10 == 0 {
                "common;"
            } else if block == 39 {
                "late;"
            } else {
                ""
            }
        };
        let cells = (0..50).map(|row| [format!("{}r{block}-{row}", code(row))]);
        let patients = Vec::from_iter((0..50).map(|row| if block == 39 { row % 3 } else { row }));
        census.add(&Table::from_rows("t", ["a"], cells).unwrap(), &rows, &patients);
        assert!(census.bytes <= census.most_bytes);
    }
    assert!(!census.is_exact());
    let cells = census.finish().remove(&0).unwrap();
    let shared = cells.iter().filter(|cell| cell.rows > 1);
    let found = Vec::from_iter(shared.map(|cell| (&*cell.text, cell.rows, cell.patients.count())));
    assert_eq!(found, [("common", 200, 5), ("late", 45, 3)]);
}
