//! A lasso or net, on the inputs or on features that were learned from them without the labels.

use nrbm_core::Classifier;
use nrbm_core::lasso::{Linear, Settings};

pub(crate) use times::Timed;

use super::basis::Learned;
use super::decision::{Labelled, Stages};
use super::lasso::{self, Problem};
use super::{Fit, Job, Recipe, signs};
use crate::base::{Message, Result, message, quote};
use crate::dataset::Dataset;
use crate::fit::Numbers;
use crate::fit::encoding::{self, Fitted, Preference};
use crate::model::{ClassifierKind, ModelKind, Notes};

/// The most ramps for each number. It is enough for a count to get a step at each of its values.
const MOST_RAMPS: usize = 16;
/// Tables with more columns than this get as many ramps as the encoder can afford.
const WIDE_TABLE: usize = 128;

/// What a message calls the last stage.
fn solver(kind: ModelKind) -> &'static str {
    if kind.is_net() { "net" } else { "lasso" }
}

pub(crate) fn not_converged(kind: ModelKind) -> Message {
    message!(
        "the {} did not converge, so its weights are approximate; a larger [beta] or [ridge] would help",
        solver(kind)
    )
}

fn separation(kind: ModelKind, classes: &[String], class: usize) -> Message {
    let parted = match classes {
        [_, _] => "the two classes".to_owned(),
        _ => format!("{} from the other classes", quote(&classes[class])),
    };
    message!(
        "perfect separation: the {} parts {} in every training row, so only the penalty limits \
         its weights, and its probabilities may be too sure; check for a column that gives the \
         label away; with few rows for the columns, trust only what [:evaluate] finds",
        solver(kind),
        parted
    )
}

/// A pipeline's encoder. The labels shape only a net's clearest columns, so they can be shuffled afterwards.
pub(crate) fn encoder(data: &Dataset, recipe: &Recipe, rows: &[u32]) -> Result<Fitted> {
    let columns = data.table().map_or(0, |table| table.columns().len());
    let width = data
        .matrix()
        .filter(|matrix| matrix.columns > 2 * WIDE_TABLE)
        .map_or(columns, |matrix| matrix.columns);
    let numbers = match recipe.kind.takes_ranks() {
        // So few rows cannot show the shape of each column's effect, nor place its ranks well.
        _ if width > rows.len() => Numbers::Scaled,
        true => Numbers::Ranks,
        false => Numbers::Ramps,
    };
    let fine = numbers == Numbers::Ramps
        && recipe.encoding.numbers.is_none()
        && (1..=WIDE_TABLE).contains(&columns);
    let knots = fine.then(|| (rows.len().isqrt() / 2).clamp(4, MOST_RAMPS));
    let labels = data.labels().filter(|own| {
        numbers == Numbers::Ranks && own.positive().is_some() && recipe.encoding.numbers.is_none()
    });
    let labels = labels.map(|own| own.labelled(rows).1).filter(|own| own.len() == rows.len());
    let mut preference =
        Preference { numbers, knots, labels: labels.as_deref(), ..Preference::CLASSIFIER };
    if !recipe.kind.takes_ranks() {
        preference = preference.or_papers(recipe);
    }
    encoding::fit(data, rows, &recipe.encoding, preference)
}

/// Notes that hold the settings of both stages.
pub(crate) fn notes(job: &Job<'_>, learned: &Learned, rows: usize, settings: &Settings) -> Notes {
    let (mut notes, kind) = (Notes::new(job.data, rows), job.recipe.kind);
    notes.settings = learned.settings.clone();
    notes.kind = Some(kind);
    if !kind.has(ClassifierKind::Univariate) {
        let rule = if lasso::is_tuned(job.recipe) { "cross-validation" } else { "fixed" };
        notes.set("beta", settings.beta).set("beta_rule", rule).set("ridge", settings.ridge);
    }
    notes.set("seed", job.seed());
    notes
}

pub(super) fn fit(job: Job<'_>) -> Result<Fit> {
    let (labelled, kind) = (Labelled::new(&job)?, job.recipe.kind);
    if !kind.is_linear() {
        signs::refuse_directions(job.data, kind)?;
    }
    let fitted = encoder(job.data, job.recipe, &labelled.rows)?;
    let signs = signs::of_inputs(fitted.encoder(), labelled.labels.positive())?;
    let inputs = fitted.encode(job.data, &labelled.rows)?;
    let inputs = inputs.rows()?;
    let learned = Learned::new(job, fitted.encoder(), inputs, None, &signs)?;
    let (basis, mut warnings) = (&learned.basis, learned.warnings.clone());
    let features = basis.features(&job, inputs)?;
    let problem = Problem {
        settings: lasso::settings(job.recipe, labelled.counts.len(), &inputs),
        features: features.rows()?,
        signs: &basis.signs(&signs),
    };
    let choice = lasso::choose(&job, &labelled, problem)?;
    warnings.extend(labelled.note(&job));
    let mut notes = notes(&job, &learned, inputs.len(), &choice.settings);
    if choice.held_out.is_empty() && lasso::is_tuned(job.recipe) {
        notes.set("beta_rule", "fixed");
        warnings.push(message!(
            "there are too few rows to choose beta, so it is {}",
            choice.settings.beta
        ));
    }
    let problem = Problem { settings: choice.settings, ..problem };
    problem.solve(&job, &labelled, |linear, converged| {
        let interrupted = job.observer.should_stop();
        if !converged && !interrupted {
            warnings.push(not_converged(kind));
        }
        let (mut parameters, mut used) = (Vec::new(), 0);
        for (weights, intercept) in (0..linear.classes()).filter_map(|class| linear.score(class)) {
            let weights = basis.saved_weights(weights);
            used += weights.iter().filter(|&&weight| weight != 0.0).count();
            parameters.extend(weights.into_iter().chain([intercept]));
        }
        if used == 0 {
            warnings.push(message!(
                "the {} kept no weight, so every row gets the same prediction",
                solver(kind)
            ));
        }
        if used > 0 && !interrupted && labelled.timing.is_none() {
            let class = lasso::separated_class(&linear, &problem.features, &labelled.classes);
            warnings.extend(class.map(|class| separation(kind, labelled.labels.classes(), class)));
        }
        notes.set("converged", converged).set("nonzero_weights", used);
        let (mut words, mut risks, width) = (
            Vec::new(),
            choice.probabilities.clone(),
            if kind.is_net() { inputs.width() } else { linear.inputs() },
        );
        let (mut classes, mut hazards) = (linear.classes(), None);
        if labelled.timing.is_some() {
            let scores = lasso::scores(&linear, &problem.features, &labelled.positions());
            let mut timed = Timed::new(&job, &labelled, (problem, basis), scores, &mut words)?;
            risks = timed.risks(&job, &choice.held_out, &choice.probabilities);
            (classes, hazards) = (timed.add_competing(&mut parameters), Some(timed.hazards));
        }
        let threshold = labelled.threshold(&job, &choice.held_out, &risks)?;
        let saved = match kind.is_net() || hazards.is_some() {
            true => Linear::new(width, classes, &parameters)?,
            false => linear,
        };
        let stages = Stages {
            encoder: *fitted.encoder(),
            representation: basis.representation(),
            classifier: Classifier::Linear(saved),
            input_means: &crate::model::inputs::means(&inputs),
            hazards,
        };
        let model = labelled.assemble(&job, stages, threshold, &mut notes)?;
        let measure = choice.loss.map(|loss| (labelled.loss_name(), loss));
        Ok(Fit::new(model.marked(interrupted)?, interrupted, measure, warnings))
    })
}

#[cfg(test)]
mod tests;
mod times;
