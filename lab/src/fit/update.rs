//! Adapting a trained model to a new setting: its calibration, its threshold and its card.

use crate::base::caution;
use std::fmt;

use nrbm_core::{Annex, Pipeline};
use serde::Serialize;

use super::decision::{LEAST_FOR_SLOPE, TRUST};
use crate::base::{
    Error, LEAST_PATIENTS, Message, Result, Runtime, input, message, rounded, share, usage,
};
use crate::dataset::Dataset;
use crate::metrics::{self, Scores, Threshold, Weights};
use crate::model::{Card, Model, ShiftTally, UpdateRecord, patients_by_class, short};

const MOST_ROUNDS: usize = 20;
/// Recalibration ends when a further round would change the line by less than this.
const TOLERANCE: f64 = 1e-4;

/// What to change in a model. A new threshold applies to the recalibrated probabilities.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Update {
    /// Whether to fit the log-odds' intercept and slope to new rows, or the intercept alone if events are few.
    /// For the time to an event, it is the baseline hazard and the slope.
    pub recalibrate: bool,
    /// The share of positive rows in the new setting. The log-odds move by as much as that share's do.
    pub prevalence: Option<f64>,
    /// A new threshold, or how to choose one from the new rows. Without it, recalibration chooses again by the rule that chose the old one.
    pub threshold: Option<Threshold>,
    /// Whether to predict in whole numbers. A model that does so already stays so.
    pub integer: bool,
    /// A card, in place of any earlier one.
    pub card: Option<Card>,
}

/// An updated model. It serialises and displays as an account of what was done.
#[derive(Debug, Serialize)]
#[non_exhaustive]
pub struct Updated {
    /// The new model.
    #[serde(skip)]
    pub model: Model,
    /// Its [identity](Model::identity).
    pub sha256: String,
    /// What it records of this update.
    #[serde(flatten)]
    pub record: UpdateRecord,
    /// How the old model did on the rows given.
    pub before: Option<Standing>,
    /// How the new one does. It was fitted to those rows, so this flatters it.
    pub after: Option<Standing>,
    /// What the user should know.
    #[serde(skip)]
    pub warnings: Vec<Message>,
}

/// How a model's probabilities and threshold suit some rows.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Standing {
    /// The mean probability of the positive class.
    pub mean_risk: Option<f64>,
    /// The Brier score.
    pub brier: Option<f64>,
    /// The threshold.
    pub threshold: f64,
    /// The sensitivity at it.
    pub sensitivity: Option<f64>,
    /// The specificity at it.
    pub specificity: Option<f64>,
}

/// The labelled rows that a model is adapted to.
struct Cases<'a> {
    data: &'a Dataset,
    /// Every row that has an outcome.
    all: Vec<u32>,
    /// Those whose class is known. For times, that is whether the event came by the first horizon.
    rows: Vec<u32>,
    outcomes: Vec<bool>,
    weights: Option<Vec<f32>>,
    positive: usize,
    /// The positive rows among them all.
    events: usize,
    /// The patients in the smaller class.
    fewest: usize,
    runtime: &'a Runtime,
}

impl Update {
    fn check(&self, model: &Model, has_data: bool) -> Result<()> {
        let is_fitted =
            self.recalibrate || !matches!(self.threshold, None | Some(Threshold::Fixed(_)));
        let changes_answers =
            self.recalibrate || self.threshold.is_some() || self.prevalence.is_some();
        match model.pipeline().classes() {
            _ if !changes_answers
                && self.card.is_none()
                && self.integer
                && model.pipeline().integers().is_some() =>
            {
                Err(usage!("this model predicts in whole numbers already"))
            }
            _ if !changes_answers && self.card.is_none() && !self.integer => Err(usage!(
                "there is nothing to update; give [recalibrate], [prevalence], [threshold], [sensitivity], [integer] or [card]"
            )),
            classes if classes != 2 && changes_answers => Err(usage!(
                "a calibration or a threshold needs two classes, and this model has {}",
                classes
            )),
            _ if self.prevalence.is_some() && model.horizons().is_some() => Err(usage!(
                "a prevalence cannot move the risks of a model of times; give rows and [recalibrate]"
            )),
            _ if self.prevalence.is_some_and(|share| !(share > 0.0 && share < 1.0)) => {
                Err(usage!("[prevalence] must be above 0 and below 1, such as 0.02 for 2%"))
            }
            _ if self.prevalence.is_some() && has_data => Err(usage!(
                "[prevalence] takes no rows; with rows of the new setting, give [recalibrate], and [row_weights] if they are not a random sample"
            )),
            _ if is_fitted && !has_data => Err(usage!(
                "recalibrating or choosing a threshold needs rows with known outcomes; give a table and its [label]"
            )),
            _ => Ok(()),
        }
    }
}

/// Makes a new model that records what was done, and to which. `data` has labelled rows from the
/// new setting, and is not needed for a card or a fixed threshold.
pub fn update(
    model: &Model,
    data: Option<&Dataset>,
    update: &Update,
    runtime: &Runtime,
) -> Result<Updated> {
    update.check(model, data.is_some())?;
    let mut messages = Vec::new();
    let (given, given_rows) = (data, data.map(Dataset::all_rows));
    let data = data.filter(|_| update.recalibrate || update.threshold.is_some());
    let cases = data.map(|data| Cases::new(model, data, runtime, &mut messages)).transpose()?;
    let asked = update.threshold.or(model.threshold_rule().filter(|_| update.recalibrate));
    let is_chosen = !matches!(asked, None | Some(Threshold::Fixed(_)));
    if let Some(cases) = cases.as_ref().filter(|_| update.recalibrate || is_chosen) {
        model.refuse_training_rows(cases.data, &cases.all)?;
    }
    let mut record = UpdateRecord {
        parent: model.identity(),
        card: update.card.is_some(),
        ..Default::default()
    };

    let (mut pipeline, mut storage) = (*model.pipeline(), Vec::new());
    let mut words = Vec::new();
    let recalibrating = cases.as_ref().filter(|_| update.recalibrate);
    if let Some(cases) = recalibrating.filter(|_| model.horizons().is_some()) {
        let (hazards, slope) = super::rebase::new_baseline(
            model,
            (cases.data, &cases.all),
            runtime,
            &mut messages,
            &mut words,
        )?;
        (pipeline, record.baseline, record.slope) =
            (pipeline.with_hazards(hazards)?, true, slope.map(short));
    } else if let Some(cases) = recalibrating {
        let (slope, intercept) = cases.recalibration(model, &mut messages)?;
        storage.resize(pipeline.recalibrated_len(), 0.0);
        pipeline = pipeline.recalibrated(slope.unwrap_or(1.0), intercept, &mut storage)?;
        (record.slope, record.intercept) = (slope.map(short), Some(short(intercept)));
        let outcomes = cases.outcomes.iter().copied().map(f64::from);
        record.prevalence =
            cases.weights.as_deref().and_then(|own| Weights(Some(own)).mean(outcomes));
    }
    let shift = update.prevalence.map(|share| shift_to(model, share)).transpose()?;
    let mut shifted = Vec::new();
    if let Some(shift) = shift {
        shifted.resize(pipeline.recalibrated_len(), 0.0);
        pipeline = pipeline.recalibrated(1.0, shift as f32, &mut shifted)?;
        (record.prevalence, record.intercept) = (update.prevalence, Some(short(shift as f32)));
        // A threshold that was chosen from data moves with the risks, so the same patients are flagged.
        if let Some(own) =
            pipeline.decision().filter(|_| asked.is_none() && model.threshold_rule().is_some())
        {
            let moved = metrics::sigmoid(metrics::log_odds(own.threshold.into()) + shift);
            messages.push(crate::base::note!(
                "the threshold moved with the risks, from {} to {}",
                rounded(own.threshold.into()),
                rounded(moved)
            ));
            pipeline = pipeline.with_threshold(moved as f32)?;
        }
    }
    // A threshold is then chosen on the risks that will be given.
    let was_integer = model.pipeline().integers().is_some();
    record.integer = (update.integer || was_integer) && pipeline.integers().is_none();
    let sample = given.zip(given_rows.as_deref());
    let whole =
        record.integer.then(|| super::integer::round(&pipeline, sample, runtime)).transpose()?;
    whole.iter().try_for_each(super::integer::check_change)?;
    pipeline = whole.as_ref().map_or(pipeline, |own| *own.pipeline());
    let threshold = match (asked, &cases) {
        (Some(Threshold::Fixed(threshold)), _) => Some(threshold),
        (Some(rule), Some(cases)) => {
            record.sensitivity =
                if let Threshold::Sensitivity(aim) = rule { Some(aim) } else { None };
            record.kappa = rule == Threshold::BestKappa;
            let trust = if update.recalibrate { TRUST } else { 0.0 };
            Some(rule.choose(&cases.scores(&cases.risks(&pipeline)?)?, trust)?)
        }
        _ => None,
    };
    if let Some(threshold) = threshold {
        (pipeline, record.threshold) =
            (pipeline.with_threshold(threshold)?, Some(short(threshold)));
    }
    if let Some(cases) = cases.as_ref().filter(|_| update.recalibrate || is_chosen) {
        (record.rows, record.events) = (Some(cases.all.len()), Some(cases.events));
        messages.extend((is_chosen && cases.fewest < LEAST_FOR_SLOPE).then(|| {
            message!(
                "a class has only {} patients, and a threshold from so few events is rough",
                cases.fewest
            )
        }));
    }

    let standing = |pipeline| cases.as_ref().map(|cases| cases.standing(pipeline)).transpose();
    let (before, after) = (standing(model.pipeline())?, standing(&pipeline)?);
    let found = |standing: Option<Standing>| standing?.sensitivity;
    if let (None, Some(old), Some(new)) = (threshold, found(before), found(after))
        && new < old - 0.05
    {
        messages.push(caution!("the threshold was given as a number, so it is unchanged, and now finds {} of the positive rows in place of {}; set another with [threshold] or [sensitivity]",
            share(new),
            share(old)
        ));
    }
    let records = [model.updates(), vec![record.clone()]].concat();
    let records = serde_json::to_vec(&records).map_err(|error| Error::input(error.to_string()))?;
    let (mut card, mut bytes) = (update.card.clone().or_else(|| model.card()), Vec::new());
    if let Some(card) = &mut card {
        let answers_otherwise = record.intercept.is_some()
            || record.baseline
            || record.integer
            || record.threshold.is_some();
        if answers_otherwise && model.card().is_some_and(|parent| card.passes_for(&parent)) {
            card.mark_updated(Model::from_pipeline(&pipeline)?.file().checksum());
        }
        bytes = card.bytes();
    }
    let annexes = [
        (Annex::Summary, model.file().annex(Annex::Summary)),
        (Annex::Card, &bytes),
        (Annex::Updates, &records),
    ];
    let model = Model::annexed(&pipeline, &annexes)?;

    Ok(Updated { sha256: model.identity(), model, record, before, after, warnings: messages })
}

/// What a change of prevalence adds to the log-odds, by Bayes's rule. It holds if the patients of
/// each class are as they were, and only the classes' shares differ.
fn shift_to(model: &Model, prevalence: f64) -> Result<f64> {
    let counted = |events: usize, rows: usize| events as f64 / rows as f64;
    let of_training = || {
        let (classes, positive) = (model.summary()?.classes, model.pipeline().decision()?.positive);
        Some(counted(classes[positive] as usize, (classes[0] + classes[1]) as usize))
    };
    let earlier = match model.updates().iter().rfind(|record| record.intercept.is_some()) {
        Some(record) => record
            .prevalence
            .or(record.events.zip(record.rows).map(|(events, rows)| counted(events, rows))),
        None => model.notes().prevalence.or_else(of_training),
    };
    let earlier = earlier.ok_or_else(|| input!("this model does not record how common the outcome was in training; give rows and [recalibrate]"))?;
    Ok(metrics::log_odds(prevalence) - metrics::log_odds(earlier))
}

impl<'a> Cases<'a> {
    fn new(
        model: &Model,
        data: &'a Dataset,
        runtime: &'a Runtime,
        messages: &mut Vec<Message>,
    ) -> Result<Self> {
        let labels = model.outcomes(data)?;
        let (rows, classes) = labels.labelled(&data.all_rows());
        let positive = labels.positive().unwrap_or(1);
        let patients = patients_by_class(&labels, data.groups(), &rows);
        let fewest = patients[0].min(patients[1]);
        let fewest = if data.times().is_some() { patients[1] } else { fewest };
        if fewest == 0 || patients[0] + patients[1] < 2 * LEAST_PATIENTS {
            let error = input!(
                "an update needs both classes and at least {} patients, and there are {} with the event and {} without",
                2 * LEAST_PATIENTS,
                patients[positive as usize],
                patients[1 - positive as usize]
            );
            return Err(error.in_file(data.name()));
        }
        messages
            .extend(data.messages_for_model().into_iter().chain(labels.warning_of_unlabelled()));
        model.check_unit_of_time(data, &rows, runtime)?;
        // A calibration fitted to a column in the wrong unit would hide the fault.
        let mut shift = ShiftTally::new(model);
        shift.predict(data, &data.representative(&rows), runtime)?;
        messages.extend(shift.warnings());
        let (all, events) =
            (rows.clone(), classes.iter().filter(|&&class| class == positive).count());
        let mut known =
            (rows, classes.iter().map(|&class| class == positive).collect(), Vec::new());
        let mut weights = data.weights().of(&all);
        if let Some((times, hazards)) = data.times().zip(model.pipeline().hazards()) {
            let first = crate::dataset::Horizons::of(&hazards.horizons()[..1]);
            if first.times[0] > times.end() {
                return Err(input!("its follow-up ends at {}, before the model's horizon of {}; check the unit of the times; or train again with an earlier [horizon]", times.end(), first).in_file(data.name()));
            }
            known = Default::default();
            times
                .timeline(data.weights(), &all)
                .known_at(first.times[0], |row, has_event, weight| {
                    known.extend([(row as u32, has_event, weight)])
                });
            weights = Some(known.2);
        }
        Ok(Self {
            data,
            all,
            rows: known.0,
            outcomes: known.1,
            weights,
            positive: positive as usize,
            events,
            fewest,
            runtime,
        })
    }

    fn scores<'s>(&'s self, risks: &'s [f32]) -> Result<Scores<'s>> {
        Scores::weighted(risks, &self.outcomes, Weights(self.weights.as_deref()))
    }

    fn risks(&self, pipeline: &Pipeline<'_>) -> Result<Vec<f32>> {
        self.risks_of(pipeline, &self.rows)
    }

    fn risks_of(&self, pipeline: &Pipeline<'_>, rows: &[u32]) -> Result<Vec<f32>> {
        let predictions = Model::from_pipeline(pipeline)?.predict(self.data, rows, self.runtime)?;
        Ok(predictions.probabilities.chunks_exact(2).map(|row| row[self.positive]).collect())
    }

    fn standing(&self, pipeline: &Pipeline<'_>) -> Result<Standing> {
        let risks = self.risks(pipeline)?;
        let scores = self.scores(&risks)?;
        // What was expected needs no outcome, so censored rows count too.
        let mean_risk = if self.data.times().is_some() {
            let (all, weights) =
                (self.risks_of(pipeline, &self.all)?, self.data.weights().of(&self.all));
            Weights(weights.as_deref()).mean(all.into_iter().map(f64::from))
        } else {
            scores.mean_probability()
        };
        let threshold = pipeline.decision().map_or(0.5, |decision| short(decision.threshold));
        let point = scores.operating_point(threshold, &scores.units());
        Ok(Standing {
            mean_risk,
            brier: scores.brier(),
            threshold,
            sensitivity: point.sensitivity,
            specificity: point.specificity,
        })
    }

    /// The slope, if one can be fitted, and the intercept.
    ///
    /// The line applies to complete rows, and the risk of a row with blanks is an average over
    /// those. So the fit is repeated until the risks as they are stated need no further correction.
    fn recalibration(
        &self,
        model: &Model,
        messages: &mut Vec<Message>,
    ) -> Result<(Option<f32>, f32)> {
        let mut risks = self.risks(model.pipeline())?;
        let line = self.scores(&risks)?.calibration_line();
        let has_slope = match line {
            _ if self.fewest < LEAST_FOR_SLOPE => {
                messages.push(message!(
                    "a class has only {} patients, too few events for a slope, which needs {}, so the intercept alone was fitted",
                    self.fewest,
                    LEAST_FOR_SLOPE
                ));
                false
            }
            None => {
                messages.push(message!(
                    "the classes' risks do not overlap, so the intercept alone was fitted"
                ));
                false
            }
            Some(_) => true,
        };
        let is_backwards = self.scores(&risks)?.auc().is_some_and(|auc| auc < 0.5);
        if self.fewest >= LEAST_FOR_SLOPE && line.map_or(is_backwards, |(slope, _)| slope <= 0.0) {
            let error = input!(
                "the model ranks these rows no better than chance, which recalibration cannot mend; if the outcome is coded in reverse here, name the event with [positive]; check the columns with [:validate]"
            );
            return Err(error.in_file(self.data.name()));
        }
        let mut storage = vec![0.0; model.pipeline().recalibrated_len()];
        let (mut total, mut best) = ((1.0, 0.0), (f64::INFINITY, (1.0, 0.0)));
        for _ in 0..MOST_ROUNDS {
            let scores = self.scores(&risks)?;
            let step = if has_slope {
                scores.calibration_line()
            } else {
                scores.calibration_offset().map(|by| (1.0, by))
            };
            let Some((slope, intercept)) = step.filter(|step| step.0 > 0.0) else { break };
            let remaining = (slope - 1.0).abs() + intercept.abs();
            if remaining < best.0 {
                best = (remaining, total);
            }
            if remaining < TOLERANCE {
                break;
            }
            total = (slope * total.0, slope * total.1 + intercept);
            let Ok(trial) =
                model.pipeline().recalibrated(total.0 as f32, total.1 as f32, &mut storage)
            else {
                break;
            };
            risks = self.risks(&trial)?;
        }
        let (slope, intercept) = best.1;
        Ok((has_slope.then_some(slope as f32), intercept as f32))
    }
}

impl fmt::Display for Updated {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}\nsha256 {}", self.record.to_string().replace("; ", "\n"), self.sha256)?;
        if let Some(own) = self.model.pipeline().integers().filter(|_| self.record.integer) {
            write!(f, "\n{}", crate::model::rounding_of(&own.header))?;
        }
        let Some((before, after)) = self.before.zip(self.after) else { return Ok(()) };
        write!(f, "\n\n{:14}before  after", "")?;
        let rows = |own: Standing| {
            [own.mean_risk, own.brier, Some(own.threshold), own.sensitivity, own.specificity]
        };
        let titles = ["Mean risk", "Brier score", "Threshold", "Sensitivity", "Specificity"];
        for (title, (old, new)) in titles.into_iter().zip(rows(before).into_iter().zip(rows(after)))
        {
            let [old, new] = [old, new].map(|value| value.unwrap_or(f64::NAN));
            write!(f, "\n{title:14}{old:<8.3}{new:.3}")?;
        }
        let note = "\n\nThe new model was fitted to these rows, so validate it on others.";
        self.record.rows.map_or(Ok(()), |_| f.write_str(note))
    }
}
