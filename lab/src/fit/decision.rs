//! What every classifier shares: its labelled rows, inner folds, threshold and file.

use nrbm_core::encode::{Encoder, Names};
use nrbm_core::{Classifier, Decision, Pipeline, Representation, Targets};

use super::baseline::{Baseline, CAUSES};
use super::{Job, Preset, Recipe};
use crate::base::{Error, Message, Result, usage};
use crate::dataset::split::{self, Split, alternating};
use crate::dataset::{Dataset, Horizons, Labels};
use crate::metrics::{End, FollowUp, Scores, Threshold, Timeline, Weights};
use crate::model::summary::TrainingSummary;
use crate::model::{Binding, Model, Notes, ThresholdRule, inputs};
use nrbm_core::hazards::Hazards;

/// With fewer patients than this in a class, a fitted slope would add more error than it removes.
pub(super) const LEAST_FOR_SLOPE: usize = 30;
/// The share of the calibrated probabilities, against the labels, in choosing a threshold.
pub(super) const TRUST: f64 = 0.75;

/// A decisive fold has this many rows outside its commonest class.
const DECISIVE_ROWS: usize = 1000;
/// With fewer competing events, every row is given the same hazard of them.
const LEAST_COMPETING: usize = 20;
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
    /// For the time to an event. A row's class is then 1 if its follow-up ended in the cause that is being learned.
    pub(crate) timing: Option<Timing>,
}

/// The training rows' follow-ups.
#[derive(Clone)]
pub(crate) struct Timing {
    pub(crate) follow_ups: Vec<FollowUp>,
    pub(crate) horizons: Horizons,
    pub(crate) cause: End,
    /// Each row's cumulative hazard, were all scores equal.
    expected: Vec<f32>,
}

/// The rows among some whose outcome is known: their places among those, whether each is positive, and its weight.
pub(crate) type Known = (Vec<usize>, Vec<bool>, Option<Vec<f32>>);

impl<'a> Labelled<'a> {
    pub(crate) fn new(job: &Job<'a>) -> Result<Self> {
        Self::of(job.data, job.rows, job.recipe)
    }

    pub(crate) fn of(data: &'a Dataset, rows: &[u32], recipe: &Recipe) -> Result<Self> {
        let labels = data.classes()?;
        let (rows, classes) = labels.labelled(rows);
        let mut counts = vec![0; labels.classes().len()];
        classes.iter().for_each(|&class| counts[class as usize] += 1);
        let horizons = data.times().map(|times| times.horizons(recipe.horizon.as_ref()));
        let horizons = horizons.transpose().map_err(|error| error.in_file(data.name()))?;
        if horizons.is_none() && recipe.horizon.is_some() {
            return Err(usage!(
                "[horizon] is for the time to an event; name the follow-up with [time]"
            ));
        }
        if horizons.is_some() && counts[1] == 0 {
            return Err(Error::input("no training row has the event").in_file(data.name()));
        }
        if horizons.is_none() && counts.iter().filter(|&&count| count > 0).count() < 2 {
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
        let timing = data.times().zip(horizons).map(|(times, horizons)| Timing {
            follow_ups: pick(&times.follow_ups, &rows),
            horizons,
            cause: End::Event,
            expected: Vec::new(),
        });
        Ok(Self { labels, rows, classes, groups, weights, counts, timing }.counted())
    }

    /// With all that follows from each row's outcome.
    fn counted(mut self) -> Self {
        if let Some(Timing { follow_ups, cause, expected, .. }) = &mut self.timing {
            self.classes = follow_ups.iter().map(|own| u32::from(own.end == *cause)).collect();
            let timeline = Timeline::new(
                follow_ups,
                Weights(self.weights.as_deref()),
                0..follow_ups.len() as u32,
            );
            *expected = timeline.expected(*cause, &vec![0.0; follow_ups.len()]);
        }
        self.counts.fill(0);
        self.classes.iter().for_each(|&class| self.counts[class as usize] += 1);
        self
    }

    /// What a fit's loss on held-out rows is called.
    pub(crate) fn loss_name(&self) -> &'static str {
        if self.timing.is_some() { "held_out_partial_loss" } else { "held_out_log_loss" }
    }

    /// Every position.
    pub(crate) fn positions(&self) -> Vec<u32> {
        (0..self.rows.len() as u32).collect()
    }

    /// The same rows, for learning the hazard of what competes with the event, if there is enough of that.
    pub(crate) fn competing(&self) -> Option<Self> {
        let mut own = self.relabelled(&self.positions());
        own.timing.as_mut()?.cause = End::Competing;
        Some(own.counted()).filter(|own| own.counts[1] >= LEAST_COMPETING)
    }

    /// The follow-ups at these positions, and the cause that is being learned.
    pub(crate) fn timeline(&self, positions: &[u32]) -> Option<(Timeline<'_>, End)> {
        let timing = self.timing.as_ref()?;
        Some((
            Timeline::new(&timing.follow_ups, self.weights(), positions.iter().copied()),
            timing.cause,
        ))
    }

    /// A baseline hazard of all the rows, in which no cause has a score yet.
    pub(crate) fn baseline(&self) -> Option<Baseline<'_>> {
        let mut baseline = Baseline::new(
            self.timeline(&self.positions())?.0,
            &self.groups,
            &self.timing.as_ref()?.horizons,
        );
        CAUSES.into_iter().for_each(|cause| baseline.fit_constant(cause));
        Some(baseline)
    }

    /// What the user should be told of the horizons.
    pub(crate) fn note(&self, job: &Job<'_>) -> Option<Message> {
        let horizons = &self.timing.as_ref().filter(|_| job.recipe.horizon.is_none())?.horizons;
        Some(job.data.times()?.note_on(horizons))
    }

    /// What `core`'s trainers learn to predict at each position.
    pub(crate) fn targets(&self) -> Targets<'_> {
        self.targets_expecting(self.timing.as_ref().map(|timing| &timing.expected[..]))
    }

    /// The same, given each row's cumulative baseline hazard if the outcome is a time.
    pub(crate) fn targets_expecting<'s>(&'s self, expected: Option<&'s [f32]>) -> Targets<'s> {
        let plain = expected
            .map_or(Targets::classes(&self.classes), |own| Targets::times(&self.classes, own));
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
        let (rows, groups, counts) = (self.rows.clone(), self.groups.clone(), self.counts.clone());
        let timing = self
            .timing
            .as_ref()
            .map(|own| Timing { follow_ups: pick(&own.follow_ups, donors), ..own.clone() });
        Self { labels: self.labels, rows, classes, groups, weights, counts, timing }.counted()
    }

    /// Up to `most` folds of these rows, by position. Classes too rare to be in every fold are
    /// never held out. There are none if fewer than two classes are left.
    pub(crate) fn folds(&self, most: usize, seed: u64) -> Vec<Split> {
        let attempt = |folds: usize| {
            let common =
                |position: &u32| self.counts[self.classes[*position as usize] as usize] >= folds;
            let (divided, kept): (Vec<u32>, Vec<u32>) =
                (0..self.rows.len() as u32).partition(common);
            let (mut strata, common) = (
                pick(&self.classes, &divided),
                self.counts.iter().filter(|&&count| count >= folds).count(),
            );
            if self.timing.is_some() && common < 2 && self.counts[1] >= 2 * folds {
                strata = alternating(strata.len());
            } else if common < 2 {
                return None;
            }
            let mut splits =
                split::folds(&strata, Some(&pick(&self.groups, &divided)), folds, 1, seed).ok()?;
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
        let commonest = counts.iter().copied().max().unwrap_or(0);
        (if self.timing.is_some() { counts[1] } else { fold.test.len() - commonest })
            >= DECISIVE_ROWS
    }

    /// Whether each of these positions is in the positive class, if there are two classes.
    pub(crate) fn truths(&self, positions: &[u32]) -> Option<Vec<bool>> {
        let positive = self.labels.positive()?;
        Some(
            positions.iter().map(|&position| self.classes[position as usize] == positive).collect(),
        )
    }

    /// Of these positions, those where it is known whether the row is in a `class`. For times, that is
    /// whether the event came by the first horizon, and the weights allow for censoring.
    pub(crate) fn known(&self, positions: &[u32], class: u32) -> Known {
        let Some(timing) = &self.timing else {
            let truths = positions.iter().map(|&at| self.classes[at as usize] == class).collect();
            return ((0..positions.len()).collect(), truths, self.weights().of(positions));
        };
        let (own, weights) = (pick(&timing.follow_ups, positions), self.weights().of(positions));
        let mut known = (Vec::new(), Vec::new(), Vec::new());
        let timeline = Timeline::new(&own, Weights(weights.as_deref()), 0..own.len() as u32);
        timeline.known_at(timing.horizons.times[0], |at, has_event, weight| {
            known.extend([(at, has_event, weight)])
        });
        (known.0, known.1, Some(known.2))
    }

    /// The recipe's threshold, given the positive class's probability at positions that were held
    /// out when it was predicted.
    pub(crate) fn threshold(
        &self,
        job: &Job<'_>,
        positions: &[u32],
        probabilities: &[f32],
    ) -> Result<f32> {
        let Some(positive) = self.labels.positive() else { return Ok(0.5) };
        let (mut places, mut truths, mut weights) = self.known(positions, positive);
        if self.timing.is_some() && truths.iter().all(|&own| own == truths[0]) {
            (places, truths, weights) = Default::default();
        }
        let probabilities = &Vec::from_iter(places.into_iter().map(|at| probabilities[at]));
        // The papers' models are not calibrated, so only their labels count.
        let trust = if job.recipe.preset == Preset::Paper { 0.0 } else { TRUST };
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
        if let Some(timing) = &self.timing {
            (notes.positive, notes.negative, notes.source.label_values) = Default::default();
            (notes.endings, notes.horizons) =
                (job.data.roles().endings.clone(), Some(timing.horizons.clone()));
        }
        let classifier = Some((stages.classifier, decision));
        let pipeline = Pipeline::with_stages(
            stages.encoder,
            stages.representation,
            classifier,
            stages.hazards,
        )?;
        let (drawn, mut means) = (job.data.representative(&self.rows), stages.input_means.to_vec());
        notes.is_weighted = self.weights.is_some();
        notes.weight_column =
            job.data.weight_name().filter(|_| notes.is_weighted).map(str::to_owned);
        if notes.is_weighted && !drawn.is_empty() {
            let binding = Binding::new(&stages.encoder, &notes.source, job.data)?;
            means = inputs::means(&binding.encode(&drawn)?.rows()?);
        }
        notes.prevalence = self.prevalence().filter(|_| notes.is_weighted && self.timing.is_none());
        let (mut words, training) = (Vec::new(), (&means[..], self.total()));
        let mixture = super::mixture::fit(job, &stages.encoder, training, &mut words)?;
        let pipeline = mixture.map_or(Ok(pipeline), |mixture| pipeline.with_mixture(mixture))?;
        let mut model = Model::with_notes(pipeline.with_input_means(&means)?, notes)?;
        if job.recipe.integer == Some(true) {
            model =
                super::integer::round(model.pipeline(), Some((job.data, &self.rows)), job.runtime)?;
        }
        let summary = TrainingSummary::new(
            &model,
            job.data,
            (&drawn, &job.data.patients_of(&drawn)),
            &self.counts,
            job.runtime,
        )?;
        model.with_summary(&summary)
    }
}

fn pick<T: Copy>(values: &[T], positions: &[u32]) -> Vec<T> {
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
    pub(crate) hazards: Option<Hazards<'a>>,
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
