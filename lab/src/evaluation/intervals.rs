//! The intervals of the measures other than Kappa and the AUC.

use serde::Serialize;

use super::fold::{FoldPredictions, Measures};
use crate::base::Result;
use crate::metrics::influence::Link;
use crate::metrics::{Scores, Units, log_loss_of};

/// The 95% interval of each measure of that name, with the precision of one pass over the cohort.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
pub struct Intervals {
    /// Of the sensitivity.
    pub sensitivity_interval: Option<[f64; 2]>,
    /// Of the specificity.
    pub specificity_interval: Option<[f64; 2]>,
    /// Of the precision, or positive predictive value.
    pub precision_interval: Option<[f64; 2]>,
    /// Of the negative predictive value.
    pub npv_interval: Option<[f64; 2]>,
    /// Of the F-measure.
    pub f_measure_interval: Option<[f64; 2]>,
    /// Of the accuracy.
    pub accuracy_interval: Option<[f64; 2]>,
    /// Of the average precision.
    pub average_precision_interval: Option<[f64; 2]>,
    /// Of the Brier score.
    pub brier_interval: Option<[f64; 2]>,
    /// Of the log loss.
    pub log_loss_interval: Option<[f64; 2]>,
}

impl Intervals {
    /// The variances come from the rows of `all` the folds together, and the intervals lie about the
    /// `means`. They are for the `positive` class, or else for every class in turn.
    pub(super) fn new(
        means: &Measures,
        all: &FoldPredictions,
        labels: &[u32],
        (classes, positive): (usize, Option<usize>),
        units: &Units,
    ) -> Result<Self> {
        let measured = positive.map_or(0..classes, |class| class..class + 1);
        let of_calls = |terms: fn(f64, f64) -> [f64; 2]| {
            units.mean_ratio(measured.len(), |at, row| {
                let is = |class: u32| f64::from(class as usize == measured.start + at);
                terms(is(all.predicted[row]), is(labels[row]))
            })
        };
        let share = |mean: Option<f64>, terms| of_calls(terms)?.wilson(mean?);
        let stated = |row: usize, class: usize| f64::from(all.probabilities[row * classes + class]);
        let right = units.ratio(|row| [f64::from(all.predicted[row] == labels[row]), 1.0]);
        let squares = units.mean_ratio(measured.len(), |at, row| {
            let class = measured.start + at;
            let miss = stated(row, class) - f64::from(labels[row] as usize == class);
            [miss * miss, 1.0]
        });
        let losses = units.ratio(|row| [log_loss_of(stated(row, labels[row] as usize)), 1.0]);

        let (mut influences, mut ranked) = (vec![0.0; labels.len()], 0.0);
        for class in measured.clone() {
            let (probabilities, outcomes) = all.against_rest(labels, classes, class);
            let scores = Scores::weighted(&probabilities, &outcomes, units.weights())?;
            let Some(own) = scores.average_precision_influence() else { continue };
            influences.iter_mut().zip(own).for_each(|(sum, own)| *sum += own);
            ranked += 1.0;
        }
        let variance = units.variance(influences.iter().map(|sum| sum / ranked));

        // The F-measure is 2J / (1 + J), where J is the share of hits among the rows that are called or positive.
        let overlap = means.f_measure.map(|mean| mean / (2.0 - mean));
        let overlap = share(overlap, |called, is| [called * is, called.max(is)]);
        Ok(Self {
            sensitivity_interval: share(means.sensitivity, |called, is| [called * is, is]),
            specificity_interval: share(means.specificity, |called, is| {
                [(1.0 - called) * (1.0 - is), 1.0 - is]
            }),
            precision_interval: share(means.precision, |called, is| [called * is, called]),
            npv_interval: share(means.npv, |called, is| {
                [(1.0 - called) * (1.0 - is), 1.0 - called]
            }),
            f_measure_interval: overlap.map(|ends| ends.map(|end| 2.0 * end / (1.0 + end))),
            accuracy_interval: means.accuracy.and_then(|mean| right?.wilson(mean)),
            average_precision_interval: (means.average_precision)
                .and_then(|mean| variance.interval(mean, Link::Logit)),
            brier_interval: means
                .brier
                .and_then(|mean| squares?.variance.interval(mean, Link::Logit)),
            log_loss_interval: means
                .log_loss
                .and_then(|mean| losses?.variance.interval(mean, Link::Log)),
        })
    }
}
