//! What every classifier shares: its labelled rows, inner folds, threshold and file.

use nrbm_core::encode::{Encoder, Names};
use nrbm_core::{Classifier, Decision, Pipeline, Representation, Targets};

use super::{Job, Preset, Recipe};
use crate::base::{Error, Result, usage};
use crate::dataset::split::{self, Split};
use crate::dataset::{Dataset, Labels};
use crate::metrics::{Scores, Threshold, Weights};
use crate::model::summary::TrainingSummary;
use crate::model::{Binding, Model, Notes, ThresholdRule, inputs};

/// The share of the calibrated probabilities, against the labels, in choosing a threshold.
pub(super) const TRUST: f64 = 0.75;

/// A decisive fold has this many rows outside its commonest class.
const DECISIVE_ROWS: usize = 1000;
const FEW_LABEL_VALUES: usize = 10;

/// The training rows that have a label.
pub(crate) struct Labelled<'a> {
    pub(crate) labels: &'a Labels,
    /// Their numbers in the data. Everything else here is indexed by position in this list.
    pub(crate) rows: Vec<u32>,
    pub(crate) classes: Vec<u32>,
    /// The patient, or the row itself, so that a row drawn twice stays on one side of a split.
    groups: Vec<u32>,
    /// Their sampling weights, if those differ.
    pub(crate) weights: Option<Vec<f32>>,
    /// The rows in each class.
    pub(crate) counts: Vec<usize>,
}

impl<'a> Labelled<'a> {
    pub(crate) fn new(job: &Job<'a>) -> Result<Self> {
        Self::of(job.data, job.rows, job.recipe)
    }

    pub(crate) fn of(data: &'a Dataset, rows: &[u32], recipe: &Recipe) -> Result<Self> {
        let labels = data.classes()?;
        let (rows, classes) = labels.labelled(rows);
        let mut counts = vec![0; labels.classes().len()];
        classes.iter().for_each(|&class| counts[class as usize] += 1);
        if counts.iter().filter(|&&count| count > 0).count() < 2 {
            return Err(
                Error::input("the training rows hold fewer than two classes").in_file(data.name())
            );
        }
        if labels.positive().is_none() && recipe.threshold.is_some() {
            return Err(usage!(
                "a threshold needs two classes, and there are {}; make two with [positive]",
                counts.len()
            ));
        }
        if let Some(Threshold::Sensitivity(_)) = recipe.threshold {
            labels.check_positive_for("a sensitivity")?;
        }
        if super::signs::directed_column(data)?.is_some() {
            labels.check_positive_for("a direction")?;
        }
        let groups = data.patients_of(&rows);
        let weights = data.weights().of(&rows);
        Ok(Self { labels, rows, classes, groups, weights, counts })
    }

    /// What `core`'s trainers learn to predict at each position.
    pub(crate) fn targets(&self) -> Targets<'_> {
        let plain = Targets::classes(&self.classes);
        self.weights.as_ref().map_or(plain, |weights| plain.weighted(weights))
    }

    pub(crate) fn weights(&self) -> Weights<'_> {
        Weights(self.weights.as_deref())
    }

    /// The mean weight of each class's rows, or 1 if it has none.
    pub(crate) fn mean_weights(&self) -> Vec<f64> {
        let mut sums = vec![[0.0; 2]; self.counts.len()];
        for (position, &class) in self.classes.iter().enumerate() {
            let [weight, rows] = sums[class as usize];
            sums[class as usize] = [weight + self.weights().at(position), rows + 1.0];
        }
        sums.into_iter()
            .map(|[weight, rows]| if rows > 0.0 { weight / rows } else { 1.0 })
            .collect()
    }

    /// Each position's weight in a bootstrap: its own, for each time that it was `drawn`.
    pub(crate) fn drawn_weights(&self, drawn: &[u32]) -> Vec<f32> {
        let mut weights = vec![0.0; self.rows.len()];
        drawn.iter().for_each(|&position| {
            weights[position as usize] += self.weights().at(position as usize) as f32
        });
        weights
    }

    /// Puts the rows in a random order.
    pub(crate) fn shuffle(&mut self, seed: u64) {
        let mut order = Vec::from_iter(0..self.rows.len() as u32);
        crate::base::Random::new(seed, u64::from_be_bytes(*b"labelled")).shuffle(&mut order);
        *self = self.at(&order);
    }

    /// The rows at these positions.
    fn at(&self, positions: &[u32]) -> Self {
        Self {
            rows: pick(&self.rows, positions),
            groups: pick(&self.groups, positions),
            ..self.relabelled(positions)
        }
    }

    /// The number of rows that the counts are of.
    pub(crate) fn total(&self) -> usize {
        self.counts.iter().sum()
    }

    /// Keeps the rows whose number in the data passes a test.
    pub(crate) fn retain(&mut self, keep: impl Fn(u32) -> bool) {
        let kept = (0..).zip(&self.rows).filter(|&(_, &row)| keep(row)).map(|(at, _)| at);
        *self = self.at(&Vec::from_iter(kept));
    }

    /// The same rows, each with the class and weight of the one at another position. A weight goes
    /// with its class, on which it may depend.
    pub(crate) fn relabelled(&self, donors: &[u32]) -> Self {
        let (classes, weights) = (pick(&self.classes, donors), self.weights().of(donors));
        let mut counts = vec![0; self.counts.len()];
        classes.iter().for_each(|&class| counts[class as usize] += 1);
        let (rows, groups) = (self.rows.clone(), self.groups.clone());
        Self { labels: self.labels, rows, classes, groups, weights, counts }
    }

    /// Up to `most` folds of these rows, by position. Classes too rare to be in every fold are
    /// never held out. There are none if fewer than two classes are left.
    pub(crate) fn folds(&self, most: usize, seed: u64) -> Vec<Split> {
        let attempt = |folds: usize| {
            let common =
                |position: &u32| self.counts[self.classes[*position as usize] as usize] >= folds;
            let (divided, kept): (Vec<u32>, Vec<u32>) =
                (0..self.rows.len() as u32).partition(common);
            if self.counts.iter().filter(|&&count| count >= folds).count() < 2 {
                return None;
            }
            let mut splits = split::folds(
                &pick(&self.classes, &divided),
                Some(&pick(&self.groups, &divided)),
                folds,
                1,
                seed,
            )
            .ok()?;
            for split in &mut splits {
                let positions = split.train.iter_mut().chain(&mut split.test);
                positions.for_each(|position| *position = divided[*position as usize]);
                split.train.extend(&kept);
            }
            Some(splits)
        };
        (2..=most).rev().find_map(attempt).unwrap_or_default()
    }

    /// Whether one fold holds out so many rows that it is enough to choose among settings.
    pub(crate) fn is_decisive(&self, fold: &Split) -> bool {
        let mut counts = vec![0; self.counts.len()];
        fold.test
            .iter()
            .for_each(|&position| counts[self.classes[position as usize] as usize] += 1);
        fold.test.len() - counts.into_iter().max().unwrap_or(0) >= DECISIVE_ROWS
    }

    /// Whether each of these positions is in the positive class, if there are two classes.
    pub(crate) fn truths(&self, positions: &[u32]) -> Option<Vec<bool>> {
        let positive = self.labels.positive()?;
        Some(
            positions.iter().map(|&position| self.classes[position as usize] == positive).collect(),
        )
    }

    /// The recipe's threshold, given the positive class's probability at positions that were held
    /// out when it was predicted.
    pub(crate) fn threshold(
        &self,
        job: &Job<'_>,
        positions: &[u32],
        probabilities: &[f32],
    ) -> Result<f32> {
        let Some(truths) = self.truths(positions) else { return Ok(0.5) };
        // The papers' models are not calibrated, so only their labels count.
        let trust = if job.recipe.preset == Preset::Paper { 0.0 } else { TRUST };
        let weights = self.weights().of(positions);
        let scores = Scores::weighted(probabilities, &truths, Weights(weights.as_deref()))?;
        threshold_rule(job).choose(&scores, trust)
    }

    /// The weighted share of the positive class, if there are two.
    fn prevalence(&self) -> Option<f64> {
        let masses = self.mean_weights().into_iter().zip(&self.counts);
        let masses = Vec::from_iter(masses.map(|(mean, &rows)| mean * rows as f64));
        Some(masses[self.labels.positive()? as usize] / masses.iter().sum::<f64>())
    }

    /// Puts the stages together as a model, with a mixture of the job's rows if they are a table.
    pub(crate) fn assemble(
        &self,
        job: &Job<'_>,
        stages: Stages<'_>,
        threshold: f32,
        notes: &mut Notes,
    ) -> Result<Model> {
        let mut storage = Vec::new();
        let mut decision = decision(self.labels, &mut storage)?;
        if self.labels.positive().is_some() {
            decision.threshold = threshold;
            notes.threshold = Some(ThresholdRule::of(threshold_rule(job)));
        }
        notes.positive.clone_from(&job.data.roles().positive);
        // A measurement that was cut into two classes must not bring its values into the model.
        if self.labels.spellings().len() <= self.labels.classes().len().max(FEW_LABEL_VALUES) {
            let is_common = |value: &String| self.labels.is_common(value);
            notes.source.label_values =
                self.labels.spellings().iter().filter(|value| is_common(value)).cloned().collect();
            let negative =
                self.labels.negative_values().into_iter().map(str::to_owned).filter(is_common);
            notes.negative = notes.positive.is_some().then(|| negative.collect());
        }
        let classifier = Some((stages.classifier, decision));
        let pipeline = Pipeline::new(stages.encoder, stages.representation, classifier)?;
        let (drawn, mut means) = (job.data.representative(&self.rows), stages.input_means.to_vec());
        notes.is_weighted = self.weights.is_some();
        notes.weight_column =
            job.data.weight_name().filter(|_| notes.is_weighted).map(str::to_owned);
        if notes.is_weighted && !drawn.is_empty() {
            let binding = Binding::new(&stages.encoder, &notes.source, job.data)?;
            means = inputs::means(&binding.encode(&drawn)?.rows()?);
        }
        notes.prevalence = self.prevalence().filter(|_| notes.is_weighted);
        let (mut words, training) = (Vec::new(), (&means[..], self.total()));
        let mixture = super::mixture::fit(job, &stages.encoder, training, &mut words)?;
        let pipeline = mixture.map_or(Ok(pipeline), |mixture| pipeline.with_mixture(mixture))?;
        let model = Model::with_notes(pipeline.with_input_means(&means)?, notes)?;
        let summary = TrainingSummary::new(
            &model,
            job.data,
            (&drawn, &job.data.patients_of(&drawn)),
            &self.counts,
        )?;
        model.with_summary(&summary)
    }
}

fn pick(values: &[u32], positions: &[u32]) -> Vec<u32> {
    positions.iter().map(|&position| values[position as usize]).collect()
}

/// The classes of these labels, packed in `storage`, with a threshold of one half.
pub(super) fn decision<'a>(labels: &Labels, storage: &'a mut Vec<u32>) -> Result<Decision<'a>> {
    let names = labels.classes().iter().map(String::as_str);
    storage.resize(Names::packed_len(names.clone()), 0);
    let positive = labels.positive().unwrap_or(1) as usize;
    Ok(Decision { positive, ..Decision::new(Names::pack(names, storage)?) })
}

/// The fitted parts of a classifier.
pub(crate) struct Stages<'a> {
    pub(crate) encoder: Encoder<'a>,
    pub(crate) representation: Option<Representation<'a>>,
    pub(crate) classifier: Classifier<'a>,
    pub(crate) input_means: &'a [f32],
}

/// Both papers decide at one half.
pub(crate) fn threshold_rule(job: &Job<'_>) -> Threshold {
    let is_paper = job.recipe.preset == Preset::Paper;
    job.recipe.threshold.unwrap_or(if is_paper {
        Threshold::Fixed(0.5)
    } else {
        Threshold::BestKappa
    })
}
