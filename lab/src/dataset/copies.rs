//! The rows that must stay on one side of a split: a patient's, and copies of one row.

use super::findings::Copies;
use std::hash::BuildHasher;
use std::sync::OnceLock;

use hashbrown::HashMap;
use nrbm_core::encode::spelling::value_key;

use super::patients::patients;
use super::{Dataset, Input, Matrix};
use crate::base::{Message, Result, input, note};
use crate::table::{Cell, Column, Parsed, Table};

/// Rows are copies if, with independent columns, a table this long would repeat them less often than this.
pub(super) const CHANCE: f32 = 1e-3;
/// Or less often than this, if such rows are repeated so many times as often as that would explain.
const SELDOM: f32 = 0.25;
const EXCESS: f32 = 3.0;
/// They must then all but always repeat the label too.
const REPEATS_PER_SLIP: usize = 20;
/// The rows from which shares are estimated.
const SAMPLED_ROWS: usize = 1000;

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
        Ok(Self {
            groups: Some(patients(&table, 0)),
            copies: OnceLock::new(),
            screening: OnceLock::new(),
            ..self
        })
    }

    /// A number that the rows of one patient share, and so do those that repeat far beyond chance.
    pub(crate) fn inseparable(&self) -> Option<&[u32]> {
        self.copies().map(|copies| &copies.groups[..]).or_else(|| self.groups())
    }

    /// What [`Dataset::inseparable`] gives each of these rows, or else the row itself.
    pub(crate) fn patients_of(&self, rows: &[u32]) -> Vec<u32> {
        self.inseparable().map_or_else(
            || rows.to_vec(),
            |all| rows.iter().map(|&row| all[row as usize]).collect(),
        )
    }

    pub(super) fn note_on_copies(&self) -> Option<Message> {
        Some(note!(
            "{} of {} rows are duplicates of another, far beyond chance, so each shares a fold with its copies",
            self.copies()?.count,
            self.rows()
        ))
    }

    fn copies(&self) -> Option<&Copies> {
        self.copies.get_or_init(|| self.find_copies()).as_ref()
    }

    fn find_copies(&self) -> Option<Copies> {
        let (rows, features) = (self.all_rows(), self.features().ok()?);
        let (hashes, mut first) = (
            self.fingerprints(&features, &rows, Compare::AsWritten),
            HashMap::with_capacity(self.rows()),
        );
        let patient = |row: u32| self.groups().map_or(row, |groups| groups[row as usize]);
        let pair = |(&row, hash): (&u32, u64)| (row, *first.entry(hash).or_insert(row));
        let (repeats, originals): (Vec<u32>, Vec<u32>) = rows
            .iter()
            .zip(hashes)
            .map(pair)
            .filter(|&(row, original)| patient(row) != patient(original))
            .unzip();

        let chances = self.chances(&features, &repeats);
        // Columns that go together make rows repeat too, but those rows can differ in their label.
        let class = |row: u32| self.labels().map(|labels| labels.values()[row as usize]);
        let differing = repeats
            .iter()
            .zip(&originals)
            .filter(|&(&row, &original)| class(row) != class(original))
            .count();
        let limit = if self.groups().is_none()
            && differing * REPEATS_PER_SLIP <= repeats.len()
            && self.repeats_too_often(&features, &chances)
        {
            SELDOM
        } else {
            CHANCE
        };

        // Patients who share a row become one. Each points to a lower number until the one that leads them.
        let (mut leaders, mut count) = (HashMap::new(), 0);
        let leader = |leaders: &HashMap<u32, u32>, own: u32| {
            std::iter::successors(Some(own), |own| leaders.get(own).copied()).last().unwrap_or(own)
        };
        for ((&row, original), _) in
            repeats.iter().zip(originals).zip(chances).filter(|own| own.1 < limit)
        {
            let [one, other] = [row, original].map(|row| leader(&leaders, patient(row)));
            if one != other {
                leaders.insert(one.max(other), one.min(other));
            }
            count += 1;
        }
        (count > 0).then(|| Copies {
            groups: rows.iter().map(|&row| leader(&leaders, patient(row))).collect(),
            count,
        })
    }

    /// The columns of a table that a model would read. A matrix lists none.
    pub(super) fn features(&self) -> Result<Vec<usize>> {
        let profiles = self.profile(&self.all_rows())?;
        let is_feature = |&at: &usize| {
            self.text_column
                .map_or(profiles[at].kind.is_feature() && !self.is_reserved(at), |text| text == at)
        };
        Ok((0..profiles.len()).filter(is_feature).collect())
    }

    /// Whether the repeated rows, which have these `chances`, are far more than chance gives.
    fn repeats_too_often(&self, features: &[usize], chances: &[f32]) -> bool {
        let found = chances.iter().filter(|&&chance| chance < SELDOM).count() as f32;
        let expected = || {
            let sample =
                Vec::from_iter((0..self.rows() as u32).step_by(self.rows().div_ceil(SAMPLED_ROWS)));
            let sum: f32 =
                self.chances(features, &sample).into_iter().filter(|&chance| chance < SELDOM).sum();
            // Of a pair of rows, only the second is a repeat.
            sum / 2.0 * self.rows() as f32 / sample.len() as f32
        };
        found > EXCESS && found > EXCESS * (expected() + 1.0)
    }

    /// For each of these rows, how many others would have its values by chance, if the columns were independent.
    pub(super) fn chances(&self, features: &[usize], rows: &[u32]) -> Vec<f32> {
        if rows.is_empty() {
            return Vec::new();
        }
        let (all, mut log_chances) = (self.rows(), vec![0.0_f32; rows.len()]);
        match self.input() {
            Input::Table(table) => {
                for column in features.iter().map(|&at| &table.columns()[at]) {
                    let mut counts = vec![0_u32; column.distinct()];
                    (0..all).for_each(|row| counts[column.code(row) as usize] += 1);
                    for (sum, &row) in log_chances.iter_mut().zip(rows) {
                        let count = counts[column.code(row as usize) as usize];
                        // A sentence that a form fills in recurs, however long it is, but seldom only a few times.
                        *sum += if self.text_column.is_some() && count < 5 {
                            f32::MIN
                        } else {
                            libm::logf(count as f32 / all as f32)
                        };
                    }
                }
            }
            Input::Matrix(matrix) => {
                let (sample, mut counts) =
                    ((0..all).step_by(all.div_ceil(SAMPLED_ROWS)), HashMap::new());
                let sampled = sample.len() as f32;
                sample.for_each(|row| {
                    for_each_nonzero(matrix, row, |cell| *counts.entry(cell).or_insert(0_u32) += 1)
                });
                for (sum, &row) in log_chances.iter_mut().zip(rows) {
                    for_each_nonzero(matrix, row as usize, |cell| {
                        *sum += libm::logf(*counts.get(&cell).unwrap_or(&1) as f32 / sampled)
                    });
                }
            }
        }
        log_chances.into_iter().map(|own| all as f32 * libm::expf(own)).collect()
    }

    /// A hash of each row's values in these `columns` of a table, or in all of a matrix's.
    pub(super) fn fingerprints(
        &self,
        columns: &[usize],
        rows: &[u32],
        compare: Compare,
    ) -> Vec<u64> {
        let hasher = foldhash::quality::FixedState::default();
        let table = match self.input() {
            Input::Table(table) => table,
            Input::Matrix(matrix) => {
                let of_row = |&row: &u32| {
                    let mut sum = 0_u64;
                    for_each_nonzero(matrix, row as usize, |cell| {
                        sum = sum.wrapping_add(hasher.hash_one(cell))
                    });
                    sum
                };
                return rows.iter().map(of_row).collect();
            }
        };
        let (mut hashes, mut codes) = (vec![0_u64; rows.len()], Vec::new());
        for (place, &at) in columns.iter().enumerate() {
            let column = &table.columns()[at];
            let by_value = |(parsed, cell): (Parsed, Cell<'_>)| match parsed {
                Parsed::Missing => 0,
                Parsed::Number(number) => hasher.hash_one((number + 0.0).to_bits()),
                _ => hasher.hash_one(String::from_iter(value_key(cell.text()))),
            };
            let mut keys: Vec<u64> = match compare {
                Compare::AsWritten => (0..column.distinct() as u64).collect(),
                Compare::ByValue => {
                    table.parse_column(at).into_iter().zip(column.cells()).map(by_value).collect()
                }
            };
            keys.iter_mut().for_each(|key| *key = hasher.hash_one((place, *key)));
            codes.clear();
            column.add_codes(rows, &mut codes);
            for (hash, &code) in hashes.iter_mut().zip(&codes) {
                *hash = hash.wrapping_add(keys[code as usize]);
            }
        }
        hashes
    }
}

/// How cells are compared. Within one file, it is quicker to take them as they are written.
#[derive(Clone, Copy)]
pub(super) enum Compare {
    AsWritten,
    ByValue,
}

/// Visits a row's values other than zero, each joined with its column.
fn for_each_nonzero(matrix: &Matrix, row: usize, mut visit: impl FnMut(u64)) {
    matrix.for_each_stored(row, |column, value| {
        if value != 0.0 {
            visit((column as u64) << 32 | u64::from(value.to_bits()));
        }
    });
}
