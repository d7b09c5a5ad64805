//! A model as a C header, for firmware.

use std::collections::HashMap;
use std::fmt::Write as _;
use std::io::Write;

use minijinja::{Environment, context};
use nrbm_core::encode::{Column, ColumnKind, Value};
use nrbm_core::{Kernel, Pipeline};
use serde::Serialize;

use crate::base::{Error, Result};
use crate::model::Model;

const TEST_ROWS: usize = 4;
/// A column with more levels than this gets no macros for them: they can be looked up by name.
const MOST_LEVEL_MACROS: usize = 256;
/// A macro takes no more than this of a name.
const LONGEST_NAME: usize = 40;

#[derive(Serialize)]
struct Macro {
    name: String,
    value: usize,
    comment: String,
}

/// Writes a header that holds the model as an aligned constant, the sizes of its buffers, a macro
/// for each column, level and class, and synthetic test vectors. It is valid C99 and C++11.
///
/// Its identifiers start with `name`, reduced to ASCII letters, digits and underscores.
pub fn c(model: &Model, name: &str, out: &mut dyn Write) -> Result<()> {
    let (pipeline, prefix) = (model.pipeline(), prefix(name));
    let (encoder, decision) = (pipeline.encoder(), pipeline.decision());
    let scratch_len = pipeline.file_scratch_len();
    let words = model.bytes().as_chunks().0.iter().map(|&word| u32::from_le_bytes(word));
    let (test_values, test_outputs) = test_vectors(pipeline)?;
    let values = context! {
        lower => prefix.to_ascii_lowercase(),
        upper => prefix,
        kind => model.kind().name(),
        checksum => format!("{:#010x}", model.file().checksum()),
        columns => encoder.columns(),
        inputs => encoder.inputs(),
        classes => pipeline.classes(),
        features => pipeline.features(),
        positive => decision.map(|decision| decision.positive).filter(|_| pipeline.classes() == 2),
        scratch_len,
        explain_scratch_len => scratch_len.max(encoder.inputs() + pipeline.explain_scratch_len()),
        macros => macros(pipeline),
        words => hex_lines(words, "  "),
        test_values,
        test_outputs,
    };
    let mut environment = Environment::new();
    environment.set_trim_blocks(true);
    environment.set_keep_trailing_newline(true);
    let header = environment.render_str(include_str!("../../../templates/model.h"), values);
    Ok(out.write_all(header.map_err(|error| Error::input(error.to_string()))?.as_bytes())?)
}

/// Upper-case runs of ASCII letters and digits, with one underscore between them.
fn identifier(name: &str) -> String {
    let runs = name.split(|c: char| !c.is_ascii_alphanumeric()).filter(|run| !run.is_empty());
    let mut identifier = runs.collect::<Vec<_>>().join("_").to_ascii_uppercase();
    identifier.truncate(LONGEST_NAME);
    identifier.trim_end_matches('_').to_owned()
}

/// It must start with a letter, and stay clear of the library's own names.
fn prefix(name: &str) -> String {
    let name = identifier(name);
    if name.starts_with(|c: char| c.is_ascii_alphabetic()) && name.split('_').next() != Some("NRBM")
    {
        name
    } else {
        identifier(&format!("model {name}"))
    }
}

/// Text for a comment, as the C string that spells it. Nothing in it can end the comment, start
/// another, continue the line or form a trigraph.
fn quoted(text: &str) -> String {
    let mut quoted = String::from('"');
    for byte in text.bytes() {
        if (b' '..=b'~').contains(&byte) && !b"\"\\*?".contains(&byte) {
            quoted.push(byte.into());
        } else {
            let _ = write!(quoted, "\\{byte:03o}");
        }
    }
    quoted + "\""
}

fn columns<'a>(pipeline: &'a Pipeline<'_>) -> impl Iterator<Item = Column<'a>> {
    (0..).map_while(|index| pipeline.encoder().column(index))
}

/// A macro for each name. Names that give the same one, such as `<5` and `>5`, all get their
/// position added, so that none can be mistaken for another.
fn named<'a>(kind: &str, names: impl Iterator<Item = &'a str>) -> Vec<Macro> {
    let make = |(value, name)| {
        let name_part = Some(identifier(name)).filter(|part| !part.is_empty());
        let name_part = name_part.unwrap_or_else(|| format!("AT_{value}"));
        Macro { name: format!("{kind}_{name_part}"), value, comment: quoted(name) }
    };
    let mut macros: Vec<Macro> = names.enumerate().map(make).collect();
    while rename_repeats(&mut macros, |_, item| item.value) {}
    macros
}

/// Returns whether there were any.
fn rename_repeats(macros: &mut [Macro], position: impl Fn(usize, &Macro) -> usize) -> bool {
    let mut uses: HashMap<String, usize> = HashMap::new();
    macros.iter().for_each(|item| *uses.entry(item.name.clone()).or_default() += 1);
    for (index, item) in macros.iter_mut().enumerate().filter(|(_, item)| uses[&item.name] > 1) {
        item.name = format!("{}_AT_{}", item.name, position(index, item));
    }
    uses.len() < macros.len()
}

fn macros(pipeline: &Pipeline<'_>) -> Vec<Macro> {
    let classes = pipeline.decision().map(|decision| decision.classes).unwrap_or_default();
    let mut macros = named("CLASS", classes.iter());
    let column_macros = named("COLUMN", columns(pipeline).filter_map(|column| column.name()));
    for (column_macro, column) in column_macros.into_iter().zip(columns(pipeline)) {
        let kind = column_macro.name.replacen("COLUMN", "LEVEL", 1);
        macros.push(column_macro);
        if column.kind() == ColumnKind::Category && column.levels().len() <= MOST_LEVEL_MACROS {
            macros.extend(named(&kind, column.levels().iter()));
        }
    }
    // Level `b c` of column `a` and level `c` of column `a b` still have one name.
    while rename_repeats(&mut macros, |index, _| index) {}
    macros
}

fn hex_lines(words: impl Iterator<Item = u32>, indent: &str) -> String {
    let words: Vec<String> = words.map(|word| format!("{word:#010x},")).collect();
    words.chunks(8).map(|line| indent.to_owned() + &line.join(" ")).collect::<Vec<_>>().join("\n")
}

/// Each row's initialisers, and the bits of its outputs.
fn test_vectors(pipeline: &Pipeline<'_>) -> Result<(Vec<Vec<String>>, Vec<String>)> {
    let classifies = pipeline.classes() > 0;
    let mut inputs = vec![0.0; pipeline.encoder().inputs()];
    let mut scratch = vec![0.0; pipeline.scratch_len()];
    let mut outputs = vec![0.0; if classifies { pipeline.classes() } else { pipeline.features() }];
    let mut vectors = (Vec::new(), Vec::new());
    for row in 1..=TEST_ROWS {
        let value = |(index, column): (usize, Column<'_>)| match row == TEST_ROWS && index % 3 == 0
        {
            true => Value::Missing,
            false => column.synthetic_value(row as u32),
        };
        let values: Vec<Value<'_>> = columns(pipeline).enumerate().map(value).collect();
        pipeline.encoder().encode(values.iter().copied(), &mut inputs)?;
        if classifies {
            pipeline.predict(Kernel::detect(), &inputs, &mut scratch, &mut outputs)?;
        } else {
            pipeline.transform(Kernel::detect(), &inputs, &mut scratch, &mut outputs)?;
        }
        vectors.0.push(values.into_iter().map(initialiser).collect());
        vectors.1.push(hex_lines(outputs.iter().map(|output| output.to_bits()), "    "));
    }
    Ok(vectors)
}

fn initialiser(value: Value<'_>) -> String {
    match value {
        Value::Number(number) => format!("NRBM_VALUE_NUMBER, 0, {number:?}"),
        Value::Level(level) => format!("NRBM_VALUE_LEVEL, {level}, 0"),
        _ => "NRBM_VALUE_MISSING, 0, 0".to_owned(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_that_collide_all_get_their_position() {
        let macros = named("L", ["<5", ">5", "5 at 0", "é", "ok"].into_iter());
        let names: Vec<&str> = macros.iter().map(|item| item.name.as_str()).collect();
        assert_eq!(names, ["L_5_AT_0_AT_0", "L_5_AT_1", "L_5_AT_0_AT_2", "L_AT_3", "L_OK"]);
    }

    #[test]
    fn text_cannot_leave_its_comment() {
        assert_eq!(quoted("*/ ??/\"\\\né"), r#""\052/ \077\077/\042\134\012\303\251""#);
    }

    #[test]
    fn the_prefix_is_an_identifier_that_the_library_does_not_use() {
        let prefixes = ["sick-v2", "30 day", "nrbm", "__x", ""].map(prefix);
        assert_eq!(prefixes, ["SICK_V2", "MODEL_30_DAY", "MODEL_NRBM", "X", "MODEL"]);
    }
}
