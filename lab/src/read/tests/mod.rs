//! What the readers' tests share.

mod collections;
mod containers;
mod delimited;
mod headings;
mod matrices;
mod merged;
mod mutation;
mod npz;
#[cfg(feature = "parquet")]
mod parquet;
mod real_data;
mod shapes;
mod transposed;
mod typed;

use std::io::{Cursor, Write};

use super::source::Source;
use super::{Blocks, Input, ReadOptions, read_blocks, read_bytes};
use crate::base::{Matrix, Result, Storage};
use crate::dataset::Reading;
use crate::guess::profile;
use crate::table::Table;

fn options(set: impl FnOnce(&mut ReadOptions)) -> ReadOptions {
    let mut options = ReadOptions::default();
    set(&mut options);
    options
}

/// What a file holds, with the notes that a matrix has no room for.
fn explained(bytes: &[u8], options: &ReadOptions) -> Result<Reading> {
    read_blocks(Source::new("data", bytes)?, options, &mut Blocks::whole())
}

fn data_path(file: &str) -> std::path::PathBuf {
    std::path::Path::new(&std::env::var_os("NRBM_DATA").expect("NRBM_DATA is not set")).join(file)
}

#[track_caller]
fn assert_note(table: &Table, start: &str) {
    assert!(table.notes()[0].to_string().starts_with(start), "{:?}", table.notes());
}

#[track_caller]
fn table_with(bytes: impl AsRef<[u8]>, set: impl FnOnce(&mut ReadOptions)) -> Table {
    match read_bytes("data", bytes.as_ref(), &options(set)) {
        Ok(Input::Table(table)) => table,
        other => panic!("{other:?} from {:?}", String::from_utf8_lossy(bytes.as_ref())),
    }
}

#[track_caller]
fn table(bytes: impl AsRef<[u8]>) -> Table {
    table_with(bytes, |_| {})
}

#[track_caller]
fn matrix_with(bytes: impl AsRef<[u8]>, set: impl FnOnce(&mut ReadOptions)) -> Matrix {
    match read_bytes("data", bytes.as_ref(), &options(set)) {
        Ok(Input::Matrix(matrix)) => matrix,
        other => panic!("{other:?}"),
    }
}

#[track_caller]
fn matrix(bytes: impl AsRef<[u8]>) -> Matrix {
    matrix_with(bytes, |_| {})
}

#[track_caller]
fn refused_with(bytes: impl AsRef<[u8]>, set: impl FnOnce(&mut ReadOptions), expected: &str) {
    let error = read_bytes("data", bytes.as_ref(), &options(set)).expect_err(expected).to_string();
    assert!(error.starts_with("data") && error.contains(expected), "{error}");
}

#[track_caller]
fn refused(bytes: impl AsRef<[u8]>, expected: &str) {
    refused_with(bytes, |_| {}, expected);
}

/// The names and then each row, with `|` between cells and ` / ` between rows.
fn shown(table: &Table) -> String {
    let columns = || table.columns().iter();
    let names = columns().map(|column| column.name()).collect::<Vec<_>>().join("|");
    let row = |row| columns().map(|column| column.text(row)).collect::<Vec<_>>().join("|");
    [names].into_iter().chain((0..table.rows()).map(row)).collect::<Vec<_>>().join(" / ")
}

fn gzip(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::best());
    encoder.write_all(bytes).unwrap();
    encoder.finish().unwrap()
}

fn zip(members: &[(&str, &[u8])]) -> Vec<u8> {
    let mut writer = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (path, bytes) in members {
        writer.start_file(*path, zip::write::SimpleFileOptions::default()).unwrap();
        writer.write_all(bytes).unwrap();
    }
    writer.finish().unwrap().into_inner()
}

fn idx(element: u8, shape: &[u32], body: &[u8]) -> Vec<u8> {
    let sizes: Vec<u8> = shape.iter().flat_map(|size| size.to_be_bytes()).collect();
    [&[0, 0, element, shape.len() as u8], &sizes[..], body].concat()
}

fn npy(element: &str, fortran: &str, shape: &str, body: &[u8]) -> Vec<u8> {
    let header =
        format!("{{'descr': '{element}', 'fortran_order': {fortran}, 'shape': {shape}, }}\n");
    [b"\x93NUMPY\x01\0", &(header.len() as u16).to_le_bytes()[..], header.as_bytes(), body].concat()
}

/// A workbook with a one-cell sheet `Notes`, then a sheet `Data` of these rows and merged ranges.
/// Style 1 is a date, and 2 a percentage.
fn xlsx(rows: &str, ranges: &[&str]) -> Vec<u8> {
    let ranges: String = ranges.iter().map(|at| format!(r#"<mergeCell ref="{at}"/>"#)).collect();
    let sheet = |rows: &str| {
        format!(
            "<worksheet><sheetData>{rows}</sheetData><mergeCells>{ranges}</mergeCells></worksheet>"
        )
    };
    let notes = sheet(r#"<row r="1"><c r="A1"><v>7</v></c></row>"#);
    let kind = "http://schemas.openxmlformats.org/officeDocument/2006/relationships";
    let link = |id, to: &str, what| {
        format!(r#"<Relationship Id="r{id}" Type="{kind}/{what}" Target="{to}"/>"#)
    };
    let root =
        format!("<Relationships>{}</Relationships>", link(1, "xl/workbook.xml", "officeDocument"));
    let links =
        [1, 2].map(|id| link(id, &format!("worksheets/sheet{id}.xml"), "worksheet")).concat();
    let links = format!("<Relationships>{links}</Relationships>");
    let book = format!(
        r#"<workbook xmlns:r="{kind}"><sheets><sheet name="Notes" sheetId="1" r:id="r1"/>
        <sheet name="Data" sheetId="2" r:id="r2"/></sheets></workbook>"#
    );
    let styles =
        br#"<styleSheet><cellXfs><xf numFmtId="0"/><xf numFmtId="14"/><xf numFmtId="10"/></cellXfs></styleSheet>"#;
    zip(&[
        ("_rels/.rels", root.as_bytes()),
        ("xl/workbook.xml", book.as_bytes()),
        ("xl/_rels/workbook.xml.rels", links.as_bytes()),
        ("xl/styles.xml", styles),
        ("xl/worksheets/sheet1.xml", notes.as_bytes()),
        ("xl/worksheets/sheet2.xml", sheet(rows).as_bytes()),
    ])
}

const SHEET: &str = r#"<row r="1"><c r="A1" t="str"><v>Ward list</v></c></row>
    <row r="3"><c r="B3" t="str"><v>seen</v></c><c r="C3" t="str"><v>dose</v></c></row>
    <row r="4"><c r="B4" s="1"><v>44197</v></c><c r="C4"><v>0.30000000000000004</v></c></row>
    <row r="6"><c r="B6" s="1"><v>44198.5</v></c><c r="C6" t="e"><v>#N/A</v></c></row>"#;
