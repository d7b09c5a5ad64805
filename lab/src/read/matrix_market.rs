//! Reading Matrix Market, the text format in which SciPy, R and gensim write sparse matrices.

use super::lines::Lines;
use super::sparse::matrix_of;
use crate::base::{Error, Matrix, Result, input, limits, quote};

/// The most rows that may be empty, since those take memory but no room in the file.
const MOST_EMPTY_ROWS: u64 = 1 << 24;

/// With `transpose`, the file's columns are the rows.
pub(super) fn read(lines: &mut Lines, transpose: bool) -> Result<Matrix> {
    let banner = lines.next()?.map(|line| line.1.to_lowercase()).unwrap_or_default();
    let [
        "%%matrixmarket",
        "matrix",
        layout @ ("coordinate" | "array"),
        field @ ("real" | "double" | "integer" | "unsigned-integer" | "pattern"),
        symmetry @ ("general" | "symmetric" | "skew-symmetric"),
    ] = Vec::from_iter(banner.split_whitespace())[..]
    else {
        return Err(input!(
            "{} does not announce a Matrix Market matrix of real numbers",
            quote(&banner)
        )
        .at_line(1));
    };
    let mut next = || -> Result<Option<(u64, String)>> {
        loop {
            match lines.next()? {
                Some((_, line)) if line.starts_with('%') || line.trim().is_empty() => {}
                other => return Ok(other),
            }
        }
    };
    let (number, line) =
        next()?.ok_or_else(|| input!("the file ends before the matrix's size; copy it again"))?;
    let sizes: Option<Vec<u64>> = line.split_whitespace().map(|size| size.parse().ok()).collect();
    let (is_listed, skew) = (layout == "coordinate", u64::from(symmetry == "skew-symmetric"));
    let (rows, columns, listed) = match (sizes.as_deref(), is_listed) {
        (Some(&[rows @ (1..), columns @ (1..), count]), true) => (rows, columns, Some(count)),
        (Some(&[rows @ (1..), columns @ (1..)]), false) => (rows, columns, None),
        _ => return Err(input!("{} is not the size of a matrix", quote(&line)).at_line(number)),
    };
    let (height, width) = if transpose { (columns, rows) } else { (rows, columns) };
    limits::check_shape(height, 1).and(limits::check_shape(1, width))?;
    let is_mirrored = symmetry != "general";
    if is_mirrored && rows != columns {
        return Err(input!("a {} matrix must be square", symmetry).at_line(number));
    }
    let count = listed.unwrap_or_else(|| {
        if is_mirrored { rows * (rows + 1 - 2 * skew) / 2 } else { rows * columns }
    });
    // An array comes a column at a time, and of a mirrored one only the lower half.
    let mut places = (0..columns).flat_map(|column| {
        (if is_mirrored { column + skew } else { 0 }..rows).map(move |row| (row, column))
    });
    let (mut entries, mut found) = (Vec::new(), 0);
    while let Some((number, line)) = next()? {
        let mut words = line.split_ascii_whitespace();
        let mut index =
            |size: u64| words.next()?.parse::<u64>().ok()?.checked_sub(1).filter(|&at| at < size);
        let place = if is_listed { index(rows).zip(index(columns)) } else { places.next() };
        let value = if field == "pattern" {
            Some(1.0)
        } else {
            words.next().and_then(|word| word.parse::<f32>().ok())
        };
        let (Some((row, column)), Some(value), None) = (place, value, words.next()) else {
            return Err(input!(
                "{} is not an entry of a matrix of {} by {}, counted from 1",
                quote(&line),
                rows,
                columns
            )
            .at_line(number));
        };
        let (row, column) =
            if transpose { (column as u32, row as u32) } else { (row as u32, column as u32) };
        entries.push((row, column, value));
        entries.extend((is_mirrored && row != column).then_some((
            column,
            row,
            if skew == 1 { -value } else { value },
        )));
        found += 1;
    }
    if found != count {
        return Err(input!("it promises {} entries, but has {}; copy it again", count, found));
    } else if height > 2 * found + MOST_EMPTY_ROWS {
        return Err(Error::input(format!(
            "{height} rows are past the limit for a file of its size; drop the empty ones"
        )));
    }
    matrix_of(height as usize, width as usize, entries)
}
