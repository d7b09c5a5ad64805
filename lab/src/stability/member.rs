//! The fits of one pipeline: on all the training rows, and on each bootstrap for each labelling.

use std::ops::Range;

use nrbm_core::lasso::{Settings, Sign};
use nrbm_core::{Representation, Rows};
use serde::{Deserialize, Serialize};

use super::average::Score;
use super::encoded::Encoded;
use super::groups::{self, Cluster};
use super::left_out::LeftOut;
use super::ranking::Ranking;
use super::weights::Loadings;
use super::{Study, Weights};
use crate::base::Result;
use crate::dataset::split::Split;
use crate::fit::basis::{Basis, Learned};
use crate::fit::lasso::{self, Problem};
use crate::fit::{Job, Recipe, stacked};
use crate::metrics::moments::Moments;
use crate::metrics::platt;
use crate::model::{ClassifierKind, ModelKind};

/// A bootstrap repeats rows, so it overfits more at the same beta. A net's is raised by this much.
const BOOTSTRAP_BETA: f32 = 1.4;
/// A looser tolerance than usual. The error that it leaves is far smaller than the differences
/// between bootstraps.
const TOLERANCE: f32 = 1e-4;

/// One of the pipelines that a study compares.
#[derive(Clone, Copy)]
pub(super) struct Candidate<'a> {
    pub(super) study: &'a Study<'a>,
    pub(super) job: Job<'a>,
    pub(super) encoded: &'a Encoded<'a>,
    pub(super) inputs: Rows<'a>,
}

/// A pipeline trained on all the training rows, with their real labels.
#[derive(Serialize, Deserialize)]
pub(super) struct Whole {
    pub(super) learned: Learned,
    pub(super) beta: f32,
    pub(super) clusters: Vec<Cluster>,
    /// An NMF's factors depend on each other, so several factorisations cannot be joined as RBMs
    /// are. The averaged model keeps this one, with the mean of these lassos, which were fitted on
    /// its factors for each bootstrap.
    pub(super) on_factors: Vec<(Score, LeftOut)>,
}

/// One bootstrap of a pipeline.
#[derive(Serialize, Deserialize)]
pub(super) struct Member {
    pub(super) learned: Learned,
    /// The inputs' weights of the chosen kind, for the real labels and then for each shuffle.
    pub(super) weights: Vec<Vec<f32>>,
    /// The top inputs, and the top columns, for each labelling.
    pub(super) inputs: Vec<Ranking>,
    pub(super) columns: Vec<Ranking>,
    /// The rest are for the real labels.
    pub(super) paper: Vec<f32>,
    pub(super) slope: Vec<f32>,
    pub(super) clusters: Vec<Cluster>,
    /// Its own score as a model saves it, then those of the further bootstraps that shared its parts.
    pub(super) scores: Vec<Score>,
    pub(super) left_out: LeftOut,
}

impl Member {
    pub(super) fn is_of(&self, pipeline: &Candidate<'_>) -> bool {
        self.weights.len() == pipeline.study.labellings.len()
            && self.paper.len() == pipeline.inputs.width()
            && self.left_out.rows() == pipeline.inputs.len()
    }
}

impl Candidate<'_> {
    pub(super) fn kind(&self) -> ModelKind {
        self.job.recipe.kind
    }

    pub(super) fn settings(&self, beta: Option<f32>) -> Settings {
        let mut settings = lasso::settings(self.job.recipe, 2, &self.inputs);
        (settings.beta, settings.tolerance) = (beta.unwrap_or(settings.beta), TOLERANCE);
        settings
    }

    fn is_tuned(&self) -> bool {
        !self.kind().has(ClassifierKind::Univariate) && lasso::is_tuned(self.job.recipe)
    }

    /// The beta that bootstraps use, given the one chosen for all the rows.
    pub(super) fn bootstrap_beta(&self, beta: f32) -> f32 {
        if self.kind().is_net() && self.is_tuned() { BOOTSTRAP_BETA * beta } else { beta }
    }

    fn learn(&self, job: Job<'_>, drawn: Option<&[u32]>) -> Result<Learned> {
        Learned::new(job, self.encoded.fitted.encoder(), self.inputs, drawn, &self.encoded.signs)
    }

    /// A shuffle chooses its beta as the real labels do.
    fn beta(&self, job: &Job<'_>, problem: Problem<'_>, labelling: usize) -> Result<f32> {
        if !self.is_tuned() {
            return Ok(problem.settings.beta);
        }
        job.observer.go_on()?;
        Ok(lasso::choose(job, &self.study.labellings[labelling], problem)?.settings.beta)
    }

    /// A fit to the real labels.
    fn score(&self, problem: Problem<'_>) -> Result<Score> {
        problem.solve(&self.job, &self.study.labellings[0], |linear, _| {
            Ok(Score::of(&linear, self.study.positive))
        })
    }

    pub(super) fn whole(&self) -> Result<Whole> {
        let learned = self.learn(self.job, None)?;
        let features = learned.basis.features(&self.job, self.inputs)?;
        let signs = learned.basis.signs(&self.encoded.signs);
        let mut problem =
            Problem { settings: self.settings(None), features: features.rows()?, signs: &signs };
        let beta = self.beta(&self.job, problem, 0)?;
        problem.settings.beta = beta;
        let (mut clusters, mut on_factors) = (Vec::new(), Vec::new());
        if !self.kind().has(ClassifierKind::Univariate) {
            clusters = self.clusters(&learned.basis, &self.score(problem)?, &problem.features);
        }
        if let Some(Representation::Nmf(_)) = learned.basis.representation() {
            on_factors = self.job.runtime.map(0..self.study.options.bootstraps, |index, _| {
                let (split, mut left_out) =
                    (self.study.bootstrap(index)?, LeftOut::new(self.inputs.len()));
                let score = self.score(problem.on(&split.train)?)?;
                left_out.add(&score, &problem.features, &split.test);
                Ok((score, left_out))
            })?;
        }
        Ok(Whole { learned, beta, clusters, on_factors })
    }

    pub(super) fn betas(&self, whole: &Whole, labellings: Range<usize>) -> Result<Vec<f32>> {
        if !self.is_tuned() {
            return Ok(vec![whole.beta; labellings.len()]);
        }
        let basis = &whole.learned.basis;
        let (features, signs) =
            (basis.features(&self.job, self.inputs)?, basis.signs(&self.encoded.signs));
        let problem =
            Problem { settings: self.settings(None), features: features.rows()?, signs: &signs };
        self.job.runtime.map(labellings, |labelling, runtime| {
            self.beta(&Job { runtime, ..self.job }, problem, labelling)
        })
    }

    fn clusters(&self, basis: &Basis, score: &Score, features: &Rows<'_>) -> Vec<Cluster> {
        groups::clusters(basis, &self.encoded.columns, &score.weights, features)
    }

    /// `betas` has the one chosen for each labelling.
    pub(super) fn member(&self, index: usize, betas: &[f32]) -> Result<Member> {
        let split = self.study.bootstrap(index)?;
        // A seed of its own, or the bootstraps would agree by starting from the same weights.
        let seed = Some(self.job.seed().wrapping_add(1 + index as u64));
        let recipe = &Recipe { seed, ..self.job.recipe.clone() };
        let learned = self.learn(Job { recipe, ..self.job }, Some(&split.train))?;
        let mut member = Member {
            learned,
            weights: Vec::new(),
            inputs: Vec::new(),
            columns: Vec::new(),
            paper: Vec::new(),
            slope: Vec::new(),
            clusters: Vec::new(),
            scores: Vec::new(),
            left_out: LeftOut::new(self.inputs.len()),
        };
        match self.kind().classifier() {
            Some(ClassifierKind::Univariate) => self.correlate(&mut member, &split),
            _ => self.regress(&mut member, &split, betas),
        }?;
        let (largest, spreads) =
            (self.study.sizes.last().copied().unwrap_or(0), &self.encoded.moments.spreads);
        for weights in &member.weights {
            member.columns.push(Ranking::new(&self.encoded.columns.effects(weights), largest));
            // The paper ranks inputs by their bare weights.
            let scale = |spread: &f64| if self.encoded.is_ranked { *spread as f32 } else { 1.0 };
            let sizes: Vec<f32> =
                weights.iter().zip(spreads).map(|(w, spread)| w * scale(spread)).collect();
            member.inputs.push(Ranking::new(&sizes, largest));
        }
        Ok(member)
    }

    /// Fits a lasso or net for each labelling, and then the further bootstraps that fall to this one.
    fn regress(&self, member: &mut Member, split: &Split, betas: &[f32]) -> Result<()> {
        let (study, basis) = (self.study, &member.learned.basis);
        let (features, signs) =
            (basis.features(&self.job, self.inputs)?, basis.signs(&self.encoded.signs));
        let settings = self.settings(Some(self.bootstrap_beta(betas[0])));
        let problem = Problem { settings, features: features.rows()?, signs: &signs };
        let drawn = problem.on(&split.train)?;
        let loadings = (basis.representation()).map(|representation| {
            Loadings::new(representation, self.inputs.width(), &drawn.features)
        });
        let on_inputs = |score: &Score, kind: Weights| match (&loadings, kind) {
            (None, _) => basis.saved_weights(&score.weights),
            (Some(loadings), Weights::Paper) => loadings.paper(&score.weights),
            (Some(loadings), Weights::Slope) => loadings.slope(&score.weights),
        };

        // A bootstrap is all the rows, each weighted by the times that it was drawn. So one copy of the
        // columns serves every labelling and every further bootstrap.
        let (real, mut workspace) = (&study.labellings[0], problem.workspace()?);
        let (mut trainer, mut converged) =
            (problem.trainer(real.targets(), None, &mut workspace)?, true);
        let mut scores = Vec::new();
        // The real labels come last, so that the further bootstraps go on from their fit.
        for (labelling, &beta) in study.labellings.iter().zip(betas).rev() {
            trainer.set_beta(self.bootstrap_beta(beta))?;
            let times = labelling.drawn_weights(&split.train);
            trainer.restart(&problem.features, labelling.targets().weighted(&times))?;
            converged &= problem.converge(
                &mut trainer,
                &self.job,
                labelling,
                crate::metrics::Weights(Some(&times)),
            )?;
            let score = Score::of(&trainer.model(), study.positive);
            member.weights.insert(0, on_inputs(&score, study.options.weights));
            scores = vec![score];
        }
        (member.paper, member.slope) =
            (on_inputs(&scores[0], Weights::Paper), on_inputs(&scores[0], Weights::Slope));
        member.clusters = self.clusters(basis, &scores[0], &drawn.features);
        member.left_out.add(&scores[0], &problem.features, &split.test);

        for index in
            (split.repeat..study.draws(self.kind())).step_by(study.options.bootstraps).skip(1)
        {
            self.job.observer.go_on()?;
            let split = study.bootstrap(index)?;
            let times = real.drawn_weights(&split.train);
            trainer.set_targets(&problem.features, real.targets().weighted(&times))?;
            converged &= problem.converge(
                &mut trainer,
                &self.job,
                real,
                crate::metrics::Weights(Some(&times)),
            )?;
            let score = Score::of(&trainer.model(), study.positive);
            member.left_out.add(&score, &problem.features, &split.test);
            scores.push(score);
        }
        let saved = |score: Score| Score { weights: basis.saved_weights(&score.weights), ..score };
        member.scores = scores.into_iter().map(saved).collect();
        member.learned.warnings.extend((!converged).then(|| stacked::not_converged(self.kind())));
        Ok(())
    }

    /// Weights each input so that its effect is its own correlation with the label. The score is
    /// the sum over the top inputs, scaled to fit the labels.
    fn correlate(&self, member: &mut Member, split: &Split) -> Result<()> {
        let (study, Encoded { moments, signs, .. }) = (self.study, self.encoded);
        let (drawn, basis) = (self.inputs.select(&split.train)?, &member.learned.basis);
        let (own, is_read) = (Moments::of(&drawn), basis.saved_weights(&vec![1.0; drawn.width()]));
        let weight = |(input, correlation): (usize, f64)| {
            let towards_one = if study.positive == 1 { correlation } else { -correlation };
            match signs.get(input) {
                _ if is_read[input] == 0.0 => 0.0,
                Some(Sign::Nonnegative) if towards_one < 0.0 => 0.0,
                Some(Sign::Nonpositive) if towards_one > 0.0 => 0.0,
                _ => (correlation / moments.spreads[input]) as f32,
            }
        };
        for labelling in &study.labellings {
            let found =
                own.correlations(&self.inputs, &split.train, &labelling.classes, study.positive)?;
            member.weights.push(found.into_iter().enumerate().map(weight).collect());
        }
        member.paper = member.weights[0].clone();
        let mut score = Score { weights: vec![0.0; drawn.width()], intercept: 0.0 };
        for &column in
            Ranking::new(&self.encoded.columns.effects(&member.paper), study.top).top(study.top)
        {
            let inputs = &self.encoded.columns.all[column as usize].inputs;
            score.weights[inputs.clone()].copy_from_slice(&member.paper[inputs.clone()]);
        }
        let sums: Vec<f32> =
            (0..drawn.len()).map(|row| score.log_odds(&drawn, row) as f32).collect();
        let truths = study.labellings[0].truths(&split.train).unwrap_or_default();
        let weights = study.labellings[0].weights().of(&split.train);
        let (slope, intercept) =
            platt(&sums, &truths, crate::metrics::Weights(weights.as_deref()))?;
        score.weights.iter_mut().for_each(|weight| *weight *= slope.max(0.0));
        score.intercept = intercept;
        member.left_out.add(&score, &self.inputs, &split.test);
        (member.slope, member.scores) = (score.weights.clone(), vec![score]);
        Ok(())
    }
}
