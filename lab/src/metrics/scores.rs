//! Measures of the probabilities given to one class.

use super::influence::Link;
use super::{Units, Weights, check_lengths, log_loss_of, ratio};
use crate::base::{Result, input};

/// The rows that share one probability. Each counts as its weight.
#[derive(Clone, Copy, Debug)]
pub(super) struct Tie {
    pub(super) probability: f32,
    pub(super) positives: f64,
    pub(super) negatives: f64,
    /// Positive rows with this probability or a higher one.
    pub(super) true_positives: f64,
    /// Negative rows with this probability or a higher one.
    pub(super) false_positives: f64,
}

/// Probabilities of the positive class beside the true outcomes, checked and ranked once.
///
/// ```
/// let scores = nrbm::metrics::Scores::new(&[0.1, 0.4, 0.35, 0.8], &[false, false, true, true])?;
/// assert_eq!(scores.auc(), Some(0.75));
/// # Ok::<(), nrbm::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Scores<'a> {
    pub(super) probabilities: &'a [f32],
    pub(super) labels: &'a [bool],
    pub(super) weights: Weights<'a>,
    /// From the highest probability to the lowest.
    pub(super) ties: Vec<Tie>,
    pub(super) positives: f64,
    pub(super) negatives: f64,
}

impl<'a> Scores<'a> {
    /// Fails unless each label has one probability from 0 to 1.
    pub fn new(probabilities: &'a [f32], labels: &'a [bool]) -> Result<Self> {
        Self::weighted(probabilities, labels, Weights(None))
    }

    /// The same, with a weight above zero for each row.
    pub(crate) fn weighted(
        probabilities: &'a [f32],
        labels: &'a [bool],
        weights: Weights<'a>,
    ) -> Result<Self> {
        check_lengths("probabilities", probabilities.len(), labels.len())?;
        if let Some(bad) = probabilities.iter().find(|p| !(0.0..=1.0).contains(*p)) {
            return Err(input!("a probability is {}; each must be from 0 to 1", bad));
        }
        let row = |row: usize| (probabilities[row], labels[row], weights.at(row) as f32);
        let mut ranked = Vec::from_iter((0..labels.len()).map(row));
        ranked.sort_unstable_by(|a, b| b.0.total_cmp(&a.0));
        let (mut true_positives, mut false_positives) = (0.0, 0.0);
        let tie = |rows: &[(f32, bool, f32)]| {
            let sum = |class: bool| {
                rows.iter()
                    .filter(|row| row.1 == class)
                    .fold(0.0, |sum, row| sum + f64::from(row.2))
            };
            let (positives, negatives) = (sum(true), sum(false));
            true_positives += positives;
            false_positives += negatives;
            Tie { probability: rows[0].0, positives, negatives, true_positives, false_positives }
        };
        let ties = ranked.chunk_by(|a, b| a.0 == b.0).map(tie).collect();
        let (positives, negatives) = (true_positives, false_positives);
        Ok(Self { probabilities, labels, weights, ties, positives, negatives })
    }

    /// The area under the ROC curve: how often a positive row outranks a negative one, with a tie
    /// counting half.
    pub fn auc(&self) -> Option<f64> {
        let wins = |tie: &Tie| tie.negatives * (tie.true_positives - tie.positives / 2.0);
        ratio(self.ties.iter().map(wins).sum(), self.positives * self.negatives)
    }

    /// The AUC's 95% interval, from DeLong's variance on the scale of log-odds. It needs two rows of each class, and classes that overlap.
    pub fn auc_interval(&self) -> Option<[f64; 2]> {
        self.units().variance(self.auc_influence()?.into_iter()).interval(self.auc()?, Link::Logit)
    }

    /// Each row's influence on the AUC. The squares add up to DeLong's variance.
    pub(crate) fn auc_influence(&self) -> Option<Vec<f64>> {
        let rows = self.class_rows();
        if rows[0].min(rows[1]) < 2.0 {
            return None;
        }
        let auc = self.auc()?;
        let influence = |(row, (&probability, &positive)): (usize, (&f32, &bool))| {
            let tie = self.ties[self.ties.partition_point(|tie| tie.probability > probability)];
            let (wins, peers) = if positive {
                (1.0 - (tie.false_positives - tie.negatives / 2.0) / self.negatives, self.positives)
            } else {
                ((tie.true_positives - tie.positives / 2.0) / self.positives, self.negatives)
            };
            let rows = rows[usize::from(positive)];
            (wins - auc) * self.weights.at(row) / peers * (rows / (rows - 1.0)).sqrt()
        };
        Some(self.probabilities.iter().zip(self.labels).enumerate().map(influence).collect())
    }

    /// The precision at each positive row's probability, averaged, without interpolation.
    pub fn average_precision(&self) -> Option<f64> {
        let gain = |tie: &Tie| {
            tie.positives * tie.true_positives / (tie.true_positives + tie.false_positives)
        };
        ratio(self.ties.iter().map(gain).sum(), self.positives)
    }

    /// Each row's influence on the average precision: its derivative in that row's weight.
    pub(crate) fn average_precision_influence(&self) -> Option<Vec<f64>> {
        let average = self.average_precision()?;
        // A row counts in the precision at its own probability, and at every lower one.
        let (mut as_positive, mut as_either) = (0.0, 0.0);
        let influences = self.ties.iter().rev().map(|tie| {
            let called = tie.true_positives + tie.false_positives;
            let precision = tie.true_positives / called;
            as_positive += tie.positives / called;
            as_either -= tie.positives * precision / called;
            [as_either, as_either + as_positive + precision - average]
        });
        let rising: Vec<[f64; 2]> = influences.collect();
        let influence = |(row, (&probability, &positive)): (usize, (&f32, &bool))| {
            let above = self.ties.partition_point(|tie| tie.probability > probability);
            rising[rising.len() - 1 - above][usize::from(positive)] * self.weights.at(row)
                / self.positives
        };
        Some(self.probabilities.iter().zip(self.labels).enumerate().map(influence).collect())
    }

    /// Whether the mean average precision of so many `folds` of these rows can be given an interval.
    /// It is too high if a fold has few positive rows, or with weights, few negative rows among them.
    pub(crate) fn can_place_average_precision(&self, folds: usize) -> bool {
        let middle = self.ties.iter().find(|tie| 2.0 * tie.true_positives >= self.positives);
        let is_high =
            |probability| middle.is_some_and(|tie| probability >= f64::from(tie.probability));
        let rivals =
            self.rows().filter(|&(probability, positive)| !positive && is_high(probability));
        (folds == 1 || self.class_rows()[1] >= 15.0 * folds as f64)
            && (self.weights.0.is_none() || rivals.count() >= 30 * folds)
    }

    /// The mean squared difference between probability and outcome.
    pub fn brier(&self) -> Option<f64> {
        self.weights
            .mean(self.rows().map(|(p, positive)| p - f64::from(positive)).map(|miss| miss * miss))
    }

    /// The mean negative natural logarithm of the probability given to what happened.
    pub fn log_loss(&self) -> Option<f64> {
        self.weights
            .mean(self.rows().map(|(p, positive)| log_loss_of(if positive { p } else { 1.0 - p })))
    }

    /// The ROC curve as `[1 - specificity, sensitivity]`: the origin, then a point for each distinct
    /// probability.
    pub fn roc(&self) -> Option<Vec<[f64; 2]>> {
        let point =
            |tie: &Tie| [tie.false_positives / self.negatives, tie.true_positives / self.positives];
        self.has_both_classes()
            .then(|| std::iter::once([0.0, 0.0]).chain(self.ties.iter().map(point)).collect())
    }

    /// True positives less false positives weighted by the odds of `threshold`, for each row.
    /// Defined for thresholds from 0 up to, but not including, 1.
    pub fn net_benefit(&self, threshold: f64) -> Option<f64> {
        if !(0.0..1.0).contains(&threshold) {
            return None;
        }
        let treated = self.ties.partition_point(|tie| tie.probability >= threshold as f32);
        let benefit = self.ties[..treated].last().map_or(0.0, |tie| {
            tie.true_positives - tie.false_positives * threshold / (1.0 - threshold)
        });
        ratio(benefit, self.positives + self.negatives)
    }

    /// The weighted mean of the probabilities.
    pub(crate) fn mean_probability(&self) -> Option<f64> {
        self.weights.mean(self.rows().map(|row| row.0))
    }

    /// Its rows, each taken for a patient of its own.
    pub(crate) fn units(&self) -> Units {
        Units::independent(self.labels.len(), self.weights)
    }

    /// The number of negative and of positive rows, whatever their weights.
    pub(super) fn class_rows(&self) -> [f64; 2] {
        let positives = self.labels.iter().filter(|&&label| label).count();
        [(self.labels.len() - positives) as f64, positives as f64]
    }

    pub(super) fn has_both_classes(&self) -> bool {
        self.positives > 0.0 && self.negatives > 0.0
    }

    pub(super) fn rows(&self) -> impl Iterator<Item = (f64, bool)> {
        self.probabilities.iter().map(|&p| f64::from(p)).zip(self.labels.iter().copied())
    }
}
