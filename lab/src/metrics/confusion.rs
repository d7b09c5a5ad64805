//! The confusion matrix and the measures that follow from it.

use serde::Serialize;

use super::{Weights, check_lengths, ratio};
use crate::base::{Result, input, usage};

const MAX_CLASSES: usize = 4096;

/// Counts of rows by true class, then by predicted class. It serialises as a list of lists.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(transparent)]
pub struct Confusion {
    counts: Vec<Vec<u64>>,
    /// The same cells with each row counted as its weight, from which the measures come.
    #[serde(skip)]
    masses: Vec<Vec<f64>>,
    #[serde(skip)]
    total: f64,
}

impl Confusion {
    /// Counts pairs of class indices, each below `classes`.
    pub fn new(labels: &[u32], predicted: &[u32], classes: usize) -> Result<Self> {
        Self::weighted(labels, predicted, classes, Weights(None))
    }

    /// The same, with a weight for each pair.
    pub(crate) fn weighted(
        labels: &[u32],
        predicted: &[u32],
        classes: usize,
        weights: Weights<'_>,
    ) -> Result<Self> {
        check_lengths("predictions", predicted.len(), labels.len())?;
        if classes > MAX_CLASSES {
            return Err(input!(
                "there are {} classes and the limit is {}; check the label column",
                classes,
                MAX_CLASSES
            ));
        }
        let mut counts = vec![vec![0; classes]; classes];
        let mut masses = vec![vec![0.0; classes]; classes];
        for (row, (&label, &called)) in labels.iter().zip(predicted).enumerate() {
            let largest = label.max(called);
            if largest as usize >= classes {
                return Err(usage!(
                    "class index {} is out of range; give indices below {}",
                    largest,
                    classes
                ));
            }
            counts[label as usize][called as usize] += 1;
            masses[label as usize][called as usize] += weights.at(row);
        }
        Ok(Self { counts, masses, total: weights.total(labels.len()) })
    }

    /// One list for each true class, of the rows given each predicted class.
    pub fn counts(&self) -> &[Vec<u64>] {
        &self.counts
    }

    /// The share of rows called correctly.
    pub fn accuracy(&self) -> Option<f64> {
        ratio((0..self.counts.len()).map(|class| self.hits(class)).sum(), self.total())
    }

    /// Cohen's Kappa: agreement beyond what chance would give.
    pub fn kappa(&self) -> Option<f64> {
        let chance = self.chance()?;
        ratio(self.accuracy()? - chance, 1.0 - chance)
    }

    /// The share of the rows of `class` that were called so.
    pub fn sensitivity(&self, class: usize) -> Option<f64> {
        ratio(self.hits(class), self.actual(class))
    }

    /// The share of the rows outside `class` that were not called `class`.
    pub fn specificity(&self, class: usize) -> Option<f64> {
        let cleared = self.cleared(class);
        ratio(cleared, cleared + (self.called(class) - self.hits(class)))
    }

    /// The share of the rows called `class` that belong to it.
    pub fn precision(&self, class: usize) -> Option<f64> {
        ratio(self.hits(class), self.called(class))
    }

    /// The share of the rows not called `class` that lie outside it.
    pub fn npv(&self, class: usize) -> Option<f64> {
        let cleared = self.cleared(class);
        ratio(cleared, cleared + (self.actual(class) - self.hits(class)))
    }

    /// The harmonic mean of sensitivity and precision.
    pub fn f_measure(&self, class: usize) -> Option<f64> {
        ratio(2.0 * self.hits(class), self.actual(class) + self.called(class))
    }

    /// Each row's influence on Kappa, given the pairs that were counted. The squares add up to the
    /// large-sample variance of Fleiss, Cohen and Everitt.
    pub(crate) fn kappa_influence(
        &self,
        labels: &[u32],
        predicted: &[u32],
        weights: Weights<'_>,
    ) -> Option<Vec<f64>> {
        let (kappa, accuracy, chance) = (self.kappa()?, self.accuracy()?, self.chance()?);
        let total = self.total();
        let shares: Vec<(f64, f64)> = (0..self.counts.len())
            .map(|class| (self.actual(class) / total, self.called(class) / total))
            .collect();
        let influence = |(row, (&label, &called)): (usize, (&u32, &u32))| {
            let on_accuracy = f64::from(label == called) - accuracy;
            let on_chance = shares[label as usize].1 + shares[called as usize].0 - 2.0 * chance;
            (on_accuracy - on_chance * (1.0 - kappa)) * weights.at(row) / ((1.0 - chance) * total)
        };
        Some(labels.iter().zip(predicted).enumerate().map(influence).collect())
    }

    fn chance(&self) -> Option<f64> {
        let agreeing = (0..self.counts.len()).map(|class| self.actual(class) * self.called(class));
        ratio(agreeing.sum(), self.total() * self.total())
    }

    fn total(&self) -> f64 {
        self.total
    }

    fn hits(&self, class: usize) -> f64 {
        self.masses.get(class).map_or(0.0, |row| row[class])
    }

    /// The rows outside `class` that were not called so. A difference of sums can leave rounding error.
    fn cleared(&self, class: usize) -> f64 {
        let left = self.total - self.actual(class) - (self.called(class) - self.hits(class));
        if left > 1e-12 * self.total { left } else { 0.0 }
    }

    fn actual(&self, class: usize) -> f64 {
        self.masses.get(class).into_iter().flatten().sum()
    }

    fn called(&self, class: usize) -> f64 {
        self.masses.iter().filter_map(|row| row.get(class)).sum()
    }
}
