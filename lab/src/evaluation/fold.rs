//! The measures of one fold.

use serde::Serialize;

use super::curves;
use crate::base::{Error, Result, input, usage};
use crate::metrics::{Confusion, Scores, Weights, log_loss_of, mean};

/// What a model said about the test rows of one fold.
#[derive(Clone, Debug, Default, Serialize, serde::Deserialize)]
pub struct FoldPredictions {
    /// The pass over the cohort that the fold belongs to, from 0.
    pub repeat: usize,
    /// The test rows, as indices into the labels.
    pub rows: Vec<u32>,
    /// The probability of every class, row after row.
    pub probabilities: Vec<f32>,
    /// The class that each row was called.
    pub predicted: Vec<u32>,
    /// The threshold that was applied, if there are two classes.
    pub threshold: Option<f32>,
    /// The settings chosen from the fold's training rows.
    pub settings: serde_json::Value,
    /// For the time to an event, each row's risk by each horizon and then by some other times, row after row.
    pub(crate) risks: Vec<f32>,
    /// What ranks the rows of two classes, where different models gave the probabilities.
    #[serde(skip)]
    pub(crate) ranks: Option<Vec<f32>>,
}

/// The measures of a classifier. With more than two classes, all but Kappa, accuracy and log loss
/// are plain means over the classes, each taken against the rest, where they are defined.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
pub struct Measures {
    /// Cohen's Kappa.
    pub kappa: Option<f64>,
    /// The area under the ROC curve.
    pub auc: Option<f64>,
    /// The share of positive rows called positive.
    pub sensitivity: Option<f64>,
    /// The share of negative rows called negative.
    pub specificity: Option<f64>,
    /// The share of positive calls that were right.
    pub precision: Option<f64>,
    /// The share of negative calls that were right.
    pub npv: Option<f64>,
    /// The harmonic mean of sensitivity and precision.
    pub f_measure: Option<f64>,
    /// The share of calls that were right.
    pub accuracy: Option<f64>,
    /// The area under the precision-recall steps.
    pub average_precision: Option<f64>,
    /// The mean squared error of the probabilities.
    pub brier: Option<f64>,
    /// The mean negative logarithm of the probability of the true class.
    pub log_loss: Option<f64>,
}

impl Measures {
    /// Applies `summary` to each measure's defined values.
    pub(super) fn across(folds: &[FoldResult], summary: fn(&[f64]) -> Option<f64>) -> Self {
        let of = |measure: fn(&Self) -> Option<f64>| {
            summary(&folds.iter().filter_map(|fold| measure(&fold.measures)).collect::<Vec<_>>())
        };
        Self {
            kappa: of(|m| m.kappa),
            auc: of(|m| m.auc),
            sensitivity: of(|m| m.sensitivity),
            specificity: of(|m| m.specificity),
            precision: of(|m| m.precision),
            npv: of(|m| m.npv),
            f_measure: of(|m| m.f_measure),
            accuracy: of(|m| m.accuracy),
            average_precision: of(|m| m.average_precision),
            brier: of(|m| m.brier),
            log_loss: of(|m| m.log_loss),
        }
    }
}

/// How a model did on one fold.
#[derive(Clone, Debug, Serialize)]
pub struct FoldResult {
    /// The pass over the cohort that the fold belongs to, from 0.
    pub repeat: usize,
    /// Rows tested.
    pub rows: usize,
    /// The measures on those rows.
    #[serde(flatten)]
    pub measures: Measures,
    /// The threshold that was applied, if there are two classes.
    pub threshold: Option<f32>,
    /// The settings chosen from the fold's training rows.
    pub settings: serde_json::Value,
}

/// A fold's result, with what its model's summary needs of it.
pub(super) struct ScoredFold {
    pub(super) result: FoldResult,
    pub(super) labels: Vec<u32>,
    pub(super) weights: Option<Vec<f32>>,
    pub(super) roc: Option<Vec<f64>>,
    pub(super) auc_influence: Option<Vec<f64>>,
    pub(super) kappa_influence: Option<Vec<f64>>,
}

impl FoldPredictions {
    /// Measures the fold, for the `positive` class or else for every class in turn.
    pub(super) fn score(
        &self,
        (labels, weights): (&[u32], Weights<'_>),
        classes: usize,
        positive: Option<usize>,
    ) -> Result<ScoredFold> {
        let labels = self.checked_labels(labels, classes)?;
        let own_weights = weights.of(&self.rows);
        let weights = Weights(own_weights.as_deref());
        let confusion = Confusion::weighted(&labels, &self.predicted, classes, weights)?;
        let measured = positive.map_or(0..classes, |class| class..class + 1);
        let columns: Vec<_> =
            measured.clone().map(|c| self.against_rest(&labels, classes, c)).collect();
        let scores = columns
            .iter()
            .map(|(p, y)| Scores::weighted(p, y, weights))
            .collect::<Result<Vec<_>>>()?;
        let brier = mean(scores.iter().filter_map(Scores::brier));
        let scores = match &self.ranks {
            Some(ranks) => vec![Scores::weighted(ranks, &columns[0].1, weights)?],
            None => scores,
        };

        let of_calls = |measure: fn(&Confusion, usize) -> Option<f64>| {
            mean(measured.clone().filter_map(|class| measure(&confusion, class)))
        };
        let truths = self.probabilities.chunks(classes).zip(&labels);
        let measures = Measures {
            kappa: confusion.kappa(),
            auc: mean(scores.iter().filter_map(Scores::auc)),
            sensitivity: of_calls(Confusion::sensitivity),
            specificity: of_calls(Confusion::specificity),
            precision: of_calls(Confusion::precision),
            npv: of_calls(Confusion::npv),
            f_measure: of_calls(Confusion::f_measure),
            accuracy: confusion.accuracy(),
            average_precision: mean(scores.iter().filter_map(Scores::average_precision)),
            brier,
            log_loss: weights
                .mean(truths.map(|(row, &label)| log_loss_of(f64::from(row[label as usize])))),
        };
        let ranked = scores.iter().filter(|scores| scores.auc().is_some());
        let influences: Option<Vec<_>> = ranked.map(Scores::auc_influence).collect();
        let rocs: Vec<_> =
            scores.iter().filter_map(Scores::roc).map(|x| curves::on_grid(&x)).collect();
        Ok(ScoredFold {
            result: FoldResult {
                repeat: self.repeat,
                rows: labels.len(),
                measures,
                threshold: self.threshold,
                settings: self.settings.clone(),
            },
            roc: curves::pointwise_mean(&rocs),
            auc_influence: influences.and_then(|each| curves::pointwise_mean(&each)),
            kappa_influence: confusion.kappa_influence(&labels, &self.predicted, weights),
            labels,
            weights: own_weights,
        })
    }

    /// Each row's probability of `class`, and whether it belongs to it.
    pub(super) fn against_rest(
        &self,
        labels: &[u32],
        classes: usize,
        class: usize,
    ) -> (Vec<f32>, Vec<bool>) {
        let rows = self.probabilities.chunks(classes).zip(labels);
        rows.map(|(row, &label)| (row[class], label as usize == class)).unzip()
    }

    /// Each row's probability of the class it was called, and whether the call was right.
    pub(super) fn confidence(&self, labels: &[u32], classes: usize) -> (Vec<f32>, Vec<bool>) {
        let rows = self.probabilities.chunks(classes).zip(&self.predicted).zip(labels);
        rows.map(|((row, called), label)| (row[*called as usize], called == label)).unzip()
    }

    fn checked_labels(&self, labels: &[u32], classes: usize) -> Result<Vec<u32>> {
        if self.rows.is_empty() {
            return Err(Error::input("there are no labelled rows to test on"));
        }
        if Some(self.probabilities.len()) != self.rows.len().checked_mul(classes) {
            return Err(usage!(
                "{} rows of {} classes have {} probabilities; give one for each row and class",
                self.rows.len(),
                classes,
                self.probabilities.len()
            ));
        }
        if let Some(bad) = self.probabilities.iter().find(|p| !(0.0..=1.0).contains(*p)) {
            return Err(input!("a probability is {}; each must be from 0 to 1", bad));
        }
        let label = |&row: &u32| {
            let missing = || Error::usage(format!("test row {row} is past the last label"));
            labels.get(row as usize).copied().ok_or_else(missing)
        };
        self.rows.iter().map(label).collect()
    }
}
