//! The charts of subgroups, and of what each column does in a model.

use crate::evaluation::{Sites, tables::SLOPE};
use crate::metrics::Pooled;
use minijinja::{Value, context};

use super::charts::tenth_above;
use crate::base::Result;
use crate::evaluation::tables::{AUC, INTERCEPT, Measure};
use crate::evaluation::{ModelResult, Subgroup};
use crate::explain::{ColumnEffect, Overall};
use crate::plot::{self, Axes, Dot, Line};

const MOST_ROWS: usize = 20;
const MOST_SUBGROUPS: usize = 40;

pub(super) fn importance(overall: &Overall) -> Result<Value> {
    let top = overall.columns.iter().take(MOST_ROWS);
    let rows: Vec<Dot> = top.map(|own| (&*own.column, own.importance, None)).collect();
    let reach = 1.05 * rows.iter().map(|row| row.1).fold(1e-3, f64::max);
    let axes = Axes::new("Importance of each column", "Mean effect on the log-odds", "");
    plot::bars(&axes.x_range(0.0, reach), &rows).map(Value::from_safe_string)
}

/// A title and a chart for each column that has a curve, all on one scale of risk.
pub(super) fn risk_curves(overall: &Overall) -> Result<Vec<Value>> {
    let drawn =
        || overall.columns.iter().filter(|own| overall.positive.is_some() && !own.curve.is_empty());
    let reach = tenth_above(
        drawn().flat_map(|own| &own.curve).filter_map(|at| at.risk).fold(0.0, f64::max),
    );
    let chart = |own: &ColumnEffect| {
        let title = format!("Risk by {}", own.column);
        let points = own.curve.iter().map(|at| Some([at.value.as_f64()?, at.risk?]));
        let svg = if let Some(points) = points.collect::<Option<Vec<_>>>() {
            let across = if own.unit.is_empty() { &own.column } else { &own.unit };
            let axes = Axes::new(&title, across, "Mean risk").y_range(0.0, reach);
            plot::lines(&axes, &[Line::new("", points).with_markers()])?
        } else {
            let levels =
                own.curve.iter().filter_map(|at| Some((at.value.as_str()?, at.risk?, None)));
            plot::bars(
                &Axes::new(&title, "Mean risk", "").x_range(0.0, reach),
                &Vec::from_iter(levels),
            )?
        };
        Ok(context! { column => &own.column, chart => Value::from_safe_string(svg) })
    };
    drawn().map(chart).collect()
}

/// The AUC and the calibration intercept of each subgroup, beside those of all the rows.
pub(super) fn subgroups(subgroups: &[Subgroup], all: &ModelResult) -> Result<Vec<Value>> {
    if !(1..=MOST_SUBGROUPS).contains(&subgroups.len()) {
        return Ok(Vec::new());
    }
    let names: Vec<String> =
        subgroups.iter().map(|own| format!("{} {}", own.column, own.value)).collect();
    let chart = |title: &str, reference, measure: Measure| {
        let measures = subgroups.iter().map(|own| measure(&own.result));
        let rows = names
            .iter()
            .zip(measures)
            .map(|(name, own)| (&**name, own.0.unwrap_or(f64::NAN), own.1));
        let axes = Axes::new(&format!("{title} in each subgroup"), title, "");
        plot::dots(&axes, &Vec::from_iter(rows), reference).map(Value::from_safe_string)
    };
    Ok(vec![
        chart("AUC", all.mean.auc, AUC)?,
        chart("Calibration intercept", Some(0.0), INTERCEPT)?,
    ])
}

/// A forest plot of each measure: the sites, their pooled value, and the range at a new site.
pub(super) fn forests(sites: &Sites) -> Result<Vec<Value>> {
    let forest = |title: &str, measure: Measure, pooled: Option<Pooled>, reference: Option<f64>| {
        let pooled = pooled?;
        let each = sites.each.iter().filter(|_| sites.each.len() <= MOST_SUBGROUPS);
        let mut rows = Vec::from_iter(each.map(|site| {
            let (value, interval) = measure(&site.result);
            (&*site.value, value.unwrap_or(f64::NAN), interval)
        }));
        rows.push(("Pooled", pooled.value, Some(pooled.value_interval)));
        rows.extend(pooled.new_site.map(|range| ("A new site", pooled.value, Some(range))));
        let axes = Axes::new(&format!("{title} at each site"), title, "");
        Some(
            plot::dots(&axes, &rows, reference.or(Some(pooled.value))).map(Value::from_safe_string),
        )
    };
    let charts = [
        forest("AUC", AUC, sites.auc, None),
        forest("Calibration intercept", INTERCEPT, sites.intercept, Some(0.0)),
        forest("Calibration slope", SLOPE, sites.slope, Some(1.0)),
    ];
    charts.into_iter().flatten().collect()
}
