//! The rows that must stay on one side of a split: a patient's, and copies of one row.

use hashbrown::HashMap;

use super::Dataset;
use crate::base::{Message, Result, input, message, quote};
use crate::table::spellings::patient_key;
use crate::table::{Column, Kind, Parsed, Table};

/// A few copies, as most hospital tables have, move no figure. From one row in this many, they do.
const ROWS_PER_COPY: usize = 20;
/// Rows are copies if, with independent columns, a table this long would repeat them less often than this.
const CHANCE: f64 = 1e-3;

/// A number for each row's patient, and what the user should know. A row with none is a patient of its own.
pub(super) fn patients(table: &Table, index: usize) -> (Vec<u32>, Vec<Message>) {
    let (parsed, column) = (table.parse_column(index), &table.columns()[index]);
    let (mut first, mut respelt) = (HashMap::new(), None);
    let mut patient = |code: u32| {
        let own = *first.entry(patient_key(column.level(code))).or_insert(code);
        respelt = respelt.or((own != code).then_some([own, code]));
        own
    };
    let of_level: Vec<Option<u32>> = (0..)
        .zip(parsed)
        .map(|(code, parsed)| (parsed != Parsed::Missing).then(|| patient(code)))
        .collect();
    let mut unnamed = column.distinct() as u32..;
    let of_row =
        |row| of_level[column.code(row) as usize].or_else(|| unnamed.next()).unwrap_or(u32::MAX);
    let patients = (0..table.rows()).map(of_row).collect();
    let blank = unnamed.start as usize - column.distinct();
    let notes = [
        respelt.map(|codes| codes.map(|code| quote(column.level(code)))).map(|[one, other]| message!("has ids such as {} and {}, which are read as one patient", one, other)),
        (blank > 0).then(|| message!("is blank in {} of {} rows, and each of those counts as a patient of its own; fill it in, or one patient may be both trained and tested on", blank, table.rows())),
    ];
    (patients, notes.into_iter().flatten().collect())
}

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
