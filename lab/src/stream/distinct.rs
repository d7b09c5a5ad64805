//! About how many different cells each column of a file has, in a few hundred bytes a column.

use std::hash::{DefaultHasher, Hash, Hasher};

use crate::table::Table;

/// Counts up to this are exact. Larger ones have a standard error of about an eighth.
const KEPT: usize = 64;

/// For each column, the lowest hashes of its cells, in order. The more cells, the lower they are.
#[derive(Default)]
pub(super) struct Distinct(Vec<Vec<u32>>);

impl Distinct {
    pub(super) fn add(&mut self, block: &Table) {
        self.0.resize(block.columns().len(), Vec::new());
        for (lowest, column) in self.0.iter_mut().zip(block.columns()) {
            for level in column.levels() {
                let mut hasher = DefaultHasher::new();
                level.hash(&mut hasher);
                let hash = hasher.finish() as u32;
                if lowest.get(KEPT - 1).is_none_or(|&highest| hash < highest)
                    && let Err(place) = lowest.binary_search(&hash)
                {
                    lowest.truncate(KEPT - 1);
                    lowest.insert(place, hash);
                }
            }
        }
    }

    pub(super) fn of(&self, column: usize) -> usize {
        let lowest = &self.0[column];
        let estimate = |&highest: &u32| ((KEPT as u64) << 32) / u64::from(highest);
        lowest.get(KEPT - 1).map_or(lowest.len(), |highest| estimate(highest) as usize)
    }
}

#[test]
fn few_cells_are_counted_and_many_are_estimated() {
    let mut distinct = Distinct::default();
    for block in 0..10 {
        let row = |row: usize| [row % 7, row % 700, row].map(|cell| cell.to_string());
        let rows = (block * 500..(block + 1) * 500).map(row);
        distinct.add(&Table::from_rows("t", ["a", "b", "c"], rows).unwrap());
    }
    assert_eq!(distinct.of(0), 7);
    assert!((450..1000).contains(&distinct.of(1)) && (3300..7000).contains(&distinct.of(2)));
}
