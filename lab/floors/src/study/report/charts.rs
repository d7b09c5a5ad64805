//! The charts of an evaluation, marked safe for a template.

use crate::base::Result;
use crate::study::evaluation::ModelResult;
use crate::study::plot::{self, Axes, Line};
use minijinja::Value;

/// The next tenth above a share, so that a rare outcome still fills its chart.
fn tenth_above(share: f64) -> f64 {
    ((share * 10.0).floor() + 1.0).min(10.0) / 10.0
}

fn chart(
    axes: &Axes,
    models: &[ModelResult],
    line: impl Fn(&ModelResult) -> Line,
    references: impl IntoIterator<Item = Line>,
) -> Result<Value> {
    let lines: Vec<Line> = models.iter().map(line).chain(references).collect();
    plot::lines(axes, &lines).map(Value::from_safe_string)
}

pub(super) fn roc(models: &[ModelResult]) -> Result<Value> {
    let axes = Axes::new("ROC curve", "False alarms (1 − specificity)", "Sensitivity");
    let line = |model: &ModelResult| Line::new(&model.name, model.roc.clone());
    chart(&axes.x_range(0.0, 1.0).y_range(0.0, 1.0), models, line, [Line::diagonal("chance")])
}

pub(super) fn calibration(models: &[ModelResult], two_classes: bool) -> Result<Value> {
    let points = |model: &ModelResult| -> Vec<[f64; 2]> {
        model.calibration.bins.iter().map(|bin| [bin.predicted, bin.observed]).collect()
    };
    let reach = tenth_above(models.iter().flat_map(points).flatten().fold(0.0, f64::max));
    let (across, up) = match two_classes {
        true => ("Predicted probability", "Share that were positive"),
        false => ("Probability of the class called", "Share called correctly"),
    };
    let axes = Axes::new("Calibration curve", across, up).x_range(0.0, reach).y_range(0.0, reach);
    let line = |model: &ModelResult| Line::new(&model.name, points(model)).with_markers();
    chart(&axes, models, line, [Line::diagonal("ideal")])
}

pub(super) fn decision(models: &[ModelResult], prevalence: f64) -> Result<Value> {
    let height = prevalence.max(0.001);
    let curves = models.iter().flat_map(|model| &model.net_benefit);
    let useful = curves.filter(|point| point[1] > 0.02 * height).map(|point| point[0]);
    let axes = Axes::new("Decision curve", "Probability at which one would act", "Net benefit")
        .x_range(0.0, tenth_above(useful.fold(prevalence, f64::max)))
        .y_range(-0.2 * height, 1.05 * height);
    let treat_all = |at: f64| [at, prevalence - (1.0 - prevalence) * at / (1.0 - at)];
    let everyone: Vec<_> = (0..200).map(|step| treat_all(f64::from(step) / 200.0)).collect();
    let references = [
        Line::reference("act on all", everyone),
        Line::reference("act on none", [[0.0, 0.0], [1.0, 0.0]]),
    ];
    chart(&axes, models, |model| Line::new(&model.name, model.net_benefit.clone()), references)
}

pub(super) fn kappa(models: &[ModelResult]) -> Result<Value> {
    let kappas: Vec<Vec<f64>> = models
        .iter()
        .map(|model| model.folds.iter().filter_map(|fold| fold.measures.kappa).collect())
        .collect();
    let boxes: Vec<_> =
        models.iter().zip(&kappas).map(|(m, k)| (m.name.as_str(), &k[..])).collect();
    plot::box_plots(&Axes::new("Kappa in each fold", "Kappa", ""), &boxes)
        .map(Value::from_safe_string)
}
