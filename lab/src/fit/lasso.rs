//! Running a lasso or net to convergence, and choosing its beta by cross-validation.

use crate::metrics::{Timeline, Weights};
use nrbm_core::lasso::{Linear, Settings, Sign, Trainer};
use nrbm_core::{Compute, Kernel, Rows, Targets};

use super::decision::Labelled;
use super::{Job, Preset, Recipe, net};
use crate::base::Result;
use crate::dataset::split::Split;

const FOLDS: usize = 5;
/// Each beta of the path is this share of the one before. A long table's loss is flatter, and has the second.
const PATH_RATIOS: [f32; 2] = [0.75, 0.6];
const PATH_LENGTH: usize = 25;
/// Further on, a net with more inputs than rows would give nearly all of them a weight.
const WIDE_NET_PATH_LENGTH: usize = 11;
/// The path ends once this many betas running have failed to lower the held-out loss.
const PATIENCE: usize = 3;
/// Held-out predictions need less precision than reported weights do.
const FOLD_TOLERANCE: f32 = 1e-4;
/// The baseline hazard is in single precision, so a fit to times cannot settle as finely as one to classes.
const TIMED_TOLERANCE: f32 = 2e-6;
/// Two classes take a handful of steps. More can take thousands, when they are nearly separable.
const MOST_STEPS: usize = 2000;

/// The recipe's settings for these inputs, with the paper's beta unless it gives one.
pub(crate) fn settings(recipe: &Recipe, classes: usize, inputs: &Rows<'_>) -> Settings {
    let mut settings = Settings::new(classes);
    settings.beta = recipe.beta.unwrap_or(settings.beta);
    let usual = if recipe.kind.is_net() { net::usual_ridge(inputs) } else { settings.ridge };
    settings.ridge = recipe.ridge.unwrap_or(usual);
    settings
}

/// Whether beta is left to cross-validation. The paper has no net, and so no beta for one.
pub(crate) fn is_tuned(recipe: &Recipe) -> bool {
    recipe.beta.is_none() && (recipe.preset == Preset::Auto || recipe.kind.is_net())
}

/// All that a trainer is given, apart from the labels.
#[derive(Clone, Copy)]
pub(crate) struct Problem<'a> {
    pub(crate) settings: Settings,
    pub(crate) features: Rows<'a>,
    /// The sign of each feature's weight, or none at all.
    pub(crate) signs: &'a [Sign],
}

impl<'a> Problem<'a> {
    /// The same, on these rows.
    pub(crate) fn on(self, rows: &'a [u32]) -> Result<Self> {
        Ok(Self { features: self.features.select(rows)?, ..self })
    }

    pub(crate) fn workspace(&self) -> Result<Vec<u8>> {
        crate::base::memory::workspace(Trainer::workspace_size(&self.settings, &self.features)?)
    }

    /// A trainer that starts from zero, or from another model's weights.
    pub(crate) fn trainer<'w>(
        &self,
        targets: Targets<'_>,
        start: Option<&Linear<'_>>,
        workspace: &'w mut [u8],
    ) -> Result<Trainer<'w>> {
        let mut trainer = match start {
            None => Trainer::new(&self.settings, self.features, targets, workspace),
            Some(model) => {
                Trainer::resume(&self.settings, model, self.features, targets, workspace)
            }
        }?;
        if !self.signs.is_empty() {
            trainer.set_signs(self.signs)?;
        }
        Ok(trainer)
    }

    /// Fits it, and hands `receive` the model and whether it converged.
    pub(crate) fn solve<T>(
        &self,
        job: &Job<'_>,
        labelled: &Labelled<'_>,
        receive: impl FnOnce(Linear<'_>, bool) -> Result<T>,
    ) -> Result<T> {
        let (mut workspace, mut own) = (self.workspace()?, *self);
        if labelled.timing.is_some() {
            own.settings.tolerance = own.settings.tolerance.max(TIMED_TOLERANCE);
        }
        let mut trainer = own.trainer(labelled.targets(), None, &mut workspace)?;
        let converged = own.converge(&mut trainer, job, labelled, labelled.weights())?;
        receive(trainer.model(), converged)
    }

    /// Steps a trainer of this problem, whose rows have these `weights`. It returns whether that converged before the limit, or a request to stop.
    ///
    /// For times, the baseline hazard is fitted again to the scores before each step. That ends at the minimum of Cox's partial likelihood.
    pub(crate) fn converge(
        &self,
        trainer: &mut Trainer<'_>,
        job: &Job<'_>,
        labelled: &Labelled<'_>,
        weights: Weights<'_>,
    ) -> Result<bool> {
        let compute = Compute::new(job.runtime.kernel());
        let timed = labelled.timing.as_ref().map(|own| {
            (
                Timeline::new(
                    &own.follow_ups,
                    weights,
                    self.features.sources().map(|row| row as u32),
                ),
                own.cause,
            )
        });
        let mut scores = vec![0.0; timed.as_ref().map_or(0, |own| own.0.rows())];
        job.observer.learning();
        for _ in 0..MOST_STEPS {
            if let Some((timeline, cause)) = &timed {
                self.features
                    .sources()
                    .zip(trainer.scores())
                    .for_each(|(row, &score)| scores[row] = score as f32);
                let expected = timeline.expected(*cause, &scores);
                let targets = Targets::times(&labelled.classes, &expected);
                trainer.set_targets(
                    &self.features,
                    weights.0.map_or(targets, |own| targets.weighted(own)),
                )?;
            }
            if trainer.step(&compute)?.converged {
                return Ok(true);
            }
            if job.observer.should_stop() {
                break;
            }
        }
        Ok(false)
    }
}

/// A class that the model parts from all the others on these rows, with no overlap. Without a
/// penalty, its weights would grow for ever.
pub(crate) fn separated_class(
    model: &Linear<'_>,
    features: &Rows<'_>,
    classes: &[u32],
) -> Option<usize> {
    // For each class, its lowest log-odds among its own rows, and its highest among the others.
    let mut ends = vec![[f64::INFINITY, f64::NEG_INFINITY]; model.classes()];
    let mut logits = vec![0.0; model.classes()];
    for (position, &own) in classes.iter().enumerate() {
        for (class, logit) in logits.iter_mut().enumerate() {
            *logit = 0.0;
            if let Some((weights, intercept)) = model.score(class) {
                *logit = f64::from(intercept);
                features.for_each_nonzero(position, |at, value| {
                    *logit += f64::from(weights[at] * value)
                });
            }
        }
        // Against the strongest rival, which keeps the order where probabilities would round to 1.
        let best = (0..logits.len()).max_by(|&a, &b| logits[a].total_cmp(&logits[b]))?;
        let others = logits.iter().enumerate().filter(|&(class, _)| class != best);
        let second = others.map(|(_, &logit)| logit).reduce(f64::max)?;
        for (class, [lowest, highest]) in ends.iter_mut().enumerate() {
            let log_odds = logits[class] - if class == best { second } else { logits[best] };
            if class == own as usize {
                *lowest = lowest.min(log_odds);
            } else {
                *highest = highest.max(log_odds);
            }
        }
    }
    ends.iter().position(|[lowest, highest]| lowest.is_finite() && lowest > highest)
}

/// The settings to train with, and how they did on rows that were held out.
pub(crate) struct Choice {
    pub(crate) settings: Settings,
    /// The positions held out. There are none if the rows are too few.
    pub(crate) held_out: Vec<u32>,
    /// The positive class's probability at each, if there are two classes. For times, it is the score.
    pub(crate) probabilities: Vec<f32>,
    pub(crate) loss: Option<f64>,
}

/// Cross-validates the recipe's beta or, if it has none, a falling path of them.
pub(crate) fn choose(
    job: &Job<'_>,
    labelled: &Labelled<'_>,
    problem: Problem<'_>,
) -> Result<Choice> {
    let (settings, mut folds) = (problem.settings, labelled.folds(FOLDS, job.seed()));
    let is_long = folds.first().is_some_and(|first| labelled.is_decisive(first));
    folds.truncate(if is_long { 1 } else { FOLDS });
    let held_out = folds.iter().flat_map(|fold| fold.test.iter().copied()).collect();
    let mut choice = Choice { settings, held_out, probabilities: Vec::new(), loss: None };
    if folds.is_empty() {
        return Ok(choice);
    }
    let mut loose = problem;
    loose.settings.tolerance = FOLD_TOLERANCE;
    let room = |fold: &Split| loose.on(&fold.train)?.workspace();
    let mut workspaces = folds.iter().map(room).collect::<Result<Vec<_>>>()?;
    let mut trainers =
        job.runtime.map(folds.iter().zip(&mut workspaces), |(fold, workspace), _| {
            loose.on(&fold.train)?.trainer(labelled.targets(), None, workspace)
        })?;

    let kernel = job.runtime.kernel();
    let held_out_weight: f64 =
        choice.held_out.iter().map(|&at| labelled.weights().at(at as usize)).sum();
    let (mut beta, mut length, mut failures) = (settings.beta, 1, 0);
    if is_tuned(job.recipe) {
        let largest = trainers.iter_mut().map(|fold| fold.largest_beta(&Compute::new(kernel)));
        (beta, length) = (largest.fold(0.0, f32::max), PATH_LENGTH);
    }
    if job.recipe.kind.is_net() && problem.features.width() > problem.features.len() {
        length = length.min(WIDE_NET_PATH_LENGTH);
    }
    for _ in 0..length {
        let scored = job.runtime.map(trainers.iter_mut().zip(&folds), |(trainer, fold), _| {
            trainer.set_beta(beta)?;
            loose.on(&fold.train)?.converge(trainer, job, labelled, labelled.weights())?;
            score(&trainer.model(), kernel, labelled, &problem.features, &fold.test)
        })?;
        let loss = scored.iter().map(|fold| fold.0).sum::<f64>() / held_out_weight;
        failures += 1;
        if choice.loss.is_none_or(|best| loss < best) {
            (choice.settings.beta, choice.loss, failures) = (beta, Some(loss), 0);
            choice.probabilities = scored.into_iter().flat_map(|fold| fold.1).collect();
        }
        if failures == PATIENCE || job.observer.should_stop() {
            break;
        }
        beta *= PATH_RATIOS[usize::from(is_long)];
    }
    Ok(choice)
}

/// The weighted sum of the log loss at these positions, and the positive class's probability at each.
fn score(
    model: &Linear<'_>,
    kernel: Kernel,
    labelled: &Labelled<'_>,
    features: &Rows<'_>,
    positions: &[u32],
) -> Result<(f64, Vec<f32>)> {
    if let Some((timeline, cause)) = labelled.timeline(positions) {
        let all = scores(model, features, positions);
        let weight: f64 = positions.iter().map(|&at| labelled.weights().at(at as usize)).sum();
        return Ok((
            weight * timeline.loss(cause, &all),
            positions.iter().map(|&at| all[at as usize]).collect(),
        ));
    }
    let (mut row, mut logits) = (vec![0.0; features.width()], vec![0.0; model.classes()]);
    let (mut loss, mut probabilities) = (0.0, Vec::new());
    let is_sparse = 8 * features.select(positions)?.longest_row() < features.width();
    for &position in positions {
        if is_sparse {
            sparse_logits(model, features, position as usize, &mut logits);
        } else {
            features.copy_row(position as usize, &mut row);
            model.logits(kernel, &row, &mut logits)?;
        }
        let largest = logits.iter().copied().fold(f32::NEG_INFINITY, f32::max);
        let gap = |class: u32| f64::from(logits[class as usize] - largest);
        let total: f64 = (0..logits.len() as u32).map(|class| libm::exp(gap(class))).sum();
        let own = libm::log(total) - gap(labelled.classes[position as usize]);
        loss += labelled.weights().at(position as usize) * own;
        let positive = labelled.labels.positive();
        probabilities.extend(positive.map(|class| (libm::exp(gap(class)) / total) as f32));
    }
    Ok((loss, probabilities))
}

/// Of two classes, each row's log-odds, or 0 where it is not at these positions.
pub(crate) fn scores(model: &Linear<'_>, features: &Rows<'_>, positions: &[u32]) -> Vec<f32> {
    let (mut all, mut logits) = (vec![0.0; features.len()], [0.0; 2]);
    for &at in positions {
        sparse_logits(model, features, at as usize, &mut logits);
        all[at as usize] = logits[1];
    }
    all
}

/// A row's logits from its non-zeros alone.
fn sparse_logits(model: &Linear<'_>, features: &Rows<'_>, position: usize, logits: &mut [f32]) {
    for (class, logit) in logits.iter_mut().enumerate() {
        *logit = 0.0;
        if let Some((weights, intercept)) = model.score(class) {
            *logit = intercept;
            features.for_each_nonzero(position, |at, value| *logit += weights[at] * value);
        }
    }
}
