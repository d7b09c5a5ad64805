//! The report of an evaluation.

use minijinja::{Value, context};

use super::{charts, effects, render};
use crate::base::Result;
use crate::evaluation::tables::shift_values;
use crate::evaluation::{Evaluation, ModelResult};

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
        histogram_chart => charts::histogram(first)?,
        subgroup_charts => effects::subgroups(&evaluation.subgroups, first)?,
        importance_chart => evaluation.overall.as_ref().map(effects::importance).transpose()?,
        risk_curves => evaluation.overall.as_ref().map(effects::risk_curves).transpose()?,
        calibration_verdict => evaluation.calibration_verdict(),
        useful => prevalence.and_then(|share| useful_thresholds(first, share)),
        shift_values => evaluation.shift.iter().map(shift_values).collect::<Vec<_>>(),
        ..Value::from_serialize(evaluation)
    };
    render("evaluation.html", page)
}

/// The longest run of thresholds at which a model's net benefit beats acting on all and on none.
fn useful_thresholds(model: &ModelResult, prevalence: f64) -> Option<[f64; 2]> {
    let helps = |&[at, benefit]: &[f64; 2]| {
        benefit > 1e-9 + (prevalence - (1.0 - prevalence) * at / (1.0 - at)).max(0.0)
    };
    let runs = model.net_benefit.split(|point| !helps(point)).filter(|run| run.len() > 2);
    runs.max_by_key(|run| run.len()).map(|run| [run[0][0], run[run.len() - 1][0]])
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
