//! Reading images as rows of grey pixels, of 8 or 16 bits.

mod formats;
mod picture;

use crate::table::GIVEN;
use std::str::FromStr;

use super::example::{Example, read_file};
use super::source::Source;
use super::{Input, ReadOptions};
use crate::base::{
    Error, ImageShape, Matrix, Message, Result, Storage, input, limits, quote, usage,
};
use crate::dataset::Reading;
use crate::table::Guess;

pub(super) use formats::is_image;
use picture::Picture;

impl FromStr for ImageShape {
    type Err = Error;

    /// Reads `WIDTHxHEIGHT`.
    fn from_str(text: &str) -> Result<Self> {
        let (width, height) = text.split_once(['x', 'X', '×']).unwrap_or_default();
        match (width.trim().parse(), height.trim().parse()) {
            (Ok(width), Ok(height)) => checked(Self { width, height }),
            _ => Err(usage!("give a width and a height, like 32x32")),
        }
    }
}

fn checked(shape: ImageShape) -> Result<ImageShape> {
    let most = limits::MATRIX_COLUMNS;
    if !(1..=most).contains(&shape.width.saturating_mul(shape.height)) {
        return Err(usage!("an image must have from 1 to {} pixels; give a size like 32x32", most));
    }
    Ok(shape)
}

/// Reads one image as one row.
pub(super) fn read(mut source: Source, options: &ReadOptions) -> Result<Reading> {
    let mut decoder = Decoder::new(options.resize)?;
    let content = decoder.decode(&read_file(&mut source)?, source.packed.get())?;
    decoder.stack(vec![Example { path: String::new(), content }], Vec::new())
}

/// Decodes the images of one collection, and keeps their total size within the limit.
pub(super) struct Decoder {
    resize: Option<ImageShape>,
    decoded_pixels: u64,
}

impl Decoder {
    pub(super) fn new(resize: Option<ImageShape>) -> Result<Self> {
        let resize = resize.map(checked).transpose()?;
        Ok(Self { resize, decoded_pixels: 0 })
    }

    /// Decodes one image. `packed` counts the bytes read from disk for the collection so far.
    pub(super) fn decode(&mut self, bytes: &[u8], packed: u64) -> Result<Picture> {
        let picture = formats::decode(bytes, &mut |header| {
            let ImageShape { width, height } = header.shape;

            self.decoded_pixels += (width * height) as u64;
            if self.resize.is_none() && width * height > limits::MATRIX_COLUMNS {
                Err(input!("{}x{} is too many pixels for a row; pass [resize WxH]", width, height))
            } else if self.decoded_pixels > limits::inflated(packed) {
                Err(input!(
                    "the images unpack to more than the limit for files of their size; shrink them"
                ))
            } else {
                Ok(())
            }
        })?;

        let shape = self.resize.unwrap_or(picture.shape);
        Ok(picture.resized(shape))
    }

    /// Makes a matrix with one row for each picture. There must be at least one.
    pub(super) fn stack(
        &self,
        examples: Vec<Example<Picture>>,
        notes: Vec<Message>,
    ) -> Result<Reading> {
        let shape = examples[0].content.shape;
        if let Some(odd) = examples.iter().find(|example| example.content.shape != shape) {
            let [first, odd] = [&examples[0], odd].map(|Example { path, content }| {
                format!("{} is {}x{}", quote_path(path), content.shape.width, content.shape.height)
            });
            return Err(input!("{} but {}; bring them to one size with [resize WxH]", first, odd));
        }

        let (rows, columns) = (examples.len(), shape.width * shape.height);
        let labels = Vec::from_iter(examples.iter().map(|example| example.label().to_owned()));
        let is_deep = examples.iter().any(|example| example.content.is_deep);
        let mut storage =
            if is_deep { Storage::Floats(Vec::new()) } else { Storage::Bytes(Vec::new()) };
        storage.reserve(rows * columns * if is_deep { 4 } else { 1 });
        let mut files = Vec::new();
        for Example { path, content } in examples {
            files.push(path);
            let widening = if content.is_deep { 1.0 } else { 257.0 };
            match &mut storage {
                Storage::Bytes(all) => all.extend(content.pixels.iter().map(|&level| level as u8)),
                Storage::Floats(all) => {
                    all.extend(content.pixels.iter().map(|&level| f32::from(level) * widening))
                }
                _ => {}
            }
        }
        let mut matrix = Matrix::new(rows, columns, storage);
        (matrix.image, matrix.files) = (Some(shape), Some(files));
        matrix.labels = labels.iter().any(|label| !label.is_empty()).then_some(labels);
        let mut dialect = vec![Guess::new("format", "images", "told from the content")];
        dialect
            .extend(self.resize.map(|size| {
                Guess::new("resize", format!("{}x{}", size.width, size.height), GIVEN)
            }));
        Ok(Reading { input: Input::Matrix(matrix), dialect, notes })
    }
}

/// Quotes a path. A long one loses its start, since its end tells files apart.
fn quote_path(path: &str) -> String {
    match path.char_indices().rev().nth(56) {
        Some((start, _)) if start > 0 => quote(&format!("...{}", &path[start..])),
        _ => quote(path),
    }
}
