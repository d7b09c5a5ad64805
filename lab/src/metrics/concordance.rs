//! Harrell's concordance: of two rows, how often the one with the event first had the higher risk.

use super::follow_up::{End, Timeline};
use super::ratio;

/// Sums of weights by rank (Fenwick, 1994).
struct ByRank {
    sums: Vec<f64>,
    total: f64,
}

impl ByRank {
    fn new(ranks: usize) -> Self {
        Self { sums: vec![0.0; ranks + 1], total: 0.0 }
    }

    fn add(&mut self, rank: usize, weight: f64) {
        let mut at = rank + 1;
        while let Some(sum) = self.sums.get_mut(at) {
            (*sum, at) = (*sum + weight, at + (at & at.wrapping_neg()));
        }
        self.total += weight;
    }

    /// The weight below a rank, with half of that at it.
    fn below(&self, rank: usize) -> f64 {
        let path =
            |end: usize| std::iter::successors(Some(end), |&at| (at > 0).then(|| at & (at - 1)));
        path(rank).chain(path(rank + 1)).map(|at| self.sums[at]).sum::<f64>() / 2.0
    }
}

impl Timeline<'_> {
    /// The concordance of a risk for each row, and each row's influence on it. A row with a competing event will
    /// never have the event, so it is compared with every row that does (Wolbers and others, 2009).
    pub(crate) fn concordance(&self, risks: &[f32]) -> Option<(f64, Vec<f64>)> {
        let mut sorted = Vec::from_iter(self.order.iter().map(|&row| risks[row as usize]));
        sorted.sort_unstable_by(f32::total_cmp);
        let rank = |row: usize| sorted.partition_point(|&other| other < risks[row]);
        let with = |end: End, moment| {
            self.rows_at(moment).filter(move |own| own.1 == end).map(|own| own.0)
        };
        let weight = |row: usize| self.weights.at(row);
        // Each row's weight of pairs in the right order, and of all its pairs.
        let mut pairs = vec![[0.0; 2]; self.all.len()];

        let mut later = ByRank::new(sorted.len());
        let competing = || self.moments.iter().flat_map(|moment| with(End::Competing, moment));
        competing().for_each(|row| later.add(rank(row), weight(row)));
        for moment in self.moments.iter().rev() {
            with(End::Censored, moment).for_each(|row| later.add(rank(row), weight(row)));
            with(End::Event, moment)
                .for_each(|row| pairs[row] = [later.below(rank(row)), later.total]);
            with(End::Event, moment).for_each(|row| later.add(rank(row), weight(row)));
        }
        let sum = |at: usize| {
            self.order
                .iter()
                .map(|&row| weight(row as usize) * pairs[row as usize][at])
                .sum::<f64>()
        };
        let total = sum(1);
        let concordance = ratio(sum(0), total)?;

        let mut earlier = ByRank::new(sorted.len());
        let mut meet = |row: usize, earlier: &ByRank| {
            pairs[row] = [
                pairs[row][0] + earlier.total - earlier.below(rank(row)),
                pairs[row][1] + earlier.total,
            ];
        };
        for moment in &self.moments {
            with(End::Event, moment).for_each(|row| meet(row, &earlier));
            with(End::Event, moment).for_each(|row| earlier.add(rank(row), weight(row)));
            with(End::Censored, moment).for_each(|row| meet(row, &earlier));
        }
        competing().for_each(|row| meet(row, &earlier));
        let influence = |(row, [right, all]): (usize, [f64; 2])| {
            weight(row) * (right - concordance * all) / total
        };
        Some((concordance, pairs.into_iter().enumerate().map(influence).collect()))
    }
}

#[test]
fn the_concordance_and_its_error_are_those_of_rs_survival() {
    let (rows, scores) = super::follow_up::tests::example();
    let (found, influences) =
        Timeline::new(&rows, super::Weights(None), 0..40).concordance(&scores).unwrap();
    let error = influences.iter().map(|own| own * own).sum::<f64>().sqrt();
    // There, the rows with a competing event were censored after the last time.
    assert!(
        (found - 0.5328358).abs() < 1e-6 && (error - 0.0788931).abs() < 1e-6,
        "{found} {error}"
    );
}
