//! Reports: single HTML pages without scripts or outside resources, made to be read and printed.

mod charts;
mod evaluation;
mod stability;
#[cfg(test)]
mod tests;

pub use evaluation::evaluation_html;
pub use stability::stability_html;

use crate::base::{Error, Result};
use crate::study::evaluation::text;
use minijinja::{AutoEscape, Environment, UndefinedBehavior, Value};

const TEMPLATES: [(&str, &str); 6] = [
    ("base.html", include_str!("../../../templates/base.html")),
    ("style.css", include_str!("../../../templates/style.css")),
    ("sections.html", include_str!("../../../templates/sections.html")),
    ("stability.html", include_str!("../../../templates/stability.html")),
    ("evaluation.html", include_str!("../../../templates/evaluation.html")),
    ("evaluation_summary.html", include_str!("../../../templates/evaluation_summary.html")),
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

/// A share as a whole percentage, which is 0% or 100% only when it is exactly so.
fn percent(share: f64) -> String {
    match share * 100.0 {
        hundredths if hundredths > 0.0 && hundredths < 1.0 => "<1%".into(),
        hundredths if hundredths > 99.0 && hundredths < 100.0 => ">99%".into(),
        hundredths => format!("{hundredths:.0}%"),
    }
}
