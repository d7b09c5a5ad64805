//! Measuring a saved model on new patients.

use super::questions::{self, Questions};
use super::tested::Tested;
use super::{Design, Evaluation, ModelFacts};
use crate::base::{Message, Result, Runtime, caution};
use crate::dataset::{Dataset, Labels};
use crate::model::Model;

/// Measures a classifier, as it stands, on the labelled rows of a table. The labels are read as the
/// model's classes, by the rule that it was trained with unless the data's roles give another.
pub fn validate(
    model: &Model,
    data: &Dataset,
    questions: &Questions,
    runtime: &Runtime,
) -> Result<Evaluation> {
    let labels = model.outcomes(data)?;
    let (tested, (rows, _)) =
        (Tested::new(data, &labels).at(model.horizons())?, labels.labelled(&data.all_rows()));
    model.refuse_training_rows(data, &rows)?;
    model.check_unit_of_time(data, &rows, runtime)?;
    let prepared = questions.prepare(&tested)?;
    let (predictions, differences) = tested.predict(model, &rows, runtime)?;
    let folds = [tested.fold(model, (0, &rows), &predictions, runtime)?];

    let result = tested.measure(model.kind().name(), folds.to_vec())?;
    let design = Design::SavedModel { rows: rows.len() };
    let mut evaluation = Evaluation::new(data.cohort_of(&labels)?, design, 0, vec![result])?;
    evaluation.model = Some(ModelFacts::of(model));
    evaluation.unlabelled_test_rows = data.rows() - rows.len();
    evaluation.warn(data.messages_for_model());
    evaluation.warn(data.times().map_or_else(
        || Vec::from_iter(labels.warning_of_unlabelled()),
        |_| labels.warnings().collect(),
    ));
    evaluation.warn(tested.warning_of_horizons(model.horizons()));
    evaluation.warn(tested.warning_of_few_events(&rows));
    evaluation.warn(warning_of_reuse(model, &labels, rows.len()));
    evaluation.add_differences(differences);
    prepared.answer(&mut evaluation, &tested, &folds)?;
    if questions.describe {
        questions::describe(&mut evaluation, model, &[("all", &tested, &rows)], runtime)?;
    }
    evaluation.warnings = data.shareable(evaluation.warnings, &model.column_names());
    Ok(evaluation)
}

/// A model does not know the rows of an update, but it knows their counts.
fn warning_of_reuse(model: &Model, labels: &Labels, rows: usize) -> Option<Message> {
    let events = labels.positive().map(|class| labels.counts()[class as usize]);
    let was_fitted =
        model.updates().iter().any(|own| (own.rows, own.events) == (Some(rows), events));
    was_fitted.then(|| caution!("The model was updated on as many rows and events as these. If they are the same rows, its calibration and threshold look better here than they will elsewhere."))
}
