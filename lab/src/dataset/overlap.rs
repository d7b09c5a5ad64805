//! Test rows that are also training rows.

use std::collections::HashMap;
use std::hash::{DefaultHasher, Hash, Hasher};

use nrbm_core::encode::spelling::value_key;

use super::{Dataset, Input};
use crate::base::{Message, message};
use crate::table::Parsed;

impl Dataset {
    /// A warning if more of the `tested` rows match one of `rows` in every feature than these match
    /// each other, as different patients can in a table of a few categories.
    pub(crate) fn warning_of_overlap(
        &self,
        rows: &[u32],
        test: &Self,
        tested: &[u32],
    ) -> Option<Message> {
        let (own, other) = self.shared_features(test)?;
        let mut counts: HashMap<u64, usize> = HashMap::new();
        self.fingerprints(&own, rows)
            .into_iter()
            .for_each(|row| *counts.entry(row).or_default() += 1);
        let found = test.fingerprints(&other, tested);
        let shared = found.iter().filter(|row| counts.contains_key(row)).count();
        let size = tested.len() as f64 / rows.len() as f64;
        let expected = size * counts.values().filter(|&&count| count > 1).sum::<usize>() as f64;
        // Both counts vary, and the training rows match in pairs.
        let variance = expected * (1.0 - expected / tested.len() as f64) * (1.0 + 2.0 * size);
        (shared as f64 > expected + 3.0 * variance.max(0.0).sqrt()).then(|| {
            message!(
                "{} of the {} test rows are also training rows, identical in every feature, so these figures may be too good; remove them from one file",
                shared,
                tested.len()
            )
        })
    }

    /// The positions of the features in this table and in the other. Matrices need none.
    fn shared_features(&self, test: &Self) -> Option<(Vec<usize>, Vec<usize>)> {
        let (Some(own), Some(other)) = (self.table(), test.table()) else {
            return self.matrix().and(test.matrix()).map(|_| Default::default());
        };
        let profiles = self.profile(&self.all_rows()).ok()?;
        let is_feature = |&at: &usize| {
            let is_plain = profiles[at].kind.is_feature() && !self.is_reserved(at);
            self.text_column.map_or(is_plain, |text| text == at)
        };
        let pair = |at: usize| match own.has_header() && other.has_header() {
            true => Some((at, other.find(own.columns()[at].name()).ok()?)),
            false => (own.columns().len() == other.columns().len()).then_some((at, at)),
        };
        let pairs: (Vec<_>, Vec<_>) =
            (0..profiles.len()).filter(is_feature).filter_map(pair).unzip();
        (!pairs.0.is_empty()).then_some(pairs)
    }

    /// A hash of each row's values, however they are spelt.
    fn fingerprints(&self, columns: &[usize], rows: &[u32]) -> Vec<u64> {
        let mut hashers = vec![DefaultHasher::new(); rows.len()];
        match self.input() {
            Input::Matrix(matrix) => {
                for (hasher, &row) in hashers.iter_mut().zip(rows) {
                    matrix.for_each_stored(row as usize, |column, value| {
                        if value != 0.0 {
                            hasher.write_u64((column as u64) << 32 | u64::from(value.to_bits()));
                        }
                    });
                }
            }
            Input::Table(table) => {
                for &at in columns {
                    let column = &table.columns()[at];
                    let key = |(parsed, cell): (Parsed, crate::table::Cell<'_>)| {
                        let mut hasher = DefaultHasher::new();
                        match parsed {
                            Parsed::Missing => {}
                            Parsed::Number(number) => (number + 0.0).to_bits().hash(&mut hasher),
                            _ => value_key(cell.text()).for_each(|letter| letter.hash(&mut hasher)),
                        }
                        hasher.finish()
                    };
                    let keys = Vec::from_iter(
                        table.parse_column(at).into_iter().zip(column.cells()).map(key),
                    );
                    for (hasher, &row) in hashers.iter_mut().zip(rows) {
                        hasher.write_u64(keys[column.code(row as usize) as usize]);
                    }
                }
            }
        }
        hashers.iter().map(Hasher::finish).collect()
    }
}
