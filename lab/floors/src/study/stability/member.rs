//! One bootstrap of one pipeline: its own features, and a lasso on them for each labelling.

use nrbm_core::lasso::Settings;
use nrbm_core::{Representation, Rows};

use super::Weights;
use super::control::Moments;
use super::groups::{Cluster, clusters};
use super::study::Study;
use super::weights::Loadings;
use crate::base::{Message, Result};
use crate::fit::stacked::{self, Features};
use crate::fit::{Job, cancelled, lasso};
use crate::model::Model;

/// A lasso for the log-odds of the positive class.
#[derive(Clone)]
pub(super) struct Score {
    pub(super) weights: Vec<f32>,
    pub(super) intercept: f32,
    pub(super) converged: bool,
}

impl Score {
    pub(super) fn fit(
        study: &Study<'_>,
        job: &Job<'_>,
        settings: &Settings,
        features: Rows<'_>,
        classes: &[u32],
    ) -> Result<Self> {
        if job.observer.should_stop() {
            return Err(cancelled());
        }
        lasso::solve(job, settings, features, classes, |linear, converged| {
            let (weights, intercept) = linear.score(1).unwrap_or_default();
            Ok(Self { weights: weights.to_vec(), intercept, converged }.facing(study.positive))
        })
    }

    /// Turns the log-odds of class 1 into those of `class`, and back.
    pub(super) fn facing(mut self, class: u32) -> Self {
        if class == 0 {
            self.weights.iter_mut().chain([&mut self.intercept]).for_each(|x| *x = 0.0 - *x);
        }
        self
    }

    pub(super) fn log_odds(&self, features: &Rows<'_>) -> Vec<f64> {
        let of_row = |row| {
            let mut sum = f64::from(self.intercept);
            features.for_each_nonzero(row, |at, value| sum += f64::from(self.weights[at] * value));
            sum
        };
        (0..features.len()).map(of_row).collect()
    }
}

/// Features learned from some rows.
pub(super) struct Learned {
    pub(super) model: Option<Model>,
    pub(super) warnings: Vec<Message>,
}

impl Learned {
    pub(super) fn new(study: &Study<'_>, job: Job<'_>, inputs: Rows<'_>) -> Result<Self> {
        let Some(mut fit) = stacked::represent(job, study.fitted.encoder(), inputs)? else {
            return Ok(Self { model: None, warnings: Vec::new() });
        };
        Ok(Self { warnings: std::mem::take(&mut fit.messages), model: Some(fit.finished()?) })
    }

    pub(super) fn representation(&self) -> Option<Representation<'_>> {
        self.model.as_ref()?.pipeline().representation()
    }

    pub(super) fn loadings(&self, features: &Rows<'_>) -> Option<Loadings> {
        let inputs = self.model.as_ref()?.pipeline().encoder().inputs();
        Some(Loadings::new(self.representation()?, inputs, features))
    }
}

pub(super) struct Member {
    pub(super) learned: Learned,
    /// These four are for the real labels.
    pub(super) score: Score,
    pub(super) paper: Vec<f32>,
    pub(super) slope: Vec<f32>,
    pub(super) clusters: Vec<Cluster>,
    /// The inputs' weights of the chosen kind, for the real labels and then for each shuffle.
    pub(super) weights: Vec<Vec<f32>>,
    /// The log-odds of the rows that the bootstrap left out.
    pub(super) left_out: Vec<f64>,
}

impl Member {
    /// `settings` has the lasso's for each labelling.
    pub(super) fn fit(
        study: &Study<'_>,
        job: Job<'_>,
        index: usize,
        settings: &[Settings],
    ) -> Result<Self> {
        let split = &study.bootstraps[index];
        // A seed of its own, or the bootstraps would agree by starting from the same weights.
        let mut recipe = job.recipe.clone();
        recipe.seed = Some(job.seed().wrapping_add(1 + index as u64));
        let job = Job { recipe: &recipe, ..job };
        let drawn: Vec<u32> =
            split.train.iter().map(|&at| study.labellings[0].rows[at as usize]).collect();
        let mut learned = Learned::new(study, job, study.fitted.encode(job.data, &drawn)?.rows()?)?;
        let features = Features::new(&job, learned.model.as_ref(), study.inputs)?;
        let features = features.rows()?;
        let training = features.select(&split.train)?;
        let loadings = learned.loadings(&training);
        let on_inputs = |score: &Score, kind: Weights| match (&loadings, kind) {
            (None, _) => score.weights.clone(),
            (Some(loadings), Weights::Paper) => loadings.paper(&score.weights),
            (Some(loadings), Weights::Slope) => loadings.slope(&score.weights),
        };
        let fit = |(labelling, settings): (&crate::fit::decision::Labelled<'_>, &Settings)| {
            Score::fit(study, &job, settings, training, &labelling.classes)
        };
        let mut scores: Vec<Score> =
            study.labellings.iter().zip(settings).map(fit).collect::<Result<_>>()?;
        if !scores.iter().all(|score| score.converged) {
            learned.warnings.push(stacked::not_converged());
        }
        let weights = scores.iter().map(|score| on_inputs(score, study.options.weights)).collect();
        let score = scores.swap_remove(0);
        let clusters = loadings
            .as_ref()
            .map(|loadings| clusters(loadings, &score.weights, &Moments::of(&training).spreads));
        Ok(Self {
            learned,
            paper: on_inputs(&score, Weights::Paper),
            slope: on_inputs(&score, Weights::Slope),
            clusters: clusters.unwrap_or_default(),
            weights,
            left_out: score.log_odds(&features.select(&split.test)?),
            score,
        })
    }
}
