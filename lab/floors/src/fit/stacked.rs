//! The lasso, on the inputs or on features that were learned from them without the labels.

use nrbm_core::encode::Encoder;
use nrbm_core::{Classifier, Representation, Rows};

use super::decision::{Labelled, Stages};
use super::rbm::Plan;
use super::{Fit, Job, Preset, lasso, nmf, rbm};
use crate::base::{Message, Result, message, quote};
use crate::fit::Numbers;
use crate::fit::encoding::{self, Fitted, Preference};
use crate::model::ModelKind;
use crate::model::{Model, Notes};

/// The paper's number of hidden units and of factors.
const PAPER_HIDDEN: usize = 200;
/// Ramps for each number, at most. A count then gets a step for each value, and they form a group.
const MOST_RAMPS: usize = 16;
/// Tables with more columns than this get as many ramps as the encoder can afford.
const WIDE_TABLE: usize = 128;

pub(crate) fn not_converged() -> Message {
    message!(
        "the lasso did not converge, so its weights are approximate; a larger [beta] or [ridge] would help"
    )
}

fn separation(classes: &[String], class: usize) -> Message {
    let parted = match classes {
        [_, _] => "the two classes".to_owned(),
        _ => format!("{} from the other classes", quote(&classes[class])),
    };
    message!(
        "perfect separation: the lasso parts {} in every training row, so only the penalty limits \
         its weights, and its probabilities may be too sure; check for a column that gives the \
         label away; with few rows for the columns, trust only what [:evaluate] finds",
        parted
    )
}

/// The encoder of all four pipelines. It never sees the labels, so they can be shuffled afterwards.
pub(crate) fn encoder(job: &Job<'_>, rows: &[u32]) -> Result<Fitted> {
    let columns = job.data.table().map_or(0, |table| table.columns().len());
    let width = job
        .data
        .matrix()
        .filter(|matrix| matrix.columns > 2 * WIDE_TABLE)
        .map_or(columns, |matrix| matrix.columns);
    let numbers = match job.recipe.preset {
        Preset::Paper => Numbers::Bins,
        // So few rows cannot show the shape of each column's effect.
        Preset::Auto if width > rows.len() => Numbers::Scaled,
        Preset::Auto => Numbers::Ramps,
    };
    let fine = numbers == Numbers::Ramps
        && job.recipe.encoding.numbers.is_none()
        && (1..=WIDE_TABLE).contains(&columns);
    let knots = fine.then(|| (rows.len().isqrt() / 2).clamp(4, MOST_RAMPS));
    let preference = Preference { numbers, knots, labels: None, by_column: true };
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
            let mut plan = Plan::new(recipe, inputs.into());
            plan.settings.hidden = recipe.hidden.unwrap_or(PAPER_HIDDEN);
            if !paper && encoder.scaling().is_none() {
                plan = Plan::based_on(steady(inputs.len()), recipe, inputs.into());
            }
            rbm::train(job, encoder, inputs.into(), plan, None).map(Some)
        }
        _ => Ok(None),
    }
}

/// Settings for a table. Few units and weight decay keep only the groups that recur between samples.
fn steady(rows: usize) -> nrbm_core::rbm::Settings {
    let mut settings = nrbm_core::rbm::Settings::new(64);
    (settings.batch, settings.alpha, settings.decay) = ((rows / 25).clamp(10, 50), 1.0, 0.004);
    settings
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
        Some(fit) => (Some(fit.model), fit.messages),
        None => (None, Vec::new()),
    };
    let features = Features::new(&job, learned.as_ref(), inputs)?;
    let features = features.rows()?;
    let choice = lasso::choose(&job, &labelled, features)?;
    let threshold = labelled.threshold(&job, &choice.held_out, &choice.probabilities)?;
    let mut notes = notes(&job, learned.as_ref(), inputs.len(), &choice.settings);
    if choice.held_out.is_empty() && lasso::is_tuned(job.recipe) {
        notes.set("beta_rule", "fixed");
        warnings.push(message!(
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
            warnings.push(not_converged());
        }
        let scores = (0..linear.classes()).filter_map(|class| linear.score(class));
        let used = scores.flat_map(|(weights, _)| weights).filter(|&&weight| weight != 0.0).count();
        if used == 0 {
            warnings
                .push(message!("the lasso kept no weight, so every row gets the same prediction"));
        }
        if used > 0 && !interrupted {
            let class = lasso::separated_class(&linear, &features, &labelled.classes);
            warnings.extend(class.map(|class| separation(labelled.labels.classes(), class)));
        }
        notes.set("converged", converged).set("nonzero_weights", used);
        let (classifier, input_means) =
            (Classifier::Linear(linear), &crate::model::inputs::means(&inputs));
        let stages = Stages { encoder: *fitted.encoder(), representation, classifier, input_means };
        let model = labelled.assemble(&job, stages, threshold, &mut notes)?;
        let measure = choice.loss.map(|loss| ("held_out_log_loss", loss));
        Ok(Fit::new(model, interrupted, measure, warnings))
    })
}

#[cfg(test)]
mod tests {
    use crate::base::{Random, Runtime};
    use crate::data::table::Column;
    use crate::data::{Dataset, Roles};
    use crate::files::read::{ReadOptions, read_bytes};
    use crate::fit::{Recipe, fit};
    use crate::model::ModelKind;

    /// Synthetic rows in which `a` and `b` both measure the class, and `c` is noise.
    fn synthetic(classes: usize) -> Dataset {
        let (mut random, mut text) = (Random::new(1, 0), "a,b,c,class\n".to_owned());
        for class in (0..classes).cycle().take(240) {
            let [a, b, c] = [class, class, 0].map(|centre| centre as f64 + 1.2 * random.uniform());
            text += &format!("{a:.2},{b:.2},{c:.2},k{class}\n");
        }
        let input = read_bytes("synthetic.csv", text.as_bytes(), &ReadOptions::default()).unwrap();
        let roles = Roles { label: Some("class".to_owned()), ..Roles::default() };
        Dataset::new("synthetic.csv", input, &roles).unwrap()
    }

    #[test]
    fn every_pipeline_predicts_held_out_rows_and_explains_them() {
        for data in [synthetic(2), synthetic(3)] {
            let (rows, runtime) = (data.all_rows(), Runtime::default());
            let (train, test) = rows.split_at(180);
            for kind in crate::study::stability::PIPELINES {
                let model = fit(&data, train, &Recipe::new(kind), &runtime, &()).unwrap().model;
                assert!(model.kind() == kind && model.settings()["converged"] == true, "{kind}");
                let (found, truth) =
                    (model.predict(&data, test, &runtime).unwrap(), data.labels().unwrap());
                let right = test
                    .iter()
                    .zip(&found.classes)
                    .filter(|(row, class)| truth.values()[**row as usize] == Some(**class));
                assert!(right.count() >= 52, "{kind}");
                let why = model.explain(&data, test, &runtime).unwrap();
                for (total, parts) in why.totals.iter().zip(why.contributions.chunks(3)) {
                    assert!(
                        (total.baseline + parts.iter().sum::<f32>() - total.log_odds).abs() < 1e-2,
                        "{kind}"
                    );
                }
            }
        }
    }

    #[test]
    fn a_lasso_that_runs_out_of_steps_says_so() {
        let (data, recipe, runtime) =
            (&synthetic(2), &Recipe::new(ModelKind::Lasso), &Runtime::default());
        let job = super::Job { data, rows: &[], recipe, runtime, observer: &() };
        let rows = nrbm_core::Rows::dense(&[0.1, 0.7, 0.4, 0.9, 0.6], 1).unwrap();
        let converges = |tolerance| {
            let mut settings = super::lasso::settings(recipe, 2);
            settings.tolerance = tolerance;
            super::lasso::solve(&job, &settings, rows, &[0, 0, 1, 1, 1], |_, converged| {
                Ok(converged)
            })
            .unwrap()
        };
        assert!(converges(1e-5) && !converges(1e-36));
    }

    #[test]
    fn perfect_separation_is_reported_and_an_overlap_is_not() {
        let warning = |classes: &[&str], class_of: fn(usize) -> usize| {
            let columns = [
                Column::new("a", (0..120).map(|row| row / 10)),
                Column::new("class", (0..120).map(|row| classes[class_of(row)])),
            ];
            let data = Dataset::from_columns(columns, &Roles::predicting("class")).unwrap();
            let recipe = Recipe::new(ModelKind::Lasso);
            let fit = fit(&data, &data.all_rows(), &recipe, &Runtime::default(), &()).unwrap();
            fit.warnings.into_iter().find(|warning| warning.contains("perfect separation"))
        };
        assert!(warning(&["x", "y"], |row| row / 60).unwrap().contains("the two classes"));
        assert_eq!(warning(&["x", "y"], |row| usize::from(row > 60)), None);
        let last_apart = |row| if row < 80 { row % 2 } else { 2 };
        assert!(warning(&["x", "y", "z"], last_apart).unwrap().contains("`z` from the other"));
        assert_eq!(warning(&["x", "y", "z"], |row| (row + 5) / 42), None);
    }

    #[test]
    fn a_fixed_beta_is_used_and_an_empty_model_is_reported() {
        let (data, recipe) =
            (synthetic(2), Recipe { beta: Some(5.0), ..Recipe::new(ModelKind::Lasso) });
        let fit = fit(&data, &data.all_rows(), &recipe, &Runtime::default(), &()).unwrap();
        assert!(
            fit.model.settings()["beta"] == 5.0 && fit.model.settings()["nonzero_weights"] == 0
        );
        assert!(fit.warnings[0].contains("kept no weight"));
    }
}
