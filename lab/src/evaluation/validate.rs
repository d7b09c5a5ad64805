//! Measuring a saved model on new patients.

use super::questions::{self, Questions};
use super::tested::Tested;
use super::{Design, Evaluation, FoldPredictions, ModelFacts};
use crate::base::{Message, Result, Runtime, message};
use crate::dataset::Dataset;
use crate::model::Model;

/// Inputs whose means all agree this closely come from the same rows.
const SAME_MEAN: f32 = 1e-5;

/// Measures a classifier, as it stands, on the labelled rows of a table. The labels are read as the
/// model's classes, by the rule that it was trained with unless the data's roles give another.
pub fn validate(
    model: &Model,
    data: &Dataset,
    questions: &Questions,
    runtime: &Runtime,
) -> Result<Evaluation> {
    let labels = model.outcomes(data)?;
    let (tested, (rows, _)) = (Tested::new(data, &labels), labels.labelled(&data.all_rows()));
    let prepared = questions.prepare(&tested)?;
    let (predictions, differences) = tested.predict(model, &rows, runtime)?;
    let folds = [FoldPredictions::of(model, 0, &rows, &predictions)];

    let result = tested.measure(model.kind().name(), folds.to_vec())?;
    let design = Design::SavedModel { rows: rows.len() };
    let mut evaluation = Evaluation::new(data.cohort_of(&labels)?, design, 0, vec![result])?;
    evaluation.model = Some(ModelFacts::of(model));
    evaluation.unlabelled_test_rows = data.rows() - rows.len();
    evaluation.warn(data.messages_for_model());
    evaluation.warn(labels.warning_of_unlabelled());
    evaluation.warn(tested.warning_of_few_events(&rows));
    evaluation.warn(warning_of_reuse(model, &tested, &rows)?);
    evaluation.add_differences(differences);
    prepared.answer(&mut evaluation, &tested, &folds)?;
    if questions.describe {
        questions::describe(&mut evaluation, model, &[("all", &tested, &rows)], runtime)?;
    }
    Ok(evaluation)
}

/// A model holds no row, but its counts and means can still show that it has seen this very table.
fn warning_of_reuse(model: &Model, tested: &Tested<'_>, rows: &[u32]) -> Result<Option<Message>> {
    let stored = model.pipeline().input_means();
    if model.training_rows() == Some(rows.len()) && !stored.is_empty() {
        let means =
            crate::model::inputs::means(&model.bind(tested.data, rows)?.encode(rows)?.rows()?);
        if means.iter().zip(stored).all(|(own, stored)| (own - stored).abs() < SAME_MEAN) {
            return Ok(Some(message!(
                "These are the rows that the model was trained on, so the figures are too good; use other patients, or [:evaluate]"
            )));
        }
    }
    let events = tested.labels.positive().map(|class| tested.labels.counts()[class as usize]);
    let was_fitted =
        model.updates().iter().any(|own| (own.rows, own.events) == (Some(rows.len()), events));
    Ok(was_fitted.then(|| {
        message!(
            "The model was updated on as many rows and events as these. If they are the same rows, its calibration and threshold look better here than they will elsewhere."
        )
    }))
}
