//! Reading the values of a binary array. IDX and npy differ only in their headers.

use std::io::Read;
use std::ops::Range;

use super::Input;
use super::blocks::Blocks;
use super::source::{Source, failure};
use crate::base::{Error, ImageShape, Matrix, Result, Storage, input, limits};

/// About the bytes read at a time.
pub(super) const CHUNK: usize = 64 << 10;
const LABELS_AT_ONCE: usize = 4096;

/// What an element's bytes stand for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Class {
    Unsigned,
    Signed,
    Float,
    /// A string of UTF-32, or of bytes, padded with zeros. It can only be a label.
    Characters,
    Bytes,
}

/// What a header says about the bytes that follow it.
pub(super) struct Array {
    pub(super) shape: Vec<u64>,
    pub(super) class: Class,
    /// Bytes in an element. A number has 1, 2, 4 or 8, and a float at least 2.
    pub(super) size: usize,
    pub(super) big_endian: bool,
    pub(super) column_major: bool,
}

impl Array {
    pub(super) fn read_matrix(&self, source: &mut Source, blocks: &mut Blocks) -> Result<Matrix> {
        self.expect_numbers()?;
        let (rows, columns) = self.rows_and_columns()?;
        let height = blocks.rows_of(columns * if self.holds_bytes() { 1 } else { 4 });
        if self.column_major && height < rows {
            let remedy = "save it from numpy.ascontiguousarray";
            blocks.need_whole("an array in Fortran order", remedy)?;
        }
        let last = (rows - 1) / height * height;
        for first in (0..last).step_by(height) {
            let block = self.read_rows(source, first..first + height, columns)?;
            blocks.send(Input::Matrix(block))?;
        }
        self.read_rows(source, last..rows, columns)
    }

    pub(super) fn holds_text(&self) -> bool {
        matches!(self.class, Class::Characters | Class::Bytes)
    }

    fn expect_numbers(&self) -> Result<()> {
        match self.holds_text() {
            true => Err(input!(
                "the array holds text, not plain numbers; give it as [labels], or save it as CSV"
            )),
            false => Ok(()),
        }
    }

    fn holds_bytes(&self) -> bool {
        (self.class, self.size) == (Class::Unsigned, 1)
    }

    fn read_rows(&self, source: &mut Source, rows: Range<usize>, columns: usize) -> Result<Matrix> {
        let span = rows.start * columns..rows.end * columns;
        let storage = if self.holds_bytes() {
            Storage::Bytes(self.read_values(source, span, |bytes, out| out.extend(bytes))?)
        } else {
            let values =
                self.read_values(source, span, |bytes, out| self.decode_all(bytes, out))?;
            if let Some(at) = values.iter().position(|value| value.is_infinite()) {
                return Err(not_finite(values[at], rows.start + at / columns, at % columns));
            }
            Storage::Floats(values)
        };
        let mut matrix = Matrix::new(rows.len(), columns, storage);
        if let [_, height, width] = self.shape[..] {
            matrix.image = Some(ImageShape { width: width as usize, height: height as usize });
        }
        Ok(matrix)
    }

    /// Calls `visit` with each value of a single column as text, with every digit of an integer kept.
    pub(super) fn read_labels(
        &self,
        source: &mut Source,
        visit: &mut dyn FnMut(String) -> Result<()>,
    ) -> Result<()> {
        let (rows, columns) = self.rows_and_columns()?;
        if columns != 1 {
            return Err(input!(
                "each row holds {} values, but labels come one to a row; check that this \
                 is the label file",
                columns
            ));
        }
        let text = |one: &[u8]| match self.class {
            Class::Float if self.size == 8 => (self.decode(one) + 0.0).to_string(),
            Class::Float => (self.decode(one) as f32 + 0.0).to_string(),
            Class::Signed => self.signed(one).to_string(),
            Class::Unsigned => self.bits(one).to_string(),
            Class::Bytes => super::decode(one).trim_end_matches('\0').to_owned(),
            Class::Characters => {
                let letters =
                    one.chunks_exact(4).filter_map(|code| char::from_u32(self.bits(code) as u32));
                letters.take_while(|&letter| letter != '\0').collect()
            }
        };
        for first in (0..rows).step_by(LABELS_AT_ONCE) {
            let span = first..rows.min(first + LABELS_AT_ONCE);
            let labels = self.read_values(source, span, |bytes, out| {
                out.extend(bytes.chunks_exact(self.size).map(text))
            })?;
            for (number, label) in (first + 1..).zip(labels) {
                if label.is_empty()
                    || self.class == Class::Float && (label == "NaN" || label.ends_with("inf"))
                {
                    return Err(input!(
                        "label {} is {}; give it a class",
                        number,
                        if label.is_empty() { "empty" } else { &label }
                    ));
                }
                visit(label)?;
            }
        }
        Ok(())
    }

    /// Every element of an array of up to three dimensions, which may be empty.
    pub(super) fn read_floats(&self, source: &mut Source) -> Result<Vec<f32>> {
        self.read_values(source, 0..self.elements()?, |bytes, out| self.decode_all(bytes, out))
    }

    /// As [`Array::read_floats`], for indices, which `f32` would round.
    pub(super) fn read_integers(&self, source: &mut Source) -> Result<Vec<i64>> {
        self.read_values(source, 0..self.elements()?, |bytes, out| {
            out.extend(bytes.chunks_exact(self.size).map(|one| self.decode(one) as i64))
        })
    }

    fn elements(&self) -> Result<usize> {
        self.expect_numbers()?;
        if self.shape.contains(&0) {
            return Ok(0);
        }
        self.rows_and_columns().map(|(rows, columns)| rows * columns)
    }

    fn rows_and_columns(&self) -> Result<(usize, usize)> {
        let shape = &self.shape;
        if !(1..=3).contains(&shape.len()) || shape.contains(&0) {
            return Err(input!(
                "the array's shape is {}; it needs 1 to 3 dimensions, none of them 0, with \
                 one example in each row",
                format_args!("{shape:?}")
            ));
        }
        let columns = shape[1..].iter().fold(1, |product, &size| size.saturating_mul(product));
        limits::check_shape(shape[0], columns)?;
        match usize::try_from(shape[0] * columns * self.size as u64) {
            Ok(_) => Ok((shape[0] as usize, columns as usize)),
            Err(_) => Err(Error::input("the array is too large for a 32-bit machine")),
        }
    }

    /// Reads the next elements, in row-major order. Memory is reserved as the bytes arrive, so a
    /// false header cannot exhaust it.
    fn read_values<T: Clone>(
        &self,
        source: &mut Source,
        span: Range<usize>,
        decode: impl Fn(&[u8], &mut Vec<T>),
    ) -> Result<Vec<T>> {
        let (total, elements) = (span.len(), self.shape.iter().product::<u64>() as usize);
        let promised = elements * self.size;
        let (mut values, mut chunk) = (Vec::new(), Vec::new());
        while values.len() < total {
            let done = (span.start + values.len()) * self.size;
            let wanted = (CHUNK / self.size * self.size).min(span.end * self.size - done);
            chunk.clear();
            let got =
                source.by_ref().take(wanted as u64).read_to_end(&mut chunk).map_err(failure)?;
            if got < wanted {
                return Err(input!(
                    "the file is cut short: its header promises {} bytes of data, but {} \
                     follow; copy it again",
                    promised,
                    done + got
                ));
            }
            if values.capacity() - values.len() < got / self.size {
                let more = values.len().max(CHUNK).min(total - values.len());
                values.try_reserve_exact(more).map_err(|_| {
                    input!("there is not enough memory for this array; split the file")
                })?;
            }
            decode(&chunk, &mut values);
        }
        // Reading to the end also checks a gzip stream's checksum.
        if span.end == elements && !source.peek(1)?.is_empty() {
            return Err(input!(
                "more follows the {} bytes of data that the header promises; the file is \
                 damaged, or holds several arrays",
                promised
            ));
        }
        Ok(if self.column_major && total == elements { self.to_row_major(&values) } else { values })
    }

    fn to_row_major<T: Clone>(&self, values: &[T]) -> Vec<T> {
        let size = |axis: usize| self.shape.get(axis).map_or(1, |&size| size as usize);
        let (rows, height, width) = (size(0), size(1), size(2));
        let from = |at: usize| {
            at / (height * width) + rows * (at / width % height + height * (at % width))
        };
        (0..values.len()).map(|at| values[from(at)].clone()).collect()
    }

    fn bits(&self, bytes: &[u8]) -> u64 {
        let append = |bits: u64, &byte: &u8| bits << 8 | u64::from(byte);
        if self.big_endian { bytes.iter().fold(0, append) } else { bytes.iter().rfold(0, append) }
    }

    fn signed(&self, bytes: &[u8]) -> i64 {
        let spare = 64 - 8 * self.size;
        (self.bits(bytes) << spare) as i64 >> spare
    }

    fn decode_all(&self, bytes: &[u8], out: &mut Vec<f32>) {
        match (self.class, self.size, self.big_endian) {
            (Class::Float, 4, false) => {
                out.extend(bytes.as_chunks().0.iter().map(|&one| f32::from_le_bytes(one)));
            }
            (Class::Float, 8, false) => {
                out.extend(bytes.as_chunks().0.iter().map(|&one| f64::from_le_bytes(one) as f32));
            }
            _ => out.extend(bytes.chunks_exact(self.size).map(|one| self.decode(one) as f32)),
        }
    }

    fn decode(&self, bytes: &[u8]) -> f64 {
        match (self.class, self.size) {
            (Class::Unsigned, _) => self.bits(bytes) as f64,
            (Class::Signed, _) => self.signed(bytes) as f64,
            (Class::Float, 2) => half::f16::from_bits(self.bits(bytes) as u16).into(),
            (Class::Float, 4) => f32::from_bits(self.bits(bytes) as u32).into(),
            _ => f64::from_bits(self.bits(bytes)),
        }
    }
}

/// The row and column are counted from 0.
pub(super) fn not_finite(value: f32, row: usize, column: usize) -> Error {
    let what = if value.is_nan() { "NaN" } else { "infinite, or too large for 32 bits" };
    let place = format!("row {}, column {} (from 1)", row + 1, column + 1);
    input!("the value at {} is {}; replace it with a number", place, what)
}
