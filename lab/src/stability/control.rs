//! The shuffled-label control, and the test of each input against it.

use crate::base::Random;

const SHUFFLE_STREAMS: u64 = 9 << 56;

/// Each patient's rows, as positions, in order of first appearance.
pub(super) fn patients(rows: usize, groups: Option<&[u32]>) -> Vec<Vec<usize>> {
    let Some(groups) = groups else { return (0..rows).map(|row| vec![row]).collect() };
    let (mut places, mut patients) = (std::collections::HashMap::new(), Vec::new());
    for (row, group) in groups.iter().enumerate() {
        let place = *places.entry(group).or_insert(patients.len());
        patients.resize(patients.len().max(place + 1), Vec::new());
        patients[place].push(row);
    }
    patients
}

/// The row that each takes its label from. A patient gets those of a random other, repeated or cut short to fit.
/// Shuffling rows instead would count a patient's similar rows as separate evidence, and make chance look smaller.
pub(super) fn shuffled(patients: &[Vec<usize>], seed: u64, index: usize) -> Vec<u32> {
    let mut random = Random::new(seed, SHUFFLE_STREAMS + index as u64);
    let mut donors: Vec<&Vec<usize>> = patients.iter().collect();
    random.shuffle(&mut donors);
    let mut shuffled = vec![0; patients.iter().map(Vec::len).sum()];
    for (rows, donor) in patients.iter().zip(donors) {
        let gifts = donor.iter().cycle().skip(random.below(donor.len()));
        rows.iter().zip(gifts).for_each(|(&row, &gift)| shuffled[row] = gift as u32);
    }
    shuffled
}

/// The largest size that a statistic reached, on any column, under each shuffle. Comparing with
/// these allows for testing every column at once (Westfall and Young, 1993).
pub(super) struct Chance(Vec<f64>);

impl Chance {
    pub(super) fn new(shuffles: impl Iterator<Item = Vec<f64>>) -> Self {
        Self(shuffles.map(|values| values.iter().fold(0.0, |most, x| x.abs().max(most))).collect())
    }

    /// The share of labellings, the real one included, that reached a value of this size.
    pub(super) fn p_value(&self, value: f64) -> f64 {
        // Equal counts must tie, whatever order they were summed in.
        let reached = self.0.iter().filter(|&&most| most >= value.abs() * (1.0 - 1e-9)).count();
        (1 + reached) as f64 / (1 + self.0.len()) as f64
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_shuffle_keeps_the_classes_and_each_patients_agreement() {
        let labels: Vec<u32> = (0..60).map(|row| u32::from(row % 20 < 7)).collect();
        let shuffled = |patients: &[Vec<usize>]| {
            Vec::from_iter(shuffled(patients, 1, 0).iter().map(|&row| labels[row as usize]))
        };
        let mut alone = shuffled(&patients(60, None));
        assert_ne!(alone, labels);
        alone.retain(|&label| label == 1);
        assert_eq!(alone.len(), 21);
        let groups: Vec<u32> = (0..60).map(|row| row % 20).collect();
        let together = shuffled(&patients(60, Some(&groups)));
        assert!(together != labels && (0..40).all(|row| together[row] == together[row + 20]));
    }

    #[test]
    fn a_value_is_judged_against_each_shuffles_largest() {
        let chance = Chance::new([vec![0.1, -0.5], vec![0.2, 0.0], vec![0.0, 0.0]].into_iter());
        assert_eq!([0.6, -0.5, 0.15, 0.0].map(|x| chance.p_value(x)), [0.25, 0.5, 0.75, 1.0]);
    }
}
