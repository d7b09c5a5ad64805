//! The measures of a model of the time to an event.
//!
//! At a horizon, the rows whose outcome is known there are two classes, with weights that make up for those
//! who were lost. So every measure of a classifier applies. Each site has its own pattern of censoring.

use std::collections::{BTreeMap, HashSet};

use super::model::{AtHorizon, OverTime, RiskGroup, Sampling};
use super::{FoldPredictions, ModelResult};
use crate::base::{LEAST_PATIENTS, Message, Result, Runtime, Support, input, message};
use crate::dataset::{Dataset, Horizons, Times};
use crate::metrics::influence::Link;
use crate::metrics::{Timeline, Units, Weights, mean};
use crate::model::{Model, short};

/// A curve has a point at each of so many equal steps, up to the last horizon.
const CURVE_STEPS: usize = 20;
/// The rows are cut into at most so many groups by their risk, each with about so many events.
const RISK_GROUPS: usize = 4;
const EVENTS_IN_A_GROUP: usize = 15;

/// The follow-ups of the rows that models are tested on.
#[derive(Clone)]
pub(crate) struct Timed<'a> {
    pub(super) data: &'a Dataset,
    pub(super) times: &'a Times,
    pub(super) horizons: Horizons,
}

impl Timed<'_> {
    /// The times at which a fold holds each row's risk: the horizons, and then those of the curves.
    fn asked(&self) -> Vec<f32> {
        let last = self.horizons.times.iter().copied().fold(0.0, f32::max);
        let steps = (1..=CURVE_STEPS)
            .map(|step| (f64::from(last) * step as f64 / CURVE_STEPS as f64) as f32);
        self.horizons.times.iter().copied().chain(steps).collect()
    }

    /// Adds a model's risks to its predictions.
    pub(super) fn add_risks(
        &self,
        fold: &mut FoldPredictions,
        model: &Model,
        runtime: &Runtime,
    ) -> Result<()> {
        let times = self.asked();
        fold.risks = model.risks(self.data, &fold.rows, &times, runtime)?;
        if model.hazards()?.horizons()[0] != times[0] {
            (fold.probabilities, fold.threshold) = (fold.at_horizon(0).probabilities, None);
        }
        Ok(())
    }

    /// These rows, each once, site by site.
    fn timelines(&self, folds: &[FoldPredictions]) -> Vec<Timeline<'_>> {
        let sites =
            self.data.table().zip(self.data.site_column()).map(|(table, at)| &table.columns()[at]);
        let mut by_site = BTreeMap::<u32, Vec<u32>>::new();
        for row in distinct_rows(folds) {
            by_site.entry(sites.map_or(0, |own| own.code(row as usize))).or_default().push(row);
        }
        by_site.values().map(|rows| self.times.timeline(self.data.weights(), rows)).collect()
    }

    /// Whether the rows of these folds were followed for long enough to be measured.
    pub(super) fn reaches(&self, folds: &[FoldPredictions]) -> bool {
        self.timelines(folds).iter().any(|own| own.reaches(self.horizons.times[0]))
    }

    /// A warning if, at some horizon, fewer than `enough` of these rows' patients have had the event or are known not to.
    pub(super) fn warning_of_few(&self, rows: &[u32], enough: usize) -> Option<Message> {
        let timeline = self.times.timeline(self.data.weights(), rows);
        let counted = |&time: &f32| {
            let mut known = [Vec::new(), Vec::new()];
            timeline
                .known_at(time, |row, has_event, _| known[usize::from(has_event)].push(row as u32));
            let [others, events] =
                known.map(|rows| HashSet::<u32>::from_iter(self.data.patients_of(&rows)).len());
            (events.min(others) < enough).then(|| {
                format!(
                    "by {time}, {events} test patients have the event and {others} are known not to"
                )
            })
        };
        let few = Vec::from_iter(self.horizons.times.iter().filter_map(counted));
        (!few.is_empty()).then(|| {
            message!("There are too few patients for sure figures: {}, where {} of each is the usual minimum.", few.join(", and "), enough)
        })
    }

    pub(super) fn measure(
        &self,
        name: &str,
        sampling: Sampling<'_>,
        folds: &[FoldPredictions],
    ) -> Result<ModelResult> {
        let (timelines, has_risks) =
            (self.timelines(folds), folds.iter().all(|fold| !fold.risks.is_empty()));
        let mut horizons = Vec::new();
        for (at, &time) in
            self.horizons.times.iter().enumerate().take(if has_risks { usize::MAX } else { 1 })
        {
            let own = Vec::from_iter(
                folds.iter().map(|fold| if at == 0 { fold.clone() } else { fold.at_horizon(at) }),
            );
            match self.at_horizon(name, sampling, &own, (time, &timelines))? {
                Some(result) => horizons.push(AtHorizon { time: short(time), result }),
                None if at == 0 => {
                    return Err(input!(
                        "no test row was followed to the horizon {}; give an earlier [horizon]",
                        time
                    )
                    .in_file(self.data.name()));
                }
                None => {}
            }
        }
        let (concordance, concordance_interval) = self.concordance(sampling, folds);
        let risk_groups = if has_risks { self.risk_groups(folds) } else { Vec::new() };
        let mut result = horizons[0].result.clone();
        result.over_time =
            Some(OverTime { concordance, concordance_interval, horizons, risk_groups });
        Ok(result)
    }

    fn at_horizon(
        &self,
        name: &str,
        sampling: Sampling<'_>,
        folds: &[FoldPredictions],
        (time, timelines): (f32, &[Timeline<'_>]),
    ) -> Result<Option<ModelResult>> {
        let (mut classes, mut weights) = (vec![0; self.data.rows()], vec![0.0; self.data.rows()]);
        let mut is_measured = vec![false; self.data.rows()];
        for timeline in timelines.iter().filter(|own| own.reaches(time)) {
            timeline.known_at(time, |row, has_event, weight| {
                (classes[row], weights[row]) = (has_event.into(), weight)
            });
            timeline.followed(0.0).iter().for_each(|&row| is_measured[row as usize] = true);
        }
        let known = folds
            .chunks(1)
            .map(|fold| FoldPredictions::joined(fold, |row| weights[row as usize] > 0.0));
        let known = Vec::from_iter(known.filter(|fold| !fold.rows.is_empty()));
        if known.is_empty() {
            return Ok(None);
        }
        let is_even = weights.iter().all(|&weight| weight == 0.0 || weight == 1.0);
        let events = sampling.training_events.map(|_| classes.iter().sum::<u32>() as usize);
        let own = Sampling {
            weights: Weights(Some(&weights[..]).filter(|_| !is_even)),
            training_events: events,
            ..sampling
        };
        let mut result = ModelResult::from_folds(name, &classes, own, 2, Some(1), known)?;

        // What was expected needs no outcome, so it is taken from every row.
        let all = FoldPredictions::joined(folds, |row| is_measured[row as usize]);
        let expected = Weights(sampling.weights.of(&all.rows).as_deref())
            .mean(all.probabilities.chunks(2).map(|row| row[1].into()));
        let calibration = &mut result.calibration;
        if let Some(factor) = calibration
            .predicted
            .zip(expected)
            .map(|(known, all)| known / all)
            .filter(|own| own.is_finite())
        {
            calibration.predicted = expected;
            calibration.observed_expected = calibration.observed_expected.map(|own| own * factor);
            calibration.observed_expected_interval =
                calibration.observed_expected_interval.map(|ends| ends.map(|end| end * factor));
        }
        result.rows = is_measured.iter().filter(|&&own| own).count();
        Ok(Some(result))
    }

    fn concordance(
        &self,
        sampling: Sampling<'_>,
        folds: &[FoldPredictions],
    ) -> (Option<f64>, Option<[f64; 2]>) {
        let within = |fold: &FoldPredictions| {
            let follow_ups =
                Vec::from_iter(fold.rows.iter().map(|&row| self.times.follow_ups[row as usize]));
            let (weights, risks) = (
                sampling.weights.of(&fold.rows),
                Vec::from_iter(fold.probabilities.chunks(2).map(|row| row[1])),
            );
            Timeline::new(&follow_ups, Weights(weights.as_deref()), 0..fold.rows.len() as u32)
                .concordance(&risks)
        };
        let found = Vec::from_iter(folds.iter().map(within));
        let Some(centre) = mean(found.iter().flatten().map(|own| own.0)) else {
            return (None, None);
        };
        let (count, mut influences) = (found.iter().flatten().count() as f64, Vec::new());
        for (fold, own) in folds.iter().zip(found) {
            let (value, own) = own.unwrap_or((centre, vec![0.0; fold.rows.len()]));
            // As for the AUC, a fold's rows also share its distance from the mean.
            influences.extend(
                own.iter()
                    .map(|influence| (influence + (value - centre) / own.len() as f64) / count),
            );
        }
        let patient = |row: u32| sampling.groups.map_or(row, |groups| groups[row as usize]);
        let patients =
            folds.iter().flat_map(|fold| fold.rows.iter().map(|&row| (fold.repeat, patient(row))));
        let weights =
            sampling.weights.of(&Vec::from_iter(folds.iter().flat_map(|fold| &fold.rows).copied()));
        let mut units = Units::new(
            patients,
            Weights(weights.as_deref()),
            folds.chunk_by(|a, b| a.repeat == b.repeat).count(),
        );
        if let Some(events) = sampling.training_events {
            units =
                units.cross_validated(folds.iter().map(|fold| fold.rows.len()).collect(), events);
        }
        (Some(centre), units.variance(influences.into_iter()).interval(centre, Link::Logit))
    }

    fn risk_groups(&self, folds: &[FoldPredictions]) -> Vec<RiskGroup> {
        let Some(pass) = folds.chunk_by(|a, b| a.repeat == b.repeat).next() else {
            return Vec::new();
        };
        let (pass, times) = (FoldPredictions::joined(pass, |_| true), self.asked());
        let mut order = Vec::from_iter(0..pass.rows.len());
        order.sort_by(|&a, &b| pass.risks[a * times.len()].total_cmp(&pass.risks[b * times.len()]));
        let events = pass
            .rows
            .iter()
            .filter(|&&row| self.times.follow_ups[row as usize].end == crate::metrics::End::Event)
            .count();
        let count = (events / EVENTS_IN_A_GROUP)
            .min(RISK_GROUPS)
            .max(usize::from(events >= LEAST_PATIENTS));
        let group = |at: usize| {
            let places = &order[at * order.len() / count..(at + 1) * order.len() / count];
            let rows = Vec::from_iter(places.iter().map(|&place| pass.rows[place]));
            let (timeline, weights) =
                (self.times.timeline(self.data.weights(), &rows), self.data.weights().of(&rows));
            let mut group = RiskGroup {
                times: vec![0.0],
                predicted: vec![0.0],
                observed: vec![Some(0.0)],
                at_risk: vec![rows.len()],
            };
            for (step, &time) in times.iter().enumerate().skip(self.horizons.times.len()) {
                let risks =
                    places.iter().map(|&place| pass.risks[place * times.len() + step].into());
                let followed = timeline.followed(time);
                group.times.push(short(time));
                group.predicted.push(Weights(weights.as_deref()).mean(risks).unwrap_or(0.0));
                group.observed.push(
                    timeline
                        .incidence(time)
                        .filter(|_| Support::suffices(self.data.patients_of(followed))),
                );
                group.at_risk.push(followed.len());
            }
            group
        };
        (0..count).map(group).collect()
    }
}

fn distinct_rows(folds: &[FoldPredictions]) -> Vec<u32> {
    let mut rows = Vec::from_iter(folds.iter().flat_map(|fold| &fold.rows).copied());
    rows.sort_unstable();
    rows.dedup();
    rows
}

impl FoldPredictions {
    /// Its risks by one of the horizons, as the probabilities of two classes.
    fn at_horizon(&self, at: usize) -> Self {
        let rows = self.risks.chunks(self.risks.len() / self.rows.len().max(1));
        Self {
            probabilities: rows.flat_map(|row| [1.0 - row[at], row[at]]).collect(),
            repeat: self.repeat,
            rows: self.rows.clone(),
            predicted: self.predicted.clone(),
            ..Self::default()
        }
    }
}

/// Harrell's concordance of a model's risks by its first horizon, on rows whose outcome is a time.
pub fn concordance(model: &Model, data: &Dataset, runtime: &Runtime) -> Result<Option<f64>> {
    let (rows, _) = model.outcomes(data)?.labelled(&data.all_rows());
    let mut risks = vec![0.0; data.rows()];
    let found = model.risks(data, &rows, &model.hazards()?.horizons()[..1], runtime)?;
    rows.iter().zip(found).for_each(|(&row, risk)| risks[row as usize] = risk);
    Ok(data
        .times()
        .and_then(|times| Some(times.timeline(data.weights(), &rows).concordance(&risks)?.0)))
}
