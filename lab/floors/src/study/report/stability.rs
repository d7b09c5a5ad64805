//! The report of a stability study.

use minijinja::{Value, context};

use super::render;
use crate::base::{Error, Result};
use crate::study::plot::{self, Axes, Line};
use crate::study::stability::{BySize, ModelStability, Stability};

/// The study as one HTML page, in words that a clinician can follow.
pub fn stability_html(study: &Stability) -> Result<String> {
    if study.models.is_empty() {
        return Err(Error::usage("a report needs at least one model"));
    }
    let chart = |title: &str, index: &str, curve: fn(&ModelStability) -> &BySize| {
        let line = |model: &ModelStability| {
            let point =
                |(&size, value): (&usize, &Option<f64>)| [size as f64, value.unwrap_or(f64::NAN)];
            Line::new(&model.measures.name, curve(model).iter().map(point).collect::<Vec<_>>())
                .with_markers()
        };
        let largest = study.models[0].consistency.keys().last().map_or(1.0, |&size| size as f64);
        let axes =
            Axes::new(title, "Inputs in each list", index).x_range(0.0, largest).y_range(-0.1, 1.0);
        plot::lines(&axes, &study.models.iter().map(line).collect::<Vec<_>>())
            .map(Value::from_safe_string)
    };
    let page = context! {
        design_text => study.design.to_string(),
        charts => [
            chart("Consistency", "Consistency", |model| &model.consistency)?,
            chart("Consistency with shuffled labels", "Consistency", |model| &model.shuffled_consistency)?,
            chart("Jaccard index", "Jaccard index", |model| &model.jaccard)?,
            chart("Jaccard index with shuffled labels", "Jaccard index", |model| &model.shuffled_jaccard)?,
        ],
        ..Value::from_serialize(study)
    };
    render("stability.html", page)
}
