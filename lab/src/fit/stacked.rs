//! The lasso, on the inputs or on features that were learned from them without the labels.

use nrbm_core::encode::Encoder;
use nrbm_core::{Classifier, Representation, Rows};

use super::decision::{Labelled, Stages};
use super::rbm::Plan;
use super::{Fit, Job, ModelKind, Preset, lasso, nmf, rbm};
use crate::encoding::{self, Fitted, Numbers, Preference};
use crate::model::Notes;
use crate::{Model, Result};

/// The paper's number of hidden units and of factors.
const PAPER_HIDDEN: usize = 200;

pub(crate) const NOT_CONVERGED: &str = "the lasso did not converge, so its weights are approximate; a larger --beta or --ridge would help";

/// The encoder of all four pipelines. It never sees the labels, so they can be shuffled afterwards.
pub(crate) fn encoder(job: &Job<'_>, rows: &[u32]) -> Result<Fitted> {
    let columns = job.data.table().map_or(0, |table| table.columns().len());
    let numbers = match job.recipe.preset {
        Preset::Paper => Numbers::Bins,
        // So few rows cannot show the shape of each column's effect.
        Preset::Auto if columns > rows.len() => Numbers::Scaled,
        Preset::Auto => Numbers::Ramps,
    };
    let preference = Preference { numbers, knots: None, labels: None, by_column: true };
    encoding::fit(job.data, rows, &job.recipe.encoding, preference)
}

/// Learns the recipe's features from encoded rows. A plain lasso has none.
pub(crate) fn represent(
    job: Job<'_>,
    encoder: &Encoder<'_>,
    inputs: Rows<'_>,
) -> Result<Option<Fit>> {
    let (recipe, paper) = (job.recipe, job.recipe.preset == Preset::Paper);
    match recipe.kind {
        ModelKind::NmfLasso => {
            let usual = if paper { PAPER_HIDDEN } else { nmf::usual_factors(&inputs) };
            nmf::train(job, encoder, inputs, recipe.hidden.unwrap_or(usual)).map(Some)
        }
        ModelKind::NrbmLasso | ModelKind::RbmLasso => {
            let mut plan = Plan::new(recipe, &inputs);
            plan.settings.hidden = recipe.hidden.unwrap_or(PAPER_HIDDEN);
            rbm::train(job, encoder, inputs, plan, None).map(Some)
        }
        _ => Ok(None),
    }
}

/// What the lasso reads: learned features, or the inputs themselves.
pub(crate) struct Features<'a> {
    inputs: Rows<'a>,
    learned: Option<(Vec<f32>, usize)>,
}

impl<'a> Features<'a> {
    pub(crate) fn new(job: &Job<'_>, model: Option<&Model>, inputs: Rows<'a>) -> Result<Self> {
        let Some(pipeline) = model.map(Model::pipeline) else {
            return Ok(Self { inputs, learned: None });
        };
        let height = inputs.len().div_ceil(job.runtime.threads());
        let blocks = job.runtime.map((0..inputs.len()).step_by(height), |first, runtime| {
            crate::model::features(pipeline, inputs.slice(first..first + height), runtime)
        })?;
        Ok(Self { inputs, learned: Some((blocks.concat(), pipeline.features())) })
    }

    pub(crate) fn rows(&self) -> Result<Rows<'_>> {
        self.learned
            .as_ref()
            .map_or(Ok(self.inputs), |(values, width)| Ok(Rows::dense(values, *width)?))
    }
}

/// Notes that hold the settings of both stages.
pub(crate) fn notes(
    job: &Job<'_>,
    learned: Option<&Model>,
    rows: usize,
    settings: &nrbm_core::lasso::Settings,
) -> Notes {
    let mut notes = Notes::new(job.data, rows);
    notes.settings = learned.map(|model| model.settings().clone()).unwrap_or_default();
    notes.plain_rbm = job.recipe.kind == ModelKind::RbmLasso;
    let rule = if lasso::is_tuned(job.recipe) { "cross-validation" } else { "fixed" };
    notes.set("beta", settings.beta).set("beta_rule", rule).set("ridge", settings.ridge);
    notes.set("seed", job.seed());
    notes
}

pub(super) fn fit(job: Job<'_>) -> Result<Fit> {
    let labelled = Labelled::new(&job)?;
    let fitted = encoder(&job, &labelled.rows)?;
    let inputs = fitted.encode(job.data, &labelled.rows)?;
    let inputs = inputs.rows()?;
    let (learned, mut warnings) = match represent(job, fitted.encoder(), inputs)? {
        Some(fit) => (Some(fit.model), fit.warnings),
        None => (None, Vec::new()),
    };
    let features = Features::new(&job, learned.as_ref(), inputs)?;
    let features = features.rows()?;
    let choice = lasso::choose(&job, &labelled, features)?;
    let threshold = labelled.threshold(&job, &choice.held_out, &choice.probabilities)?;
    let mut notes = notes(&job, learned.as_ref(), inputs.len(), &choice.settings);
    if choice.held_out.is_empty() && lasso::is_tuned(job.recipe) {
        notes.set("beta_rule", "fixed");
        warnings.push(format!(
            "there are too few rows to choose beta, so it is {}",
            choice.settings.beta
        ));
    }
    let representation = learned.as_ref().and_then(|model| model.pipeline().representation());
    let representation = representation.map(|representation| match representation {
        Representation::Rbm(rbm) => Representation::Rbm(rbm.without_state()),
        other => other,
    });
    lasso::solve(&job, &choice.settings, features, &labelled.classes, |linear, converged| {
        let interrupted = job.observer.should_stop();
        if !converged && !interrupted {
            warnings.push(NOT_CONVERGED.to_owned());
        }
        let scores = (0..linear.classes()).filter_map(|class| linear.score(class));
        let used = scores.flat_map(|(weights, _)| weights).filter(|&&weight| weight != 0.0).count();
        if used == 0 {
            warnings
                .push("the lasso kept no weight, so every row gets the same prediction".to_owned());
        }
        notes.set("converged", converged).set("nonzero_weights", used);
        let (classifier, input_means) = (Classifier::Linear(linear), &encoding::means(&inputs));
        let stages = Stages { encoder: *fitted.encoder(), representation, classifier, input_means };
        let model = labelled.assemble(&job, stages, threshold, &mut notes)?;
        let measure = choice.loss.map(|loss| ("held_out_log_loss", loss));
        Ok(Fit { model, interrupted, measure, warnings })
    })
}
