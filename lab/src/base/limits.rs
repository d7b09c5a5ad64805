//! The limits on input. Past one, a file is refused at once.

use super::{Result, input};

/// Columns of a table.
pub(crate) const COLUMNS: usize = 1 << 21;
/// Columns of a matrix, and the highest svmlight index.
pub(crate) const MATRIX_COLUMNS: usize = 1 << 24;
/// Rows of a table or matrix.
pub(crate) const ROWS: u64 = 1 << 31;
/// Cells of a table or dense matrix.
pub(crate) const CELLS: u64 = 1 << 33;
/// Cells of a sheet, or of sparse ARFF, where a few bytes can stand for many empty cells.
pub(crate) const IMPLIED_CELLS: u64 = 1 << 28;
/// Bytes in one line, or in one record that spans lines.
pub(crate) const LINE_BYTES: usize = 64 << 20;
/// Lines in one record, whose quoted cells may hold line breaks.
pub(crate) const RECORD_LINES: usize = 100_000;
/// Bytes after decompression.
pub(crate) const INFLATED_BYTES: u64 = 32 << 30;
/// Bytes that may be inflated before [`INFLATION_RATIO`] applies.
pub(crate) const FREELY_INFLATED_BYTES: u64 = 256 << 20;
/// How many times larger than the file its content may be.
pub(crate) const INFLATION_RATIO: u64 = 500;
/// Bytes of a zip archive or spreadsheet, which are held in memory.
pub(crate) const IN_MEMORY_BYTES: u64 = 2 << 30;
/// Layers of gzip and zip around the data.
pub(crate) const NESTING: usize = 3;

pub(crate) fn check_columns(columns: usize) -> Result<()> {
    if columns > COLUMNS {
        return Err(input!(
            "there are more than {} columns, the limit for a table; use npy or svmlight",
            COLUMNS
        ));
    }
    Ok(())
}

pub(crate) fn check_shape(rows: u64, columns: u64) -> Result<()> {
    if rows > ROWS || columns > MATRIX_COLUMNS as u64 || rows.saturating_mul(columns) > CELLS {
        return Err(input!(
            "{} rows of {} columns are past the limit of {} rows, \
             {} columns and {} cells; split the file, or check it for damage",
            rows,
            columns,
            ROWS,
            MATRIX_COLUMNS,
            CELLS
        ));
    }
    Ok(())
}

/// The most that a compressed file of this size may hold.
pub(crate) fn inflated(packed: u64) -> u64 {
    packed.saturating_mul(INFLATION_RATIO).clamp(FREELY_INFLATED_BYTES, INFLATED_BYTES)
}

pub(crate) fn check_implied(cells: u64) -> Result<()> {
    if cells > IMPLIED_CELLS {
        return Err(input!(
            "with its empty cells the table is past the limit of {}; delete stray \
             cells, or use CSV or svmlight",
            IMPLIED_CELLS
        ));
    }
    Ok(())
}
