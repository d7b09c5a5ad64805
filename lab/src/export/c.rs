//! A model as a C header, for firmware.

use std::io::Write;

use minijinja::{Environment, context};
use nrbm_core::encode::{Column, ColumnKind, Value};
use nrbm_core::{Kernel, Pipeline};

use super::identifiers::{macros, prefix};
use crate::base::{Error, Result};
use crate::model::Model;
use crate::model::plain::test_values;

const TEST_ROWS: usize = 4;
/// A column with more levels than this gets no macros for them: they can be looked up by name.
const MOST_LEVEL_MACROS: usize = 256;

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
        upper => &prefix,
        kind => model.kind().name(),
        checksum => format!("{:#010x}", model.file().checksum()),
        identity => model.identity(),
        parent => model.file().parent(),
        columns => encoder.columns(),
        inputs => encoder.inputs(),
        classes => pipeline.classes(),
        features => pipeline.features(),
        positive => decision.map(|decision| decision.positive).filter(|_| pipeline.classes() == 2),
        scratch_len,
        explain_scratch_len => scratch_len.max(encoder.inputs() + pipeline.explain_scratch_len()),
        macros => macros(&prefix, pipeline, level_macros),
        words => hex_lines(words, "  "),
        test_values,
        test_outputs,
    };
    let mut environment = Environment::new();
    environment.set_trim_blocks(true);
    environment.set_keep_trailing_newline(true);
    let header = environment.render_str(include_str!("../../templates/model.h"), values);
    Ok(out.write_all(header.map_err(|error| Error::input(error.to_string()))?.as_bytes())?)
}

fn level_macros(column: &Column<'_>) -> bool {
    column.kind() == ColumnKind::Category && column.levels().len() <= MOST_LEVEL_MACROS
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
        let values = test_values(pipeline.encoder(), row, row == TEST_ROWS);
        pipeline.encode(values.iter().copied(), &mut inputs)?;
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
