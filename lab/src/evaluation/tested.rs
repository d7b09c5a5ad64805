//! The rows that models were tested on, and what should be said of them.

use std::collections::HashSet;

use nrbm_core::encode::Flags;

use super::model::Sampling;
use super::times::Timed;
use super::{FoldPredictions, ModelResult, SampleSize};
use crate::base::{Message, Result, Runtime, message};
use crate::dataset::{Dataset, Horizons, Labels};
use crate::metrics::mean;
use crate::model::{
    ColumnShift, FlagTally, Flagged, Model, Predictions, ShiftTally, patients_by_class,
};

/// The usual minimum, of patients with the event and of those without, for testing a model elsewhere.
const ENOUGH_EVENTS: usize = 100;
/// Any new file has a few values past the training extremes. They get a warning only if more than
/// one row in this many has them.
const ROWS_PER_OUTLIER: usize = 20;

pub(crate) struct Tested<'a> {
    pub(crate) data: &'a Dataset,
    pub(crate) labels: &'a Labels,
    classes: Vec<u32>,
    /// See [`Sampling::training_events`].
    training_events: Option<usize>,
    timed: Option<Timed<'a>>,
}

/// How test rows differ from training rows.
pub(crate) struct Differences {
    pub(super) shift: Vec<ColumnShift>,
    pub(super) warnings: Vec<Message>,
}

impl<'a> Tested<'a> {
    pub(crate) fn new(data: &'a Dataset, labels: &'a Labels) -> Self {
        // Rows with no label are in no fold, so their stand-in class is never read.
        let classes = labels.values().iter().map(|class| class.unwrap_or(0)).collect();
        Self { data, labels, classes, training_events: None, timed: None }
    }

    /// The same, where the outcome is a time if there are `horizons`. Later ones that are past its follow-up are left out.
    pub(crate) fn at(self, horizons: Option<&Horizons>) -> Result<Self> {
        let Some((times, asked)) = self.data.times().zip(horizons) else { return Ok(self) };
        let horizons = asked.up_to(times.end());
        horizons
            .check_within(times.end(), "the tested rows'")
            .map_err(|error| error.in_file(self.data.name()))?;
        Ok(Self { timed: Some(Timed { data: self.data, times, horizons }), ..self })
    }

    /// Says which of these horizons were left out, if any were.
    pub(super) fn warning_of_horizons(&self, asked: Option<&Horizons>) -> Option<Message> {
        let own = self.timed.as_ref().filter(|own| Some(&own.horizons) != asked)?;
        Some(message!(
            "The tested rows' follow-up ends at {}, so later horizons are not measured.",
            own.times.end()
        ))
    }

    /// Whether the rows of these folds show their outcomes.
    pub(super) fn can_measure(&self, folds: &[FoldPredictions]) -> bool {
        self.timed.as_ref().is_none_or(|own| own.reaches(folds))
    }

    /// What a model said of these rows in one `repeat`, given its predictions.
    pub(crate) fn fold(
        &self,
        model: &Model,
        (repeat, rows): (usize, &[u32]),
        predictions: &Predictions,
        runtime: &Runtime,
    ) -> Result<FoldPredictions> {
        let mut fold = FoldPredictions::of(model, repeat, rows, predictions);
        self.timed.iter().try_for_each(|own| own.add_risks(&mut fold, model, runtime))?;
        Ok(fold)
    }

    /// The same, where each row is also trained on in other folds.
    pub(crate) fn in_folds(self) -> Self {
        let events = self.labels.counts().into_iter().skip(usize::from(self.timed.is_some()));
        Self { training_events: events.filter(|&count| count > 0).min(), ..self }
    }

    /// Summarises one model's predictions.
    pub(crate) fn measure(&self, name: &str, folds: Vec<FoldPredictions>) -> Result<ModelResult> {
        let (classes, positive) = (self.labels.classes().len(), self.labels.positive());
        let sampling = Sampling {
            groups: self.data.inseparable(),
            weights: self.data.weights(),
            training_events: self.training_events,
        };
        match &self.timed {
            Some(timed) => timed.measure(name, sampling, &folds),
            None => {
                ModelResult::from_folds(name, &self.classes, sampling, classes, positive, folds)
            }
        }
    }

    /// Whether these rows are enough to train a model of so many `parameters`, which has this AUC.
    pub(super) fn sample_size(
        &self,
        rows: &[u32],
        parameters: usize,
        auc: Option<f64>,
    ) -> Option<SampleSize> {
        // Riley's criteria for a time are others than these.
        let positive = self.labels.positive().filter(|_| self.timed.is_none())?;
        let share =
            mean(rows.iter().map(|&row| f64::from(self.classes[row as usize] == positive)))?;
        let patient = |&row: &u32| self.data.groups().map_or(row, |groups| groups[row as usize]);
        let patients = HashSet::<u32>::from_iter(rows.iter().map(patient)).len();
        Some(SampleSize::new(patients, share, parameters, auc))
    }

    /// A warning if these rows hold too few events to tell how well a model does.
    pub(crate) fn warning_of_few_events(&self, rows: &[u32]) -> Option<Message> {
        let patients = patients_by_class(self.labels, self.data.groups(), rows);
        let positive = self.labels.positive()? as usize;
        let (events, others) = (patients[positive], patients[1 - positive]);
        if let Some(timed) = &self.timed {
            return timed.warning_of_few(rows, ENOUGH_EVENTS);
        }
        (events < ENOUGH_EVENTS || others < ENOUGH_EVENTS).then(|| {
            message!(
                "There are too few events to tell how well the model is calibrated: {} test patients have the event and {} do not, where {} of each is the usual minimum.",
                events,
                others,
                ENOUGH_EVENTS
            )
        })
    }

    /// A model's predictions of these rows, and how they differ from its training rows.
    pub(crate) fn predict(
        &self,
        model: &Model,
        rows: &[u32],
        runtime: &Runtime,
    ) -> Result<(Predictions, Differences)> {
        let mut shift = ShiftTally::new(model);
        let predictions = match self.data.weights().0 {
            None => shift.predict(self.data, rows, runtime)?,
            Some(_) => {
                shift.predict(self.data, &self.data.representative(rows), runtime)?;
                model.predict(self.data, rows, runtime)?
            }
        };
        let columns = model.column_names();
        let mut outliers = vec![0; columns.len()];
        let is_outlier = |value: &Flagged| value.flags == Flags::OUT_OF_RANGE;
        for value in &predictions.flagged {
            outliers[value.column] += usize::from(is_outlier(value));
        }
        let is_news = |value: &&Flagged| {
            !is_outlier(value) || outliers[value.column] * ROWS_PER_OUTLIER > rows.len()
        };
        let in_file = |value: &Flagged| Flagged { row: rows[value.row] as usize, ..*value };
        let flagged: Vec<Flagged> =
            predictions.flagged.iter().filter(is_news).map(in_file).collect();
        let mut tally = FlagTally::default();
        tally.add(0, &flagged);
        tally.add_unfamiliar(&predictions.unfamiliar);
        let mut warnings = shift.warnings();
        warnings.extend(
            tally.warnings(&columns, Flags::MISSING).into_iter().chain(model.blank_warning(&tally)),
        );
        Ok((predictions, Differences { shift: shift.columns(), warnings }))
    }
}

impl FoldPredictions {
    /// A model's predictions of these rows.
    fn of(model: &Model, repeat: usize, rows: &[u32], predictions: &Predictions) -> Self {
        let decision = model.pipeline().decision().filter(|decision| decision.classes.len() == 2);
        Self {
            repeat,
            rows: rows.to_vec(),
            probabilities: predictions.probabilities.clone(),
            predicted: predictions.classes.clone(),
            threshold: decision.map(|decision| decision.threshold),
            settings: model.settings().clone().into(),
            risks: Vec::new(),
            ranks: None,
        }
    }

    /// The first rows of the first pass, given the probability of the `positive` class of two.
    pub(crate) fn of_risks(risks: &[f32], positive: u32, threshold: f32) -> Self {
        let both = |&p: &f32| if positive == 1 { [1.0 - p, p] } else { [p, 1.0 - p] };
        let called = |&p: &f32| if p >= threshold { positive } else { 1 - positive };
        Self {
            rows: (0..risks.len() as u32).collect(),
            probabilities: risks.iter().flat_map(both).collect(),
            predicted: risks.iter().map(called).collect(),
            threshold: Some(threshold),
            ..Self::default()
        }
    }

    /// The rows of these folds that pass a test, as one fold for each pass over the cohort. Its
    /// threshold is kept only if it was the same throughout.
    pub(crate) fn pooled(folds: &[Self], keep: impl Fn(u32) -> bool) -> Vec<Self> {
        let passes = folds.chunk_by(|a, b| a.repeat == b.repeat);
        passes.map(|pass| Self::joined(pass, &keep)).filter(|fold| !fold.rows.is_empty()).collect()
    }

    pub(super) fn joined(folds: &[Self], keep: impl Fn(u32) -> bool) -> Self {
        let Some(first) = folds.first() else { return Self::default() };
        let threshold =
            first.threshold.filter(|_| folds.iter().all(|fold| fold.threshold == first.threshold));
        let mut all = Self { repeat: first.repeat, threshold, ..Self::default() };
        for fold in folds {
            let classes = (fold.probabilities.len() / fold.rows.len().max(1)).max(1);
            let times = fold.risks.len() / fold.rows.len().max(1);
            let rows =
                fold.rows.iter().zip(&fold.predicted).zip(fold.probabilities.chunks(classes));
            for (at, ((&row, &called), probabilities)) in
                rows.enumerate().filter(|own| keep(*own.1.0.0))
            {
                all.rows.push(row);
                all.predicted.push(called);
                all.probabilities.extend(probabilities);
                all.risks.extend(&fold.risks[at * times..][..times]);
            }
        }
        all
    }
}
