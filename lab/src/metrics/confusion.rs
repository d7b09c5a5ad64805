//! The confusion matrix and the measures that follow from it.

use serde::Serialize;

use super::{check_lengths, ratio};
use crate::base::{Result, input, usage};

const MAX_CLASSES: usize = 4096;

/// Counts of rows by true class, then by predicted class. It serialises as a list of lists.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[serde(transparent)]
pub struct Confusion {
    counts: Vec<Vec<u64>>,
    #[serde(skip)]
    total: usize,
}

impl Confusion {
    /// Counts pairs of class indices, each below `classes`.
    pub fn new(labels: &[u32], predicted: &[u32], classes: usize) -> Result<Self> {
        check_lengths("predictions", predicted.len(), labels.len())?;
        if classes > MAX_CLASSES {
            return Err(input!(
                "there are {} classes and the limit is {}; check the label column",
                classes,
                MAX_CLASSES
            ));
        }
        let mut counts = vec![vec![0; classes]; classes];
        for (&label, &called) in labels.iter().zip(predicted) {
            let largest = label.max(called);
            if largest as usize >= classes {
                return Err(usage!(
                    "class index {} is out of range; give indices below {}",
                    largest,
                    classes
                ));
            }
            counts[label as usize][called as usize] += 1;
        }
        Ok(Self { counts, total: labels.len() })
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
        let others = self.total() - self.actual(class);
        ratio(others - (self.called(class) - self.hits(class)), others)
    }

    /// The share of the rows called `class` that belong to it.
    pub fn precision(&self, class: usize) -> Option<f64> {
        ratio(self.hits(class), self.called(class))
    }

    /// The share of the rows not called `class` that lie outside it.
    pub fn npv(&self, class: usize) -> Option<f64> {
        let cleared = self.total() - self.called(class);
        ratio(cleared - (self.actual(class) - self.hits(class)), cleared)
    }

    /// The harmonic mean of sensitivity and precision.
    pub fn f_measure(&self, class: usize) -> Option<f64> {
        ratio(2.0 * self.hits(class), self.actual(class) + self.called(class))
    }

    /// Each row's influence on Kappa, given the pairs that were counted. The squares add up to the
    /// large-sample variance of Fleiss, Cohen and Everitt.
    pub(crate) fn kappa_influence(&self, labels: &[u32], predicted: &[u32]) -> Option<Vec<f64>> {
        let (kappa, accuracy, chance) = (self.kappa()?, self.accuracy()?, self.chance()?);
        let total = self.total();
        let shares: Vec<(f64, f64)> = (0..self.counts.len())
            .map(|class| (self.actual(class) / total, self.called(class) / total))
            .collect();
        let influence = |(&label, &called): (&u32, &u32)| {
            let on_accuracy = f64::from(label == called) - accuracy;
            let on_chance = shares[label as usize].1 + shares[called as usize].0 - 2.0 * chance;
            (on_accuracy - on_chance * (1.0 - kappa)) / ((1.0 - chance) * total)
        };
        Some(labels.iter().zip(predicted).map(influence).collect())
    }

    fn chance(&self) -> Option<f64> {
        let agreeing = (0..self.counts.len()).map(|class| self.actual(class) * self.called(class));
        ratio(agreeing.sum(), self.total() * self.total())
    }

    fn total(&self) -> f64 {
        self.total as f64
    }

    fn hits(&self, class: usize) -> f64 {
        self.counts.get(class).map_or(0, |row| row[class]) as f64
    }

    fn actual(&self, class: usize) -> f64 {
        self.counts.get(class).into_iter().flatten().sum::<u64>() as f64
    }

    fn called(&self, class: usize) -> f64 {
        self.counts.iter().filter_map(|row| row.get(class)).sum::<u64>() as f64
    }
}
