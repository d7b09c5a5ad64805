// Generated from the released commit d116c99, and frozen. Never edit it: see lib.rs.

use std::fmt::Debug;
use std::path::Path;

use nrbm::evaluation::Evaluation;
use nrbm::stability::Stability;
use nrbm::write::{CsvWriter, MatrixFormat, MatrixWriter};
use nrbm::{Model, Result};

use crate::Auto;

fn csv_writer<'a>() {
    implements!(CsvWriter<'a>: Unpin);
    let _: fn(&'a mut dyn std::io::Write) -> CsvWriter<'a> = CsvWriter::new;
    let _: fn(&mut CsvWriter<'a>, &str) = CsvWriter::text;
    let _: fn(&mut CsvWriter<'a>, f32) = CsvWriter::number;
    let _: fn(&mut CsvWriter<'a>) -> Result<()> = CsvWriter::end_row;
}

fn csv_writer_row<'a>(
    this: &mut CsvWriter<'a>,
    cells: impl IntoIterator<Item = impl AsRef<str>>,
) -> Result<()> {
    CsvWriter::row(this, cells)
}

fn matrix_format(value: MatrixFormat) {
    implements!(MatrixFormat: Clone + Copy + Debug + Eq + PartialEq + Auto);
    match value {
        MatrixFormat::Csv | MatrixFormat::Npy | MatrixFormat::Svmlight => {}
        _ => {}
    }
    let _: fn(&Path) -> MatrixFormat = MatrixFormat::of_path;
}

fn matrix_writer<'a>() {
    implements!(MatrixWriter<'a>: Unpin);
    let _: fn(
        &'a mut dyn std::io::Write,
        MatrixFormat,
        Option<usize>,
        &[String],
    ) -> Result<MatrixWriter<'a>> = MatrixWriter::new;
    let _: fn(&mut MatrixWriter<'a>, &[f32], Option<&[f64]>) -> Result<()> =
        MatrixWriter::write_rows;
    let _: fn(MatrixWriter<'a>) -> Result<()> = MatrixWriter::finish;
}

fn atomically(path: &Path, fill: impl FnOnce(&mut dyn std::io::Write) -> Result<()>) -> Result<()> {
    nrbm::write::atomically(path, fill)
}

fn functions() {
    let _: fn(&Model, &str, &mut dyn std::io::Write) -> Result<()> = nrbm::export::c;
    let _: fn(&Model, &mut dyn std::io::Write) -> Result<()> = nrbm::export::npz;
    let _: fn(&Evaluation) -> Result<String> = nrbm::report::evaluation_html;
    let _: fn(&Stability) -> Result<String> = nrbm::report::stability_html;
    let _: fn(&Path, &[&Path]) -> Result<()> = nrbm::write::check_target;
    let _: fn(&[String]) -> (Vec<f64>, Option<Vec<String>>) = nrbm::write::svmlight_labels;
}
