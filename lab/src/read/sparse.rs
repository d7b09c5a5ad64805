//! Reading the sparse matrices that SciPy's `save_npz` writes: CSR, CSC, BSR, COO and DIA.

use std::io::Read;

use super::npy;
use super::source::failure;
use super::zipped::Zipped;
use crate::base::{Error, Matrix, Message, Result, Storage, input, limits, message};
use crate::table::Guess;

/// The most that is read of `format.npy`, which holds one short word.
const FORMAT_BYTES: u64 = 1024;
/// The longest side of a BSR block.
const SIDE: u64 = limits::MATRIX_COLUMNS as u64;

/// A row, a column and a value.
pub(super) type Entry = (u32, u32, f32);

pub(super) fn is_sparse(zipped: &Zipped) -> bool {
    let has = |name| find(zipped, name).is_ok();
    has("shape") && has("data") && ["indptr", "row", "coords", "offsets"].into_iter().any(has)
}

pub(super) fn read(zipped: &mut Zipped) -> Result<(Matrix, Guess, Option<Message>)> {
    let &[rows @ (1..), columns @ (1..)] = &integers(zipped, "shape")?[..] else {
        return Err(input!("the sparse array needs two dimensions, neither of them 0; reshape it"));
    };
    limits::check_shape(rows as u64, 1).and(limits::check_shape(1, columns as u64))?;
    // An empty row takes memory but no room in the file, so the number of rows needs its own limit.
    if rows as u64 * size_of::<usize>() as u64 > limits::inflated(zipped.packed) {
        let error = input!("{} rows are past the limit for a file of its size", rows);
        return Err(error.with_remedy(message!("drop the empty ones")));
    }
    let mut member = zipped.open(find(zipped, "data")?)?;
    let array = npy::header(&mut member)?;
    let (values, shape) = (array.read_floats(&mut member)?, array.shape);
    drop(member);

    let mut entries = Vec::new();
    let mut add = |row: i64, column: i64, value: f32| {
        if !(0..rows).contains(&row) || !(0..columns).contains(&column) {
            return Err(damaged("an index is outside its shape"));
        }
        entries.extend((value != 0.0).then_some((row as u32, column as u32, value)));
        Ok(())
    };
    let stated = stated_format(zipped)?;
    let format = match stated {
        Some(format) => format,
        None if find(zipped, "indptr").is_err() => "coo",
        None if integers(zipped, "indptr")?.len() as i64 == rows + 1 => "csr",
        None => "csc",
    };
    match (format, &shape[..]) {
        ("csr" | "csc", &[count]) => {
            let (by_row, lines) = if format == "csr" { (true, rows) } else { (false, columns) };
            for_each_compressed(zipped, lines, count, |line, index, at| match by_row {
                true => add(line, index, values[at]),
                false => add(index, line, values[at]),
            })?
        }
        ("bsr", &[count, height @ 1..=SIDE, width @ 1..=SIDE]) => {
            let (height, width) = (height as i64, width as i64);
            for_each_compressed(zipped, rows / height, count, |line, index, at| {
                let (left, size) = (index.saturating_mul(width), (height * width) as usize);
                (0..).zip(&values[at * size..][..size]).try_for_each(|(cell, &value)| {
                    add(line * height + cell / width, left.saturating_add(cell % width), value)
                })
            })?
        }
        ("coo", [_]) => {
            let places = match find(zipped, "coords") {
                Ok(_) => integers(zipped, "coords")?,
                Err(_) => [integers(zipped, "row")?, integers(zipped, "col")?].concat(),
            };
            if places.len() != 2 * values.len() {
                return Err(damaged("its arrays differ in length"));
            }
            let (down, across) = places.split_at(values.len());
            (0..values.len()).try_for_each(|at| add(down[at], across[at], values[at]))?
        }
        ("dia", &[count, length]) => {
            let offsets = integers(zipped, "offsets")?;
            if offsets.len() as u64 != count {
                return Err(damaged("its arrays differ in length"));
            }
            for (diagonal, offset) in values.chunks(length.max(1) as usize).zip(offsets) {
                // A diagonal is stored by column, with padding where it lies outside the matrix.
                for (column, &value) in (0..columns).zip(diagonal) {
                    let row = column.saturating_sub(offset);
                    if (0..rows).contains(&row) {
                        add(row, column, value)?;
                    }
                }
            }
        }
        _ => return Err(damaged("its values have the wrong shape")),
    }
    let doubt = (stated.is_none() && format == "csr" && rows == columns).then(|| {
        message!("the square matrix was taken to be stored by rows; pass [transpose] if it is CSC")
    });
    let matrix = matrix_of(rows as usize, columns as usize, entries)?;
    let guess = Guess::new("format", format!("sparse {format}"), "told from the content");
    Ok((matrix, guess, doubt))
}

/// A matrix of entries in any order. Those in one place are added up, as SciPy does.
pub(super) fn matrix_of(rows: usize, columns: usize, mut entries: Vec<Entry>) -> Result<Matrix> {
    entries.sort_by_key(|&(row, column, _)| (row, column));
    let (mut starts, mut indices, mut values) = (Vec::new(), Vec::new(), Vec::new());
    for place in entries.chunk_by(|a, b| (a.0, a.1) == (b.0, b.1)) {
        let (row, column, _) = place[0];
        let value: f32 = place.iter().map(|&(.., value)| value).sum();
        if !value.is_finite() {
            return Err(super::array::not_finite(value, row as usize, column as usize));
        } else if value != 0.0 {
            starts.resize(row as usize + 1, values.len());
            indices.push(column);
            values.push(value);
        }
    }
    starts.resize(rows + 1, values.len());
    Ok(Matrix::new(rows, columns, Storage::Sparse { starts, indices, values }))
}

/// Calls `visit` with the line (a row, unless the matrix is stored by columns), the index along it
/// and the position of each of `count` stored items.
fn for_each_compressed(
    zipped: &mut Zipped,
    lines: i64,
    count: u64,
    mut visit: impl FnMut(i64, i64, usize) -> Result<()>,
) -> Result<()> {
    let (starts, indices) = (integers(zipped, "indptr")?, integers(zipped, "indices")?);
    let is_sound = starts.len() as i64 == lines + 1
        && indices.len() as u64 == count
        && starts[0] == 0
        && starts.is_sorted()
        && starts[lines as usize] as u64 <= count;
    if !is_sound {
        return Err(damaged("its `indptr` does not fit its other arrays"));
    }
    (0..).zip(starts.windows(2)).try_for_each(|(line, ends)| {
        (ends[0] as usize..ends[1] as usize).try_for_each(|at| visit(line, indices[at], at))
    })
}

/// The format that the archive names. It is absent if the arrays were saved by hand.
fn stated_format(zipped: &mut Zipped) -> Result<Option<&'static str>> {
    let Ok(at) = find(zipped, "format") else { return Ok(None) };
    let mut bytes = Vec::new();
    zipped.open(at)?.take(FORMAT_BYTES).read_to_end(&mut bytes).map_err(failure)?;
    // The word ends the file, with one or four bytes to a letter.
    bytes.retain(|&byte| byte != 0);
    let mut known = ["csr", "csc", "bsr", "coo", "dia"].into_iter();
    let format = known.find(|format| bytes.ends_with(format.as_bytes()));
    format.map(Some).ok_or_else(|| damaged("its format is not CSR, CSC, BSR, COO or DIA"))
}

fn find(zipped: &Zipped, name: &str) -> Result<usize> {
    let found = zipped.members.iter().position(|m| m.path.strip_suffix(".npy") == Some(name));
    found.ok_or_else(|| damaged(&format!("it lacks `{name}`")))
}

fn integers(zipped: &mut Zipped, name: &str) -> Result<Vec<i64>> {
    let mut member = zipped.open(find(zipped, name)?)?;
    npy::header(&mut member)?.read_integers(&mut member)
}

fn damaged(why: &str) -> Error {
    input!("the sparse matrix cannot be read, since {}; save it again with `save_npz`", why)
}
