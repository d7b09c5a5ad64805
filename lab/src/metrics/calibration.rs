//! Whether stated probabilities come true as often as they say.

use serde::Serialize;

use super::influence::{Link, Variance};
use super::logistic::{Example, fit_intercept, fit_line};
use super::regression::{Regression, Row};
use super::{CalibrationPoint, Scores, Units, Weights, log_odds, quantile, ratio};

/// Rows with similar probabilities.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct CalibrationBin {
    /// Their mean probability.
    pub predicted: f64,
    /// The share of them that were positive.
    pub observed: f64,
    /// The 95% interval of that.
    pub observed_interval: Option<[f64; 2]>,
    /// How many there are; a mean over the passes when folds are repeated.
    pub rows: f64,
}

/// How well probabilities match outcomes.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct Calibration {
    /// The slope of a logistic regression of the outcome on the log-odds: ideally 1, and below 1 if
    /// the probabilities are too extreme. Undefined unless the classes overlap.
    pub slope: Option<f64>,
    /// Its 95% interval.
    pub slope_interval: Option<[f64; 2]>,
    /// The intercept of that regression with the slope held at 1: ideally 0, and below 0 if the
    /// probabilities are too high overall.
    pub intercept: Option<f64>,
    /// Its 95% interval.
    pub intercept_interval: Option<[f64; 2]>,
    /// The mean probability.
    pub predicted: Option<f64>,
    /// The share of rows that were positive.
    pub observed: Option<f64>,
    /// The second of those over the first: ideally 1.
    pub observed_expected: Option<f64>,
    /// Its 95% interval.
    pub observed_expected_interval: Option<[f64; 2]>,
    /// The mean gap between predicted and observed over the bins, weighted by their rows.
    pub expected_error: Option<f64>,
    /// The bins that hold any rows, from the lowest probability to the highest.
    pub bins: Vec<CalibrationBin>,
    /// A smooth curve in place of the bins, if each class has fifteen rows.
    pub curve: Vec<CalibrationPoint>,
    /// The variances of the slope, the intercept and observed over expected.
    #[serde(skip)]
    pub(crate) variances: [Option<Variance>; 3],
}

impl Scores<'_> {
    /// Calibration over at most `bins` bins cut at quantiles. Equal probabilities share a bin.
    pub fn calibration(&self, bins: usize) -> Calibration {
        self.calibration_among(bins, &self.units())
    }

    /// As [`Scores::calibration`], for rows that are not all independent.
    pub(crate) fn calibration_among(&self, bins: usize, units: &Units) -> Calibration {
        let mut sorted: Vec<f64> = self.rows().map(|row| row.0).collect();
        sorted.sort_unstable_by(f64::total_cmp);
        let (bins, masses): (Vec<_>, Vec<f32>) =
            self.quantile_bins(&sorted, bins.min(sorted.len()), units).into_iter().unzip();
        let gaps = bins.iter().map(|bin| (bin.observed - bin.predicted).abs());
        let (line, offset) = (self.calibration_line(), self.offset_fit());
        let around = |(value, variance): (f64, Variance)| variance.interval(value, Link::Identity);
        let slope = line.and_then(|(slope, intercept)| {
            let row = |own: &Example| Row::new([1.0, own.score], own.target, own.weight);
            let fit = Regression::fit(self.examples().iter().map(row), [intercept, slope]);
            Some(fit.estimator(units)?([0.0, 1.0]))
        });
        let intercept = offset.as_ref().and_then(|fit| Some(fit.estimator(units)?([1.0])));
        let against = units.ratio(|row| [self.labels[row].into(), self.probabilities[row].into()]);
        Calibration {
            slope: line.map(|line| line.0),
            slope_interval: slope.and_then(around),
            intercept: offset.map(|fit| fit.coefficients[0]),
            intercept_interval: intercept.and_then(around),
            predicted: self.mean_probability(),
            observed: ratio(self.positives, self.positives + self.negatives),
            observed_expected: against.map(|estimate| estimate.value),
            observed_expected_interval: against.and_then(|estimate| estimate.interval(Link::Log)),
            expected_error: Weights(Some(&masses)).mean(gaps),
            variances: [
                slope.map(|own| own.1),
                intercept.map(|own| own.1),
                against.map(|own| own.variance),
            ],
            curve: line
                .and_then(|line| self.smooth_curve(&sorted, line, units))
                .unwrap_or_default(),
            bins,
        }
    }

    /// The slope and intercept of a logistic regression of the outcome on the log-odds.
    pub(crate) fn calibration_line(&self) -> Option<(f64, f64)> {
        let examples = self.examples();
        classes_overlap(&examples).then(|| fit_line(&examples))
    }

    /// Its intercept with the slope held at 1.
    pub(crate) fn calibration_offset(&self) -> Option<f64> {
        self.offset_fit().map(|fit| fit.coefficients[0])
    }

    fn offset_fit(&self) -> Option<Regression<1>> {
        self.has_both_classes().then(|| fit_intercept(&self.examples()))
    }

    fn examples(&self) -> Vec<Example> {
        let example = |(row, (probability, positive))| Example {
            score: log_odds(probability),
            target: f64::from(positive),
            weight: self.weights.at(row),
        };
        self.rows().enumerate().map(example).collect()
    }

    /// Each bin, and the weight of its rows.
    fn quantile_bins(
        &self,
        sorted: &[f64],
        count: usize,
        units: &Units,
    ) -> Vec<(CalibrationBin, f32)> {
        if count == 0 {
            return Vec::new();
        }
        let edges: Vec<f64> =
            (1..count).map(|i| quantile(sorted, i as f64 / count as f64)).collect();
        let bins: Vec<usize> =
            self.rows().map(|(p, _)| edges.partition_point(|&edge| edge < p)).collect();
        let mut sums = vec![[0.0; 3]; count];
        for (row, ((p, _), &bin)) in self.rows().zip(&bins).enumerate() {
            let (weight, [predicted, mass, rows]) = (self.weights.at(row), sums[bin]);
            sums[bin] = [predicted + weight * p, mass + weight, rows + 1.0];
        }
        let bin = |(at, [predicted, mass, rows]): (usize, [f64; 3])| {
            let predicted = ratio(predicted, mass)?;
            let terms = |row: usize| [bins[row] == at && self.labels[row], bins[row] == at];
            let observed = units.ratio(|row| terms(row).map(f64::from))?;
            Some((
                CalibrationBin {
                    predicted,
                    observed: observed.value,
                    observed_interval: observed.wilson(observed.value),
                    rows: rows / units.passes(),
                },
                mass as f32,
            ))
        };
        sums.into_iter().enumerate().filter_map(bin).collect()
    }
}

/// Without overlap the best slope is infinite.
fn classes_overlap(examples: &[Example]) -> bool {
    let span = |target: f64| {
        let scores = examples.iter().filter(|e| e.target == target).map(|e| e.score);
        scores.fold((f64::INFINITY, f64::NEG_INFINITY), |(low, high), x| (low.min(x), high.max(x)))
    };
    let (negative, positive) = (span(0.0), span(1.0));
    positive.0 < negative.1 && negative.0 < positive.1
}
