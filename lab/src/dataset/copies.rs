//! The rows that must stay on one side of a split: a patient's, and copies of one row.

use hashbrown::HashMap;

use super::Dataset;
use super::patients::patients;
use crate::base::{Message, Result, input, message};
use crate::table::{Column, Kind, Table};

/// A few copies, as most hospital tables have, move no figure. From one row in this many, they do.
const ROWS_PER_COPY: usize = 20;
/// Rows are copies if, with independent columns, a table this long would repeat them less often than this.
const CHANCE: f64 = 1e-3;

impl Dataset {
    /// The same data, with each row's patient. This is how a matrix gets them.
    pub fn with_patients(self, column: Column) -> Result<Self> {
        let table = Table::from_columns(self.name(), [column])?;
        if table.rows() != self.rows() {
            return Err(input!(
                "[group] has {} rows, but the data has {}",
                table.rows(),
                self.rows()
            ));
        }
        Ok(Self { groups: Some(patients(&table, 0)), ..self })
    }

    /// A number that the rows of one patient share, or else those that repeat far beyond chance.
    pub(crate) fn inseparable(&self) -> Option<&[u32]> {
        self.groups().or_else(|| self.copies())
    }

    pub(super) fn warning_of_copies(&self) -> Option<Message> {
        let copies = (0..)
            .zip(self.groups().is_none().then(|| self.copies())??)
            .filter(|&(row, &first)| row != first)
            .count();
        Some(message!(
            "{} of {} rows are duplicates of another, far more than by chance, so each shares a fold with its copies; remove them, or name the patient with [group]",
            copies,
            self.rows()
        ))
    }

    /// The first row that each is a copy of, if there are many copies.
    fn copies(&self) -> Option<&[u32]> {
        self.copies.get_or_init(|| self.find_copies()).as_deref()
    }

    fn find_copies(&self) -> Option<Vec<u32>> {
        let (table, rows) = (self.table()?, self.rows());
        let profiles = self.profile(&self.all_rows()).ok()?;
        let is_compared = |&at: &usize| {
            self.text_column
                .map_or(profiles[at].kind.is_feature() && !self.is_reserved(at), |text| text == at)
        };
        // A hash of each row's cells, and the logarithm of their chance if columns were independent.
        let mut patterns = vec![(0_u64, 0.0_f32); rows];
        for at in (0..profiles.len()).filter(is_compared) {
            let column = &table.columns()[at];
            let mut counts = vec![0_u32; column.distinct()];
            (0..rows).for_each(|row| counts[column.code(row) as usize] += 1);
            // A sentence that a form fills in recurs, however long it is, but seldom only a few times.
            let is_prose = profiles[at].kind == Kind::Text || self.text_column.is_some();
            let chance = |&count: &u32| {
                if is_prose && count < 5 {
                    f32::MIN
                } else {
                    libm::logf(count as f32 / rows as f32)
                }
            };
            let chances: Vec<f32> = counts.iter().map(chance).collect();
            for (row, (hash, chance)) in patterns.iter_mut().enumerate() {
                *hash = (hash.rotate_left(23) ^ u64::from(column.code(row)))
                    .wrapping_mul(0x9e37_79b9_7f4a_7c15);
                *chance += chances[column.code(row) as usize];
            }
        }
        let (mut first, rare) =
            (HashMap::with_capacity(rows), libm::log(CHANCE / rows as f64) as f32);
        let original = |(row, (hash, chance)): (u32, (u64, f32))| {
            if chance < rare { *first.entry(hash).or_insert(row) } else { row }
        };
        let originals: Vec<u32> = (0..).zip(patterns).map(original).collect();
        let copies = (0..).zip(&originals).filter(|&(row, &first)| row != first).count();
        (copies * ROWS_PER_COPY >= rows).then_some(originals)
    }
}
