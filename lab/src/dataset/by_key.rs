//! Listing the rows that have each key.

/// The rows of each key, in rising order.
pub(super) struct RowsByKey {
    starts: Vec<usize>,
    rows: Vec<u32>,
}

impl RowsByKey {
    /// `keys` has each row's, and all are below `count`.
    pub(super) fn new(keys: impl Iterator<Item = usize> + Clone, count: usize) -> Self {
        let mut starts = vec![0; count + 2];
        keys.clone().for_each(|key| starts[key + 2] += 1);
        (2..starts.len()).for_each(|key| starts[key] += starts[key - 1]);
        let mut rows = vec![0; starts[count + 1]];
        for (row, key) in (0..).zip(keys) {
            rows[starts[key + 1]] = row;
            starts[key + 1] += 1;
        }
        Self { starts, rows }
    }

    pub(super) fn of(&self, key: usize) -> &[u32] {
        &self.rows[self.starts[key]..self.starts[key + 1]]
    }
}
