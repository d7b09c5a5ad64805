//! The charts of an evaluation, marked safe for a template.

use minijinja::Value;

use crate::base::Result;
use crate::evaluation::ModelResult;
use crate::metrics::Calibration;
use crate::plot::{self, Axes, Line};

/// The next tenth above a share, so that a rare outcome still fills its chart.
pub(super) fn tenth_above(share: f64) -> f64 {
    ((share * 10.0).floor() + 1.0).min(10.0) / 10.0
}

/// A score that has no such curve keeps its colour, and stays out of the legend.
fn named(model: &ModelResult, points: Vec<[f64; 2]>) -> Line {
    Line::new(if points.is_empty() { "" } else { &model.name }, points)
}

/// `line` is told whether a model is the first, whose intervals alone are drawn.
fn chart(
    axes: &Axes,
    models: &[ModelResult],
    line: impl Fn(&ModelResult, bool) -> Line,
    references: impl IntoIterator<Item = Line>,
) -> Result<Value> {
    let lines: Vec<Line> = models
        .iter()
        .enumerate()
        .map(|(at, model)| line(model, at == 0))
        .chain(references)
        .collect();
    plot::lines(axes, &lines).map(Value::from_safe_string)
}

pub(super) fn roc(models: &[ModelResult]) -> Result<Value> {
    let axes = Axes::new("ROC curve", "False alarms (1 − specificity)", "Sensitivity");
    let line = |model: &ModelResult, _| named(model, model.roc.clone());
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
    let line = |model: &ModelResult, is_first: bool| {
        let Calibration { bins, curve, .. } = &model.calibration;
        let line = match curve.is_empty() {
            true => named(model, points(model)).with_markers(),
            false => named(model, curve.iter().map(|at| [at.predicted, at.observed]).collect()),
        };
        let band =
            curve.iter().map(|at| [at.predicted, at.observed_interval[0], at.observed_interval[1]]);
        let bins = bins.iter().map(|at| {
            let [low, high] = at.observed_interval.unwrap_or([at.observed; 2]);
            [at.predicted, at.observed, low, high]
        });
        if is_first { line.with_band(band.collect()).with_estimates(bins.collect()) } else { line }
    };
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
    let line = |model: &ModelResult, is_first: bool| {
        let estimates = model.thresholds.iter().filter(|_| is_first).filter_map(|at| {
            let [low, high] = at.net_benefit_interval?;
            Some([at.threshold, at.net_benefit?, low, high])
        });
        named(model, model.net_benefit.clone()).with_estimates(estimates.collect())
    };
    chart(&axes, models, line, references)
}

/// For each group of risk, the share that had the event over time, and the share that was expected to.
pub(super) fn risk_groups(model: &ModelResult, unit: &str) -> Result<Vec<Value>> {
    let groups = model.over_time.as_ref().map_or(&[][..], |own| &own.risk_groups);
    let shares =
        groups.iter().flat_map(|own| own.predicted.iter().chain(own.observed.iter().flatten()));
    let highest = tenth_above(shares.copied().fold(0.0, f64::max));
    let chart = |(at, group): (usize, &crate::evaluation::RiskGroup)| {
        let observed = group
            .times
            .iter()
            .zip(&group.observed)
            .map_while(|(&time, &share)| Some([time, share?]));
        let predicted = group.times.iter().zip(&group.predicted).map(|(&time, &risk)| [time, risk]);
        let axes = Axes::new(&format!("Risk group {}", at + 1), unit, "Share with the event")
            .x_range(0.0, group.times.last().copied().unwrap_or(1.0))
            .y_range(0.0, highest);
        let lines = [
            Line::new("predicted", Vec::from_iter(predicted)),
            Line::new("observed", Vec::from_iter(observed)).with_markers(),
        ];
        plot::lines(&axes, &lines).map(Value::from_safe_string)
    };
    groups.iter().enumerate().map(chart).collect()
}

/// The probabilities that a model gave to the rows of each class.
pub(super) fn histogram(model: &ModelResult) -> Result<Option<Value>> {
    let Some(half) = model.histogram.first().map(|bin| bin[0]) else { return Ok(None) };
    let mut highest = 0.01_f64;
    let mut steps = |class: usize| {
        let total = model.histogram.iter().map(|bin| bin[class]).sum::<f64>().max(1.0);
        let step = |bin: &[f64; 3]| [-half, half].map(|side| [bin[0] + side, bin[class] / total]);
        let points: Vec<[f64; 2]> = model.histogram.iter().flat_map(step).collect();
        highest = points.iter().map(|point| point[1]).fold(highest, f64::max);
        points
    };
    let lines = [Line::new("positive rows", steps(2)), Line::new("negative rows", steps(1))];
    let axes =
        Axes::new("Spread of the probabilities", "Predicted probability", "Share of the class")
            .x_range(0.0, 2.0 * half * model.histogram.len() as f64)
            .y_range(0.0, 1.05 * highest);
    plot::lines(&axes, &lines).map(|svg| Some(Value::from_safe_string(svg)))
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
