//! Numbers as a file held them, before any scaling.

use std::ops::{Deref, Range};
use std::panic::RefUnwindSafe;
use std::sync::Arc;

use nrbm_core::Rows;

/// The size of the picture that each row holds, line by line.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub struct ImageShape {
    /// Pixels across.
    pub width: usize,
    /// Pixels down.
    pub height: usize,
}

/// How a [`Matrix`] keeps its values. Every value is finite, but for the blanks of dense floats, which are NaN.
#[derive(Clone, Debug, PartialEq)]
pub enum Storage {
    /// Row after row of whole numbers from 0 to 255.
    Bytes(Vec<u8>),
    /// Row after row of any numbers.
    Floats(Vec<f32>),
    /// Compressed sparse rows.
    Sparse {
        /// Where each row begins in the other two, then their length.
        starts: Vec<usize>,
        /// Columns, from 0, rising within a row.
        indices: Vec<u32>,
        /// The value at each index.
        values: Vec<f32>,
    },
    /// As [`Storage::Floats`], in memory that the caller owns.
    Lent(Lent),
}

/// Numbers that are read where they lie, such as those of a NumPy array.
#[derive(Clone)]
pub struct Lent(Arc<dyn AsRef<[f32]> + Send + Sync + RefUnwindSafe>);

impl Lent {
    /// Keeps the numbers' owner for as long as they are needed.
    pub fn new(owner: impl AsRef<[f32]> + Send + Sync + RefUnwindSafe + 'static) -> Self {
        Self(Arc::new(owner))
    }
}

impl Deref for Lent {
    type Target = [f32];

    fn deref(&self) -> &[f32] {
        (*self.0).as_ref()
    }
}

impl std::fmt::Debug for Lent {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        (**self).fmt(f)
    }
}

impl PartialEq for Lent {
    fn eq(&self, other: &Self) -> bool {
        **self == **other
    }
}

impl Storage {
    /// No rows, in the same form.
    pub(crate) fn empty(&self) -> Self {
        match self {
            Self::Bytes(_) => Self::Bytes(Vec::new()),
            Self::Floats(_) | Self::Lent(_) => Self::Floats(Vec::new()),
            Self::Sparse { .. } => {
                Self::Sparse { starts: vec![0], indices: vec![], values: vec![] }
            }
        }
    }

    /// Checks every value. Bytes stand for their value divided by 255.
    pub(crate) fn view(&self, columns: usize) -> nrbm_core::Result<Rows<'_>> {
        match self {
            Self::Bytes(pixels) => Rows::pixels(pixels, columns),
            Self::Floats(values) => Rows::dense(values, columns),
            Self::Lent(values) => Rows::dense(values, columns),
            Self::Sparse { starts, indices, values } => {
                Rows::sparse(starts, indices, values, columns)
            }
        }
    }

    pub(crate) fn rows(&self, columns: usize) -> usize {
        match self {
            Self::Bytes(values) => values.len() / columns,
            Self::Floats(values) => values.len() / columns,
            Self::Lent(values) => values.len() / columns,
            Self::Sparse { starts, .. } => starts.len() - 1,
        }
    }

    /// The memory that the values take.
    pub(crate) fn bytes(&self) -> usize {
        match self {
            Self::Bytes(values) => values.len(),
            Self::Floats(values) => 4 * values.len(),
            Self::Lent(values) => 4 * values.len(),
            Self::Sparse { values, .. } => 8 * values.len(),
        }
    }

    /// Makes room for values that take so many bytes.
    pub(crate) fn reserve(&mut self, bytes: usize) {
        // If the system refuses, they grow as they need to.
        let _ = match self {
            Self::Bytes(values) => values.try_reserve_exact(bytes),
            Self::Floats(values) => values.try_reserve_exact(bytes / 4),
            Self::Lent(_) => Ok(()),
            Self::Sparse { indices, values, .. } => {
                indices.try_reserve_exact(bytes / 8).and(values.try_reserve_exact(bytes / 8))
            }
        };
    }

    /// Adds rows of the same form. Floats also take bytes, as [`Storage::view`] reads them.
    pub(crate) fn append(&mut self, other: &Self, rows: Range<usize>, columns: usize) {
        let span = || rows.start * columns..rows.end * columns;
        match (self, other) {
            (Self::Bytes(own), Self::Bytes(values)) => own.extend_from_slice(&values[span()]),
            (Self::Floats(own), Self::Floats(values)) => own.extend_from_slice(&values[span()]),
            (Self::Floats(own), Self::Lent(values)) => own.extend_from_slice(&values[span()]),
            (Self::Floats(own), Self::Bytes(values)) => {
                own.extend(values[span()].iter().map(|&value| f32::from(value) / 255.0));
            }
            (
                Self::Sparse { starts, indices, values },
                Self::Sparse { starts: from, indices: more_indices, values: more_values },
            ) => {
                let span = from[rows.start]..from[rows.end];
                let ends = &from[rows.start + 1..=rows.end];
                starts.extend(ends.iter().map(|end| end - span.start + values.len()));
                indices.extend_from_slice(&more_indices[span.clone()]);
                values.extend_from_slice(&more_values[span]);
            }
            _ => unreachable!("a file's blocks are all dense or all sparse"),
        }
    }

    pub(crate) fn drop_front(&mut self, rows: usize, columns: usize) {
        match self {
            Self::Bytes(values) => drop(values.drain(..rows * columns)),
            Self::Floats(values) => drop(values.drain(..rows * columns)),
            Self::Lent(values) => *self = Self::Floats(values[rows * columns..].to_vec()),
            Self::Sparse { starts, indices, values } => {
                let entries = starts[rows];
                starts.drain(..rows);
                starts.iter_mut().for_each(|start| *start -= entries);
                indices.drain(..entries);
                values.drain(..entries);
            }
        }
    }
}

/// A matrix with one example in each row.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Matrix {
    /// The number of rows.
    pub rows: usize,
    /// The number of columns.
    pub columns: usize,
    /// The values.
    pub storage: Storage,
    /// Set when rows are known to be pictures.
    pub image: Option<ImageShape>,
    /// Column names, when the file had them.
    pub names: Option<Vec<String>>,
    /// One label a row, when the file had them (svmlight, or folders of images).
    pub labels: Option<Vec<String>>,
    /// Each row's name: its path within a folder or archive of images, or else a cell's barcode.
    pub files: Option<Vec<String>>,
}

impl Matrix {
    /// A matrix with no picture size, names or labels.
    pub fn new(rows: usize, columns: usize, storage: Storage) -> Self {
        Self { rows, columns, storage, image: None, names: None, labels: None, files: None }
    }

    /// The fields are public, so what a caller built is checked before it is indexed.
    pub(crate) fn check(&self) -> crate::base::Result<()> {
        let rows = match self.floats() {
            Some(values) if self.columns > 0 && values.len() % self.columns == 0 => {
                // A scan with no early exit vectorises.
                if values.iter().fold(false, |any, value| any | value.is_infinite()) {
                    return Err(crate::base::Error::input(
                        "the matrix holds infinity; use NaN for a blank",
                    ));
                }
                values.len() / self.columns
            }
            _ => self.storage.view(self.columns)?.len(),
        };
        let consistent = rows == self.rows
            && self.names.as_ref().is_none_or(|names| names.len() == self.columns)
            && self.labels.as_ref().is_none_or(|labels| labels.len() == self.rows)
            && self.files.as_ref().is_none_or(|files| files.len() == self.rows)
            && self
                .image
                .is_none_or(|image| image.width.checked_mul(image.height) == Some(self.columns));
        if consistent {
            Ok(())
        } else {
            Err(crate::base::Error::input(
                "the matrix's size does not match its values, names, labels or picture",
            ))
        }
    }

    /// Calls `visit` with the column and value of everything that a row stores.
    pub(crate) fn for_each_stored(&self, row: usize, mut visit: impl FnMut(usize, f32)) {
        let dense = row * self.columns..(row + 1) * self.columns;
        match &self.storage {
            Storage::Bytes(values) => values[dense]
                .iter()
                .enumerate()
                .for_each(|(column, &value)| visit(column, value.into())),
            Storage::Floats(values) => {
                values[dense].iter().enumerate().for_each(|(column, &value)| visit(column, value))
            }
            Storage::Lent(values) => {
                values[dense].iter().enumerate().for_each(|(column, &value)| visit(column, value))
            }
            Storage::Sparse { starts, indices, values } => (starts[row]..starts[row + 1])
                .for_each(|at| visit(indices[at] as usize, values[at])),
        }
    }

    fn floats(&self) -> Option<&[f32]> {
        match &self.storage {
            Storage::Floats(values) => Some(values),
            Storage::Lent(values) => Some(values),
            _ => None,
        }
    }

    pub(crate) fn has_blanks(&self) -> bool {
        self.floats()
            .is_some_and(|values| values.iter().fold(false, |any, value| any | value.is_nan()))
    }

    /// The matrix with column `places[c]` in place of each column `c`. It leaves out those with none.
    pub(crate) fn rearranged(&self, places: &[Option<u32>], columns: usize) -> Self {
        let (mut starts, mut indices, mut values, mut row) =
            (vec![0], Vec::new(), Vec::new(), Vec::new());
        for at in 0..self.rows {
            self.for_each_stored(at, |column, value| {
                row.extend(places[column].map(|place| (place, value)))
            });
            row.sort_unstable_by_key(|entry| entry.0);
            indices.extend(row.iter().filter(|_| self.is_sparse()).map(|entry| entry.0));
            values.extend(row.drain(..).map(|entry| entry.1));
            starts.push(values.len());
        }
        let storage = if self.is_sparse() {
            Storage::Sparse { starts, indices, values }
        } else {
            Storage::Floats(values)
        };
        Self {
            labels: self.labels.clone(),
            files: self.files.clone(),
            ..Self::new(self.rows, columns, storage)
        }
    }

    pub(crate) fn is_sparse(&self) -> bool {
        matches!(self.storage, Storage::Sparse { .. })
    }
}
