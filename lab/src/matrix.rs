//! Numbers as a file held them, before any scaling.

/// The size of the picture that each row holds, line by line.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub struct ImageShape {
    /// Pixels across.
    pub width: usize,
    /// Pixels down.
    pub height: usize,
}

/// How a [`Matrix`] keeps its values. Every value is finite.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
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
    /// Each row's path within a folder or archive of images.
    pub files: Option<Vec<String>>,
}

impl Matrix {
    /// A matrix with no picture size, names or labels.
    pub fn new(rows: usize, columns: usize, storage: Storage) -> Self {
        Self { rows, columns, storage, image: None, names: None, labels: None, files: None }
    }
}

impl Matrix {
    /// The fields are public, so what a caller built is checked before it is indexed.
    pub(crate) fn check(&self) -> crate::Result<()> {
        let rows = match &self.storage {
            Storage::Bytes(pixels) => nrbm_core::Rows::pixels(pixels, self.columns),
            Storage::Floats(values) => nrbm_core::Rows::dense(values, self.columns),
            Storage::Sparse { starts, indices, values } => {
                nrbm_core::Rows::sparse(starts, indices, values, self.columns)
            }
        }?;
        let consistent = rows.len() == self.rows
            && self.names.as_ref().is_none_or(|names| names.len() == self.columns)
            && self.labels.as_ref().is_none_or(|labels| labels.len() == self.rows)
            && self.files.as_ref().is_none_or(|files| files.len() == self.rows)
            && self
                .image
                .is_none_or(|image| image.width.checked_mul(image.height) == Some(self.columns));
        if consistent {
            Ok(())
        } else {
            Err(crate::Error::input(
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
            Storage::Sparse { starts, indices, values } => (starts[row]..starts[row + 1])
                .for_each(|at| visit(indices[at] as usize, values[at])),
        }
    }

    pub(crate) fn is_sparse(&self) -> bool {
        matches!(self.storage, Storage::Sparse { .. })
    }
}
