// Generated from the released commit d116c99, and frozen. Never edit it: see lib.rs.

use std::fmt::Debug;
use std::path::{Path, PathBuf};
use std::str::FromStr;

use nrbm::read::{Input, ReadOptions};
use nrbm::table::{Column, Guess, Overrides, Table};
use nrbm::{
    ColumnReading, Dataset, Error, Fit, ImageShape, Labels, Matrix, Model, Observer, Recipe,
    Result, Roles, Runtime, Storage, Stream,
};
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::Auto;

fn column_reading(value: ColumnReading) {
    implements!(ColumnReading: Clone + Debug + Serialize + Auto);
    let ColumnReading { name, read_as, reason, missing, distinct, summary, warnings, .. } = value;
    let _: String = name;
    let _: &'static str = read_as;
    let _: String = reason;
    let _: usize = missing;
    let _: usize = distinct;
    let _: String = summary;
    let _: Vec<String> = warnings;
}

fn dataset() {
    implements!(Dataset: Clone + Debug + Auto);
    let _: fn(&Dataset) -> Result<Vec<ColumnReading>> = Dataset::columns;
    let _: fn(&Dataset) -> Result<Vec<String>> = Dataset::warnings;
    let _: fn(&Path, &ReadOptions, &Roles) -> Result<Dataset> = Dataset::open;
    let _: fn(&Dataset, &Path, &ReadOptions, Option<&Path>) -> Result<Dataset> =
        Dataset::open_alike;
    let _: fn(&Path) -> Result<Dataset> = Dataset::document;
    let _: fn(&str, Input, &Roles) -> Result<Dataset> = Dataset::new;
    let _: fn(&Dataset) -> &str = Dataset::name;
    let _: fn(&Dataset) -> usize = Dataset::rows;
    let _: fn(&Dataset) -> Vec<u32> = Dataset::all_rows;
    let _: fn(&Dataset) -> Option<&Table> = Dataset::table;
    let _: fn(&Dataset) -> Option<&Matrix> = Dataset::matrix;
    let _: for<'s> fn(&'s Dataset, &str) -> Result<&'s Column> = Dataset::id_column;
    let _: fn(&Dataset) -> Option<&Labels> = Dataset::labels;
    let _: fn(&Dataset) -> Option<&[u32]> = Dataset::groups;
    let _: fn(&Dataset) -> &Roles = Dataset::roles;
    let _: fn(&Dataset) -> &[Guess] = Dataset::dialect;
    let _: fn(&Dataset) -> &[String] = Dataset::notes;
}

fn image_shape(value: ImageShape) {
    implements! {
        ImageShape: Clone + Copy + Debug + DeserializeOwned + Eq + FromStr<Err = Error> + PartialEq
            + Serialize + Auto
    }
    let ImageShape { width, height } = value;
    let _: usize = width;
    let _: usize = height;
    let _ = ImageShape { width, height };
}

fn labels() {
    implements!(Labels: Clone + Debug + Auto);
    let _: fn(&Labels) -> &str = Labels::name;
    let _: fn(&Labels) -> &[String] = Labels::classes;
    let _: fn(&Labels) -> &[Option<u32>] = Labels::values;
    let _: fn(&Labels) -> Option<u32> = Labels::positive;
    let _: fn(&Labels) -> Vec<usize> = Labels::counts;
}

fn matrix(value: Matrix) {
    implements!(Matrix: Clone + Debug + PartialEq + Auto);
    let Matrix { rows, columns, storage, image, names, labels, files, .. } = value;
    let _: usize = rows;
    let _: usize = columns;
    let _: Storage = storage;
    let _: Option<ImageShape> = image;
    let _: Option<Vec<String>> = names;
    let _: Option<Vec<String>> = labels;
    let _: Option<Vec<String>> = files;
    let _: fn(usize, usize, Storage) -> Matrix = Matrix::new;
}

fn roles(value: Roles) {
    implements!(Roles: Clone + Debug + Default + Auto);
    let Roles { label, labels_file, positive, group, date, text, table, overrides, .. } = value;
    let _: Option<String> = label;
    let _: Option<PathBuf> = labels_file;
    let _: Option<String> = positive;
    let _: Option<String> = group;
    let _: Option<String> = date;
    let _: Option<String> = text;
    let _: bool = table;
    let _: Overrides = overrides;
}

fn storage(value: Storage) {
    implements!(Storage: Clone + Debug + PartialEq + Auto);
    match value {
        Storage::Bytes(_) | Storage::Floats(_) => {}
        Storage::Sparse { starts, indices, values } => {
            let _: Vec<usize> = starts;
            let _: Vec<u32> = indices;
            let _: Vec<f32> = values;
        }
        _ => {}
    }
    let _: fn(Vec<u8>) -> Storage = Storage::Bytes;
    let _: fn(Vec<f32>) -> Storage = Storage::Floats;
}

fn stream() {
    implements!(Stream: Auto);
    let _: fn(&Stream, &Recipe, &Runtime, &dyn Observer) -> Result<Fit> = Stream::fit;
    let _: fn(&Stream, &Model, &Recipe, &Runtime, &dyn Observer) -> Result<Fit> = Stream::resume;
    let _: fn(&Path, &ReadOptions, &Roles, usize) -> Result<Stream> = Stream::open;
    let _: fn(&Stream) -> usize = Stream::rows;
    let _: fn(&Stream) -> &Dataset = Stream::sample;
}

fn stream_for_each_block(
    this: &Stream,
    model: &Model,
    visit: impl FnMut(usize, &Dataset) -> Result<()>,
) -> Result<()> {
    Stream::for_each_block(this, model, visit)
}
