//! Dealing whole patients into parts so that each part gets its share of each class.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use hashbrown::HashMap;

use crate::base::{Random, Result, input, usage};

/// Renumbers values from 0 in order of first appearance, and counts the distinct ones.
fn renumber(values: &[u32]) -> (Vec<usize>, usize) {
    let mut numbers = HashMap::new();
    let number = |&value: &u32| {
        let next = numbers.len();
        *numbers.entry(value).or_insert(next)
    };
    let renumbered = values.iter().map(number).collect();
    (renumbered, numbers.len())
}

/// Each row's patient, numbered from 0.
pub(super) struct Patients {
    pub(super) of_row: Vec<usize>,
    pub(super) count: usize,
}

impl Patients {
    pub(super) fn new(rows: usize, groups: Option<&[u32]>) -> Result<Self> {
        if rows == 0 || u32::try_from(rows).is_err() {
            return Err(input!("cannot split {} rows; give 1 to {}", rows, u32::MAX));
        }
        let (of_row, count) = match groups {
            None => ((0..rows).collect(), rows),
            Some(groups) if groups.len() == rows => renumber(groups),
            Some(groups) => {
                return Err(usage!(
                    "{} rows have {} patient numbers; give one for each row",
                    rows,
                    groups.len()
                ));
            }
        };
        Ok(Self { of_row, count })
    }
}

/// The rows that one patient has of one class.
struct Holding {
    patient: usize,
    class: usize,
    rows: usize,
}

/// Which classes each patient has.
pub(super) struct Strata {
    patients: Patients,
    /// Ordered by patient, and within a patient from the rarest class to the commonest.
    holdings: Vec<Holding>,
    class_rows: Vec<usize>,
    class_patients: Vec<usize>,
}

impl Strata {
    pub(super) fn new(labels: &[u32], groups: Option<&[u32]>) -> Result<Self> {
        let patients = Patients::new(labels.len(), groups)?;
        let (classes, class_count) = renumber(labels);
        // A patient and a class sort soonest as one number.
        let pair = |(&patient, class): (&usize, usize)| (patient as u64) << 32 | class as u64;
        let mut pairs = Vec::from_iter(patients.of_row.iter().zip(classes).map(pair));
        pairs.sort_unstable();
        let mut holdings: Vec<Holding> = pairs
            .chunk_by(|a, b| a == b)
            .map(|same| Holding {
                patient: (same[0] >> 32) as usize,
                class: same[0] as u32 as usize,
                rows: same.len(),
            })
            .collect();
        let (mut class_rows, mut class_patients) = (vec![0; class_count], vec![0; class_count]);
        for holding in &holdings {
            class_rows[holding.class] += holding.rows;
            class_patients[holding.class] += 1;
        }
        for record in holdings.chunk_by_mut(|a, b| a.patient == b.patient) {
            record.sort_by_key(|holding| class_patients[holding.class]);
        }
        Ok(Self { patients, holdings, class_rows, class_patients })
    }

    pub(super) fn fewest_patients(&self) -> usize {
        self.class_patients.iter().copied().min().unwrap_or(0)
    }

    /// Each row's part. Patients are placed one by one, rare classes and long records first, in
    /// the part where they least unbalance the classes.
    pub(super) fn deal(&self, parts: usize, random: &mut Random) -> Vec<usize> {
        let mut queue: Vec<&[Holding]> =
            self.holdings.chunk_by(|a, b| a.patient == b.patient).collect();
        random.shuffle(&mut queue);
        // Lengths are compared coarsely, or every repeat would place the long records alike.
        let length = |record: &[Holding]| record.iter().map(|held| held.rows).sum::<usize>();
        let mut turns = BTreeMap::<_, Vec<_>>::new();
        for record in queue {
            let class = record[0].class;
            let turn = (self.class_patients[class], class, Reverse(length(record).ilog2()));
            turns.entry(turn).or_default().push(record);
        }

        let mut filled = vec![vec![0; self.class_rows.len()]; parts];
        let mut sizes = vec![0; parts];
        let mut part_of_patient = vec![0; self.patients.count];
        for record in turns.into_values().flatten() {
            let cost = |part: usize| {
                let filled = &filled[part];
                let lacking = record.iter().position(|held| filled[held.class] == 0);
                let growth = |held: &Holding| {
                    let total = self.class_rows[held.class] as f64;
                    held.rows as f64 * (2 * filled[held.class] + held.rows) as f64 / (total * total)
                };
                let imbalance = record.iter().map(growth).sum::<f64>();
                // Positive floats order as their bits do.
                (lacking.unwrap_or(usize::MAX), imbalance.to_bits(), sizes[part])
            };
            let only_example = self.class_patients[record[0].class] == 1;
            let choices = if only_example { 1 } else { parts };
            let part = (0..choices).min_by_key(|&part| cost(part)).unwrap_or(0);
            for held in record {
                filled[part][held.class] += held.rows;
                sizes[part] += held.rows;
            }
            part_of_patient[record[0].patient] = part;
        }
        self.patients.of_row.iter().map(|&patient| part_of_patient[patient]).collect()
    }
}
