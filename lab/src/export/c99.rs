//! A classifier as one C source file and its header, which need no library.
//!
//! The templates repeat `nrbm-core`'s arithmetic operation for operation, so they give its bits.
//! `tests/cli/plain_c.rs` compiles them and compares.

use minijinja::{Environment, UndefinedBehavior, Value, context};
use nrbm_core::encode::{Column, Flags};
use nrbm_core::{Card, Pipeline};

use super::identifiers::{Macro, macros, make_distinct, named, prefix, quoted};
use crate::base::{Error, Result, usage};
use crate::model::Model;
use crate::model::inputs::columns;
use crate::model::plain::{Plain, key};

const LINE: usize = 100;

macro_rules! templates {
    ($($name:literal),+) => { [$(($name, include_str!(concat!("../../templates/c99/", $name)))),+] };
}
const TEMPLATES: &[(&str, &str)] = &templates![
    "model.h",
    "model.c",
    "arithmetic.c",
    "encoder.c",
    "learner.c",
    "blanks.c",
    "times.c",
    "entries.c",
    "decide.c",
    "column_fields.c",
    "levels.c",
    "macros.c",
    "integer/model.c",
    "integer/arithmetic.c",
    "integer/encoder.c",
    "integer/learner.c",
    "integer/blanks.c",
    "integer/times.c"
];

/// A classifier as plain C99.
#[derive(Clone, Debug)]
pub struct PlainC {
    /// The text of `NAME.c`.
    pub source: String,
    /// The text of `NAME.h`.
    pub header: String,
    /// The flash that its constant tables take.
    pub table_bytes: usize,
}

/// A classifier as C99 that gives the library's bits, with its encoder, flags, threshold and a
/// self-test. It needs no heap, static RAM or library, and is valid C++11 too.
///
/// The source includes `name.h`. Identifiers start with `name`, reduced to ASCII letters, digits
/// and underscores.
pub fn c99(model: &Model, name: &str) -> Result<PlainC> {
    let is_portable =
        |character: char| character.is_alphanumeric() || " _-+.()".contains(character);
    if name.is_empty() || !name.chars().all(is_portable) {
        return Err(usage!(
            "C cannot include a header of this name; use letters, digits and underscores"
        )
        .in_file(name));
    }
    let (pipeline, upper) = (model.pipeline(), prefix(name));
    let plain = Plain::of(pipeline)?;
    let kinds: Vec<_> = plain.encoder.columns.iter().map(|column| column.kind).collect();
    let (decision, table_bytes) = (pipeline.decision(), plain.bytes());
    let values = context! {
        name,
        lower => upper.to_ascii_lowercase(), upper => &upper,
        kind => model.kind().name(),
        kinds,
        table_bytes,
        checksum => format!("{:#010x}", model.file().checksum()),
        identity => model.identity(),
        parent => model.file().parent(),
        flags_empty_rows => pipeline.is_empty(std::iter::repeat(Flags::MISSING)),
        card => card(model),
        classes => pipeline.classes(),
        scored => pipeline.classifier().map(|own| own.classes()),
        horizons => pipeline.hazards().map(|own| own.horizons()),
        positive => decision.map(|decision| decision.positive),
        threshold => decision.map(|decision| decision.threshold),
        macros => definitions(&upper, pipeline, &plain),
        column_names => Vec::from_iter(columns(pipeline.encoder()).map(|column| column.name().map(quoted))),
        ..Value::from_serialize(&plain)
    };
    let render = |name| environment()?.get_template(name)?.render(&values);
    let source = if pipeline.integers().is_some() { "integer/model.c" } else { "model.c" };
    let [source, header] = [source, "model.h"]
        .map(|name| render(name).map_err(|error| Error::input(error.to_string())));
    Ok(PlainC { source: source?, header: header?, table_bytes })
}

fn environment() -> std::result::Result<Environment<'static>, minijinja::Error> {
    let mut environment = Environment::new();
    environment.set_trim_blocks(true);
    environment.set_keep_trailing_newline(true);
    environment.set_undefined_behavior(UndefinedBehavior::Strict);
    environment.add_filter("c_float", |value: f64| float(value as f32));
    environment.add_filter("c_floats", |values: Vec<f64>| {
        lines(values.into_iter().map(|value| float(value as f32)))
    });
    environment.add_filter("c_key", |value: f64| key(value as f32));
    environment.add_filter("c_bits", |value: f64| (value as f32).to_bits());
    environment.add_filter("c_words", |values: Vec<u32>| {
        lines(values.iter().map(|own| format!("{own:#x}u")))
    });
    environment
        .add_filter("c_integers", |values: Vec<i32>| lines(values.iter().map(i32::to_string)));
    environment.add_filter("c_index", index);
    environment
        .add_filter("c_indices", |values: Vec<Option<usize>>| lines(values.into_iter().map(index)));
    TEMPLATES.iter().try_for_each(|(name, text)| environment.add_template(name, text))?;
    Ok(environment)
}

/// The shortest literal that a compiler reads as these bits.
fn float(value: f32) -> String {
    format!("{value:?}f")
}

fn index(value: Option<usize>) -> String {
    value.map_or_else(|| "NO_INPUT".to_owned(), |value| format!("{value}u"))
}

/// Initialisers, on indented lines. C has no empty array, so none becomes a zero.
fn lines(items: impl Iterator<Item = String>) -> String {
    let (mut text, mut line) = (String::new(), String::from("   "));
    for item in items {
        if line.len() + item.len() + 2 > LINE {
            text += &std::mem::replace(&mut line, String::from("\n   "));
        }
        line += &format!(" {item},");
    }
    if text.is_empty() && line.trim().is_empty() { "    0".to_owned() } else { text + &line }
}

/// The name, value and comment of each macro for a class, column, level or prefix of codes.
fn definitions(prefix: &str, pipeline: &Pipeline<'_>, plain: &Plain) -> Vec<[String; 3]> {
    let (encoder, mut macros) = (pipeline.encoder(), macros(prefix, pipeline, |_| true));
    let is_column = |item: &Macro| item.name.starts_with("COLUMN");
    let mut prefixes = Vec::new();
    for (item, column) in macros.iter_mut().filter(|item| is_column(item)).zip(columns(encoder)) {
        item.comment += &remarks(&column);
        if column.separator().is_some() || !column.has_numeric_levels() {
            let own = named(&item.name.replacen("COLUMN", "PREFIX", 1), column.prefixes().iter());
            let after_levels =
                |one: Macro| Macro { value: one.value + column.levels().len(), ..one };
            prefixes.extend(own.into_iter().map(after_levels));
        }
    }
    make_distinct(prefix, &mut prefixes);
    let define = |Macro { name, value, column, comment }| {
        let level = column.map(|column| plain.encoder.level_value(column, value));
        let value = match level {
            None => value.to_string(),
            Some(level) if level >= 0.0 && level.fract() == 0.0 => level.to_string(),
            Some(level) => format!("({})", float(level)),
        };
        [name, value, comment]
    };
    macros.into_iter().chain(prefixes).map(define).collect()
}

/// The name of each field of the model's card that is filled in, and its text as a C string.
fn card(model: &Model) -> Vec<[String; 2]> {
    let texts = model.file().card().into_iter().flat_map(|card| card.texts());
    let fields = Card::FIELDS.into_iter().zip(texts).filter(|(_, text)| !text.is_empty());
    fields.map(|(field, text)| [field.to_ascii_uppercase(), quoted(text)]).collect()
}

/// What a caller must know of a column of numbers.
fn remarks(column: &Column<'_>) -> String {
    let (meaning, mut remarks) = (column.meaning(), String::new());
    if !meaning.unit().is_empty() {
        remarks += &format!(" in {}", quoted(meaning.unit()));
    }
    if let Some([low, high]) = column.range() {
        remarks += &format!(", trained on {low:?} to {high:?}");
    }
    let [low, high] = meaning.valid();
    if low.is_finite() || high.is_finite() {
        remarks += &format!(", valid from {low:?} to {high:?}");
    }
    remarks
}
