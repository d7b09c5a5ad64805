//! Keeping the patients and rows that a model was trained on out of its test.

use super::copies::CHANCE;
use std::collections::{HashMap, HashSet};

use super::Dataset;
use super::copies::Compare;
use crate::base::{Message, Result, caution, input, quote};
use crate::guess::Identity;
use crate::table::spellings::patient_key;
use crate::table::{Parsed, Table};

impl Dataset {
    /// Drops from the `tested` rows of another file those of patients who are in these training
    /// `rows`, and copies of these rows. It returns what the user should know.
    pub(crate) fn drop_from_test(
        &self,
        rows: &[u32],
        test: &Self,
        tested: &mut Vec<u32>,
    ) -> Result<Vec<Message>> {
        let (all, mut messages) = (tested.len(), Vec::new());
        if let Some((column, seen)) = self.shared_patients(rows, test, &mut messages)? {
            tested.retain(|&row| !seen[row as usize]);
            messages.extend((tested.len() < all).then(|| {
                caution!("{} of the {} test rows were dropped, because {} shows that their patients were seen in training", all - tested.len(), all, quote(column))
            }));
            if tested.is_empty() {
                let error = input!(
                    "every test row belongs to a patient who is in the training data, going by {}; test on other patients; if each file numbers its own, make the numbers differ",
                    quote(column)
                );
                return Err(error.in_file(test.name()));
            }
        }
        messages.extend(self.drop_copies(rows, test, tested)?);
        Ok(messages)
    }

    /// The name of the column of patients, and whether each test row's patient has a training row.
    fn shared_patients(
        &self,
        rows: &[u32],
        test: &Self,
        messages: &mut Vec<Message>,
    ) -> Result<Option<(&str, Vec<bool>)>> {
        let profiles = self.profile(&self.all_rows())?;
        let named = || profiles.iter().position(|own| own.identity == Identity::Patient);
        let (Some(own), Some(other), Some(at)) =
            (self.table(), test.table(), self.patient_column().or_else(named))
        else {
            return Ok(None);
        };
        let name = own.columns()[at].name();
        let Some(theirs) = counterpart(own, at, other) else {
            messages.push(
                caution!(
                    "it has no column {}, so its rows may be of patients who were seen in training",
                    quote(name)
                )
                .within(test.name()),
            );
            return Ok(None);
        };
        let [own, theirs] = [(own, at), (other, theirs)].map(|(table, at)| {
            let (column, parsed) = (&table.columns()[at], table.parse_column(at));
            let key = |code: u32| {
                (parsed[code as usize] != Parsed::Missing).then(|| patient_key(column.level(code)))
            };
            Vec::from_iter((0..table.rows()).map(|row| key(column.code(row))))
        });
        // Two exports that each number their rows from the same start say nothing of who is who.
        if self.patient_column().is_none()
            && own.iter().zip(&theirs).all(|(one, other)| one == other)
        {
            messages.push(caution!("{} numbers the rows of both files alike, so they were taken for different patients; if they are the same, pass it as [group]", quote(name)));
            return Ok(None);
        }
        let seen: HashSet<_> = rows.iter().filter_map(|&row| own[row as usize].as_ref()).collect();
        Ok(Some((
            name,
            theirs.iter().map(|key| key.as_ref().is_some_and(|key| seen.contains(key))).collect(),
        )))
    }

    /// Drops the `tested` rows that match one of `rows` in every feature. In a table of a few categories
    /// different patients match too, so a common row goes only if far more match than training rows do each other.
    fn drop_copies(
        &self,
        rows: &[u32],
        test: &Self,
        tested: &mut Vec<u32>,
    ) -> Result<Option<Message>> {
        let Some((own, other)) = self.shared_features(test)? else { return Ok(None) };
        let mut known: HashMap<u64, (u32, usize)> = HashMap::new();
        for (&row, hash) in rows.iter().zip(self.fingerprints(&own, rows, Compare::ByValue)) {
            known.entry(hash).or_insert((row, 0)).1 += 1;
        }
        let found = tested.iter().zip(test.fingerprints(&other, tested, Compare::ByValue));
        let (matching, originals): (Vec<u32>, Vec<u32>) =
            found.filter_map(|(&row, hash)| Some((row, known.get(&hash)?.0))).unzip();

        let (all, size) = (tested.len(), tested.len() as f64 / rows.len() as f64);
        let expected =
            size * known.values().map(|own| own.1).filter(|&count| count > 1).sum::<usize>() as f64;
        // Both counts vary, and the training rows match in pairs.
        let variance = expected * (1.0 - expected / all as f64) * (1.0 + 2.0 * size);
        // The 1 keeps a stray match or two from passing for an excess where none was expected.
        let is_excess = matching.len() as f64 > expected + 3.0 * (variance.max(0.0) + 1.0).sqrt();
        let pairs = matching.into_iter().zip(self.chances(&own, &originals));
        let copies: HashSet<u32> =
            pairs.filter(|own| own.1 < CHANCE || is_excess).map(|own| own.0).collect();
        tested.retain(|row| !copies.contains(row));
        if tested.is_empty() {
            return Err(input!("every test row is also a training row; test on other patients")
                .in_file(test.name()));
        }
        Ok((!copies.is_empty()).then(|| caution!("{} of the {} test rows were dropped, because they are also training rows, identical in every feature", copies.len(), all)))
    }

    /// The positions of the features in this table and in the other. Matrices need none.
    fn shared_features(&self, test: &Self) -> Result<Option<(Vec<usize>, Vec<usize>)>> {
        let (Some(own), Some(other)) = (self.table(), test.table()) else {
            return Ok(self.matrix().and(test.matrix()).map(|_| Default::default()));
        };
        let pair = |at: usize| Some((at, counterpart(own, at, other)?));
        let pairs: (Vec<_>, Vec<_>) = self.features()?.into_iter().filter_map(pair).unzip();
        Ok((!pairs.0.is_empty()).then_some(pairs))
    }
}

/// Where another table has one of this table's columns.
fn counterpart(own: &Table, at: usize, other: &Table) -> Option<usize> {
    match own.has_header() && other.has_header() {
        true => other.find(own.columns()[at].name()).ok(),
        false => (own.columns().len() == other.columns().len()).then_some(at),
    }
}
