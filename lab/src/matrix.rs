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
}

impl Matrix {
    /// A matrix with no picture size, names or labels.
    pub fn new(rows: usize, columns: usize, storage: Storage) -> Self {
        Self { rows, columns, storage, image: None, names: None, labels: None }
    }
}
