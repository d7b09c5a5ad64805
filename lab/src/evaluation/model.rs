//! One model's results over all its folds.

use std::collections::{BTreeSet, HashSet};

use serde::Serialize;

use super::curves;
use super::fold::{FoldPredictions, FoldResult, Measures};
use super::intervals::Intervals;
use super::uncertainty::Uncertainty;
use crate::base::{Result, usage};
use crate::metrics::influence::Link;
use crate::metrics::{
    Calibration, Confusion, OperatingPoint, Scores, Units, Weights, deviation, mean,
};
use crate::model::short;

const ROWS_IN_A_BIN: usize = 20;
const FEW_HITS: u64 = 5;

/// How the rows of a cohort were sampled.
#[derive(Clone, Copy, Default)]
pub(crate) struct Sampling<'a> {
    /// Each row's patient, so that intervals count patients rather than rows.
    pub(crate) groups: Option<&'a [u32]>,
    pub(crate) weights: Weights<'a>,
    /// If the tested rows were also trained on, in other folds, the rows of the rarest class.
    pub(crate) training_events: Option<usize>,
}

/// How one model did.
#[derive(Clone, Debug, Serialize)]
pub struct ModelResult {
    /// The model's name.
    pub name: String,
    /// The rows tested in one pass over the cohort.
    pub rows: usize,
    /// The positive ones among them, if there are two classes.
    pub events: Option<usize>,
    /// Each measure's mean over the folds in which it is defined.
    #[serde(flatten)]
    pub mean: Measures,
    /// Each measure's standard deviation between folds.
    pub sd: Measures,
    /// The 95% interval of the mean AUC, with the precision of one pass over the cohort.
    pub auc_interval: Option<[f64; 2]>,
    /// The 95% interval of the mean Kappa, with the precision of one pass over the cohort.
    pub kappa_interval: Option<[f64; 2]>,
    /// The intervals of the other measures.
    #[serde(flatten)]
    pub intervals: Intervals,
    /// For the time to an event. The other measures are then those at the first horizon.
    #[serde(flatten)]
    pub over_time: Option<OverTime>,
    /// This model less the first one.
    pub difference: Option<Difference>,
    /// The mean threshold over folds, if there are two classes.
    pub threshold: Option<f64>,
    /// Calibration of the positive class's probability or, with more than two classes, of the
    /// predicted class's.
    pub calibration: Calibration,
    /// The calls of the first pass over the cohort.
    pub confusion: Confusion,
    /// The mean ROC curve over folds, as `[1 - specificity, sensitivity]`.
    pub roc: Vec<[f64; 2]>,
    /// The decision curve, as `[threshold, net benefit]`. Empty with more than two classes.
    pub net_benefit: Vec<[f64; 2]>,
    /// What acting at each of several thresholds would do. Empty with more than two classes.
    pub thresholds: Vec<OperatingPoint>,
    /// `[probability, negative rows, positive rows]` in equal bins. Empty with more than two classes.
    pub histogram: Vec<[f64; 3]>,
    /// Each fold, in the order given.
    pub folds: Vec<FoldResult>,
    #[serde(skip)]
    pairing: Pairing,
}

/// What is measured of a model of the time to an event, besides its measures at the first horizon.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct OverTime {
    /// Harrell's C of the risk by the first horizon, as a mean over folds.
    pub concordance: Option<f64>,
    /// Its 95% interval.
    pub concordance_interval: Option<[f64; 2]>,
    /// The measures at each horizon. Its calls are those of the model's threshold, whatever the horizon.
    pub horizons: Vec<AtHorizon>,
    /// The rows of the first pass in groups, from the lowest risk to the highest.
    pub risk_groups: Vec<RiskGroup>,
}

/// How well the risks by one time foretold who had the event by then.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct AtHorizon {
    /// The horizon.
    pub time: f64,
    /// The measures, weighted for censoring.
    #[serde(flatten)]
    pub result: ModelResult,
}

/// Rows with similar risks, over time.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct RiskGroup {
    /// The times.
    pub times: Vec<f64>,
    /// Their mean risk by each.
    pub predicted: Vec<f64>,
    /// The share that had the event by each, by Aalen and Johansen's method. There is none once few patients are left.
    pub observed: Vec<Option<f64>>,
    /// The rows still followed at each.
    pub at_risk: Vec<usize>,
}

/// One model's measures less another's, on the same folds.
#[derive(Clone, Debug, Serialize)]
pub struct Difference {
    /// The model subtracted.
    pub against: String,
    /// The difference in mean Kappa.
    pub kappa: Option<f64>,
    /// Its paired 95% interval.
    pub kappa_interval: Option<[f64; 2]>,
    /// The difference in mean AUC.
    pub auc: Option<f64>,
    /// Its paired 95% interval.
    pub auc_interval: Option<[f64; 2]>,
}

/// What a paired comparison needs. It is about single patients, so it is never written out.
#[derive(Clone, Debug)]
struct Pairing {
    tested: Vec<(usize, Vec<u32>)>,
    units: Units,
    kappa: Option<Uncertainty>,
    auc: Option<Uncertainty>,
}

impl ModelResult {
    /// Summarises a model's predictions. A test file is one fold.
    ///
    /// `labels` holds class indices below `classes`, and the folds' rows index into it. With two
    /// classes, `positive` names one (class 1 if `None`); with more it is ignored.
    pub(crate) fn from_folds(
        name: impl Into<String>,
        labels: &[u32],
        Sampling { groups, weights, training_events }: Sampling<'_>,
        classes: usize,
        positive: Option<u32>,
        folds: Vec<FoldPredictions>,
    ) -> Result<Self> {
        let positive = (classes == 2).then_some(positive.unwrap_or(1) as usize);
        let repeats = checked_repeats(&folds)?;
        let score = |fold: &FoldPredictions| fold.score((labels, weights), classes, positive);
        let scored = folds.iter().map(score).collect::<Result<Vec<_>>>()?;
        let both = || folds.iter().zip(&scored);

        let (mut truths, mut calls) = (Vec::new(), Vec::new());
        let (mut probabilities, mut outcomes) = (Vec::new(), Vec::new());
        for (fold, scored) in both() {
            if Some(&fold.repeat) == repeats.first() {
                truths.extend(&scored.labels);
                calls.extend(&fold.predicted);
            }
            let (stated, happened) = match positive {
                Some(class) => fold.against_rest(&scored.labels, classes, class),
                None => fold.confidence(&scored.labels, classes),
            };
            probabilities.extend(stated);
            outcomes.extend(happened);
        }
        let all = FoldPredictions::joined(&folds, |_| true);
        let weights = weights.of(&all.rows);
        let weights = Weights(weights.as_deref());
        let pooled = Scores::weighted(&probabilities, &outcomes, weights)?;
        let patient = |row: u32| groups.map_or(row, |groups| groups[row as usize]);
        let patients =
            folds.iter().flat_map(|fold| fold.rows.iter().map(|&row| (fold.repeat, patient(row))));
        let mut units = Units::new(patients, weights, repeats.len());
        if let Some(events) = training_events {
            units =
                units.cross_validated(folds.iter().map(|fold| fold.rows.len()).collect(), events);
        }
        let calibration =
            pooled.calibration_among((truths.len() / ROWS_IN_A_BIN).clamp(3, 10), &units);
        let all_labels: Vec<u32> = scored.iter().flat_map(|fold| &fold.labels).copied().collect();

        let kappa = Uncertainty::new(&scored, |fold| {
            (fold.result.measures.kappa, fold.kappa_influence.as_deref())
        });
        let auc = Uncertainty::new(&scored, |fold| {
            (fold.result.measures.auc, fold.auc_influence.as_deref())
        });

        let (results, rocs): (Vec<_>, Vec<_>) =
            scored.into_iter().map(|x| (x.result, x.roc)).unzip();
        let means = Measures::across(&results, |values| mean(values.iter().copied()));
        let mut intervals = Intervals::new(&means, &all, &all_labels, (classes, positive), &units)?;
        if positive.is_some() && !pooled.can_place_average_precision(folds.len()) {
            intervals.average_precision_interval = None;
        }
        let mut kappa_interval = (means.kappa.zip(kappa.as_ref()))
            .and_then(|(mean, own)| own.interval(mean, &units, 1.0));
        let confusion = Confusion::new(&truths, &calls, classes)?;
        // A sample with few right calls of a class shows too little variance. Kappa then moves as the
        // F-measure does, whose interval does not rest on that.
        let kappa = kappa.filter(|_| {
            classes > 2 || (0..classes).all(|at| confusion.counts()[at][at] >= FEW_HITS)
        });
        if kappa.is_none() {
            let widen = |[low, high]: [f64; 2]| {
                let reach = intervals
                    .f_measure_interval?
                    .map(|end| Some(end + means.kappa? - means.f_measure?));
                Some([low.min(reach[0]?).max(-1.0), high.max(reach[1]?).min(1.0)])
            };
            kappa_interval = kappa_interval.and_then(widen);
        }
        Ok(Self {
            name: name.into(),
            rows: truths.len(),
            events: positive
                .map(|class| truths.iter().filter(|&&own| own as usize == class).count()),
            mean: means,
            sd: Measures::across(&results, deviation),
            auc_interval: (means.auc.zip(auc.as_ref()))
                .and_then(|(mean, own)| own.variance(&units).interval(mean, Link::Logit)),
            kappa_interval,
            intervals,
            over_time: None,
            difference: None,
            threshold: mean(results.iter().filter_map(|fold| fold.threshold.map(f64::from))),
            calibration,
            confusion,
            roc: curves::mean_roc(&rocs.into_iter().flatten().collect::<Vec<_>>()),
            net_benefit: positive.map_or_else(Vec::new, |_| curves::decision_curve(&pooled)),
            thresholds: positive.map_or_else(Vec::new, |_| {
                pooled.operating_points(all.threshold.map(short), &units)
            }),
            histogram: positive.map_or_else(Vec::new, |_| {
                curves::histogram(&probabilities, &outcomes, weights, repeats.len())
            }),
            folds: results,
            pairing: Pairing {
                tested: folds.into_iter().map(|fold| (fold.repeat, fold.rows)).collect(),
                units,
                kappa,
                auc,
            },
        })
    }

    /// Drops what a column of scores cannot show: points only rank rows, and calls state no probability.
    pub(super) fn on_scale(mut self, scale: Scale) -> Result<Self> {
        if scale == Scale::Probability {
            return Ok(self);
        }
        self.over_time.iter_mut().for_each(|own| own.horizons.clear());
        let of_folds = self.folds.iter_mut().map(|fold| &mut fold.measures);
        for own in [&mut self.mean, &mut self.sd].into_iter().chain(of_folds) {
            *own = match scale {
                Scale::Call => Measures { brier: None, log_loss: None, ..*own },
                _ => Measures {
                    auc: own.auc,
                    average_precision: own.average_precision,
                    ..Measures::default()
                },
            };
        }
        let Intervals { average_precision_interval, .. } = self.intervals;
        self.intervals =
            Intervals { brier_interval: None, log_loss_interval: None, ..self.intervals };
        (self.calibration, self.thresholds, self.histogram) = Default::default();
        if scale == Scale::Points {
            self.intervals = Intervals { average_precision_interval, ..Intervals::default() };
            (self.kappa_interval, self.pairing.kappa, self.net_benefit) = Default::default();
            self.confusion = Confusion::new(&[], &[], 0)?;
        }
        Ok(self)
    }

    /// The variance of its mean AUC.
    pub(super) fn auc_variance(&self) -> Option<f64> {
        Some(self.pairing.auc.as_ref()?.variance(&self.pairing.units).value)
    }

    /// Whether it ranks one set of test rows clearly backwards. Over folds, a model of noise can do that too.
    pub(super) fn looks_reversed(&self) -> bool {
        let highest = self.auc_interval.map(|[_, high]| high).or(self.mean.auc);
        self.folds.len() == 1 && self.events.is_some() && highest.is_some_and(|high| high < 0.5)
    }

    pub(super) fn compare_with(&self, first: &Self) -> Result<Difference> {
        if self.pairing.tested != first.pairing.tested {
            return Err(usage!(
                "{} and {} were tested on different folds; give both the same folds in one order",
                first.name,
                self.name
            ));
        }
        let paired = |gap: Option<f64>, [own, other]: [&Option<Uncertainty>; 2], limit| {
            own.as_ref()?.minus(other.as_ref()?).interval(gap?, &self.pairing.units, limit)
        };
        let kappa = self.mean.kappa.zip(first.mean.kappa).map(|(own, other)| own - other);
        let auc = self.mean.auc.zip(first.mean.auc).map(|(own, other)| own - other);
        let (own, other) = (&self.pairing, &first.pairing);
        Ok(Difference {
            against: first.name.clone(),
            kappa,
            kappa_interval: paired(kappa, [&own.kappa, &other.kappa], 2.0),
            auc,
            auc_interval: paired(auc, [&own.auc, &other.auc], 1.0),
        })
    }
}

/// The distinct repeats. A row tested twice in one of them would pass for two patients.
fn checked_repeats(folds: &[FoldPredictions]) -> Result<BTreeSet<usize>> {
    let repeats: BTreeSet<usize> = folds.iter().map(|fold| fold.repeat).collect();
    if repeats.is_empty() {
        return Err(usage!("there are no folds to summarise; give at least one"));
    }
    for &repeat in &repeats {
        let mut seen = HashSet::new();
        let mut rows =
            folds.iter().filter(|fold| fold.repeat == repeat).flat_map(|fold| &fold.rows);
        if let Some(row) = rows.find(|&row| !seen.insert(row)) {
            return Err(usage!(
                "row {} is tested twice in repeat {}; give each pass its own repeat number",
                row,
                repeat
            ));
        }
    }
    Ok(repeats)
}

/// What a column's numbers can be taken for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Scale {
    Probability,
    /// Only 0 and 1, or no and yes.
    Call,
    /// Anything else, which only ranks the rows.
    Points,
}
