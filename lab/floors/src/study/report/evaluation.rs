//! The report of an evaluation.

use super::{charts, render};
use crate::base::Result;
use crate::study::evaluation::{Evaluation, ModelResult};
use minijinja::{Value, context};

const COMMONEST_MISTAKES: usize = 12;

/// The evaluation as one HTML page, in words that a clinician can follow.
pub fn evaluation_html(evaluation: &Evaluation) -> Result<String> {
    let Evaluation { models, cohort, .. } = evaluation;
    let Some(first) = models.first() else {
        return Err(crate::base::Error::usage("a report needs at least one model"));
    };
    let positive = cohort.classes.iter().position(|c| Some(&c.name) == cohort.positive.as_ref());
    let tested: Vec<u64> = first.confusion.counts().iter().map(|row| row.iter().sum()).collect();
    let total = tested.iter().sum::<u64>() as f64;
    let prevalence = positive.and_then(|class| tested.get(class)).map(|&rows| rows as f64 / total);
    let page = context! {
        positive,
        prevalence,
        tested,
        mistakes => models.iter().map(commonest_mistakes).collect::<Vec<_>>(),
        roc_chart => charts::roc(models)?,
        calibration_chart => charts::calibration(models, positive.is_some())?,
        decision_chart => prevalence.map(|share| charts::decision(models, share)).transpose()?,
        kappa_chart => (first.folds.len() > 1).then(|| charts::kappa(models)).transpose()?,
        ..Value::from_serialize(evaluation)
    };
    render("evaluation.html", page)
}

/// `(rows, true class, predicted class)`, for when the whole matrix would not fit on a page.
fn commonest_mistakes(model: &ModelResult) -> Vec<(u64, usize, usize)> {
    let mut mistakes = Vec::new();
    for (actual, row) in model.confusion.counts().iter().enumerate() {
        let wrong = row.iter().enumerate().filter(|&(called, &rows)| called != actual && rows > 0);
        mistakes.extend(wrong.map(|(called, &rows)| (rows, actual, called)));
    }
    mistakes.sort_by_key(|mistake| std::cmp::Reverse(mistake.0));
    mistakes.truncate(COMMONEST_MISTAKES);
    mistakes
}
