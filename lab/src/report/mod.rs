//! Reports: single HTML pages without scripts or outside resources, made to be read and printed.

mod charts;
mod effects;
mod evaluation;
mod stability;
#[cfg(test)]
mod tests;

pub use evaluation::evaluation_html;
pub use stability::stability_html;

use minijinja::{AutoEscape, Environment, UndefinedBehavior, Value};

use crate::base::{Error, Result, rounded, share as percent};
use crate::evaluation::text;

const TEMPLATES: &[(&str, &str)] = &[
    ("base.html", include_str!("../../templates/base.html")),
    ("style.css", include_str!("../../templates/style.css")),
    ("sections.html", include_str!("../../templates/sections.html")),
    ("stability.html", include_str!("../../templates/stability.html")),
    ("stability_lists.html", include_str!("../../templates/stability_lists.html")),
    ("evaluation.html", include_str!("../../templates/evaluation.html")),
    ("evaluation_summary.html", include_str!("../../templates/evaluation_summary.html")),
    ("evaluation_lead.html", include_str!("../../templates/evaluation_lead.html")),
    ("evaluation_measures.html", include_str!("../../templates/evaluation_measures.html")),
    ("evaluation_patients.html", include_str!("../../templates/evaluation_patients.html")),
    ("evaluation_model.html", include_str!("../../templates/evaluation_model.html")),
    ("evaluation_methods.html", include_str!("../../templates/evaluation_methods.html")),
    ("evaluation_tripod.html", include_str!("../../templates/evaluation_tripod.html")),
];

/// Fills a template. Every value is escaped unless it was marked safe, as charts are.
fn render(template: &str, context: Value) -> Result<String> {
    let fill = || {
        let mut pages = Environment::new();
        pages.set_auto_escape_callback(|_| AutoEscape::Html);
        pages.set_undefined_behavior(UndefinedBehavior::Strict);
        pages.set_trim_blocks(true);
        pages.add_global("version", env!("CARGO_PKG_VERSION"));
        pages.add_filter("thousands", text::count);
        pages.add_filter("counted", text::counted);
        pages.add_filter("figure", text::figure);
        pages.add_filter("signed", text::signed);
        pages.add_filter("span", |ends| text::span(interval(ends), text::figure));
        pages.add_filter("signed_span", |ends| text::span(interval(ends), text::signed));
        pages.add_filter("percent", percent);
        pages.add_filter("rounded", rounded);
        for (name, source) in TEMPLATES {
            pages.add_template(name, source)?;
        }
        pages.get_template(template)?.render(context)
    };
    fill().map_err(|error| Error::input(format!("cannot write the report: {error}")))
}

fn interval(ends: Option<Vec<f64>>) -> Option<[f64; 2]> {
    ends?.try_into().ok()
}
