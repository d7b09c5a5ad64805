//! The report of a stability study.

use minijinja::{Value, context};

use super::Report;
use super::frame::{Datum, Records};
use super::page::{Notices, render};
use crate::base::{Error, Result};
use crate::plot::{self, Axes, Line};
use crate::stability::{BySize, Factor, ModelStability, Stability, ratio};

/// A pipeline's list is cut at this many times the length asked for.
const LISTS_SHOWN: usize = 2;
/// The largest odds ratio that a forest plot's axis may end at, and the ticks within that.
const REACHES: [(f64, f64); 9] = [
    (1.02, 1.01),
    (1.1, 1.05),
    (1.25, 1.1),
    (1.5, 1.25),
    (2.0, 1.5),
    (4.0, 2.0),
    (10.0, 3.0),
    (25.0, 5.0),
    (100.0, 10.0),
];

/// The study as one HTML page, in words that a clinician can follow.
pub fn stability_html(study: &Stability) -> Result<String> {
    page(study, &Notices::of(&study.warnings, &()), None)
}

/// Its table `factors` has a line for each listed factor of each pipeline.
impl<'a> From<&'a Stability> for Report<'a> {
    fn from(study: &'a Stability) -> Self {
        let lines = study.models.iter().flat_map(|model| {
            model
                .factors
                .iter()
                .enumerate()
                .map(|(rank, factor)| (&model.measures.name, rank, factor))
        });
        let names = match study.cohort.follow_up {
            Some(_) => ["hazard_ratio", "hazard_ratio_low", "hazard_ratio_high"],
            None => ["odds_ratio", "odds_ratio_low", "odds_ratio_high"],
        };
        let table = Records::new(lines)
            .column("model", |&(model, ..)| Datum::text(model))
            .column("rank", |&(_, rank, _)| Datum::Position(rank))
            .column("factor", |&(.., factor)| Datum::text(&factor.name))
            .column("column", |&(.., factor)| Datum::text(&factor.column))
            .column("direction", |(.., factor)| Datum::text(factor.direction.name()))
            .column("weight", |(.., factor)| Datum::Number(factor.weight))
            .column("slope", |(.., factor)| Datum::Number(factor.slope))
            .number("frequency", |(.., factor)| Some(factor.frequency))
            .number("shuffled_frequency", |(.., factor)| Some(factor.shuffled_frequency))
            .number("p_value", |(.., factor)| Some(factor.p_value))
            .column("stands_out", |(.., factor)| {
                Datum::text(if factor.stands_out { "yes" } else { "no" })
            })
            .column("effect", |(.., factor)| Datum::Number(factor.effect))
            .number(names[0], |(.., factor)| factor.odds_ratio)
            .number(names[1], |(.., factor)| Some(factor.odds_ratio_interval?[0]))
            .number(names[2], |(.., factor)| Some(factor.odds_ratio_interval?[1]))
            .column("contrast", |&(.., factor)| Datum::text(&factor.contrast));
        let mut report = Self::of(study, &study.warnings);
        if study.cohort.follow_up.is_some() {
            report.speak_of_hazards();
        }
        report.tables.push(("factors", table.frame));
        report.page = Some(Box::new(|notices, command| page(study, notices, command)));
        report
    }
}

fn page(study: &Stability, notices: &Notices, command: Option<&str>) -> Result<String> {
    let Some(first) = study.models.first() else {
        return Err(Error::usage("a report needs at least one model"));
    };
    let chart = |title: &str, curve: fn(&ModelStability) -> &BySize| {
        let shown = |model| curve(model).range(..first.columns.max(study.top + 1));
        let line = |model| {
            let points =
                shown(model).map(|(&size, value)| [size as f64, value.unwrap_or(f64::NAN)]);
            Line::new(&model.measures.name, points.collect::<Vec<_>>()).with_markers()
        };
        let largest = shown(first).last().map_or(1.0, |(&size, _)| size as f64);
        let axes = Axes::new(title, "Columns in each list", title)
            .x_range(0.0, largest)
            .y_range(-0.1, 1.0);
        plot::lines(&axes, &study.models.iter().map(line).collect::<Vec<_>>())
            .map(Value::from_safe_string)
    };
    let list = |model: &ModelStability| {
        forest(&model.factors[..model.factors.len().min(LISTS_SHOWN.saturating_mul(study.top))])
    };
    let page = context! {
        notices,
        command,
        ratio => if study.cohort.follow_up.is_some() { "hazard" } else { "odds" },
        design_text => study.design.to_string(),
        lists => study.models.iter().map(list).collect::<Vec<_>>(),
        charts => [
            chart("Stability beyond chance", |model| &model.column_consistency_less_shuffled)?,
            chart("Consistency with shuffled labels", |model| &model.shuffled_column_consistency)?,
        ],
        ..Value::from_serialize(study)
    };
    render("stability.html", page)
}

/// The rows of a table of factors, with each odds ratio's place on a logarithmic axis, in percent.
fn forest(factors: &[Factor]) -> Value {
    let ends = factors.iter().flat_map(|factor| {
        factor.odds_ratio.into_iter().chain(factor.odds_ratio_interval.into_iter().flatten())
    });
    let furthest = ends.fold(1.0, |most, end| end.max(1.0 / end).max(most));
    let fitting = REACHES.into_iter().find(|&(reach, _)| reach >= furthest);
    let (reach, inner) = fitting.unwrap_or(REACHES[REACHES.len() - 1]);
    // An interval that leaves the axis runs on to the edge of the picture.
    let place = |ratio: f64| {
        format!("{:.1}", (50.0 + 42.0 * libm::log(ratio) / libm::log(reach)).clamp(0.0, 100.0))
    };
    let point = |value: f64| context! { text => ratio(value), at => place(value) };
    let row = |factor: &Factor| {
        let interval = factor.odds_ratio_interval.map(|ends| ends.map(point));
        context! { factor, odds => factor.odds_ratio.map(point), interval }
    };
    let ticks = [1.0 / reach, 1.0 / inner, 1.0, inner, reach].map(|tick| {
        let short = (tick * 100.0).round() / 100.0;
        context! { text => short.to_string(), at => place(short) }
    });
    context! { rows => factors.iter().map(row).collect::<Vec<_>>(), ticks }
}
