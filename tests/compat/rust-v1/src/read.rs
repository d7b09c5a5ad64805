// Generated from the released commit d116c99, and frozen. Never edit it: see lib.rs.

use std::fmt::{Debug, Display};
use std::path::Path;
use std::str::FromStr;

use nrbm::read::{Format, Input, ReadOptions, Separator};
use nrbm::table::{DecimalMark, Table};
use nrbm::{Error, ImageShape, Matrix, Result};

use crate::Auto;

fn format(value: Format) {
    implements!(Format: Clone + Copy + Debug + Eq + FromStr<Err = Error> + PartialEq + Auto);
    match value {
        Format::Csv
        | Format::Arff
        | Format::Spreadsheet
        | Format::Idx
        | Format::Npy
        | Format::Svmlight => {}
        _ => {}
    }
}

fn input(value: Input) {
    implements!(Input: Clone + Debug + Auto);
    match value {
        Input::Matrix(_) | Input::Table(_) => {}
    }
    let _: fn(Matrix) -> Input = Input::Matrix;
    let _: fn(Table) -> Input = Input::Table;
}

fn read_options(value: ReadOptions) {
    implements!(ReadOptions: Clone + Debug + Default + Auto);
    let ReadOptions {
        format,
        separator,
        header,
        encoding,
        decimal,
        skip_rows,
        sheet,
        member,
        missing,
        zero_based,
        resize,
        width,
        column_hint,
        ..
    } = value;
    let _: Option<Format> = format;
    let _: Option<Separator> = separator;
    let _: Option<bool> = header;
    let _: Option<String> = encoding;
    let _: Option<DecimalMark> = decimal;
    let _: Option<usize> = skip_rows;
    let _: Option<String> = sheet;
    let _: Option<String> = member;
    let _: Option<Vec<String>> = missing;
    let _: Option<bool> = zero_based;
    let _: Option<ImageShape> = resize;
    let _: Option<usize> = width;
    let _: Option<Vec<String>> = column_hint;
}

fn separator(value: Separator) {
    implements! {
        Separator: Clone + Copy + Debug + Display + Eq + FromStr<Err = Error> + PartialEq + Auto
    }
    match value {
        Separator::Byte(_) | Separator::Spaces => {}
        _ => {}
    }
    let _: fn(u8) -> Separator = Separator::Byte;
}

fn functions() {
    let _: fn(&Path, &ReadOptions) -> Result<Input> = nrbm::read::read;
    let _: fn(&str, &[u8], &ReadOptions) -> Result<Input> = nrbm::read::read_bytes;
    let _: fn(&Path) -> Result<String> = nrbm::read::text;
}
