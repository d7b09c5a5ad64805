//! The report of an evaluation.

use minijinja::{Value, context};

use super::frame::{Datum, Family, Records};
use super::page::{Notices, render};
use super::{Report, charts, effects};
use crate::base::Result;
use crate::dataset::Dataset;
use crate::evaluation::tables::shift_values;
use crate::evaluation::{Evaluation, FoldPredictions, ModelResult, Sites, Validated};
use crate::fit::Updated;

const COMMONEST_MISTAKES: usize = 12;

/// The evaluation as one HTML page, in words that a clinician can follow.
pub fn evaluation_html(evaluation: &Evaluation) -> Result<String> {
    page(evaluation, &Notices::of(&evaluation.warnings, &()), None)
}

impl<'a> From<&'a Evaluation> for Report<'a> {
    fn from(evaluation: &'a Evaluation) -> Self {
        let mut report = Self::of(evaluation, &evaluation.warnings);
        report.page = Some(Box::new(|notices, command| page(evaluation, notices, command)));
        report
    }
}

impl<'a> Report<'a> {
    /// An evaluation's report, whose table `predictions` has every held-out prediction of the `tested` rows.
    pub fn of_validated(validated: &'a Validated, tested: &'a Dataset) -> Self {
        let mut report = Self::from(&validated.evaluation);
        let Some(labels) = tested.labels() else { return report };
        let (classes, mut lines) = (labels.classes(), Vec::new());
        for (model, folds) in validated.evaluation.models.iter().zip(&validated.predictions) {
            for (index, fold) in folds
                .chunk_by(|a, b| a.repeat == b.repeat)
                .flat_map(|repeat| repeat.iter().enumerate())
            {
                lines.extend((0..fold.rows.len()).map(|at| HeldOut {
                    model: &model.name,
                    index,
                    fold,
                    at,
                }));
            }
        }
        let table = Records::new(lines)
            .column("model", |line| Datum::text(line.model))
            .column("repeat", |line| Datum::Position(line.fold.repeat))
            .column("fold", |line| Datum::Position(line.index))
            .column("row", |line| Datum::Position(line.row()))
            .column("label", |line| {
                Datum::class(
                    classes,
                    labels.values()[line.row()].expect("a tested row has a label"),
                )
            })
            .column("prediction", |line| Datum::class(classes, line.fold.predicted[line.at]));
        let horizons =
            validated.evaluation.models.first().and_then(|first| first.over_time.as_ref());
        let table = match horizons {
            Some(own) => table.family(
                Family::RISKS,
                own.horizons.iter().map(|own| own.time.to_string()).collect(),
                |line, at| {
                    line.fold.risks[line.at * (line.fold.risks.len() / line.fold.rows.len()) + at]
                },
            ),
            None => table.probabilities(classes.to_vec(), |line, class| {
                line.fold.probabilities[line.at * classes.len() + class]
            }),
        };
        report.tables.push(("predictions", table.frame));
        report
    }
}

/// One row's prediction in one fold.
struct HeldOut<'a> {
    model: &'a str,
    /// The fold's place in its repeat.
    index: usize,
    fold: &'a FoldPredictions,
    /// The row's place in the fold.
    at: usize,
}

impl HeldOut<'_> {
    fn row(&self) -> usize {
        self.fold.rows[self.at] as usize
    }
}

impl<'a> From<&'a Updated> for Report<'a> {
    fn from(updated: &'a Updated) -> Self {
        Self::of(updated, &updated.warnings)
    }
}

fn page(evaluation: &Evaluation, notices: &Notices, command: Option<&str>) -> Result<String> {
    let Evaluation { models, cohort, .. } = evaluation;
    let Some(first) = models.first() else {
        return Err(crate::base::Error::usage("a report needs at least one model"));
    };
    let positive = cohort.classes.iter().position(|c| Some(&c.name) == cohort.positive.as_ref());
    let tested: Vec<u64> = first.confusion.counts().iter().map(|row| row.iter().sum()).collect();
    let prevalence = positive.and(first.calibration.observed);
    let page = context! {
        notices,
        command,
        positive,
        prevalence,
        tested,
        mistakes => models.iter().map(commonest_mistakes).collect::<Vec<_>>(),
        roc_chart => charts::roc(models)?,
        calibration_chart => charts::calibration(models, positive.is_some())?,
        decision_chart => prevalence.map(|share| charts::decision(models, share)).transpose()?,
        kappa_chart => (first.folds.len() > 1).then(|| charts::kappa(models)).transpose()?,
        histogram_chart => charts::histogram(first)?,
        group_charts => charts::risk_groups(first, cohort.follow_up.as_ref().map_or("", |own| &own.column))?,
        subgroup_charts => effects::subgroups(&evaluation.subgroups, first)?,
        site_charts => evaluation.sites.as_ref().map(effects::forests).transpose()?,
        pooled => evaluation.sites.iter().flat_map(Sites::pooled).collect::<Vec<_>>(),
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
