//! Filling the templates of pages: single HTML files with no script and nothing from outside.

use minijinja::{AutoEscape, Environment, UndefinedBehavior, Value};

use crate::base::{Error, Message, Rank, Result, Spelling, figures, rounded, share as percent};

macro_rules! templates {
    ($($name:literal),+) => { &[$(($name, include_str!(concat!("../../templates/", $name)))),+] };
}

const TEMPLATES: &[(&str, &str)] = templates!(
    "base.html",
    "style.css",
    "sections.html",
    "parts.html",
    "stability.html",
    "stability_lists.html",
    "evaluation.html",
    "evaluation_summary.html",
    "evaluation_lead.html",
    "evaluation_measures.html",
    "evaluation_sites.html",
    "evaluation_times.html",
    "evaluation_size.html",
    "evaluation_patients.html",
    "evaluation_model.html",
    "evaluation_methods.html",
    "evaluation_tripod.html"
);

/// A result's messages, as its page sets them out.
#[derive(serde::Serialize)]
pub(super) struct Notices {
    leaks: Vec<String>,
    warnings: Vec<String>,
    notes: Vec<String>,
}

impl Notices {
    pub(super) fn of(messages: &[Message], spelling: &dyn Spelling) -> Self {
        let among = |ranks: &[Rank]| {
            let ranked =
                Message::in_order(messages).into_iter().filter(|own| ranks.contains(&own.rank()));
            ranked.map(|message| message.spell(spelling)).collect()
        };
        Self {
            leaks: among(&[Rank::Leak]),
            warnings: among(&[Rank::Caution, Rank::Warning]),
            notes: among(&[Rank::Note]),
        }
    }
}

/// Fills a template. Every value is escaped unless it was marked safe, as charts are.
pub(super) fn render(template: &str, context: Value) -> Result<String> {
    let fill = || {
        let mut pages = Environment::new();
        pages.set_auto_escape_callback(|_| AutoEscape::Html);
        pages.set_undefined_behavior(UndefinedBehavior::Strict);
        pages.set_trim_blocks(true);
        pages.add_global("version", env!("CARGO_PKG_VERSION"));
        pages.add_filter("thousands", figures::count);
        pages.add_filter("counted", figures::counted);
        pages.add_filter("figure", figures::figure);
        pages.add_filter("signed", figures::signed);
        pages.add_filter("span", |ends| figures::span(interval(ends), figures::figure));
        pages.add_filter("signed_span", |ends| figures::span(interval(ends), figures::signed));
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
